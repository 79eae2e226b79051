"""Reads what a project and its user already have: instructions, docs, skills, rules and hooks."""

from __future__ import annotations

import contextlib
import glob
import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from unreflected_daemon.agents.workspace import Document, Installed, Workspace
from unreflected_daemon.support import files
from unreflected_daemon.support.agent_folders import agent_home
from unreflected_daemon.support.redact import redact

_SIZE_LIMIT = files.MB
_MOST_DOCS = 60
_INSTRUCTIONS = (
    "CLAUDE.md",
    "AGENTS.md",
    "AGENTS.override.md",
    "CLAUDE.local.md",
    ".claude/CLAUDE.md",
    ".cursorrules",
)
_DOCS = ("README*", "CONTRIBUTING*", "DEVELOP*", "docs/*.md", "doc/*.md", "docs/*/*.md")
_AGENT_FOLDERS = (".claude", ".cursor", ".opencode", ".codex", ".agents")
_HOOK_SETTINGS = ("settings.json", "settings.local.json", "hooks.json")
_GIT_HOOKS = (".husky/pre-*", ".git/hooks/pre-commit", ".pre-commit-config.yaml", "lefthook.y*ml")
_IMPORT = re.compile(r"(?<!\S)@([\w./-]+\.md)\b")
_DESCRIPTION = re.compile(r"^description:[ >|-]*\s*[\"']?(.+?)[\"']?$", re.M)


def _find(folder: str, *patterns: str) -> list[str]:
    return [
        os.path.join(folder, name)
        for pattern in patterns
        for name in sorted(glob.glob(pattern, root_dir=folder))
    ]


def _read(paths: Iterable[str]) -> Iterator[Document]:
    """A file that cannot be read is one that the agent cannot read either, so it is left out."""
    for path in dict.fromkeys(paths):
        with contextlib.suppress(OSError):
            yield Document(path, redact(files.read_text(path, _SIZE_LIMIT)), os.path.getmtime(path))


def _commands_in(settings: str) -> Iterator[str]:
    try:
        pending = [json.loads(settings).get("hooks")]
    except (ValueError, AttributeError, RecursionError):
        return
    while pending:
        value = pending.pop(0)
        if isinstance(value, dict) and isinstance(value.get("command"), str):
            yield value["command"]
        elif isinstance(value, dict | list):
            pending += value.values() if isinstance(value, dict) else value


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]


def _description(document: Document) -> str:
    found = _DESCRIPTION.search(document.text)
    return found[1] if found else ""


def _rules(folder: str) -> list[str]:
    return _find(folder, "rules/*.md", "rules/*.mdc", "rules/*/*.md", "rules/*/*.mdc")


def _installed(folder: str, user_level: bool) -> Iterator[Installed]:
    for skill in _read(_find(folder, "skills/*/SKILL.md", "skill/*/SKILL.md")):
        name = os.path.basename(os.path.dirname(skill.path))
        yield Installed("skill", name, skill.path, _description(skill), user_level, skill.text)
    for each in _read(_find(folder, "commands/*.md", "commands/*/*.md", "command/*.md")):
        yield Installed(
            "command", _stem(each.path), each.path, _description(each), user_level, each.text
        )
    for path in _rules(folder):
        yield Installed("rule", _stem(path), path, "", user_level)
    for path in _find(folder, "plugins/*.js", "plugins/*.ts"):
        yield Installed("hook", _stem(path), path, path, user_level)
    for settings in _read(_find(folder, *_HOOK_SETTINGS)):
        for command in _commands_in(settings.text):
            yield Installed("hook", command, settings.path, command, user_level)


def _with_imports(documents: Iterable[Document]) -> tuple[Document, ...]:
    found = list(documents)
    imported = (
        os.path.normpath(os.path.join(os.path.dirname(document.path), name))
        for document in found
        for name in _IMPORT.findall(document.text)
    )
    return tuple({each.path: each for each in (*found, *_read(imported))}.values())


def load_workspace(project: str | None, agents: Iterable[str]) -> Workspace:
    """The workspace of a project, or with `None` the user's own, for the most used of `agents`."""
    used = Counter(agent for agent in agents if agent != "madz")
    if not used and project:
        used.update(name[1:] for name in _AGENT_FOLDERS[:4] if _find(project, name))
    agent = used.most_common(1)[0][0] if used else "claude"
    home = agent_home(agent)
    personal = [*_find(home, "CLAUDE.md", "AGENTS.md", "AGENTS.override.md"), *_rules(home)]
    installed = list(_installed(home, user_level=True))
    if project is None:
        return Workspace(
            root=home,
            agent=agent,
            agent_home=home,
            user_level=True,
            instructions=_with_imports(_read(personal)),
            installed=tuple(installed),
        )
    folders = [path for path in _find(project, *_AGENT_FOLDERS) if path != home]
    shared = [*_find(project, *_INSTRUCTIONS), *(path for each in folders for path in _rules(each))]
    own = [item for folder in folders for item in _installed(folder, user_level=False)]
    own += [
        Installed("hook", os.path.relpath(hook.path, project), hook.path, hook.text)
        for hook in _read(_find(project, *_GIT_HOOKS))
    ]
    return Workspace(
        root=project,
        agent=agent,
        agent_home=home,
        exists=os.path.isdir(project),
        names=tuple(sorted(glob.glob("*", root_dir=project, include_hidden=True))),
        instructions=_with_imports(_read([*shared, *personal])),
        docs=tuple(_read(_find(project, *_DOCS)[:_MOST_DOCS])),
        installed=(*own, *installed),
    )
