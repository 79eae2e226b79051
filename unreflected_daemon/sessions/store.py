"""The SQLite file that holds the digests and the reviewed state.

It is user data: agents delete their transcripts, and then this is the only record. A source's
digests and its stamp change in one transaction, so a kill at any moment loses only unsaved work.
"""

from __future__ import annotations

import contextlib
import errno
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

import msgspec

from unreflected_daemon.sessions.assemble import Entry
from unreflected_daemon.sessions.digest import DamagedError, Digest, Head
from unreflected_daemon.support import files, paths
from unreflected_daemon.support.errors import Notice, UserError, cause

T = TypeVar("T")

# Append only: step N brings a store from version N - 1 to version N.
MIGRATIONS = (
    (
        "CREATE TABLE sources (path BLOB PRIMARY KEY, state BLOB NOT NULL)",
        "CREATE TABLE digests (path BLOB NOT NULL, key TEXT NOT NULL, version TEXT NOT NULL,"
        " head BLOB NOT NULL, PRIMARY KEY (path, key))",
        "CREATE TABLE bodies (path BLOB NOT NULL, key TEXT NOT NULL, body BLOB NOT NULL,"
        " PRIMARY KEY (path, key))",
        "CREATE TABLE reviews (session TEXT PRIMARY KEY, events INTEGER NOT NULL)",
        "CREATE TABLE settings (name TEXT PRIMARY KEY, value)",
    ),
    (
        "CREATE TABLE checkouts (path BLOB PRIMARY KEY, identity TEXT NOT NULL,"
        " now_at BLOB NOT NULL)",
    ),
)
GONE = "gone"  # the version of a digest whose session has left its source
_WAIT_SECONDS = 30
_TRIAL_BYTES = 1 << 18
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class SourceState(msgspec.Struct, omit_defaults=True):
    """What was last seen of a source."""

    stamp: str
    agent: str = ""
    unread_in: str | None = None  # the `cwd` of a source that no question has needed yet
    named: bool = False  # read through `--source` only, so no part of the user's history
    local: bool = False  # found inside its project
    problem: tuple[str, str] | None = None  # a warning's code and message
    problem_in: str | None = None  # the source's `cwd`, so that other projects are not warned


class Update(NamedTuple):
    path: str
    state: SourceState | None  # None leaves the source to be tried again
    digests: list[Digest]
    gone: Iterable[str] = ()


def store_path() -> str:
    return os.path.join(paths.data_dir(), "sessions.db")


def explain(error: BaseException) -> str:
    """Why the store cannot be used. SQLite hides the system's reason, so a trial write finds it."""
    if isinstance(error, sqlite3.Error):
        import tempfile

        try:
            with tempfile.TemporaryFile(dir=paths.data_dir()) as file:
                file.write(bytes(_TRIAL_BYTES))
        except OSError as reason:
            return cause(reason)
        if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_FULL:
            return os.strerror(errno.ENOSPC)
    return cause(error)


def is_damage(error: BaseException) -> bool:
    if isinstance(error, sqlite3.Error):  # one without a code is about text that is not UTF-8
        return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF in _DAMAGE
    return isinstance(error, DamagedError | msgspec.DecodeError | UnicodeDecodeError)


def _migrate(db: sqlite3.Connection) -> None:
    db.execute("BEGIN IMMEDIATE")
    with db:
        for step in MIGRATIONS[db.execute("PRAGMA user_version").fetchone()[0] :]:
            for statement in step:
                db.execute(statement)
        db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


@contextlib.contextmanager
def replacing(path: str) -> Iterator[None]:
    """The sole right to make or replace the store. SQLite's lock spares importing another."""
    lock = path + ".lock"
    files.make_private_dir(os.path.dirname(lock))
    with contextlib.suppress(FileExistsError):
        os.close(os.open(lock, os.O_CREAT | os.O_EXCL, files.PRIVATE))
    with contextlib.closing(sqlite3.connect(lock, timeout=_WAIT_SECONDS)) as db:
        db.execute("PRAGMA journal_mode = OFF")
        db.execute("BEGIN EXCLUSIVE")
        yield


def create(path: str) -> None:
    """Put an empty store there. It appears whole, so one without tables is known to be damaged."""
    draft = path + ".part"
    for name in (draft, path):
        for ending in ("-wal", "-shm"):  # SQLite would replay a leftover log into the new file
            with contextlib.suppress(FileNotFoundError):
                os.unlink(name + ending)
    os.close(os.open(draft, os.O_CREAT | os.O_TRUNC | os.O_RDWR, files.PRIVATE))
    with contextlib.closing(sqlite3.connect(draft, isolation_level=None)) as db:
        db.execute("PRAGMA page_size = 16384")
        db.execute("PRAGMA journal_mode = WAL")
        _migrate(db)
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # closing would do so, but hide a full disk
    os.replace(draft, path)


