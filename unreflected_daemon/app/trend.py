"""How often one subject came up over time, and how often a call that mentions it failed."""

from __future__ import annotations

import functools
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from unreflected_daemon.evidence.commands import steps_of
from unreflected_daemon.report.model import Finding, Lead, Trend, TrendPoint
from unreflected_daemon.sessions.model import Event, Primitive, Prompt, Reply, Session, ToolCall
from unreflected_daemon.support.text import plural
from unreflected_daemon.support.times import DAY, day

_MOST_PERIODS = 24
_FILLERS = frozenset({"the", "a", "an", "of", "in", "on", "for", "with", "my", "our"})
# A direction is named only on this many sessions a side, and a shift of this many points.
_FEWEST, _CLEAR_SHIFT = 3, 0.25


class _Seen(NamedTuple):
    at: float
    mentioned: bool
    failed: bool
    exposed: bool  # it mentions the subject, or ran a command that elsewhere failed on it


@functools.cache
def _terms(text: str) -> tuple[tuple[str, re.Pattern[str]], ...]:
    """Each word's stem. It must start a word; a short one must end it too: `go` is not `good`."""
    words = text.casefold().split()
    terms = []
    for word in [each for each in words if each not in _FILLERS] or words:
        stem = re.sub(r"^([a-z]{4,}?)(?:ing|ed|es|s)$", r"\1", word)
        start = "(?<![a-z0-9])" if stem[0].isascii() and stem[0].isalnum() else ""
        end = "s?(?![a-z])" if len(stem) <= 3 and stem.isascii() and stem.isalpha() else ""
        terms.append((stem, re.compile(start + re.escape(stem) + end)))
    return tuple(terms)


def _holds(text: str, about: str) -> bool:
    folded = text.casefold()
    return all(stem in folded and pattern.search(folded) for stem, pattern in _terms(about))


def _text(event: Event) -> str:
    """What a successful call printed is left out: a file listing mentions everything."""
    if isinstance(event, ToolCall):
        return f"{event.name} {event.target} {event.output if event.failed else ''}"
    if isinstance(event, Primitive):
        return f"{event.name} {event.error or ''}"
    return event.text if isinstance(event, Prompt | Reply) else ""


def mentions(session: Session, text: str) -> bool:
    """Whether the title, or any one message or call, has all the words of `text`."""
    return _holds(f"{session.title} {session.task}", text) or any(
        _holds(_text(event), text) for event in session.events
    )


def concerns(finding: Finding | Lead, about: str) -> bool:
    return _holds(
        " ".join((finding.title, *(f"{each.context} {each.quote}" for each in finding.evidence))),
        about,
    )


def build_trend(about: str, sessions: Sequence[Session]) -> Trend:
    """`sessions` are all that there are, in any order, whether or not they mention it."""
    calls = (call for session in sessions for call in session.calls if call.failed)
    risky = _purposes(call for call in calls if _holds(_text(call), about))
    seen = sorted(
        _Seen(
            session.started_at,
            (mentioned := mentions(session, about)),
            any(call.failed and _holds(_text(call), about) for call in session.calls),
            mentioned or not risky.isdisjoint(_purposes(session.calls)),
        )
        for session in sessions
        if session.started_at is not None
    )
    edges = _edges(seen[0].at, seen[-1].at) if seen else []
    periods: list[list[_Seen]] = [[] for _ in edges[1:]]
    for each in seen:
        periods[bisect_right(edges, each.at) - 1].append(each)
    points = tuple(
        TrendPoint(start, end, len(period), sum(each.mentioned for each in period), _fails(period))
        for (start, end), period in zip(pairwise(edges), periods, strict=True)
    )
    return Trend(about, points, _summary(about, seen))


def _purposes(calls: Iterable[ToolCall]) -> set[str]:
    steps = (step for call in calls if call.kind == "shell" for step in steps_of(call.target))
    return {step.purpose for step in steps if step.job != "lookup"}


def _fails(seen: Sequence[_Seen]) -> int:
    return sum(each.failed for each in seen)


def _edges(first: float, last: float) -> list[float]:
    """Local midnights that cut the span into days, or into whole weeks from a Monday."""
    days = int((last - first) // DAY) + 2
    step = 1 if days <= _MOST_PERIODS else 7 * -(-(days + 6) // (7 * _MOST_PERIODS))
    start = datetime.fromtimestamp(first).replace(hour=0, minute=0, second=0, microsecond=0)
    if step > 1:
        start -= timedelta(days=start.weekday())

    def walk(edge: datetime) -> Iterator[float]:
        while edge.timestamp() <= last:
            yield edge.timestamp()
            edge += timedelta(days=step)
        yield edge.timestamp()

    return list(walk(start))


def _summary(about: str, seen: list[_Seen]) -> str:
    met = [each for each in seen if each.mentioned]
    if not met:
        return f"No dated session mentions `{about}`. Try one shorter word."
    opening = f"`{about}` came up in {len(met)} of {plural(len(seen), 'session')}"
    opening += f", last on {day(met[-1].at)}."
    if not _fails(met):
        return f"{opening} No call that mentions it failed."
    exposed = [each for each in seen if each.exposed]
    early, late = exposed[: len(exposed) // 2], exposed[len(exposed) // 2 :]
    latest = day(max(each.at for each in met if each.failed))
    if len(early) < _FEWEST:
        return (
            f"{opening} A call that mentions it failed in {_fails(met)} of them, last on {latest}."
            " That is too few sessions to show a direction."
        )
    shift = _fails(late) / len(late) - _fails(early) / len(early)
    direction = "Improving" if shift < 0 else "Getting worse"
    return (
        f"{opening} {direction if abs(shift) >= _CLEAR_SHIFT else 'No clear change'}:"
        f" a call that mentions it failed in {_fails(early)} of the first {len(early)}"
        " that could have met it,"
        f" and in {_fails(late)} of the {len(late)} from {day(late[0].at)} on."
        f" The last failure was on {latest}."
    )
