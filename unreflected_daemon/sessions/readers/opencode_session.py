"""An OpenCode session from its messages and their parts, wherever those were stored."""

from __future__ import annotations

import re
from typing import Any

from unreflected_daemon.sessions import excerpt, outcomes
from unreflected_daemon.sessions.builder import Builder
from unreflected_daemon.sessions.digest import Digest
from unreflected_daemon.sessions.model import ToolCall
from unreflected_daemon.sessions.readers.base import (
    as_count,
    as_dict,
    as_exit_code,
    as_list,
    as_text,
    moment,
)
from unreflected_daemon.sessions.readers.opencode_commands import command_in

REFUSED = (
    "The user rejected permission",
    "The user has specified a rule",
    "The user dismissed",
    "The user declined",
)
FEEDBACK = "following feedback:"
_ABORTED = r"Tool execution (?:aborted|(?:was )?interrupted)|Cancelled"
_BY_USER = "The following tool was executed by the user"
_PARTS = (
    *("text", "tool", "reasoning", "step-start", "step-finish", "patch", "file", "compaction"),
    *("snapshot", "agent", "subtask", "retry"),
)
_NOTES = r"(?s)<(bash|shell)_metadata>\n?(.*?)(?:</\1_metadata>|\Z)"


class Conversation:
    """`info` is the session as `opencode export` spells it."""

    def __init__(self, info: dict[str, Any], root: str = "") -> None:
        parent = as_text(info.get("parentID"))
        self.out = Builder("opencode", parent or as_text(info.get("id")))
        head = self.out.head
        head.subagent = self.out.subagent = bool(parent)
        head.cwd = as_text(info.get("directory")) or None
        head.root = root if root.strip("/") else None
        head.version = as_text(info.get("version"))
        title = as_text(info.get("title"))
        head.title = "" if title.startswith("New session - ") else title
        head.independent = "(fork #" not in title
        # `opencode run` forbids questions, since nobody is there to answer.
        rules = map(as_dict, as_list(info.get("permission")))
        denied = [rule.get("permission") for rule in rules if rule.get("action") == "deny"]
        self._headless = not parent and "question" in denied
        self._created = moment(as_dict(info.get("time")).get("created"))
        self._message: dict[str, Any] = {}
        self._at: float | None = None
        self._by_user = False  # the next call is one that the person ran with `!`
        self._messages = self._parts = self._prompts = 0

    def _end_message(self) -> None:
        if as_dict(self._message.get("error")).get("name") == "MessageAbortedError":
            self.out.move_to(self.out.line, self.out.at, f"{self._at}" if self._at else "")
            self.out.interrupt()
        self.out.move_to(None, moment(as_dict(self._message.get("time")).get("completed")))

    def message(self, message: dict[str, Any], created: object = None) -> None:
        self._end_message()
        self._message, self._messages, self._parts = message, self._messages + 1, 0
        self._at = moment(as_dict(message.get("time")).get("created") or created)
        self.out.move_to(None, self._at)
        if self._at and self._created and self._at < self._created:
            self.out.head.independent = False  # older than its session, so a fork's copy
        if message.get("role") == "assistant":
            self.out.answered = True
            tokens = as_dict(message.get("tokens"))
            cache = as_dict(tokens.get("cache"))
            counts = (
                tokens.get("input"),
                tokens.get("output"),
                cache.get("read"),
                cache.get("write"),
            )
            if tokens:
                self.out.usage(str(self._messages), *map(as_count, counts))

    def part(self, part: dict[str, Any], line: int | None) -> None:
        out, state = self.out, as_dict(part.get("state"))
        self._parts += 1
        identity = f"{self._at} {self._messages} {self._parts}" if self._at else ""
        out.move_to(line, moment(as_dict(state.get("time")).get("start")) or self._at, identity)
        out.tally(known=part.get("type") in _PARTS)
        if part.get("type") == "tool" and self._by_user:
            out.prompt(as_text(as_dict(state.get("input")).get("command")), "shell")
            self._by_user = False
        elif part.get("type") == "tool":
            self._tool(part, state, identity)
        elif part.get("type") == "text":
            self._text(
                as_text(part.get("text")), bool(part.get("synthetic") or part.get("ignored"))
            )

    def _text(self, text: str, is_harness: bool) -> None:
        out = self.out
        if is_harness:
            self._by_user = out.without_hints(text) == _BY_USER
        elif self._message.get("role") == "assistant":
            if self._message.get("summary") is not True:  # a compaction retells old errors
                out.reply(text)
        elif out.subagent:
            out.request(text.removeprefix("You are a subagent spawned by another session.\n"))
        else:
            self._prompts += 1
            name, typed = command_in(text, (out.head.cwd, out.head.root)) or ("", text)
            out.request(f"/{name} {typed}" if name else typed or text)
            out.command(name, typed) if name else out.prompt(typed)

    def _tool(self, part: dict[str, Any], state: dict[str, Any], identity: str) -> None:
        out, call_id = self.out, as_text(part.get("callID"))
        name, arguments = as_text(part.get("tool")), state.get("input")
        call = out.call(name, arguments, call_id, str(self._messages))
        out.move_to(out.line, moment(as_dict(state.get("time")).get("end")), identity)
        out.answer(call_id)
        if name == "invalid":
            call.target = excerpt.opening(as_text(as_dict(arguments).get("tool")), 100)
            outcomes.settle(call, as_text(as_dict(arguments).get("error")), True)
        elif state.get("status") == "error":
            self._error(call, as_text(state.get("error")))
        elif state.get("status") == "completed":
            output = out.without_hints(as_text(state.get("output")))
            self._completed(call, output, as_dict(state.get("metadata")))
        elif state.get("status") in ("pending", "running"):
            out.head.busy_since = call.at

    def _error(self, call: ToolCall, error: str) -> None:
        error = self.out.without_hints(error).removeprefix("Error: ")
        if error.startswith(REFUSED):
            outcomes.refuse(call, error, by_policy=error.startswith(REFUSED[1]))
            self.out.prompt(error.partition(FEEDBACK)[2], "rejection")
        elif re.match(_ABORTED, error):
            outcomes.refuse(call, error, cancelled=True)
        else:
            outcomes.settle(call, error, True)
            if call.kind == "skill":
                self.out.skill_failed(call)

    def _completed(self, call: ToolCall, output: str, metadata: dict[str, Any]) -> None:
        if call.kind != "shell":
            outcomes.settle(call, output, metadata.get("error") is True)
            return
        if notes := re.search(_NOTES, output):
            output = f"{output[: notes.start()].rstrip()}\n{notes[2]}{output[notes.end() :]}"
        if notes and "User aborted" in notes[2]:
            outcomes.refuse(call, output, cancelled=True)
        elif (code := as_exit_code(metadata.get("exit"))) is not None:
            call.exit_code = code
            outcomes.settle(call, output, code != 0)
        else:
            timed_out = metadata.get("timeout") or (notes and "timeout" in notes[2])
            outcomes.settle(call, output, True if timed_out else None)

    def finish(self, key: str = "", version: str = "") -> Digest | None:
        self._end_message()
        head = self.out.head
        head.automated = self._headless and self._prompts <= 1
        if not head.independent or head.started_at is None:
            head.started_at = self._created or head.started_at
        return self.out.finish(key, version)
