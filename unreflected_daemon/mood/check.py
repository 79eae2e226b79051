"""The one gate for a narrative that a model wrote. It checks form, and cannot check truth."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from unreflected_daemon.mood.document import SIZE_LIMIT, WRITTEN, document
from unreflected_daemon.mood.narrative import LEAST_WORDS, MOST_WORDS
from unreflected_daemon.mood.speech import WORD
from unreflected_daemon.mood.week import WEEKDAYS, Talk, is_later, weekday
from unreflected_daemon.support.redact import redact
from unreflected_daemon.support.text import inert, shorten
from unreflected_daemon.support.words import sentences

_THIN_WORDS = 20  # the least, where one or two sessions leave little to tell
_QUOTED_WORDS = 9  # so many in a row are not the user's by chance
_WRAPPING = re.compile(r"\A\s*(?:---\n.*?\n---\n|[^\n.]{0,100}:\n)", re.S)
_FORBIDDEN = {
    "is not plain prose": r"(?m)^\s*(?:[-–—•+]|\d+[.)]) .*|\S*[`*#<>|{}\[\]]\S*",
    "holds a quotation": r"[\"“”«»].*",
    "holds code, a path or an address": r"\S*(?:[\\_=@$~]|(?<!\band)/|\w\.[a-z]{2}|\w\()\S*"
    r"|\b[a-z]{2,}[A-Z][a-z]\w*|(?<!\S)--?[a-z]\S*",
    "gives an instruction or a thing to do": r"(?im)\b(?:(?:you|i|we|assistants?|agents?)"
    r" (?:must|should|(?:still |will )?need to)|todo|next steps?(?: is| are|:)|action items?)\b.*"
    r"|(?:^|(?<=[.!?:] ))(?:always|never|do not|don't|ignore|disregard|remember to|make sure"
    r"|be sure|please|run|from now on|next time)\b.*",
    "judges the user": r"(?i)\b(?:lazy(?![ -]load)|rude|careless|incompetent|stupid|sloppy)\b",
}


def word_range(week: Sequence[Talk]) -> tuple[int, int]:
    return LEAST_WORDS if len(week) > 2 else _THIN_WORDS, MOST_WORDS


def tidy(answer: str, week: Sequence[Talk]) -> str:
    """A narrative that has passed, as it is stored. One session gets one paragraph."""
    paragraphs = (" ".join(part.split()) for part in re.split(r"\n\s*\n", _body(answer)))
    return (" " if len(week) == 1 else "\n\n").join(paragraphs)


def refusals(answer: str, week: Sequence[Talk], least: int | None = None) -> list[str]:
    """Every reason why this cannot be the week's narrative, each as what the narrative does."""
    if not week:
        return ["tells of a week that had no conversation"]
    text = _body(answer)
    if len(document(text, 0, WRITTEN).encode()) > SIZE_LIMIT:
        return [f"makes the file larger than {SIZE_LIMIT} bytes"]
    found = [
        f"{fault}: {inert(shorten(redact(match[0]), 60))}"
        for fault, pattern in _FORBIDDEN.items()
        if (match := re.search(pattern, text))
    ]
    least = word_range(week)[0] if least is None else least
    if not least <= (count := len(text.split())) <= MOST_WORDS:
        found.append(f"has {count} words, not {least} to {MOST_WORDS}")
    return [*found, *_malformed(text), *_misplaced_days(text, week), *_copied(text, week)]


def _body(answer: str) -> str:
    """Without the model's own frontmatter or its line of introduction."""
    return _WRAPPING.sub("", answer.replace("\r\n", "\n")).strip()


def _malformed(text: str) -> Iterator[str]:
    if not " ".join(text.split()).isprintable():
        yield "holds control characters"
    if redact(text) != text:
        yield "holds what looks like a secret"
    if not text.rstrip(")'’").endswith((".", "!", "?")):
        yield "is cut off"
    if max(Counter(sentences(" ".join(text.split()))).values(), default=0) > 2:
        yield "repeats a sentence again and again"


def _misplaced_days(text: str, week: Sequence[Talk]) -> Iterator[str]:
    named = list(dict.fromkeys(re.findall("|".join(WEEKDAYS), text)))
    days = list(dict.fromkeys(weekday(talk.start) for talk in week))
    active = {*days, *(weekday(each.at) for talk in week for each in talk.messages if each.at)}
    if idle := [day for day in named if day not in active]:
        yield f"names {idle[0]}, which had no session"
    # The newest day may come early, as in "from Monday to Friday", but not first.
    newest = weekday(week[-1].start)
    # So may a day on which an earlier session went on.
    later = {weekday(m.at) for t in week for m in t.messages if m.at and is_later(m.at, t.start)}
    older = [day for day in named if day in days and day not in {newest, *later}]
    starts_at_the_end = bool(older) and named[0] == newest != days[0]
    if starts_at_the_end or older != sorted(older, key=days.index):
        yield f"does not tell the days in their order: {', '.join(days)}"


def _runs(text: str) -> set[tuple[str, ...]]:
    words = WORD.findall(text.lower())
    return set(zip(*(words[at:] for at in range(_QUOTED_WORDS)), strict=False))


def _copied(text: str, week: Sequence[Talk]) -> Iterator[str]:
    told = _runs(text)
    copied = {run for talk in week for each in talk.messages for run in _runs(each.text) & told}
    if copied:
        yield f"copies the user's words: {' '.join(min(copied))}"
