"""A finding on offer, with what it takes to apply or dismiss it."""

from __future__ import annotations

import time
from typing import NamedTuple

from unreflected_daemon.agents.changes import Fix
from unreflected_daemon.app.records import Records
from unreflected_daemon.app.verdicts import exposures_of
from unreflected_daemon.fixes.actions import apply_fix
from unreflected_daemon.fixes.model import Entry
from unreflected_daemon.fixes.plan import Write
from unreflected_daemon.report.model import Finding
from unreflected_daemon.verify.replay import Replay, replay
from unreflected_daemon.verify.verdict import tally


class Offer(NamedTuple):
    entry: Entry
    fix: Fix | None
    finding: Finding | None  # None for a fix that comes from the ledger alone
    records: Records

    def apply(self, fix: Fix) -> list[Write]:
        """`fix` is this offer's, or the user's edit of it."""
        before = tally(exposures_of(self.entry, self.records), end=time.time())
        return apply_fix(self.entry, fix, before, time.time())

    def replay(self, blocks: str) -> Replay:
        """What a guard would have done to the past commands."""
        parts, signature = self.records.parts_of(self.entry), self.entry.definition
        hits = [hit for part in parts if signature for hit in part.analysis.record.hits(signature)]
        return replay(blocks, hits, (each for part in parts for each in part.sessions))
