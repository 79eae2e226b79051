"""One Codex rollout, record by record. It has no error flags: a result's header tells."""

from __future__ import annotations

import re
import zlib
from typing import Any

import msgspec

from unreflected_daemon.sessions import outcomes
from unreflected_daemon.sessions.builder import Builder
from unreflected_daemon.sessions.digest import Digest
from unreflected_daemon.sessions.model import ToolCall
from unreflected_daemon.sessions.readers import jsonl
from unreflected_daemon.sessions.readers.base import (
    NotUnderstoodError,
    Reading,
    as_count,
    as_dict,
    as_text,
    moment,
    stem,
    text_of,
)

_HEADER = (
    r"(?:(?:Exit code|Wall time|Total output lines|Chunk ID|Original token count|Command): .*\n"
    r"|Process (?:exited with code|running with session ID) .*\n)+(?:Output:\n?)?"
)
_REFUSED = r"(?i)[^\n]{0,200}(?:rejected by (?:the )?user|rejected[:(] ?\"?blocked by policy)"
_BROKEN = (
    r"apply_patch verification failed|(?:exec|write_stdin)\w* (?:failed|error)|unsupported call"
)
_INJECTED = r"# AGENTS\.md|<[a-z_]+[ >]"
_MOST_OUTPUT = 200_000
_UNIQUE_ID = 20  # characters from which an id is taken to be random, and no counter


class _Record(msgspec.Struct, gc=False):
    type: str = ""
    timestamp: str | float | None = None
    payload: dict[str, Any] = {}


def _unwrapped(output: object) -> tuple[str, str, int | None]:
    """A result's header, text and exit code."""
    text = text_of(output)
    if text.startswith('{"output"') and (wrapped := as_dict(jsonl.loads(text))):
        code = as_dict(wrapped.get("metadata")).get("exit_code")
        return "", as_text(wrapped.get("output")), None if code is None else as_count(code)
    if header := re.match(_HEADER, text):
        exited = re.search(r"(?m)^(?:Exit code:|Process exited with code) (-?\d{1,10})", header[0])
        return header[0], text[header.end() :], int(exited[1]) if exited else None
    return "", text, None


