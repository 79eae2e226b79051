"""Sets a damaged store aside, and carries every row that still reads into a new one."""

from __future__ import annotations

import contextlib
import os
import sqlite3
import time
import zlib
from collections.abc import Iterator
from typing import Any

import msgspec

from unreflected_daemon.sessions.digest import DamagedError, Head
from unreflected_daemon.sessions.store import SourceState, Store, create, replacing
from unreflected_daemon.support.errors import Notice
from unreflected_daemon.support.text import plural

ASIDE = ".damaged-"
_TABLES = ("sources", "digests", "bodies", "reviews", "settings", "checkouts")
_MOST_MISSES = 5000  # row numbers tried beyond a damaged page before a table is given up
_UNREADABLE = (sqlite3.Error, ValueError, TypeError, MemoryError, DamagedError)


def _is_sound(path: str) -> bool:
    store = Store(path)
    try:
        for table in _TABLES:
            store.db.execute(f"SELECT count(*) FROM {table}")
        store.sources()
        return store.db.execute("PRAGMA integrity_check").fetchone()[0] == "ok" and all(
            isinstance(body := store.body(entry), bytes) and zlib.crc32(body) == entry.head.checksum
            for entry in store.entries()
        )
    except _UNREADABLE:
        return False
    finally:
        store.close()


def _rows(db: sqlite3.Connection, table: str) -> Iterator[tuple[Any, ...]]:
    """A table's rows, stepping over those that cannot be read."""
    after = misses = 0
    while misses < _MOST_MISSES:
        try:
            query = f"SELECT rowid, * FROM {table} WHERE rowid > ? LIMIT 1"
            row = db.execute(query, [after]).fetchone()
        except _UNREADABLE:
            after, misses = after + 1, misses + 1
            continue
        if row is None:
            return
        after, misses = max(row[0], after + 1), 0
        yield row[1:]


def _copy(old: sqlite3.Connection, new: sqlite3.Connection) -> tuple[int, set[str]]:
    """How many digests were saved, and the sources that are known to have lost one."""
    heads, saved = {}, 0
    for row in _rows(old, "digests"):
        with contextlib.suppress(*_UNREADABLE):
            heads[row[:2]] = (row, msgspec.msgpack.decode(row[3], type=Head).checksum)
    for row in _rows(old, "bodies"):
        with contextlib.suppress(KeyError, *_UNREADABLE):
            if zlib.crc32(row[2]) == heads[row[:2]][1]:
                new.execute("REPLACE INTO digests VALUES (?, ?, ?, ?)", heads.pop(row[:2])[0])
                new.execute("REPLACE INTO bodies VALUES (?, ?, ?)", row)
                saved += 1
    for row in _rows(old, "sources"):
        with contextlib.suppress(*_UNREADABLE):
            state = msgspec.msgpack.decode(row[1], type=SourceState)
            state.stamp = ""  # so that it is read again
            new.execute(
                "REPLACE INTO sources VALUES (?, ?)", [row[0], msgspec.msgpack.encode(state)]
            )
    for table in ("reviews", "settings", "checkouts"):
        for row in _rows(old, table):
            with contextlib.suppress(*_UNREADABLE):
                new.execute(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(row))})", row)
    return saved, {os.fsdecode(path) for path, _ in heads if isinstance(path, bytes)}


def repair(path: str) -> list[Notice]:
    with replacing(path):
        if not os.path.exists(path) or _is_sound(path):  # another process got here first
            return []
        aside = f"{path}{ASIDE}{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
        fresh = Store(path + ".new")
        create(path + ".new")
        with contextlib.closing(sqlite3.connect(path)) as old, fresh.transaction() as new:
            with contextlib.suppress(sqlite3.Error):
                old.execute("PRAGMA writable_schema = ON")  # lets a cut-off file be read
            saved, lost = _copy(old, new)
        fresh.close()
        for ending in ("-wal", "-shm", ""):
            with contextlib.suppress(FileNotFoundError):
                os.replace(path + ending, aside + ending)
        os.replace(path + ".new", path)
    for_good = sorted(source for source in lost if not os.path.exists(source))
    loss = "any other digest whose transcript is gone is lost, as may be some reviewed marks"
    if for_good:
        loss = f"lost are the digests of {plural(len(for_good), 'deleted transcript')}, such as "
        loss += f"{for_good[0]}, and maybe some reviewed marks"
    message = (
        f"was damaged, and is set aside as {os.path.basename(aside)}. Salvaged "
        f"{plural(saved, 'digest')} and rebuilt the rest from the transcripts; {loss}"
    )
    return [Notice("store_damaged", path, message)]
