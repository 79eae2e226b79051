"""The child process. It reads a request on stdin, and prints a `Reply`."""

from __future__ import annotations

import contextlib
import glob
import json
import os
import sys
import threading
import time
import zlib
from collections.abc import Sequence

import msgspec

from unreflected_daemon.app.proposals import proposals_path
from unreflected_daemon.app.records import Records
from unreflected_daemon.app.survey import Standing, Surveyor, by_project
from unreflected_daemon.daemon.surveying.messages import Answer, ProjectCounts, Reply
from unreflected_daemon.daemon.surveying.places import what_to_watch
from unreflected_daemon.fixes.ledger import ledger_path, load_ledger
from unreflected_daemon.report.model import Report
from unreflected_daemon.sessions import discovery, reviews
from unreflected_daemon.sessions.forgotten import forgotten_path
from unreflected_daemon.sessions.library import Summary, find_sessions
from unreflected_daemon.sessions.store import store_path
from unreflected_daemon.support import files, paths
from unreflected_daemon.support.changes import changed_at
from unreflected_daemon.support.config import Config
from unreflected_daemon.support.errors import Notice, UserError, cause
from unreflected_daemon.support.memory import collect_rarely
from unreflected_daemon.support.text import plural
from unreflected_daemon.support.times import HOUR

_UNREAD = ("source_unreadable", "source_not_understood")


class Request(msgspec.Struct):
    config: Config
    quiet: float
    log_projects: list[str]  # all that the status lists for their logs
    logs: list[str]  # the unreflected ones


def _reports_folder() -> str:
    return os.path.join(paths.cache_dir(), "nudged")


def _publish(report: Report) -> str:
    from unreflected_daemon.report import html, saving, wording

    files.make_private_dir(_reports_folder())
    name = f"report-{zlib.crc32(os.fsencode(report.project or '')):08x}.html"
    page = html.render_report(report, wording.Origin())
    return saving.save(page, os.path.join(_reports_folder(), name), "html", report.project)


def _remove_reports(keep: set[str | None]) -> None:
    """They quote transcripts, so one must not outlast its project's exclusion."""
    for path in set(glob.glob(os.path.join(glob.escape(_reports_folder()), "*.html"))) - keep:
        with contextlib.suppress(OSError):
            os.unlink(path)


def _read(request: Request) -> tuple[Records, discovery.Found]:
    settings, quiet = request.config.sessions, request.quiet
    records = Records(request.config, quiet)
    history = records.history(None)[0]
    known = {summary.project for summary in history.summaries if summary.project}
    found = discovery.discover(
        None,
        sorted({*known, *request.log_projects, *request.config.mood.projects}),
        settings.sources,
    )
    # History that a project keeps in its own folder is found only once it has been asked for.
    if unknown := {source.home for source in found.sources if source.home} - known:
        for project in unknown:
            find_sessions(project, settings, quiet=quiet)
        records = Records(request.config, quiet)
    return records, found


def _counts(standing: Standing, waiting: Sequence[Summary], fixed: set[str]) -> ProjectCounts:
    new = {summary.id for summary in waiting}
    return {
        "unreviewed_sessions": len(waiting),
        "open_findings": standing.findings,
        "problems": [
            {
                "id": problem.id,
                "title": problem.title,
                "sessions": len(problem.sessions),
                "reviewed": len(set(problem.sessions) - new),
                "steps": problem.steps,
                "fix": problem.fix,
                "is_rule": problem.is_rule,
                "is_new": standing.is_new[problem.id] and not new.isdisjoint(problem.sessions),
            }
            for problem in standing.problems
            if problem.id not in fixed  # its verdict is the news
        ],
        "report": standing.report,
    }


def _condensed(warnings: list[Notice]) -> list[Notice]:
    """A long history always has a few odd lines, which need not be in every status."""
    kept = [notice for notice in warnings if not notice.code.startswith("source_")]
    if unread := sum(notice.code in _UNREAD for notice in warnings):
        message = f"{plural(unread, 'transcript')} cannot be read; `unreflected doctor` says why"
        kept.append(Notice("sessions_unread", None, message))
    return list(dict.fromkeys(kept))


def answer(request: Request, own_files: dict[str, float]) -> Answer:
    warnings: list[Notice] = []
    entries, since = load_ledger(), reviews.baseline(warnings)
    records, found = _read(request)
    history = records.history(None)[0]
    sessions = by_project(history.summaries, request.log_projects)
    surveyor = Surveyor(records, entries, _publish)
    survey = surveyor.survey(sessions)
    _remove_reports(keep={standing.report for standing in survey.projects.values()})

    own_files[store_path()] = changed_at(store_path())  # after our writes, before we read the marks
    waiting = reviews.unreviewed(history.summaries, warnings)
    waiting_in = by_project(waiting, request.log_projects)
    projects = {}
    for project in sessions:
        fixed = {entry.id for entry in entries if entry.attempts and entry.applies_in(project)}
        standing = survey.projects.get(project) or Standing("")
        projects[project] = _counts(standing, waiting_in.get(project, ()), fixed)

    deadlines = [mood.stale_at for mood in survey.moods.values() if mood.stale_at]
    # An agent that crashes, or a lock that is given up, changes no file.
    if history.running or any(each.code == "source_unreadable" for each in history.warnings):
        deadlines.append(time.time() + HOUR)
    recent = sum((summary.ended_at or 0) > since for summary in history.summaries)
    folders, polled = what_to_watch(found, request.logs, request.config.mood.projects)
    return {
        "revision": survey.revision,
        "projects": projects,
        "outcomes": survey.outcomes,
        "untouched": not entries and len(waiting) >= recent,
        "folders": folders,
        "files": polled,
        "again_at": min(deadlines, default=None),
        "warnings": [*_condensed([*warnings, *history.warnings, *surveyor.warnings])],
    }


def _end_with_the_daemon() -> None:
    os.read(sys.stdin.fileno(), 1)  # it writes nothing more, and holds the pipe for its life
    os._exit(1)


def main() -> None:
    collect_rarely()
    if hasattr(os, "nice"):
        os.nice(10)  # any lower, and a build that fills the cores would stall it for minutes
    request = msgspec.convert(json.loads(sys.stdin.readline()), Request)
    # With a second thread, reading also stays in this one process, and so on one core.
    threading.Thread(target=_end_with_the_daemon, daemon=True).start()
    followed = (ledger_path(), proposals_path(), forgotten_path(), store_path())
    reply: Reply = {"answer": None, "error": "", "own_files": {p: changed_at(p) for p in followed}}
    try:
        reply["answer"] = answer(request, reply["own_files"])
    except (UserError, OSError) as error:
        place = getattr(error, "filename", None)
        reply["error"] = f"{place}: {cause(error)}" if place else cause(error)
        reply["own_files"][store_path()] = changed_at(store_path())
    print(f"\n{json.dumps(reply)}")


if __name__ == "__main__":
    main()
