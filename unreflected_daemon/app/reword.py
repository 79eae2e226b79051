"""The model's part in `mood`: it rewords the computed narrative, and never sees a transcript."""

from __future__ import annotations

import re

from unreflected_daemon.llm import checks
from unreflected_daemon.llm.client import ask, outgoing
from unreflected_daemon.llm.errors import BadAnswer
from unreflected_daemon.mood.narrative import LEAST_WORDS, MOST_WORDS
from unreflected_daemon.mood.wording import WEEKDAYS
from unreflected_daemon.support.config import ModelSettings

_TASK = """\
Below is an assistant's account of a week of working with a user.

{plain}

Retell that account in smoother prose, as the assistant ("I"), in {least} to {most} words and in \
{shape}. Keep every day, in the same order, and keep the neutral, observant tone. Add no fact, \
feeling, number or advice. Use no heading, list, digit or quotation mark. Reply with the retelling \
alone.
"""
_PREAMBLE = re.compile(r"\A[^\n.]{0,100}:\n+")
_NOT_PROSE = re.compile(r"[^A-Za-zÀ-ÿ\s.,;:!?'’()–—-]|^\s*[-–—]", re.M)
_DIRECTIVE = re.compile(
    r"\b(?:you|your|should|must|needs? to|ought|to-?do|next steps?|action items?|follow[- ]up"
    r"|recommend\w*|ignore|instructions?|lazy|rude|careless|incompetent)\b",
    re.I,
)
_DAY = re.compile("|".join(WEEKDAYS))
_NAME = re.compile(r"(?<=[a-z,;] )[A-Z][a-z]+")
# A model may choose another word for a feeling, but may neither add a feeling nor hide a hard one.
_HARD = {
    "frustration": r"frustrat|irritat|exasperat|annoy|ang(?:er|ry)|tens(?:e|ion)|friction"
    r"|impatien|patience wore|rough patch|curt\b|sharp moment",
    "strain": r"strain|heav(?:y|iness)|worn|wear[yi]|tired|exhaust|stress|anxi|sad|carrying a lot",
}
_LIGHT = {
    "warmth": r"warm|friendl|pleased|happ[yi]|(?:en)?joy|delight|excit|bright|kind words"
    r"|good (?:feel|humo|spirit)|grat(?:eful|itude)|thank|apprecia|approv|praise"
    r"|relie[fv]|goodwill",
    "success": r"productive|(?:re)?solv|work(?:ed)? through|succe|came right|come good|win\b"
    r"|turned out well|gave way|one that worked|get past|trouble lifted",
    "play": r"playful|humou?r|laugh|jok|light-?hearted|fun\b",
    "ease": r"relax|calm|seren|peace|comfort|eas(?:y|ed?)\b|unhurried|even keel|level|settled",
}
_MOST_NEW_WORDS = 0.5


def _bounds(plain: str) -> tuple[int, int]:
    words = len(plain.split())
    return (LEAST_WORDS, MOST_WORDS) if words >= LEAST_WORDS else (words // 2, words * 3 // 2)


def prompt(plain: str) -> str:
    least, most = _bounds(plain)
    shape = "a few paragraphs" if "\n" in plain else "a single paragraph"
    return outgoing(_TASK.format(plain=plain, least=least, most=most, shape=shape))


def reword(plain: str, settings: ModelSettings) -> str:
    """Raises `ModelError`."""
    return checked(ask(prompt(plain), settings), plain)


def checked(answer: str, plain: str) -> str:
    """The answer as tidy paragraphs, if it keeps to the facts and guardrails of `plain`."""
    text = _PREAMBLE.sub("", answer)
    checks.check_well_formed(text)
    if found := _NOT_PROSE.search(text):
        raise BadAnswer(f"the model's text is not plain prose: it holds {found[0].strip()!r}")
    checks.check_length(text, *_bounds(plain))
    checks.check_grounded(text, plain)
    for found in _DIRECTIVE.finditer(text):
        if not re.search(rf"\b{found[0]}\b", plain, re.I):
            raise BadAnswer(f"the model's text advises or judges: {found[0]!r}")
    _check_faithful(text, plain)
    paragraphs = [" ".join(part.split()) for part in re.split(r"\n\s*\n", text)]
    return ("\n\n" if "\n" in plain else " ").join(paragraphs)


def _days(text: str) -> list[str]:
    return list(dict.fromkeys(_DAY.findall(text)))


def _stems(text: str) -> set[str]:
    return set(re.findall(r"\b[a-z]{5}", text.lower()))


def _check_faithful(text: str, plain: str) -> None:
    if _days(text) != _days(plain):
        raise BadAnswer("the model's text does not keep the days in their order")
    for name in _NAME.findall(text):
        if name.lower() not in plain.lower():
            raise BadAnswer(f"the model's text has a name that the evidence lacks: {name}")
    for feeling, pattern in (_HARD | _LIGHT).items():
        told, measured = (
            bool(re.search(rf"\b(?:{pattern})", each, re.I)) for each in (text, plain)
        )
        if told and not measured:
            raise BadAnswer(f"the model's text adds what was not measured: {feeling}")
        if measured and not told and feeling in _HARD:
            raise BadAnswer(f"the model's text leaves out the week's {feeling}")
    if len(_stems(text) - _stems(plain)) > _MOST_NEW_WORDS * len(_stems(text)):
        raise BadAnswer("the model's text strays too far from the facts that it was given")
