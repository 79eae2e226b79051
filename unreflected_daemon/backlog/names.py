"""What a log is called.

A log in `memory/log` goes by its file name. Any other goes by `./` and its path from the project's
root, so that the two cannot clash, and is listed without the `./`.
"""

from __future__ import annotations

import os
from collections.abc import Iterable

LOG_FOLDER = os.path.join("memory", "log")
HERE = "./"


def normal(text: str) -> str:
    """One spelling for an accented letter, which file systems and editors store differently."""
    if text.isascii():
        return text
    import unicodedata

    return unicodedata.normalize("NFC", text)


def is_log_name(file_name: str) -> bool:
    return file_name[-3:].lower() == ".md" and not file_name.startswith(".")


def listed(name: str) -> str:
    return name.removeprefix(HERE)


def in_order(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(names, key=listed))


def key_of(name: str) -> str:
    """Its key in the state file, which is compared in its `normal` spelling."""
    return name if name.startswith(HERE) else f"log/{name}"


def log_path(project: str, name: str) -> str:
    if "/" in name:
        return os.path.join(project, os.path.normpath(name))
    return os.path.join(project, LOG_FOLDER, name)


def owner_of(project: str, name: str) -> tuple[str, str]:
    """The project whose state file records this log, and the log's name there.

    Whatever glob matches it, a log in a `memory/log` belongs to the folder that holds that.
    """
    folder, file_name = os.path.split(log_path(project, name))
    if folder.endswith(os.sep + LOG_FOLDER):
        return os.path.dirname(os.path.dirname(folder)), file_name
    return project, name


def by_owner(project: str, names: Iterable[str]) -> dict[str, dict[str, str]]:
    """For each owner, its own names for these logs, and the given name of each."""
    owned: dict[str, dict[str, str]] = {}
    for name in names:
        owner, own_name = owner_of(project, name)
        owned.setdefault(owner, {})[own_name] = name
    return owned
