"""Cursor, as its documentation describes it: none of this has been run against it."""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Iterator

from unreflected_daemon.agents import hooks, skills
from unreflected_daemon.agents.changes import Change
from unreflected_daemon.agents.disk import Disk, Source, in_subfolders
from unreflected_daemon.agents.drafts import Procedure
from unreflected_daemon.agents.layout import Layout, SettingsHook
from unreflected_daemon.agents.workspace import Workspace

NAME = "cursor"
TITLE = "Cursor"
NOTE_FILES: tuple[str, ...] = ("AGENTS.md", "CLAUDE.md")
NEW_FILES: tuple[str, ...] = ()  # it gets a rule file
USER_FILES: tuple[str, ...] = ()  # it keeps a user's rules in its settings
PERSONAL_FILE = ""
LOADS_BELOW = True
NOTE_CAVEATS: dict[str, str] = {}
HOOK_CAVEAT = ""
USER_HOOK_CAVEAT = ""
SKILL_FOLDERS: tuple[str, ...] = (".claude", ".codex", ".agents")
# It has no recall hook, because `postToolUseFailure` cannot answer.
LAYOUT = Layout(hooks=(SettingsHook("hooks.json", "sessionStart", version=1),))

_ALWAYS = re.compile(r"---\n(?:(?!---).*\n)*?alwaysApply: *true\b")
# It blocks the command if a permission hook gives no verdict.
_VERDICT = """\
    print(json.dumps({"permission": "deny", "user_message": MESSAGE, "agent_message": MESSAGE}))
else:
    print(json.dumps({"permission": "allow"}))"""


def instructions(disk: Disk) -> Iterator[Source]:
    if disk.project is None:
        return
    yield from map(Source, disk.present([disk.project], *NOTE_FILES, ".cursorrules"))
    rules = os.path.join(disk.project, ".cursor", "rules")
    for path in disk.find(rules, "*.mdc", "*/*.mdc"):
        if _ALWAYS.match(disk.text(path)):
            yield Source(path)
        else:
            yield Source(path, "demand", f"{TITLE} loads it when its globs or its description fit")
    for path in disk.find(rules, "*.md"):
        yield Source(path, "never", f"{TITLE} reads only rules whose names end in .mdc")
    yield from in_subfolders(disk, TITLE, "AGENTS.md")


def rule(name: str, globs: tuple[str, ...]) -> tuple[str, str] | None:
    scope = f"globs: {','.join(globs)}\n" if globs else ""
    front = f"description: {name}\n{scope}alwaysApply: {json.dumps(not globs)}\n"
    return f".cursor/rules/{name}.mdc", front


def procedure(workspace: Workspace, draft: Procedure) -> tuple[Change, str]:
    folder = workspace.agent_path()
    if draft.command:
        return skills.command(folder, draft, described=False), f"/{draft.name}"
    return skills.skill(folder, draft), f"/{draft.name}"


def _hook(
    workspace: Workspace, name: str, source: str, event: str, **entry: object
) -> tuple[Change, ...]:
    """It starts a hook in the project, or a user's in its own folder."""
    script = f"hooks/{name}.py" if workspace.user_level else f".cursor/hooks/{name}.py"
    entry = {"command": f"python3 {shlex.quote(script)}", **entry}
    settings = {"version": 1, "hooks": {event: [entry]}}
    return hooks.changes(workspace, name, source, "hooks.json", event, settings)


def guard(workspace: Workspace, name: str, pattern: str, message: str) -> tuple[Change, ...]:
    """With a matcher, so that the script's "allow" is not given to every other command."""
    source = hooks.guard_script(pattern, message, _VERDICT)
    return _hook(workspace, name, source, "beforeShellExecution", matcher=pattern)


def check(workspace: Workspace, name: str, command: str) -> tuple[Change, ...]:
    source = hooks.check_script(command, '{"followup_message": message}')
    return _hook(workspace, name, source, "stop", timeout=hooks.CHECK_SECONDS)
