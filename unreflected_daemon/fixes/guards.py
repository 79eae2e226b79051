"""Where a fix may write, whatever its draft says."""

from __future__ import annotations

import os
from collections.abc import Iterator

from unreflected_daemon.agents import loading
from unreflected_daemon.agents.changes import Change, Fix
from unreflected_daemon.agents.disk import Disk
from unreflected_daemon.agents.protocol import Agent
from unreflected_daemon.agents.registry import AGENTS
from unreflected_daemon.fixes.model import Entry
from unreflected_daemon.fixes.presence import tree_of
from unreflected_daemon.support import paths
from unreflected_daemon.support.agent_folders import agent_home
from unreflected_daemon.support.errors import Notice

LONG_FILE = 200  # lines; Claude Code's guidance for one instruction file
_PERSONAL = (".local.md", ".local.json")


def allowed_target(change: Change, fix: Fix, entry: Entry) -> str:
    """The file that would really be written. Raises `ValueError` if it must not be."""
    place = "your agents' own folders" if fix.user_level else "the project"
    target = os.path.realpath(change.path)
    root = _root(target, fix, entry)
    if root is None or not os.path.isabs(change.path):
        how = "is" if target == change.path else f"leads to {paths.with_tilde(target)}, which is"
        raise ValueError(f"{how} outside {place}; add the draft by hand")
    if not os.path.isdir(root):
        raise ValueError(f"the folder {paths.with_tilde(root)} does not exist; no fix creates it")
    if ".git" in os.path.relpath(target, root).lower().split(os.sep):
        raise ValueError("is one of git's own files; add the draft by hand")
    if os.path.exists(target):
        # Root may write to any file, but one that was made read-only is not meant to change.
        if not (os.access(target, os.W_OK) and os.stat(target).st_mode & 0o222):
            raise ValueError("is read-only; make it writable, or add the draft by hand")
    elif hidden := [path for one, path in _hidden(change, fix, entry) if _is_in_use(one, change)]:
        raise ValueError(
            f"creating it would stop an agent from reading {paths.with_tilde(hidden[0])}; "
            "add the draft there by hand"
        )
    return target


def _root(target: str, fix: Fix, entry: Entry) -> str | None:
    if fix.user_level:
        roots = list(map(agent_home, AGENTS))
    else:
        roots = [tree] if (tree := tree_of(fix, entry)) else list(entry.seen_in)
    return next((r for r in map(os.path.realpath, roots) if paths.is_within(target, r)), None)


def _hidden(change: Change, fix: Fix, entry: Entry) -> Iterator[tuple[Agent, str]]:
    """Agents fall back to each other's instruction file only while their own is absent."""
    disk = Disk(None if fix.user_level else tree_of(fix, entry))
    for agent in AGENTS.values() if change.path.endswith(".md") else ():
        for path in loading.hidden_by(change.path, agent, disk):
            if f"@{os.path.basename(path)}" not in change.draft.split():
                yield agent, path


def _is_in_use(agent: Agent, change: Change) -> bool:
    """A file that no other agent would be given is meant for this one."""
    others = (name for other in AGENTS.values() if other is not agent for name in other.NEW_FILES)
    return loading.is_set_up(agent) or os.path.basename(change.path) not in others


def cautions(change: Change, fix: Fix, entry: Entry, text: str) -> Iterator[Notice]:
    """What the user should know about a file that will hold `text`."""
    if not os.path.exists(change.path):
        for agent, path in _hidden(change, fix, entry):
            message = f"{agent.TITLE}, if anyone uses it, will read this instead of"
            yield Notice("hides_instructions", change.path, f"{message} {paths.with_tilde(path)}")
    elif os.stat(change.path).st_nlink > 1:
        yield Notice(
            "hard_link",
            change.path,
            "is a hard link, and its other names will keep the old text, since a file is replaced "
            "whole; symbolic links stay in step",
        )
    lines = len(text.splitlines())
    if change.action == "append" and change.path.endswith(".md") and lines > LONG_FILE:
        yield Notice(
            "long_instructions",
            change.path,
            f"grows to {lines} lines; agents follow instruction files less well past "
            f"{LONG_FILE}, so consider moving some of it into rules or skills",
        )
    home = os.path.expanduser("~").rstrip(os.sep)
    shared = not fix.user_level and not change.path.endswith(_PERSONAL)
    if shared and home and home + os.sep in change.draft:
        yield Notice(
            "personal_path",
            change.path,
            "the draft names your home folder, and others may share this file",
        )
