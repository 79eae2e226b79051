"""The words by which a heading, a label or a sentence announces what it holds."""

from __future__ import annotations

import functools
import re
from typing import Literal

# An `insight` is a lesson only if it directs: such a heading more often sums up the day.
NoteKind = Literal["lesson", "insight", "gotcha", "decision", "problem"]
# The parts of a write-up. A `detail` belongs to the lesson and is not needed to follow it; an
# `aside` is no part of any lesson.
Role = Literal["rule", "fix", "gist", "cause", "story", "detail", "aside"]

# The first that matches wins: "Open issues" is a problem, while "Issues" were met and overcome.
_TITLES: dict[NoteKind, str] = {
    "problem": (
        r"open(?: (?:problem|question|issue|item|point|thread|task)s?\b.*)?$|unresolved|unsolved"
        r"|outstanding|known (?:issue|bug|problem)s?|to[ -]?dos?|fixme|follow[ -]?ups?|next steps?"
        r"|next(?: session| up)?$|blockers?|blocked|loose ends|remaining|action items?|pending"
        r"|still (?:open|broken|to do)|questions?|offene?|à faire|pendientes?|pendências"
        r"|(?:decisions?) (?:needed|required|to)\b|nächste schritte|待办|未解决|未解決|課題"
    ),
    "decision": (
        r"decisions?|decided|conventions?|entscheidung(?:en)?|décisions?|decisi[oó]n(?:es)?"
        r"|decis(?:ão|ões)|决定|决策|決定"
    ),
    "gotcha": (
        r"gotchas?|pitfalls?|caveats?|traps?|quirks?|surprises?|workarounds?|footguns?|friction"
        r"|anti-?patterns?|mistakes?|dead ends?|watch out|^warnings?$|beware"
        r"|went wrong|did(?: not|n['’]t) work"
        r"|(?:problem|issue|error|challenge)s? (?:encountered|hit|faced|met|solved|(?:and|&) \w+)"
        r"|^(?:problems|issues|challenges)$|troubleshooting|stolper\w+|fallstricke?|pièges?"
        r"|trampas?|armadilhas?|踩坑|注意点|ハマり"
    ),
    "lesson": (
        r"lessons?|learn(?:ed|t|ings)|til|would have helped"
        r"|learning(?! (?!(?:from|about|on|for|and|log|notes?|points?)\b|&))"  # no `Learning rate`
        r"|remember|next time|note to self|tips?|gelernt|erkenntnis(?:se)?|leçons?|appris"
        r"|lecci[oó]n(?:es)?|aprendi\w+|lições|经验|教训|学び|学んだこと|教訓"
    ),
    "insight": r"takeaways?|insights?|discoveries",
}
_ROLES: dict[Role, str] = {
    "rule": (
        r"(?:preventi\w+|general|golden) rule|rules?(?: for .*| going forward| to .*)?"
        r"|guidance|prevention(?: \w+)?|lesson(?: learned)?"
        r"|learning|takeaway|insight|principle|suggested action|recommendation|next time"
        r"|how to (?:apply|avoid|prevent)(?: \w+)?|going forward|do(?: this)? instead|instead"
        r"|what to do(?: \w+){0,2}|best practice|regel|règle|regla|regra|规则|教训|教訓|対策"
    ),
    "fix": (
        r"(?:suggested |working )?(?:fix|solution)(?: applied)?|resolution|workaround|correction"
        r"|(?:correct|right|good|better)(?: approach| pattern| way)?|what worked|do"
        r"|lösung|solución|solução|解决(?:方案|方法)?|修复|解決策?"
    ),
    "gist": r"summary|tl dr|in short",
    "cause": r"(?:root )?cause|ursache|causa|原因|根因",
    "story": (
        r"problem|issue|bug|error|symptoms?|mistake|wrong|bad|what (?:happened|went wrong)|context"
        r"|situation|trigger|pattern|background|problème|problema|问题|問題|现象"
    ),
    "detail": (
        r"why(?: (?:it|this) \w+)?|reason(?:ing)?|rationale|details?|impact|consequences?|results?"
        r"|when to apply|applies to|trade-?offs?|alternatives(?: considered)?|investigation.*"
    ),
    "aside": (
        r"(?:related |affected |relevant )?files?(?: \w+ed)?|related(?: \w+)?|references?|see also"
        r"|links|sources?|metadata|id|tags|date|logged|priority|severity|status|area|category|commits?"
        r"|examples?(?: .*)?|evidence|verification|(?:\w+ )?(?:prompt|template|format)"
        r"|how to use(?: .*)?|(?:table of )?contents|last updated|categories|prs?"
        r"|documented in"
    ),
}
TIME_OF_DAY = re.compile(r"morning|afternoon|evening", re.IGNORECASE)
# A heading of only these words says nothing that its notes need. Any other stays with them: it may
# name their subject, or turn their meaning round, as `Mistakes` and `Rejected` do.
_EMPTY_TITLE = re.compile(
    r"(?:(?:lessons?|learn(?:ed|t|ings?)|til|takeaways?|insights?|discover(?:y|ies)|tips?|gotchas?"
    r"|caveats?|quirks?|surprises?|decisions?|decided|conventions?|rules?|guidance|notes?|summary"
    r"|open|unresolved|known|problems?|issues?|questions?|items?|to-?dos?|fixme|follow-?ups?"
    r"|next(?: steps?)?|what|i|we|to|self|remember|made|and|&|key|important|other|general"
    r"|technical|new|this|session|today|daily|log|work|done|project|the|for|of|entries|active"
    rf"|{TIME_OF_DAY.pattern}|(?:mon|tues|wednes|thurs|fri|satur|sun)day|sprint"
    r"|errors|troubleshooting|best|practices?|preventi\w+|strategies|suggested|action"
    r"|mistakes(?= (?:and|&) lessons)|end|day|activity"
    r"|entscheidung\w*|gelernt|erkenntnis\w*|leçons?|décisions?|lecci\w+|decisi\w+|lições"
    r"|经验|教训|踩坑|记录|决定|决策|待办|学び|学んだこと|教訓|決定)(?: |$|(?<![a-z])))*"
)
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
_ALWAYS = r"\b(?:(?:always|never)(?! \w+(?:[^su]s|[^e]ed)\b)|must)\b"
FIRM = rf"{_ALWAYS}|\b(?:do not|don['’]t|instead of)\b"
_COMMANDS = re.compile(
    rf"(?i){_ALWAYS}|(?:^|[.:;,—–→-] )(?:do not|don['’]t|use\b[^.]{{0,80}} instead)\b|必须|不要"
)
_CAUTIONS = re.compile(r"(?i), not\b|\b(?:can['’]t|cannot|should|avoid)\b")
directs = re.compile(  # whether a text tells its reader what to do
    rf"{FIRM}|\b(?:should|make sure|needs? to)\b"
    r"|(?:^|[.:;,—–→] |-- )(?:use|run|set|keep|check|prefer|avoid|add|pass|put|call|treat|verify"
    r"|read|write|start|make|ask|wrap|ensure|pin|store|test|wait|only|inspect|confirm|include"
    r"|provide|preserve|compare|restart|validate|stop)\b(?! (?:is|was|of)\b)"
    r"|必须|不要|应该",
    re.IGNORECASE,
).search
# What tells of one day: a sentence or a `Fix:` that says what somebody did.
_REPORT = re.compile(
    r"(?:^|[:→] )(?:[A-Z][a-z]*[^e\W]ed|Built|Ran|Made|Wrote) (?:[`\dA-Z]|(?:an?|the|all|to|from) )"
    r"|\b(?:Fix|Solution): [A-Za-z]+[^e\W]ed\b|^(?:I|We) \w+[^e\W]ed\b"
    r"|^[\w ]+ (?:(?:valida|comple|crea)ted|verified|finished|shipped|installed|built)(?: —|\.?$)"
)
_CURE = re.compile(r"\b(?:fix|solution|workaround|would have helped)\b[^.:]{0,20}:", re.IGNORECASE)
_STORY = re.compile(
    r"(?:^|: )(?:Encountered|Observed|Identified|Noted|Presented|Implemented|Corrected|Completed) "
    r"|\b(?:was|were)\b"
)
_STATE = re.compile(r"(?i)\b(?:now|today|currently|remains|continues|successfully|fix applied)\b")
_TO_DO = re.compile(
    r"^(?:(?:I|we) )?(?:still (?:need|waiting)|need (?!to\b)\w+ to)\b|\b(?:TBD|tomorrow)\b"
    r"|(?:^|[:.] )need (?:better|more|\w+er)\b|\bstill (?:failing|broken)\b"
    r"|\bneeds? (?:to (?:fix|investigate|follow up)|(?:an? )?(?:\w+ )?(?:fix|investigation))\b",
    re.IGNORECASE,
)
_STANDING = re.compile(rf"(?i){FIRM}|\b(?:when\w*|if|before|after|every|each|any|use|run)\b")
_BINDS = re.compile(rf"{FIRM}|\b(?:use|prefer|avoid|not to|from now on|going forward)\b", re.I)
CHORE = re.compile(r"action: (?:add|create|implement|build|update|write) ", re.IGNORECASE)
REMARK = re.compile(r"caveats?|recommendation", re.IGNORECASE)  # on the line above it
ONE_CASE = re.compile(r"\b(?:gotcha|pitfall|trap|quirk|workaround|mistake|dead end)$", re.I)
_SLIP = re.compile(r"^(?:(?:I|we) )?forgot\b|\bagain\b", re.IGNORECASE)
# A sentence that opens so cannot do without the one before it, nor that one without it.
leans_back = re.compile(
    r"(?:this|that|these|those|it|its|they|both|such|so|but|however|unless|except(?:ion)?"
    r"|otherwise|instead(?! of)|also|similarly|therefore|same|if (?:so|not)|only then"
    r"|finally|step [2-9]|(?:fixed|solved|resolved) (?:by|to|with|in))\b(?! turn(?:s|ed) out)"
    r"|[^,;:.—–]{0,80} instead\.?$",
    re.IGNORECASE,
).match
WITHDRAWN = re.compile(r"~~|.*\b(?:superseded|obsolete|retracted|wont.?fix)\b", re.IGNORECASE)
_PENDING = re.compile(r"\W*(?:pending|open|in.progress)\b", re.IGNORECASE)
_RULES = re.compile(
    rf"(?i){FIRM}|\b(?:should|prefer|avoid|every|each|any|before)\b|必须|不要|应该"
    r"|(?:^|[.:;–] )(?:when\w*|after|if|for)\b"
)
DONE = re.compile(r"\W*(?:fixed|resolved|done|closed)\b", re.IGNORECASE)
_NO = r"\b(?:not(?: to)?(?: do)?|never|avoid|don['’]ts?|rejected|mistakes)"
REFUSES, WARNS = re.compile(rf"{_NO}\W*$", re.I), re.compile(rf"{_NO}\b|\bbad|wrong|❌", re.I)
THIS_MACHINE = re.compile(
    r"(?<![\w./*}>])(?:~/|[A-Z]:\\|/(?:home|Users|root|mnt|media|Volumes)/"
    r"|/(?!(?:usr|etc|var|opt|sys|proc|Library|api|v\d)/)(?:[\w.-]+/){4})"  # a deep private tree
    r"|\b(?:my|this) (?:own |local )?(?:machine|laptop|mac|macbook|computer|desktop)\b",
    re.IGNORECASE,
)
_LONGEST_TITLE = 8  # words; a longer heading is a sentence that happens to hold a cue
# Only Latin letters bound a cue: Chinese and Japanese put no spaces between words.
_TITLE_CUES, _SENTENCE_CUES = (
    [(kind, re.compile(rf"(?<![a-zà-ÿ_])(?:{cue})(?![a-zà-ÿ_])")) for kind, cue in table.items()]
    for table in (_TITLES, _SENTENCES)
)


