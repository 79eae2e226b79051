"""OpenCode's three ways of storing a session.

The database also holds credentials, so only named columns of the conversation tables are read.
"""

from __future__ import annotations

import os
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from unreflected_daemon.sessions import blindness
from unreflected_daemon.sessions.digest import Digest, NotUnderstoodError
from unreflected_daemon.sessions.readers import database, jsonl, opencode_v2
from unreflected_daemon.sessions.readers.base import (
    Reading,
    as_dict,
    as_list,
    as_text,
    files_under,
    moment,
    stem,
)
from unreflected_daemon.sessions.readers.opencode_session import Conversation
from unreflected_daemon.support import files
from unreflected_daemon.support.text import listing

_SESSION: tuple[str, ...] = ("id", "parent_id", "project_id", "directory", "title", "time_created")
_SESSION += ("permission", "version")
_CONVERSATION = r"(?:session_)?(?:session|message|part)s?(?:_v\d+)?|session_v\d+\w*"
_EXPORT_LIMIT = 200 * files.MB


def _select(db: sqlite3.Connection, table: str, wanted: tuple[str, ...]) -> str:
    """A query that gives null for each column that this version of the table lacks."""
    present = database.columns(db, table)
    return f"SELECT {', '.join(c if c in present else 'NULL' for c in wanted)} FROM {table}"


def _activity(db: sqlite3.Connection, table: str) -> dict[object, tuple[object, ...]]:
    """Rows change in place and the session's own time can lag, so the rows tell of a change."""
    present = database.columns(db, table)
    changing = "time_updated" if "time_updated" in present else "length(data)"
    made = "time_created" if "time_created" in present else "0"
    query = f"SELECT session_id, count(*), total({changing}), max({made}) FROM {table} GROUP BY 1"
    return {row[0]: row[1:] for row in db.execute(query)}


def _replay(db: sqlite3.Connection, key: str, into: Conversation, reading: Reading) -> None:
    messages = (
        "SELECT rowid, id, time_created, data FROM message WHERE session_id = ? ORDER BY 3, 2"
    )
    parts = "SELECT rowid, data FROM part WHERE message_id = ? ORDER BY id"
    for number, name, created, data in db.execute(messages, [key]):
        if not (message := as_dict(jsonl.loads(data))):
            reading.skip("unreadable message", f"row {number}")
        into.message(message or {"role": "assistant"}, created)
        for row, data in db.execute(parts, [name]):
            if part := as_dict(jsonl.loads(data)):
                into.part(part, row)
            else:
                reading.skip("unreadable part", f"row {row}")


def _replay_v2(db: sqlite3.Connection, key: str, into: Conversation, reading: Reading) -> None:
    query = "SELECT rowid, type, data FROM session_message WHERE session_id = ? ORDER BY seq"
    for row, kind, data in db.execute(query, [key]):
        if message := as_dict(jsonl.loads(data)):
            into.out.tally(known=opencode_v2.replay(as_text(kind), message, row, into))
        else:
            reading.skip("unreadable message", f"row {row}")


class _Layout(NamedTuple):
    sessions: str
    contents: tuple[str, ...]  # the tables of its messages, and then of their parts
    replay: Callable[[sqlite3.Connection, str, Conversation, Reading], None]


_LAYOUTS = (
    _Layout("session", ("message", "part"), _replay),
    _Layout("session_v2", ("session_message",), _replay_v2),
)


class _Stored(NamedTuple):
    layout: _Layout
    row: tuple[Any, ...]  # the columns of `_SESSION`
    version: str
    latest: float  # when its last message was made


def _stored(db: sqlite3.Connection, layouts: list[_Layout]) -> dict[str, _Stored]:
    """An upgrade copies each session to the new tables. The copy counts once it has grown."""
    found: dict[str, _Stored] = {}
    for layout in layouts:
        try:
            activity = [_activity(db, table) for table in layout.contents]
        except sqlite3.DatabaseError:  # the sessions on sound pages can still be read
            activity = [{}]
        for row in db.execute(_select(db, layout.sessions, _SESSION)).fetchall():
            states = [table.get(row[0], (0, 0, 0)) for table in activity]
            latest = moment(states[0][2]) or 0
            if (key := str(row[0])) not in found or latest > found[key].latest:
                found[key] = _Stored(layout, row, jsonl.checksum(states, row), latest)
    return found


