"""A remedy, fitted to the command that has just failed."""

from __future__ import annotations

import os.path
import shlex
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from unreflected_daemon.evidence.commands import Step, step_of, steps_of
from unreflected_daemon.support.marks import HINT_MARK
from unreflected_daemon.support.redact import redact
from unreflected_daemon.support.text import plural
from unreflected_daemon.support.times import day

if TYPE_CHECKING:
    from unreflected_daemon.recall.table import Remedy

Words = tuple[str, ...]
MOST_HINTS = 3  # each takes room in the agent's context, and the best proven come first
_LONGEST_LINE = 4000  # characters; a malformed line takes the square of its length to parse
_LONGEST_TRY = 300  # more is a script or a message, and no longer a hint
_WORDINGS = {
    "words": "Try `{}` instead",
    "first": "Run `{}` first",
    "folder": "Try `{}`",
    "sandbox": "Ask to run `{}` outside the sandbox",
}


class Hint(NamedTuple):
    remedy: Remedy
    command: str

    @property
    def id(self) -> str:
        return self.remedy["ids"][0]

    @property
    def text(self) -> str:
        """One line, by whose mark the readers know it for ours."""
        advice, last = _WORDINGS[self.remedy["way"]].format(self.command), self.remedy["last"]
        proof = plural(self.remedy["sessions"], "earlier session")
        when = f", last on {day(last)}" if last else ""
        return f"{HINT_MARK} ({self.id}) {advice}: that cured this failure here in {proof}{when}."


def _is_alike(word: str, other: str) -> bool:
    return word == other or (word[0].isdigit() and other[0].isdigit())  # as after `timeout`


def _place_of_change(remedy: Remedy, step: Step) -> int | None:
    words, before, old = step.words, tuple(remedy["before"]), remedy["old"]
    program = next((n for n, word in enumerate(words) if "=" not in word), 0)
    if not old:
        if step.purpose not in remedy["purposes"] or set(remedy["new"]) <= set(words):
            return None
        if not before:
            return program
        return len(before) if words[: len(before)] == before else len(words)
    for at in range(len(words) - len(old) + 1):
        is_placed = before[0] in words[:at] if before else at in (0, program)
        if is_placed and all(map(_is_alike, old, words[at:])):
            return at
    return None


def _reworded(remedy: Remedy, step: Step, is_there: bool) -> Words:
    names_file = any("/" in word and word[0] not in "/~$-" for word in remedy["new"])
    if (at := _place_of_change(remedy, step)) is None or (names_file and not is_there):
        return ()
    return (*step.words[:at], *remedy["new"], *step.words[at + len(remedy["old"]) :])


def _fitted(remedy: Remedy, step: Step, folder: str, root: str) -> list[Words]:
    """The simple commands to run for this step, which ran in `folder`. None if it does not fit."""
    place = os.path.normpath(os.path.join(root, remedy["folder"]))
    move = ("cd", shlex.quote(place))
    if remedy["way"] == "words":
        words = _reworded(remedy, step, folder == place)
        return [words] if words not in ((), step.words) else []
    if step.purpose not in remedy["purposes"]:
        return []
    if remedy["way"] == "sandbox":
        return [step.words]
    if remedy["way"] == "first":
        return [*[move] * (folder != place), tuple(remedy["new"])]
    if step.purpose == "cd":
        return [move] if place.endswith(os.path.normpath(step.words[-1])) else []
    return [move, step.words] if folder != place else []


def _with_folders(steps: tuple[Step, ...], folder: str) -> Iterator[tuple[Step, str]]:
    for step in steps:
        yield step, folder
        if step.purpose == "cd":
            folder = os.path.normpath(os.path.join(folder, step.words[-1].strip("\"'")))


def _command(remedy: Remedy, steps: tuple[Step, ...], folder: str, root: str) -> str | None:
    """The table passed the gate, but the failed command's own words have not."""
    placed = _with_folders(steps, folder)
    likeliest = sorted(placed, key=lambda pair: pair[0].purpose not in remedy["purposes"])
    commands = next(filter(None, (_fitted(remedy, *pair, root) for pair in likeliest)), [])
    line = " && ".join(" ".join(words) for words in commands)
    is_plain = 0 < len(line) <= _LONGEST_TRY and line.isprintable() and "`" not in line
    is_safe = "$(" not in line and not any(step_of(words).drastic for words in commands)
    return line if is_plain and is_safe and redact(line) == line else None


def hints_for(remedies: list[Remedy], command: str, folder: str, root: str) -> list[Hint]:
    """The best proven first. `command` began in `folder`, in the checkout `root`."""
    steps = steps_of(command) if len(command) <= _LONGEST_LINE else ()
    hints: list[Hint] = []
    for remedy in sorted(remedies, key=lambda remedy: -remedy["sessions"]):
        line = _command(remedy, steps, folder, root)
        if line and not any(line == h.command or h.id == remedy["ids"][0] for h in hints):
            hints.append(Hint(remedy, line))
    return hints[:MOST_HINTS]
