"""Reading a project's logs."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import NamedTuple

from unreflected_daemon.backlog.additions import added_lines
from unreflected_daemon.backlog.log_text import read_texts
from unreflected_daemon.backlog.names import log_path
from unreflected_daemon.backlog.projects import Project
from unreflected_daemon.evidence.notes import Log
from unreflected_daemon.support.errors import Notice
from unreflected_daemon.support.redact import redact, without_private_keys

_STAMP = re.compile(
    r"(?<!\d)(\d{4})[-_.]?(\d\d)[-_.]?(\d\d)(?:[T._ -](\d\d)[:.-]?(\d\d)[:.-]?(\d\d)?)?"
)


class WaitingLogs(NamedTuple):
    logs: list[Log]  # all of the project's, since the others show what recurs; none if none waits
    new: dict[str, Collection[int]]  # by name, the lines (from 1) that nobody has gone through
    warnings: list[Notice]


def waiting_logs(project: Project) -> WaitingLogs:
    """Every line of an unreflected log is new, and so is what a log gained after it was marked."""
    texts, warnings = read_texts(project.path, project.logs)
    unreflected = set(project.unreflected)
    marked = {name: text for name, text in texts.items() if name not in unreflected}
    added, trouble = added_lines(project.path, marked)
    new: dict[str, Collection[int]] = {name: set(numbers) for name, numbers in added.items()}
    new |= {name: range(1, texts[name].count("\n") + 2) for name in texts if name in unreflected}
    if not new and not unreflected:  # a marked log that cannot be read is then no news
        return WaitingLogs([], {}, [*project.warnings, *trouble])
    logs = _redacted(project.path, texts)
    return WaitingLogs(logs, new, [*project.warnings, *warnings, *trouble])


def read_logs(project: str, names: Iterable[str]) -> tuple[list[Log], list[Notice]]:
    """The logs that can be read, redacted, and a warning for each of the others."""
    texts, warnings = read_texts(project, names)
    return _redacted(project, texts), warnings


def _redacted(project: str, texts: dict[str, str]) -> list[Log]:
    logs = []
    for name, text in texts.items():
        path, safe = log_path(project, name), redact(without_private_keys(text, keep_lines=True))
        with contextlib.suppress(FileNotFoundError):  # it was deleted a moment ago
            logs.append(Log(name, path, _written_at(path), safe))
    return logs


def _written_at(path: str) -> float:
    """The local time in the file's name, which a checkout or a copy leaves alone, or its mtime."""
    if stamp := _STAMP.search(os.path.basename(path)):
        year, month, day, hour, minute, second = (int(part or 0) for part in stamp.groups())
        with contextlib.suppress(ValueError, OverflowError):
            if 1990 < year < 2200:
                return datetime(year, month, day, hour, minute, second).timestamp()
    return os.stat(path).st_mtime