def _words(title: str) -> list[str]:
    return re.findall(r"[^\W\d_][\w'’-]*|&", re.sub(r"\([^()]*\)", "", title).lower())


@functools.lru_cache(maxsize=1024)
def role_of(label: str) -> Role | None:
    text = re.sub(r"^(?:the|key) ", "", " ".join(_words(label)))
    return next((role for role, cue in _ROLES.items() if re.fullmatch(cue, text)), None)


@functools.lru_cache(maxsize=1024)
def says_nothing(title: str) -> bool:
    return _EMPTY_TITLE.fullmatch(" ".join(_words(title.replace("(", " ")))) is not None


@functools.lru_cache(maxsize=1024)
def title_kind(title: str) -> NoteKind | None:
    """What a heading, or a label such as `Gotcha:`, announces."""
    words = _words(re.sub(r"`[^`]*`", "", title))
    if len(words) > _LONGEST_TITLE:
        return None
    text = " ".join(words).removesuffix(" today").removesuffix(" this session")
    found = ((kind, match) for kind, cue in _TITLE_CUES for match in cue.finditer(text))
    # In "Fix the todo list" the cue is only a part of the subject.
    whole = (k for k, at in found if at.start() == 0 or at.end() == len(text) or says_nothing(text))
    return next(whole, None)


