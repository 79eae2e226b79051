"""The result of auditing a project's instructions. Backticks in a reason mark code."""

from __future__ import annotations

from typing import Literal, NamedTuple, get_args

from msgspec import Struct

from unreflected_daemon.agents.changes import Fix
from unreflected_daemon.agents.drafts import Draft
from unreflected_daemon.problems.signature import Signature

State = Literal[
    "harmful", "ignored", "stale", "duplicate", "unloaded", "unused", "followed", "unknown"
]
STATES: tuple[State, ...] = get_args(State)  # worst first


class Judgement(NamedTuple):
    state: State
    reason: str
    sessions: tuple[str, ...] = ()  # those that show it
    draft: Draft | None = None
    signature: Signature | None = None  # the problem by which the fix will be judged


class Rule(Struct, frozen=True, kw_only=True):
    id: str
    path: str
    line: int
    text: str
    since: float | None
    tokens: int
    state: State
    reason: str
    sessions: tuple[str, ...] = ()
    fix: Fix | None = None
    signature: Signature | None = None
    dismissed: bool = False


class Audit(Struct, frozen=True, kw_only=True):
    root: str
    sessions: int
    tokens: int  # what every session loads
    spare: int  # the part of that which is stale or said twice
    rules: tuple[Rule, ...]  # worst first
