"""What awaits in every project, for the daemon. A project is analysed again only if it changed."""

from __future__ import annotations

import contextlib
import hashlib
import os
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TypedDict

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from unreflected_daemon import __version__
from unreflected_daemon.app.applied import applied_fixes
from unreflected_daemon.app.backlog import waiting_lessons
from unreflected_daemon.app.history import review_parts
from unreflected_daemon.app.proposals import proposals_path
from unreflected_daemon.app.records import Records
from unreflected_daemon.app.rules import page_audit
from unreflected_daemon.app.scope import ScopeRequest
from unreflected_daemon.app.verdicts import fix_verdicts
from unreflected_daemon.backlog.names import log_path
from unreflected_daemon.backlog.nearby import count_repository
from unreflected_daemon.fixes.model import Entry
from unreflected_daemon.report.model import Report
from unreflected_daemon.report.rules import faulty, quoted
from unreflected_daemon.report.wording import fix_in_brief
from unreflected_daemon.sessions.library import Summary
from unreflected_daemon.support import paths, stored
from unreflected_daemon.support.changes import changed_at
from unreflected_daemon.support.errors import Notice, UserError, cause
from unreflected_daemon.support.times import HOUR, day


class Recurring(Struct):
    """An open finding that recurs, or a rule that does harm."""

    id: str
    title: str
    steps: int
    sessions: list[str]  # oldest first
    fix: str | None = None  # in a line
    is_rule: bool = False


class Standing(Struct):
    """One project's open findings, as `reflect` counts them."""

    stamp: str
    findings: int = 0
    problems: list[Recurring] = []  # best first
    report: str | None = None
    # Every id that was ever among them, and whether it came after the first survey.
    is_new: dict[str, bool] = {}


class Outcome(TypedDict):
    """A verdict that is worth telling."""

    id: str
    project: str
    title: str
    applied_at: float
    verdict: str
    counts: str


class Mood(Struct):
    stamp: str
    stale_at: float | None
    warnings: list[tuple[str, str | None, str]]


class Survey(Struct):
    revision: str = ""  # changes with any session or fix
    projects: dict[str, Standing] = {}
    outcomes: list[Outcome] = []
    moods: dict[str, Mood] = {}
    release: str = ""  # another may give old problems new ids, so its survey is a first one


def _cache_file() -> str:
    return os.path.join(paths.cache_dir(), "survey.json")


def _last_survey() -> Survey:
    with contextlib.suppress(stored.Unusable, ValueError):
        return msgspec.convert(stored.load(_cache_file(), {}) or {}, Survey)
    return Survey()


def _stamp(*inputs: object) -> str:
    return hashlib.sha256(ascii((__version__, inputs)).encode()).hexdigest()[:32]


def _revisions(summaries: Sequence[Summary]) -> list[tuple[str, str]]:
    return [(each.id, each.revision) for each in summaries]


def by_project(summaries: Sequence[Summary], known: Sequence[str]) -> dict[str, list[Summary]]:
    """Each session once, under the spelling of a `known` project where that leads to its folder."""
    spellings = {os.path.realpath(path): path for path in known}
    grouped: dict[str, list[Summary]] = defaultdict(list, {path: [] for path in known})
    for summary in summaries:
        if (project := summary.project) is not None:
            grouped[project if project in grouped else spellings.get(project, project)].append(
                summary
            )
    return dict(grouped)


