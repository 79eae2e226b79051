"""The text of a nudge."""

from __future__ import annotations

import math
import os
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from unreflected_daemon.daemon.nudging.policy import Topic
from unreflected_daemon.support.paths import as_argument
from unreflected_daemon.support.text import inert, plural, shorten
from unreflected_daemon.support.times import describe_duration

_MOST_LINES = 5
_LONGEST_NAME = 60


class Message(NamedTuple):
    title: str
    body: str  # plain text, free of control characters but for line feeds
    opens: str


def command_line(command: str, project: str) -> str:
    """A line that is safe to paste into a shell."""
    return f"unreflected {command} {inert(as_argument(project))}"


def compose(topics: Sequence[Topic], now: float) -> Message:
    """News comes first, then the largest backlog."""
    ordered = sorted(topics, key=_urgency)
    first, names = ordered[0], _names([topic.project for topic in ordered])
    lines = []
    for topic in ordered[:_MOST_LINES]:
        if topic.news:
            said = topic.news.body
        else:
            age = describe_duration(now - min(topic.items.values()))
            oldest = "the oldest " if len(topic.items) > 1 else ""
            said = f"{plural(len(topic.items), 'log')}, {oldest}{age} old"
            if topic.about:
                said += f"{'; the newest' if oldest else ''}: “{topic.about}”"
        lines.append(f"{names[topic.project]}: {inert(said)}")
        lines += map(inert, topic.news.more if topic.news else ())
    if rest := ordered[_MOST_LINES:]:
        times = [min(topic.items.values()) for topic in rest if not topic.news]
        oldest = f", the oldest {describe_duration(now - min(times))} old" if times else ""
        lines.append(f"and {len(rest)} more{oldest}")
    command = first.news.command if first.news else "reflect"
    lines.append(f"Run: {command_line(command, first.project)}")
    if first.news:
        title = inert(first.news.title)
    else:
        place = names[first.project] if len(ordered) == 1 else plural(len(ordered), "project")
        title = f"{plural(sum(len(t.items) for t in ordered), 'unreflected log')} in {place}"
    return Message(title, "\n".join(lines), first.opens)


def _urgency(topic: Topic) -> tuple[float, ...]:
    rank = topic.news.rank if topic.news else math.inf
    return rank, -len(topic.items), min(topic.items.values())


def _names(projects: list[str]) -> dict[str, str]:
    """A folder's name, with its parent's where two share one."""
    uses = Counter(map(os.path.basename, set(projects)))
    names = {}
    for project in projects:
        parent, name = os.path.split(project)
        shown = name if uses[name] == 1 else os.path.join(os.path.basename(parent), name)
        names[project] = shorten(inert(shown or project), _LONGEST_NAME)
    return names
