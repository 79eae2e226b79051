"""What every reader is given, and what it must offer."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any, NamedTuple, Protocol

from unreflected_daemon.sessions import blindness
from unreflected_daemon.sessions.digest import Digest
from unreflected_daemon.sessions.model import Agent
from unreflected_daemon.support.errors import Notice
from unreflected_daemon.support.text import listing, plural

SQLITE_SIGNATURE = b"SQLite format 3\0"
_EARLIEST, _LATEST = 86400, 32e9  # the years 1970 to 2984
_SKIPPED_FOLDERS = ("node_modules", ".git", "tool-results")


class Source(NamedTuple):
    """A file or database that holds sessions."""

    path: str
    agent: Agent
    slug: str | None = None  # the agent's name for the project's folder
    lead: str | None = None  # a file whose first `cwd` places the whole source
    companions: tuple[str, ...] = ()  # files whose change is a change of the source
    home: str | None = None  # the project in whose own folder it was found


class Reading:
    """One pass over one source, and what had to be skipped in it."""

    def __init__(self, source: Source, versions: Mapping[str, str] | None = None) -> None:
        self.source = source
        self.path = source.path
        self.present: set[str] = set()
        self._versions = versions or {}
        self.moved_on = ""  # what shows that the source's format is newer than we know
        self.skipped: dict[str, tuple[int, str]] = {}
        # For a file of lines: the bytes and lines read so far. No offset: it cannot be resumed.
        self.offset = self.line = 0
        self.may_grow, self.earlier = False, b""  # the body of its digest, from before it grew

    def changed(self, key: str, version: str) -> bool:
        """Whether one of a database's sessions differs from its stored digest."""
        self.present.add(key)
        return self._versions.get(key) != version

    def skip(self, what: str, place: str) -> None:
        count, first = self.skipped.get(what, (0, place))
        self.skipped[what] = (count + 1, first)

    def notice(self) -> Notice | None:
        if self.moved_on:
            return Notice(blindness.CODE, self.path, self.moved_on)
        if not self.skipped:
            return None
        parts = [
            f"{plural(count, what)} ({'first: ' if count > 1 else ''}{place})"
            for what, (count, place) in self.skipped.items()
        ]
        return Notice("source_partly_read", self.path, f"skipped {listing(parts)}; read the rest")


class Reader(Protocol):
    """A module that reads one agent's history."""

    AGENT: Agent
    LOCAL: tuple[str, ...]  # where a project may hold history of its own

    def places(self) -> list[str]:
        """The files and folders where the agent keeps this user's history."""

    def find(self, place: str) -> Iterable[Source]:
        """The sources in one of those places, known by their names alone."""

    def recognises(self, path: str, start: bytes) -> bool:
        """Whether its name and first bytes show a file from anywhere to be this agent's."""

    def source_at(self, path: str) -> Source:
        """Describe a file that it recognises."""

    def read(self, reading: Reading) -> Iterable[Digest | None]:
        """Raises `OSError`, `sqlite3.Error` or `NotUnderstoodError` where nothing more reads."""


def from_environment(name: str, default: str) -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get(name) or default))


def files_under(folder: str, endings: tuple[str, ...]) -> Iterator[str]:
    """Files by ending, in order. A folder that cannot be listed is yielded, and fails when read."""
    pending, linked = [folder], set()
    while pending:
        try:
            with os.scandir(current := pending.pop()) as scan:
                entries = sorted(scan, key=lambda entry: entry.name)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            yield current
            continue
        for entry in entries:
            if entry.is_symlink() and os.path.isdir(entry.path):
                target = os.path.realpath(entry.path)
                if current == folder and target not in linked and not folder.startswith(target):
                    linked.add(target)
                    pending.append(entry.path)
            elif entry.is_dir(follow_symlinks=False):
                if entry.name not in _SKIPPED_FOLDERS:
                    pending.append(entry.path)
            elif entry.name.lower().endswith(endings) and not entry.name.startswith("._"):
                yield entry.path


def folders_in(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as scan:
            return sorted(entry.path for entry in scan if entry.is_dir())
    except OSError:
        return []


def stem(path: str) -> str:
    """A file's name without its ending, as text that can be stored."""
    return os.path.splitext(os.path.basename(path))[0].encode(errors="replace").decode()


def moment(value: object) -> float | None:
    """Seconds since the epoch, from seconds, milliseconds or a date in words of any usual form."""
    if type(value) is str:
        try:
            seconds = datetime.fromisoformat(value).timestamp()
        except (ValueError, OverflowError, OSError):
            return _respelt_moment(value.strip())
    elif isinstance(value, int | float) and _EARLIEST < value < _LATEST * 1000:
        seconds = value / 1000 if value > _LATEST else value
    else:
        return None
    return seconds if _EARLIEST < seconds < _LATEST else None


def _respelt_moment(text: str) -> float | None:
    if re.fullmatch(r"[0-9]{9,13}(\.[0-9]+)?", text):
        return moment(float(text))
    pattern = r"(\d{4})[-/](\d\d?)[-/](\d\d?)[T ](\d\d?)[-:](\d\d)(?:[-:](\d\d)(?:[-.](\d+))?)?(.*)"
    try:
        if match := re.fullmatch(pattern, text.upper()):
            date = "{:0>4}-{:0>2}-{:0>2}T{:0>2}:{}:{:0>2}.{}".format(*match.groups("0")[:7])
            zone = re.sub(r"(?:UTC|GMT)(?=.)", "", match[8].strip())
            parsed = datetime.fromisoformat(date + ("Z" if zone in ("UTC", "GMT") else zone))
        else:
            from email.utils import parsedate_to_datetime

            parsed = parsedate_to_datetime(text)
        return moment(parsed.timestamp())
    except (ValueError, OverflowError, OSError):
        return None


def as_text(value: object) -> str:
    return value if type(value) is str else ""


def as_dict(value: object) -> dict[str, Any]:
    return value if type(value) is dict else {}


def as_list(value: object) -> list[Any]:
    return value if type(value) is list else []


def as_count(value: object) -> int:
    return value if type(value) is int and abs(value) < 2**62 else 0


def as_exit_code(value: object) -> int | None:
    """However it is spelt. What is no number must not pass for 0, which says that all went well."""
    spelt = re.fullmatch(r"(-?[0-9]{1,10})(?:\.0)?", str(value))
    return int(spelt[1]) if spelt else None


def text_of(content: object) -> str:
    """The text of a message's content: a string, one block, or a list of blocks."""
    if type(content) is str:
        return content
    blocks = content if type(content) is list else [content]
    texts = (
        block if type(block) is str else as_dict(block).get("text") or as_dict(block).get("content")
        for block in blocks
    )
    return "\n".join(text for text in texts if type(text) is str)