class Store:
    """Connects on first use, and again after `close`. Without a path it lives in memory."""

    def __init__(self, path: str | None) -> None:
        self.path = path
        self._connection: sqlite3.Connection | None = None

    @property
    def db(self) -> sqlite3.Connection:
        if self._connection is None:
            if self.path and not os.path.exists(self.path):
                with replacing(self.path):
                    if not os.path.exists(self.path):
                        create(self.path)
            self._connection = sqlite3.connect(
                self.path or ":memory:", timeout=_WAIT_SECONDS, isolation_level=None
            )
            try:
                self._prepare(self._connection)
            except BaseException:
                self.close()
                raise
        return self._connection

    def _prepare(self, db: sqlite3.Connection) -> None:
        version = db.execute("PRAGMA user_version").fetchone()[0]
        if version > len(MIGRATIONS):
            raise UserError(f"{self.path}: was written by a newer unreflected; upgrade to read it")
        if self.path and version < 1:
            raise DamagedError("the store is empty")
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("PRAGMA secure_delete = ON")
        if version < len(MIGRATIONS):
            _migrate(db)

    def close(self) -> None:
        if self._connection is not None and self.path:
            self._connection.close()
            self._connection = None

    @contextlib.contextmanager
    def transaction(self, kind: str = "IMMEDIATE") -> Iterator[sqlite3.Connection]:
        db = self.db
        db.execute(f"BEGIN {kind}")
        with db:
            yield db

    def sources(self) -> dict[str, SourceState]:
        decode = msgspec.msgpack.Decoder(SourceState).decode
        rows = self.db.execute("SELECT CAST(path AS BLOB), CAST(state AS BLOB) FROM sources")
        return {os.fsdecode(path or b""): decode(state or b"") for path, state in rows}

    def versions(self, path: str) -> dict[str, str]:
        query = "SELECT key, version FROM digests WHERE path = ?"
        return dict(self.db.execute(query, [os.fsencode(path)]))

    def gone(self) -> set[tuple[str, str]]:
        rows = self.db.execute("SELECT path, key FROM digests WHERE version = ?", [GONE])
        return {(os.fsdecode(path), key) for path, key in rows}

    def entries(self) -> list[Entry]:
        decode = msgspec.msgpack.Decoder(Head).decode
        rows = self.db.execute("SELECT CAST(path AS BLOB), key, CAST(head AS BLOB) FROM digests")
        return [
            Entry(os.fsdecode(path or b""), key, decode(head or b"")) for path, key, head in rows
        ]

    def body(self, entry: Entry) -> object:
        query = "SELECT body FROM bodies WHERE path = ? AND key = ?"
        row = self.db.execute(query, [os.fsencode(entry.path), entry.key]).fetchone()
        return row[0] if row else None

    def sound_body(self, path: str) -> bytes:
        """The body of a source's one digest; empty if there is none that matches its checksum."""
        query = "SELECT CAST(head AS BLOB), body FROM digests JOIN bodies USING (path, key)"
        found = self.db.execute(f"{query} WHERE path = ? AND key = ''", [os.fsencode(path)])
        for head, body in found.fetchall():
            checksum = msgspec.msgpack.decode(head or b"", type=Head).checksum
            if isinstance(body, bytes) and zlib.crc32(body) == checksum:
                return body
        return b""

    def _put(self, path: bytes, digest: Digest) -> None:
        key, version, head, body = digest
        row = [path, key, version, msgspec.msgpack.encode(head)]
        self.db.execute("REPLACE INTO digests VALUES (?, ?, ?, ?)", row)
        self.db.execute("REPLACE INTO bodies VALUES (?, ?, ?)", [path, key, body])

    def rewrite(self, change: Callable[[Digest], Digest]) -> int:
        """Pass each digest through `change`, and count them. Other processes can work meanwhile."""
        query = (
            "SELECT version, CAST(head AS BLOB), body FROM digests JOIN bodies USING (path, key)"
            " WHERE path = ? AND key = ?"
        )
        names = self.db.execute("SELECT path, key FROM digests").fetchall()
        for path, key in names:
            with self.transaction() as db:
                for version, head, body in db.execute(query, [path, key]).fetchall():
                    old = Digest(key, version, msgspec.msgpack.decode(head, type=Head), body)
                    if (new := change(old)) != old:
                        self._put(path, new)
        return len(names)

    def compact(self) -> None:
        """Leave no trace of what was deleted or replaced, in the file or in its log."""
        self.db.execute("VACUUM")
        self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def save(self, updates: list[Update]) -> None:
        if not updates:
            return
        encode = msgspec.msgpack.encode
        with self.transaction() as db:
            for update in updates:
                path = os.fsencode(update.path)
                if update.state is not None:
                    db.execute("REPLACE INTO sources VALUES (?, ?)", [path, encode(update.state)])
                for digest in update.digests:
                    self._put(path, digest)
                db.executemany(
                    "UPDATE digests SET version = ? WHERE path = ? AND key = ?",
                    [(GONE, path, key) for key in update.gone],
                )

    def delete(self, entries: list[Entry], sources: Iterable[str] = ()) -> None:
        """Remove digests, and the stamps of `sources` so that they may be read anew."""
        keys = [(os.fsencode(entry.path), entry.key) for entry in entries]
        stamps = [[os.fsencode(path)] for path in sources]
        if keys or stamps:
            with self.transaction() as db:
                db.executemany("DELETE FROM digests WHERE path = ? AND key = ?", keys)
                db.executemany("DELETE FROM bodies WHERE path = ? AND key = ?", keys)
                db.executemany("DELETE FROM sources WHERE path = ?", stamps)


def recovering(store: Store, work: Callable[[], T], warnings: list[Notice]) -> T:
    """Do `work`. If the store proves damaged, repair it, say so, and do the work again."""
    try:
        try:
            return work()
        except Exception as error:
            if not store.path or not is_damage(error):
                raise
        store.close()
        from unreflected_daemon.sessions.salvage import repair

        warnings.extend(repair(store.path))
        return work()
    finally:
        store.close()
