"""The fixes that are in place, for a report: their verdicts, and what they saved."""

from __future__ import annotations

from unreflected_daemon.app.records import Records, Sources
from unreflected_daemon.app.verdicts import exposures_of, fix_verdicts
from unreflected_daemon.fixes.ledger import load_ledger
from unreflected_daemon.fixes.model import Entry
from unreflected_daemon.problems.ranking import total_cost
from unreflected_daemon.problems.signature import sessions_of
from unreflected_daemon.report.model import Applied
from unreflected_daemon.verify.verdict import Verdict

_ORDER = ("working", "not_working", "too_early")


def applied_fixes(project: str | None, records: Records, sources: Sources) -> tuple[Applied, ...]:
    """With `sources` and no project, only the fixes that were found in those."""
    entries = [one for one in load_ledger() if project or not sources or one.sources == sources]
    applied = [
        Applied(
            id=entry.id,
            title=entry.title,
            applied_at=attempt.applied_at,
            verdict=verdict,
            exposures=tuple(sorted(exposures_of(entry, records, project))),
            steps_saved=_steps_saved(entry, attempt.applied_at, verdict, records, project),
        )
        for entry, attempt, verdict, _ in fix_verdicts(project, records, entries)
        if entry.state == "applied" and attempt and verdict and not attempt.unfinished
    ]
    return tuple(sorted(applied, key=lambda fix: (_ORDER.index(fix.verdict.name), -fix.applied_at)))


def _steps_saved(
    entry: Entry, applied_at: float, verdict: Verdict, records: Records, here: str | None
) -> int | None:
    """The sessions that the old rate would have hit, times what one lost on average before."""
    if verdict.name != "working" or entry.is_lesson or not (signature := entry.definition):
        return None
    hits = [
        h for part in records.parts_of(entry, here) for h in part.analysis.record.hits(signature)
    ]
    if not (before := [hit for hit in hits if hit.at is not None and hit.at <= applied_at]):
        return None
    spared = verdict.before.rate * verdict.after.exposed - verdict.after.hit
    return round(spared * total_cost(before).steps / len(sessions_of(before))) or None
