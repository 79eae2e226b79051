"""What a detector sees, and what it hands to the critique pass."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from msgspec import Struct

from unreflected_daemon.agents.workspace import Workspace
from unreflected_daemon.findings.drafts.plans import Plan
from unreflected_daemon.findings.matcher import Matcher
from unreflected_daemon.findings.model import Kind
from unreflected_daemon.findings.shell import Step, steps_of
from unreflected_daemon.sessions.model import Event, Prompt, Session, ToolCall
from unreflected_daemon.support.quoting import without_home

T = TypeVar("T", bound=Hashable)


class Corpus(NamedTuple):
    """One project's whole history, oldest session first."""

    workspace: Workspace
    sessions: list[Session]

    @property
    def attended(self) -> list[Session]:
        return [session for session in self.sessions if not session.automated]


class Occurrence(Struct, frozen=True, kw_only=True):
    session: Session
    index: int  # of the event that shows it
    quote: str  # verbatim
    story: str  # what happened, as a sentence that follows the session's date and task
    in_result: bool = False  # the quote is from the call's result, not from the call
    cost: tuple[int, ...] = ()  # the events that a fix would have spared

    @property
    def event(self) -> Event:
        return self.session.events[self.index]

    @property
    def at(self) -> float | None:
        return self.event.at or self.session.started_at


class Candidate(Struct, frozen=True, kw_only=True):
    key: str  # names the problem; the same from run to run
    kind: Kind
    title: str
    occurrences: tuple[Occurrence, ...]
    summary: str
    spent_on: str  # completes "These steps went on …"
    root_cause: str
    trigger: str  # completes "It comes back whenever …"
    matcher: Matcher
    plans: tuple[Plan, ...] = ()  # the one to propose first, then stronger ones
    lighter: Plan | None = None  # for when the first is out of proportion
    for_now: str | None = None  # what to do about one occurrence, where no plan is called for
    weight: float = 1.0  # how much one affected session matters
    causes: frozenset[str] = frozenset()  # candidates that share one of these are merged
    echo: bool = False  # adds nothing but a count to another candidate with its cause
    portable: bool = False  # means the same in any project
    external: bool = False  # depends on a service, so that a burst is an outage
    benign: str | None = None  # why the detector suspects that this is no problem
    least_sessions: int = 2  # fewer could be coincidence
    notable_alone: bool = False  # worth telling even from one session
    parts: tuple[Candidate, ...] = ()  # set where one symptom has several causes
    adjustments: tuple[str, ...] = ()


def calls_after(
    session: Session, index: int, limit: int, *, past_prompts: bool = False
) -> Iterator[tuple[int, ToolCall]]:
    """The next calls by the same agent, up to the user's next message."""
    events = session.events
    subagent = events[index].subagent
    for position in range(index + 1, len(events)):
        event = events[position]
        if type(event) is Prompt and not past_prompts:
            return
        if type(event) is ToolCall and event.subagent == subagent and event.kind != "plan":
            yield position, event
            if (limit := limit - 1) == 0:
                return


def shell_steps(session: Session) -> Iterator[tuple[int, ToolCall, Step]]:
    for index, event in enumerate(session.events):
        if type(event) is ToolCall and event.kind == "shell":
            for step in steps_of(event.target):
                yield index, event, step


def count_sessions(occurrences: Iterable[Occurrence]) -> int:
    return len({occurrence.session.id for occurrence in occurrences})


def commonest(values: Iterable[T]) -> T:
    """The most frequent value; of equals, the first."""
    return Counter(values).most_common(1)[0][0]


def local(text: str, session: Session) -> str:
    """The text with the project's paths made relative, and the home folder as `~`."""
    for root in (session.cwd, session.project):
        if root and len(root) > 1 and root in text:
            text = re.sub(
                re.escape(root) + r"(?:(/)(?=[^\s'\"])|/?(?![\w.-]))",
                lambda found: "" if found[1] else ".",
                text,
            )
    return without_home(text)
