"""The `store.db` of a chat in Cursor's command line, which alone holds its tools' results.

Messages are JSON blobs, named by their hash. Row `0` of `meta` is JSON in hexadecimal and names the
latest root: a Protocol Buffers message that opens with the messages' hashes, in order, as field 1.
"""

from __future__ import annotations

import contextlib
import os
import re
import sqlite3
from collections.abc import Iterator
from typing import Any

from unreflected_daemon.sessions import outcomes
from unreflected_daemon.sessions.builder import Builder
from unreflected_daemon.sessions.digest import Digest, NotUnderstoodError
from unreflected_daemon.sessions.readers import cursor_transcript, database, jsonl
from unreflected_daemon.sessions.readers.base import (
    Reading,
    as_dict,
    as_list,
    as_text,
    moment,
    text_of,
)

Json = dict[str, Any]
_HASHES = rb"(?s)(?:\x0a\x20.{32})*"  # each after its field's tag and its length
_ENTRY = 34
_COMMAND = r"(?s)Exit code: (-?\d{1,9})\s+Command output:\s*(?:```\n(.*)```|(.*))"


def _meta(db: sqlite3.Connection) -> Json:
    for (value,) in db.execute("SELECT value FROM meta WHERE key = '0'"):
        with contextlib.suppress(ValueError, TypeError):
            value = bytes.fromhex(value)
        return as_dict(jsonl.loads(value))
    return {}


def _blobs(db: sqlite3.Connection, root: str) -> Iterator[tuple[int, bytes]]:
    """The chat's messages. A summary replaces those before it, which are still in the table."""
    query = "SELECT rowid, CAST(data AS BLOB) FROM blobs WHERE "
    if db.execute(query + """instr(CAST(data AS TEXT), '"isSummary":true')""").fetchone():
        yield from db.execute(query + "hex(substr(data, 1, 1)) = '7B' ORDER BY rowid")
        return
    for _, listed in db.execute(query + "id = ?", [root]).fetchall():
        hashes = match[0] if (match := re.match(_HASHES, listed or b"")) else b""
        if listed and not hashes and db.execute("SELECT 1 FROM blobs LIMIT 1, 1").fetchone():
            raise NotUnderstoodError("its list of messages is in a form that we do not know")
        for start in range(0, len(hashes), _ENTRY):
            yield from db.execute(query + "id = ?", [hashes[start + 2 : start + _ENTRY].hex()])


def _result(out: Builder, block: Json, told: Json) -> None:
    if (call := out.answer(as_text(block.get("toolCallId")))) is None:
        return
    call.seconds = None
    text = out.without_hints(text_of(block.get("result") or block.get("experimental_content")))
    output = as_dict(told.get("output"))
    if "rejected" in output:
        outcomes.refuse(call, text)
    elif ran := re.match(_COMMAND, text):
        call.exit_code = int(ran[1])
        outcomes.settle(call, ran[2] or ran[3] or "", call.exit_code != 0)
    else:
        failed = told.get("isError") is True or "error" in output or "failure" in output
        outcomes.settle(call, text, failed if told else None)


def _message(out: Builder, message: Json) -> bool:
    role, content = message.get("role"), message.get("content")
    notes = as_dict(as_dict(message.get("providerOptions")).get("cursor"))
    if notes.get("isSummary") or role == "system":
        return True
    if role == "user":
        if folder := re.match(r"(?s)<user_info>.*?\nWorkspace Path: ([^\n]+)", text_of(content)):
            out.head.cwd = out.head.cwd or folder[1]
        cursor_transcript.said(out, text_of(content))
        return True
    for block in map(as_dict, as_list(content) or [{"type": "text", "text": content}]):
        if block.get("type") == "text" and role == "assistant":
            out.reply(as_text(block.get("text")))
        elif block.get("type") == "tool-call":
            name, call_id = as_text(block.get("toolName")), as_text(block.get("toolCallId"))
            out.call(name, block.get("args") or block.get("input"), call_id)
        elif block.get("type") == "tool-result":
            _result(out, block, as_dict(notes.get("highLevelToolCallResult")))
    return role in ("assistant", "tool")


def read(reading: Reading) -> Digest | None:
    folder = os.path.dirname(reading.path)
    with database.read_only(reading.path) as db:
        if not (tables := database.tables(db)):
            return None
        if missing := {"blobs", "meta"} - tables:
            raise NotUnderstoodError(f"it has no table named {min(missing)}")
        meta = _meta(db)
        parent = as_text(as_dict(meta.get("subagentInfo")).get("parentAgentId"))
        out = Builder("cursor", parent or as_text(meta.get("agentId")) or os.path.basename(folder))
        out.head.subagent = out.subagent = bool(parent)
        out.head.title = as_text(meta.get("name")).removeprefix("New Agent")
        with contextlib.suppress(OSError):
            beside = as_dict(jsonl.load(os.path.join(folder, "meta.json")))
            out.head.cwd = as_text(beside.get("cwd")) or None
            out.move_to(None, moment(beside.get("updatedAtMs")))
        out.move_to(None, moment(meta.get("createdAt")))
        for row, data in _blobs(db, as_text(meta.get("latestRootBlobId"))):
            out.move_to(row, out.at)
            out.tally(known=_message(out, as_dict(jsonl.loads(data))))
    return out.finish()
