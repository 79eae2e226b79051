"""Codex has no error flags: the wording of a result tells how its call ended."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from unreflected_daemon.sessions import outcomes
from unreflected_daemon.sessions.builder import Builder
from unreflected_daemon.sessions.model import ToolCall
from unreflected_daemon.sessions.readers import jsonl
from unreflected_daemon.sessions.readers.base import as_dict, as_exit_code, as_list, as_text

_HEADER = (
    r"(?:(?:Exit code|Wall time|Total output lines|Chunk ID|Original token count|Command): .*\n"
    r"|Process (?:exited with code|running with session ID) .*\n)+(?:Output:\n?)?"
)
_TRUNCATED = r"Warning: truncated output .*\nTotal output lines: .*\n\n"
_ABORTED = r"(?:Wall time: .*\n)?aborted"
_BY_POLICY = r"(?i)[^\n]{0,200}rejected[:(] ?\"?blocked by policy|approval policy is \w+; reject"
_REFUSED = rf"{_BY_POLICY}|[^\n]{{0,200}}rejected by (?:the )?user"
_BLOCKED = r"(?s)(?:Command|Tool call) blocked by (\w+) hook: (.*)"
_BROKEN = (
    r"apply_patch verification failed|(?:exec|write_stdin)\w* (?:failed|error)|unsupported call"
    r"|failed to parse function arguments|sandbox error|collab \w+ failed"
)


class Result(NamedTuple):
    text: str
    code: int | None = None
    process: str | None = None  # the id of a command that is still running

    @property
    def is_of_command(self) -> bool:
        return self.code is not None or self.process is not None


def _from_fields(fields: dict[str, Any]) -> Result:
    code = fields.get("exit_code", as_dict(fields.get("metadata")).get("exit_code"))
    if code is not None:
        return Result(as_text(fields.get("output")), as_exit_code(code))
    process = fields.get("session_id")
    return Result(as_text(fields.get("output")), None, None if process is None else str(process))


def result_of(text: str) -> Result:
    """What a tool returned: text under a header, or the same as JSON."""
    if text.startswith('{"output"') and (fields := as_dict(jsonl.loads(text))):
        return _from_fields(fields)
    if not (header := re.match(_HEADER, text)):
        return Result(text)
    exited = re.search(r"(?m)^(?:Exit code:|Process exited with code) (-?\d{1,10})", header[0])
    running = re.search(r"running with session ID (\w+)", header[0])
    code, process = int(exited[1]) if exited else None, running[1] if running else None
    return Result(text[header.end() :], code, process)


def _within(value: object, depth: int = 3) -> list[Result]:
    fields = as_dict(value)
    if "output" in fields and (result := _from_fields(fields)).is_of_command:
        return [result]
    if isinstance(value, str) and (result := result_of(value)).is_of_command:
        return [result]
    parts = (fields.values() or as_list(value)) if depth else ()
    return [result for part in parts for result in _within(part, depth - 1)]


def printed(text: str) -> list[Result]:
    """The commands' results in one thing that a script printed; else that thing, as plain text."""
    text = text[cut.end() :] if (cut := re.match(_TRUNCATED, text)) else text
    value = jsonl.loads(text) if text.startswith(("{", "[", '"')) else None
    return _within(text if value is None else value) or [Result(text)]


def is_refusal(text: str) -> bool:
    """Whether a call was stopped before it ran, by a hook, a policy or the person."""
    return bool(re.match(_BLOCKED, text) or re.match(_REFUSED, text))


def is_breakdown(text: str) -> bool:
    """Whether the tool itself gave out, as at a timeout. An event calls that `declined` too."""
    return re.match(_BROKEN, text) is not None and not is_refusal(text)


def is_abort(text: str) -> bool:
    return re.match(_ABORTED, text) is not None


def refuse(call: ToolCall, text: str) -> None:
    outcomes.refuse(call, text, by_policy=re.match(_BY_POLICY, text) is not None)


def settle(out: Builder, call: ToolCall, result: Result, failed: bool | None = None) -> None:
    text = out.without_hints(result.text)
    call.exit_code = result.code
    if result.code is not None:
        outcomes.settle(call, text, result.code != 0)
    elif is_abort(text):
        outcomes.refuse(call, text, cancelled=True)
    elif blocked := re.match(_BLOCKED, text):
        outcomes.settle(call, text, True)
        out.primitive("hook", blocked[1], blocked[2])
    elif re.match(_REFUSED, text):
        refuse(call, text)
    else:
        outcomes.settle(call, text, True if re.match(_BROKEN, text) else failed)
