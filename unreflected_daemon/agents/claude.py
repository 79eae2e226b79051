"""Claude Code."""

from __future__ import annotations

import functools
import json
import os
import re
from collections.abc import Iterator

from unreflected_daemon.agents import hooks, skills
from unreflected_daemon.agents.changes import Change
from unreflected_daemon.agents.disk import Disk, Source, hidden, in_subfolders
from unreflected_daemon.agents.drafts import Procedure
from unreflected_daemon.agents.headless import Launch, Restraints
from unreflected_daemon.agents.layout import Layout, SettingsHook
from unreflected_daemon.agents.workspace import Workspace
from unreflected_daemon.support.agent_folders import agent_home

NAME = "claude"
TITLE = "Claude Code"
NOTE_FILES: tuple[str, ...] = ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md")
NEW_FILES: tuple[str, ...] = ("CLAUDE.md", "AGENTS.md")
USER_FILES: tuple[str, ...] = ("CLAUDE.md",)
PERSONAL_FILE = "CLAUDE.local.md"
LOADS_BELOW = True
NOTE_CAVEATS: dict[str, str] = {}
HOOK_CAVEAT = "Claude Code does not run it in a session that is started in a subfolder."
USER_HOOK_CAVEAT = ""
SKILL_FOLDERS: tuple[str, ...] = ()
START_HOOK = SettingsHook("settings.json", "SessionStart", matcher="startup")
LAYOUT = Layout(
    hooks=(
        START_HOOK,
        START_HOOK._replace(recall=True),  # brings the cures up to date
        SettingsHook("settings.json", "PostToolUseFailure", matcher="Bash", recall=True),
        # A failure behind a pipe counts as a success.
        SettingsHook("settings.json", "PostToolUse", matcher="Bash", recall=True),
    )
)
HEADLESS: tuple[str, ...] = ("claude", "--print")

_SHARED = ("CLAUDE.md", ".claude/CLAUDE.md")
_FALLBACKS = ("AGENTS.md", ".claude/AGENTS.md")  # read only where it has no file of its own
_RULES = ("rules/*.md", "rules/*/*.md", "rules/*/*/*.md")
_HOPS = 4  # how far it follows imports of imports
# An import, or else the code or comment in which an `@` is none.
_IMPORT = re.compile(
    r"^ *(```|~~~)(?s:.*?)(?:^ *\1|\Z)|`[^`\n]*`|<!--(?s:.*?)(?:-->|\Z)"
    r"|(?<!\S)@(?P<path>(?:\\ |[^\s#\0])+)",
    re.M,
)
_SCOPED = re.compile(r"---\n(?:(?!---).*\n)*?paths:")


def instructions(disk: Disk) -> Iterator[Source]:
    seen: set[str] = set()
    for source in _files(disk):
        yield from _with_imports(disk, source, seen, _HOPS)


def _files(disk: Disk) -> Iterator[Source]:
    home = agent_home(NAME)
    users = disk.present([home], *USER_FILES)
    yield from map(Source, users)
    yield from _rules(disk, home)
    own = [path for path in disk.present(disk.above, *_SHARED, PERSONAL_FILE) if path not in users]
    for folder in disk.above:
        yield from map(Source, disk.present([folder], *_SHARED))
        yield from _rules(disk, os.path.join(folder, ".claude"))
        yield from map(Source, disk.present([folder], *([PERSONAL_FILE] if own else _FALLBACKS)))
    if own:
        yield from hidden(disk.present(disk.in_repository, *_FALLBACKS), own[-1], TITLE)
    yield from in_subfolders(disk, TITLE, "CLAUDE.md", PERSONAL_FILE if own else "AGENTS.md")


def _rules(disk: Disk, folder: str) -> Iterator[Source]:
    for path in disk.find(folder, *_RULES):
        if _SCOPED.match(disk.text(path)):
            yield Source(path, "demand", f"{TITLE} loads it once it touches one of its `paths`")
        else:
            yield Source(path)


def _with_imports(disk: Disk, source: Source, seen: set[str], hops: int) -> Iterator[Source]:
    if source.path in seen:
        return
    yield source
    if source.when == "start":
        seen.add(source.path)
    text = disk.text(source.path) if hops and source.when != "never" else ""
    for path in filter(disk.is_file, _imports(source.path, text, os.path.expanduser("~"))):
        yield from _with_imports(disk, source._replace(path=path), seen, hops - 1)


@functools.lru_cache(maxsize=32)
def _imports(path: str, text: str, home: str) -> tuple[str, ...]:
    names = [found["path"] for found in _IMPORT.finditer(text)] if "@" in text else []
    names = [name.replace("\\ ", " ") for name in dict.fromkeys(names) if name]
    names = [home + name[1:] if name.startswith("~/") else name for name in names]
    return tuple(os.path.normpath(os.path.join(os.path.dirname(path), name)) for name in names)


def rule(name: str, globs: tuple[str, ...]) -> tuple[str, str] | None:
    scope = "paths:\n" + "".join(f"  - {json.dumps(glob)}\n" for glob in globs)
    return f".claude/rules/{name}.md", scope if globs else ""


def procedure(workspace: Workspace, draft: Procedure) -> tuple[Change, str]:
    make = skills.command if draft.command else skills.skill
    return make(workspace.agent_path(), draft), f"/{draft.name}"


def _folder(workspace: Workspace) -> str:
    if workspace.user_level:
        return "${CLAUDE_CONFIG_DIR:-$HOME/.claude}"
    return "${CLAUDE_PROJECT_DIR:-.}/.claude"


def guard(workspace: Workspace, name: str, pattern: str, message: str) -> tuple[Change, ...]:
    return hooks.before_bash(workspace, "settings.json", _folder(workspace), name, pattern, message)


def check(workspace: Workspace, name: str, command: str) -> tuple[Change, ...]:
    return hooks.on_stop(workspace, "settings.json", _folder(workspace), name, command)


def restraints(launch: Launch) -> Restraints:
    """Not `--bare`, which ignores a subscription. Even without tools, `@path` attaches a file."""
    options = launch.lacking(
        ("--safe-mode",), ("--no-session-persistence",), ("--strict-mcp-config",), ("--tools", "")
    )
    return Restraints(options, {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"})
