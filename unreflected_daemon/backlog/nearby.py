"""A repository's logs as `reflect` and `mark` see them, and places for logs that nobody named."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable

from unreflected_daemon.backlog.discovery import Rules
from unreflected_daemon.backlog.index import scan
from unreflected_daemon.backlog.names import by_owner, in_order
from unreflected_daemon.backlog.places import Search
from unreflected_daemon.backlog.projects import Project, count_project
from unreflected_daemon.support.repository import is_checkout

# Such as `.ai/memory/log`. The scan lists `.ai` as a project, but no agent works in that folder.
_TUCKED_AWAY = ".*/memory/log/*.md"
# The conventions that are commonest in public repositories: a glob, and what shows it to be in use.
_USUAL = {
    "memory/*.md": "memory/[12][0-9][0-9][0-9]-*.md",
    ".learnings/*.md": ".learnings/*.md",
    "docs/solutions/**/*.md": "docs/solutions/**/*.md",
    "tasks/lessons.md": "tasks/lessons.md",
}


def _takes_in_hidden_folders(folder: str) -> bool:
    """A home folder may be a repository of dotfiles, but its hidden folders are not about it."""
    return is_checkout(folder) and folder != os.path.expanduser("~")


def working_root(project: str) -> str:
    """Where the agents work whose logs these are: for `shop/.ai`, the repository `shop`."""
    parent, name = os.path.split(project)
    is_tucked_away = name.startswith(".") and not is_checkout(project)
    return parent if is_tucked_away and _takes_in_hidden_folders(parent) else project


def count_repository(path: str, also: tuple[str, ...]) -> Project:
    """The project's own logs, and those that a `memory/log` further down keeps for it."""
    project = count_project(path, also)
    globs = (*also, _TUCKED_AWAY) if _takes_in_hidden_folders(path) else also
    logs, unreflected, warnings = [*project.logs], [*project.unreflected], [*project.warnings]
    for owner, names in by_owner(path, Search().names(path, globs)).items():
        if owner == path:
            continue
        counted = count_project(owner)
        logs += [names[name] for name in counted.logs if name in names]
        unreflected += [names[name] for name in counted.unreflected if name in names]
        warnings += counted.warnings
    return Project(path, in_order(logs), in_order(unreflected), tuple(warnings))


def unnamed_places(projects: Iterable[str], also: tuple[str, ...]) -> Counter[str]:
    """The usual globs that would find more logs than `also` does, each with how many."""
    found: Counter[str] = Counter()
    for project in projects:
        known = set(Search().names(project, also))
        for glob, sign in _USUAL.items():
            if set(Search().names(project, [sign])) - known:
                found[glob] += len(set(Search().names(project, [glob])) - known)
    return found


def projects_with_usual_places(roots: Iterable[str], exclude: tuple[str, ...]) -> list[str]:
    index = scan(roots, Rules(exclude, also=tuple(_USUAL.values())))
    return [project.path for project in index.projects()]
