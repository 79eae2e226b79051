"""Counting one project's logs."""

from __future__ import annotations

import os
from collections import namedtuple
from collections.abc import Callable

from unreflected_daemon.backlog import state
from unreflected_daemon.backlog.names import (
    LOG_FOLDER,
    in_order,
    is_log_name,
    key_of,
    normal,
    owner_of,
)
from unreflected_daemon.support.errors import Notice, cause

BAD_STATE = "state_malformed"


class Project(
    namedtuple("Project", "path logs unreflected warnings links", defaults=[(), (), (), ()])
):
    path: str
    logs: tuple[str, ...]  # by name (see `names`), in order
    unreflected: tuple[str, ...]
    warnings: tuple[Notice, ...]
    links: tuple[str, ...]  # log names that are symbolic links, dangling ones too

    @property
    def log_folder(self) -> str:
        return os.path.join(self.path, LOG_FOLDER)

    @property
    def state_file(self) -> str:
        return os.path.join(self.path, state.STATE_FILE)


def unreadable(path: str, error: Exception) -> Notice:
    code = "permission_denied" if isinstance(error, PermissionError) else "unreadable"
    return Notice(code, path, f"{cause(error)}; skipped")


def count_project(
    path: str, also: tuple[str, ...] = (), before_reading: Callable[[str], object] | None = None
) -> Project:
    """`find_logs`, and which of them are unreflected. Never raises."""
    project = find_logs(path, also, before_reading)
    logs, warnings = project.logs, project.warnings
    try:
        data = state.read_state(project.state_file) if logs else None
        processed = set() if data is None else state.processed_keys(data)
    except (OSError, ValueError) as error:
        message = f"{cause(error)}; all its logs count as unreflected"
        warnings += (Notice(BAD_STATE, project.state_file, message),)
        processed = set()
    unreflected = tuple(name for name in logs if normal(key_of(name)) not in processed)
    return Project(path, logs, unreflected, warnings, project.links)


def find_logs(
    path: str, also: tuple[str, ...], before_reading: Callable[[str], object] | None = None
) -> Project:
    """The logs in `memory/log`, if there is one, and those that the globs in `also` match.

    `before_reading` is told of each folder and link that the globs lead to.
    """
    project = Project(path)
    logs: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    warnings = []
    try:
        logs, links = _list_logs(project.log_folder)
    except (FileNotFoundError, NotADirectoryError):
        pass
    except OSError as error:
        warnings.append(unreadable(project.log_folder, error))
    if also:
        from unreflected_daemon.backlog.places import Search

        search = Search(before_reading)
        matched = [name for name in search.names(path, also) if owner_of(path, name)[1] == name]
        logs = in_order([*logs, *matched])
        warnings += [unreadable(*failure) for failure in search.failures.items()]
    return Project(path, logs, (), tuple(warnings), links)


def _list_logs(folder: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    logs, links = [], []
    with os.scandir(folder) as entries:
        for entry in entries:
            if not is_log_name(entry.name):
                continue
            if entry.is_symlink():
                links.append(entry.name)
                if os.path.isfile(entry.path):
                    logs.append(entry.name)
            elif entry.is_file():
                logs.append(entry.name)
    return tuple(sorted(logs)), tuple(sorted(links))
