"""Hook scripts that run as they stand. Transcript text enters them only as a string literal."""

from __future__ import annotations

import json
from collections.abc import Mapping

from unreflected_daemon.agents import refusing
from unreflected_daemon.agents.changes import Change
from unreflected_daemon.agents.workspace import Workspace

CHECK_SECONDS = 600
_GUARD = '''\
#!/usr/bin/env python3
"""Refuses a shell command that is known to go wrong here, and says what to do instead."""
import json
import re
import sys

PATTERN = {pattern!r}
MESSAGE = {message!r}
# What only looks like a command: here-documents, and then quoted text and comments.
DOCUMENT = {document!r}
TEXT = {text!r}

event = json.load(sys.stdin.buffer)
line = str(event.get("command") or (event.get("tool_input") or {{}}).get("command", ""))
line = re.sub(DOCUMENT, r"\\2", line).replace("\\\\\\n", " ")
if re.search(PATTERN, re.sub(TEXT, lambda text: text[2] or "_", line)):
{refuse}
'''
_CHECK = '''\
#!/usr/bin/env python3
"""Runs a command before the agent finishes, and sends the agent back to work if it fails."""
import json
import shutil
import subprocess
import sys
from pathlib import Path

COMMAND = {command!r}
PROJECT = Path(__file__).absolute().parents[2]


def run(command, folder):
    return subprocess.run(
        command, shell=True, executable=shutil.which("bash"), cwd=folder,
        capture_output=True, encoding="utf-8", errors="replace",
    )


def git(question, folder):
    return run("git rev-parse " + question, folder).stdout.rstrip("\\n")


def tree(cwd):
    """The project, in whichever of its worktrees the agent is."""
    if cwd.is_dir() and git("--show-toplevel", cwd):
        here, there = ((each / git("--git-common-dir", each)).resolve() for each in (PROJECT, cwd))
        folder = Path(git("--show-toplevel", cwd), git("--show-prefix", PROJECT))
        if here == there and folder.is_dir():
            return folder
    return PROJECT


event = json.load(sys.stdin.buffer)
if event.get("stop_hook_active") or event.get("loop_count"):
    sys.exit(0)  # it was sent back once already
if event.get("status", "completed") != "completed":
    sys.exit(0)  # the user stopped it, or it broke down
folder = tree(Path(event.get("cwd") or "."))
changes = run("git status --porcelain", folder)
if changes.returncode == 0 and not changes.stdout:
    sys.exit(0)
result = run(COMMAND, folder)
if result.returncode != 0:
    message = COMMAND + " failed:\\n" + (result.stdout + result.stderr)[-3000:]
    print(json.dumps({reply}))
'''
_EXIT_2 = "    print(MESSAGE, file=sys.stderr)\n    sys.exit(2)"
# Claude Code takes exit 2 for a missing script if the output says "No such file or directory".
_BLOCK = '{"decision": "block", "reason": message}'


def guard_script(pattern: str, message: str, refuse: str) -> str:
    blanks = {"document": refusing.DOCUMENT, "text": refusing.TEXT}
    return _GUARD.format(pattern=pattern, message=message, refuse=refuse, **blanks)


def check_script(command: str, reply: str) -> str:
    return _CHECK.format(command=command, reply=reply)


def changes(
    workspace: Workspace,
    name: str,
    source: str,
    settings_file: str,
    event: str,
    settings: Mapping[str, object],
) -> tuple[Change, ...]:
    script = workspace.agent_path("hooks", f"{name}.py")
    return (
        Change(path=script, section=None, draft=source, action="create", executable=True),
        Change(
            path=workspace.agent_path(settings_file),
            section=f"hooks.{event}",
            draft=json.dumps(settings, indent=2),
            action="merge",
        ),
    )


def _call(folder: str, name: str) -> dict[str, object]:
    """Python exits 2 if the script is missing, which the agent would take for a refusal."""
    script = f'"{folder}/hooks/{name}.py"'
    return {"type": "command", "command": f"test -f {script} && python3 {script}"}


def before_bash(
    workspace: Workspace, settings_file: str, folder: str, name: str, pattern: str, message: str
) -> tuple[Change, ...]:
    """A guard as Claude Code and Codex take it. `folder` is shell text, naming nobody's home."""
    settings = {"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [_call(folder, name)]}]}}
    source = guard_script(pattern, message, _EXIT_2)
    return changes(workspace, name, source, settings_file, "PreToolUse", settings)


def on_stop(
    workspace: Workspace, settings_file: str, folder: str, name: str, command: str
) -> tuple[Change, ...]:
    """A check, likewise."""
    settings = {"hooks": {"Stop": [{"hooks": [_call(folder, name) | {"timeout": CHECK_SECONDS}]}]}}
    return changes(workspace, name, check_script(command, _BLOCK), settings_file, "Stop", settings)