def _newest_writer(db: sqlite3.Connection, tables: Iterable[str]) -> str:
    wanted = ("time_created", "version")
    named = (table for table in tables if re.fullmatch(r"session\w*", table))
    rows = [row for table in named for row in db.execute(_select(db, table, wanted)) if row[1]]
    newest = max(rows, key=lambda row: moment(row[0]) or 0, default=(0, ""))
    return blindness.writer("opencode", as_text(newest[1])[:40])


def _unread_tables(db: sqlite3.Connection, tables: set[str], layouts: list[_Layout]) -> list[str]:
    """Those that are named as a conversation's would be, and hold something."""
    read = {table for layout in layouts for table in (layout.sessions, *layout.contents)}
    named = (table for table in sorted(tables - read) if re.fullmatch(_CONVERSATION, table))
    return [table for table in named if db.execute(f"SELECT 1 FROM {table}").fetchone()]


def read_database(reading: Reading) -> Iterator[Digest | None]:
    with database.read_only(reading.path) as db:
        if not (tables := database.tables(db)):
            return
        layouts = [each for each in _LAYOUTS if tables >= {each.sessions, *each.contents}]
        if not layouts:
            missing = min({"session", "message", "part"} - tables)
            raise NotUnderstoodError(f"{_newest_writer(db, tables)} left no table named {missing}")
        if unread := _unread_tables(db, tables, layouts):
            reading.moved_on = (
                f"{_newest_writer(db, tables)} keeps sessions in tables that are not understood "
                f"({listing(unread)}), so failures may be missed"
            )
        roots = {}
        if "project" in tables:
            roots = dict(db.execute(_select(db, "project", ("id", "worktree"))))
        for key, stored in _stored(db, layouts).items():
            if reading.changed(key, stored.version):
                yield _session(db, key, stored, roots, reading)


def _session(
    db: sqlite3.Connection, key: str, stored: _Stored, roots: dict[str, str], reading: Reading
) -> Digest | None:
    _, parent, project, directory, title, created, permission, version = stored.row
    info = {"id": key, "parentID": parent, "directory": directory, "title": title}
    info |= {"time": {"created": created}, "permission": jsonl.loads(permission)}
    conversation = Conversation(info | {"version": version}, as_text(roots.get(project)))
    try:
        stored.layout.replay(db, key, conversation, reading)
        return conversation.finish(key, stored.version)
    except NotUnderstoodError as error:
        reading.moved_on = f"session {key} is not understood: {error}"
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_CORRUPT:
            raise
        reading.skip("damaged session", key)
    return None


def _objects(folder: str, reading: Reading) -> Iterator[tuple[str, dict[str, Any]]]:
    for path in files_under(folder, (".json",)):
        if value := as_dict(jsonl.load(path)):
            yield path, value
        else:
            reading.skip("unreadable file", os.path.basename(path))


def read_files(reading: Reading, storage: str) -> Digest | None:
    if not (info := as_dict(jsonl.load(reading.path))).get("id"):
        raise NotUnderstoodError("it is not a JSON object with a session's id")
    project = os.path.basename(os.path.dirname(reading.path))
    project = os.path.join(storage, "project", f"{project}.json")
    root = as_dict(jsonl.load(project)).get("worktree") if os.path.isfile(project) else None
    conversation = Conversation(info, as_text(root))
    messages = list(_objects(os.path.join(storage, "message", stem(reading.path)), reading))
    messages.sort(key=lambda pair: moment(as_dict(pair[1].get("time")).get("created")) or 0)
    for path, message in messages:
        conversation.message(message)
        for part_path, part in _objects(os.path.join(storage, "part", stem(path)), reading):
            conversation.out.turn_to(part_path)
            conversation.part(part, 1)
    return conversation.finish()


def read_export(reading: Reading) -> Digest | None:
    text = files.read_text(reading.path, _EXPORT_LIMIT)
    export = as_dict(jsonl.loads(text[text.find("{") :]))
    if not isinstance(export.get("messages"), list):
        raise NotUnderstoodError("it is not a whole JSON document with `info` and `messages`")
    conversation = Conversation({"id": stem(reading.path), **as_dict(export.get("info"))})
    line, position = 1, 0
    for message in map(as_dict, export["messages"]):
        conversation.message(as_dict(message.get("info")))
        for part in map(as_dict, as_list(message.get("parts"))):
            found = text.find(f'"{part["id"]}"', position) if "id" in part else -1
            if found >= 0:
                line, position = line + text.count("\n", position, found), found
            conversation.part(part, line)
    return conversation.finish()
