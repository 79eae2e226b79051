"""One project's backlog: its unreflected logs, its unreviewed sessions, and what they offer."""

from __future__ import annotations

import os
from collections.abc import Iterable
from itertools import filterfalse
from typing import NamedTuple

from unreflected_daemon.app.analysis import Analysis
from unreflected_daemon.app.findings import Assessment
from unreflected_daemon.app.history import review_history
from unreflected_daemon.app.logs import WaitingLogs, read_logs, waiting_logs
from unreflected_daemon.app.offers import Offer
from unreflected_daemon.app.reading import digest
from unreflected_daemon.app.records import Records, analyse_logs
from unreflected_daemon.app.scope import ScopeRequest
from unreflected_daemon.app.workspace import load_workspace
from unreflected_daemon.backlog.marking import mark_logs
from unreflected_daemon.backlog.nearby import count_repository
from unreflected_daemon.evidence.notes import Log, is_about_logs
from unreflected_daemon.evidence.observation import Observation
from unreflected_daemon.fixes.ledger import load_ledger
from unreflected_daemon.problems.lessons import is_open
from unreflected_daemon.report.model import Dropped, Finding
from unreflected_daemon.sessions.library import Summary
from unreflected_daemon.sessions.reviews import mark_reviewed, unreviewed
from unreflected_daemon.support.errors import Notice
from unreflected_daemon.verify.gate import LONGEST_NOTE

MOST_PRESSING = 10  # from each of the sessions and the logs


class Rest(NamedTuple):
    """What the logs hold beyond what is shown."""

    lessons: int = 0
    open_problems: int = 0
    unread: tuple[Log, ...] = ()  # they say something, but nothing that we can read as a note


class Lessons(NamedTuple):
    logs: list[Log]  # those with lines that nobody has gone through
    offers: list[Offer]  # the best first
    open_problems: list[Finding]
    dropped: tuple[Dropped, ...]
    rest: Rest = Rest()


class Backlog(NamedTuple):
    project: str
    logs: list[Log]
    sessions: list[Summary]
    pressing: list[Offer]
    other_lessons: list[Offer]
    other_findings: list[Offer]
    open_problems: list[Finding]
    dropped: list[Dropped]
    rest: Rest = Rest()

    @property
    def offers(self) -> list[Offer]:
        return [*self.pressing, *self.other_lessons, *self.other_findings]

    @property
    def covered(self) -> list[Log]:
        """The logs that may be marked as reflected."""
        unread = {log.name for log in self.rest.unread}
        return [log for log in self.logs if log.name not in unread]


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
        if any(_is_new(each, waiting) for each in problem.observations)
    ]
    unsolved, lessons = [each for each in new if is_open(each)], filterfalse(is_open, new)
    assessment = Assessment(records, load_ledger())
    shown = [*unsolved[:MOST_PRESSING], *lessons]
    more = assessment.add(analysis, project, shown, analysis.by_id, MOST_PRESSING)
    offers, logs = assessment.offers, [log for log in waiting.logs if log.name in waiting.new]
    unread = _unread(_new_to_a_model(project, logs, records), waiting, analysis, offers)
    return Lessons(
        logs,
        [each for each in offers if each.fix or each.entry.attempts],
        [each.finding for each in offers if each.finding and not (each.fix or each.entry.attempts)],
        assessment.dropped,
        Rest(more, len(unsolved[MOST_PRESSING:]), unread),
    )


def _new_to_a_model(project: str, logs: list[Log], records: Records) -> list[Log]:
    own = (each for each in records.shelves if each.unit == "log" and each.is_of(project))
    read = {name: revision for each in own for name, revision in each.read.items()}
    return [log for log in logs if read.get(log.name) != digest(log.text)]


def _unread(
    logs: list[Log], waiting: WaitingLogs, analysis: Analysis, offers: list[Offer]
) -> tuple[Log, ...]:
    notes = (note for note in analysis.record.of_sort("note") if _is_new(note, waiting))
    read = {note.session for note in notes if len(note.text) <= LONGEST_NOTE}
    by_model = (one.finding for one in offers if one.finding and one.finding.author == "model")
    read.update(name for finding in by_model for name in finding.sessions)
    return tuple(log for log in logs if log.name not in read and _has_prose(log, waiting))


def _is_new(note: Observation, waiting: WaitingLogs) -> bool:
    lines = waiting.new.get(note.session, ())
    return any(line in lines for line in range(note.line or 1, note.position + 1))


def _has_prose(log: Log, waiting: WaitingLogs) -> bool:
    lines = enumerate(log.text.split("\n"), 1)
    new = (line for number, line in lines if number in waiting.new[log.name])
    return not is_about_logs(log.name) and any(line.strip()[:1] not in "#" for line in new)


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
        rest=lessons.rest,
    )


def _most_pressing(offers: list[Offer]) -> list[Offer]:
    """Those that recur and have a fix, in the order given."""
    chosen = [one for one in offers if one.fix and one.finding and one.finding.recurring]
    return chosen[:MOST_PRESSING]


def mark_covered(backlog: Backlog) -> list[str]:
    """Mark what was shown. Returns the logs that changed in the meantime, which stay unmarked."""
    again, _ = read_logs(backlog.project, (log.name for log in backlog.covered))
    texts = {log.name: log.text for log in again}
    same = [log.name for log in backlog.covered if texts.get(log.name) == log.text]
    if backlog.sessions:
        mark_reviewed(backlog.sessions)
    if same:
        mark_logs(backlog.project, same)
    changed = (log for log in backlog.covered if texts.get(log.name) != log.text)
    return [log.name for log in changed if os.path.exists(log.path)]
