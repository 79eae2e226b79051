"""Whether to nudge now, and if not, why and until when. Pure: it is handed the time."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from unreflected_daemon.support.config import NudgeSettings
from unreflected_daemon.support.times import DAY, MINUTE

WEEK = 7 * DAY
_GATHER = 30.0  # logs that settle this soon after the first one join its nudge
_CLOCK_SKEW = MINUTE  # a time further ahead than this is wrong, and is not waited for
_TOPICS_REMEMBERED = 2000


class News(NamedTuple):
    title: str
    body: str
    command: str = "reflect"  # what to run next, before the project's path
    rank: int = 0  # the lowest is told first
    more: tuple[str, ...] = ()  # further lines


class Topic(NamedTuple):
    """A project's backlog of logs or, with `news`, something to be said once."""

    key: str
    project: str
    items: Mapping[str, float]  # such as log names, each with its time
    opens: str  # the file or folder behind the Open button
    news: News | None = None  # needs no threshold or settling, and gets no reminder
    not_before: float = 0.0
    snoozed_until: float = 0.0
    about: str = ""  # the subject of its newest log


class Memory(NamedTuple):
    told: Mapping[str, Sequence[str]] = {}  # items by topic, the most recent topic last
    last_at: float | None = None
    reminders: int = 0  # since something new was said


class Decision(NamedTuple):
    send: tuple[Topic, ...] = ()  # each with only the items that are ready
    held: str | None = None  # settle, threshold, snooze, cooldown, quiet_hours or told
    until: float = math.inf  # when to decide again, if nothing else happens


def decide(
    topics: Sequence[Topic], memory: Memory, settings: NudgeSettings, now: float
) -> Decision:
    topics = [topic for topic in topics if not topic.news or _is_new(topic, memory)]
    if not topics:
        return Decision()
    big_enough = [t for t in topics if t.news or len(t.items) >= settings.threshold]
    if not big_enough:
        return Decision(held="threshold")
    ready = {topic.key: _ready_times(topic, settings, now) for topic in big_enough}
    until, held = min(_earliest(t, ready[t.key], memory, settings) for t in big_enough)
    if held == "settle":
        soon = until + min(settings.settle, _GATHER)
        until = max(at for times in ready.values() for at in times.values() if at <= soon)
    if memory.last_at is not None and memory.last_at + settings.cooldown > until:
        until, held = memory.last_at + settings.cooldown, "cooldown"
    if until < math.inf and (end := _end_of_quiet(max(until, now), settings.quiet_hours)):
        until, held = end, held if until > now else "quiet_hours"
    if until > now:
        return Decision(held=held, until=until)
    due = []
    for topic in big_enough:
        items = {name: at for name, at in topic.items.items() if ready[topic.key][name] <= now}
        wanted = topic.news or len(items) >= settings.threshold
        if wanted and items and topic.snoozed_until <= now:
            due.append(topic._replace(items=items))
    return Decision(send=tuple(due))


def untold_news(topics: Sequence[Topic], memory: Memory) -> list[Topic]:
    return [topic for topic in topics if topic.news and _is_new(topic, memory)]


def remember(memory: Memory, sent: Sequence[Topic], now: float) -> Memory:
    told = dict(forget(memory, sent).told) | {topic.key: sorted(topic.items) for topic in sent}
    reminders = 0 if any(_is_new(topic, memory) for topic in sent) else memory.reminders + 1
    return Memory(dict(list(told.items())[-_TOPICS_REMEMBERED:]), now, reminders)


def forget(memory: Memory, topics: Sequence[Topic]) -> Memory:
    """As if these had never been mentioned."""
    keys = {topic.key for topic in topics}
    return memory._replace(told={k: items for k, items in memory.told.items() if k not in keys})


def with_clock(memory: Memory, now: float) -> Memory:
    """After the clock was set back, the cooldown starts again instead of lasting for months."""
    is_ahead = memory.last_at is not None and memory.last_at > now
    return memory._replace(last_at=now) if is_ahead else memory


def still_stands(sent: Sequence[Topic], topics: Sequence[Topic]) -> bool:
    """Whether anything that a nudge named is still waiting."""
    current = {topic.key: topic.items for topic in topics}
    return any(name in current.get(topic.key, ()) for topic in sent for name in topic.items)


def _is_new(topic: Topic, memory: Memory) -> bool:
    return bool(topic.items.keys() - memory.told.get(topic.key, ()))


def _ready_times(topic: Topic, settings: NudgeSettings, now: float) -> dict[str, float]:
    settle = 0 if topic.news else settings.settle
    return {
        name: max(topic.not_before, 0 if at > now + _CLOCK_SKEW else at + settle)
        for name, at in topic.items.items()
    }


def _earliest(
    topic: Topic, ready: Mapping[str, float], memory: Memory, settings: NudgeSettings
) -> tuple[float, str]:
    """When this topic alone would call for a nudge, and what it waits for until then."""
    enough = sorted(ready.values())[0 if topic.news else settings.threshold - 1]
    new = [ready[name] for name in ready.keys() - memory.told.get(topic.key, ())]
    reminder = math.inf if topic.news else _next_reminder(memory, settings)
    at, held = min((min(new, default=math.inf), "settle"), (reminder, "told"), key=lambda c: c[0])
    if not new:
        held = "told"
    if topic.snoozed_until > max(at, enough):
        return topic.snoozed_until, "snooze"
    return max(at, enough), held


def _next_reminder(memory: Memory, settings: NudgeSettings) -> float:
    if settings.remind is None or memory.last_at is None:
        return math.inf
    backed_off: float = max(settings.remind, 1) * 2 ** min(memory.reminders, 30)
    return memory.last_at + min(backed_off, max(WEEK, settings.remind))


def _end_of_quiet(at: float, quiet_hours: tuple[int, int] | None) -> float | None:
    """None unless `at` falls in the quiet hours, which are in local time."""
    if quiet_hours is None:
        return None
    start, end = quiet_hours
    day = DAY // MINUTE
    local = datetime.fromtimestamp(at).replace(second=0, microsecond=0)
    elapsed = (local.hour * 60 + local.minute - start) % day
    length = day if end - start == day else (end - start) % day
    if elapsed >= length:
        return None
    # Adding minutes forgets which pass of a repeated hour this is, when summer time ends.
    return (local + timedelta(minutes=length - elapsed)).replace(fold=local.fold).timestamp()
