"""The index's file. It is a cache of the store: whatever is wrong with it, it can be deleted.

A *view* is one project's history, or that of all. It lists its sessions, and the files on whose
change it must be brought up to date.
"""

from __future__ import annotations

import contextlib
import os
import sqlite3
from collections.abc import Iterable

from unreflected_daemon.support import paths

# A text's row id is its session's number, then its place there. Numbers follow the sessions' start,
# so the newest matches are the last rows.
PLACE_BITS = 24
_VERSION = 1
_WAIT_SECONDS = 120  # for another search, which may be indexing years of sessions
_TABLES = (
    "CREATE TABLE sessions (number INTEGER PRIMARY KEY, digest TEXT UNIQUE, session TEXT,"
    " revision TEXT, sources TEXT)",
    "CREATE VIRTUAL TABLE texts USING fts5 (text, output, kind UNINDEXED, at UNINDEXED,"
    " source UNINDEXED, line UNINDEXED, cause UNINDEXED, cure UNINDEXED,"
    " tokenize = 'porter unicode61 remove_diacritics 2')",
    "CREATE TABLE views (view BLOB PRIMARY KEY, recipe TEXT, world TEXT, since REAL, watched BLOB,"
    " notes TEXT)",
    "CREATE TABLE members (view BLOB, number INTEGER, id TEXT, agent TEXT, project BLOB,"
    " PRIMARY KEY (view, number)) WITHOUT ROWID",
)


def index_path() -> str:
    return os.path.join(paths.cache_dir(), "search.db")


def discard() -> None:
    for ending in ("-journal", ""):
        with contextlib.suppress(FileNotFoundError):
            os.unlink(index_path() + ending)


def connect(wait: float = _WAIT_SECONDS) -> sqlite3.Connection:
    """Raises `sqlite3.DatabaseError` for a file that is damaged or of another version."""
    if not os.path.exists(path := index_path()):
        from unreflected_daemon.support import files

        files.make_private_dir(paths.cache_dir())
        os.close(os.open(path, os.O_CREAT | os.O_RDWR, files.PRIVATE))
    db = sqlite3.connect(path, timeout=wait, isolation_level=None)
    try:
        db.execute("PRAGMA secure_delete = ON")
        if db.execute("PRAGMA user_version").fetchone()[0] != _VERSION:
            _create(db)
    except BaseException:
        db.close()
        raise
    return db


def in_memory() -> sqlite3.Connection:
    _create(db := sqlite3.connect(":memory:", isolation_level=None))
    return db


def discard_unless(recipe: str) -> None:
    """Start afresh if any view was made by another recipe."""
    with contextlib.closing(connect()) as db:
        is_outdated = db.execute("SELECT 1 FROM views WHERE recipe != ?", [recipe]).fetchone()
    if is_outdated:
        discard()


def _create(db: sqlite3.Connection) -> None:
    db.execute("BEGIN IMMEDIATE")
    with db:
        if db.execute("PRAGMA user_version").fetchone()[0] != _VERSION:
            for statement in _TABLES:
                db.execute(statement)
            db.execute(f"PRAGMA user_version = {_VERSION}")


def delete_texts(db: sqlite3.Connection, number: int) -> None:
    span = [number << PLACE_BITS, (number + 1 << PLACE_BITS) - 1]
    db.execute("DELETE FROM texts WHERE rowid BETWEEN ? AND ?", span)


def erase(sessions: Iterable[str]) -> None:
    """Leave no word of these sessions, each named by its agent and id."""
    if not (unwanted := set(sessions)) or not os.path.exists(index_path()):
        return
    try:
        with contextlib.closing(connect(wait=1)) as db, db:
            db.execute("BEGIN IMMEDIATE")
            rows = db.execute("SELECT number, session FROM sessions")
            if numbers := [number for number, session in rows if session in unwanted]:
                for number in numbers:
                    delete_texts(db, number)
                    db.execute("DELETE FROM sessions WHERE number = ?", [number])
                    db.execute("DELETE FROM members WHERE number = ?", [number])
                db.execute("UPDATE views SET since = 0")
                # Until its segments are merged, FTS5 only marks a deleted row's words.
                db.execute("INSERT INTO texts (texts) VALUES ('optimize')")
    except sqlite3.Error:
        discard()
