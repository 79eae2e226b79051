"""Codex: one JSONL rollout for each session."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from unreflected_daemon.sessions.digest import Digest
from unreflected_daemon.sessions.model import Agent
from unreflected_daemon.sessions.readers.base import (
    Reading,
    Source,
    files_under,
    from_environment,
)

AGENT: Agent = "codex"
LOCAL: tuple[str, ...] = ()
_COMPRESSED = ".jsonl.zst"
_RECORD = rb'"type"\s*:\s*"(?:session_meta|response_item|event_msg|turn_context)"'


def places() -> list[str]:
    root = from_environment("CODEX_HOME", "~/.codex")
    return [os.path.join(root, "sessions"), os.path.join(root, "archived_sessions")]


def find(place: str) -> Iterator[Source]:
    return map(source_at, files_under(place, (".jsonl", _COMPRESSED)))


def recognises(path: str, start: bytes) -> bool:
    is_lines = path.lower().endswith(".jsonl") or start.startswith(b"{")
    is_ours = is_lines and b'"payload"' in start and re.search(_RECORD, start)
    return bool(is_ours) or path.endswith(_COMPRESSED)


def source_at(path: str) -> Source:
    return Source(path, AGENT, lead=path)


def read(reading: Reading) -> Iterator[Digest | None]:
    from unreflected_daemon.sessions.readers import codex_rollout

    yield codex_rollout.read(reading)
