"""Where an applied fix is now: in which checkouts of its project, and whether in any."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import PurePath

from msgspec.structs import replace

from unreflected_daemon.agents.changes import Change, Fix
from unreflected_daemon.fixes import edits
from unreflected_daemon.fixes.model import Attempt, Edit, Entry
from unreflected_daemon.support import paths, repository


def tree_of(fix: Fix, entry: Entry) -> str | None:
    """The checkout of the entry's project that the fix was drafted for."""
    if fix.user_level or not fix.changes:
        return None
    folders = map(str, PurePath(os.path.normpath(fix.changes[0].path)).parents)
    own = (each for each in folders if repository.is_checkout(each) and entry.is_of(each))
    return next(own, entry.project)


def copies(entry: Entry, here: str | None = None) -> list[Attempt]:
    """The newest fix, with the paths that it has where it was applied and in the checkout `here`.

    A folder that is gone is left out; if both are, the project's main checkout stands in.
    """
    attempt = entry.attempts[-1] if entry.attempts else entry.undone
    if attempt is None or attempt.fix.user_level or entry.project is None:
        return [attempt] if attempt else []
    tree = attempt.tree or entry.project
    folders = [tree, here] if here and entry.is_of(here) else [tree]
    folders = list(filter(os.path.isdir, folders)) or list(filter(os.path.isdir, [entry.project]))
    distinct = {os.path.realpath(folder): folder for folder in folders}
    return [_moved(attempt, tree, folder) for folder in distinct.values()]


def newest(entry: Entry, here: str | None) -> Attempt | None:
    """The fix that is applied, or else was last undone, with its paths in `here` if possible."""
    stored = entry.attempts[-1] if entry.attempts else entry.undone
    return [stored, *copies(entry, here)][-1]


def _moved(attempt: Attempt, old: str, new: str) -> Attempt:
    real_old, real_new = os.path.realpath(old), os.path.realpath(new)
    if real_old == real_new:
        return attempt

    def path(path: str, old: str = real_old, new: str = real_new) -> str:
        return new + path[len(old) :] if paths.is_within(path, old) else path

    def change(one: Change) -> Change:
        return replace(one, path=path(one.path, old, new))

    def edit(one: Edit) -> Edit:
        folders = tuple(map(path, one.own_folders))
        return replace(one, change=change(one.change), target=path(one.target), own_folders=folders)

    fix = replace(attempt.fix, changes=tuple(map(change, attempt.fix.changes)))
    return replace(attempt, fix=fix, edits=tuple(map(edit, attempt.edits)), tree=new)


def made(attempt: Attempt) -> Iterator[bool]:
    """Whether each change is there. Manual ones are trusted; git can ignore in other ways too."""
    for change in attempt.fix.changes:
        if change.action != "manual" and os.path.basename(change.path) != ".gitignore":
            try:
                yield edits.is_made(edits.read(change.path), change)
            except (OSError, ValueError):
                yield False


def in_place(entry: Entry, here: str | None = None) -> bool:
    """Whether the newest fix is whole in some checkout. One that git or a tool took out is not."""
    if not entry.attempts:
        return False
    return entry.attempts[-1].fix.is_manual or any(all(made(one)) for one in copies(entry, here))


def in_force(entry: Entry, here: str | None = None) -> Entry:
    """The entry without its newest fixes, as far as they are not in place."""
    while entry.attempts and not in_place(entry, here):
        entry = replace(entry, attempts=entry.attempts[:-1])
    return entry


def is_gone(entry: Entry) -> bool:
    """Whether nothing of the newest fix is left to be undone."""
    return not in_place(entry) and not any(any(made(each)) for each in copies(entry))
