"""Follows a repository that was moved, renamed or cloned anew.

Each checkout's identity is noted when it is first seen. If by then a checkout with that identity
is gone, it has moved here. Two that were seen side by side stay two, whatever becomes of either.
"""

from __future__ import annotations

import os
from collections.abc import Iterable

from unreflected_daemon.sessions.store import Store
from unreflected_daemon.support.repository import identity, is_checkout


def _note(store: Store, checkout: str, first_commit: str) -> None:
    here = os.fsencode(checkout)
    with store.transaction() as db:
        same = db.execute("SELECT path, now_at FROM checkouts WHERE identity = ?", [first_commit])
        moved = [(here, path) for path, now in same if not is_checkout(os.fsdecode(now))]
        db.executemany("UPDATE checkouts SET now_at = ? WHERE path = ?", moved)
        db.execute("REPLACE INTO checkouts VALUES (?, ?, ?)", [here, first_commit, here])


def _known(store: Store) -> dict[str, str]:
    rows = store.db.execute("SELECT CAST(path AS BLOB), CAST(now_at AS BLOB) FROM checkouts")
    return {os.fsdecode(path): os.fsdecode(now_at) for path, now_at in rows}


def follow(store: Store, folders: Iterable[str] = ()) -> dict[str, str]:
    """Where each moved repository is now, after noting the checkouts among `folders`."""
    known = _known(store)
    for folder in folders:
        if known.get(folder) != folder and (first_commit := identity(folder)):
            _note(store, folder, first_commit)
    return {old: new for old, new in _known(store).items() if old != new and not is_checkout(old)}
