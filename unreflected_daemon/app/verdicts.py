"""The verdict on a fix, from the sessions and logs as they are now. Every command asks here."""

from __future__ import annotations

import math
from typing import NamedTuple

from unreflected_daemon.app.analysis import Analysis
from unreflected_daemon.app.records import Records
from unreflected_daemon.fixes import presence
from unreflected_daemon.fixes.ledger import load_ledger
from unreflected_daemon.fixes.model import Attempt, Entry
from unreflected_daemon.problems.signature import Signature
from unreflected_daemon.verify import matcher
from unreflected_daemon.verify.citing import CITED, needs_reading, problem_from
from unreflected_daemon.verify.verdict import Exposure, Verdict, exposures, judge


class FixStatus(NamedTuple):
    entry: Entry
    attempt: Attempt | None  # the newest; None for a finding that was only dismissed
    verdict: Verdict | None  # None also for a fix that is applied but not in place
    in_place: bool = False

    @property
    def paths(self) -> list[str]:
        attempts = filter(None, (*self.entry.attempts[:-1], self.attempt))
        return list(dict.fromkeys(change.path for one in attempts for change in one.fix.changes))


def _exposures(signature: Signature, analysis: Analysis, records: Records) -> list[Exposure]:
    """What only a model can recognise is judged on the sessions that one has read for it."""
    if not needs_reading(signature):
        return exposures(signature, analysis.record)
    shelved = (one for shelf in records.shelves for one in shelf.accepted)
    own = [one for one in shelved if CITED + one.id in signature.keys]
    cites, read = [c for one in own for c in one.cites], {n for one in own for n in one.read}
    problem = problem_from(signature, cites, read, analysis.record)
    hit = problem.sessions
    return [Exposure(at, name in hit) for name, at in problem.exposed if at is not None]


def exposures_of(entry: Entry, records: Records, here: str | None = None) -> list[Exposure]:
    signature = entry.definition
    if signature and entry.is_lesson and entry.project:
        project = here if here and entry.is_of(here) else entry.project
        return _exposures(signature, records.lessons(project), records)
    parts = records.parts_of(entry, here)
    if signature:
        return [seen for part in parts for seen in _exposures(signature, part.analysis, records)]
    return matcher.exposures(entry.matcher, (each for part in parts for each in part.sessions))


def verdict_on(
    entry: Entry, attempt: Attempt, records: Records, here: str | None = None
) -> Verdict:
    """`here` is the checkout in which the user asks."""
    until = math.inf if entry.attempts else entry.undone_at or math.inf
    unit = "log" if entry.is_lesson else "session"
    seen = exposures_of(entry, records, here)
    return judge(seen, attempt.applied_at, attempt.before, until, unit)


def fix_verdicts(
    project: str | None, records: Records, among: list[Entry] | None = None
) -> list[FixStatus]:
    """A project's fixes and those that all projects share; with None, every fix.

    Reads no history unless a fix was applied.
    """
    ledger = load_ledger() if among is None else among
    entries = [one for one in ledger if project is None or one.applies_in(project)]
    statuses = []
    for entry in sorted(entries, key=lambda one: (one.project or "", one.sources)):
        if attempt := presence.newest(entry, project):
            in_place = bool(entry.attempts) and presence.in_place(entry, project)
            is_judged = entry.has_problem and (in_place or not entry.attempts)
            verdict = verdict_on(entry, attempt, records, project) if is_judged else None
            statuses.append(FixStatus(entry, attempt, verdict, in_place))
        elif entry.state == "dismissed":
            statuses.append(FixStatus(entry, None, None))
    return statuses
