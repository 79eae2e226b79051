"""What the detectors propose: the agents' drafts, with what it takes to find them in a file."""

from __future__ import annotations

import re

from msgspec import Struct

from unreflected_daemon.agents import drafts
from unreflected_daemon.agents.drafts import Check as Check
from unreflected_daemon.agents.drafts import CodeChange as CodeChange
from unreflected_daemon.agents.drafts import Procedure as Procedure


class Note(drafts.Note, frozen=True):
    said_by: tuple[tuple[str, ...], ...] = ()
    against: str = ""


class Guard(Struct, frozen=True, kw_only=True):
    name: str
    pattern: str
    message: str


Plan = Note | Procedure | Guard | Check | CodeChange


def check_plans(name: str, command: str) -> tuple[Check, ...]:
    is_plain = re.fullmatch(r"[\w ./:=,@+-]+", command)
    return (Check(name=name, command=command),) if is_plain else ()
