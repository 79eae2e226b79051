"""Cursor's `state.vscdb`. Only the keys that hold chats are read: others hold login tokens."""

from __future__ import annotations

import contextlib
import os
import re
import sqlite3
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote, urlsplit

from unreflected_daemon.sessions import outcomes
from unreflected_daemon.sessions.builder import Builder
from unreflected_daemon.sessions.digest import UNNAMED, Digest, NotUnderstoodError
from unreflected_daemon.sessions.readers import database, jsonl
from unreflected_daemon.sessions.readers.base import (
    Reading,
    as_count,
    as_dict,
    as_exit_code,
    as_list,
    as_text,
    moment,
    text_of,
)

_OLD_CHATS = "workbench.panel.aichat.view.aichat.chatdata"
_PANES = "workbench.panel.composerChatViewPane"
_BETWEEN = "WHERE key >= ?1 AND key < ?1 || char(1114111)"  # a prefix, found through the index
Json = dict[str, Any]


def _item(db: sqlite3.Connection, key: str) -> tuple[int | None, Any]:
    if "ItemTable" not in database.tables(db):
        return None, None
    row = db.execute("SELECT rowid, value FROM ItemTable WHERE key = ?", [key]).fetchone()
    return (row[0], jsonl.loads(row[1])) if row else (None, None)


def _listed(db: sqlite3.Connection, key: str) -> list[Json]:
    return list(map(as_dict, as_list(as_dict(_item(db, key)[1]).get("allComposers"))))


def _folder_of(workspace_database: str) -> str | None:
    try:
        described = jsonl.load(os.path.join(os.path.dirname(workspace_database), "workspace.json"))
    except OSError:
        return None
    path = unquote(urlsplit(as_text(as_dict(described).get("folder"))).path)
    return re.sub(r"^/(?=[A-Za-z]:/)", "", path) or None


def _named_folder(composer: Json, folders: dict[str, str]) -> str | None:
    workspace = as_dict(composer.get("workspaceIdentifier"))
    named = as_text(as_dict(workspace.get("uri")).get("fsPath"))
    return named or folders.get(as_text(workspace.get("id")))


def _folders(db: sqlite3.Connection, workspaces: list[str]) -> dict[str, str]:
    """The project's folder for each chat and workspace id. Each version keeps it elsewhere."""
    folders = {}
    for path in workspaces:
        if (folder := _folder_of(path)) is None:
            continue
        folders[os.path.basename(os.path.dirname(path))] = folder
        # A workspace that cannot be read is reported as a source of its own.
        with contextlib.suppress(sqlite3.Error, OSError), database.read_only(path) as workspace:
            for composer in _listed(workspace, "composer.composerData"):
                folders[as_text(composer.get("composerId"))] = folder
            for row in workspace.execute(f"SELECT value FROM ItemTable {_BETWEEN}", [_PANES]):
                for view in as_dict(jsonl.loads(row[0])):
                    folders[view.rpartition(".")[2]] = folder
    for header in _listed(db, "composer.composerHeaders"):
        if folder := _named_folder(header, folders):
            folders[as_text(header.get("composerId"))] = folder
    return folders


def _object(value: object) -> Json:
    return as_dict(jsonl.loads(value) if isinstance(value, str) else value)


def _tool(out: Builder, tool: Json, context: int) -> None:
    arguments = _object(tool.get("params")) | _object(tool.get("rawArgs"))
    call = out.call(as_text(tool.get("name")), arguments or tool.get("rawArgs"))
    out.answer()
    call.seconds, call.context = None, context or None
    result, error = _object(tool.get("result")), _object(tool.get("error"))
    text = as_text(error.get("modelVisibleErrorMessage") or error.get("clientVisibleErrorMessage"))
    text = text or text_of([result.get(name) for name in ("output", "stdout", "stderr", "error")])
    text = text or as_text(tool.get("error")) or ("" if result else as_text(tool.get("result")))
    text = out.without_hints(text)
    states = tool.get("status"), as_dict(tool.get("additionalData")).get("status")
    call.exit_code = code = as_exit_code(result.get("exitCodeV2", result.get("exitCode")))
    if tool.get("userDecision") == "rejected" or result.get("rejected") is True:
        outcomes.refuse(call, text)
    elif "cancelled" in states:
        outcomes.refuse(call, text, cancelled=True)
    elif "error" in states or call.exit_code:
        outcomes.settle(call, text, True)
    elif "completed" in states or result:
        outcomes.settle(call, text, None if call.kind == "shell" and code is None else False)


