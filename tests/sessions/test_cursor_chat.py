"""The `store.db` of Cursor's command line."""

import hashlib
import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from tests.sessions.test_cursor import JSONL, transcript
from tests.sessions.transcripts import PROJECT, history, only, outcomes, sessions, typed

STAMP = "<timestamp>Monday, Jul 27, 2026, 12:34 PM (UTC-4)</timestamp>"


def used(name, arguments, result, **told):
    named = {"toolCallId": json.dumps(arguments), "toolName": name}
    notes = {"providerOptions": {"cursor": {"highLevelToolCallResult": told}}}
    return [
        {"role": "assistant", "content": [{"type": "tool-call", "args": arguments, **named}]},
        {"role": "tool", "content": [{"type": "tool-result", "result": result, **named}], **notes},
    ]


MESSAGES = [
    {"role": "system", "content": "You are an agent."},
    {"role": "user", "content": f"<user_info>\nOS: linux\nWorkspace Path: {PROJECT}\n</user_info>"},
    {
        "role": "user",
        "content": [{"type": "text", "text": f"{STAMP}\n<user_query>go</user_query>"}],
    },
    *used(
        "Shell",
        {"command": "make"},
        "Exit code: 2\n\nCommand output:\n\n```\nno rule\n```\n\nDone in 4 ms.",
        isError=False,
    ),
    *used("Read", {"path": "a"}, "error: is its first line", isError=False),
    *used("StrReplace", {"path": "a"}, "The string was not there.", isError=True),
    {"role": "user", "content": "<user_query>Briefly inform the user about the task result."},
]


def chat(folder, listed=MESSAGES, stored=MESSAGES[::-1], disguise=bytes):
    path = folder / "chats" / hashlib.md5(PROJECT.encode()).hexdigest() / "chat/store.db"
    path.parent.mkdir(parents=True)

    def blob(message):
        data = json.dumps(message, separators=(",", ":")).encode()
        return hashlib.sha256(data).hexdigest(), disguise(data)

    root = b"".join(b"\n " + bytes.fromhex(blob(each)[0]) for each in listed) + b"\x50\x01"
    meta = {"agentId": "chat", "latestRootBlobId": "root", "createdAt": 1_780_000_000_000}
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript("CREATE TABLE blobs (id, data); CREATE TABLE meta (key, value)")
        db.executemany("INSERT INTO blobs VALUES (?, ?)", [*map(blob, stored), ("root", root)])
        db.execute("INSERT INTO meta VALUES ('0', ?)", [json.dumps(meta).encode().hex()])
    return path


@pytest.mark.parametrize("folder", [".cursor", ".config/cursor"])
def test_a_chat_has_its_results_and_counts_once_beside_its_transcript(home, folder):
    chat(home / folder)
    transcript("chat.jsonl", "\n".join(map(json.dumps, JSONL)))
    (session,) = sessions()
    assert outcomes(session) == [("make", "failed"), ("a", "ok"), ("a", "failed")]
    assert (session.calls[0].output, session.cwd, history().warnings) == ("no rule", PROJECT, [])
    assert typed(session) == [("typed", "go")]
    assert session.prompts[0].at == datetime(2026, 7, 27, 16, 34, tzinfo=UTC).timestamp()


def test_what_a_summary_replaced_is_still_read(home):
    summary = {
        "role": "user",
        "content": "So far",
        "providerOptions": {"cursor": {"isSummary": True}},
    }
    session = only(chat(home, [summary], [*MESSAGES, summary]))
    assert (len(session.calls), typed(session)) == (3, [("typed", "go")])


def test_an_encrypted_chat_is_reported(home):
    chat(home / ".cursor", disguise=lambda data: bytes(byte ^ 200 for byte in data))
    assert [warning.code for warning in history().warnings] == ["source_not_understood"]
