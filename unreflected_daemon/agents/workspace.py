"""What a project, or a user's agent folder, already has: instructions, docs and primitives."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from unreflected_daemon.support.errors import Notice
from unreflected_daemon.support.paths import with_tilde

_SLACK = 20  # characters; words further apart than a clause is long only share a line


class Document(Struct, frozen=True):
    path: str
    text: str  # with LF line ends and without secrets; lines keep their numbers
    modified: float | None = None


class Installed(Struct, frozen=True):
    kind: Literal["skill", "command", "rule", "hook"]
    name: str
    path: str
    detail: str = ""  # a skill's description, or what a hook runs
    user_level: bool = False
    body: str = ""  # a skill's or a command's text


class Aside(Struct, frozen=True):
    """An instruction file that the agent does not have when a session starts."""

    document: Document
    reason: str  # a clause, such as "CLAUDE.md hides it from Claude Code"
    line: int = 1  # the first line concerned: those above it are loaded


class Workspace(Struct, frozen=True, kw_only=True):
    root: str
    agent: str = "claude"  # whose view this is, and whom drafts are written for
    agent_home: str = ""  # the user's own folder for that agent
    user_level: bool = False  # `root` is `agent_home`, and fixes apply to every project
    exists: bool = True
    names: tuple[str, ...] = ()  # the entries of `root`
    instructions: tuple[Document, ...] = ()  # what every session starts with, in that order
    on_demand: tuple[Aside, ...] = ()  # loaded once the agent works on certain files
    unloaded: tuple[Aside, ...] = ()  # never loaded
    room: int | None = None  # bytes that the project's instructions may still grow by
    hides: dict[str, str] = {}  # an absent file, and one that an agent would drop if it were made
    ignored: tuple[str, ...] = ()  # the patterns that git ignores in `root`
    docs: tuple[Document, ...] = ()  # read only if the agent thinks of it
    installed: tuple[Installed, ...] = ()
    warnings: tuple[Notice, ...] = ()  # files that could not be read

    def path(self, *parts: str) -> str:
        return os.path.normpath(os.path.join(self.root, *parts))

    def agent_path(self, *parts: str) -> str:
        """A place in the agent's own folder, such as `.claude/skills`."""
        return self.path(*parts) if self.user_level else self.path(f".{self.agent}", *parts)

    def instruction(self, path: str) -> Document | None:
        return next((each for each in self.instructions if each.path == path), None)

    def document(self, path: str) -> Document | None:
        """The whole of an instruction file, whether or not it is loaded."""
        asides = (each.document for each in (*self.unloaded, *self.on_demand))
        return next((each for each in asides if each.path == path), self.instruction(path))

    def shown(self, path: str) -> str:
        """A path as a report names it: relative to the project where it is inside."""
        if not self.user_level and path.startswith(self.root + os.sep):
            return path[len(self.root) + 1 :]
        return with_tilde(path)


class Mention(NamedTuple):
    document: Document
    line: int
    text: str


def _pattern(term: str) -> re.Pattern[str]:
    """Pasted text may part its words with tabs or non-breaking spaces."""
    words = r"[^\S\n]+".join(map(re.escape, re.split(" +", term.removesuffix("*"))))
    return re.compile(rf"(?<![\w-]){words}" + r"(?![\w-])" * (term[-1:] != "*"), re.I)


def find_mention(documents: Iterable[Document], terms: Sequence[str]) -> Mention | None:
    """The first line with every term, whole and close to the others; `merg*` takes any ending."""
    if not terms:
        return None
    wanted = [_pattern(term) for term in terms]
    reach = _SLACK + 2 * sum(map(len, terms))

    def says(line: str) -> bool:
        return any(
            all(term.search(line, max(at.start() - reach, 0), at.end() + reach) for term in wanted)
            for at in wanted[0].finditer(line)
        )

    for document in documents:
        if all(term.search(document.text) for term in wanted):
            for number, line in enumerate(document.text.split("\n"), 1):
                # A few words say one thing only within a sentence; a whole note may have several.
                if any(map(says, re.split(r"[.!?] ", line) if 1 < len(terms) < 5 else [line])):
                    return Mention(document, number, line.strip())
    return None