def _bubble(out: Builder, row: int | None, bubble: Json) -> None:
    out.move_to(row, moment(bubble.get("createdAt") or bubble.get("timestamp")))
    out.tally(known=bubble.get("type") in (1, 2, "user", "ai"))
    text = as_text(bubble.get("text") or bubble.get("rawText"))
    for rule in as_list(bubble.get("cursorRules")):
        out.uses("rule", as_text(as_dict(rule).get("name")))
    if bubble.get("type") in (1, "user"):
        out.request(text) if out.subagent else out.prompt(text)
        return
    tokens = as_dict(bubble.get("tokenCount"))
    if any(counts := [as_count(tokens.get(name)) for name in ("inputTokens", "outputTokens")]):
        out.usage(str(bubble.get("bubbleId") or row), *counts, 0, 0)
    out.reply(text)
    if (tool := as_dict(bubble.get("toolFormerData"))).get("name"):
        _tool(out, tool, counts[0])


def _bubbles(
    db: sqlite3.Connection, key: str, composer: Json, reading: Reading
) -> Iterator[tuple[int, Json]]:
    for header in as_list(composer.get("fullConversationHeadersOnly")):
        name = f"bubbleId:{key}:{as_dict(header).get('bubbleId')}"
        for row, value in db.execute("SELECT rowid, value FROM cursorDiskKV WHERE key = ?", [name]):
            if bubble := as_dict(jsonl.loads(value)):
                yield row, bubble
            elif value is not None:
                reading.skip("unreadable message", f"row {row}")


def _composers(
    db: sqlite3.Connection, reading: Reading, folders: dict[str, str], own: str | None
) -> Iterator[Digest | None]:
    chats = f"SELECT rowid, key, value FROM cursorDiskKV {_BETWEEN}"
    growth = f"SELECT count(*), max(rowid) FROM cursorDiskKV {_BETWEEN}"
    for row, name, value in db.execute(chats, ["composerData:"]):
        key, composer = name.partition(":")[2], as_dict(jsonl.loads(value))
        if not composer and value not in (None, "", "{}", "null"):
            reading.skip("unreadable chat", f"row {row}")
        folder = _named_folder(composer, folders) or folders.get(key) or own
        count, newest = db.execute(growth, [f"bubbleId:{key}:"]).fetchone()
        if not reading.changed(key, version := f"{count} {newest} {jsonl.checksum(value, folder)}"):
            continue
        parent = as_text(as_dict(composer.get("subagentInfo")).get("parentComposerId"))
        out = Builder("cursor", parent or key)
        out.head.subagent = out.subagent = bool(parent)
        out.head.cwd, out.head.title = folder, as_text(composer.get("name"))
        for bubble in as_list(composer.get("conversation")):
            _bubble(out, row, as_dict(bubble))
        for place, bubble in _bubbles(db, key, composer, reading):
            _bubble(out, place, bubble)
        if out.head.started_at is None:
            out.move_to(row, moment(composer.get("createdAt")))
            out.move_to(row, moment(composer.get("lastUpdatedAt")))
        if count and out.last is None and "fullConversationHeadersOnly" not in composer:
            reading.skip("newer-format chat", f"row {row}")
        yield out.finish(key, version)


def _old_chats(db: sqlite3.Connection, folder: str | None) -> Iterator[Digest | None]:
    row, chats = _item(db, _OLD_CHATS)
    for number, tab in enumerate(map(as_dict, as_list(as_dict(chats).get("tabs")))):
        out = Builder("cursor", as_text(tab.get("tabId")) or f"chat-{number}")
        out.head.cwd, out.head.title = folder, as_text(tab.get("chatTitle"))
        out.move_to(row, moment(tab.get("lastSendTime")))
        for bubble in as_list(tab.get("bubbles")):
            _bubble(out, row, as_dict(bubble))
        yield out.finish(out.head.id)


def _bare_prompts(db: sqlite3.Connection, path: str, folder: str | None) -> Digest | None:
    row, prompts = _item(db, "aiService.prompts")
    out = Builder("cursor", UNNAMED + jsonl.checksum(path))
    out.head.cwd, out.head.detail = folder, 0
    out.move_to(row, None)
    for prompt in as_list(prompts):
        out.prompt(text_of(prompt))
    return out.finish("prompts")


def read(reading: Reading, workspaces: list[str]) -> Iterator[Digest | None]:
    with database.read_only(reading.path) as db:
        tables, folder = database.tables(db), _folder_of(reading.path)
        if tables and tables.isdisjoint(("ItemTable", "cursorDiskKV")):
            raise NotUnderstoodError("it has neither of Cursor's tables")
        if "cursorDiskKV" in tables:
            yield from _composers(db, reading, _folders(db, workspaces), folder)
        yield from filter(None, _old_chats(db, folder))
        if reading.present:
            return
        user = os.path.dirname(os.path.dirname(os.path.dirname(reading.path)))
        if not _listed(db, "composer.composerData"):
            yield _bare_prompts(db, reading.path, folder)
        elif not os.path.exists(os.path.join(user, "globalStorage", "state.vscdb")):
            raise NotUnderstoodError("its chats are in globalStorage/state.vscdb, which is missing")
