"""The files in and around a project, as the agents' modules look for them. Each is read once."""

from __future__ import annotations

import copy
import functools
import glob
import os
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import Literal, NamedTuple

from unreflected_daemon.agents.workspace import Document
from unreflected_daemon.support import files
from unreflected_daemon.support.errors import Notice, cause
from unreflected_daemon.support.redact import redact, without_private_keys

SIZE_LIMIT = 5 * files.MB
# Subprojects lie near the root, and a home folder taken for a project must not be walked whole.
_DEEPEST, _MOST_FOLDERS = 3, 500
_NOT_THE_PROJECTS = ("node_modules", "vendor", "venv", "target", "dist", "build", "__pycache__")


class Source(NamedTuple):
    """A file that an agent looks for, and when it loads it."""

    path: str
    when: Literal["start", "demand", "never"] = "start"
    reason: str = ""  # why not at the start, or why not all of it
    limit: int | None = None  # the bytes of it that are loaded


class Disk:
    def __init__(self, project: str | None) -> None:
        self.project = project
        self.warnings: list[Notice] = []
        self._documents: dict[str, Document | None] = {}
        self._supposed = ""
        self.is_file = functools.cache(os.path.isfile)

    def supposing(self, path: str) -> Disk:
        """The same disk, as it would be if this file were made."""
        other = copy.copy(self)
        other._supposed = path
        return other

    def present(self, folders: Iterable[str], *names: str) -> list[str]:
        found = (os.path.join(folder, name) for folder in folders for name in names)
        return [path for path in found if path == self._supposed or os.path.exists(path)]

    def find(self, folder: str, *patterns: str) -> list[str]:
        return [
            os.path.join(folder, name)
            for pattern in (patterns if os.path.isdir(folder) else ())
            for name in sorted(glob.glob(pattern, root_dir=folder))
        ]

    def read(self, path: str) -> Document | None:
        """None if it is absent, or with a warning if it cannot be read."""
        if path not in self._documents:
            self._documents[path] = None
            try:
                text = without_private_keys(files.read_text(path, SIZE_LIMIT), keep_lines=True)
                self._documents[path] = Document(path, redact(text), os.path.getmtime(path))
            except OSError as error:
                if os.path.lexists(path):
                    message = f"{cause(error)}; it is left out"
                    self.warnings.append(Notice("unreadable_instructions", path, message))
        return self._documents[path]

    def text(self, path: str) -> str:
        return document.text if (document := self.read(path)) else ""

    @property
    def above(self) -> list[str]:
        """The folders from the file system's root down to the project."""
        if self.project is None:
            return []
        return [*map(str, reversed(PurePath(self.project).parents)), self.project]

    @property
    def in_repository(self) -> list[str]:
        """Those from the repository's root down, or the project alone if it is in none."""
        above = self.above
        tops = [at for at, folder in enumerate(above) if self.present([folder], ".git")]
        return above[tops[-1] if tops else -1 :]

    @functools.cached_property
    def below(self) -> list[str]:
        """The project's own subfolders, nearest first."""
        found: list[str] = []
        level = self.above[-1:]
        for _ in range(_DEEPEST):
            level = [each for folder in level for each in _subfolders(folder)]
            del level[_MOST_FOLDERS - len(found) :]
            found += level
        return found


def _subfolders(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            return sorted(
                entry.path
                for entry in entries
                if entry.is_dir(follow_symlinks=False)
                and not (entry.name.startswith(".") or entry.name in _NOT_THE_PROJECTS)
            )
    except OSError:
        return []


def first_of(paths: list[str], title: str) -> Iterator[Source]:
    """An agent that takes the first of these files, and so never sees the others."""
    yield from map(Source, paths[:1])
    yield from hidden(paths[1:], paths[0], title) if paths else ()


def hidden(paths: Iterable[str], by: str, title: str) -> Iterator[Source]:
    for path in paths:
        name = os.path.relpath(by, os.path.dirname(path))
        yield Source(path, "never", f"{name} hides it from {title}")


def in_subfolders(disk: Disk, title: str, *names: str) -> Iterator[Source]:
    for path in disk.present(disk.below, *names):
        yield Source(path, "demand", f"{title} loads it once it reads a file in that folder")
