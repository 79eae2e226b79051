"""The verdict on each fix in the ledger, from the sessions and logs as they are now."""

from __future__ import annotations

import functools
import math
from typing import NamedTuple

from unreflected_daemon.app import lessons
from unreflected_daemon.app.logs import read_logs
from unreflected_daemon.backlog.projects import count_project
from unreflected_daemon.findings.lessons.notes import Log
from unreflected_daemon.fixes.ledger import load_ledger
from unreflected_daemon.fixes.model import Attempt, Entry
from unreflected_daemon.fixes.verdict import Exposure, Verdict, exposures, judge
from unreflected_daemon.sessions.library import find_sessions
from unreflected_daemon.sessions.model import Session
from unreflected_daemon.support.config import Config
from unreflected_daemon.support.errors import Notice, cause


class FixStatus(NamedTuple):
    entry: Entry
    attempt: Attempt | None  # the newest; None for a finding that was only dismissed
    verdict: Verdict | None

    @property
    def paths(self) -> list[str]:
        attempts = filter(None, (*self.entry.attempts, self.attempt))
        return list(dict.fromkeys(change.path for one in attempts for change in one.fix.changes))


class Records:
    """Sessions and logs, each read once. What cannot be read becomes a warning."""

    def __init__(self, config: Config, quiet: float = 0) -> None:
        self.warnings: list[Notice] = []
        self._config, self._quiet = config, quiet
        # One history at a time: entries are judged project by project, and histories are large.
        self.sessions = functools.lru_cache(maxsize=1)(self._sessions)
        self.logs = functools.cache(self._logs)

    def _sessions(self, project: str | None, sources: tuple[str, ...]) -> list[Session]:
        try:
            found = find_sessions(
                project, self._config.sessions, sources=sources, quiet=self._quiet
            )
        except OSError as error:
            message = f"{cause(error)}; its sessions are not counted"
            self.warnings.append(Notice("source_unreadable", error.filename, message))
            return []
        sessions = found.load(found.summaries)
        self.warnings += [notice for notice in found.warnings if notice not in self.warnings]
        return sessions

    def _logs(self, project: str) -> list[Log]:
        logs, warnings = read_logs(project, count_project(project).logs)
        self.warnings += warnings
        return logs

    def sessions_of(self, entry: Entry) -> list[Session]:
        sessions = self.sessions(entry.project, entry.sources)
        if entry.sources and entry.project and not entry.whole_source:
            return [session for session in sessions if session.project == entry.project]
        return sessions

    def exposures(self, entry: Entry) -> list[Exposure]:
        if entry.wordings and entry.project:
            return lessons.log_exposures(entry.wordings, self.logs(entry.project))
        return exposures(entry.matcher, self.sessions_of(entry))


def fix_verdicts(
    project: str | None, config: Config, *, quiet: float = 0
) -> tuple[list[FixStatus], list[Notice]]:
    """A project's fixes and those that all projects share; with None, every fix.

    Reads no history unless a fix was applied. `quiet` is that of `find_sessions`.
    """
    records = Records(config, quiet)
    entries = [one for one in load_ledger() if project is None or one.applies_in(project)]
    statuses = []
    for entry in sorted(entries, key=lambda one: (one.project or "", one.sources)):
        attempt = entry.attempts[-1] if entry.attempts else entry.undone
        if attempt:
            until = math.inf if entry.attempts else entry.undone_at or math.inf
            unit = lessons.UNIT if entry.wordings else "session"
            verdict = judge(attempt, records.exposures(entry), until, unit)
            statuses.append(FixStatus(entry, attempt, verdict))
        elif entry.state == "dismissed":
            statuses.append(FixStatus(entry, None, None))
    return statuses, records.warnings
