"""Sorts the instruction files into those that an agent starts with, loads later or never sees."""

from __future__ import annotations

import os
from typing import NamedTuple

from msgspec.structs import replace

from unreflected_daemon.agents.disk import Disk, Source
from unreflected_daemon.agents.protocol import Agent
from unreflected_daemon.agents.registry import AGENTS
from unreflected_daemon.agents.workspace import Aside, Document
from unreflected_daemon.support import paths
from unreflected_daemon.support.agent_folders import agent_home

_PRECEDENCE = ("start", "demand", "never")


class Loaded(NamedTuple):
    instructions: tuple[Document, ...]
    on_demand: tuple[Aside, ...]
    unloaded: tuple[Aside, ...]
    room: int | None


def _sources(agent: Agent, disk: Disk) -> list[Source]:
    """Also the project's files for other agents. A file with two names counts once."""
    found = sorted(agent.instructions(disk), key=lambda source: _PRECEDENCE.index(source.when))
    found += [
        Source(source.path, "never", f"{agent.TITLE} does not read this file")
        for other in AGENTS.values()
        if other is not agent
        for source in other.instructions(disk)
        if disk.project and paths.is_within(source.path, disk.project)
    ]
    distinct: dict[object, Source] = {}
    for source in found:
        distinct.setdefault(_identity(source.path), source)
    return list(distinct.values())


def _identity(path: str) -> object:
    try:
        info = os.stat(path)
    except OSError:
        return path
    return info.st_dev, info.st_ino


def load(agent: Agent, disk: Disk) -> Loaded:
    instructions: list[Document] = []
    asides: dict[str, list[Aside]] = {"demand": [], "never": []}
    room = None
    for source in _sources(agent, disk):
        if not (document := disk.read(source.path)):
            continue
        if source.when != "start":
            asides[source.when].append(Aside(document, source.reason))
            continue
        if source.limit is not None:
            room = source.limit - os.path.getsize(source.path)
            if room < 0:
                text = _opening(document, source.limit)
                asides["never"].append(Aside(document, source.reason, text.count("\n") + 1))
                document = replace(document, text=text)
        instructions.append(document)
    return Loaded(tuple(instructions), tuple(asides["demand"]), tuple(asides["never"]), room)


def _opening(document: Document, size: int) -> str:
    """The whole lines within that many bytes of the file as it is saved."""
    with open(document.path, "rb") as file:
        lines = file.read(size).count(b"\n")
    return "".join(line + "\n" for line in document.text.split("\n")[:lines])


def is_set_up(agent: Agent) -> bool:
    return os.path.isdir(agent_home(agent.NAME))


def hidden_by(path: str, agent: Agent, disk: Disk) -> list[str]:
    """The files that the agent would no longer load if this one were made."""
    before, after = (
        [source.path for source in agent.instructions(each) if source.when == "start"]
        for each in (disk, disk.supposing(path))
    )
    return [each for each in before if each not in after]
