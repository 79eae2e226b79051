"""A finding on offer, with what it takes to apply or dismiss it."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from unreflected_daemon.agents.changes import Fix
from unreflected_daemon.findings.model import Finding, Report
from unreflected_daemon.fixes.actions import apply_fix
from unreflected_daemon.fixes.ledger import stored
from unreflected_daemon.fixes.model import Entry, entry_for
from unreflected_daemon.fixes.plan import Write
from unreflected_daemon.fixes.verdict import Exposure, exposures, tally
from unreflected_daemon.sessions.model import Session


class Proposal(NamedTuple):
    entry: Entry
    fix: Fix | None
    finding: Finding | None  # None for a fix that comes from the ledger alone
    sessions: Callable[[], list[Session]]  # those to replay a hook over
    exposures: Callable[[], list[Exposure]]

    def apply(self, fix: Fix) -> list[Write]:
        """`fix` is this proposal's, or the user's edit of it."""
        before = tally(self.exposures(), end=time.time())
        return apply_fix(self.entry, fix, before, time.time())


def with_attempts(entry: Entry, entries: list[Entry]) -> Entry:
    """By these, `apply_fix` can tell that another run has been there first."""
    known = stored(entry, entries)
    return replace(entry, attempts=known.attempts) if known else entry


def proposals_in(
    report: Report,
    entries: list[Entry],
    sources: tuple[str, ...],
    load: Callable[[], list[Session]],
) -> list[Proposal]:
    """`load` gives the sessions that the report was made from, in every scope."""

    def propose(finding: Finding) -> Proposal:
        entry = with_attempts(entry_for(finding, report.project, sources), entries)

        def sessions() -> list[Session]:
            if entry.project == report.project:
                return load()
            return [session for session in load() if session.project == entry.project]

        return Proposal(
            entry, finding.fix, finding, sessions, lambda: exposures(entry.matcher, sessions())
        )

    return [propose(finding) for finding in report.findings]
