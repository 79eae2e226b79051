"""A finding, its fix and the report that holds them. Times are seconds since the epoch.

Prose fields are plain text in which `backticks` mark code or a quotation from a transcript, and a
line feed starts a new paragraph. Everything here may hold hostile text, and is escaped on output.
"""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from unreflected_daemon.advice.rule import Audit
from unreflected_daemon.agents.changes import Fix
from unreflected_daemon.problems.problem import Kind
from unreflected_daemon.problems.ranking import Level
from unreflected_daemon.problems.signature import Signature
from unreflected_daemon.verify.verdict import Exposure, Verdict


class Evidence(Struct, frozen=True, kw_only=True):
    session: str
    at: float | None
    source: str
    line: int | None
    quote: str  # found at that place, redaction aside
    task: str = ""  # what that session was about
    context: str = ""  # the command or call that the quote answers


class Impact(Struct, frozen=True, kw_only=True):
    steps: int | None
    seconds: int | None
    tokens: int | None  # of output
    context_tokens: int | None = None  # read again by the wasted steps
    cached_tokens: int | None = None  # the part of those that came from the cache
    rule_tokens: int | None = None  # what the fix would add to every session
    text: str


class Risk(Struct, frozen=True):
    level: Level
    text: str


class Finding(Struct, frozen=True, kw_only=True):
    id: str
    kind: Kind
    recurring: bool
    title: str
    projects: tuple[str, ...]
    sessions: tuple[str, ...]  # those in scope, oldest first
    earlier_sessions: int
    seen_at: tuple[float, ...]  # when each affected session met it, earlier ones too, in order
    exposures: tuple[Exposure, ...] = ()  # each session that could have met it, oldest first
    evidence: tuple[Evidence, ...]
    what_happened: str
    impact: Impact
    root_cause: str
    fix: Fix | None
    no_fix_reason: str | None = None  # why `fix` is None
    risk: Risk
    adjustment: str | None = None  # what self-criticism changed, and why
    signature: Signature
    trifle: bool = False  # its rule may cost more than it saves
    author: Literal["code", "model"] = "code"
    model_note: str | None = None  # a model's further reading of the cause; always labelled so
    model_draft: str | None = None  # a model's rewording of the draft; always labelled so


class Lead(Struct, frozen=True):
    """What recurs, and could not be explained."""

    title: str
    sessions: tuple[str, ...]
    evidence: tuple[Evidence, ...]


class Applied(Struct, frozen=True, kw_only=True):
    """A fix that is in place."""

    id: str
    title: str
    applied_at: float
    verdict: Verdict
    exposures: tuple[Exposure, ...] = ()
    steps_saved: int | None = None  # an estimate, made only for a fix that works


class Dropped(Struct, frozen=True):
    title: str
    reason: str


class Scope(Struct, frozen=True, kw_only=True):
    name: str
    sessions: int
    available: int
    start: float | None
    end: float | None
    reason: str
    is_plain: bool = True  # no period, subject or words chose it, so its count says it all


class TrendPoint(Struct, frozen=True):
    """One period of the trend scope."""

    start: float
    end: float
    sessions: int  # all sessions in the period
    mentions: int  # those that mention the subject
    failures: int  # those in which a call that mentions it failed


class Trend(Struct, frozen=True):
    about: str
    points: tuple[TrendPoint, ...]
    summary: str


class PrimitiveUsage(Struct, frozen=True):
    used: dict[str, int] = {}  # name: sessions
    unused: tuple[str, ...] = ()
    missing: dict[str, int] = {}  # called but not installed; name: sessions


class Report(Struct, frozen=True, kw_only=True):
    project: str | None  # None when it covers several
    scope: Scope
    findings: tuple[Finding, ...] = ()  # best first
    leads: tuple[Lead, ...] = ()
    dropped: tuple[Dropped, ...] = ()
    blind_spots: tuple[str, ...] = ()
    primitives: PrimitiveUsage = PrimitiveUsage()
    trend: Trend | None = None
    fixes: tuple[Applied, ...] = ()  # those that work first
    audit: Audit | None = None  # of the instructions, for the page
    unread: tuple[str, ...] = ()  # what could not be understood, and may hide any problem
