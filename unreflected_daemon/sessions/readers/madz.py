"""madz: one Markdown file for each session, with frontmatter and a JSON array of messages."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from typing import Any

from unreflected_daemon.sessions import assemble, loading
from unreflected_daemon.sessions.builder import Builder
from unreflected_daemon.sessions.digest import Digest
from unreflected_daemon.sessions.model import Agent, Session
from unreflected_daemon.sessions.readers import jsonl
from unreflected_daemon.sessions.readers.base import (
    Reading,
    Source,
    as_dict,
    as_text,
    files_under,
    moment,
    stem,
    text_of,
)
from unreflected_daemon.support import files
from unreflected_daemon.support.errors import Notice, cause

AGENT: Agent = "madz"
LOCAL: tuple[str, ...] = ("memory/sessions", "memory/conversations")
_SIZE_LIMIT = 100 * files.MB
_FRONTMATTER = r"(?s)\s*---[ \t]*\n(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
# The fields are flat scalars. A YAML parser would refuse the whole file for one bad title.
_FIELD = r"""(?m)^[ \t]*["']?(\w+)["']?[ \t]*:[ \t]*(?:"(.*)"|'(.*)'|([^#\n]*))"""
_NIGHTLY_JOB = r"(?i)run the [\w -]{1,40} skill\.?|(?:run )?/reflection"


def places() -> list[str]:
    return []


def find(place: str) -> Iterator[Source]:
    return map(source_at, files_under(place, (".md",)))


def recognises(path: str, start: bytes) -> bool:
    return start.lstrip().startswith(b"---") and b"startedat" in start.lower()


def source_at(path: str) -> Source:
    return Source(path, AGENT)


def _messages(body: str, line: int, reading: Reading) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each message with its line, as far as the array can be read."""
    opening = re.search(r"(?m)^[ \t]*\[\s*(?=[{\]]|\Z)", body) or re.search(r"\[\s*", body)
    if opening is None:
        if body.strip():
            reading.skip("unreadable body", f"line {line}")
        return
    decoder, position, counted = json.JSONDecoder(strict=False), opening.end(), 0
    while not body.startswith("]", position):
        line += body.count("\n", counted, position)
        counted = position
        try:
            message, end = decoder.raw_decode(body, position)
        except (ValueError, RecursionError):
            reading.skip("cut-off ending", f"line {line}")
            return
        content = body.find('"content"', position, end)
        if "\\ud" in body[position:end].lower():
            message = jsonl.loads(body[position:end])
        yield line + body.count("\n", position, max(content, position)), as_dict(message)
        following = re.compile(r"[^\s,]").search(body, end)
        position = following.start() if following else len(body)


def read(reading: Reading) -> Iterator[Digest | None]:
    text = files.read_text(reading.path, _SIZE_LIMIT)
    if (front := re.match(_FRONTMATTER, text)) is None:
        return
    fields = {
        key.lower().replace("_", ""): "".join(value).strip()
        for key, *value in re.findall(_FIELD, front[1])
    }
    if (started := moment(fields.get("startedat"))) is None:
        return
    name = fields.get("threadid") or fields.get("sessionid") or "unsaved"
    out = Builder(AGENT, stem(reading.path) if name == "unsaved" else name)
    for line, message in _messages(text[front.end() :], front[0].count("\n") + 1, reading):
        out.move_to(line, moment(message.get("timestamp")))
        role, said = as_text(message.get("role")).lower(), text_of(message.get("content")).strip()
        if role == "assistant":
            out.reply(said)
        elif role in ("user", "human"):
            if not out.head.task and re.fullmatch(_NIGHTLY_JOB, said):
                out.head.automated = True
                out.request(said)
            elif out.prompt(said):
                out.head.automated = False
    head = out.head
    head.started_at = started
    head.ended_at = max(started, head.ended_at or 0, moment(fields.get("endedat")) or 0)
    folder = os.path.dirname(os.path.dirname(reading.path))
    if os.path.basename(folder) == "memory":
        head.cwd = head.root = os.path.dirname(folder).encode(errors="replace").decode()
    yield out.finish(str(started))


def read_sessions_folder(folder: str) -> tuple[list[Session], list[Notice]]:
    """The sessions in a folder, newest first, read without the store.

    A file without a valid `startedAt` or without a message is left out.
    """
    entries, notices, bodies = [], [], {}
    for source in find(os.path.abspath(folder)):
        reading = Reading(source)
        try:
            for digest in filter(None, read(reading)):
                entries.append(assemble.Entry(source.path, digest.key, digest.head))
                bodies[source.path] = digest.body
        except OSError as error:
            notices.append(Notice("source_unreadable", source.path, f"not read: {cause(error)}"))
        if notice := reading.notice():
            notices.append(notice)

    def body(entry: assemble.Entry) -> bytes:
        return bodies[entry.path]

    summaries = assemble.summarise(entries, lambda entry: entry.head.root, body)
    return [loading.session(summary, body) for summary in summaries], notices
