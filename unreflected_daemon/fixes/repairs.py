"""Today's version of a hook that an earlier release installed."""

from __future__ import annotations

import ast
import contextlib
import os
import re

from msgspec.structs import replace

from unreflected_daemon.agents.changes import Change, Fix
from unreflected_daemon.agents.registry import AGENTS
from unreflected_daemon.agents.workspace import Workspace
from unreflected_daemon.fixes import edits
from unreflected_daemon.fixes.model import Entry
from unreflected_daemon.fixes.presence import copies, in_place
from unreflected_daemon.support.agent_folders import agent_home

# What only the scripts of the first release say.
_FIRST_RELEASE = ("json.load(sys.stdin)", "PATTERN.test(input?.command")
_CONSTANT = re.compile(r"^(?:const )?(MESSAGE|COMMAND) = (.+?);?$", re.M)


def repaired(entry: Entry, here: str | None = None) -> Fix | None:
    """The entry's newest fix with its script renewed, if that is old and nobody has edited it."""
    for attempt in copies(entry, here)[-1:] if in_place(entry, here) else ():
        fix = attempt.fix
        with contextlib.suppress(OSError, ValueError, SyntaxError, KeyError):
            changes = tuple(_renewed(change, fix) or change for change in fix.changes)
            return replace(fix, changes=changes) if changes != fix.changes else None
    return None


def offer(entry: Entry) -> str:
    is_guard = entry.attempts[-1].fix.blocks
    fault = "also refuses text that mentions its command" if is_guard else "can miss a failure"
    return f"Its hook is an old one, which {fault}. `unreflected fix apply {entry.id}` repairs it."


def is_repair(fix: Fix, of: Fix) -> bool:
    drafts = {change.draft for change in of.changes}
    return any(change.action == "create" and change.old in drafts for change in fix.changes)


def _renewed(change: Change, fix: Fix) -> Change | None:
    if change.action != "create" or not any(mark in change.draft for mark in _FIRST_RELEASE):
        return None
    values = {name: ast.literal_eval(value) for name, value in _CONSTANT.findall(change.draft)}
    name = os.path.splitext(os.path.basename(change.path))[0]
    folder = os.path.dirname(os.path.dirname(change.path))
    for agent in AGENTS.values():
        workspace = Workspace(root=os.path.dirname(folder), agent=agent.NAME)
        if fix.user_level:
            workspace = replace(workspace, root=agent_home(agent.NAME), user_level=True)
        if fix.blocks:
            scripts = agent.guard(workspace, name, fix.blocks, values["MESSAGE"])
        else:
            scripts = agent.check(workspace, name, values["COMMAND"])
        if scripts and scripts[0].path == change.path:
            renewed = replace(scripts[0], old=change.draft)
            edits.changed(edits.read(change.path), renewed)  # raises if it was edited
            return renewed
    return None
