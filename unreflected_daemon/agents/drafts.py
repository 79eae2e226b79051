"""What a detector proposes, before it is written for one agent and one project."""

from __future__ import annotations

import re

from msgspec import Struct


class Note(Struct, frozen=True, kw_only=True):
    """A sentence for the agent's instructions."""

    text: str
    topic: str  # words that pick the section it belongs in
    why: str
    # The instructions already say it if one line holds all the terms of any of these.
    said_by: tuple[tuple[str, ...], ...] = ()
    against: str = ""  # what it warns of; instructions that name this may be the cause
    personal: bool = False  # true of this machine, not of the project
    globs: tuple[str, ...] = ()  # it applies to these files only


class Procedure(Struct, frozen=True, kw_only=True):
    """A skill, which the agent picks up by itself, or a command, which the user calls."""

    name: str
    description: str
    steps: tuple[str, ...]
    why: str
    command: bool = False


class Guard(Struct, frozen=True, kw_only=True):
    """A hook that refuses a shell command and says what to run instead."""

    name: str
    pattern: str
    message: str


class Check(Struct, frozen=True, kw_only=True):
    """A hook that runs a command whenever the agent is about to finish with changed files."""

    name: str
    command: str


class CodeChange(Struct, frozen=True, kw_only=True):
    """A change to the project that can be described but not made for the user."""

    path: str  # relative to the project
    text: str
    why: str


Plan = Note | Procedure | Guard | Check | CodeChange


def check_plans(name: str, command: str) -> tuple[Check, ...]:
    """A hook runs its command unattended, so only a plain one, with no shell syntax, will do."""
    is_plain = re.fullmatch(r"[\w ./:=,@+-]+", command)
    return (Check(name=name, command=command),) if is_plain else ()
