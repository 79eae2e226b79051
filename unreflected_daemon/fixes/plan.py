"""What applying a fix would write. Reads files, and changes none."""

from __future__ import annotations

import contextlib
import difflib
import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from unreflected_daemon.agents.changes import Fix
from unreflected_daemon.fixes import edits, guards
from unreflected_daemon.fixes.markdown import shared_start
from unreflected_daemon.fixes.model import Edit, Entry
from unreflected_daemon.support import paths
from unreflected_daemon.support.errors import Notice, UserError, cause
from unreflected_daemon.support.markdown import line_texts

_CONTEXT = 3  # lines


class Write(NamedTuple):
    edit: Edit
    old: bytes | None
    new: bytes | None  # None deletes the file


class Plan(NamedTuple):
    writes: list[Write]
    edits: list[Edit]  # those of the writes, and those already in place that the fix relies on
    warnings: list[Notice]


@contextlib.contextmanager
def about(path: str, advice: str = "") -> Iterator[None]:
    """Turn a refusal or a failure into a message that names the file."""
    try:
        yield
    except (OSError, ValueError) as error:
        raise UserError(f"{paths.with_tilde(path)}: {cause(error)}{advice}") from None


def plan_fix(fix: Fix, entry: Entry, in_place: Sequence[Edit]) -> Plan:
    """Raises `UserError` if any change is refused. `in_place` are the ledger's edits."""
    plan = Plan([], [], [])
    contents: dict[str, bytes] = {}
    # Settings come last, so that they never name a script that is not there yet.
    for change in sorted(fix.changes, key=lambda change: change.action == "merge"):
        if change.action == "manual":
            continue
        with about(change.path):
            target = guards.allowed_target(change, fix, entry)
            old = contents[target] if target in contents else edits.read(target)
            new = contents[target] = edits.changed(old, change)
        known = [*in_place, *plan.edits]
        earlier = [edit for edit in known if edit.target == target]
        if new == old:
            plan.edits.extend([e for e in earlier if edits.same_change(e, target, change)][-1:])
            continue
        edit = edits.record(change, target, old, new, earlier)
        edit = replace(edit, own_folders=tuple(_own_folders(target, known)))
        plan.edits.append(edit)
        plan.writes.append(Write(edit, old, new))
        plan.warnings.extend(guards.cautions(change, fix, entry, edits.as_text(new)))
    return plan


def _own_folders(target: str, known: list[Edit]) -> Iterator[str]:
    """The folders above the file that exist only for fixes, innermost first."""
    ours = {folder for edit in known for folder in edit.own_folders}
    folder = os.path.dirname(target)
    while folder in ours or not os.path.exists(folder):
        yield folder
        folder = os.path.dirname(folder)


def diff(write: Write) -> list[str]:
    """Only the part that differs is compared: `difflib` is slow on a long file."""
    name = paths.with_tilde(write.edit.change.path)
    old, new = line_texts(edits.as_text(write.old)), line_texts(edits.as_text(write.new))
    head = shared_start(old, new)
    tail = max(shared_start(old[head:][::-1], new[head:][::-1]) - _CONTEXT, 0)
    head = max(head - _CONTEXT, 0)
    lines = difflib.unified_diff(
        old[head : len(old) - tail],
        new[head : len(new) - tail],
        "/dev/null" if write.old is None else name,
        "/dev/null" if write.new is None else name,
        n=_CONTEXT,
        lineterm="",
    )
    return [
        re.sub(r"(?<=[-+])\d+", lambda at: str(int(at[0]) + head), line) if line[0] == "@" else line
        for line in lines
    ]
