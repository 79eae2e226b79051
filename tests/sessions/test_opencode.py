import json
import os
import shutil
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.helpers import write
from tests.sessions.transcripts import PROJECT, history, ids, only, outcomes, sessions, typed
from unreflected_daemon.sessions import running

START = 1_790_000_000_000
SCHEMA = """
CREATE TABLE session (id, parent_id, directory, title, time_created);
CREATE TABLE message (id, session_id, time_created, time_updated, data);
CREATE TABLE part (id, message_id, session_id, time_updated, data);
"""
INFO = {"id": "ses_1", "directory": PROJECT, "title": "Imports", "time": {"created": START}}


def tool(name, arguments, **state):
    return {
        "type": "tool",
        "tool": name,
        "state": {"status": "completed", "input": arguments, **state},
    }


FEEDBACK = "The user rejected permission to use this call with the following feedback: not main"
MESSAGES = [
    ("user", [{"type": "text", "text": "check"}, {"type": "text", "text": "x", "synthetic": True}]),
    (
        "assistant",
        [
            tool("bash", {"command": "pytest"}, output="ImportError", metadata={"exit": 2}),
            tool("read", {"filePath": "a.py"}, output="error"),
            tool("bash", {"command": "git push"}, status="error", error=FEEDBACK),
        ],
    ),
]


def messages():
    for number, (role, parts) in enumerate(MESSAGES):
        info = {"id": f"msg_{number}", "role": role, "time": {"created": START + number}}
        yield info, [{"id": f"prt_{number}{n}", **part} for n, part in enumerate(parts)]


def folder():
    (path := Path.home() / ".local/share/opencode").mkdir(parents=True, exist_ok=True)
    return path


def connect(journal="WAL"):
    db = sqlite3.connect(folder() / "opencode.db", isolation_level=None)
    db.executescript(f"PRAGMA journal_mode = {journal}; {SCHEMA}")
    return db


def insert(db, name="ses_1", created=START, parent=None):
    db.execute(
        "INSERT INTO session VALUES (?, ?, ?, 'Imports', ?)", [name, parent, PROJECT, created]
    )
    for info, parts in messages():
        row = [name + info["id"], name, info["time"]["created"], json.dumps(info)]
        db.execute("INSERT INTO message VALUES (?, ?, ?, 1, ?)", row)
        for part in parts:
            db.execute(
                "INSERT INTO part VALUES (?, ?, ?, 1, ?)", [part["id"], *row[:2], json.dumps(part)]
            )


def as_database():
    with closing(connect()) as db:
        insert(db)


def as_files():
    storage = folder() / "storage"
    write(storage / "session/p/ses_1.json", json.dumps(INFO))
    for info, parts in messages():
        write(storage / f"message/ses_1/{info['id']}.json", json.dumps(info))
        for part in parts:
            write(storage / f"part/{info['id']}/{part['id']}.json", json.dumps(part))


def as_export():
    listed = [{"info": info, "parts": parts} for info, parts in messages()]
    write(folder() / "export.json", json.dumps({"info": INFO, "messages": listed}, indent=2))


@pytest.mark.parametrize("save", [as_database, as_files, as_export])
def test_every_store_reads_alike(save):
    save()
    session = only(folder())
    assert (session.id, session.title, session.project) == ("ses_1", "Imports", PROJECT)
    assert outcomes(session) == [("pytest", "failed"), ("a.py", "ok"), ("git push", "rejected")]
    assert typed(session) == [("typed", "check"), ("rejection", "not main")]
    assert b"ImportError" in Path(session.sources[session.calls[0].source]).read_bytes()


def test_files_left_by_the_migration_are_not_a_second_session():
    as_database()
    as_files()
    assert ids() == ["ses_1"]


def test_reading_leaves_the_database_and_its_folder_untouched():
    as_database()
    before = {path: path.read_bytes() for path in folder().iterdir()}
    assert ids() == ["ses_1"]
    assert {path: path.read_bytes() for path in folder().iterdir()} == before


