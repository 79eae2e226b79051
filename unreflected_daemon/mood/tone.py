"""What a message says outright. Understatement and irony are left to a model."""

from __future__ import annotations

import re
from typing import Literal

Sign = Literal["frustrated", "weary", "playful", "pleased", "thanks", "setback", "emphatic"]

_OPENING = r"(?:^|(?<=[.!?,] ))"
_VERY = r"(?:(?:so|really|very|getting|just|absolutely|completely|a bit) ){0,2}"
_I_AM = rf"(?:i'?m|i am|i feel) {_VERY}"
_THAT_IS = rf"(?:this|that|it)(?:'s| is| was| looks) {_VERY}"
_PRAISE = "perfect|brilliant|fantastic|wonderful|lovely|awesome|amazing|excellent"
_PHRASES: dict[Sign, str] = {
    "frustrated": rf"wtf|ffs|u+gh+|a+rgh+|damn ?it|what the (?:hell|fuck)|how many times do i"
    rf"|{_I_AM}(?:frustrated|annoyed|fed up|sick of)|i (?:already |just )?told you (?:not|to)"
    rf"|{_THAT_IS}(?:frustrating|annoying|ridiculous)|driving me (?:mad|crazy|nuts)|i give up"
    r"|are you (?:even|kidding)|you(?:'re| are) not listening",
    "weary": rf"{_I_AM}(?:exhausted|tired(?! of)|drained|worn out|overwhelmed|stressed|anxious)",
    "playful": r"(?:ha|he){2,}h?|lo+l|lmao|just kidding|[😂🤣😆😜]",
    "pleased": rf"{_THAT_IS}(?:{_PRAISE}|great)|(?:i |{_OPENING})love (?:it|this|that)|well done"
    rf"|{_OPENING}(?:{_PRAISE}|nice|great)(?=[.!,]|$)(?!, now)|(?:good|great|nice) (?:work|job)",
    "thanks": r"thanks(?! (?:to|for nothing|in advance))|thank you|thx",
    "setback": r"still (?:\w+ )?(?:broken|fail\w*|wrong|not work\w*|(?:doesn't|does not) work)"
    r"|same error(?=[.,!]|$)|(?:that|it|this) (?:didn't|did not) (?:work|help)",
}
_PATTERNS = {sign: re.compile(rf"(?<![\w-])(?:{p})(?![\w-])", re.M) for sign, p in _PHRASES.items()}
# After a denial, or in a condition or a wish, a phrase is not the person's present feeling.
_UNMEANT = re.compile(r"(?:\b(?:not|no|never) |\b(?:if|when|unless|should|say)\b[^.!?,\n]*)$")
_COMPLAINTS: frozenset[Sign] = frozenset({"frustrated", "weary", "setback"})


def signs(said: str) -> frozenset[Sign]:
    text = said.lower()
    found = {
        sign
        for sign, pattern in _PATTERNS.items()
        for match in pattern.finditer(text)
        if not _UNMEANT.search(text[max(0, match.start() - 60) : match.start()])
    }
    if {"playful", "frustrated"} <= found:
        return frozenset()  # "ugh, lol" could be either
    if not found and re.search("[!！]{3}", text):
        return frozenset({"emphatic"})
    # Beside a complaint, praise is sarcasm or bare manners, and a laugh is rueful.
    return frozenset(found & _COMPLAINTS or found)
