"""Collects one session's events as a reader meets them, and makes the digest."""

from __future__ import annotations

import posixpath
import re
from array import array
from typing import Literal
from zlib import crc32

import msgspec

from unreflected_daemon.sessions import blindness, digest, excerpt, orchestrators, tools
from unreflected_daemon.sessions.digest import USAGE_WIDTH, Body, Digest, Head, NotUnderstoodError
from unreflected_daemon.sessions.model import (
    Agent,
    Event,
    Interrupt,
    Primitive,
    Prompt,
    Reply,
    ToolCall,
)
from unreflected_daemon.support.marks import HINT_MARK
from unreflected_daemon.support.text import shorten

PROMPT_LIMIT, TITLE_LIMIT = 2000, 100
REPLY_OPENING, REPLY_ENDING = 400, 600
# Beyond twice this many events the oldest are packed away, so memory does not follow file size.
_BATCH = 1000
_VERSION_LIMIT = 40
_LATEST = 50  # events, among which a volley of orders is looked for
_MOST_MARKS, _MOST_TOKENS = 10_000, 2**40
_PRIMITIVE_FILE = (
    r"skills/(?:\.system/)?([\w.:-]+)/SKILL\.md|\.(?:claude|cursor)/rules/([\w./-]+)\.mdc?"
)
_HINT = rf"(?m)^.*{re.escape(HINT_MARK)} ?\(([^)\n]{{1,100}})\).*\n?"
_ABSOLUTE = r"[/\\~]|[A-Za-z]:"  # on any system, for a transcript may come from another

Via = Literal["typed", "queued", "rejection", "command", "shell"]
PrimitiveKind = Literal["skill", "command", "rule", "hook"]


