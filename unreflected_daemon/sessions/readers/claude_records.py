"""The parts of Claude Code's records that are read. The decoder skips the rest unparsed."""

from __future__ import annotations

import re
from typing import Any

from msgspec import Raw, Struct

from unreflected_daemon.sessions.readers import jsonl
from unreflected_daemon.sessions.readers.base import as_dict, as_text, text_of

NOTHING = Raw(b"null")
_BOOKKEEPING = (
    *("api-request", "file-history-", "agent-", "last-prompt", "permission-mode", "mode"),
    *("pr-link", "frame-link", "tools-used", "atis-latch", "cost-state", "declined-call"),
)


def is_bookkeeping(kind: str) -> bool:
    """Whether records of this kind are known to say nothing about the conversation."""
    return kind.startswith(_BOOKKEEPING)


class Block(Struct, gc=False):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: Raw = NOTHING  # decoded only for a command or a failure
    is_error: bool | None = None


class Usage(Struct, gc=False):
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None


class Message(Struct, gc=False):
    id: str = ""
    model: str = ""
    content: str | list[Block | str] = ""
    usage: Usage | None = None


class Detail(Struct, rename="camel", gc=False):
    """The payload of a `progress` or an `attachment` record."""

    type: str = ""
    hook_name: str = ""
    command: str | None = None
    exit_code: Any = None
    status: Any = None
    outcome: Any = None
    error: Any = None
    blocking_error: Any = None
    stderr: Raw = NOTHING
    output: Raw = NOTHING
    message: Raw = NOTHING
    content: Raw = NOTHING
    prompt: Raw = NOTHING
    path: Any = None
    origin: Any = None


class Fork(Struct, rename="camel", gc=False):
    message_uuid: str = ""


class Record(Struct, rename="camel", gc=False):
    type: str = ""
    role: str = ""
    subtype: str = ""
    uuid: str = ""
    session_id: str = ""
    timestamp: str | float | None = None
    cwd: str = ""
    git_branch: Any = None
    version: Any = None
    origin: Any = None  # who wrote it
    row_source: str = ""
    entrypoint: str = ""
    prompt_source: str = ""
    is_sidechain: bool = False
    is_meta: bool = False
    is_compact_summary: bool = False
    forked_from: Fork | None = None
    message: Message | str | None = None
    data: Detail | None = None
    attachment: Detail | None = None
    content: Raw = NOTHING
    operation: str = ""
    hook_infos: Any = None
    hook_errors: Any = None
    ai_title: str = ""
    custom_title: str = ""
    summary: Any = None
    leaf_uuid: str = ""
    worktree_session: Any = None
    # Simplified exports put a call or its result at the top level.
    name: Any = None
    input: Any = None
    output: Raw = NOTHING
    result: Raw = NOTHING


def text_in(raw: Raw) -> str:
    return "" if raw is NOTHING else text_of(jsonl.loads(raw))


def failure_of(hook: Detail) -> tuple[str, str] | None:
    """The name of a hook that failed, and what it said."""
    error = hook.error or hook.blocking_error
    state = f"{hook.type} {hook.status} {hook.outcome}"
    failed = error or hook.exit_code or "error" in state or "fail" in state
    if not failed and hook.output is NOTHING and hook.message is NOTHING:
        return None
    said = text_in(hook.stderr) or text_in(hook.output) or text_in(hook.message)
    if not failed and not re.match(r"(?i).{0,40}\b(?:error:|hook (?:error|failed))", said):
        return None
    nested = as_dict(error)
    error = as_text(error) or as_text(nested.get("blockingError") or nested.get("message"))
    name = as_text(nested.get("command")) or hook.command or hook.hook_name or "hook"
    return name, error or said or text_in(hook.content) or f"exit code {hook.exit_code}"
