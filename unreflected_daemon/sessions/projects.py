"""Which project a session belongs to: by its `cwd`, never by decoding a folder's name."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Iterable

from unreflected_daemon.sessions.digest import Head
from unreflected_daemon.support.paths import is_within
from unreflected_daemon.support.repository import is_checkout, main_checkout, worktrees

_SLUG_LIMIT = 180  # agents cut longer names and add a hash
_INNER_WORKTREE = r"(.+?)(?:/\.(?:claude|cursor|opencode)/worktrees|/?\.worktrees|-worktrees)/."


def normal(path: str) -> str:
    return unicodedata.normalize("NFC", os.path.normpath(path))


def slug(name: str) -> str:
    """A path, or an agent's folder name for one, reduced to what every agent keeps of it."""
    return re.sub(r"[^a-z0-9]+", "-", re.sub(r"[^ -~]", "-", name).lower()).strip("-")[:_SLUG_LIMIT]


def is_too_wide(folder: str) -> bool:
    """Whether this is a home folder or above, which does not own the projects below it."""
    home = os.path.expanduser("~")
    return is_within(home, folder) or bool(re.fullmatch(r"/(Users|home)(/[^/]+)?|/tmp", folder))


def repository(folder: str) -> str | None:
    """The main checkout of the repository that holds `folder`, as the disk or its name shows."""
    current = folder
    while os.path.isabs(current) and not is_too_wide(current):
        if is_checkout(current):
            return main_checkout(current)
        if (parent := os.path.dirname(current)) == current:
            break
        current = parent
    inner = re.match(_INNER_WORKTREE, folder)
    return inner[1] if inner and not is_too_wide(inner[1]) else None


def _worktree_owners(folder: str) -> list[str]:
    """The names that a lost worktree's path gives, as in `worktrees/app/x` or `worktrees/x/app`."""
    named = re.search(r"/\.?worktrees/([^/]+)(?:/([^/]+))?", folder)
    return list(filter(None, named.groups())) if named and not os.path.exists(folder) else []


class Project:
    """One project, with every folder that is part of it."""

    def __init__(self, path: str) -> None:
        self.path = main_checkout(path)
        spellings = {path, self.path, os.path.realpath(self.path), *worktrees(self.path)}
        self._folders = {normal(folder) for folder in spellings}
        self._slugs = {slug(folder) for folder in self._folders}
        self._is_wide = is_too_wide(self.path)

    def holds(self, cwd: str | None, root: str | None = None, name: str | None = None) -> bool:
        """`root` is the repository that `cwd` was in, and `name` the agent's folder for it."""
        if cwd is None and root is None:
            return name is not None and (slug(name) in self._slugs or self._hashes_to(name))
        for place in map(normal, filter(None, (cwd, root))):
            if place in self._folders:
                return True
            if not self._is_wide and any(is_within(place, folder) for folder in self._folders):
                return True
        return not root and os.path.basename(self.path) in _worktree_owners(cwd or "")

    def _hashes_to(self, name: str) -> bool:
        """Cursor's command line names a project's folder by the MD5 of its path."""
        if len(name) != 32 or not name.isalnum():
            return False
        from hashlib import md5

        return name == md5(os.fsencode(self.path), usedforsecurity=False).hexdigest()

    def holds_session(self, head: Head) -> bool:
        return self.holds(head.cwd, head.root, head.slug)


class Atlas:
    """Names each session's project, given all the sessions: one can place another."""

    def __init__(self, heads: Iterable[Head], asked: Project | None = None) -> None:
        self._asked = asked
        self._placed: dict[tuple[str | None, str | None, str | None], str | None] = {}
        self._folders: set[str] = set()
        self._remotes: dict[int, set[str]] = {}
        for head in heads:
            if folder := head.root or head.cwd:
                self._folders.add(folder)
                if head.remote is not None:
                    self._remotes.setdefault(head.remote, set()).add(folder)
        self._slugs = {slug(folder): folder for folder in sorted(self._folders)}
        self._mains = {
            folder
            for folder in self._folders
            if not is_too_wide(folder) and not _worktree_owners(folder)
        }
        if asked:
            self._mains.add(asked.path)
        self._trees = {tree: main for main in self._mains for tree in worktrees(main)}

    def project(self, head: Head) -> str | None:
        key = head.cwd, head.root, head.slug
        if key not in self._placed:
            self._placed[key] = self._place(head)
        return self._placed[key]

    def is_in(self, project: Project, head: Head) -> bool:
        return project.holds_session(head) or project.holds(self.project(head))

    def _place(self, head: Head) -> str | None:
        if self._asked and self._asked.holds_session(head):
            nested = head.root and head.root.startswith(self._asked.path + os.sep)
            return head.root if nested else self._asked.path
        if head.root or not head.cwd:
            return head.root or self._slugs.get(slug(head.slug or "-"))
        names = _worktree_owners(head.cwd)
        owners = [main for main in self._mains if os.path.basename(main) in names]
        owners = [main for tree, main in self._trees.items() if is_within(head.cwd, tree)] or owners
        if not owners and head.remote is not None and not os.path.exists(head.cwd):
            owners = [folder for folder in self._remotes[head.remote] if os.path.exists(folder)]
        if len(owners) == 1:
            return owners[0]
        # A folder that is on disk and is no repository may be just a shelf of projects.
        above = [
            main
            for main in self._mains
            if is_within(head.cwd, main)
            and (not os.path.exists(main) or os.path.exists(os.path.join(main, "memory")))
        ]
        return min(above, key=len, default=head.cwd)
