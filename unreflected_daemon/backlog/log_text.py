"""A log's text, exactly or not at all."""

from __future__ import annotations

from collections.abc import Iterable

from unreflected_daemon.backlog.names import log_path
from unreflected_daemon.backlog.projects import unreadable
from unreflected_daemon.support import files
from unreflected_daemon.support.errors import Notice

SIZE_LIMIT = 5 * files.MB
MOST_LINES = 20_000  # each may be a block, and blocks cost far more to parse than bytes


def read_texts(project: str, names: Iterable[str]) -> tuple[dict[str, str], list[Notice]]:
    """By name, with LF line ends and not redacted; and a warning for each log that is left out."""
    texts, warnings = {}, []
    for name in names:
        path = log_path(project, name)
        try:
            texts[name] = _read(path)
        except (OSError, ValueError) as error:
            warnings.append(unreadable(path, error))
    return texts, warnings


def _read(path: str) -> str:
    text = files.with_line_feeds(files.decode(files.read_bytes(path, SIZE_LIMIT)))
    if text.count("\n") > MOST_LINES:
        raise ValueError(f"is longer than the limit of {MOST_LINES:,} lines")
    return text
