"""Search hits, as text and as JSON."""

from __future__ import annotations

import os
import re

from unreflected_daemon.sessions.search.hits import Hit
from unreflected_daemon.sessions.search.words import CLOSE, OPEN, words_in
from unreflected_daemon.support.paths import with_tilde
from unreflected_daemon.support.text import inert, plural, shorten
from unreflected_daemon.support.times import iso, iso_or_none

_LENGTH, _LEAD = 180, 50  # characters of an excerpt, two lines at most, and before its match
_SPEAKERS = {"prompt": "you:", "reply": "agent:", "call": "$"}
_BOLD, _DIM, _GREEN, _MATCH = "1", "2", "32", "1;33"


def _matched(text: str) -> int:
    """How many different words of the query this part of a hit holds."""
    return len(set(" ".join(re.findall(f"{OPEN}([^{CLOSE}]*)", text)).lower().split()))


def _excerpt(text: str) -> str:
    """One line, from shortly before the place where the matches are thickest."""
    text = " ".join(text.split())
    starts = [max(found.start() - _LEAD, 0) for found in re.finditer(OPEN, text)]
    start = max([0, *starts], key=lambda place: _matched(text[place : place + _LENGTH]))
    return "…" * bool(start) + shorten(text[start:], _LENGTH)


def _error(hit: Hit) -> str:
    """The line of a failure that matched best, else the one that names its cause."""
    lines = hit.output.split("\n")
    if OPEN not in hit.output:
        return _excerpt(hit.cause or "")
    best = max(range(len(lines)), key=lambda number: _matched(lines[number]))
    is_whole = _matched(lines[best]) == _matched(hit.output)
    return _excerpt(lines[best] if is_whole else hit.output)


def _unmarked(text: str) -> str:
    return text.replace(OPEN, "").replace(CLOSE, "")


def document(hit: Hit) -> dict[str, object]:
    return {
        "session": hit.session,
        "agent": hit.agent,
        "at": iso_or_none(hit.at),
        "project": hit.project,
        "kind": hit.kind,
        "text": _unmarked(f"{hit.text}\n{hit.output}" if hit.output else hit.text),
        "failed": hit.cause is not None,
        "cure": hit.cure,
        "source": hit.source,
        "line": hit.line,
    }


def _paint(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{style}m{inert(text)}\x1b[0m" if colour else inert(text)


def _highlighted(excerpt: str, colour: bool) -> str:
    first, *matches = excerpt.split(OPEN)
    parts = [inert(_unmarked(first))]
    for match, _, rest in (each.partition(CLOSE) for each in matches):
        parts += [_paint(match, _MATCH, colour), inert(rest)]
    return "".join(parts)


def _block(hit: Hit, colour: bool) -> str:
    when = iso(hit.at)[:16].replace("T", " ") if hit.at else "undated"
    heading = f"{when}  {os.path.basename(hit.project or '') or '-'}  {hit.agent} {hit.session}"
    lines = [f"{_SPEAKERS[hit.kind]} {_highlighted(_excerpt(hit.text), colour)}"]
    if hit.cause is not None:
        lines.append(f"✗ {_highlighted(_error(hit), colour) or 'failed'}")
    if hit.cure:
        lines.append(_paint(f"✓ {hit.cure}", _GREEN, colour))
    place = with_tilde(hit.source) + (f":{hit.line}" if hit.line else "")
    if hit.repeats:
        lines.append(
            _paint(f"and in at least {plural(hit.repeats, 'other session')}", _DIM, colour)
        )
    return "\n  ".join([_paint(heading, _BOLD, colour), *lines, _paint(place, _DIM, colour)])


def render(hits: list[Hit], *, colour: bool) -> str:
    blocks = [_block(hit, colour) for hit in hits if not hit.is_repeat]
    return "\n\n".join([*blocks, "`unreflected sessions --show ID` tells a session's story."])


def nothing(text: str, project: str | None) -> str:
    if not words_in(text):
        return "Nothing found: punctuation alone cannot be searched for."
    if project is None:
        return "Nothing found in any project."
    return f"Nothing found in {inert(with_tilde(project))}. Add --all for every project."
