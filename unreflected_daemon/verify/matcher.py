"""How version 1 of the ledger defines a problem. Its fixes are still judged, and never made."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct

from unreflected_daemon.evidence.observation import EDITED
from unreflected_daemon.evidence.wording import note_terms
from unreflected_daemon.problems.signature import Signature
from unreflected_daemon.sessions.model import Event, Primitive, Prompt, Reply, Session, ToolCall
from unreflected_daemon.support.marks import GUARD_MARK
from unreflected_daemon.verify.verdict import Exposure


class Pattern(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Describes events. Texts are regular expressions, searched for; `None` allows anything."""

    event: Literal["call", "prompt", "reply", "primitive"]
    kind: str | None = None  # a call's or a primitive's kind
    subject: str | None = None  # a call's target, a message's text or a primitive's name
    output: str | None = None  # a call's output or a primitive's error
    failed: bool | None = None


class Matcher(Struct, frozen=True, kw_only=True, omit_defaults=True):
    hit: tuple[Pattern, ...]  # any of these is the problem itself
    exposed: tuple[Pattern, ...] = ()  # any of these could have met it; empty means every session
    unless: tuple[Pattern, ...] = ()  # a session with any of these used the fix, and is no hit


def matches(pattern: Pattern, event: Event) -> bool:
    seen: tuple[str, str, str, bool]
    if pattern.event == "call" and type(event) is ToolCall:
        seen = (event.kind, event.target, event.output, event.failed)
    elif (pattern.event == "prompt" and type(event) is Prompt) or (
        pattern.event == "reply" and type(event) is Reply
    ):
        return pattern.subject is None or re.search(pattern.subject, event.text) is not None
    elif pattern.event == "primitive" and type(event) is Primitive:
        seen = (event.kind, event.name, event.error or "", event.error is not None)
    else:
        return False
    kind, subject, output, failed = seen
    return (
        pattern.kind in (None, kind)
        and pattern.failed in (None, failed)
        and (pattern.subject is None or re.search(pattern.subject, subject) is not None)
        and (pattern.output is None or re.search(pattern.output, output) is not None)
    )


def is_guarded(event: Event) -> bool:
    return type(event) is ToolCall and event.outcome != "ok" and GUARD_MARK in event.output


def is_hit(matcher: Matcher, event: Event) -> bool:
    return any(matches(pattern, event) for pattern in matcher.hit) and not is_guarded(event)


def _matching(patterns: tuple[Pattern, ...], session: Session) -> Iterator[Event]:
    for pattern in patterns:
        kind = pattern.kind
        for event in session.events:
            if (kind is None or getattr(event, "kind", kind) == kind) and matches(pattern, event):
                yield event


def is_exposed(matcher: Matcher, session: Session) -> bool:
    """Whether the session met the problem or could have; running the remedy counts."""
    return not matcher.exposed or any(_matching((*matcher.exposed, *matcher.hit), session))


def has_hit(matcher: Matcher, session: Session) -> bool:
    met = not all(map(is_guarded, _matching(matcher.hit, session)))
    return met and not any(_matching(matcher.unless, session))


def exposures(matcher: Matcher, sessions: Iterable[Session]) -> list[Exposure]:
    return [
        Exposure(session.started_at, has_hit(matcher, session))
        for session in sessions
        if session.started_at is not None and is_exposed(matcher, session)
    ]


def as_signature(kind: str, title: str, wordings: tuple[str, ...]) -> Signature | None:
    """For a lesson, which has no matcher; and a skipped check, whose matcher hits its being run."""
    if wordings:
        terms = (tuple(sorted(note_terms(text))) for text in wordings)
        return Signature("note", wordings=tuple(terms))
    if kind == "invariant" and (check := re.search("`([^`]+)`", title)):
        return Signature("skipped", (f"skipped:{check[1]}",), occasions=(EDITED,))
    return None
