"""One Codex rollout, record by record."""

from __future__ import annotations

import functools
import os
import re
import zlib
from typing import Any

import msgspec

from unreflected_daemon.sessions.builder import Builder
from unreflected_daemon.sessions.digest import Digest
from unreflected_daemon.sessions.model import Prompt
from unreflected_daemon.sessions.readers import growing, jsonl
from unreflected_daemon.sessions.readers.base import (
    Reading,
    as_count,
    as_dict,
    as_list,
    as_text,
    moment,
    stem,
    text_of,
)
from unreflected_daemon.sessions.readers.codex_calls import Calls
from unreflected_daemon.support.redact import redact

_INJECTED = r"# AGENTS\.md|<[a-z_]+[ >]"
_IMPORTED = "external-import-turn"  # opens the id of a turn that was copied from another agent
_EVENTS = {
    "usermessage": "user_message",
    "commandexecution": "exec_command_end",
    "filechange": "patch_apply_end",
    "enteredreviewmode": "entered_review_mode",
    "exitedreviewmode": "exited_review_mode",
}
_BOOKKEEPING = (
    *("session_meta", "compact", "world_state", "token_usage", "inter_agent", "agent_message"),
    *("reasoning", "ghost_snapshot", "additional_tools", "tool_search", "web_search", "image_gen"),
)
_UNIQUE_ID = 20  # characters from which an id is taken to be random, and no counter


class _Record(msgspec.Struct, gc=False):
    type: str = ""
    timestamp: str | float | None = None
    ordinal: int | None = None
    payload: dict[str, Any] = {}


@functools.lru_cache(maxsize=4)
def _imports(path: str, _modified: int) -> set[str]:
    records = as_list(as_dict(jsonl.load(path)).get("records"))
    return {as_text(as_dict(record).get("imported_thread_id")) for record in records}


def _is_imported(rollout: str, thread: str) -> bool:
    """Whether it begins as a copy of another agent's session, which is read where that keeps it."""
    home = re.sub(r"(?s)(.*)[/\\](?:archived_)?sessions[/\\].*", r"\1", rollout)
    path = os.path.join(home, "external_agent_session_imports.json")
    try:
        return thread in _imports(path, os.stat(path).st_mtime_ns)
    except OSError:
        return False


