"""Recording logs as reflected, or taking that back."""

from __future__ import annotations

import functools
import os
import time
from collections.abc import Iterable

from unreflected_daemon.backlog import additions, state
from unreflected_daemon.backlog.log_text import read_texts
from unreflected_daemon.backlog.names import by_owner, key_of, normal
from unreflected_daemon.support import files, json_text, paths
from unreflected_daemon.support.errors import UserError, cause
from unreflected_daemon.support.text import inert
from unreflected_daemon.support.times import iso

_ATTEMPTS = 20
_PROCESSED = ("processed",)


class _Overtaken(Exception):
    """A program that does not take our lock wrote the file after we read it."""


def mark_logs(project: str, names: Iterable[str], undo: bool = False) -> list[str]:
    """Mark the logs with these names, and return those that were not marked as they are now.

    Raises `UserError` for a state file that cannot be understood, and leaves that file alone.
    """
    wanted, changed = list(names), []
    for owner, given in by_owner(project, wanted).items():
        keys = {key_of(own_name): name for own_name, name in given.items()}
        state_file = os.path.join(owner, state.STATE_FILE)
        changed += [keys[key] for key in _mark(state_file, list(keys), undo)]
    if not undo:
        changed += additions.remember(project, read_texts(project, wanted)[0])
    return list(dict.fromkeys(changed))


def _mark(path: str, keys: list[str], undo: bool) -> list[str]:
    with files.locked(os.path.join(paths.state_dir(), "mark.lock")):
        for _ in range(_ATTEMPTS):
            try:
                return _rewrite(path, keys, undo)
            except _Overtaken:
                continue
    raise UserError(f"{inert(path)}: another program keeps rewriting it; try again")


def _rewrite(path: str, keys: list[str], undo: bool) -> list[str]:
    try:
        before = state.read_state(path)
        data = b"{}\n" if before is None else before
        processed = state.processed_keys(data)
    except (OSError, ValueError) as error:
        raise UserError(
            f"{inert(path)}: {cause(error)}. It was left as it is: repair or delete it, "
            "then mark again"
        ) from None
    changed = [key for key in keys if (normal(key) in processed) == undo]
    if not changed:
        return []
    text = files.decode(data)
    text = without_keys(text, changed) if undo else with_keys(text, changed, iso(time.time()))
    mark, encoding = files.sniff_encoding(data)
    check = functools.partial(_require_unchanged, path, before)
    files.write_atomic(path, mark + text.encode(encoding), last_check=check)
    return changed


def with_keys(text: str, keys: list[str], value: str) -> str:
    if json_text.member(text, _PROCESSED) is None:
        text = json_text.append(text, (), [("processed", {})])
    return json_text.append(text, _PROCESSED, [(key, value) for key in keys])


def without_keys(text: str, keys: list[str]) -> str:
    unwanted = set(map(normal, keys))
    members = json_text.members(text, _PROCESSED)
    return json_text.delete(text, _PROCESSED, {m for m in members if normal(m.key) in unwanted})


def _require_unchanged(path: str, before: bytes | None) -> None:
    if state.read_state(path) != before:
        raise _Overtaken
