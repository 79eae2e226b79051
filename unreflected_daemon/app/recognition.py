"""Whether an entry of the ledger is about a problem."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from unreflected_daemon.fixes.model import Entry
from unreflected_daemon.problems.problem import KINDS, PROOF, Problem
from unreflected_daemon.problems.signature import Signature
from unreflected_daemon.sessions.model import Session
from unreflected_daemon.verify import matcher


def covers(signature: Signature, problem: Problem) -> bool:
    return 2 * sum(map(signature.covers, problem.observations)) >= len(problem.observations)


def recognises(entry: Entry, problem: Problem, history: Callable[[], Iterable[Session]]) -> bool:
    """Ids change as a history grows; an entry is known by covering half of the problem.

    `history` is read only for an entry of the ledger's first version.
    """
    seen = problem.observations
    if signature := entry.definition:
        return covers(signature, problem)
    if not entry.has_problem:
        return False
    sessions = {session.id: session for session in history()}
    events = (sessions[o.session].events[o.position] for o in seen if o.session in sessions)
    hits = sum(matcher.is_hit(entry.matcher, event) for event in events)
    # That version made a finding of each wording of a request, and this one joins them.
    is_wording = entry.state == "dismissed" and entry.kind == "workflow" == KINDS[problem.form]
    return 2 * hits >= len(seen) or (is_wording and hits >= PROOF)
