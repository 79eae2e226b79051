"""A draft as the changes that put it where one agent will find it. Reads no files."""

from __future__ import annotations

import os
import re
import shlex

from unreflected_daemon.agents.changes import Change, Fix
from unreflected_daemon.agents.drafts import Check, Draft, Guard, Mend, Note, Procedure
from unreflected_daemon.agents.mends import mend_fix
from unreflected_daemon.agents.notes import note_fix
from unreflected_daemon.agents.refusing import pattern_of
from unreflected_daemon.agents.registry import AGENTS
from unreflected_daemon.agents.workspace import Installed, Workspace
from unreflected_daemon.support.marks import GUARD_MARK
from unreflected_daemon.support.quoting import code

_NAME = re.compile(r"[a-z0-9][a-z0-9-]*")  # it becomes a file's name, and part of a shell command


def place(workspace: Workspace, draft: Draft) -> Fix | None:
    """None where the agent cannot do it."""
    if isinstance(draft, Procedure | Guard | Check) and not _NAME.fullmatch(draft.name):
        return None
    agent = AGENTS[workspace.agent]
    match draft:
        case Note():
            return note_fix(agent, workspace, draft)
        case Mend():
            return mend_fix(agent, workspace, draft)
        case Procedure():
            return _procedure_fix(workspace, draft)
        case Guard():
            pattern = pattern_of(draft)
            return guard_fix(workspace, draft.name, pattern, draft.message) if pattern else None
        case Check():
            return _check_fix(workspace, draft)
    change = Change(
        path=workspace.path(draft.path), section=None, draft=draft.text, action="manual"
    )
    return Fix(artifact="code", changes=(change,), why=draft.why)


def installed(workspace: Workspace, draft: Draft) -> Installed | None:
    """The skill, command or hook that already does it: one of that name, or that runs the check."""
    if isinstance(draft, Procedure):
        skills = (each for each in workspace.installed if each.kind in ("skill", "command"))
        return next((each for each in skills if each.name == draft.name), None)
    if not isinstance(draft, Guard | Check):
        return None
    signs = rf"/{re.escape(draft.name)}\.(?:py|js)\b"
    if isinstance(draft, Check):
        signs += rf"|^[^#\n]*(?<![\w-]){re.escape(draft.command)}(?![\w:-])"
    hooks = (each for each in workspace.installed if each.kind == "hook")
    return next((each for each in hooks if re.search(signs, each.detail, re.M)), None)


def _procedure_fix(workspace: Workspace, draft: Procedure) -> Fix:
    change, call = AGENTS[workspace.agent].procedure(workspace, draft)
    return Fix(
        artifact="skill" if os.path.basename(change.path) == "SKILL.md" else "command",
        changes=(change,),
        why=draft.why.replace(f"`/{draft.name}`", f"`{call}`"),
        user_level=workspace.user_level,
    )


def guard_fix(workspace: Workspace, name: str, pattern: str, message: str) -> Fix:
    agent = AGENTS[workspace.agent]
    why = (
        "A hook does not depend on the agent remembering anything: the command is refused before"
        " it runs, and the refusal says what to do instead."
    )
    caveat = agent.USER_HOOK_CAVEAT if workspace.user_level else agent.HOOK_CAVEAT
    return Fix(
        artifact="hook",
        changes=agent.guard(workspace, name, pattern, f"{GUARD_MARK} {message}"),
        why=f"{why} {caveat}".rstrip(),
        user_level=workspace.user_level,
        blocks=pattern,
    )


def _check_fix(workspace: Workspace, draft: Check) -> Fix | None:
    agent, folder = AGENTS[workspace.agent], os.path.normpath(draft.folder)
    command = draft.command if folder == "." else f"cd {shlex.quote(folder)} && {draft.command}"
    if workspace.user_level or not (changes := agent.check(workspace, draft.name, command)):
        return None
    why = (
        f"The hook runs {code(command)} whenever the agent is about to finish with uncommitted"
        " changes, and hands any failure back to it once, so nobody has to remember to run it."
    )
    return Fix(artifact="hook", changes=changes, why=f"{why} {agent.HOOK_CAVEAT}".rstrip())
