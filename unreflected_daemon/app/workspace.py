"""Reads what a project and its user already have: instructions, docs, skills, rules and hooks."""

from __future__ import annotations

import glob
import json
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from unreflected_daemon.agents import loading
from unreflected_daemon.agents.disk import Disk
from unreflected_daemon.agents.protocol import Agent
from unreflected_daemon.agents.registry import AGENTS
from unreflected_daemon.agents.workspace import Document, Installed, Workspace
from unreflected_daemon.sessions.library import Summary
from unreflected_daemon.support.agent_folders import agent_home

_MOST_DOCS = 60
_DOCS = ("README*", "CONTRIBUTING*", "DEVELOP*", "docs/*.md", "doc/*.md", "docs/*/*.md")
_HOOK_SETTINGS = ("settings.json", "settings.local.json", "hooks.json")
_GIT_HOOKS = (".husky/pre-*", ".git/hooks/pre-commit", ".pre-commit-config.yaml", "lefthook.y*ml")
_OUR_SCRIPT = re.compile(r"""(?:test -f ".*|python3 (?:\.\w+)?)/?\b(hooks/[\w-]+\.py)"?""")
_DESCRIPTION = re.compile(r"^description:[ >|-]*\s*[\"']?(.+?)[\"']?$", re.M)


def load_workspace(project: str | None, agents: Iterable[str]) -> Workspace:
    """The workspace of a project, or with `None` the user's own, for the most used of `agents`."""
    return next(load_workspaces(project, agents))


def load_workspaces(project: str | None, agents: Iterable[str]) -> Iterator[Workspace]:
    """One for each of `agents`, the most used first; without any, for those that have a folder."""
    used = [name for name, _ in Counter(agents).most_common() if name in AGENTS]
    if not used and project:
        used = [name for name in AGENTS if os.path.isdir(os.path.join(project, f".{name}"))]
    used = used or list(AGENTS)[:1]
    disk = Disk(project)
    concerned = [each for each in AGENTS.values() if each.NAME in used or loading.is_set_up(each)]
    for name in used:
        yield _workspace(AGENTS[name], disk, concerned)


def views_of(summaries: Iterable[Summary], workspaces: Iterable[Workspace]) -> dict[str, Workspace]:
    """By session, the workspace of its agent."""
    by_agent = {each.agent: each for each in workspaces}
    return {each.id: by_agent[each.agent] for each in summaries if each.agent in by_agent}


def _workspace(agent: Agent, disk: Disk, concerned: list[Agent]) -> Workspace:
    project, home = disk.project, agent_home(agent.NAME)
    loaded = loading.load(agent, disk)
    warnings = tuple(disk.warnings)
    rest, own = Disk(project), [project] if project else []  # its warnings are of no interest
    ignores = rest.present(own, ".gitignore", ".git/info/exclude")
    return Workspace(
        root=project or home,
        agent=agent.NAME,
        agent_home=home,
        user_level=project is None,
        exists=project is None or os.path.isdir(project),
        names=tuple(sorted(glob.glob("*", root_dir=project, include_hidden=True) if own else ())),
        instructions=loaded.instructions,
        on_demand=loaded.on_demand,
        unloaded=loaded.unloaded,
        room=loaded.room,
        hides=dict(_hides(agent, disk, concerned)),
        ignored=tuple(line.strip() for path in ignores for line in rest.text(path).split("\n")),
        docs=tuple(_read(rest, rest.find(project, *_DOCS)[:_MOST_DOCS])) if project else (),
        installed=tuple(_installed(agent, rest)),
        warnings=warnings,
    )


def _hides(agent: Agent, disk: Disk, concerned: list[Agent]) -> Iterator[tuple[str, str]]:
    files = [os.path.join(agent_home(agent.NAME), name) for name in agent.USER_FILES[-1:]]
    if disk.project:
        names = filter(None, (*agent.NEW_FILES, agent.PERSONAL_FILE))
        files += [os.path.join(disk.project, name) for name in names]
    for path in files:
        for other in () if os.path.exists(path) else concerned:
            yield from ((path, hidden) for hidden in loading.hidden_by(path, other, disk)[:1])


def _read(disk: Disk, paths: Iterable[str]) -> Iterator[Document]:
    return filter(None, map(disk.read, paths))


def _installed(agent: Agent, disk: Disk) -> Iterator[Installed]:
    """The project's, then the user's."""
    home, project = agent_home(agent.NAME), disk.project
    places = [(home, os.path.expanduser("~"), True)]
    if project and (folder := os.path.join(project, f".{agent.NAME}")) != home:
        places.insert(0, (folder, project, False))
    for folder, base, user_level in places:
        for each in (folder, *disk.present([base], *agent.SKILL_FOLDERS)):
            for skill in _read(disk, disk.find(each, "skills/*/SKILL.md", "skill/*/SKILL.md")):
                name = os.path.basename(os.path.dirname(skill.path))
                yield Installed(
                    "skill", name, skill.path, _description(skill), user_level, skill.text
                )
        yield from _in_folder(disk, folder, user_level)
    for hook in _read(disk, disk.find(project, *_GIT_HOOKS) if project else ()):
        yield Installed("hook", os.path.relpath(hook.path, project), hook.path, hook.text)


def _in_folder(disk: Disk, folder: str, user_level: bool) -> Iterator[Installed]:
    for each in _read(disk, disk.find(folder, "commands/*.md", "commands/*/*.md", "command/*.md")):
        yield Installed(
            "command", _stem(each.path), each.path, _description(each), user_level, each.text
        )
    for path in disk.find(folder, "rules/*.md", "rules/*.mdc", "rules/*/*.md", "rules/*/*.mdc"):
        yield Installed("rule", _stem(path), path, "", user_level)
    for path in disk.find(folder, "plugins/*.js", "plugins/*.ts"):
        yield Installed("hook", _stem(path), path, path, user_level)
    for settings in _read(disk, disk.find(folder, *_HOOK_SETTINGS)):
        for command in _commands_in(settings.text):
            ours = _OUR_SCRIPT.fullmatch(command)
            if not ours or disk.present([folder], ours[1]):
                yield Installed("hook", command, settings.path, command, user_level)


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
