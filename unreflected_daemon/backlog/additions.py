"""Which lines a log has gained since it was marked.

The state file belongs to the project and to other tools, so this is kept in our data folder: for
each project, a file with a checksum of every line of every marked log, and none of their text.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence

from unreflected_daemon.backlog.names import by_owner
from unreflected_daemon.support import files, paths, stored
from unreflected_daemon.support.errors import Notice, UserError

_SHAPE = {"project": str, "logs": {str: str}}


def remember(project: str, texts: Mapping[str, str]) -> list[str]:
    """Record these logs as gone through, and return those that had gained lines."""
    grown = []
    for owner, names in by_owner(project, texts).items():
        now = {own_name: _checksums(texts[name]) for own_name, name in names.items()}
        before = _update(owner, now, overwrite=True)
        grown += [names[name] for name in now if name in before and _added(before[name], now[name])]
    return grown


def added_lines(
    project: str, texts: Mapping[str, str]
) -> tuple[dict[str, list[int]], list[Notice]]:
    """Of these marked logs, those that have new lines, with the lines' numbers from 1.

    A log that another tool or an earlier release marked is taken as it is first seen.
    """
    added: dict[str, list[int]] = {}
    warnings = []
    for owner, names in by_owner(project, texts).items():
        try:
            before = _load(owner)
        except stored.Unusable as error:
            message = f"{error.reason}; text that was added to marked logs may be missed"
            warnings.append(Notice("marked_logs_unusable", error.path, message))
            before = {}
        now = {own_name: _checksums(texts[name]) for own_name, name in names.items()}
        if now.keys() - before.keys():
            _update(owner, now, overwrite=False)
        added |= {names[name]: _added(before[name], now[name]) for name in now if name in before}
    return {name: numbers for name, numbers in added.items() if numbers}, warnings


def store_file(project: str) -> str:
    digest = hashlib.sha256(os.fsencode(os.path.realpath(project))).hexdigest()
    return os.path.join(paths.data_dir(), "marked", f"{digest[:16]}.json")


def _load(project: str) -> dict[str, str]:
    document = stored.load(store_file(project), _SHAPE)
    return dict(document["logs"]) if document else {}


def _update(project: str, now: dict[str, str], *, overwrite: bool) -> dict[str, str]:
    """Returns what was stored before. A failure only means that lines are offered again."""
    before: dict[str, str] = {}
    lock = files.locked(os.path.join(paths.state_dir(), "marked.lock"))
    with contextlib.suppress(OSError, UserError), lock:
        try:
            before = _load(project)
        except stored.TooNew:
            return {}
        except stored.Unusable:
            pass
        logs = before | now if overwrite else now | before
        if logs != before:
            stored.save(store_file(project), {"project": project, "logs": logs})
    return before


def _checksums(text: str) -> str:
    """One word for each line, whatever its spacing; an empty word for a blank line."""
    lines = (" ".join(line.split()).encode() for line in text.split("\n"))
    return ",".join(f"{zlib.crc32(line):x}" if line else "" for line in lines)


def _added(before: str, now: str) -> list[int]:
    """Lines that only moved are not new. Where a line repeats, its neighbours say which is."""
    if before == now:
        return []
    old, new = before.split(","), now.split(",")
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    left, numbers = Counter(old[head : len(old) - tail]), []
    for number, line in enumerate(new[head : len(new) - tail], head + 1):
        left[line] -= 1
        if line and left[line] < 0:
            numbers.append(number)
    return numbers


def _shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(one), len(other)))
