"""One project's backlog: its unreflected logs, its unreviewed sessions, and what they propose."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable
from typing import NamedTuple

from unreflected_daemon.app.history import review_history
from unreflected_daemon.app.lessons import gather_lessons
from unreflected_daemon.app.logs import read_logs
from unreflected_daemon.app.proposal import Proposal, proposals_in
from unreflected_daemon.app.scope import ScopeRequest
from unreflected_daemon.app.workspace import load_workspace
from unreflected_daemon.backlog.marking import mark_logs
from unreflected_daemon.backlog.projects import count_project
from unreflected_daemon.findings.lessons.notes import Log
from unreflected_daemon.findings.model import Dropped, Finding
from unreflected_daemon.fixes.ledger import load_ledger
from unreflected_daemon.sessions.library import Summary
from unreflected_daemon.sessions.reviews import mark_reviewed, unreviewed
from unreflected_daemon.support.config import Config
from unreflected_daemon.support.errors import Notice

MOST_PRESSING = 10  # from each of the sessions and the logs


class Backlog(NamedTuple):
    project: str
    logs: list[Log]
    sessions: list[Summary]
    pressing: list[Proposal]
    other_lessons: list[Proposal]
    other_findings: list[Proposal]
    open_problems: list[Finding]
    dropped: list[Dropped]
    warnings: list[Notice]

    @property
    def proposals(self) -> list[Proposal]:
        return [*self.pressing, *self.other_lessons, *self.other_findings]


def load_backlog(
    project: str, config: Config, progress: Callable[[int, int], None] | None = None
) -> Backlog:
    """Recurrence is counted over all logs and sessions, including those already gone through."""
    entries = load_ledger()
    counted = count_project(project)
    logs, unread = read_logs(project, counted.logs if counted.unreflected else ())
    review = review_history(project, ScopeRequest(name="all"), config, progress=progress)
    history = review.history
    warnings = [*counted.warnings, *unread, *review.warnings]
    sessions = unreviewed(history.summaries, warnings) if history.summaries else []
    load = functools.cache(lambda: history.load(history.summaries))
    found = proposals_in(review.report, entries, (), load)
    wanted = set(counted.unreflected)
    workspace = load_workspace(project, (summary.agent for summary in history.summaries))
    lessons = gather_lessons(logs, wanted, workspace, entries)
    # With nothing new at all, the open findings of reviewed sessions are what is left to do.
    new = {summary.id for summary in (sessions if sessions or wanted else history.summaries)}
    met = [one for one in found if one.finding and new.intersection(one.finding.sessions)]
    pressing = [*_most_pressing(met), *_most_pressing(lessons.proposals)]
    return Backlog(
        project=project,
        logs=[log for log in logs if log.name in wanted],
        sessions=sessions,
        pressing=pressing,
        other_lessons=[one for one in lessons.proposals if one not in pressing],
        other_findings=[one for one in found if one not in pressing],
        open_problems=lessons.open_problems,
        dropped=[*review.report.dropped, *lessons.dropped],
        warnings=warnings,
    )


def _most_pressing(proposals: list[Proposal]) -> list[Proposal]:
    """Those that recur and have a fix, in the order given."""
    chosen = [one for one in proposals if one.fix and one.finding and one.finding.recurring]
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
