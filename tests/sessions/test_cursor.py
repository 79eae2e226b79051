import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.helpers import write
from tests.sessions.transcripts import PROJECT, history, ids, outcomes, sessions, typed

TEXT = """user:
<user_query>
add a flag
</user_query>

assistant:
[Thinking] Where is it parsed?
[Tool call] Shell
  command: cd cli &&
make
  description: Build

[Tool result] Shell

assistant:
It builds.
"""
JSONL = [
    {
        "role": "user",
        "message": {"content": [{"type": "text", "text": "<user_query>add a flag</user_query>"}]},
    },
    {
        "role": "assistant",
        "message": {
            "content": [
                {"type": "tool_use", "name": "Shell", "input": {"command": "cd cli &&\nmake"}}
            ]
        },
    },
]
EDITOR_FOLDERS = [".config", "Library/Application Support", "AppData/Roaming"]


def transcript(name, text):
    return write(Path.home() / ".cursor/projects/home-dev-app/agent-transcripts" / name, text)


def database(path, items=(), chats=()):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as db, db:
        for table, rows in (("ItemTable", items), ("cursorDiskKV", chats)):
            db.execute(f"CREATE TABLE {table} (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)")
            rows = [(key, json.dumps(value)) for key, value in dict(rows).items()]
            db.executemany(f"INSERT INTO {table} VALUES (?, ?)", rows)


def editor(workspace_items, base=".config", **composer):
    def terminal(command, **fields):
        tool = {"name": "run_terminal_cmd", "rawArgs": json.dumps({"command": command}), **fields}
        return {"type": 2, "toolFormerData": {"status": "completed", **tool}}

    bubbles = [
        {"type": 1, "text": "add a flag", "createdAt": "2026-10-07T18:28:55Z"},
        terminal("make", result=json.dumps({"output": "no rule", "exitCodeV2": 2})),
        terminal("rm x", userDecision="rejected"),
        terminal("ls", result=json.dumps({"output": "a"})),
    ]
    headers = [{"bubbleId": f"b{9 - n}"} for n in range(len(bubbles))]
    chats = {f"bubbleId:chat:b{9 - n}": bubble for n, bubble in enumerate(bubbles)}
    chats["composerData:chat"] = {
        "name": "Flags",
        "fullConversationHeadersOnly": headers,
        **composer,
    }
    chats["composerData:blank"] = {"conversation": []}
    user = Path.home() / base / "Cursor/User"
    database(user / "globalStorage/state.vscdb", chats=chats)
    database(user / "workspaceStorage/w1/state.vscdb", workspace_items)
    write(user / "workspaceStorage/w1/workspace.json", '{"folder": "file:///home/dev/%61pp"}')


LISTED = {"composer.composerData": {"allComposers": [{"composerId": "chat"}]}}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("chat.txt", TEXT),
        ("chat.txt", "\ufeff" + TEXT.replace("\n", "\r\n")),
        ("chat/chat.jsonl", "\n".join(map(json.dumps, JSONL))),
    ],
)
def test_a_transcript_is_placed_by_encoding_the_project(name, text):
    transcript(name, text)
    (session,) = sessions()
    assert (session.id, session.agent, session.project) == ("chat", "cursor", PROJECT)
    assert typed(session) == [("typed", "add a flag")]
    assert outcomes(session) == [("cd cli &&\nmake", "unknown")]
    assert ids("/home/dev/other") == []


def test_the_order_that_a_button_sends_is_no_prompt_even_under_a_title():
    transcript("chat.txt", "user:\nFaster exports\n\nImplement the plan as specified.\nA: Done.\n")
    (session,) = sessions()
    assert typed(session) == []


@pytest.mark.parametrize("base", EDITOR_FOLDERS)
def test_the_database_has_the_results_and_outranks_the_transcript(base):
    editor(LISTED, base)
    transcript("chat.txt", TEXT)
    (session,) = sessions()
    assert (session.title, session.calls[0].output) == ("Flags", "no rule")
    assert outcomes(session) == [("make", "failed"), ("rm x", "rejected"), ("ls", "ok")]


@pytest.mark.parametrize(
    ("items", "composer"),
    [
        ({"workbench.panel.composerChatViewPane.1": {"workbench.panel.aichat.view.chat": {}}}, {}),
        ({}, {"workspaceIdentifier": {"id": "w1"}}),
        ({}, {"workspaceIdentifier": {"uri": {"fsPath": PROJECT}}}),
    ],
)
def test_each_version_names_the_project_in_its_own_way(items, composer):
    editor(items, **composer)
    assert ids() == ["chat"]


def test_a_chat_that_only_its_transcript_places_keeps_its_results():
    editor({})
    transcript("chat.txt", TEXT)
    assert [(each.project, each.tool_errors) for each in history().summaries] == [(PROJECT, 1)]


def test_an_old_workspace_holds_its_own_chats():
    tab = {
        "tabId": "old",
        "bubbles": [{"type": "user", "text": "why?"}, {"type": "ai", "text": "So."}],
    }
    editor({"workbench.panel.aichat.view.aichat.chatdata": {"tabs": [tab]}})
    assert [(each.id, each.task) for each in sessions()] == [("old", "why?")]


def test_a_workspace_whose_chats_are_missing_is_reported(home):
    editor(LISTED)
    (home / ".config/Cursor/User/globalStorage/state.vscdb").unlink()
    assert [warning.code for warning in history().warnings] == ["source_not_understood"]
