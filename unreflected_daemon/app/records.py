"""The histories and logs that one command needs, each read and analysed once."""

from __future__ import annotations

import functools
import os
from collections import ChainMap, defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Protocol

from unreflected_daemon.agents.workspace import Workspace
from unreflected_daemon.app import kept
from unreflected_daemon.app.analysis import Analysis, analyse
from unreflected_daemon.app.hints import keep_table
from unreflected_daemon.app.observing import observe_all, revision_of
from unreflected_daemon.app.proposals import Shelf, load_shelves
from unreflected_daemon.app.workspace import load_workspace, load_workspaces, views_of
from unreflected_daemon.backlog.nearby import count_repository
from unreflected_daemon.evidence.observation import Observed
from unreflected_daemon.fixes.model import Entry
from unreflected_daemon.problems.signature import Record
from unreflected_daemon.sessions.library import History, Summary, find_sessions
from unreflected_daemon.sessions.model import Session
from unreflected_daemon.support import paths
from unreflected_daemon.support.config import Config
from unreflected_daemon.support.errors import Notice, cause
from unreflected_daemon.support.stored import Unusable

if TYPE_CHECKING:
    from unreflected_daemon.evidence.notes import Log

Sources = tuple[str, ...]


class Progress(Protocol):
    def __call__(self, done: int, total: int, stage: str = "") -> None: ...


class Part:
    """The sessions of one project. Nothing is loaded before it is asked for."""

    def __init__(
        self,
        history: History,
        project: str | None,
        folder: str | None,
        summaries: list[Summary],
        sources: Sources,
    ) -> None:
        """`folder` takes the fixes: the project or its worktree; None for the user's own."""
        self.project, self.summaries = project, summaries
        self.history, self._folder, self._sources = history, folder, sources
        self._analysis: Analysis | None = None

    @functools.cached_property
    def workspaces(self) -> list[Workspace]:
        """As each of its agents sees the project, the most used first."""
        return list(load_workspaces(self._folder, (each.agent for each in self.summaries)))

    @property
    def workspace(self) -> Workspace:
        return self.workspaces[0]

    @functools.cached_property
    def _kept(self) -> kept.Kept:
        return kept.load((self.project, self._sources))

    @property
    def unobserved(self) -> list[Summary]:
        if self._analysis:
            return []
        return [each for each in self.summaries if revision_of(each) not in self._kept.observed]

    def analyse(self, new: dict[str, Observed]) -> Analysis:
        """`new` holds those of its sessions that were `unobserved`, by revision."""
        if self._analysis is None:
            known = ChainMap(self._kept.observed, new)
            names = map(revision_of, reversed(self.summaries))
            observed = {name: known[name] for name in names if name in known}
            views = views_of(self.summaries, self.workspaces)
            self._analysis = analyse(self._kept, self.project, self.workspace, observed, views)
            del self._kept
            if self.project and not self._sources:  # named sources may be anyone's sessions
                keep_table(self.project, self._analysis, lambda: self.sessions)
        return self._analysis

    @property
    def analysis(self) -> Analysis:
        return self._analysis or self.analyse(observe_all(self.history, self.unobserved))

    def release(self) -> None:
        """Free the memory of what was loaded. It is loaded again if it is asked for."""
        self._analysis = None
        vars(self).pop("sessions", None)

    @functools.cached_property
    def sessions(self) -> list[Session]:
        return self.history.load(self.summaries)


def analyse_logs(logs: Sequence[Log], workspace: Workspace) -> Analysis:
    from unreflected_daemon.evidence.notes import observe_log
    from unreflected_daemon.problems.lessons import lesson_problems

    observed = [observe_log(log, workspace.root) for log in sorted(logs, key=lambda log: log.at)]
    return Analysis(workspace, observed, lesson_problems(Record(observed)), unit="log")


class Records:
    def __init__(self, config: Config, quiet: float = 0, progress: Progress | None = None) -> None:
        """`quiet` and `progress` are those of `find_sessions`."""
        self.config, self._quiet, self._progress = config, quiet, progress
        self._histories: dict[tuple[str | None, Sources], tuple[History, list[Part]]] = {}
        self._notices: list[Notice] = []
        self.lessons = functools.cache(self._lessons)

    @property
    def warnings(self) -> list[Notice]:
        read = (notice for history, _ in self._histories.values() for notice in history.warnings)
        return list(dict.fromkeys([*self.config.warnings, *read, *self._notices]))

    @functools.cached_property
    def shelves(self) -> list[Shelf]:
        """What models have proposed. Without it, our own findings still stand."""
        try:
            return load_shelves()
        except Unusable as error:
            self.warn([Notice("proposals_unreadable", error.path, error.reason)])
            return []

    def reload_shelves(self) -> None:
        vars(self).pop("shelves", None)

    def warn(self, notices: Iterable[Notice]) -> None:
        self._notices += notices

    def history(self, project: str | None, sources: Sources = ()) -> tuple[History, list[Part]]:
        """One project's sessions as one part; or with None every project's, a part for each."""
        if (project, sources) not in self._histories:
            history = find_sessions(
                project,
                self.config.sessions,
                sources=sources,
                progress=self._progress,
                quiet=self._quiet,
            )
            self._histories[project, sources] = history, _parts(history, project, sources)
        return self._histories[project, sources]

    def analyse(self, parts: Sequence[Part]) -> None:
        """Analyse these parts of one history now, which is quicker than each by itself."""
        progress = self._progress or (lambda done, total, stage="": None)
        unobserved = [each for part in parts for each in part.unobserved]
        studying = functools.partial(progress, stage="Studying sessions")
        new = observe_all(parts[0].history, unobserved, studying) if unobserved else {}
        for done, part in enumerate(parts):
            progress(done, len(parts), "Finding problems")
            part.analyse(new)

    def parts_of(self, entry: Entry, here: str | None = None) -> list[Part]:
        """The sessions by which a fix is judged. `here` may be another checkout of its project."""
        project, sources = entry.project, entry.sources
        among_all = (None, sources) in self._histories or bool(sources)
        try:
            if entry.whole_source or not project:
                return self.history(project, sources)[1]
            if not among_all:
                folders = [here] if here and entry.is_of(here) else []
                folders += [project] if os.path.isdir(project) or not folders else []
                found = (part for folder in folders[::-1] for part in self.history(folder)[1])
                return list({os.path.realpath(part.project or ""): part for part in found}.values())
            parts = self.history(None, sources)[1]
        except OSError as error:
            message = f"{cause(error)}; its sessions are not counted"
            self.warn([Notice("source_unreadable", error.filename, message)])
            return []
        return [
            part
            for part in parts
            if part.project
            and (entry.is_of(part.project) or paths.is_within(part.project, project))
        ]

    def _lessons(self, project: str) -> Analysis:
        from unreflected_daemon.app.logs import read_logs

        logs, warnings = read_logs(project, count_repository(project, self.config.logs.also).logs)
        self.warn(warnings)
        agents = [each.agent for each in self.history(project)[0].summaries] if logs else []
        return analyse_logs(logs, load_workspace(project, agents))


def _parts(history: History, project: str | None, sources: Sources) -> list[Part]:
    if project is not None:
        return [Part(history, history.project or project, project, history.summaries, sources)]
    grouped: dict[str | None, list[Summary]] = defaultdict(list)
    for summary in history.summaries:
        # An export that names no project is taken to be about the one that the user is in.
        grouped[summary.project or (paths.resolve_project(None) if sources else None)].append(
            summary
        )
    return [Part(history, place, place, own, sources) for place, own in grouped.items()]
