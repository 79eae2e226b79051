"""Opens an agent's SQLite file without ever writing to it, or beside it."""

from __future__ import annotations

import contextlib
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

_WAIT_SECONDS = 2
_WAL_FORMAT = b"\x02"  # at byte 18 of the header


@contextlib.contextmanager
def read_only(path: str) -> Iterator[sqlite3.Connection]:
    """One consistent view of the database, also while the agent is writing to it."""
    path = os.path.realpath(path)
    options = "mode=ro"
    if not os.path.exists(path + "-wal"):
        with open(path, "rb") as file:
            # Nobody has it open, and even a read-only connection would leave side files behind.
            options += "&immutable=1" if file.read(19)[18:] == _WAL_FORMAT else ""
    address = f"{Path(path).as_uri()}?{options}"
    with contextlib.closing(sqlite3.connect(address, timeout=_WAIT_SECONDS, uri=True)) as db:
        db.text_factory = lambda data: data.decode(errors="replace")
        db.execute("BEGIN")
        try:
            yield db
        except UnicodeDecodeError:  # of SQLite's own message, which quotes the damage
            raise sqlite3.DatabaseError("malformed database schema") from None


def tables(db: sqlite3.Connection) -> set[str]:
    return {name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


def columns(db: sqlite3.Connection, table: str) -> set[str]:
    return {row[1] for row in db.execute(f"PRAGMA table_info({table})")}
