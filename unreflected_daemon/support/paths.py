"""Where our own files live, and how paths are compared and shown."""

from __future__ import annotations

import os
import sys

APP = "unreflected"
_PROJECT_MARKS = ("memory/log", "memory/sessions", ".git")


def _folder(kind: str, linux_default: str) -> str:
    # Importing platformdirs takes longer than all the rest of `unreflected status`, which prompts
    # and status bars run, so the plain cases are answered here. A test holds the two equal.
    base = os.environ.get(f"XDG_{kind.upper()}_HOME")
    if base is None and sys.platform == "linux":
        base = os.path.expanduser(linux_default)
    if base and base.startswith("/") and base == base.strip() and os.name == "posix":
        return os.path.join(base, APP)
    import platformdirs

    return str(getattr(platformdirs, f"user_{kind}_dir")(APP, appauthor=False))


def config_file() -> str:
    return os.path.join(_folder("config", "~/.config"), "config.toml")


def state_dir() -> str:
    """What the daemon can rebuild: the status, its log and the nudge state."""
    return _folder("state", "~/.local/state")


def data_dir() -> str:
    """What cannot be rebuilt: session digests and the fix ledger."""
    return _folder("data", "~/.local/share")


def cache_dir() -> str:
    """What may be deleted at any time: rendered reports and cached analyses."""
    return _folder("cache", "~/.cache")


def hints_dir() -> str:
    """Each project's proven cures. They quote its sessions, and must not outlast them."""
    return os.path.join(cache_dir(), "hints")


def hinted_dir() -> str:
    """An empty file for each hint that a session has been given."""
    return os.path.join(state_dir(), "hinted")


def ledger_file() -> str:
    return os.path.join(data_dir(), "fixes.json")


def absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it, judged by the names alone."""
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def with_tilde(path: str) -> str:
    """The path with `~` for the home folder."""
    home = os.path.expanduser("~").rstrip(os.sep)
    return "~" + path[len(home) :] if home and is_within(path, home) else path


def resolve_project(given: str | None) -> str:
    """The PROJECT argument, or else the nearest folder upward that looks like a project."""
    return project_around(os.getcwd()) if given is None else absolute(given)


def project_around(start: str) -> str:
    folder = start
    while not any(os.path.exists(os.path.join(folder, mark)) for mark in _PROJECT_MARKS):
        parent = os.path.dirname(folder)
        if parent == folder:
            return start
        folder = parent
    return folder


def as_argument(path: str) -> str:
    """A path as one word for a shell, with `~` left for the shell to expand."""
    import shlex

    short = with_tilde(path)
    return "~/" + shlex.quote(short[2:]) if short.startswith("~/") else shlex.quote(path)
