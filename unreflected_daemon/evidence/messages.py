"""Ranks the lines of a failed call's output, by the table in `messages.toml`."""

from __future__ import annotations

import functools
import os
import re
import tomllib
from typing import NamedTuple

import msgspec

from unreflected_daemon.evidence.masking import GAP, essence
from unreflected_daemon.evidence.observation import About

_LINE_LENGTH = 400  # what the patterns can bear
_FEW_LINES = 3  # so short a complaint needs no known word, and is read in any language
_COMPLAINS = re.compile(r"(?i)\b(?:not?|cannot|must|missing|pending|above|exceeds|fail\w*)\b")
_RANKS: dict[About, int] = {
    "routine": 5,
    "slip": 5,
    "setup": 4,
    "service": 4,
    "rule": 4,
    "code": 3,
    "unknown": 2,
    "test": 2,
}


class Known(msgspec.Struct, frozen=True):
    about: About
    tool: str
    pattern: str
    example: str
    cues: tuple[str, ...] = ()
    means: str = ""
    label: str = ""
    personal: bool = False
    advice: str = ""


class Message(NamedTuple):
    line: str
    text: str  # the part of the line that names the cause
    rank: int  # 0 for a line in no known form
    about: About = "unknown"
    means: str = ""
    label: str = ""
    personal: bool = False
    advice: str = ""


@functools.cache
def table() -> tuple[Known, ...]:
    with open(os.path.join(os.path.dirname(__file__), "messages.toml"), "rb") as file:
        return msgspec.convert(tomllib.load(file), dict[str, tuple[Known, ...]])["messages"]


@functools.cache
def _cues() -> list[tuple[str, int]]:
    return [(cue, n) for n, known in enumerate(table()) for cue in known.cues or ("",)]


@functools.cache
def _compiled(number: int) -> re.Pattern[str]:
    return re.compile(table()[number].pattern)


def match(line: str) -> tuple[Known, re.Match[str]] | None:
    lower = line.lower()
    for number in dict.fromkeys([number for cue, number in _cues() if cue in lower]):
        if found := _compiled(number).search(line):
            return table()[number], found
    return None


@functools.lru_cache(maxsize=1 << 14)
def _read(line: str, following: str) -> Message | None:
    """`following` completes a line that ends in a colon."""
    if not any(map(str.isalpha, line)):
        return None
    if (matched := match(line)) is None:
        return Message(line, line, 0)
    known, found = matched
    if known.about == "nothing":
        return None
    groups = found.groupdict()
    text = essence(groups.get("message") or f"{line} {following}")
    label = groups.get("label") or known.label
    about = known.about
    return Message(
        line, text, _RANKS[about], about, known.means, label, known.personal, known.advice
    )


def messages_in(output: str) -> list[Message]:
    """The lines that may name a cause, the likeliest first."""
    lines = [line[:_LINE_LENGTH] for line in map(str.strip, output.split("\n"))]
    lines = [line for line in lines if line not in ("", GAP)]
    read = (
        _read(line, following if line.endswith(":") else "")
        for line, following in zip(lines, [*lines[1:], ""], strict=False)
    )
    return sorted(dict.fromkeys(filter(None, read)), key=lambda message: -message.rank)


def _complaints(messages: list[Message]) -> list[Message]:
    return [message for message in messages if _COMPLAINS.search(message.line)]


def likeliest(messages: list[Message]) -> list[Message]:
    """Those in a known form; failing that, a short complaint, or a long one's likeliest lines."""
    if known := [message for message in messages if message.rank]:
        return known
    guessed = messages if len(messages) <= _FEW_LINES else _complaints(messages)
    return [message._replace(text=essence(message.line)) for message in guessed]
