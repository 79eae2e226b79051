"""The way in: find a project's sessions, then load those that are needed."""

from __future__ import annotations

import os
import shutil
import sqlite3
import time
from collections.abc import Sequence

from unreflected_daemon.sessions import absence, assemble, discovery, loading, moves
from unreflected_daemon.sessions.assemble import Entry, Summary
from unreflected_daemon.sessions.blindness import blind_spots
from unreflected_daemon.sessions.discovery import Found, history_places
from unreflected_daemon.sessions.forgotten import forgotten_projects
from unreflected_daemon.sessions.model import Session
from unreflected_daemon.sessions.projects import Atlas, Project
from unreflected_daemon.sessions.readers.base import stem
from unreflected_daemon.sessions.redacting import redact_again
from unreflected_daemon.sessions.refresh import Progress, Refresh
from unreflected_daemon.sessions.running import busy_ids, running_ids
from unreflected_daemon.sessions.search.database import erase
from unreflected_daemon.sessions.store import SourceState, Store, explain, recovering, store_path
from unreflected_daemon.support import paths
from unreflected_daemon.support.config import SessionSettings
from unreflected_daemon.support.errors import Notice
from unreflected_daemon.support.repository import main_checkout

__all__ = ["History", "Summary", "find_sessions", "history_places"]


class History:
    """The sessions that were found, and what is to be said about the search."""

    def __init__(
        self, project: str | None, settings: SessionSettings, sources: Sequence[str], quiet: float
    ) -> None:
        self.summaries: list[Summary] = []  # newest first
        self.warnings: list[Notice] = []
        self.searched: list[str] = []
        self.files: list[str] = []  # those that were found, apart from running sessions'
        self.running = 0  # sessions left out because they have not ended
        # The main checkout, at its present place. None for all projects, or for named sources.
        self.project = None if sources or not project else Project(project).path
        self._named = [paths.absolute(source) for source in sources]
        self._settings, self._quiet = settings, quiet
        self._forgotten = forgotten_projects()
        self._store = Store(store_path())
        self._elsewhere: set[str] = set()  # where other projects' sessions took place

    def _asked_and_barred(self) -> tuple[Project | None, list[Project]]:
        here = self.project or main_checkout(paths.resolve_project(None))
        moved = moves.follow(self._store, [] if self._named else [here])
        self.project = moved.get(self.project or "", self.project)
        barred = [Project(path, moved) for path in (*self._forgotten, *self._settings.exclude)]
        return Project(self.project, moved) if self.project else None, barred

    def _discover(
        self, asked: Project | None, states: dict[str, SourceState], entries: list[Entry]
    ) -> Found:
        agents = {
            path: each.agent for path, each in states.items() if each.agent and not each.problem
        }
        if self._named:
            return discovery.in_places(self._named, agents)
        if asked:
            return discovery.discover(asked.path, asked.checkouts, self._settings.sources, agents)
        known = {entry.head.root for entry in entries} | {paths.resolve_project(None)}
        folders = sorted(filter(os.path.isdir, filter(None, known)))
        return discovery.discover(None, folders, self._settings.sources, agents)

    def _unexpired(
        self, entries: list[Entry], states: dict[str, SourceState], found: set[str]
    ) -> list[Entry]:
        """Deletes the digests that have outlived their source for too long."""
        oldest = 0.0 if self._settings.keep is None else time.time() - self._settings.keep
        lost = {path for path in states.keys() - found if not os.path.lexists(path)}
        gone = self._store.gone()
        kept, expired = list[Entry](), list[Entry]()
        for entry in entries:
            is_named = entry.path in lost and states[entry.path].named
            is_orphan = entry.path in lost or entry[:2] in gone
            is_old = (entry.head.ended_at or oldest) < oldest
            (expired if is_named or (is_orphan and is_old) else kept).append(entry)
        erase(f"{entry.head.agent} {entry.head.id}" for entry in expired)
        if any(not states[entry.path].named for entry in expired):
            shutil.rmtree(paths.hints_dir(), ignore_errors=True)
        self._store.delete(expired, lost - {entry.path for entry in kept})
        return kept

    def _search(self, progress: Progress | None) -> None:
        redact_again(self._store)
        asked, barred = self._asked_and_barred()
        states, entries = self._store.sources(), self._store.entries()
        found = self._discover(asked, states, entries)
        # A file that is asked for by name is read even while it grows.
        by_name = bool(self._named) and not any(map(os.path.isdir, self._named))
        running = set() if by_name else running_ids()
        live = {source for source in found.sources if running and stem(source.path) in running}
        refresh = Refresh(self._store, asked, barred, named=bool(self._named))
        ended = [each for each in found.sources if each not in live]
        if refresh.run(ended, states, progress, self._quiet):
            del entries  # else both would be in memory at once
            states, entries = self._store.sources(), self._store.entries()
        present = {source.path for source in found.sources}
        entries = [
            entry
            for entry in self._unexpired(entries, states, present)
            if self._is_in_view(entry, states.get(entry.path) or SourceState(""), found, present)
        ]
        if not by_name:
            running |= busy_ids(entry.head for entry in entries)
        left_out = self._summarise(entries, asked, barred, running) | {
            stem(source.path)
            for source in live
            if refresh.concerns(source, discovery.first_cwd(source.path))
        }
        self.files = [path for source in ended for path in (source.path, *source.companions)]
        self.searched, self.running = found.searched, len(left_out)
        if asked and not self.summaries:
            self._elsewhere |= {each.unread_in for each in states.values() if each.unread_in}
        self._gather_warnings(found, refresh, states)
        self.warnings += blind_spots((e.path, e.head) for s in self.summaries for e in s.entries)

    def _summarise(
        self, entries: list[Entry], asked: Project | None, barred: list[Project], running: set[str]
    ) -> set[str]:
        """Sets `summaries`, and gives the ids that were left out only because they are running."""
        roots = {entry.head.root for entry in entries if entry.head.root and not self._named}
        moved = moves.follow(self._store, sorted(roots))
        atlas, left_out = Atlas((entry.head for entry in entries), asked, moved), set()

        def wanted(entry: Entry) -> bool:
            head = entry.head
            if barred and any(atlas.is_in(each, head) for each in barred):
                return False
            if asked and not atlas.is_in(asked, head):
                self._elsewhere.add(atlas.project(head) or "")
                return False
            if head.id in running:
                left_out.add(head.id)
            return head.id not in running

        self.summaries = assemble.summarise(
            entries, lambda entry: atlas.project(entry.head), self._store.body, wanted
        )
        return left_out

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
            return [loading.session(summary, self._store.body) for summary in summaries]

    def peek(self, summaries: list[Summary]) -> list[Session]:
        """For a forked process, which can warn of nothing: no sessions where `load` must repair."""
        try:
            return self._load(summaries) if self._store.path else []
        except Exception:
            return []
        finally:
            self._store.close()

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
        return absence.explain(
            self.project,
            forgotten=self._forgotten,
            excluded=self._settings.exclude,
            running=self.running,
            warnings=self.warnings,
            searched=self.searched,
            elsewhere=self._elsewhere,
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
    `progress` is given the bytes done, and those in all. A source that changed in the last `quiet`
    seconds is left as last read.
    """
    history = History(project, settings, sources, quiet)
    history.search(progress)
    return history