class Surveyor:
    def __init__(
        self, records: Records, entries: list[Entry], publish: Callable[[Report], str]
    ) -> None:
        """`publish` writes a report for people, and returns its path."""
        self._records, self._entries, self._publish = records, entries, publish
        self._config = records.config
        self._last = _last_survey()
        self.warnings: list[Notice] = []

    def survey(self, sessions: dict[str, list[Summary]]) -> Survey:
        revisions = [_revisions(own) for _, own in sorted(sessions.items()) if own]
        now = Survey(
            _stamp(revisions, self._entries, changed_at(proposals_path())), release=__version__
        )
        for project, own in sessions.items():
            try:
                now.projects[project] = self._standing(project, own)
            except Exception as error:  # one project never stops the rest
                message = f"not analysed ({cause(error)}); `unreflected reflect` there shows why"
                self.warnings.append(Notice("analysis_failed", project, message))
                if last := self._last.projects.get(project):
                    now.projects[project] = Standing("", is_new=last.is_new)
        same = now.revision == self._last.revision
        now.outcomes = self._last.outcomes if same else self._outcomes()
        for project in self._config.mood.projects:
            mood = now.moods[project] = self._mood(project, sessions)
            self.warnings += map(Notice._make, mood.warnings)
        if now != self._last:
            with contextlib.suppress(OSError):  # without a cache it is only slower
                stored.save(_cache_file(), msgspec.to_builtins(now), durable=False)
        return now

    def _standing(self, project: str, own: list[Summary]) -> Standing:
        counted = count_repository(project, self._config.logs.also)
        stamp = _stamp(
            _revisions(own),
            [entry for entry in self._entries if entry.applies_in(project)],
            [(name, changed_at(log_path(project, name))) for name in counted.logs],
            counted.unreflected,
            changed_at(proposals_path()),
            # Findings also depend on instructions and docs, which take too long to read each time.
            [changed_at(os.path.join(project, name)) for name in ("CLAUDE.md", "AGENTS.md")],
            day(time.time()),
        )
        last = self._last.projects.get(project)
        if last and last.stamp == stamp and (not last.report or os.path.exists(last.report)):
            return last
        standing = Standing(stamp)
        if own:
            self._add_history(standing, project, own)
        is_first = self._last.release != __version__
        standing.is_new = {each.id: not is_first for each in standing.problems}
        standing.is_new |= last.is_new if last and not is_first else {}
        if counted.logs:
            agents = (summary.agent for summary in own)
            standing.findings += len(waiting_lessons(project, agents, self._records).offers)
        return standing

    def _add_history(self, standing: Standing, project: str, own: list[Summary]) -> None:
        parts = [part for part in self._records.history(None)[1] if part.project == own[0].project]
        report = review_parts(project, parts, ScopeRequest(name="all"), self._records).report
        audit = page_audit(parts, self._records)
        for part in parts:
            part.release()  # so that memory follows the largest project, not all of them
        findings = report.findings
        standing.findings = len(findings)
        harmful = [rule for rule in faulty(audit) if rule.state == "harmful"] if audit else []
        told = [rule.signature for rule in harmful]  # as the rule's harm, and not a second time
        standing.problems = [
            Recurring(
                each.id,
                each.title,
                each.impact.steps or 0,
                list(each.sessions),
                fix_in_brief(each, report.project)
                if each.fix and each.signature not in told
                else None,
            )
            for each in findings
            if each.recurring and each.author == "code"  # the user was there for a model's
        ]
        standing.problems += [
            Recurring(rule.id, quoted(rule), 0, list(rule.sessions), is_rule=True)
            for rule in harmful
        ]
        if standing.problems or any(entry.applies_in(project) for entry in self._entries):
            with contextlib.suppress(OSError):  # the button then opens the project
                standing.report = self._publish(
                    replace(report, fixes=applied_fixes(project, self._records, ()), audit=audit)
                )

    def _outcomes(self) -> list[Outcome]:
        if not any(entry.state == "applied" for entry in self._entries):
            return []
        outcomes = []
        for entry, attempt, verdict, _ in fix_verdicts(None, self._records):
            if entry.state != "applied" or not attempt or attempt.unfinished or not verdict:
                continue
            if verdict.unit == "session" and verdict.name != "too_early":
                project = entry.project or next(iter(entry.seen_in), os.path.expanduser("~"))
                outcomes.append(
                    Outcome(
                        id=entry.id,
                        project=project,
                        title=entry.title,
                        applied_at=attempt.applied_at,
                        verdict=verdict.name,
                        counts=verdict.counts,
                    )
                )
        return outcomes

    def _mood(self, project: str, sessions: dict[str, list[Summary]]) -> Mood:
        from unreflected_daemon.app.reflection import refresh_reflection
        from unreflected_daemon.app.reflection_file import reflection_path

        real = os.path.realpath(project)
        related = [
            _revisions(own)
            for path, own in sorted(sessions.items())
            if own and (paths.is_within(path, project) or paths.is_within(path, real))
        ]
        folder = os.path.join(project, "memory", "sessions")
        stamp = _stamp(related, changed_at(folder), self._config.model)
        last, now = self._last.moods.get(project), time.time()
        is_fresh = last and last.stamp == stamp and (last.stale_at is None or now < last.stale_at)
        if last and is_fresh and os.path.exists(reflection_path(project)):
            return last
        try:
            written = refresh_reflection(project, self._config)
        except (OSError, UserError) as error:
            reason = cause(error).removeprefix(f"{project}: ").partition(";")[0]
            message = f"reflection.md was not written ({reason}); check `projects` under [mood]"
            return Mood("", now + HOUR, [("mood_failed", project, message)])
        notices = [each for each in written.warnings if not each.code.startswith("source_")]
        return Mood(stamp, written.stale_at, [(n.code, n.path, n.message) for n in notices])
