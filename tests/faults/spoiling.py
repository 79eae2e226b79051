"""What the fuzzer's targets share: a file that is spoilt for a while, and a command's duties."""

import contextlib
import json
import sqlite3
from pathlib import Path

from tests.faults import mutations
from tests.faults.harness import command, remove
from tests.helpers import write
from tests.sessions.test_codex_scripts import zstd
from unreflected_daemon.support import paths

LONG = 100_000  # characters, at which a quadratic pattern takes far longer than a case may


def survives(*arguments):
    outcome = command(*arguments)
    if outcome.code == 3:
        raise AssertionError(Path(paths.state_dir(), "crash.log").read_text()[-1200:])
    assert outcome.code in (0, 1) or outcome.err.strip(), f"{arguments} failed in silence"
    if "--json" in arguments and outcome.code != 2:
        json.loads(outcome.out)
    return outcome


def _spoil_database(random, path):
    with contextlib.closing(sqlite3.connect(path)) as db, db:
        query = "SELECT name FROM sqlite_master WHERE type = 'table' AND sql NOT LIKE '%ROWID'"
        table = random.choice([name for (name,) in db.execute(query)])
        cursor = db.execute(f"SELECT rowid, * FROM {table}")
        if rows := cursor.fetchall():
            row = random.choice(rows)
            index = random.choice((len(row) - 1, random.randrange(1, len(row))))
            value = random.choice((None, -1, 1e308, b"\xff", "", "x"))
            if isinstance(row[index], bytes) and random.random() < 0.8:
                value = mutations.spoil(random, row[index], LONG, "sessions")
            elif isinstance(row[index], str) and random.random() < 0.8:
                text = mutations.spoil(random, row[index].encode(), LONG, "sessions")
                value = text.decode(errors="replace")
            column = cursor.description[index][0]
            query = f"UPDATE OR IGNORE {table} SET {column} = ? WHERE rowid = ?"
            with contextlib.suppress(sqlite3.IntegrityError):  # a row's own id takes only numbers
                db.execute(query, [value, row[0]])


@contextlib.contextmanager
def spoilt(random, path, near=""):
    sound = path.read_bytes()
    if path.suffix == ".zst" and random.random() < 0.5:
        path.write_bytes(zstd.compress(mutations.spoil(random, zstd.decompress(sound), LONG, near)))
    elif not sound.startswith(b"SQLite"):
        path.write_bytes(mutations.spoil(random, sound, LONG, near))
    elif random.random() < 0.8:
        _spoil_database(random, path)
    else:
        path.write_bytes(mutations.spoil_bytes(random, sound))
    try:
        yield
    finally:
        remove(f"{path}-wal", f"{path}-shm")
        write(path, sound)
