"""Which project a session belongs to: by its `cwd`, never by decoding a folder's name."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping

from unreflected_daemon.sessions.digest import Head
from unreflected_daemon.sessions.spelling import comparable, on_windows, spelled
from unreflected_daemon.support.paths import is_within
from unreflected_daemon.support.repository import is_checkout, main_checkout, worktrees

_SLUG_LIMIT = 180  # agents cut longer names and add a hash
_HOME = r"(?:/home|/Users|/mnt/[a-z]/[Uu]sers)/[^/]+"
_SHELF = rf"{_HOME}|/home|/Users|/tmp|/mnt/[a-z](?:/[Uu]sers)?"
_INNER_WORKTREE = r"(.+?)(?:/\.(?:claude|cursor|opencode)/worktrees|/?\.worktrees|-worktrees)/."

_Whereabouts = tuple[str | None, str | None, str | None]  # a head's `cwd`, `root` and `slug`


def slug(name: str) -> str:
    """A path, or an agent's folder name for one, reduced to what every agent keeps of it."""
    return re.sub(r"[^a-z0-9]+", "-", re.sub(r"[^ -~]", "-", name).lower()).strip("-")[:_SLUG_LIMIT]


def _slugs(folder: str) -> set[str]:
    """An agent on Windows names a drive without WSL's `/mnt`."""
    return {slug(folder), slug(re.sub(r"^/mnt(?=/[a-z]/)", "", folder))}


def is_too_wide(folder: str) -> bool:
    """Whether this is a home folder or above, which does not own the projects below it."""
    home = os.path.expanduser("~")
    return is_within(home, folder) or bool(re.fullmatch(_SHELF, folder))


def _checkout_above(folder: str) -> str | None:
    while os.path.isabs(folder) and not is_too_wide(folder):
        if is_checkout(folder):
            return main_checkout(folder)
        if (parent := os.path.dirname(folder)) == folder:
            break
        folder = parent
    return None


def repository(folder: str) -> str | None:
    """The main checkout of the repository that holds `folder`, as the disk or its name shows.

    A folder in another machine's home is looked for at the same place in ours.
    """
    folder = spelled(folder)
    if found := _checkout_above(folder):
        return found
    foreign = None if os.path.exists(folder) else re.fullmatch(rf"{_HOME}(/.+)", folder)
    if foreign and (found := _checkout_above(os.path.expanduser("~") + foreign[1])):
        return found
    inner = re.match(_INNER_WORKTREE, folder)
    return inner[1] if inner and not is_too_wide(inner[1]) else None


def _worktree_owners(folder: str) -> list[str]:
    """The names that a lost worktree's path gives, as in `worktrees/app/x` or `worktrees/x/app`."""
    named = re.search(r"/\.?worktrees/([^/]+)(?:/([^/]+))?", folder)
    return list(filter(None, named.groups())) if named and not os.path.exists(folder) else []


class Project:
    """One project, with every folder that is or was part of it. `moves` maps old places to new."""

    def __init__(self, path: str, moves: Mapping[str, str] | None = None) -> None:
        self.path = main_checkout(spelled(path))
        self.checkouts = [self.path, *worktrees(self.path)]
        places = {path, os.path.realpath(self.path), *self.checkouts}
        places |= {old for old, new in (moves or {}).items() if new in places}
        self._folders = {comparable(folder) for folder in places}
        self._slugs = {name for folder in self._folders for name in _slugs(folder)}
        self._is_wide = is_too_wide(self.path)

    def holds(self, cwd: str | None, root: str | None = None, name: str | None = None) -> bool:
        """`root` is the repository that `cwd` was in, and `name` the agent's folder for it."""
        if cwd is None and root is None:
            return name is not None and (slug(name) in self._slugs or self._hashes_to(name))
        for place in map(comparable, filter(None, (cwd, root))):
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

    def __init__(
        self, heads: Iterable[Head], asked: Project | None, moves: Mapping[str, str]
    ) -> None:
        self._asked, self._moves = asked, moves
        self._placed: dict[_Whereabouts, str | None] = {}
        self._inside: dict[tuple[str, _Whereabouts], bool] = {}
        seen = {(head.root or head.cwd, head.remote) for head in heads}
        # Of a folder's spellings the one with most capitals is shown: tools only ever lower them.
        spellings = sorted({spelled(folder) for folder, _ in seen if folder}, reverse=True)
        self._names = {comparable(folder): folder for folder in spellings}
        self._of_windows = {comparable(each) for each, _ in seen if each and ":" in each[:6]}
        self._remotes: dict[int, set[str]] = {}
        for folder, remote in seen:
            if folder and remote is not None:
                self._remotes.setdefault(remote, set()).add(self._name(folder))
        folders = sorted(self._names.values())
        self._slugs = {name: folder for folder in folders for name in _slugs(folder)}
        self._mains = {
            each for each in folders if not (is_too_wide(each) or _worktree_owners(each))
        }
        if asked:
            self._mains.add(asked.path)
        self._trees = {tree: main for main in self._mains for tree in worktrees(main)}

    def _name(self, folder: str) -> str:
        return self._names.get(comparable(folder), folder)

    def _shown(self, folder: str) -> str:
        """A drive that this machine does not have keeps the name that Windows gave it."""
        is_asked = self._asked and folder == self._asked.path
        is_away = comparable(folder) in self._of_windows and not os.path.exists(folder)
        return on_windows(folder) if is_away and not is_asked else folder

    def project(self, head: Head) -> str | None:
        key = head.cwd, head.root, head.slug
        if key not in self._placed:
            place = self._place(head)
            moved = (new for old, new in self._moves.items() if place and is_within(place, old))
            self._placed[key] = (place := next(moved, place)) and self._shown(place)
        return self._placed[key]

    def is_in(self, project: Project, head: Head) -> bool:
        key = project.path, (head.cwd, head.root, head.slug)
        if key not in self._inside:
            self._inside[key] = project.holds_session(head) or project.holds(self.project(head))
        return self._inside[key]

    def _place(self, head: Head) -> str | None:
        if self._asked and self._asked.holds_session(head):
            nested = head.root and head.root.startswith(self._asked.path + os.sep)
            return head.root if nested else self._asked.path
        if head.root:
            return self._name(head.root)
        if not head.cwd:
            return self._slugs.get(slug(head.slug or "-"))
        cwd = self._name(head.cwd)
        if len(owners := self._owners(cwd, head.remote)) == 1:
            return owners[0]
        # A folder that is on disk and is no repository may be just a shelf of projects.
        above = [
            main
            for main in self._mains
            if is_within(comparable(cwd), comparable(main))
            and (not os.path.exists(main) or os.path.exists(os.path.join(main, "memory")))
        ]
        return min(above, key=len, default=cwd)

    def _owners(self, cwd: str, remote: int | None) -> list[str]:
        """The repositories of which a lost folder may have been a worktree."""
        names = _worktree_owners(cwd)
        owners = [main for tree, main in self._trees.items() if is_within(cwd, tree)]
        owners = owners or [main for main in self._mains if os.path.basename(main) in names]
        if not owners and remote is not None and not os.path.exists(cwd):
            owners = [folder for folder in self._remotes[remote] if os.path.exists(folder)]
        return owners
