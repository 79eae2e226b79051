"""Which sessions make up the week, and what the person said and did in each."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from itertools import groupby, pairwise
from typing import NamedTuple

from unreflected_daemon.mood import speech, tone
from unreflected_daemon.sessions.model import Event, Interrupt, Prompt, Reply, Session, ToolCall
from unreflected_daemon.support.times import DAY, MINUTE
from unreflected_daemon.support.words import sentences

WINDOW = 7 * DAY
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_BREAK = 20 * MINUTE  # a longer silence is time away
_RECORD_STOPS = ("claude", "codex", "opencode")
# Nobody types the same long opening in this many sessions: a script or a template did.
_PREAMBLE_SESSIONS, _LONG_CHARS, _OPENING_CHARS = 3, 120, 60
_ECHO_CHARS = 30  # a shorter sentence may match the agent's by chance


class Message(NamedTuple):
    at: float | None
    text: str  # as recorded
    said: str  # the person's own words in it
    signs: frozenset[tone.Sign]
    after_stop: bool  # the person stopped the agent, or refused a call, since the one before


class Talk(NamedTuple):
    """One session, as far as it tells of the person."""

    opened: float  # as recorded; the window goes by this
    start: float  # when the talking began
    seconds: float  # active time, without breaks; 0 if the record does not show it
    messages: tuple[Message, ...]
    title: str  # empty where it only repeats the first request
    branch: str
    planned: bool  # it began with a plan that was handed over, and not with a message
    language: str
    stops: int | None  # interrupts and refused calls; None if the agent records neither


def in_window(start: float | None, now: float) -> bool:
    return start is not None and now - WINDOW <= start <= now


def weekday(moment: float) -> str:
    return WEEKDAYS[datetime.fromtimestamp(moment).weekday()]


def is_later(moment: float, start: float) -> bool:
    """Whether it falls on a later day."""
    return date.fromtimestamp(moment) > date.fromtimestamp(start)


def read_week(sessions: Iterable[Session], now: float) -> list[Talk]:
    """The conversations that started in the last seven days, oldest first."""
    chosen = [
        each
        for each in sorted(sessions, key=lambda each: (each.started_at or 0, each.id))
        if in_window(each.started_at, now)
        and not each.automated
        and any(_is_activity(event) for event in each.events if not event.subagent)
    ]
    preamble, requests = _preamble(chosen), [" ".join(each.task.split()) for each in chosen]
    talks = [_talk(each, preamble, requests, now) for each in chosen]
    # Where a script said all that was said, it ran a worker; but then there must be a person too.
    personal = [
        talk
        for talk, session in zip(talks, chosen, strict=True)
        if talk.messages or not any(map(_is_message, session.prompts))
    ]
    return sorted(_without_repeats(personal or talks), key=lambda talk: talk.start)


def _without_repeats(talks: Iterable[Talk]) -> Iterator[Talk]:
    """A forked session repeats its parent's title and messages, not always with their times."""

    def mark(talk: Talk, message: Message) -> tuple[object, str]:
        return len(message.text) > _LONG_CHARS or talk.title or message.at, message.text

    seen: set[tuple[object, str]] = set()
    for talk in talks:
        yield talk._replace(messages=tuple(m for m in talk.messages if mark(talk, m) not in seen))
        seen.update(key for each in talk.messages if (key := mark(talk, each))[0])


def next_change(week: Sequence[Talk], starts: Iterable[float], now: float) -> float | None:
    """When the oldest session leaves the window, or a future start enters it."""
    leaves = [talk.opened + WINDOW + 1 for talk in week]
    return min([*leaves, *(start for start in starts if start > now)], default=None)


def _is_message(prompt: Prompt) -> bool:
    is_bare_command = prompt.via == "command" and len(prompt.text.split()) == 1
    return bool(prompt.text.strip()) and not (
        prompt.subagent or prompt.via == "shell" or is_bare_command
    )


def _is_activity(event: Event) -> bool:
    """Something said or done. `/clear` is neither, and may come hours before the talking."""
    return isinstance(event, ToolCall) or (isinstance(event, Prompt) and _is_message(event))


def _shape(text: str) -> str:
    """The text without the paths and numbers that a template fills in."""
    return re.sub(r"(?<!\S)\S*[/\d]\S*", "0", text.strip())


def _preamble(sessions: Sequence[Session]) -> set[str]:
    """The lines that are shared by messages with the same long opening."""
    seen: Counter[tuple[str, str]] = Counter()
    for session in sessions:
        shapes = (_shape(each.text) for each in session.prompts if len(each.text) > _LONG_CHARS)
        texts = [each for each in shapes if len(each) >= _OPENING_CHARS]
        seen.update({(t[:_OPENING_CHARS], line.strip()) for t in texts for line in t.split("\n")})
    return {line for (_, line), count in seen.items() if line and count >= _PREAMBLE_SESSIONS}


def _messages(events: Sequence[Event], preamble: set[str], now: float) -> Iterator[Message]:
    echoes: set[str] = set()
    stopped = False
    for event in events:
        stopped |= _is_stop(event)
        if isinstance(event, Reply):
            echoes.update(each for each in sentences(event.text) if len(each) >= _ECHO_CHARS)
        elif isinstance(event, Prompt) and _is_message(event):
            lines = event.text.split("\n")
            text = "\n".join(line for line in lines if _shape(line) not in preamble)
            fresh = text
            for echo in echoes.intersection(sentences(text)):
                fresh = fresh.replace(echo, "")
            if text.strip():
                said = speech.own_words(fresh)
                at = event.at if in_window(event.at, now) else None
                yield Message(at, text, said, tone.signs(said), stopped)
                stopped = False


def _is_stop(event: Event) -> bool:
    """A plan is also refused to start on it afresh, so that counts only with a reason."""
    if isinstance(event, ToolCall):
        return event.refused_by_user and event.kind != "plan"
    return event.via == "rejection" if isinstance(event, Prompt) else isinstance(event, Interrupt)


def _stops(events: Sequence[Event]) -> int:
    """Calls refused together are one stop. Some leave no record, so there may have been more."""
    return sum(stopped for stopped, _ in groupby(map(_is_stop, events)))


def _talk(session: Session, preamble: set[str], requests: list[str], now: float) -> Talk:
    own = [event for event in session.events if not event.subagent]
    messages = tuple(_messages(own, preamble, now))
    opened = session.started_at or now
    first = next(filter(_is_activity, session.events)).at
    start = first if first and opened <= first <= now else opened
    times = sorted(event.at for event in session.events if event.at and event.at >= start)
    opening = session.title.removesuffix("…")
    typed = (" ".join(each.text.split()) for each in session.prompts)
    is_request = any(each.startswith(opening) for each in (*requests, *typed))
    return Talk(
        opened=opened,
        start=start,
        seconds=sum(gap for a, b in pairwise(times) if (gap := b - a) <= _BREAK),
        messages=messages,
        title="" if is_request else session.title,
        branch=session.branch or "",
        planned=not is_request and "plan" in session.task.partition(":\n\n#")[0][-10:],
        language=speech.language(" ".join(each.said for each in messages) or session.title),
        stops=_stops(own) if session.agent in _RECORD_STOPS else None,
    )
