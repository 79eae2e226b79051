"""Codex."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Iterator

import msgspec

from unreflected_daemon.agents import hooks, skills
from unreflected_daemon.agents.changes import Change
from unreflected_daemon.agents.disk import Disk, Source, first_of
from unreflected_daemon.agents.drafts import Procedure
from unreflected_daemon.agents.headless import Launch, Restraints
from unreflected_daemon.agents.layout import Layout, SettingsHook
from unreflected_daemon.agents.workspace import Workspace
from unreflected_daemon.support import files
from unreflected_daemon.support.agent_folders import agent_home

NAME = "codex"
TITLE = "Codex"
NOTE_FILES: tuple[str, ...] = ("AGENTS.override.md", "AGENTS.md")
NEW_FILES: tuple[str, ...] = ("AGENTS.md",)
USER_FILES = NOTE_FILES
PERSONAL_FILE = ""
LOADS_BELOW = False
NOTE_CAVEATS: dict[str, str] = {}
HOOK_CAVEAT = "Codex skips a new hook until you trust it with `/hooks`, in a trusted project."
USER_HOOK_CAVEAT = "Codex skips a new hook until you trust it with `/hooks`."
SKILL_FOLDERS: tuple[str, ...] = (".agents",)
# It still reads skills in its own folder, but has deprecated that.
LAYOUT = Layout(
    hooks=(
        SettingsHook("hooks.json", "SessionStart", matcher="startup"),
        SettingsHook("hooks.json", "SessionStart", matcher="startup", recall=True),
        SettingsHook("hooks.json", "PostToolUse", matcher="Bash", recall=True),  # failures too
    ),
    skills="~/.agents/skills",
    call_sign="$",
)
HEADLESS: tuple[str, ...] = ("codex", "exec")

# It has no one switch for tools. Without the script host, a model's scripts fail closed.
_TOOL_FEATURES = (
    *("shell_tool", "unified_exec", "code_mode_host", "view_image", "image_generation"),
    *("browser_use", "computer_use", "apps", "plugins", "tool_suggest", "multi_agent"),
    *("goals", "sleep_tool", "memories", "hooks"),
)
_BARE_SETTINGS = (
    'sandbox_mode="read-only"',
    'approval_policy="never"',
    'web_search="disabled"',
    "agents.enabled=false",
    "skills.include_instructions=false",
    "tools.update_plan.enabled=false",
    "tools.experimental_request_user_input.enabled=false",
    "notify=[]",
)


class _Server(msgspec.Struct):
    name: str


class _Settings(msgspec.Struct):
    project_doc_max_bytes: int = 32 * 1024  # for all of a project's files together
    project_doc_fallback_filenames: tuple[str, ...] = ()


def _settings() -> _Settings:
    with contextlib.suppress(OSError, ValueError):
        text = files.read_text(os.path.join(agent_home(NAME), "config.toml"), files.MB)
        return msgspec.toml.decode(text, type=_Settings)
    return _Settings()


def instructions(disk: Disk) -> Iterator[Source]:
    yield from first_of(disk.present([agent_home(NAME)], *USER_FILES), TITLE)
    settings = _settings()
    names = (*NOTE_FILES, *settings.project_doc_fallback_filenames)
    left = settings.project_doc_max_bytes
    reason = f"{TITLE} reads only the first {left / 1024:g} KiB of a project's instructions"
    for folder in disk.in_repository:
        for source in first_of(disk.present([folder], *names), TITLE):
            if source.when == "start":
                source = source._replace(reason=reason, limit=max(left, 0))
                with contextlib.suppress(OSError):
                    left -= os.path.getsize(source.path)
            yield source
    for path in disk.present(disk.below, *NOTE_FILES):
        yield Source(path, "demand", f"{TITLE} loads it only when it is started in that folder")


def rule(name: str, globs: tuple[str, ...]) -> tuple[str, str] | None:
    return None


def procedure(workspace: Workspace, draft: Procedure) -> tuple[Change, str]:
    """It has no commands of a project's own, and calls a skill by another sign."""
    folder = workspace.root if workspace.user_level else workspace.path(".agents")
    return skills.skill(folder, draft), f"${draft.name}"


def _folder(workspace: Workspace) -> str:
    if workspace.user_level:
        return "${CODEX_HOME:-$HOME/.codex}"
    return "$(git rev-parse --show-toplevel 2>/dev/null || pwd)/.codex"


def guard(workspace: Workspace, name: str, pattern: str, message: str) -> tuple[Change, ...]:
    return hooks.before_bash(workspace, "hooks.json", _folder(workspace), name, pattern, message)


def check(workspace: Workspace, name: str, command: str) -> tuple[Change, ...]:
    return hooks.on_stop(workspace, "hooks.json", _folder(workspace), name, command)


def restraints(launch: Launch) -> Restraints:
    """Not `--ignore-user-config`: the prompt would go to OpenAI, whatever provider was chosen."""
    known = launch.query("features", "list").split()  # it refuses a feature that it does not know
    off = [f"--disable={feature}" for feature in _TOOL_FEATURES if feature in known]
    servers = msgspec.json.decode(launch.query("mcp", "list", "--json", *off), type=list[_Server])
    table = ",".join(f"{json.dumps(server.name)}={{enabled=false}}" for server in servers)
    options = [
        *launch.lacking(("--ephemeral",), ("--skip-git-repo-check",)),
        *off,
        *(f"--config={setting}" for setting in (*_BARE_SETTINGS, f"mcp_servers={{{table}}}")),
    ]
    # With nowhere to run, `apply_patch` opens no file. `$name` would attach the skill of that name.
    return Restraints(options, {"CODEX_EXEC_SERVER_URL": "none"}, mention="$")
