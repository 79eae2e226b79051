"""Tells whether a view is up to date from the times of files alone, without opening the store."""

from __future__ import annotations

import json
import os
import sqlite3
import time
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from typing import NamedTuple

from unreflected_daemon.support import paths
from unreflected_daemon.support.changes import changed_at
from unreflected_daemon.support.errors import Notice

Bar = Callable[[str], AbstractContextManager[Callable[[int, int], None]]]  # given its label

# Some changes touch no file: a digest grows too old to keep, a running agent crashes.
_TRUSTED_SECONDS = 3600
# These move the agents' folders, or name the session that is running.
_VARIABLES = (
    "CLAUDE_CO",
    "CLAUDE_SESSION",
    "CODEX_",
    "CURSOR_",
    "OPENCODE_",
    "XDG_CONFIG",
    "WSL_D",
)


class Notes(NamedTuple):
    """What `find_sessions` had to say, for each search until it is asked again."""

    warnings: list[Notice]
    empty: str | None  # why there are no sessions


def _world() -> str:
    """All but the transcripts that decides what a view holds. Variables may hold keys."""
    from zlib import crc32

    store = os.path.join(paths.data_dir(), "sessions.db")
    own = (__file__, paths.config_file(), store, store + "-wal")
    variables = sorted(item for item in os.environ.items() if item[0].startswith(_VARIABLES))
    return f"{list(map(changed_at, own))} {crc32(ascii(variables).encode())}"


def current(db: sqlite3.Connection, view: bytes) -> Notes | None:
    """None if the view is missing or may be out of date."""
    query = "SELECT world, since, watched, notes FROM views WHERE view = ?"
    if (row := db.execute(query, [view]).fetchone()) is None:
        return None
    world, since, watched, notes = row
    if world != _world() or not 0 <= time.time() - since < _TRUSTED_SECONDS:
        return None
    if max(map(changed_at, os.fsdecode(watched).split("\0"))) >= since:
        return None
    warnings, empty = json.loads(notes)
    return Notes([Notice(*each) for each in warnings], empty)


def note(
    db: sqlite3.Connection,
    view: bytes,
    recipe: str,
    since: float,
    watched: Iterable[str],
    notes: Notes,
) -> None:
    """The view holds all that was in the `watched` files and folders at the time `since`."""
    row = [view, recipe, _world(), since, os.fsencode("\0".join(watched)), json.dumps(notes)]
    db.execute("REPLACE INTO views VALUES (?, ?, ?, ?, ?, ?)", row)
