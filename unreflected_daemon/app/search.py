"""`search`, without its printing. While no transcript has changed, only the index is opened."""

from __future__ import annotations

import contextlib
import functools
import os
import sqlite3
from typing import TYPE_CHECKING, NamedTuple

from unreflected_daemon.sessions.search import database, hits, views
from unreflected_daemon.support.errors import Notice, UserError, cause

if TYPE_CHECKING:
    from unreflected_daemon.sessions.search.indexing import Refresh

_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_ODD_CELL = (ValueError, LookupError, TypeError, AttributeError)


class Answer(NamedTuple):
    hits: list[hits.Hit]
    is_loose: bool  # nothing holds every word, so these hold most
    warnings: list[Notice]
    empty: str | None  # why there are no sessions


class _Search:
    def __init__(self, project: str | None, text: str, limit: int, bar: views.Bar) -> None:
        self._project, self._view = project, os.fsencode(project or "")
        self._text, self._limit, self._bar = text, limit, bar

    @functools.cached_property
    def _refresh(self) -> Refresh:
        from unreflected_daemon.sessions.search.indexing import Refresh

        return Refresh(self._project, self._bar)

    def _answer(self, db: sqlite3.Connection, notes: views.Notes) -> Answer:
        return Answer(*hits.find(db, self._view, self._text, self._limit), *notes)

    def afresh(self, db: sqlite3.Connection) -> Answer:
        from unreflected_daemon.app.cure_lines import cure_lines

        with contextlib.closing(db):
            return self._answer(db, self._refresh.index(db, self._view, cure_lines))

    def from_file(self) -> Answer:
        with contextlib.closing(database.connect()) as db:
            if notes := views.current(db, self._view):
                return self._answer(db, notes)
        database.discard_unless(self._refresh.recipe)
        return self.afresh(database.connect())


def search(project: str | None, text: str, limit: int, bar: views.Bar) -> Answer:
    """The best hits in one project or, with None, in all. A damaged index is made anew."""
    asked = _Search(project, text, limit, bar)
    try:
        try:
            return asked.from_file()
        except (sqlite3.DatabaseError, *_ODD_CELL) as error:
            if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF not in _DAMAGE:
                raise
        database.discard()
        return asked.from_file()
    except (sqlite3.Error, OSError) as error:
        if "no such module" in str(error):
            raise UserError(f"search needs a Python whose SQLite has FTS5: {error}") from None
        message = f"cannot be used ({cause(error)}), so each search indexes all sessions again"
    answer = asked.afresh(database.in_memory())
    answer.warnings.append(Notice("index_unavailable", database.index_path(), message))
    return answer
