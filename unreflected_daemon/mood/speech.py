"""Separates what a person said from what they pasted or quoted, and tells its language."""

from __future__ import annotations

import re

GAP = "·"  # stands where code, a path or a quotation was, so that no phrase spans it
_READ_CHARS = 2000  # past this, a message is nearly always pasted material
_FENCED = re.compile(r"```.*?(?:```|\Z)|<([a-z][\w-]{2,30})>.*?</\1>", re.S)
# A skill's argument, as in `$skill "fix the login"`, is the request itself.
_INVOCATION = re.compile(r'\A[$/][a-z][\w:-]*(?:\s+"(.*)"\s*\Z|\s+|\Z)', re.S)
_ATTACHED = re.compile(r"\[(?:Image|Pasted text) #\d[^\]\n]{0,20}\]")
_QUOTED = re.compile(r"`[^`\n]*`|\"[^\"]{0,600}\"|“[^“”]{0,600}”|(?<!\w)'\w[^\n]{0,200}?'(?!\w)")
# What a colon or a request for an edit introduces is material, unless it is a list of points.
_MATERIAL = re.compile(
    r"(?:(?<=:)[ \t]*\n|\b(?:translate|proofread|rewrite|summari[sz]e|reply to)\b[^:\n]{0,80}"
    r"(?::|\n\n))(?!\s*(?:\d{1,2}[.)]|[-*•]) ).*",
    re.I | re.S,
)
_MACHINE = re.compile(
    r"^(?: {4}|\t| *(?:[>$#|{}<➜❯✓✗⎿]|//|\d[\d:-]{7}|at \S+ \(|Traceback|[\w.-]+:\d)).*"
    r"|^.*[{;]$|\b(?:\w{0,40}(?:Error|Exception)|error|fatal|ERROR|WARN|INFO|says?|said)[:\]].*",
    re.M,
)
_TECHNICAL = re.compile(r"(?<![!-~])[!-~]*?(?:[\\_=@$]|[\w.]/|/\w|\w\.\w\w|::|\(\))[!-~]*")
WORD = re.compile(r"[^\W\d_]+(?:'[a-z]+)?")
_SCRIPTS = {"Japanese": "[ぁ-ヿ]", "Korean": "[가-힣]", "Chinese": "[一-鿿]"}
# Frequent in English and, unlike "in", "is", "a" or "was", rare in its neighbours.
_ENGLISH = re.compile(
    r"\b(?:the|and|you|this|that|it|with|what|why|how|when|for|of|to|not|should|can|please|add"
    r"|fix|are|from|but|my|we|all|now|still|then|about|just|if|be|have|does)\b",
    re.I,
)
_TELLING_WORDS = 12  # fewer can well be English without any of those
_ENGLISH_SHARE = 0.08  # English prose has three times this


def own_words(message: str) -> str:
    """The person's own sentences, without code, logs, quotations, paths or addresses."""
    text = message[:_READ_CHARS].replace("’", "'").replace("\\\n", "\n")
    text = _FENCED.sub("\n", _INVOCATION.sub(r"\1", text))
    text = _MACHINE.sub("", _MATERIAL.sub("", text))
    return _TECHNICAL.sub(GAP, _QUOTED.sub(GAP, _ATTACHED.sub("", text))).strip()


def language(text: str) -> str:
    """`English`, one that its script gives away, or `another language`."""
    words = WORD.findall(text)
    for name, letter in _SCRIPTS.items():
        if 2 * len(re.findall(letter, text)) > len(words):
            return name
    is_telling = len(words) >= _TELLING_WORDS or not all(map(str.isascii, words))
    if is_telling and len(_ENGLISH.findall(text)) < _ENGLISH_SHARE * len(words):
        return "another language"
    return "English"
