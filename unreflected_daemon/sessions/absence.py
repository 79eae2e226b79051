"""Says why no sessions were found, and what to do next."""

from __future__ import annotations

import os
from collections.abc import Iterable

from unreflected_daemon.sessions.projects import Project
from unreflected_daemon.support.errors import Notice
from unreflected_daemon.support.paths import as_argument, with_tilde
from unreflected_daemon.support.text import inert, plural

_MOST_GUESSES = 3


def _hint(project: str, elsewhere: Iterable[str]) -> str:
    if os.path.isdir(os.path.join(project, "memory", "log")):
        return "\nThis project has session logs: `unreflected reflect` goes through those."
    if not os.path.isdir(project):
        return "\nThat folder does not exist: check its spelling."
    # A renamed folder keeps its parent, and a moved one its name.
    parent, name = os.path.split(project)
    alike = (
        each
        for each in elsewhere
        if os.path.dirname(each) == parent or os.path.basename(each) == name
    )
    lost = sorted(each for each in alike if not os.path.exists(each))[:_MOST_GUESSES]
    commands = "".join(f"\n  unreflected history {inert(as_argument(each))}" for each in lost)
    return commands and f"\nIf it was moved, its sessions may be under its old name:{commands}"


def explain(
    project: str | None,
    *,
    forgotten: Iterable[str],
    excluded: Iterable[str],
    running: int,
    warnings: Iterable[Notice],
    searched: Iterable[str],
    elsewhere: Iterable[str],
) -> str:
    """`elsewhere` are the folders in which the sessions of other projects took place."""
    subject = f" for {inert(with_tilde(project))}" if project else ""
    left_out = f"No session history found{subject}: you asked for it to be left out.\n"
    if folder := next((each for each in forgotten if Project(each).holds(project)), None):
        command = f"unreflected forget --undo {inert(as_argument(folder))}"
        return f"{left_out}`{command}` lets its sessions in again."
    if any(Project(each).holds(project) for each in excluded):
        return (
            f"{left_out}Take it out of `exclude` under [sessions] in the configuration to read it."
        )
    if running:
        return (
            f"No previous session history found{subject}: there is only "
            f"{plural(running, 'session')} still running.\nTry again when it has ended."
        )
    if unread := [each for each in warnings if each.code.startswith("source_")]:
        listed = "".join(f"\n  {inert(str(notice))}" for notice in unread)
        return (
            f"History was found, but could not be read:{listed}\n"
            "Try again when the agent is idle, or name an export with --source PATH."
        )
    places = "".join(f"\n  {inert(with_tilde(place))}" for place in searched)
    advice = "Try --all for every project. " * bool(project)
    return (
        f"No session history found{subject}. Searched:{places}\n"
        f"{advice}For transcripts that are kept elsewhere, use `unreflected history --source PATH`,"
        " or add their folder to `sources` under [sessions] in the configuration."
        + (_hint(project, elsewhere) if project else "")
    )
