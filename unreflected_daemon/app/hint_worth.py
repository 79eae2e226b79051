"""What `fix list` says of the hints that were given."""

from __future__ import annotations

import os
from typing import NamedTuple

from unreflected_daemon.advice.choice import describe
from unreflected_daemon.app.findings import Assessment
from unreflected_daemon.app.hints import worths
from unreflected_daemon.app.records import Part, Records
from unreflected_daemon.fixes.ledger import load_ledger
from unreflected_daemon.problems.problem import HABIT
from unreflected_daemon.recall import table
from unreflected_daemon.recall.remedies import Worth
from unreflected_daemon.support.paths import hints_dir


class HintStatus(NamedTuple):
    id: str
    title: str
    project: str | None
    worth: Worth
    offered: bool  # it keeps being needed, and `fix apply` has a rule for it


def _parts_with_tables(project: str | None, records: Records) -> list[Part]:
    if not (table.exists(table.project_of(project)) if project else os.path.isdir(hints_dir())):
        return []
    return [p for p in records.history(project)[1] if p.project and table.exists(p.project)]


def hint_statuses(project: str | None, records: Records) -> list[HintStatus]:
    """Only a project with a table can have had hints, so no other is analysed."""
    statuses = []
    for part in _parts_with_tables(project, records):
        for problem, fared in worths(part.analysis):
            if not fared.given:
                continue
            assessment = Assessment(records, load_ledger())
            if fared.succeeded >= HABIT and not fared.withdrawn:
                assessment.add(part.analysis, part.project, [problem], part.analysis.by_id)
            offered = any(offer.fix and not offer.entry.attempts for offer in assessment.offers)
            name, title = part.analysis.id_of(problem), describe(problem).title
            statuses.append(HintStatus(name, title, part.project, fared, offered))
    return sorted(statuses, key=lambda status: -status.worth.given)
