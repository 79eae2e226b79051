"""Finds the sources: a project's own history first, else the user's, or those in a given place."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from unreflected_daemon.sessions.readers import READERS, jsonl, unsupported
from unreflected_daemon.sessions.readers.base import Reader, Source, as_text, files_under
from unreflected_daemon.support import files
from unreflected_daemon.support.errors import Notice, UserError, cause

_ENDINGS = (".jsonl", ".ndjson", ".json", ".txt", ".md", ".db", ".vscdb", ".zst")
_ALWAYS_HISTORY = (".jsonl", ".vscdb")
_START = 1 << 16
_UNKNOWN = (
    "is not a transcript of Claude Code, Cursor, OpenCode, Codex or madz; "
    "other agents are not supported"
)

Known = Mapping[str, str]  # the agent of each file that has been read before


class Found(NamedTuple):
    sources: list[Source]
    searched: list[str]
    warnings: list[Notice]
    local_agents: set[str]  # those whose history in the project stands in for the user's


def history_places() -> list[str]:
    """The folders and files where agents keep this user's history. They need not exist."""
    return [place for reader in READERS.values() for place in reader.places()]


def _start_of(path: str) -> bytes:
    """A file's first bytes, as UTF-8. Raises `OSError`."""
    mode = os.stat(path).st_mode
    if not stat.S_ISREG(mode) and not stat.S_ISDIR(mode):
        raise OSError("is not a regular file")
    with open(path, "rb") as file:
        start = file.read(_START)
    is_utf8 = files.sniff_encoding(start) == (b"", "utf-8")
    return start if is_utf8 else files.decode(start, "replace").encode()


def first_cwd(path: str) -> str | None:
    try:
        start = _start_of(path)
    except OSError:
        return None
    found = re.search(rb'"cwd"\s*:\s*("(?:[^"\\]|\\.)+")', start)
    cwd = as_text(jsonl.loads(found[1])) if found else None
    # A lost folder may yet be placed by its repository's address, which takes a full read.
    return None if cwd and b'"repository_url"' in start and not os.path.exists(cwd) else cwd


def _recognised(
    paths: Iterable[str], known: Known, warnings: list[Notice], *, named: bool
) -> list[Source]:
    sources = []
    for path in paths:
        if path in known:
            sources.append(READERS[known[path]].source_at(path))
            continue
        try:
            start = _start_of(path)
        except OSError as error:
            warnings.append(Notice("source_unreadable", path, f"not read: {cause(error)}"))
            continue
        if other := unsupported.agent_of(start):
            message = f"is a transcript of {other}, which is not supported"
            warnings.append(Notice("source_not_understood", path, message))
        elif reader := next((r for r in READERS.values() if r.recognises(path, start)), None):
            sources.append(reader.source_at(path))
        elif start.strip() and path.lower().endswith(".jsonl") and len(start) >= _START:
            sources.append(READERS["claude"].source_at(path))  # its first line is too long to tell
        elif start.strip() and (named or path.lower().endswith(_ALWAYS_HISTORY)):
            warnings.append(Notice("source_not_understood", path, _UNKNOWN))
    return sources


def _in_place(place: str, known: Known, found: Found) -> list[Source]:
    os.stat(place)
    named = not os.path.isdir(place)
    paths = [place] if named else list(files_under(place, _ENDINGS))
    if named:
        paths += files_under(os.path.join(os.path.splitext(place)[0], "subagents"), (".jsonl",))
    warnings: list[Notice] = []
    sources = _recognised(paths, known, warnings, named=named)
    if named and warnings and not sources:
        raise UserError(str(warnings[0]))
    found.searched.append(place)
    found.warnings.extend(warnings)
    return sources


def in_places(places: Iterable[str], known: Known) -> Found:
    """The transcripts in these files and folders, of whatever format, each once."""
    found = Found([], [], [], set())
    by_path = {each.path: each for place in places for each in _in_place(place, known, found)}
    return found._replace(sources=list(by_path.values()))


def _local(reader: Reader, project: str, found: Found) -> list[Source]:
    sources: list[Source] = []
    for relative in reader.LOCAL:
        folder = os.path.join(project, *relative.split("/"))
        if folder in reader.places():
            continue  # the project is the home folder
        found.searched.append(folder)
        if reader.AGENT in ("claude", "madz"):
            sources += reader.find(folder)
        else:
            sources += _recognised(files_under(folder, _ENDINGS), {}, found.warnings, named=False)
    return sources


def _has_content(source: Source) -> bool:
    return os.path.isfile(source.path) and os.path.getsize(source.path) > 0


def _has_marker(reader: Reader, project: str | None) -> bool:
    marks = (relative.partition("/")[0] for relative in reader.LOCAL)
    return project is not None and any(os.path.isdir(os.path.join(project, m)) for m in marks)


def _configured(places: Iterable[str], known: Known, found: Found) -> None:
    """Add what `sessions.sources` names. A folder that is away, such as a disk, is a warning."""
    seen = {source.path for source in found.sources}
    for place in places:
        try:
            sources = _in_place(place, known, found)
        except (OSError, UserError) as error:
            found.searched.append(place)
            reason = cause(error).removeprefix(f"{place}: ")
            found.warnings.append(Notice("source_unreadable", place, f"not read: {reason}"))
            continue
        found.sources.extend(source for source in sources if source.path not in seen)
        seen.update(source.path for source in sources)


def discover(
    project: str | None, folders: list[str], also: Iterable[str] = (), known: Known | None = None
) -> Found:
    """Every agent's sources for `project`, or for all, and those in the places `also` named.

    History that is kept inside a project is looked for in `folders`.
    Agents whose marker folder the project has come first, which is the order shown to the user.
    """
    found = Found([], [], [], set())
    for reader in sorted(READERS.values(), key=lambda each: not _has_marker(each, project)):
        local = [
            source._replace(home=project or folder)
            for folder in folders
            for source in _local(reader, folder, found)
        ]
        found.sources.extend(local)
        if project is not None and any(map(_has_content, local)):
            found.local_agents.add(reader.AGENT)
            continue
        for place in reader.places():
            found.searched.append(place)
            found.sources.extend(reader.find(place))
    _configured(also, known or {}, found)
    return found
