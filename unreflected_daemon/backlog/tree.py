"""The projects below one root, found by one walk and kept current by looking again."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterable

from unreflected_daemon.backlog.discovery import MARKER_FILES, MEMORY, Explorer, Rules, holds_logs
from unreflected_daemon.backlog.names import LOG_FOLDER, is_log_name
from unreflected_daemon.backlog.projects import Project, count_project, find_logs, unreadable
from unreflected_daemon.support.errors import Notice, cause
from unreflected_daemon.support.forking import share_out
from unreflected_daemon.support.repository import is_checkout

TYPE_CHECKING = False  # spares the import of `typing`
if TYPE_CHECKING:
    from typing import Protocol

    class Watches(Protocol):
        """Told of each path before it is read, so that no change falls between the two."""

        def add(self, directory: str, *, urgent: bool = False) -> None: ...
        def follow(self, path: str, *, below: str | None = None) -> None: ...
        def discard(self, path: str) -> None: ...


_WORTH_SHARING = 256  # directories waiting; so many also divide evenly enough
# A folder that a project's globs lead to is watched as `PROJECT/./FOLDER`. That tells whose it is,
# and keeps this watch apart from the one that the walk may hold on the same folder.
_SEARCHED = os.sep + os.curdir + os.sep
_ROOT_STATES = {"root_missing": "missing", "root_unreadable": "unreadable"}


def matters(directory: str, name: str, is_directory: bool) -> bool:
    """Whether a change to this entry of a watched directory could change a count."""
    if is_directory or name in MARKER_FILES or name in (MEMORY, "log", ".git"):
        return True
    if _SEARCHED in directory + os.sep:
        return is_log_name(name) or os.path.islink(os.path.join(directory, name))
    return is_log_name(name) and directory.endswith(LOG_FOLDER)


class Tree:
    def __init__(
        self, root: str, rules: Rules, watches: Watches | None = None, *, count: bool = True
    ) -> None:
        """Empty until `read`. With `count=False`, projects are found, but no state is read."""
        self.root = self.real_root = root
        self.projects: dict[str, Project] = {}
        self.trouble: dict[str, Notice] = {}
        self._explorer = Explorer(root, rules)
        self._also = rules.also
        self._watches = watches
        self._count = count
        self._below: dict[str, list[str]] = {}  # every visited directory
        self._watched_for: dict[str, set[str]] = {}  # what is watched for a project's sake

    @property
    def state(self) -> str:
        """`ok`, `missing` or `unreadable`."""
        notice = self.trouble.get(self.root)
        return _ROOT_STATES.get(notice.code, "ok") if notice else "ok"

    @property
    def directories(self) -> int:
        return len(self._below)

    def read(self, processes: int = 1) -> None:
        """Read it all afresh. More processes suit only a tree that will never be updated."""
        self._forget(self.root)
        if self._watches:
            self._watches.follow(self.root)
        self.real_root = os.path.realpath(self.root)
        pending = deque([self.root])
        while 0 < len(pending) < _WORTH_SHARING:
            pending += self._enter(pending.popleft())
        if processes == 1 or not pending:
            self._walk(list(pending))
            return
        for projects, trouble in share_out(self._survey, list(pending), processes):
            for path, logs, unreflected, notices in projects:
                warnings = tuple(map(Notice._make, notices))
                self.projects[path] = Project(path, logs, unreflected, warnings)
            self.trouble |= {path: Notice._make(notice) for path, notice in trouble}

    def _survey(self, tops: Iterable[str]) -> object:
        """Walk, and return all that is known in a form that can leave the process."""
        for top in tops:
            pending = [top]
            while pending:
                pending += self._visit(pending.pop())
        projects = [(*p[:3], list(map(tuple, p.warnings))) for p in self.projects.values()]
        return projects, [(path, tuple(notice)) for path, notice in self.trouble.items()]

    def update(self, changed: Iterable[str]) -> None:
        """Look again at paths that may have changed in any way.

        A directory with a trailing separator stands for its own entries only.
        """
        stale = set()
        for path in changed:
            if path == self.root:
                self.read()
                return
            if path in self._below:
                self._forget(path)
            stale.add(self._owner(os.path.dirname(path)))
        for directory in sorted(stale):
            if directory in self._below:
                self._refresh(directory)

    def _owner(self, directory: str) -> str:
        """The visited directory that an entry of `directory` belongs to."""
        project, searched, _ = (directory + os.sep).partition(_SEARCHED)
        if searched:
            return project or os.sep
        if directory not in self._below:
            for suffix in (LOG_FOLDER, MEMORY):
                if directory.endswith(os.sep + suffix):
                    return os.path.dirname(directory.removesuffix(suffix))
        return directory

    def _refresh(self, directory: str) -> None:
        """Read a visited directory again, and whatever below it is new."""
        before = self._below[directory]
        self.trouble.pop(directory, None)
        below = self._enter(directory)
        for gone in set(before).difference(below):
            self._forget(gone)
        self._walk([path for path in below if path not in self._below])

    def _walk(self, pending: list[str]) -> None:
        while pending:
            pending += self._enter(pending.pop())

    def _enter(self, directory: str) -> list[str]:
        """Visit a directory, and remember it for later updates."""
        if self._watches:
            self._watches.add(directory)
        below = self._below[directory] = self._visit(directory)
        return below

    def _visit(self, directory: str) -> list[str]:
        try:
            below, has_memory = self._explorer.look(directory)
        except OSError as error:
            below, has_memory = [], False
            self._note(directory, error)
        if has_memory or (self._also and is_checkout(directory)):
            self._read_project(directory)
        elif directory in self._watched_for:
            self._drop_project(directory)
        return below

    def _note(self, directory: str, error: OSError) -> None:
        gone = isinstance(error, FileNotFoundError | NotADirectoryError)
        if directory == self.root:
            code = "root_missing" if gone else "root_unreadable"
            message = f"{cause(error)}; its logs cannot be counted"
            self.trouble[directory] = Notice(code, directory, message)
        elif not gone:
            self.trouble[directory] = unreadable(directory, error)

    def _read_project(self, directory: str) -> None:
        project, watches = Project(directory), self._watches
        watched: set[str] = set()
        if watches:
            watched |= {project.log_folder, project.state_file}
            watches.follow(project.state_file, below=directory)
            watches.follow(project.log_folder, below=directory)
            watches.add(project.log_folder, urgent=True)
        self.projects.pop(directory, None)
        try:
            if holds_logs(directory):
                self.projects[directory] = self._counted(directory, watched)
            elif self._also and is_checkout(directory):
                project = self._counted(directory, watched)
                if project.logs or project.warnings:
                    self.projects[directory] = project
        except PermissionError as error:
            self.trouble[directory] = unreadable(os.path.join(directory, MEMORY), error)
        if watches:
            for path in self._watched_for.get(directory, watched) - watched:
                watches.discard(path)
            self._watched_for[directory] = watched

    def _counted(self, directory: str, watched: set[str]) -> Project:
        watches = self._watches
        if not self._count:
            return find_logs(directory, self._also) if self._also else Project(directory)
        if not watches:
            return count_project(directory, self._also)

        def watch(path: str) -> None:
            watched.add(path)
            if os.path.islink(path):
                watches.follow(path, below=os.path.dirname(path))
            watches.add(path, urgent=True)

        project = count_project(directory, self._also, watch)
        if not project.links:
            return project
        for name in project.links:
            link = os.path.join(project.log_folder, name)
            watches.follow(link, below=project.log_folder)
            watched.add(link)
        # A target may have changed before it was followed.
        return count_project(directory, self._also, watch)

    def _drop_project(self, directory: str) -> None:
        self.projects.pop(directory, None)
        if self._watches:
            for path in self._watched_for.pop(directory, ()):
                self._watches.discard(path)

    def _forget(self, top: str) -> None:
        pending = [top]
        while pending:
            directory = pending.pop()
            pending += self._below.pop(directory, ())
            self.trouble.pop(directory, None)
            self._drop_project(directory)
            if self._watches:
                self._watches.discard(directory)
