"""One project's backlog: its unreflected logs, its unreviewed sessions, and what they offer."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import NamedTuple

from unreflected_daemon.app.findings import Assessment
from unreflected_daemon.app.history import review_history
from unreflected_daemon.app.logs import read_logs, waiting_logs
from unreflected_daemon.app.offers import Offer
from unreflected_daemon.app.records import Records, analyse_logs
from unreflected_daemon.app.scope import ScopeRequest
from unreflected_daemon.app.workspace import load_workspace
from unreflected_daemon.backlog.marking import mark_logs
from unreflected_daemon.backlog.nearby import count_repository
from unreflected_daemon.evidence.notes import Log
from unreflected_daemon.fixes.ledger import load_ledger
from unreflected_daemon.report.model import Dropped, Finding
from unreflected_daemon.sessions.library import Summary
from unreflected_daemon.sessions.reviews import mark_reviewed, unreviewed
from unreflected_daemon.support.errors import Notice

MOST_PRESSING = 10  # from each of the sessions and the logs


class Lessons(NamedTuple):
    logs: list[Log]  # those with lines that nobody has gone through
    offers: list[Offer]  # those in the most logs first
    open_problems: list[Finding]
    dropped: tuple[Dropped, ...]


class Backlog(NamedTuple):
    project: str
    logs: list[Log]
    sessions: list[Summary]
    pressing: list[Offer]
    other_lessons: list[Offer]
    other_findings: list[Offer]
    open_problems: list[Finding]
    dropped: list[Dropped]

    @property
    def offers(self) -> list[Offer]:
        return [*self.pressing, *self.other_lessons, *self.other_findings]


def waiting_lessons(project: str, agents: Iterable[str], records: Records) -> Lessons:
    """What the new lines of the logs note. The other logs show what of it recurs."""
    waiting = waiting_logs(count_repository(project, records.config.logs.also))
    records.warn(waiting.warnings)
    if not waiting.new:
        return Lessons([], [], [], ())
    analysis = analyse_logs(waiting.logs, load_workspace(project, agents))
    new = [
        problem
        for problem in analysis.problems
        if any(each.line in waiting.new.get(each.session, ()) for each in problem.observations)
    ]
    assessment = Assessment(records, load_ledger())
    assessment.add(analysis, project, new, analysis.by_id)
    offers = assessment.offers
    return Lessons(
        [log for log in waiting.logs if log.name in waiting.new],
        [each for each in offers if each.fix or each.entry.attempts],
        [each.finding for each in offers if each.finding and not (each.fix or each.entry.attempts)],
        assessment.dropped,
    )


def load_backlog(project: str, records: Records) -> Backlog:
    """Recurrence is counted over all logs and sessions, including those already gone through."""
    review, warnings = review_history(project, ScopeRequest(name="all"), records), list[Notice]()
    sessions = unreviewed(review.summaries, warnings) if review.summaries else []
    records.warn(warnings)
    lessons = waiting_lessons(project, (each.agent for each in review.summaries), records)

    # With nothing new at all, the open findings of reviewed sessions are what is left to do.
    new = {summary.id for summary in (sessions if sessions or lessons.logs else review.summaries)}
    met = [one for one in review.offers if one.finding and new.intersection(one.finding.sessions)]
    pressing = [*_most_pressing(met), *_most_pressing(lessons.offers)]
    return Backlog(
        project=project,
        logs=lessons.logs,
        sessions=sessions,
        pressing=pressing,
        other_lessons=[one for one in lessons.offers if one not in pressing],
        other_findings=[one for one in review.offers if one not in pressing],
        open_problems=lessons.open_problems,
        dropped=[*review.report.dropped, *lessons.dropped],
    )


def _most_pressing(offers: list[Offer]) -> list[Offer]:
    """Those that recur and have a fix, in the order given."""
    chosen = [one for one in offers if one.fix and one.finding and one.finding.recurring]
    return chosen[:MOST_PRESSING]


def mark_covered(backlog: Backlog) -> list[str]:
    """Mark what was shown. Returns the logs that changed in the meantime, which stay unmarked."""
    again, _ = read_logs(backlog.project, (log.name for log in backlog.logs))
    texts = {log.name: log.text for log in again}
    same = [log.name for log in backlog.logs if texts.get(log.name) == log.text]
    if backlog.sessions:
        mark_reviewed(backlog.sessions)
    if same:
        mark_logs(backlog.project, same)
    return [log.name for log in backlog.logs if log.name not in same and os.path.exists(log.path)]
