"""Finds the skills and commands that one of ours would replace or shadow."""

from __future__ import annotations

import contextlib
import glob
import os
import re
from collections.abc import Iterator

from unreflected_daemon.agents.content import SKILLS, is_unedited
from unreflected_daemon.agents.protocol import Agent
from unreflected_daemon.backlog.status import read_status
from unreflected_daemon.support import files, json_settings, paths, stored
from unreflected_daemon.support.agent_folders import agent_home

_PATTERNS = (
    *(f"{folder}/{depth}SKILL.md" for folder in ("skills", "skill") for depth in ("*/", "*/*/")),
    *(f"{folder}/{depth}*.md" for folder in ("commands", "command") for depth in ("", "*/")),
)
_NAME = re.compile(r"\A---\n(?:(?!---).*\n)*?name: *[\"']?([\w-]+)[\"']? *$", re.MULTILINE)


def text_of(path: str) -> str:
    """Empty if it cannot be read: then it is certainly not ours."""
    try:
        return files.read_text(path, files.MB)
    except OSError:
        return ""


def _known_projects() -> set[str]:
    """A user's skill outranks a project's, so every project that we know of has a say."""
    projects = {os.getcwd(), paths.resolve_project(None)}
    with contextlib.suppress(stored.Unusable):
        projects.update(each["path"] for each in (read_status() or {}).get("projects", ()))
    folder = paths.absolute(os.environ.get("CLAUDE_CONFIG_DIR") or "~")
    with contextlib.suppress(OSError, ValueError):
        data = files.read_bytes(os.path.join(folder, ".claude.json"), stored.SIZE_LIMIT)
        listed = json_settings.parse(data).get("projects")
        projects.update(listed if isinstance(listed, dict) else ())
    return {project for project in projects if os.path.isdir(project)}


def _definitions(agent: Agent) -> Iterator[tuple[str, str]]:
    """The name and file of everything the agent may load, apart from our unedited files."""
    projects = sorted(_known_projects())
    names = (f".{agent.NAME}", *agent.SKILL_FOLDERS)
    folders = [agent_home(name.removeprefix(".")) for name in names]
    folders += [os.path.join(project, name) for project in projects for name in names]
    for folder in filter(os.path.isdir, folders):
        for relative in (name for each in _PATTERNS for name in glob.glob(each, root_dir=folder)):
            path = os.path.join(folder, relative)
            if not is_unedited(text := text_of(path)):
                place = relative.removesuffix(f"{os.sep}SKILL.md").removesuffix(".md")
                yield from (
                    (name, path) for name in (os.path.basename(place), *_NAME.findall(text))
                )
    for folder in (*folders, *projects):
        for name in agent.LAYOUT.command_settings:
            path = os.path.join(folder, name)
            # Searched rather than parsed, because it may hold comments.
            keys = re.findall(r'"([\w-]+)"\s*:\s*\{', text_of(path).partition('"command')[2])
            yield from ((key, path) for key in keys)


def find_rivals(agent: Agent) -> dict[str, str]:
    """For each of our names that is taken, a file that takes it."""
    return {name.lower(): path for name, path in _definitions(agent) if name.lower() in SKILLS}
