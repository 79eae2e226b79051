"""`history`, without its printing: load the sessions, analyse them, and consult the ledger."""

from __future__ import annotations

import functools
import time
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from unreflected_daemon.agents.workspace import Workspace
from unreflected_daemon.app import cache, trend
from unreflected_daemon.app.scope import ScopeRequest, check, choose, subject
from unreflected_daemon.app.workspace import load_workspace
from unreflected_daemon.findings.model import Dropped, Report
from unreflected_daemon.fixes.ledger import load_ledger
from unreflected_daemon.fixes.reconcile import reconcile
from unreflected_daemon.sessions.library import History, Summary, find_sessions
from unreflected_daemon.sessions.model import Session
from unreflected_daemon.support.config import Config
from unreflected_daemon.support.errors import Notice
from unreflected_daemon.support.paths import resolve_project

_UNNAMED = ""


class Review(NamedTuple):
    report: Report
    warnings: list[Notice]
    empty: str | None  # why there are no sessions
    history: History


def _workspaces(
    project: str | None, summaries: list[Summary], sources: tuple[str, ...]
) -> dict[str | None, Workspace]:
    """By project. `None` is the user's own, for what is shared or belongs to no project."""
    if project is not None:
        return {project: load_workspace(project, (summary.agent for summary in summaries))}
    agents: dict[str | None, list[str]] = defaultdict(list)
    for summary in summaries:
        for place in dict.fromkeys((summary.project, None)):
            agents[place].append(summary.agent)
    workspaces = {place: load_workspace(place, used) for place, used in agents.items()}
    if sources and any(summary.project is None for summary in summaries):
        # An export that names no project is taken to be about the one that the user is in.
        workspaces[_UNNAMED] = load_workspace(resolve_project(None), agents[None])
    return workspaces


def _analyse(
    empty: Report,
    sessions: list[Session],
    in_scope: set[str],
    workspaces: dict[str | None, Workspace],
) -> Report:
    from unreflected_daemon.app.detection import detect_quickly
    from unreflected_daemon.findings.analysis import analyse
    from unreflected_daemon.findings.candidate import Corpus

    grouped: dict[str | None, list[Session]] = defaultdict(list)
    for session in reversed(sessions):
        grouped[empty.project or session.project or _UNNAMED].append(session)
    corpora = [
        Corpus(workspaces.get(place) or workspaces[None], own) for place, own in grouped.items()
    ]
    return analyse(
        corpora,
        empty.scope,
        in_scope,
        project=empty.project,
        user=workspaces.get(None),
        detect=detect_quickly,
    )


def review_history(
    project: str | None,
    request: ScopeRequest,
    config: Config,
    *,
    sources: tuple[str, ...] = (),
    progress: Callable[[int, int], None] | None = None,
    quiet: float = 0,
) -> Review:
    """The report on one project, or with `None` on all. `quiet` is as for `find_sessions`."""
    now = time.time()
    check(request, now)
    history = find_sessions(
        project, config.sessions, sources=sources, progress=progress, quiet=quiet
    )
    summaries = list(history.summaries)
    load = functools.cache(lambda: history.load(summaries))
    by_id = functools.cache(lambda: {session.id: session for session in load()})
    chosen, scope = choose(
        request, summaries, now, lambda summary, text: trend.mentions(by_id()[summary.id], text)
    )
    report = Report(project=project, scope=scope)
    if chosen:
        in_scope, workspaces = (
            {summary.id for summary in chosen},
            _workspaces(project, summaries, sources),
        )
        revisions = [(each.id, each.project, each.revision) for each in summaries]
        report = cache.remembered(
            (project, sources, request),
            (report, revisions, sorted(in_scope), list(workspaces.values())),
            lambda: _analyse(report, load(), in_scope, workspaces),
        )
        report = reconcile(report, load_ledger(), load)
    if summaries and (about := subject(request)):
        about_it = tuple(each for each in report.findings if trend.concerns(each, about))
        reason = f"It is not about `{about}`."
        rest = (Dropped(each.title, reason) for each in report.findings if each not in about_it)
        report = replace(
            report,
            findings=about_it,
            dropped=(*report.dropped, *rest),
            trend=trend.build_trend(about, load()),
        )
    empty = None if summaries else history.empty_message()
    return Review(report, [*config.warnings, *history.warnings], empty, history)
