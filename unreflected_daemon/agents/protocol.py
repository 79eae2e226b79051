"""What the module of each agent provides. Only `greeting` also branches on an agent's name."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Protocol

from unreflected_daemon.agents.changes import Change
from unreflected_daemon.agents.disk import Disk, Source
from unreflected_daemon.agents.drafts import Procedure
from unreflected_daemon.agents.headless import Launch, Restraints
from unreflected_daemon.agents.layout import Layout
from unreflected_daemon.agents.workspace import Workspace


class Agent(Protocol):
    NAME: str
    TITLE: str
    # Where notes go, best first. Names are relative to the project, or to the agent's own folder.
    NOTE_FILES: tuple[str, ...]  # the first of these that it loads
    NEW_FILES: tuple[str, ...]  # or else the first of these that would hide no other
    USER_FILES: tuple[str, ...]  # the first that it loads, or else the last
    PERSONAL_FILE: str  # in the project, but for one person; empty if it has no such thing
    LOADS_BELOW: bool  # started at the root, it loads a subfolder's file once it works there
    NOTE_CAVEATS: dict[str, str]  # what to tell someone whose note goes to a file of that name
    HOOK_CAVEAT: str  # what to tell someone who installs a hook in a project
    USER_HOOK_CAVEAT: str  # or in their own folder
    SKILL_FOLDERS: tuple[str, ...]  # other folders, in the project and at home, with its skills
    LAYOUT: Layout  # of what `setup` installs

    def instructions(self, disk: Disk) -> Iterator[Source]:
        """The instruction files that it looks for, in the order in which it loads them."""

    def rule(self, name: str, globs: tuple[str, ...]) -> tuple[str, str] | None:
        """A rule file's path in the project and its front matter, if it has such files."""

    def procedure(self, workspace: Workspace, draft: Procedure) -> tuple[Change, str]:
        """The skill or command, and how the user calls it."""

    def guard(
        self, workspace: Workspace, name: str, pattern: str, message: str
    ) -> tuple[Change, ...]:
        """The script first, then any settings that name it."""

    def check(self, workspace: Workspace, name: str, command: str) -> tuple[Change, ...]:
        """Likewise; nothing if it cannot be kept from finishing."""


class HeadlessAgent(Protocol):
    """One that can also be asked a question from a script."""

    NAME: str
    TITLE: str
    HEADLESS: tuple[str, ...]  # the command that reads a prompt from stdin, and prints the answer

    def restraints(self, launch: Launch) -> Restraints:
        """What makes that command, or a user's version of it, safe to give a transcript's text."""
