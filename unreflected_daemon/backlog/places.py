"""Logs outside `memory/log`: what the globs of `logs.also` match below a project.

The standard `glob` would follow links round a cycle, enter `node_modules` and other repositories,
and not say which folders it listed, which the daemon must watch.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase

from unreflected_daemon.backlog.names import HERE, normal
from unreflected_daemon.support.repository import is_checkout

_ANY_DEPTH = "**"
_Rest = tuple[str, ...]  # the parts of a glob that are still to be matched


class Search:
    """`before_reading` is told of each folder and each link. Paths are spelt `PROJECT/./…`."""

    def __init__(self, before_reading: Callable[[str], object] | None = None) -> None:
        self._before_reading = before_reading or (lambda _: None)
        self.failures: dict[str, OSError] = {}

    def names(self, project: str, globs: Iterable[str]) -> list[str]:
        """The matching files, each as `./` and its path. Letter case is ignored."""
        top = os.path.join(project, os.curdir)
        pending = [(top, {tuple(normal(glob).lower().split("/")) for glob in globs})]
        found = []
        while pending:
            folder, rests = pending.pop()
            for entry in self._entries(folder, top):
                left = {tail for rest in rests for tail in _step(rest, entry)}
                if left and entry.is_symlink():
                    self._before_reading(entry.path)
                if () in left and os.path.isfile(entry.path):
                    found.append(HERE + entry.path[len(top) + 1 :].replace(os.sep, "/"))
                elif left - {()} and os.path.isdir(entry.path):
                    pending.append((entry.path, left - {()}))
        return found

    def _entries(self, folder: str, top: str) -> list[os.DirEntry[str]]:
        self._before_reading(folder)
        try:
            return list(os.scandir(folder)) if folder == top or not is_checkout(folder) else []
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            self.failures[os.path.normpath(folder)] = error
            return []


def _step(rest: _Rest, entry: os.DirEntry[str]) -> set[_Rest]:
    """What is left of a glob once it has taken this entry. A wildcard takes nothing hidden."""
    part, name = rest[0], normal(entry.name).lower()
    if part == _ANY_DEPTH:
        goes_on = entry.is_dir(follow_symlinks=False) and name != "node_modules" and name[0] != "."
        return _step(rest[1:], entry) | ({rest} if goes_on else set())
    is_match = fnmatchcase(name, part) and (name[0] != "." or part[0] == ".")
    return {rest[1:]} if is_match else set()
