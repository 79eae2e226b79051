"""Tells an orchestrator's words from the person's, where no single record does."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import takewhile

from unreflected_daemon.sessions.digest import Head

_FEWEST = 3  # sessions: a person may well send one request again
_PREAMBLE = 300  # characters, which nobody types anew before each request
_ORDER = 60  # characters of a request, from which equal ones are no coincidence
_TOGETHER = 120  # seconds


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
    starts: dict[str, list[tuple[float, str]]] = {}
    for head in heads:
        if head.started_at and len(head.task) >= _ORDER:
            order = re.sub(r"\d+", "", head.task[:_PREAMBLE])
            starts.setdefault(order, []).append((head.started_at, head.id))
    found: set[str] = set()
    for same in map(sorted, starts.values()):
        for first in range(len(same) - _FEWEST + 1):
            team = same[first : first + _FEWEST]
            if team[-1][0] - team[0][0] <= _TOGETHER:
                found.update(name for _, name in team)
    return found
