"""Deletes everything that is stored about a project's sessions."""

from __future__ import annotations

import glob
import os
import shutil
import sqlite3

from unreflected_daemon.sessions import assemble, moves
from unreflected_daemon.sessions.assemble import Entry
from unreflected_daemon.sessions.forgotten import set_forgotten
from unreflected_daemon.sessions.projects import Atlas, Project, repository
from unreflected_daemon.sessions.reviews import review_key
from unreflected_daemon.sessions.salvage import ASIDE
from unreflected_daemon.sessions.store import Store, explain, recovering, store_path
from unreflected_daemon.support import paths
from unreflected_daemon.support.errors import Notice, UserError


def _erase(store: Store, folder: str) -> int:
    moved = moves.follow(store, [folder])
    project, entries = Project(folder, moved), store.entries()
    atlas = Atlas((entry.head for entry in entries), project, moved)

    def place(entry: Entry) -> str | None:
        return atlas.project(entry.head)

    own = [entry for entry in entries if atlas.is_in(project, entry.head)]
    parents = {(entry.head.agent, entry.head.id) for entry in own}
    known = {entry[:2] for entry in own}
    own += [
        entry
        for entry in entries
        if entry[:2] not in known
        and entry.head.subagent
        and (entry.head.agent, entry.head.id) in parents
    ]
    summaries = assemble.summarise(own, place, store.body)
    unread = [
        path
        for path, state in store.sources().items()
        if state.unread_in and project.holds(state.unread_in, repository(state.unread_in))
    ]
    store.delete(own, {*unread, *(entry.path for entry in own)})
    with store.transaction() as db:
        db.executemany(
            "DELETE FROM reviews WHERE session = ?", [[review_key(s)] for s in summaries]
        )
        if project.path not in moved.values():  # else it keeps the old place's transcripts out
            db.execute("DELETE FROM checkouts WHERE path = ?", [os.fsencode(project.path)])
    store.compact()
    return len(summaries)


def forget(folder: str) -> tuple[int, list[Notice]]:
    """Keep a project out from now on, and say how many stored sessions of it were deleted."""
    project, store, warnings = Project(folder), Store(store_path()), list[Notice]()
    set_forgotten(project.path, True)
    try:
        count = recovering(store, lambda: _erase(store, project.path), warnings)
    except sqlite3.Error as error:
        raise UserError(
            f"{store.path}: {explain(error)}; not all is deleted yet, so try again"
        ) from None
    # Copies of a damaged store and cached reports may quote the project too.
    for copy in glob.glob(f"{glob.escape(store_path())}{ASIDE}*"):
        os.unlink(copy)
    shutil.rmtree(paths.cache_dir(), ignore_errors=True)
    return count, warnings


def readmit(folder: str) -> bool:
    """Let a forgotten project's sessions be read again. False if it was not forgotten."""
    return set_forgotten(Project(folder).path, False)
