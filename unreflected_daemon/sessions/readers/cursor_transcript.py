"""Cursor's agent transcripts. They name no folder, and seldom hold a tool's result."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from unreflected_daemon.sessions import outcomes, projects
from unreflected_daemon.sessions.builder import Builder
from unreflected_daemon.sessions.digest import Digest, NotUnderstoodError
from unreflected_daemon.sessions.readers import jsonl
from unreflected_daemon.sessions.readers.base import (
    Reading,
    as_dict,
    as_list,
    as_text,
    moment,
    stem,
    text_of,
)

_MARKER = r"(user:|assistant:|A:)(?: |$)|(\[Tool call\]|\[Tool result\]|\[Thinking\]) ?"
_TIMESTAMP = (
    r"<timestamp>\w+, (\w+ \d+, \d{4}), (\d\d?):(\d\d)\s([AP]M) "
    r"\(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)"
)
# What Cursor sends as a query when a background task ends, or a button is pressed. A plan's title
# may come first.
_HARNESS = (
    "Briefly inform the user about the task result",
    "Execute the selected diff-tab",
    "Implement the plan as specified",
)
_MOST_LINES = 5000  # of one section


def _stamped(text: str) -> float | None:
    """The time in `<timestamp>Monday, Jul 27, 2026, 4:34 PM (UTC-4)</timestamp>`."""
    if (stamp := re.search(_TIMESTAMP, text)) is None:
        return None
    date, hour, minute, half, sign, hours, minutes = stamp.groups("0")
    clock = f"{int(hour) % 12 + 12 * (half == 'PM')}:{minute}"
    return moment(
        f"{date.replace(',', '')} {clock} {sign.strip('0') or '+'}{hours:0>2}{minutes:0>2}"
    )


def said(out: Builder, text: str) -> None:
    """A message in the user's role. What was typed is wrapped in context from the harness."""
    out.stop_waiting()
    out.move_to(out.line, _stamped(text) or out.at)
    text = out.without_hints(text)
    for command in re.findall(r"--- Cursor Command: (\S+) ---", text):
        out.primitive("command", command)
    if query := re.search(r"(?s)<user_query>\s*(.*?)(?:</user_query>|\Z)", text):
        text = query[1]
    elif re.match(r"\s*<[a-z_]+>", text := re.sub(r"<timestamp>.*?</timestamp>", "", text)):
        return
    if out.subagent or any(line.startswith(_HARNESS) for line in text.strip().split("\n", 3)[:3]):
        out.request(text)
    else:
        out.prompt(text)


class _Transcript:
    def __init__(self, reading: Reading) -> None:
        parent, nested, _ = reading.path.rpartition(f"{os.sep}subagents{os.sep}")
        self.out = Builder("cursor", stem(parent + ".jsonl" if nested else reading.path))
        self.out.head.subagent = self.out.subagent = bool(nested)
        self.out.head.detail = 1
        self._slug = reading.source.slug and projects.slug(reading.source.slug)

    def call(self, name: str, arguments: object) -> None:
        self.out.call(name, arguments)
        given = as_dict(arguments)
        path = as_text(given.get("path") or given.get("working_directory"))
        # The folder's name cannot be decoded, but a path in a call can be encoded and compared.
        while self._slug and not self.out.head.cwd and path != os.path.dirname(path):
            if os.path.isabs(path) and projects.slug(path) == self._slug:
                self.out.head.cwd = os.path.normpath(path)
            path = os.path.dirname(path[:4096])

    def result(self, text: str, failed: object = None) -> None:
        if (call := self.out.answer()) and text.strip():
            outcomes.settle(
                call, self.out.without_hints(text), None if failed is None else bool(failed)
            )

    def record(self, record: dict[str, Any]) -> bool:
        role, message = record.get("role") or record.get("type"), record.get("message")
        content = as_dict(message).get("content") or record.get("content") or message
        blocks = [{"text": b} if type(b) is str else as_dict(b) for b in as_list(content)]
        blocks = blocks or [{"text": text_of(content)}]
        text = "\n".join(as_text(block.get("text")) for block in blocks)
        if role == "turn_ended" and record.get("status") == "aborted":
            self.out.interrupt()
        elif role == "assistant":
            self.out.reply(text.replace("[REDACTED]", ""))  # Cursor's filler for hidden reasoning
        elif role == "user" and text.strip():
            said(self.out, text)
        for block in blocks:
            if block.get("type") == "tool_use":
                self.call(as_text(block.get("name")), block.get("input"))
            elif block.get("type") == "tool_result":
                self.result(text_of(block.get("content")), block.get("is_error"))
        return role in ("user", "assistant", "turn_ended")

    def section(self, marker: str, lines: list[str]) -> None:
        if marker == "user:":
            said(self.out, "\n".join(lines))
        elif marker == "[Tool call]":
            self.call(lines[0].strip(), _arguments(lines[1:]))
        elif marker == "[Tool result]":
            # Its body, if any, ends at the first blank line, where the agent goes on speaking.
            body, _, speech = "\n".join(["", *lines[1:]]).partition("\n\n")
            self.result(body)
            self.out.reply(speech)
        elif marker != "[Thinking]":
            self.out.reply("\n".join(lines))


def _arguments(lines: list[str]) -> dict[str, str]:
    arguments: dict[str, list[str]] = {}
    value: list[str] = []
    for line in lines:
        if (field := re.match(r"  (\w+): ?(.*)", line)) and field[1] not in arguments:
            value = arguments[field[1]] = [field[2]]
        else:
            value.append(line)
    return {name: "\n".join(value).rstrip("\n") for name, value in arguments.items()}


def _sections(reading: Reading) -> Iterator[tuple[int, str, list[str]]]:
    start, marker, lines = 0, "", [""]
    for number, data in enumerate(jsonl.lines(reading), 1):
        line = data.decode(errors="replace").rstrip("\r\n")
        if opened := re.match(_MARKER, line):
            if marker:
                yield start, marker, lines
            start, marker, lines = number, opened[1] or opened[2], [line[opened.end() :]]
        elif len(lines) < _MOST_LINES:
            lines.append(line)
    if marker:
        yield start, marker, lines
    elif "".join(lines).strip():
        raise NotUnderstoodError("it has no `user:` or `assistant:` line")


def read(reading: Reading) -> Digest | None:
    transcript = _Transcript(reading)
    if reading.path.lower().endswith(".txt"):
        for line, marker, lines in _sections(reading):
            transcript.out.move_to(line, None)
            transcript.section(marker, lines)
        return transcript.out.finish()
    known, line = False, 0
    for line, record in jsonl.records(reading, msgspec.json.Decoder(dict[str, Any])):
        transcript.out.move_to(line, moment(record.get("timestamp")))
        known |= transcript.record(record)
    if line and not known:
        raise NotUnderstoodError("none of its records is a message")
    return transcript.out.finish()