def without_lead_in(text: str) -> str:
    """`Turns out CI is offline` as a rule: `CI is offline`."""
    rest = _LEAD_IN.sub("", text)
    return re.sub(r"^[a-z]+ ", lambda word: word[0].capitalize(), rest) if rest != text else text


def sentence_kind(sentence: str) -> NoteKind | None:
    plain = re.sub(r"`[^`]*`", "code", sentence).lower().replace("’", "'")
    return next((kind for kind, cue in _SENTENCE_CUES if cue.search(plain)), None)


def is_one_task(text: str, wording: re.Pattern[str] = _TO_DO) -> bool:
    """Whether it asks for something once, and names no occasion that could come again."""
    return wording.search(text) is not None and not _STANDING.search(text)


def is_left_to_do(state: str, text: str) -> bool:
    """An entry that is still pending asks for something once, unless it states a rule."""
    return _PENDING.match(state) is not None and not _RULES.search(text)


def lasts(kind: NoteKind, text: str) -> bool:
    """Whether a note in a diary holds for later work, and does not just tell of its day."""
    if kind == "problem" or _BINDS.search(text):
        return True
    if kind == "decision" or _STATE.search(text):
        return False
    is_story = _REPORT.search(text) or (_STORY.search(text) and not _CURE.search(text))
    return bool(directs(text)) or not (is_story or kind == "insight")


def is_unmistakable(kind: NoteKind, text: str) -> bool:
    """An open problem, or a lesson that is a rule in so many words or warns of named code.

    Not a repair, a decision or the report that a rule was made: a diary may undo those by evening.
    """
    if kind != "lesson":
        return kind == "problem"
    own = re.sub(r'"[^"]*"', "", text)
    is_rule = _COMMANDS.search(own) or ("`" in own and _CAUTIONS.search(own))
    return bool(is_rule) and not _REPORT.search(own)


def only_tells_a_slip(text: str) -> bool:
    """`Forgot the migration again` confirms a rule, and is no way to state it."""
    return _SLIP.search(text) is not None and not directs(text) and ". " not in text
