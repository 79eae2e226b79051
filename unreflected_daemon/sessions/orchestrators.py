"""Tells an orchestrator's words from the person's, where no single record does."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise, takewhile

from unreflected_daemon.sessions.digest import Head
from unreflected_daemon.sessions.model import Event, Prompt

_FEWEST = 3  # sessions: a person may well send one request again
_PREAMBLE = 300  # characters, which nobody types anew before each request
_ORDER = 60  # characters of a request, from which equal ones are no coincidence
_TOGETHER = 120  # seconds
_AT_ONCE = 5  # seconds, in which nobody starts a second agent and alters its request
_VOLLEY = 15  # seconds, in which nobody writes three long messages
_SIGNED = r".*\. \[[A-Z]+(?:_[A-Z]+)+\]"


def form(text: str) -> str:
    """An order without the numbers that a program fills in; empty if it is too short to tell."""
    return re.sub(r"\d+", "", text[:_PREAMBLE]) if len(text) >= _ORDER else ""


def is_signed(text: str) -> bool:
    """A program that types into a live session ends its line with a tag, to know it again."""
    return text.endswith("]") and len(text) >= _ORDER and re.fullmatch(_SIGNED, text) is not None


def volley(events: Sequence[Event]) -> list[Prompt]:
    """The last prompt and those just before it, if they differ only in their numbers."""
    since = (events[-1].at or 0) - _VOLLEY
    lately = takewhile(lambda event: event.at and event.at >= since, reversed(events))
    prompts = [event for event in lately if type(event) is Prompt]
    if len(prompts) < _FEWEST or not (order := form(prompts[0].text)):
        return []
    alike = [each for each in prompts if form(each.text) == order]
    return alike if len({each.text for each in alike}) >= _FEWEST else []


def _opening(tasks: list[str]) -> str:
    """The lines and sentences that all begin with."""
    # What the first and the last in order share, all share.
    ends = (re.split(r"(?<=\n)|(?<=\. )", task) for task in (min(tasks), max(tasks)))
    pairs = zip(*ends, strict=False)
    return "".join(first for first, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def preambles(heads: Iterable[Head]) -> list[str]:
    """The long openings that several sessions put before differing requests."""
    tasks: dict[str, list[str]] = {}
    for head in heads:
        if len(head.task) > _PREAMBLE:
            tasks.setdefault(head.task[:_PREAMBLE], []).append(head.task)
    shared = (_opening(same) for same in tasks.values() if len(set(same)) >= _FEWEST)
    return [text for text in shared if len(text) > _PREAMBLE / 2]


def workers(heads: Iterable[Head]) -> set[str]:
    """The ids of sessions that were started together, with one order but for its numbers."""
    starts: dict[str, list[tuple[float, str, str]]] = {}
    for head in heads:
        if head.started_at and (order := form(head.task)):
            starts.setdefault(order, []).append((head.started_at, head.id, head.task))
    found: set[str] = set()
    for same in map(sorted, starts.values()):
        for first in range(len(same) - _FEWEST + 1):
            team = same[first : first + _FEWEST]
            if team[-1][0] - team[0][0] <= _TOGETHER:
                found.update(name for _, name, _ in team)
        for (at, name, task), (later, other, other_task) in pairwise(same):
            if later - at <= _AT_ONCE and task != other_task:  # a fork has the very same
                found.update((name, other))
    return found
