"""Cursor: agent transcripts, the editor's `state.vscdb` and the command line's `store.db`."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator

from unreflected_daemon.sessions.digest import Digest
from unreflected_daemon.sessions.model import Agent
from unreflected_daemon.sessions.readers.base import (
    SQLITE_SIGNATURE,
    Reading,
    Source,
    files_under,
    folders_in,
    from_environment,
)

AGENT: Agent = "cursor"
LOCAL: tuple[str, ...] = (".cursor/projects",)
STATE = "state.vscdb"
_TRANSCRIPTS = "agent-transcripts"
_CLI_STORE = "store.db"


def _editor_folders() -> list[str]:
    """This system's first. Another's is searched only if it exists, as in a restored backup."""
    bases = {
        "linux": from_environment("XDG_CONFIG_HOME", "~/.config"),
        "darwin": os.path.expanduser("~/Library/Application Support"),
        "win32": from_environment("APPDATA", "~/AppData/Roaming"),
    }
    native, *others = (
        os.path.join(base, "Cursor", "User")
        for base in (bases.pop(sys.platform if sys.platform in bases else "linux"), *bases.values())
    )
    return [native, *filter(os.path.isdir, others)]


def _projects_folder() -> str:
    return os.path.join(from_environment("CURSOR_DATA_DIR", "~/.cursor"), "projects")


def places() -> list[str]:
    moved = os.path.join(from_environment("XDG_CONFIG_HOME", "~/.config"), "cursor")
    homes = dict.fromkeys((from_environment("CURSOR_CONFIG_DIR", "~/.cursor"), moved))
    chats = [os.path.join(home, "chats") for home in homes]
    stores = [
        os.path.join(folder, *names)
        for folder in _editor_folders()
        for names in (("globalStorage", STATE), ("workspaceStorage",))
    ]
    return [_projects_folder(), *stores, *filter(os.path.isdir, chats)]


def workspace_databases(global_database: str) -> list[str]:
    storage = os.path.dirname(global_database)
    if os.path.basename(storage) != "globalStorage":
        return []
    return _databases_in(os.path.join(os.path.dirname(storage), "workspaceStorage"))


def _databases_in(folder: str, name: str = STATE) -> list[str]:
    candidates = (os.path.join(workspace, name) for workspace in folders_in(folder))
    return list(filter(os.path.lexists, candidates))


def _database(path: str) -> Source:
    others = workspace_databases(path)  # they say which project each of its chats is about
    return Source(path, AGENT, companions=(*others, *(each + "-wal" for each in (path, *others))))


def _chat(path: str) -> Source:
    folder = os.path.dirname(path)
    project = os.path.basename(os.path.dirname(folder))  # a hash of the project's path
    return Source(
        path, AGENT, project, companions=(path + "-wal", os.path.join(folder, "meta.json"))
    )


def _transcript(path: str) -> Source:
    project, inside, _ = path.rpartition(f"{os.sep}{_TRANSCRIPTS}{os.sep}")
    return Source(path, AGENT, os.path.basename(project) if inside else None)


def _transcripts(projects: str) -> Iterator[str]:
    for project in folders_in(projects):
        yield from files_under(os.path.join(project, _TRANSCRIPTS), (".txt", ".jsonl"))


def find(place: str) -> Iterator[Source]:
    name = os.path.basename(place)
    if name == "projects":
        yield from map(_transcript, _transcripts(place))
    elif name == "chats":
        for project in folders_in(place):
            yield from map(_chat, _databases_in(project, _CLI_STORE))
    elif name != STATE:
        yield from map(_database, _databases_in(place))
    elif os.path.lexists(place):
        yield _database(place)


def recognises(path: str, start: bytes) -> bool:
    if os.path.basename(path) == _CLI_STORE and re.search(rb"CREATE TABLE \W?blobs", start):
        return True
    if path.endswith(".vscdb") or (start.startswith(SQLITE_SIGNATURE) and b"ItemTable" in start):
        return True
    is_text = path.lower().endswith(".txt") and re.match(rb"\s*user:", start)
    is_jsonl = re.match(rb'\s*\{\s*"role"\s*:\s*"\w+"\s*,\s*"message"\s*:\s*\{', start)
    if is_jsonl and re.search(rb'"(?:sessionId|tool_use_id)"', start):
        return False
    is_placed = _transcript(path).slug and path.lower().endswith((".txt", ".jsonl"))
    return bool(is_text or is_jsonl or is_placed)


def source_at(path: str) -> Source:
    if os.path.basename(path) == _CLI_STORE:
        return _chat(path)
    return (
        _transcript(path) if path.lower().endswith((".txt", "jsonl", "json")) else _database(path)
    )


def read(reading: Reading) -> Iterator[Digest | None]:
    if os.path.basename(reading.path) == _CLI_STORE:
        from unreflected_daemon.sessions.readers import cursor_chat

        yield cursor_chat.read(reading)
    elif reading.source.companions:
        from unreflected_daemon.sessions.readers import cursor_database

        yield from cursor_database.read(reading, workspace_databases(reading.path))
    else:
        from unreflected_daemon.sessions.readers import cursor_transcript

        yield cursor_transcript.read(reading)
