"""A digest: what one source says about one session, in the form in which it is stored.

A session is one digest, plus one for each subagent run that has a file or a row of its own.
"""

from __future__ import annotations

import zlib
from array import array
from collections.abc import Iterable
from typing import NamedTuple

import msgspec
from msgspec import Struct

from unreflected_daemon.sessions.model import Agent, Event, Prompt, Tokens, ToolCall

UNNAMED = "prompts-"  # opens the id of prompts whose source names no session
USAGE_WIDTH = 5  # a reply's place among the events, then its four token counts


class Counts(Struct, omit_defaults=True):
    events: int = 0
    user_messages: int = 0
    tool_errors: int = 0
    unanswered: int = 0  # calls without a result
    tools: dict[str, int] = {}

    def include(self, events: Iterable[Event]) -> None:
        for event in events:
            self.events += 1
            if type(event) is ToolCall:
                self.tools[event.name] = self.tools.get(event.name, 0) + 1
                self.tool_errors += event.failed
                self.unanswered += event.outcome == "unknown"
            elif type(event) is Prompt:
                self.user_messages += 1

    def add(self, other: Counts) -> None:
        self.events += other.events
        self.user_messages += other.user_messages
        self.tool_errors += other.tool_errors
        self.unanswered += other.unanswered
        for name, count in other.tools.items():
            self.tools[name] = self.tools.get(name, 0) + count


class Head(Struct, kw_only=True, omit_defaults=True):
    """All that a listing needs, so that it never decodes events."""

    agent: Agent
    id: str  # for a subagent run, its parent's
    version: str = ""  # of the agent, when it last wrote
    records: int = 0  # that were read, and of those, how many are of a kind that we do not know
    unknown_records: int = 0
    subagent: bool = False
    # Of two records of one session the fuller kind wins: 0 prompts, 1 no results, 2 everything.
    detail: int = 2
    cwd: str | None = None
    root: str | None = None  # the repository that `cwd` was in, as seen when it was read
    slug: str | None = None  # the agent's folder name, where the records name no `cwd`
    remote: int | None = None  # a checksum of the repository's address
    branch: str | None = None
    title: str = ""
    task: str = ""
    started_at: float | None = None
    ended_at: float | None = None
    automated: bool = False
    busy_since: float | None = None  # the start of the last call that is recorded as still running
    counts: Counts = msgspec.field(default_factory=Counts)
    tokens: Tokens | None = None
    offered: list[str] = []
    files: list[str] = []  # where events come from other files: source 1 is the first of these
    independent: bool = False  # known to be no fork, whatever its marks say
    copy: bool = False  # known to be a fork, so never the owner of what it shares
    marks: bytes = b""  # 8 bytes for each event: equal in a fork's copy of it, 0 if unknown
    checksum: int = 0  # of the body


class Body(Struct, array_like=True):
    packed: list[bytes]  # a long session's earlier events, in compressed batches
    events: list[Event]
    usage: bytes  # `USAGE_WIDTH` numbers for each reply
    bookmark: bytes = b""  # where to go on reading, if the source is likely to grow


class Digest(NamedTuple):
    key: str  # tells it from the other digests of its source
    version: str  # changes when its rows in a database do
    head: Head
    body: bytes


class NotUnderstoodError(Exception):
    """A source is there, but is not in a form that we know."""


class DamagedError(Exception):
    """Stored bytes are not what was written."""


_BODY = msgspec.msgpack.Decoder(Body)
_EVENTS = msgspec.msgpack.Decoder(list[Event])


def pack(events: list[Event]) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(events), 1)


def unpack(head: Head, data: object) -> tuple[list[Event], array[int]]:
    """A digest's events and its table of token usage."""
    if not isinstance(data, bytes) or zlib.crc32(data) != head.checksum:
        raise DamagedError("a digest does not match its checksum")
    body = _BODY.decode(data)
    earlier = [event for batch in body.packed for event in _EVENTS.decode(zlib.decompress(batch))]
    return earlier + body.events, array("q", body.usage)


def total_tokens(usage: array[int]) -> Tokens | None:
    totals = [sum(usage[column::USAGE_WIDTH]) for column in range(1, USAGE_WIDTH)]
    return Tokens(*(min(total, 2**62) for total in totals)) if any(totals) else None