class _Rollout:
    def __init__(self, reading: Reading, *, from_events: bool) -> None:
        name = stem(reading.path)
        self.out = Builder("codex", name[-36:] if name.startswith("rollout-") else name)
        self.from_events = from_events  # whether what was typed is taken from events
        self.saw_prompt_event = self.saw_prompt_item = self.described = False
        self.turn, self.place_in_turn = "", 0
        self.total: object = None
        self.replies = 0
        self.running: dict[str, tuple[ToolCall, str]] = {}
        self.polls: dict[str, str] = {}

    def describe(self, meta: dict[str, Any]) -> None:
        head, source = self.out.head, meta.get("source")
        head.id, head.cwd = as_text(meta.get("id")) or head.id, as_text(meta.get("cwd")) or None
        head.automated = source in ("exec", "mcp") or "subagent" in as_dict(source)
        head.independent = not meta.get("forked_from_id")
        if address := as_text(as_dict(meta.get("git")).get("repository_url")):
            head.remote = zlib.crc32(address.encode())
        head.branch = as_text(as_dict(meta.get("git")).get("branch")) or None
        spawn = as_dict(as_dict(as_dict(source).get("subagent")).get("thread_spawn"))
        if parent := as_text(spawn.get("parent_thread_id")):
            head.id, head.subagent, self.out.subagent = parent, True, True
        self.described = True

    def identify(self, call_id: str = "") -> None:
        """A fork stamps its copies anew, so a record is known by its turn and its place in it."""
        self.place_in_turn += not call_id
        identity = f"{self.turn} {call_id or self.place_in_turn}" if self.turn or call_id else ""
        if len(call_id) >= _UNIQUE_ID and len(self.turn) >= _UNIQUE_ID:
            self.out.head.independent = False
        self.out.move_to(self.out.line, self.out.at, identity)

    def typed(self, text: str) -> None:
        text = text.rpartition("## My request for Codex:")[2]
        if self.out.subagent or text.startswith("PLEASE IMPLEMENT THIS PLAN"):
            self.out.request(text)
        else:
            self.identify()
            self.out.prompt(text)

    def event(self, kind: str, payload: dict[str, Any]) -> None:
        item = as_dict(payload.get("item"))
        if kind == "user_message" or as_text(item.get("type")).lower() == "usermessage":
            self.saw_prompt_event = True
            self.typed(text_of(payload.get("message") or item.get("content")))
        elif kind == "turn_aborted" and payload.get("reason") in ("interrupted", None):
            self.identify()
            self.out.interrupt()
        elif kind == "thread_name_updated":
            self.out.head.title = as_text(payload.get("thread_name"))
        elif kind == "token_count" and (info := as_dict(payload.get("info"))):
            last, total = as_dict(info.get("last_token_usage")), info.get("total_token_usage")
            if total is None or total != self.total:  # the same count is often sent again
                cached = as_count(last.get("cached_input_tokens"))
                fresh, output = as_count(last.get("input_tokens")), last.get("output_tokens")
                self.out.usage(str(self.replies), fresh - cached, as_count(output), cached, 0)
                self.total, self.replies = total, self.replies + 1

    def message(self, role: object, text: str) -> None:
        if role == "assistant":
            self.identify()
            self.out.reply(text)
        elif role != "user":
            return
        elif text.startswith("# AGENTS.md"):
            self.identify("rules")
            self.out.uses("rule", "AGENTS.md")
        elif skill := re.match(r"<skill>\s*<name>(.+?)</name>", text):
            self.identify("skill")
            self.out.uses("skill", skill[1])
        elif not re.match(_INJECTED, text):
            self.saw_prompt_item = True
            if not self.from_events:
                self.typed(text)

    def item(self, kind: str, payload: dict[str, Any]) -> None:
        call_id = as_text(payload.get("call_id"))
        if kind == "message":
            self.message(payload.get("role"), text_of(payload.get("content")))
        elif kind in ("function_call", "custom_tool_call", "local_shell_call"):
            given = payload.get("arguments") or payload.get("input") or payload.get("action")
            arguments = (jsonl.loads(given) if kind == "function_call" else None) or given
            name = as_text(payload.get("name")) or "local_shell"
            self.identify(call_id)
            self.out.open_reply(str(self.replies))
            self.out.call(name, arguments, call_id, str(self.replies))
            if name == "write_stdin":
                self.polls[call_id] = str(as_dict(arguments).get("session_id"))
        elif kind.endswith("_call_output") and (call := self.out.answer(call_id)):
            self.result(call, self.polls.pop(call_id, None), *_unwrapped(payload.get("output")))

    def result(
        self, call: ToolCall, process: str | None, header: str, text: str, code: int | None
    ) -> None:
        if process in self.running:  # a poll: what it brings belongs to the command it waits for
            call.outcome = "ok"
            call, earlier = self.running.pop(process)
            text = (earlier + text)[-_MOST_OUTPUT:]
            call.result_line = self.out.line
            call.seconds = self.out.at - call.at if self.out.at and call.at else None
        if running := re.search(r"running with session ID (\w+)", header):
            self.running[running[1]] = (call, text)
        elif code is None and re.match(r"(?:Wall time: .*\n)?aborted", text):
            outcomes.refuse(call, text, cancelled=True)
        elif not header and re.match(_REFUSED, text):
            outcomes.refuse(call, text)
        else:
            call.exit_code = code
            failed = code != 0 if code is not None else (bool(re.match(_BROKEN, text)) or None)
            outcomes.settle(call, text, failed)

    def take(self, line: int, record: _Record) -> bool:
        payload, kind = record.payload, as_text(record.payload.get("type"))
        self.out.move_to(line, moment(record.timestamp))
        if record.type == "turn_context" or kind == "task_started":
            if (turn := as_text(payload.get("turn_id"))) != self.turn:
                self.turn, self.place_in_turn = turn, 0
            self.out.head.cwd = self.out.head.cwd or as_text(payload.get("cwd")) or None
        elif record.type == "response_item":
            self.item(kind, payload)
        elif record.type == "event_msg":
            self.event(kind, payload)
        elif record.type == "session_meta" and not self.described:
            self.describe(payload)
        else:
            return False
        return True


def read(reading: Reading, *, from_events: bool = True) -> Digest | None:
    rollout, known, lines = _Rollout(reading, from_events=from_events), False, 0
    for lines, record in jsonl.records(reading, msgspec.json.Decoder(_Record)):
        known |= rollout.take(lines, record)
    if lines and not known:
        raise NotUnderstoodError("none of its records is of a kind that Codex writes")
    if from_events and rollout.saw_prompt_item and not rollout.saw_prompt_event:
        return read(Reading(reading.source), from_events=False)
    return rollout.out.finish()
