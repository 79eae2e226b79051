"""What a guard hook would have done to the commands that agents really ran."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from unreflected_daemon.agents.refusing import refuses
from unreflected_daemon.evidence.observation import Observation
from unreflected_daemon.sessions.model import Session, ToolCall


class Replay(NamedTuple):
    """Each counter holds command lines."""

    commands: int
    rightly: Counter[str]  # blocked; it failed, or was the problem itself
    wrongly: Counter[str]  # blocked, though it succeeded
    unknown: Counter[str]  # blocked; it never ran, or its result was not recorded
    missed: Counter[str]  # the problem itself, but let through


def replay(blocks: str, hits: Iterable[Observation], sessions: Iterable[Session]) -> Replay:
    """`hits` are the problem's observations."""
    problem = {(each.session, each.position) for each in hits}
    calls = [
        (call, (session.id, position) in problem)
        for session in sessions
        for position, call in enumerate(session.events)
        if type(call) is ToolCall and call.kind == "shell"
    ]
    result = Replay(len(calls), Counter(), Counter(), Counter(), Counter())
    for call, hit in calls:
        if not refuses(blocks, call.target):
            result.missed.update([call.target] * hit)
        elif hit or call.failed:
            result.rightly[call.target] += 1
        else:
            (result.wrongly if call.outcome == "ok" else result.unknown)[call.target] += 1
    return result