class _Rollout:
    def __init__(self, reading: Reading) -> None:
        name = stem(reading.path.removesuffix(".zst"))
        self.out = Builder("codex", name[-36:] if name.startswith("rollout-") else name)
        self.calls = Calls(self.out)
        # What was typed is told by events. Until one comes, the model's input stands in for them.
        self.stand_ins: list[Prompt] | None = []
        self.described = self.reviewing = self.imported = False
        self.path = reading.path
        self.own_from = 0  # a subagent's earlier records are a copy of its parent's
        self.turn, self.place_in_turn = "", 0
        self.total: object = None
        self.replies = 0

    def describe(self, meta: dict[str, Any]) -> None:
        head, source, git = self.out.head, meta.get("source"), as_dict(meta.get("git"))
        head.id, head.cwd = as_text(meta.get("id")) or head.id, as_text(meta.get("cwd")) or None
        head.automated = source in ("exec", "mcp") or "subagent" in as_dict(source)
        head.independent = not meta.get("forked_from_id")
        head.version = as_text(meta.get("cli_version"))
        head.branch = as_text(git.get("branch")) or None
        if address := as_text(git.get("repository_url")):
            head.remote = zlib.crc32(address.encode())
        if "subagent" in as_dict(source):  # spawned by the agent, or a review of what it asks for
            spawn = as_dict(as_dict(as_dict(source)["subagent"]).get("thread_spawn"))
            parent = spawn.get("parent_thread_id") or meta.get("parent_thread_id")
            head.id = as_text(parent or meta.get("session_id")) or head.id
            head.subagent = self.out.subagent = True
            self.own_from = as_count(meta.get("subagent_history_start_ordinal"))
        self.described, self.imported = True, _is_imported(self.path, head.id)

    def identify(self, call_id: str = "") -> None:
        """A fork stamps its copies anew, so a record is known by its turn and its place in it."""
        self.place_in_turn += not call_id
        identity = f"{self.turn} {call_id or self.place_in_turn}" if self.turn or call_id else ""
        if len(call_id) >= _UNIQUE_ID and len(self.turn) >= _UNIQUE_ID:
            self.out.head.independent = False
        self.out.move_to(self.out.line, self.out.at, identity)

    def typed(self, text: str) -> Prompt | None:
        out, text = self.out, text.rpartition("## My request for Codex:")[2]
        is_job = out.head.automated and not out.answered
        if (
            out.subagent
            or is_job
            or self.reviewing
            or text.startswith("PLEASE IMPLEMENT THIS PLAN")
        ):
            out.request(text)
            out.asked |= not out.subagent
            return None
        return out.prompt(text)

    def event(self, kind: str, payload: dict[str, Any]) -> None:
        if kind == "item_completed":  # the newer form of the same events
            payload = as_dict(payload.get("item"))
            kind = _EVENTS.get(as_text(payload.get("type")).lower(), "")
        if kind == "user_message":
            for prompt in self.stand_ins or ():
                self.out.withdraw(prompt)
                self.out.head.task = ""
            self.stand_ins = None
            self.identify()
            self.typed(text_of(payload.get("message") or payload.get("content")))
        elif kind in ("exec_command_end", "patch_apply_end"):
            self.identify(as_text(payload.get("call_id") or payload.get("id")))
            (self.calls.ran if kind == "exec_command_end" else self.calls.patched)(payload)
        elif kind in ("entered_review_mode", "exited_review_mode"):
            self.reviewing = kind == "entered_review_mode"  # its prompt is Codex's own template
            if self.reviewing:
                self.identify("review")
                self.out.command("review")
        elif kind == "turn_aborted" and payload.get("reason") in ("interrupted", None):
            self.identify()
            self.out.interrupt()
        elif kind == "thread_name_updated":
            self.out.head.title = redact(as_text(payload.get("thread_name")))
        elif kind == "token_count":
            self.count(as_dict(payload.get("info")))

    def count(self, info: dict[str, Any]) -> None:
        last, total = as_dict(info.get("last_token_usage")), info.get("total_token_usage")
        if info and (total is None or total != self.total):  # the same count is often sent again
            cached = as_count(last.get("cached_input_tokens"))
            fresh, output = as_count(last.get("input_tokens")), last.get("output_tokens")
            self.out.usage(str(self.replies), fresh - cached, as_count(output), cached, 0)
            self.total, self.replies = total, self.replies + 1

    def message(self, role: object, text: str) -> None:
        if role == "assistant":
            self.identify()
            self.out.reply(text)
        elif role != "user":
            self.identify(f"context {self.out.line}")
            self.out.without_hints(text)
        elif text.startswith("# AGENTS.md"):
            self.identify("rules")
            self.out.uses("rule", "AGENTS.md")
        elif skill := re.match(r"<skill>\s*<name>(.+?)</name>", text):
            self.identify("skill")
            self.out.uses("skill", skill[1])
        elif self.stand_ins is not None and not re.match(_INJECTED, text):
            self.identify(f"input {self.place_in_turn}")
            self.stand_ins += filter(None, [self.typed(text)])

    def item(self, kind: str, payload: dict[str, Any]) -> bool:
        """Take what the model read or wrote, and say whether its kind is known."""
        call_id = as_text(payload.get("call_id"))
        if kind == "message":
            self.message(payload.get("role"), text_of(payload.get("content")))
        elif kind in ("function_call", "custom_tool_call", "local_shell_call"):
            given = payload.get("arguments") or payload.get("input") or payload.get("action")
            arguments = (jsonl.loads(given) if kind == "function_call" else None) or given
            name = as_text(payload.get("name")) or "local_shell"
            if (server := as_text(payload.get("namespace"))).startswith("mcp"):
                name = f"{server.rstrip('_')}__{name}"
            self.identify(call_id)
            self.out.open_reply(str(self.replies))
            self.calls.made(name, arguments, call_id, str(self.replies))
        elif kind.endswith("_call_output"):
            self.identify(call_id or "result")
            self.calls.answered(call_id, payload.get("output"))
        else:
            return kind.startswith(_BOOKKEEPING)
        return True

    def take(self, line: int, record: _Record) -> None:
        payload, kind = record.payload, as_text(record.payload.get("type"))
        self.out.move_to(line, moment(record.timestamp))
        if record.type == "session_meta" and not self.described:
            self.describe(payload)
        elif record.ordinal is not None and record.ordinal < self.own_from:
            return
        elif record.type == "turn_context" or kind == "task_started":
            if (turn := as_text(payload.get("turn_id"))) != self.turn:
                self.turn, self.place_in_turn = turn, 0
            self.out.head.cwd = self.out.head.cwd or as_text(payload.get("cwd")) or None
            # Only a turn that Codex ran itself has a context.
            self.imported &= record.type != "turn_context"
        elif self.imported or self.turn.startswith(_IMPORTED):
            return
        elif record.type == "event_msg":
            self.event(kind, payload)
        elif record.type == "response_item":
            self.out.tally(known=self.item(kind, payload))
        elif not record.type.startswith(_BOOKKEEPING):
            self.out.tally(known=False)

    def finish(self, bookmark: bytes) -> Digest | None:
        return self.out.finish(bookmark=bookmark)


def read(reading: Reading) -> Digest | None:
    return growing.read(reading, _Rollout, msgspec.json.Decoder(_Record))
