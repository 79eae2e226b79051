"""Reading a project's logs."""

from __future__ import annotations

import contextlib
import errno
import os
import re
from collections.abc import Iterable
from datetime import datetime

from unreflected_daemon.backlog.projects import LOG_FOLDER, unreadable
from unreflected_daemon.findings.lessons.notes import Log
from unreflected_daemon.support import files
from unreflected_daemon.support.errors import Notice
from unreflected_daemon.support.redact import redact, without_private_keys

SIZE_LIMIT = 5 * files.MB
MOST_LINES = 20_000  # each may be a block, and blocks cost far more to parse than bytes
_STAMP = re.compile(
    r"(?<!\d)(\d{4})[-_.]?(\d\d)[-_.]?(\d\d)(?:[T._ -](\d\d)[:.-]?(\d\d)[:.-]?(\d\d)?)?"
)


def read_logs(project: str, names: Iterable[str]) -> tuple[list[Log], list[Notice]]:
    """The logs that can be read, redacted, and a warning for each of the others."""
    logs, warnings = [], []
    for name in names:
        path = os.path.join(project, LOG_FOLDER, name)
        try:
            text = without_private_keys(_read(path), keep_lines=True)
            logs.append(Log(name, path, _written_at(path), redact(text)))
        except OSError as error:
            warnings.append(unreadable(path, error))
    return logs, warnings


def _read(path: str) -> str:
    text = files.read_text(path, SIZE_LIMIT)
    if text.count("\n") > MOST_LINES:
        raise OSError(errno.EFBIG, f"is longer than the limit of {MOST_LINES:,} lines", path)
    return text


def _written_at(path: str) -> float:
    """The local time in the file's name, which a checkout or a copy leaves alone, or its mtime."""
    if stamp := _STAMP.search(os.path.basename(path)):
        year, month, day, hour, minute, second = (int(part or 0) for part in stamp.groups())
        with contextlib.suppress(ValueError, OverflowError):
            if 1990 < year < 2200:
                return datetime(year, month, day, hour, minute, second).timestamp()
    return os.stat(path).st_mtime
