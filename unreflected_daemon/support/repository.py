"""What git's files say about a folder: its main checkout, its worktrees and its identity."""

from __future__ import annotations

import os

from unreflected_daemon.support import files

_POINTER_BYTES = 10_000  # more than any path
_GIT_SECONDS = 10  # enough to walk a million commits


def _pointer(path: str, prefix: str = "") -> str | None:
    """The path that one of git's one-line files names."""
    try:
        target = files.read_text(path, _POINTER_BYTES).strip().removeprefix(prefix).strip()
    except (OSError, ValueError):
        return None
    return os.path.normpath(os.path.join(os.path.dirname(path), target))


def is_checkout(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, ".git"))


def main_checkout(folder: str) -> str:
    """The checkout of which `folder` is a linked worktree; any other folder is its own."""
    private = _pointer(os.path.join(folder, ".git"), "gitdir:")
    if private is None or os.path.basename(os.path.dirname(private)) != "worktrees":
        return folder
    common = os.path.dirname(os.path.dirname(private))
    return os.path.dirname(common) if os.path.basename(common).startswith(".") else common


def worktrees(checkout: str) -> list[str]:
    """Its linked worktrees. Git remembers a deleted one until it is pruned."""
    folder = os.path.join(checkout, ".git", "worktrees")
    try:
        found = [_pointer(os.path.join(folder, name, "gitdir")) for name in os.listdir(folder)]
    except (OSError, ValueError):
        return []
    return sorted(os.path.dirname(path) for path in found if path)


def identity(checkout: str) -> str | None:
    """The id of the first commit, which moves, worktrees and full clones keep.

    Forks, and projects cloned from one template, share it too: so follow it only from a folder
    that is gone. None without git or without a commit. It starts a process, so keep the answer.
    """
    marker = os.path.join(checkout, ".git")
    if not (os.path.isfile(marker) or os.path.isfile(os.path.join(marker, "HEAD"))):
        return None  # git would answer for a repository further up
    first = git(checkout, "rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")
    return (first or "").strip() or None


def git(folder: str, *arguments: str) -> str | None:
    """What git prints; None if it is absent, fails or takes too long. It fetches nothing."""
    import subprocess

    # Inside a git hook, `GIT_DIR` and its kin would name another repository.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        done = subprocess.run(
            ["git", "-C", folder, "-c", "core.fsmonitor=", *arguments],
            env=environment | {"GIT_NO_LAZY_FETCH": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_GIT_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout.decode(errors="replace")
