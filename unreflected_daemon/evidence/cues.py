"""The words by which a heading, a label or a sentence announces what kind of note it is."""

from __future__ import annotations

import re
from typing import Literal

NoteKind = Literal["lesson", "gotcha", "decision", "problem"]

# The first that matches wins: "Open issues" is a problem, while "Issues" were met and overcome.
_TITLES: dict[NoteKind, str] = {
    "problem": (
        r"open(?: (?:problem|question|issue|item|point|thread|task)s?\b.*)?$|unresolved|unsolved"
        r"|outstanding|known (?:issue|bug|problem)s?|to[ -]?dos?|fixme|follow[ -]?ups?|next steps?"
        r"|next(?: session| up)?$|blockers?|blocked|loose ends|remaining|action items?|pending"
        r"|still (?:open|broken|to do)|questions?|offene?|à faire|pendientes?|pendências"
        r"|待办|未解决|未解決|課題"
    ),
    "decision": (
        r"decisions?|decided|conventions?|entscheidung(?:en)?|décisions?|decisi[oó]n(?:es)?"
        r"|decis(?:ão|ões)|决定|决策|決定"
    ),
    "gotcha": (
        r"gotchas?|pitfalls?|caveats?|traps?|quirks?|surprises?|workarounds?|footguns?|friction"
        r"|mistakes?|dead ends?|watch out|warnings?$|beware|went wrong|did(?: not|n['’]t) work"
        r"|(?:problem|issue|error|challenge)s? (?:encountered|hit|faced|met|solved|(?:and|&) \w+)"
        r"|^(?:problems|issues|challenges)$|troubleshooting|stolper\w+|fallstricke?|pièges?"
        r"|trampas?|armadilhas?|踩坑|注意点|ハマり"
    ),
    "lesson": (
        r"lessons?|learn(?:ed|t|ings?)|til|takeaways?|insights?|discover(?:y|ies|ed)|findings"
        r"|remember|next time|note to self|tips?|gelernt|erkenntnis(?:se)?|leçons?|appris"
        r"|lecci[oó]n(?:es)?|aprendi\w+|lições|经验|教训|学び|教訓"
    ),
}
_SENTENCES: dict[NoteKind, str] = {
    "problem": (
        r"still (?:fail(?:s|ing)|broken|flak(?:y|es)|unclear|unsolved|need to|doesn't|does not)"
        r"|not (?:yet (?:fixed|solved|resolved)|(?:fixed|solved|resolved) yet)"
        r"|remains? (?:open|broken|unsolved|unresolved)"
    ),
    "decision": r"(?:^|we |i )(?:decided|agreed|settled on|opted|chose)|from now on|going forward",
    "gotcha": (
        r"watch out|be careful|beware|only works (?:if|when|with|after)|fails? (?:unless|without)"
        r"|silently (?:fail|ignore|drop|skip)s"
    ),
    "lesson": (
        r"turn(?:s|ed) out|(?:learn(?:ed|t)|discovered|reali[sz]ed|found out) that|next time"
        r"|remember (?:to|that)|(?:don't|do not) forget|the (?:trick|fix) (?:is|was) to"
        r"|^(?:always|never) (?!mind\b|\w+ed\b|got\b|did\b|found\b)\w+"
    ),
}
_LEAD_IN = re.compile(
    r"^(?:(?:it )?turn(?:s|ed) out,?(?: that)?|remember (?:to|that)|next time,"
    r"|(?:i |we )?(?:learn(?:ed|t)|discovered|reali[sz]ed|found out) that) (?=\S)",
    re.IGNORECASE,
)
_LONGEST_TITLE = 8  # words; a longer heading is a sentence that happens to hold a cue


def _compile(table: dict[NoteKind, str]) -> list[tuple[NoteKind, re.Pattern[str]]]:
    # Only Latin letters bound a cue: Chinese and Japanese put no spaces between words.
    return [
        (kind, re.compile(rf"(?<![a-zà-ÿ])(?:{cues})(?![a-zà-ÿ])")) for kind, cues in table.items()
    ]


_TITLE_CUES, _SENTENCE_CUES = _compile(_TITLES), _compile(_SENTENCES)


def title_kind(title: str) -> NoteKind | None:
    """What a heading, or a label such as `Gotcha:`, announces."""
    words = re.findall(r"[^\W\d_][\w'’-]*|&", re.sub(r"`[^`]*`|\([^()]*\)", "", title).lower())
    if len(words) > _LONGEST_TITLE:
        return None
    text = " ".join(words).removesuffix(" today").removesuffix(" this session")
    for kind, cue in _TITLE_CUES:
        for match in cue.finditer(text):
            # In "Fix the todo list" the cue is only a part of the subject.
            if len(words) <= 3 or match.start() == 0 or match.end() == len(text):
                return kind
    return None


def without_lead_in(text: str) -> str:
    """`Turns out CI is offline` as a rule: `CI is offline`."""
    rest = _LEAD_IN.sub("", text)
    return re.sub(r"^[a-z]+ ", lambda word: word[0].capitalize(), rest) if rest != text else text


def sentence_kind(sentence: str) -> NoteKind | None:
    plain = re.sub(r"`[^`]*`", "code", sentence).lower().replace("’", "'")
    return next((kind for kind, cue in _SENTENCE_CUES if cue.search(plain)), None)