def test_a_database_that_is_being_written():
    with closing(connect()) as db:
        insert(db)
        assert history().summaries[0].tool_errors == 1
        db.execute(
            "UPDATE part SET data = replace(data, '\"exit\": 2', '\"exit\": 0'), time_updated = 2"
        )
        db.execute("BEGIN")
        insert(db, "uncommitted")
        assert [(each.id, each.tool_errors) for each in history().summaries] == [("ses_1", 0)]


def test_a_fork_a_subagent_and_a_deleted_session():
    with closing(connect()) as db:
        insert(db)
        insert(db, "fork", created=START + 9000)
        assert ids() == ["ses_1"]
        insert(db, "child", parent="ses_1")
        db.execute("DELETE FROM session WHERE id = 'ses_1'")
        assert [[call.subagent for call in s.calls] for s in sessions(keep=None)] == [
            [False] * 3 + [True] * 3
        ]


def test_a_locked_database_warns_and_is_tried_again():
    with closing(connect("DELETE")) as db:
        insert(db)
        db.execute("BEGIN EXCLUSIVE")
        found = history()
        assert "locked" in found.warnings[0].message and "locked" in found.empty_message()
        db.execute("ROLLBACK")
        assert ids() == ["ses_1"]


@pytest.mark.parametrize(
    ("change", "told", "left"),
    [
        ("ALTER TABLE part RENAME TO piece", "no table named part", 0),
        ("UPDATE part SET data = '{' WHERE id = 'prt_11'", "1 unreadable part", 1),
        (
            "CREATE TABLE session_message (session_id); INSERT INTO session_message VALUES ('new');"
            "INSERT INTO session (id) VALUES ('new')",
            "tables that are not understood (session_message)",
            1,
        ),
    ],
)
def test_what_is_not_understood_is_reported(change, told, left):
    with closing(connect()) as db:
        insert(db)
        db.executescript(change)
    found = history()
    assert told in found.warnings[0].message and len(found.summaries) == left


def test_a_corrupt_database_is_reported(home, monkeypatch):
    monkeypatch.setenv("OPENCODE_DB", str(write(home / "other.db", "garbage" * 999)))
    (warning,) = history().warnings
    assert (warning.path, "not a database" in warning.message) == (str(home / "other.db"), True)


@pytest.mark.parametrize("platform", sorted({sys.platform, "darwin"}))
def test_the_session_that_runs_us_is_left_out_but_not_one_that_crashed(monkeypatch, platform):
    if platform != "linux" and not shutil.which("ps"):
        pytest.skip("needs ps")
    monkeypatch.setattr(running, "sys", SimpleNamespace(platform=platform))
    with closing(connect()) as db:
        for name, began in (("live", time.time() + 1), ("crashed", time.time() - 86400)):
            insert(db, name, START + len(name))
            part = tool("bash", {"command": name}, status="running", time={"start": began * 1000})
            row = [f"{name}msg_1", name, json.dumps(part)]
            db.execute("INSERT INTO part VALUES ('prt_9', ?, ?, 1, ?)", row)
    assert sorted(ids()) == ["crashed", "live"]
    monkeypatch.setenv("OPENCODE_PID", str(os.getpid()))
    assert (ids(), history().running) == (["crashed"], 1)
    monkeypatch.setenv("OPENCODE_PID", "999999999")
    assert sorted(ids()) == ["crashed", "live"]


def test_the_shells_notes_are_found_after_any_amount_of_white_space():
    output = "a" + " " * 1_000_000 + "b\n\n<bash_metadata>\nUser aborted\n</bash_metadata>"
    parts = [tool("bash", {"command": "make"}, output=output)]
    export = {"info": INFO, "messages": [{"info": {"role": "assistant"}, "parts": parts}]}
    assert outcomes(only(write("export.json", json.dumps(export)))) == [("make", "cancelled")]
