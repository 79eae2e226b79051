"""Hooks that run as they stand. Transcript text enters them only as a quoted string literal."""

from __future__ import annotations

import json
import shlex

from unreflected_daemon.agents.changes import Change, Fix
from unreflected_daemon.agents.drafts import Check, Guard
from unreflected_daemon.agents.workspace import Workspace
from unreflected_daemon.support.marks import GUARD_MARK
from unreflected_daemon.support.quoting import code

_CHECK_SECONDS = 600
_GUARD = '''\
#!/usr/bin/env python3
"""Refuses a shell command that is known to go wrong here, and says what to do instead."""
import json
import re
import sys

PATTERN = {pattern}
MESSAGE = {message}

event = json.load(sys.stdin)
command = event.get("command") or event.get("tool_input", {{}}).get("command", "")
if re.search(PATTERN, command):
{refuse}
'''
_CHECK = '''\
#!/usr/bin/env python3
"""Runs a command before the agent finishes, and sends the agent back to work if it fails."""
import json
import subprocess
import sys
from pathlib import Path

COMMAND = {command}
PROJECT = Path(__file__).absolute().parents[2]


def run(command):
    return subprocess.run(
        command, shell=True, cwd=PROJECT, capture_output=True, text=True, errors="replace"
    )


event = json.load(sys.stdin)
if event.get("stop_hook_active") or event.get("loop_count"):
    sys.exit(0)  # it was sent back once already
if event.get("status", "completed") != "completed":
    sys.exit(0)  # the user stopped it, or it broke down
changes = run("git status --porcelain")
if changes.returncode == 0 and not changes.stdout:
    sys.exit(0)
result = run(COMMAND)
if result.returncode != 0:
    MESSAGE = COMMAND + " failed:\\n" + (result.stdout + result.stderr)[-3000:]
{refuse}
'''
_OPENCODE_GUARD = """\
// Refuses a shell command that is known to go wrong here, and says what to do instead.
const PATTERN = new RegExp({pattern});
const MESSAGE = {message};

function guard(tool, input) {{
  const isShell = tool === "shell" || tool === "bash";
  if (isShell && PATTERN.test(input?.command ?? "")) throw new Error(MESSAGE);
}}

// OpenCode 2 calls setup, and OpenCode 1 calls server.
export default {{
  id: {name},
  async setup(context) {{
    await context.tool.hook("execute.before", async (event) => guard(event.tool, event.input));
  }},
  async server() {{
    return {{ "tool.execute.before": async (call, output) => guard(call.tool, output.args) }};
  }},
}};
"""
_EXIT_2 = "    print(MESSAGE, file=sys.stderr)\n    sys.exit(2)"
# Cursor blocks the command if a permission hook gives no verdict.
_CURSOR_VERDICT = """\
    print(json.dumps({"permission": "deny", "user_message": MESSAGE, "agent_message": MESSAGE}))
else:
    print(json.dumps({"permission": "allow"}))"""
_CURSOR_FOLLOW_UP = '    print(json.dumps({"followup_message": MESSAGE}))'
_CODEX_NOTE = " Codex skips a new hook until you trust it with `/hooks`, in a trusted project."


def _invocation(workspace: Workspace, script: str) -> str:
    """Runs the script wherever the project is checked out, without naming anyone's home folder."""
    if workspace.agent == "cursor":  # It starts hooks in the project, or in ~/.cursor.
        return "python3 " + shlex.quote(("" if workspace.user_level else ".cursor/") + script)
    if workspace.user_level:
        variable = "CLAUDE_CONFIG_DIR" if workspace.agent == "claude" else "CODEX_HOME"
        folder = f"${{{variable}:-$HOME/.{workspace.agent}}}"
    elif workspace.agent == "claude":
        folder = "${CLAUDE_PROJECT_DIR:-.}/.claude"
    else:
        folder = "$(git rev-parse --show-toplevel 2>/dev/null || pwd)/.codex"
    # Python exits 2 if the script is missing, which the agent would take for a refusal.
    return f'test -f "{folder}/{script}" && python3 "{folder}/{script}"'


def _changes(workspace: Workspace, name: str, source: str, guard: str | None) -> tuple[Change, ...]:
    """`guard` is the pattern that a guard refuses, and None for a check."""
    script = f"hooks/{name}.py"
    entry: dict[str, object] = {"command": _invocation(workspace, script)}
    if not guard:
        entry["timeout"] = _CHECK_SECONDS
    settings: dict[str, object]
    if workspace.agent == "cursor":
        event = "beforeShellExecution" if guard else "stop"
        if guard:  # It is asked about nothing else, so its "allow" lets nothing else through.
            entry["matcher"] = guard
        settings = {"version": 1, "hooks": {event: [entry]}}
    else:
        event = "PreToolUse" if guard else "Stop"
        matcher = {"matcher": "Bash"} if guard else {}
        settings = {"hooks": {event: [{**matcher, "hooks": [{"type": "command", **entry}]}]}}
    settings_file = "settings.json" if workspace.agent == "claude" else "hooks.json"
    return (
        Change(
            path=workspace.agent_path(*script.split("/")),
            section=None,
            draft=source,
            action="create",
            executable=True,
        ),
        Change(
            path=workspace.agent_path(settings_file),
            section=f"hooks.{event}",
            draft=json.dumps(settings, indent=2),
            action="merge",
        ),
    )


def guard_fix(workspace: Workspace, plan: Guard) -> Fix:
    message = f"{GUARD_MARK} {plan.message}"
    changes: tuple[Change, ...]
    if workspace.agent == "opencode":
        source = _OPENCODE_GUARD.format(
            name=json.dumps(plan.name),
            pattern=json.dumps(plan.pattern),
            message=json.dumps(message),
        )
        path = workspace.agent_path("plugins", f"{plan.name}.js")
        changes = (Change(path=path, section=None, draft=source, action="create"),)
    else:
        refuse = _CURSOR_VERDICT if workspace.agent == "cursor" else _EXIT_2
        source = _GUARD.format(pattern=repr(plan.pattern), message=repr(message), refuse=refuse)
        changes = _changes(workspace, plan.name, source, guard=plan.pattern)
    why = (
        "A hook does not depend on the agent remembering anything: the command is refused before"
        " it runs, and the refusal says what to do instead."
    )
    return Fix(
        artifact="hook",
        changes=changes,
        why=why + (_CODEX_NOTE if workspace.agent == "codex" else ""),
        user_level=workspace.user_level,
        blocks=plan.pattern,
    )


def check_fix(workspace: Workspace, plan: Check) -> Fix | None:
    """`None` for OpenCode, which cannot be kept from finishing, and outside a project."""
    if workspace.agent == "opencode" or workspace.user_level:
        return None
    refuse = _CURSOR_FOLLOW_UP if workspace.agent == "cursor" else _EXIT_2
    source = _CHECK.format(command=repr(plan.command), refuse=refuse)
    why = (
        f"The hook runs {code(plan.command)} whenever the agent is about to finish with uncommitted"
        " changes, and hands any failure back to it once, so nobody has to remember to run it."
    )
    return Fix(
        artifact="hook",
        changes=_changes(workspace, plan.name, source, guard=None),
        why=why + (_CODEX_NOTE if workspace.agent == "codex" else ""),
    )
