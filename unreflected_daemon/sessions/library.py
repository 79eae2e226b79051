"""The way in: find a project's sessions, then load those that are needed."""

from __future__ import annotations

import os
import shlex
import sqlite3
import time
from collections.abc import Sequence

from unreflected_daemon.sessions import assemble, discovery
from unreflected_daemon.sessions.assemble import Entry, Summary
from unreflected_daemon.sessions.discovery import Found, history_places
from unreflected_daemon.sessions.forgotten import forgotten_projects
from unreflected_daemon.sessions.model import Session
from unreflected_daemon.sessions.projects import Atlas, Project
from unreflected_daemon.sessions.readers.base import stem
from unreflected_daemon.sessions.refresh import Progress, Refresh
from unreflected_daemon.sessions.running import busy_ids, running_ids
from unreflected_daemon.sessions.store import SourceState, Store, explain, recovering, store_path
from unreflected_daemon.support import paths
from unreflected_daemon.support.config import SessionSettings
from unreflected_daemon.support.errors import Notice
from unreflected_daemon.support.text import inert, plural

__all__ = ["History", "Summary", "find_sessions", "history_places"]


class History:
    """The sessions that were found, and what is to be said about the search."""

    def __init__(
        self, project: str | None, settings: SessionSettings, sources: Sequence[str], quiet: float
    ) -> None:
        self.summaries: list[Summary] = []  # newest first
        self.warnings: list[Notice] = []
        self.searched: list[str] = []
        self.running = 0  # sessions left out because they have not ended
        self._folder = None if sources else project
        self._project = Project(self._folder) if self._folder else None
        self._named = [paths.absolute(source) for source in sources]
        self._keep, self._quiet = settings.keep, quiet
        self._forgotten = [Project(path) for path in forgotten_projects()]
        self._barred = [*self._forgotten, *map(Project, settings.exclude)]
        self._store = Store(store_path())

    def _discover(self) -> Found:
        if self._named:
            states = self._store.sources().items()
            agents = {path: each.agent for path, each in states if each.agent and not each.problem}
            return discovery.in_places(self._named, agents)
        if self._folder:
            return discovery.discover(self._folder)
        known = {entry.head.root for entry in self._store.entries()} | {paths.resolve_project(None)}
        return discovery.discover(None, sorted(filter(os.path.isdir, filter(None, known))))

    def _current(self, states: dict[str, SourceState], found: set[str]) -> list[Entry]:
        """The stored digests, after deleting those that have outlived their source for too long."""
        oldest = 0.0 if self._keep is None else time.time() - self._keep
        lost = {path for path in states.keys() - found if not os.path.lexists(path)}
        gone = self._store.gone()
        kept, expired = list[Entry](), list[Entry]()
        for entry in self._store.entries():
            is_named = entry.path in lost and states[entry.path].named
            is_orphan = entry.path in lost or entry[:2] in gone
            is_old = (entry.head.ended_at or oldest) < oldest
            (expired if is_named or (is_orphan and is_old) else kept).append(entry)
        self._store.delete(expired, lost - {entry.path for entry in kept})
        return kept

    def _search(self, progress: Progress | None) -> None:
        # A file that is asked for by name is read even while it grows.
        by_name = bool(self._named) and not any(map(os.path.isdir, self._named))
        found, running = self._discover(), set() if by_name else running_ids()
        live = [source for source in found.sources if stem(source.path) in running]
        refresh = Refresh(self._store, self._project, self._barred, named=bool(self._named))
        refresh.run([each for each in found.sources if each not in live], progress, self._quiet)
        states, present = self._store.sources(), {source.path for source in found.sources}
        entries = [
            entry
            for entry in self._current(states, present)
            if self._is_in_view(entry, states.get(entry.path, SourceState("")), found, present)
        ]
        if not by_name:
            running |= busy_ids(entry.head for entry in entries)
        atlas = Atlas((entry.head for entry in entries), self._project)
        left_out = {
            stem(source.path)
            for source in live
            if refresh.concerns(source, discovery.first_cwd(source.path))
        }

        def wanted(entry: Entry) -> bool:
            head = entry.head
            if any(atlas.is_in(each, head) for each in self._barred):
                return False
            if self._project and not atlas.is_in(self._project, head):
                return False
            if head.id in running:
                left_out.add(head.id)
            return head.id not in running

        self.summaries = assemble.summarise(
            entries, lambda entry: atlas.project(entry.head), self._store.body, wanted
        )
        self.searched, self.running = found.searched, len(left_out)
        self._gather_warnings(found, refresh, states)

    def _gather_warnings(
        self, found: Found, refresh: Refresh, states: dict[str, SourceState]
    ) -> None:
        """One for each source, repeated for as long as the source is unchanged."""
        problems = [
            Notice(state.problem[0], source.path, state.problem[1])
            for source in found.sources
            if (state := states.get(source.path))
            and state.problem
            and refresh.concerns(source, state.problem_in)
        ]
        notices = (*self.warnings, *found.warnings, *problems, *refresh.warnings)
        self.warnings[:] = {notice.path: notice for notice in notices}.values()

    def _is_in_view(
        self, entry: Entry, state: SourceState, found: Found, present: set[str]
    ) -> bool:
        if self._named:
            return entry.path in present
        return not state.named and (state.local or entry.head.agent not in found.local_agents)

    def search(self, progress: Progress | None = None) -> None:
        for place in self._named:
            os.stat(place)
        try:
            recovering(self._store, lambda: self._search(progress), self.warnings)
        except (sqlite3.Error, OSError) as error:
            message = (
                f"cannot be used ({explain(error)}), so this run stores nothing, "
                "and lacks any session whose transcript is gone"
            )
            self.warnings.append(Notice("store_unavailable", self._store.path, message))
            self._store = Store(None)
            self._search(progress)

    def _load(self, summaries: list[Summary]) -> list[Session]:
        with self._store.transaction("DEFERRED"):
            return [assemble.session(summary, self._store.body) for summary in summaries]

    def load(self, summaries: list[Summary]) -> list[Session]:
        """The sessions in full, in the order given."""
        is_retry = False

        def attempt() -> list[Session]:
            # Another process may have rewritten a digest since the search, or damage cost one.
            nonlocal is_retry
            if not is_retry:
                is_retry = True
                return self._load(summaries)
            self._search(None)
            fresh = {(each.agent, each.id): each for each in self.summaries}
            return self._load([fresh[key] for s in summaries if (key := (s.agent, s.id)) in fresh])

        return recovering(self._store, attempt, self.warnings)

    def empty_message(self) -> str:
        """Why there are no sessions, and what to do next."""
        subject = f" for {inert(paths.with_tilde(self._folder))}" if self._folder else ""
        if self._folder and any(each.holds(self._folder) for each in self._barred):
            remedy = "Take it out of `exclude` under [sessions] in the configuration to read it."
            if any(each.holds(self._folder) for each in self._forgotten):
                folder = inert(shlex.quote(self._folder))
                remedy = f"`unreflected forget --undo {folder}` lets its sessions in again."
            return f"No session history found{subject}: you asked for it to be left out.\n{remedy}"
        if self.running:
            return (
                f"No previous session history found{subject}: there is only "
                f"{plural(self.running, 'session')} still running.\nTry again when it has ended."
            )
        if unread := [each for each in self.warnings if each.code.startswith("source_")]:
            listed = "".join(f"\n  {inert(str(notice))}" for notice in unread)
            return (
                f"History was found, but could not be read:{listed}\n"
                "Try again when the agent is idle, or name an export with --source PATH."
            )
        places = "".join(f"\n  {inert(paths.with_tilde(place))}" for place in self.searched)
        advice = "Try --all for every project, or" if self._folder else "Try"
        also = ""
        if self._folder and os.path.isdir(os.path.join(self._folder, "memory", "log")):
            also = "\nThis project has session logs: `unreflected reflect` goes through those."
        elif self._folder and not os.path.isdir(self._folder):
            also = "\nThat folder does not exist: check its spelling."
        return (
            f"No session history found{subject}. Searched:{places}\n"
            f"{advice} --source PATH for transcripts that are kept elsewhere.{also}"
        )


def find_sessions(
    project: str | None,
    settings: SessionSettings,
    *,
    sources: Sequence[str] = (),
    progress: Progress | None = None,
    quiet: float = 0,
) -> History:
    """A project's sessions, or with None every project's, after bringing the store up to date.

    `sources` are the only files or folders to read, whatever project they name.
    `progress` is given bytes
    done and in all. A source that changed in the last `quiet` seconds is left as last read.
    """
    history = History(project, settings, sources, quiet)
    history.search(progress)
    return history
