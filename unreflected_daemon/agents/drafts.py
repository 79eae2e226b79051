"""What is proposed, before it is written for one agent and one project."""

from __future__ import annotations

from msgspec import Struct


class Note(Struct, frozen=True):
    """A sentence for the agent's instructions."""

    text: str
    topic: str  # a few words that pick the section it belongs in
    why: str
    personal: bool = False  # true of this machine, not of the project
    globs: tuple[str, ...] = ()  # it applies to these files only
    folder: str = ""  # the subproject in which its commands run, relative to the root
    path: str = ""  # if given, `text` goes into this file as it stands, and `topic` is its heading


class Mend(Struct, frozen=True):
    """The instruction `old` becomes `text`, or goes if that is None."""

    path: str  # absolute, or relative to the root
    line: int  # from 1; of several copies of `old`, the one nearest to this line is meant
    old: str  # as it stands in the file: part of a line, a line or several
    text: str | None
    why: str


class Procedure(Struct, frozen=True):
    """A skill, which the agent picks up by itself, or a command, which the user calls."""

    name: str
    description: str
    steps: tuple[str, ...]
    why: str
    command: bool = False
    body: str = ""  # Markdown, in place of `steps`


class Guard(Struct, frozen=True, kw_only=True):
    """A hook that refuses a simple command and says what to run instead. Words are unquoted."""

    name: str
    starts: tuple[str, ...]  # its first words, after any VAR=value
    having: tuple[str, ...] = ()  # further words that it must all have, in any order
    message: str


class Check(Struct, frozen=True):
    """A hook that runs a command whenever the agent is about to finish with changed files."""

    name: str
    command: str  # may open with VAR=value
    folder: str = ""  # where it runs, relative to the root


class CodeChange(Struct, frozen=True):
    """A change to the project that can be described but not made for the user."""

    path: str  # relative to the root
    text: str
    why: str


Draft = Note | Mend | Procedure | Guard | Check | CodeChange
