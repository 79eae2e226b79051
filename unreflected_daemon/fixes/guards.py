"""Where a fix may write, whatever its draft says."""

from __future__ import annotations

import os
from collections.abc import Iterator

from unreflected_daemon.agents.changes import Change, Fix
from unreflected_daemon.fixes.model import Entry
from unreflected_daemon.support import paths
from unreflected_daemon.support.agent_folders import agent_home
from unreflected_daemon.support.errors import Notice
from unreflected_daemon.support.text import listing

LONG_FILE = 200  # lines; Claude Code's guidance for one instruction file
_CLAUDE_FILES = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")
_AGENTS = ("claude", "codex", "cursor", "opencode")
_PERSONAL = (".local.md", ".local.json")


def allowed_target(change: Change, fix: Fix, entry: Entry) -> str:
    """The file that would really be written. Raises `ValueError` if it must not be."""
    if fix.user_level:
        roots, place = list(map(agent_home, _AGENTS)), "your agents' own folders"
    else:
        roots, place = [entry.project] if entry.project else list(entry.seen_in), "the project"
    target = os.path.realpath(change.path)
    root = next((r for r in map(os.path.realpath, roots) if paths.is_within(target, r)), None)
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
    elif hidden := [paths.with_tilde(path) for path in _hidden_by(change)]:
        raise ValueError(
            f"creating it would stop an agent from reading {listing(hidden)}; "
            "add the draft there by hand"
        )
    return target


def _hidden_by(change: Change) -> Iterator[str]:
    """Agents fall back to each other's instruction file only while their own is absent."""
    folder, name = os.path.split(change.path)
    if os.path.basename(folder) == ".claude":
        folder, name = os.path.dirname(folder), f".claude/{name}"
    agents = {agent: agent_home(agent) for agent in _AGENTS}

    def present(*names: str) -> list[str]:
        return [path for one in names if os.path.exists(path := os.path.join(folder, one))]

    if os.path.dirname(change.path) == agents["claude"]:
        return
    if name in _CLAUDE_FILES:
        if not present(*_CLAUDE_FILES) and "@AGENTS.md" not in change.draft.split():
            yield from present("AGENTS.md")
    elif name == "AGENTS.override.md":
        yield from present("AGENTS.md")
    elif name == "AGENTS.md" and folder == agents["opencode"]:
        yield from present(os.path.join(agents["claude"], "CLAUDE.md"))
    elif name == "AGENTS.md":
        yield from present("CLAUDE.md")


def cautions(change: Change, fix: Fix, text: str) -> Iterator[Notice]:
    """What the user should know about a file that will hold `text`."""
    lines = len(text.splitlines())
    if change.action == "append" and lines > LONG_FILE:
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
