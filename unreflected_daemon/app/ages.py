"""When an instruction last changed: by git, else by its file."""

from __future__ import annotations

import functools
import os
import re

from unreflected_daemon.advice.instructions import Instruction
from unreflected_daemon.agents.workspace import Document
from unreflected_daemon.support.repository import git

_ENTRY = re.compile(r"^([0-9a-f]{40,64}) \d+ (\d+) (\d+)$|^committer-time (\d+)$", re.M)


@functools.lru_cache(maxsize=64)
def _committed(document: Document) -> dict[int, float]:
    """The time of each line's commit. Moving or indenting a line does not make it new."""
    folder, name = os.path.split(os.path.realpath(document.path))
    blame = git(folder, "blame", "--incremental", "--no-textconv", "-w", "-M", "--", name)
    commits: dict[int, str] = {}
    times: dict[str, float] = {}
    commit = ""
    for found in _ENTRY.finditer(blame or ""):
        if found[1]:
            commit, first = found[1], int(found[2])
            commits.update(dict.fromkeys(range(first, first + int(found[3])), commit))
        elif commit.strip("0"):  # all zeros stands for what is not committed
            times[commit] = float(found[4])
    return {line: times[commit] for line, commit in commits.items() if commit in times}


def written(instruction: Instruction) -> float | None:
    document = instruction.document
    lines = range(instruction.line, instruction.last_line + 1)
    try:
        return max(map(_committed(document).__getitem__, lines))
    except KeyError:
        return document.modified


def last_changed(document: Document) -> float | None:
    return written(Instruction(document, 1, document.text.rstrip("\n")))
