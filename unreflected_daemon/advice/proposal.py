"""What is said of a problem, and what could be done about it. Backticks mark code."""

from __future__ import annotations

from msgspec import Struct

from unreflected_daemon.agents.drafts import Draft
from unreflected_daemon.evidence.observation import Words

UNPROVEN = "No cure could be proven from the sessions, and none is invented here."


class Proposal(Struct, frozen=True, kw_only=True):
    title: str
    cause: str
    trigger: str  # completes "It comes back whenever …"
    drafts: tuple[Draft, ...] = ()  # the lightest first
    without_fix: str = UNPROVEN  # said if there is no draft
    recommends: tuple[Words, ...] = ()  # the commands that the drafts tell the agent to run
    # The instructions already say it if one line holds all the terms of any of these.
    said_by: tuple[tuple[str, ...], ...] = ()
    warns_of: Words = ()  # an instruction that prescribes this is the cause