class Builder:
    """A reader calls `move_to` for each record, and then says what the record holds."""

    def __init__(self, agent: Agent, session_id: str) -> None:
        self.head = Head(agent=agent, id=session_id)
        self.at: float | None = None
        self.line: int | None = None
        self.subagent = False
        self.folder = ""  # where the agent's shell is, if the record says
        self.answered = False  # the agent said or did something
        self.asked = False  # it is a session even if the agent did nothing
        self._identity = ""
        self._events: list[Event] = []
        self._packed: list[bytes] = []
        self._marks = array("Q")
        self._seen: set[int] = set()  # the marks of the latest events
        self._used: set[int] = set()  # checksums, for a hook's command may hold a secret
        self._order = ""  # the form of the last volley
        self._waiting: dict[str, list[ToolCall]] = {}
        self._usage = array("q")
        self._replies: dict[str, tuple[int, list[ToolCall]]] = {}

    def move_to(self, line: int | None, at: float | None, identity: str = "") -> None:
        """`identity` is what a fork's copy of the record has too, and no unrelated record has."""
        self.line, self.at, self._identity = line, at, identity
        if at is not None:
            head = self.head
            if head.ended_at is None or at > head.ended_at:
                head.ended_at = at
            if head.started_at is None or at < head.started_at:
                head.started_at = at

    def tally(self, *, known: bool) -> None:
        """Count a record, so that a format that has moved on is noticed."""
        self.head.records += 1
        self.head.unknown_records += not known

    def turn_to(self, path: str) -> None:
        """The records from here on are in another file than the source itself."""
        self.head.files.append(path.encode(errors="replace").decode())

    @property
    def last(self) -> Event | None:
        return self._events[-1] if self._events else None

    def _mark(self, content: str) -> int:
        identity = self._identity.encode()
        return crc32(identity) << 32 | crc32(content.encode() + identity[::-1]) if identity else 0

    def _add(self, event: Event, content: str) -> bool:
        if mark := self._mark(content):
            if mark in self._seen:
                return False
            self._seen.add(mark)
        event.at, event.line, event.subagent = self.at, self.line, self.subagent
        event.source = len(self.head.files)
        self._events.append(event)
        self._marks.append(mark)
        if len(self._events) > 2 * _BATCH:
            self._pack_oldest()
        return True

    def _pack_oldest(self) -> None:
        batch, self._events = self._events[:_BATCH], self._events[_BATCH:]
        self.head.counts.include(batch)
        self._packed.append(digest.pack(batch))
        self._replies = dict(list(self._replies.items())[-_BATCH:])
        self._waiting = {key: calls[-_BATCH:] for key, calls in [*self._waiting.items()][-_BATCH:]}
        self._seen = set(self._marks[-_MOST_MARKS:])

    def without_hints(self, text: str) -> str:
        """`text` without the lines that our own hook added, each of which is noted."""
        if HINT_MARK not in text:
            return text
        for problem in re.findall(_HINT, text):
            self.primitive("hook", f"unreflected hint {problem}")
        return re.sub(_HINT, "", text)

    def request(self, text: str) -> None:
        """Note what the session was asked to do, whoever asked."""
        if not self.head.task:
            self.head.task = excerpt.opening(text.strip(), PROMPT_LIMIT)

    def prompt(self, text: str, via: Via = "typed") -> Prompt | None:
        event = Prompt(
            text=excerpt.opening(self.without_hints(text).strip(), PROMPT_LIMIT), via=via
        )
        is_message = via in ("typed", "queued")
        if is_message and self._is_an_order(event.text):
            self.request(event.text)
            return None
        if not event.text or not self._add(event, event.text):
            return None
        if is_message and (volley := orchestrators.volley(self._events[-_LATEST:])):
            self._order = orchestrators.form(event.text)
            for each in volley:
                self.withdraw(each)
            return None
        if is_message:
            self.asked = True
            self.head.task = self.head.task or event.text
        return event

    def _is_an_order(self, text: str) -> bool:
        is_known = bool(self._order) and orchestrators.form(text) == self._order
        return is_known or orchestrators.is_signed(text)

    def repeats_request(self, text: str) -> bool:
        return excerpt.opening(text.strip(), PROMPT_LIMIT) == self.head.task

    def withdraw(self, prompt: Prompt) -> None:
        """Take back a prompt that the person took back before it was sent."""
        for back, event in enumerate(reversed(self._events), 1):
            if event is prompt:
                del self._events[-back], self._marks[-back]
                return

    def deliver(self, prompt: Prompt) -> None:
        """Know a queued prompt by the record that delivers it: a fork copies only that one."""
        for back, event in enumerate(reversed(self._events), 1):
            if event is prompt:
                self._marks[-back] = self._mark(prompt.text)
                return

    def command(self, name: str, arguments: str = "") -> None:
        name = name.strip().lstrip("/")
        if self.prompt(f"/{name} {arguments}", "command"):
            self.primitive("command", name)

    def reply(self, text: str) -> None:
        self.answered = True
        if not self.subagent and (text := text.strip()):
            event = Reply(text=excerpt.both_ends(text, REPLY_OPENING, REPLY_ENDING))
            self._add(event, event.text[:REPLY_OPENING])

    def interrupt(self) -> None:
        """Not counted before the agent has begun, nor as the echo of a rejection."""
        if not self.answered or self.subagent:
            return
        for event in reversed(self._events):
            if type(event) is ToolCall:
                if event.refused_by_user:
                    return
            elif type(event) is Interrupt:
                return
            elif type(event) is Reply or (type(event) is Prompt and event.via != "rejection"):
                break
        self._add(Interrupt(), "interrupt")

    def primitive(self, kind: PrimitiveKind, name: str, error: str | None = None) -> Primitive:
        if error is not None:
            error = excerpt.opening(excerpt.plain(error).strip(), excerpt.SUCCESS_LIMIT)
        event = Primitive(kind=kind, name=excerpt.opening(name, 200), error=error)
        self._add(event, f"{kind}{name}{error}")
        return event

    def has_used(self, kind: PrimitiveKind, name: str) -> bool:
        return crc32(f"{kind} {name}".encode()) in self._used

    def uses(self, kind: PrimitiveKind, name: str) -> None:
        """Note a hook or rule once for the session: some fire at every step."""
        if name and not self.has_used(kind, name):
            self._used.add(crc32(f"{kind} {name}".encode()))
            self.primitive(kind, name)

    def call(self, name: str, arguments: object, call_id: str = "", reply: str = "") -> ToolCall:
        self.answered = True
        call = tools.describe(name or "unknown", arguments)
        if not self._add(call, call_id + call.target[:PROMPT_LIMIT]):
            return call
        if call.kind == "shell" and (call.inputs or self.folder != self.head.cwd):
            self.place(call, call.inputs.get("cwd") or self.folder)
        self._waiting.setdefault(call_id, []).append(call)
        if reply in self._replies:
            self._replies[reply][1].append(call)
            self._share_tokens(reply)
        if call.kind == "skill":
            self.primitive("skill", call.target)
        elif call.kind == "read" or (call.kind == "shell" and "SKILL.md" in call.target):
            self._note_file(call)
        return call

    def place(self, call: ToolCall, folder: str) -> None:
        """Keep the folder that a command ran in, unless it is the session's."""
        call.inputs.pop("cwd", None)
        own = self.head.cwd or ""
        if folder == own:
            return
        if folder and not re.match(_ABSOLUTE, folder):
            folder = posixpath.normpath(posixpath.join(own, folder))
        if folder and folder.replace("\\", "/").rstrip("/") != own.replace("\\", "/").rstrip("/"):
            call.inputs["cwd"] = excerpt.opening(folder, PROMPT_LIMIT)

    def _note_file(self, call: ToolCall) -> None:
        """A rule is used by reading it, and so is a skill where the agent has no tool for it."""
        if ".md" in call.target and (match := re.search(_PRIMITIVE_FILE, call.target)):
            if match[2] and call.kind == "read":
                self.uses("rule", match[2])
            elif match[1] and self.head.agent in ("codex", "cursor"):
                self.uses("skill", match[1])

    def answer(self, call_id: str = "") -> ToolCall | None:
        """The call that a result belongs to: the one with its id, else the oldest still waiting."""
        if call_id not in self._waiting:
            call_id = "" if call_id else next(iter(self._waiting), "")
        if not (calls := self._waiting.get(call_id)):
            return None
        call = calls.pop(0)
        if not calls:
            del self._waiting[call_id]
        call.result_line = self.line
        if self.at is not None and call.at is not None and self.at >= call.at:
            call.seconds = round(self.at - call.at, 3)
        return call

    def stop_waiting(self, call_id: str = "") -> None:
        """Calls with this id, or else those without ids, will get no result of their own."""
        self._waiting.pop(call_id, None)

    def skill_failed(self, call: ToolCall) -> None:
        for event in reversed(self._events):
            if type(event) is Primitive and (event.kind, event.name) == ("skill", call.target):
                event.error = call.output
                return

    def open_reply(self, reply: str) -> None:
        """Begin a reply whose tokens are told only after its calls."""
        if reply not in self._replies:
            self.usage(reply, 0, 0, 0, 0)

    def usage(self, reply: str, *counts: int) -> None:
        """A reply's input, output, cache-read and cache-write tokens. The largest output wins."""
        known = self._replies.get(reply)
        if known and counts[1] <= self._usage[known[0] + 2]:
            return
        if min(counts) < 0 or max(counts) > _MOST_TOKENS:
            return
        if known is None:
            self._replies[reply] = (len(self._usage), [])
            self._usage.extend((len(self._marks), *counts))
        else:
            self._usage[known[0] + 1 : known[0] + USAGE_WIDTH] = array("q", counts)
            self._share_tokens(reply)

    def _share_tokens(self, reply: str) -> None:
        start, calls = self._replies[reply]
        fresh, output, cached, written = self._usage[start + 1 : start + USAGE_WIDTH]
        for call in calls[-50:]:
            call.tokens = output // len(calls) or None
        if calls and (context := fresh + cached + written):
            calls[0].context, calls[0].cached = context, cached

    def held(self) -> list[object]:
        """What the digest's body will hold: the packed events, and then each of the others."""
        return [self._packed, *self._events]

    def finish(self, key: str = "", version: str = "", bookmark: bytes = b"") -> Digest | None:
        """The digest, or None where nothing was asked and nothing done, for all we can read."""
        head = self.head
        head.version = excerpt.opening(head.version, _VERSION_LIMIT)
        if not (self.answered or self.asked):
            if head.unknown_records > head.records / 2:
                writer = blindness.writer(head.agent, head.version)
                raise NotUnderstoodError(f"most of its records are of no kind known from {writer}")
            return None
        if "\0" in f"{head.cwd}{head.root}":  # no system call takes such a name
            head.cwd = head.root = None
        if not head.task:
            head.task = next((e.text for e in reversed(self._events) if type(e) is Prompt), "")
        head.title = shorten(excerpt.opening(head.title.strip() or head.task, 400), TITLE_LIMIT)
        head.branch = head.branch and excerpt.opening(head.branch, TITLE_LIMIT)
        head.counts.include(self._events)
        head.tokens = digest.total_tokens(self._usage)
        head.marks = self._marks.tobytes()
        usage = self._usage.tobytes()
        body = msgspec.msgpack.encode(Body(self._packed, self._events, usage, bookmark))
        head.checksum = crc32(body)
        self._packed, self._events = [], []
        return Digest(key, version, head, body)
