"""OpenCode 2's tables, and what either version stores as if the person had typed it."""

import json
from contextlib import closing

from tests.helpers import write
from tests.sessions.test_opencode import START, connect, insert, tool
from tests.sessions.transcripts import PROJECT, history, only, outcomes, sessions, typed
from unreflected_daemon.sessions.model import Interrupt, Primitive
from unreflected_daemon.support.marks import HINT_MARK

SCHEMA = """
CREATE TABLE session_v2 (id, parent_id, directory, title, version, time_created);
CREATE TABLE session_message (session_id, type, seq, time_created, time_updated, data);
"""


def add(db, messages, name="ses_1", parent=None):
    row = [name, parent, PROJECT, START]
    db.execute("INSERT INTO session_v2 VALUES (?, ?, ?, 'Imports', '2.2.5', ?)", row)
    for number, (kind, data) in enumerate(messages):
        row = [name, kind, number, START + number, json.dumps(data | {"time": {"created": START}})]
        db.execute("INSERT INTO session_message VALUES (?, ?, ?, ?, 1, ?)", row)


def shell(command, *texts, **state):
    state = {"status": "completed", "content": [{"text": text} for text in texts]} | state
    return {"type": "tool", "name": "shell", "state": state | {"input": {"command": command}}}


def test_a_fresh_store():
    refusal = {"type": "permission.rejected", "message": "not main"}
    content = [
        shell("make", "no rule", "Exited with code 2", f"{HINT_MARK} (a1) x", metadata={"exit": 2}),
        shell("grep a b", "(no output)", "Exited with code 1", metadata={"exit": 1}),
        shell("sleep 9", "Timed out before completion", metadata={"timeout": True}),
        shell("yes", status="error", error={"message": "Tool execution interrupted"}),
    ]
    tokens = {"input": 10, "output": 4, "cache": {"read": 90, "write": 0}}
    with closing(connect()) as db:
        db.executescript("DROP TABLE session; DROP TABLE message; DROP TABLE part;" + SCHEMA)
        messages = [
            ("user", {"text": "check"}),
            ("assistant", {"content": content, "tokens": tokens}),
            ("idle", {"outcome": "interrupted"}),
            ("shell", {"command": "ls"}),
            ("assistant", {"content": [shell("git push", status="error", error=refusal)]}),
        ]
        add(db, messages)
    (session,) = sessions()
    assert [each for _, each in outcomes(session)] == [
        *("failed", "ok", "failed", "cancelled", "rejected")
    ]
    first = session.calls[0]
    assert (first.output, first.exit_code, first.context, first.cached) == ("no rule", 2, 100, 90)
    assert typed(session) == [("typed", "check"), ("shell", "ls"), ("rejection", "not main")]
    assert [type(e) for e in session.events if type(e) in (Interrupt, Primitive)] == [
        *(Primitive, Interrupt)
    ]
    assert history().warnings == []


def test_a_migrated_session_counts_once_and_goes_on_in_the_new_tables():
    copy = [("user", {"text": "check"}), ("assistant", {"content": []})]
    with closing(connect()) as db:
        insert(db)
        db.executescript(SCHEMA)
        add(db, copy)
        assert [len(each.calls) for each in sessions()] == [3]
        db.executescript("DELETE FROM session_v2; DELETE FROM session_message")
        add(db, [*copy, ("user", {"text": "more"})])
    assert [typed(each) for each in sessions()] == [[("typed", "check"), ("typed", "more")]]


def test_the_session_that_runs_us_is_left_out(monkeypatch):
    monkeypatch.setenv("OPENCODE_SESSION_ID", "ses_2")
    with closing(connect()) as db:
        db.executescript(SCHEMA)
        for name in ("ses_1", "ses_2"):
            add(db, [("user", {"text": name})], name)
    assert [each.id for each in sessions()] == ["ses_1"]


def exported(folder, *messages):
    listed = [{"info": {"role": role}, "parts": [part]} for role, part in messages]
    export = {"info": {"id": "ses_1", "directory": str(folder)}, "messages": listed}
    return only(write(folder / "export.json", json.dumps(export)))


def text(said, **fields):
    return "user", {"type": "text", "text": said, **fields}


def test_a_slash_commands_template_and_the_persons_own_command(home):
    template = (
        "---\ndescription: Tidy\n---\nNever leave dead code in $ARGUMENTS, and run the tests."
    )
    write(home / "app/.opencode/commands/tidy.md", template)
    session = exported(
        home / "app",
        text("Never leave dead code in src, and run the tests."),
        text("Never leave dead code in here"),
        text(f"# Review\n\n{'Always check. ' * 200}\n\n\nagainst main"),
        text("The following tool was executed by the user", synthetic=True),
        ("assistant", tool("bash", {"command": "ls /mine"}, output="ls: no")),
    )
    assert typed(session) == [
        ("command", "/tidy src"),
        ("typed", "Never leave dead code in here"),
        ("typed", "against main"),
        ("shell", "ls /mine"),
    ]
    assert session.calls == []


def test_a_refusal_says_whose_it_was():
    errors = [{"type": "permission.rejected", "message": m} for m in ("no", "Permission denied: x")]
    content = [shell("git push", status="error", error=error) for error in errors]
    with closing(connect()) as db:
        db.executescript(SCHEMA)
        add(db, [("user", {"text": "ship"}), ("assistant", {"content": content})])
    assert [call.refused_by_user for call in sessions()[0].calls] == [True, False]
