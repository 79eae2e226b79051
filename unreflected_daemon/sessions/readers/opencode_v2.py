"""OpenCode 2's messages, respelt as the messages and parts of version 1."""

from __future__ import annotations

import re
from typing import Any

from unreflected_daemon.sessions.readers.base import as_dict, as_list, as_text, text_of
from unreflected_daemon.sessions.readers.opencode_session import FEEDBACK, REFUSED, Conversation

Json = dict[str, Any]
_ADDED = r"(?m)\n?^(?:Exited with code -?\d+|Timed out before completion)$"
_BOOKKEEPING = ("idle", "synthetic", "system", "compaction", "skill")


def _error(error: Json) -> str:
    """A refusal's message is the reason that the person gave, if they gave one."""
    message = as_text(error.get("message"))
    if error.get("type") != "permission.rejected" or message.startswith(REFUSED):
        return message
    if message.startswith("Permission denied"):  # by a rule
        return f"{REFUSED[1]}: {message}"
    return f"{REFUSED[0]} with the {FEEDBACK} {message}"


def _tool(block: Json) -> Json:
    state, time = as_dict(block.get("state")), as_dict(block.get("time"))
    respelt = state | {
        "output": re.sub(_ADDED, "", text_of(state.get("content"))),
        "error": _error(as_dict(state.get("error"))),
        "time": {"start": time.get("ran") or time.get("created"), "end": time.get("completed")},
    }
    return {"type": "tool", "tool": block.get("name"), "callID": block.get("id"), "state": respelt}


def replay(kind: str, data: Json, row: int, into: Conversation) -> bool:
    """Take one message, and say whether its kind is known."""
    if kind == "user":
        into.message(data | {"role": "user"})
        into.part({"type": "text", "text": data.get("text")}, row)
    elif kind == "assistant":
        into.message(data | {"role": "assistant"})
        for block in map(as_dict, as_list(data.get("content"))):
            into.part(_tool(block) if block.get("type") == "tool" else block, row)
    elif kind == "shell":
        into.message(data)
        into.out.move_to(row, into.out.at)
        into.out.prompt(as_text(data.get("command")), "shell")
    elif data.get("outcome") == "interrupted":
        into.message(data | {"error": {"name": "MessageAbortedError"}})
    elif kind not in _BOOKKEEPING:
        return kind.endswith(("-switched", "-selected"))
    else:
        into.out.without_hints(as_text(data.get("text")))
    return True
