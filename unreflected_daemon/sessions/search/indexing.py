"""Brings a view of the index up to date. Only sessions that changed are loaded."""

from __future__ import annotations

import json
import os
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping

from unreflected_daemon.sessions import excerpt, running
from unreflected_daemon.sessions.forgotten import forgotten_path
from unreflected_daemon.sessions.library import History, Summary, find_sessions
from unreflected_daemon.sessions.model import Event, Primitive, Prompt, Reply, Session, ToolCall
from unreflected_daemon.sessions.readers.base import folders_in
from unreflected_daemon.sessions.refresh import Progress
from unreflected_daemon.sessions.search import views
from unreflected_daemon.sessions.search.database import PLACE_BITS, delete_texts
from unreflected_daemon.sessions.search.words import indexed
from unreflected_daemon.support.changes import changed_at
from unreflected_daemon.support.config import load_config
from unreflected_daemon.support.text import encodable

# What cured each failure of a session, by the failure's place among the events.
Cures = Callable[[Session], Mapping[int, str]]

_COARSEST_CLOCK = 2  # seconds by which a file system may date a change too early, as FAT does
_MAY_PASS = ("source_unreadable", "store_unavailable", "store_damaged")  # so ask again
_LOADED_AT_ONCE = 50  # sessions: few enough for memory, and enough to spread the cost of a load


def _searchable(event: Event) -> tuple[str, str, str | None] | None:
    """Its kind, its text and, if it failed, its output."""
    if type(event) is Prompt:
        return "prompt", event.text, None
    if type(event) is Reply:
        return "reply", event.text, None
    if type(event) is Primitive and event.error and event.kind == "hook":
        return "call", f"hook {event.name}", event.error
    if type(event) is ToolCall and (event.kind == "shell" or event.failed):
        text = event.target if event.kind == "shell" else f"{event.name} {event.target}"
        return "call", text, event.output if event.failed else None
    return None


def _rows(session: Session, number: int, cures: Cures) -> Iterator[tuple[object, ...]]:
    """A text that is repeated within the session has one row: the last that was cured, if any."""
    cured, places = cures(session), dict[tuple[str, str, str | None], int]()
    for place, event in enumerate(session.events[: 1 << PLACE_BITS]):
        if (found := _searchable(event)) and (place in cured or places.get(found) not in cured):
            places[found] = place
    for (kind, text, output), place in sorted(places.items(), key=lambda item: item[1]):
        event = session.events[place]
        cause = None if output is None else excerpt.likely_cause(output)
        about = kind, event.at, event.source, event.line, cause, cured.get(place)
        yield number << PLACE_BITS | place, indexed(text), indexed(output or ""), *about


def _digest(summary: Summary) -> str:
    """A session's name in every view, whereas its id may get a suffix in some."""
    return ascii(summary.entries[0][:2])


def _revision(summary: Summary) -> str:
    return ascii([(entry.head.checksum, len(entry.copied)) for entry in summary.entries])


def _numbers(db: sqlite3.Connection, summaries: list[Summary]) -> dict[str, int]:
    numbers = dict(db.execute("SELECT digest, number FROM sessions"))
    taken = set(numbers.values())
    for summary in summaries:
        if _digest(summary) not in numbers:
            number = int(summary.started_at or summary.ended_at or len(taken))
            while number in taken:
                number += 1
            taken.add(number)
            numbers[_digest(summary)] = number
    return numbers


def _write(
    db: sqlite3.Connection, number: int, summary: Summary, session: Session, cures: Cures
) -> None:
    name = f"{summary.agent} {summary.entries[0].head.id}"
    row = [number, _digest(summary), name, _revision(summary), json.dumps(session.sources)]
    db.execute("REPLACE INTO sessions VALUES (?, ?, ?, ?, ?)", row)
    db.executemany(
        "INSERT INTO texts (rowid, text, output, kind, at, source, line, cause, cure)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        _rows(session, number, cures),
    )


def _update(
    db: sqlite3.Connection, view: bytes, history: History, cures: Cures, progress: Progress
) -> None:
    """Make the view hold the sessions of `history`."""
    summaries = history.summaries[::-1]  # FTS5 is quickest when row ids ascend
    numbers = _numbers(db, summaries)
    revisions = dict(db.execute("SELECT digest, revision FROM sessions"))
    changed = [each for each in summaries if revisions.get(_digest(each)) != _revision(each)]
    for summary in changed:
        if _digest(summary) in revisions:
            delete_texts(db, numbers[_digest(summary)])
    for start in range(0, len(changed), _LOADED_AT_ONCE):
        batch = {(each.agent, each.id): each for each in changed[start : start + _LOADED_AT_ONCE]}
        for session in history.load(list(batch.values())):
            summary = batch[session.agent, session.id]
            _write(db, numbers[_digest(summary)], summary, session, cures)
        progress(start + len(batch), len(changed))
    db.execute("DELETE FROM members WHERE view = ?", [view])
    db.executemany(
        "INSERT INTO members VALUES (?, ?, ?, ?, ?)",
        (
            (view, numbers[_digest(s)], encodable(s.id), s.agent, os.fsencode(s.project or ""))
            for s in summaries
        ),
    )
    unused = "FROM sessions WHERE number NOT IN (SELECT number FROM members)"
    for (number,) in db.execute(f"SELECT number {unused}").fetchall():
        delete_texts(db, number)
    db.execute(f"DELETE {unused}")


def _watched(history: History) -> set[str]:
    """The files and folders of which one changes if anything is added to the history."""
    tops = tuple(history.searched)
    found = {*tops, *(folder for top in tops for folder in folders_in(top))}
    for path in history.files:
        found.add(path)
        while (path := os.path.dirname(path)) not in found and path.startswith(tops):
            found.add(path)
    return found | {forgotten_path(), running.folder()}


class Refresh:
    """Reads what is new. That may delete the index's file, so open it only afterwards."""

    def __init__(self, project: str | None, bar: views.Bar) -> None:
        self._config, self._bar = load_config(), bar
        self._since = time.time() - _COARSEST_CLOCK
        with bar("Reading sessions") as progress:
            self._history = find_sessions(project, self._config.sessions, progress=progress)
        # An upgrade rewrites this file, and may find better cures. An excluded project must leave.
        self.recipe = ascii((changed_at(__file__), self._config.sessions.exclude))

    def index(self, db: sqlite3.Connection, view: bytes, cures: Cures) -> views.Notes:
        """A kill leaves the index as it was."""
        history = self._history
        with self._bar("Indexing sessions") as progress, db:
            db.execute("BEGIN IMMEDIATE")
            _update(db, view, history, cures, progress)
            empty = None if history.summaries else history.empty_message()
            notes = views.Notes([*self._config.warnings, *history.warnings], empty)
            since = 0 if any(each.code in _MAY_PASS for each in notes.warnings) else self._since
            views.note(db, view, self.recipe, since, _watched(history), notes)
        return notes
