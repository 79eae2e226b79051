"""Moves the times in a client's own records back, as its clock cannot be set from outside.

To the product, four failures within a minute are an outage and not a habit.
"""

import contextlib
import re
import sqlite3
import time
from datetime import date, timedelta

_DATE = re.compile(r"\b\d{4}-\d\d-\d\d(?=T\d\d:)")
_EPOCH = re.compile(r"(?<![\w.-])(\d{10})(\d{3})?(?![\w-])")  # seconds or milliseconds
_DAY = 24 * 60 * 60
_TRANSCRIPTS = (".claude/projects/**/*.jsonl", ".codex/sessions/**/*.jsonl")


def _earlier(value, days):
    if isinstance(value, int):
        return int(_earlier(str(value), days))
    if not isinstance(value, str):
        return value

    def epoch(match):
        is_time = abs(int(match[1]) - time.time()) < 365 * _DAY
        return f"{int(match[1]) - days * _DAY}{match[2] or ''}" if is_time else match[0]

    value = _DATE.sub(lambda match: str(date.fromisoformat(match[0]) - timedelta(days)), value)
    return _EPOCH.sub(epoch, value)


def _age_database(path, days):
    with contextlib.closing(sqlite3.connect(path, timeout=30)) as database, database:
        database.create_function("earlier", 1, lambda value: _earlier(value, days))
        columns = database.execute(
            "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
            " WHERE t.type = 'table' AND (c.name = 'data' OR c.name LIKE 'time_%')"
        )
        for table, column in columns.fetchall():
            database.execute(f'UPDATE "{table}" SET "{column}" = earlier("{column}")')


def age(home, days):
    for path in (path for pattern in _TRANSCRIPTS for path in home.glob(pattern)):
        path.write_text(_earlier(path.read_text(), days))
    for path in home.glob(".local/share/opencode/*.db"):
        _age_database(path, days)
