"""Advice for commands that lack a step, a file or a program, or that get forced through."""

from __future__ import annotations

from unreflected_daemon.findings.drafts.plans import Note
from unreflected_daemon.findings.errors.lesson import (
    FORGETS,
    READ_AT_START,
    Advice,
    Case,
    Lesson,
    usual_attempt,
)
from unreflected_daemon.support.quoting import code


def workaround(cases: list[Case], lesson: Lesson, drastic: str) -> Advice:
    """The agent gets past the error, but in a way that should not become a rule."""
    tried, error = code(usual_attempt(cases)), code(lesson.failure.cause.message, 100)
    text = (
        f"When {tried} fails with {error}, do not get past it with {code(drastic)}. Find the cause,"
        " or stop and ask."
    )
    note = Note(
        text=text,
        topic="safety commands",
        why="The agent stops reaching for a way out that can destroy work or skip a safeguard.",
        said_by=tuple((drastic, word) for word in ("not", "never", "don't")),
    )
    return Advice(
        f"{tried} fails with {error}, and the agent gets past it with {code(drastic)}",
        f"The cause is never dealt with. The agent ran {code(lesson.recovery.text)}"
        f" {lesson.support}, which can destroy work or skip a safeguard, so that is not proposed"
        " as the remedy.",
        (note,),
    )


def other_path(lesson: Lesson) -> Advice:
    wrong, right = code(lesson.failure.cause.subject), code(lesson.recovery.text)
    note = Note(
        text=f"{wrong} does not exist; the right path is {right}.",
        topic="structure layout files",
        why=READ_AT_START + "the right path before it guesses.",
        said_by=((lesson.recovery.text,),),
        against=lesson.failure.cause.subject,
    )
    return Advice(
        f"The agent looks for {wrong}, which is at {right}",
        f"The agent guesses the path, and found {right} afterwards {lesson.support}. {FORGETS}",
        (note,),
    )


def run_first(cases: list[Case], lesson: Lesson) -> Advice:
    failure, recovery, _, _ = lesson
    tried, error, first = usual_attempt(cases), code(failure.cause.message, 100), recovery.text
    if first == "cd .":
        action, worked = "from the project's root folder", "Going back to the project's root folder"
    elif first.startswith("cd "):
        action, worked = f"from {code(first[3:])}", f"Changing to {code(first[3:])}"
    else:
        action, worked = f"only after {code(first)}", f"Running {code(first)} first"
    note = Note(
        text=f"Run {code(tried)} {action}; otherwise it fails with {error}.",
        topic=f"commands setup {failure.step.job if failure.step else ''} development",
        why=READ_AT_START + "of the missing step before the command fails.",
        said_by=() if first == "cd ." else ((first,),),
    )
    return Advice(
        f"{code(tried)} fails with {error}",
        f"A step is missing. {worked} made the same command pass {lesson.support}. {FORGETS}",
        (note,),
        recovery.step,
        frozenset({f"prepares:{recovery.key[0]}"}),
    )


def absent(cases: list[Case], title: str) -> Advice | None:
    """Even without a remedy on record, some messages are themselves a fact worth noting."""
    failure = cases[-1][0]
    family, subject = failure.cause.family, code(failure.cause.subject)
    facts = {
        "path": (
            f"The agent keeps looking for {subject}, which does not exist",
            "is not a path in this project",
        ),
        "program": (
            f"The agent keeps calling {subject}, which is not installed",
            "is not installed",
        ),
        "script": (title, "is not a script or target of this project"),
        "ignored": (f"The agent keeps staging {subject}, which git ignores", "is ignored by git"),
    }
    if family == "glob":
        text = (
            "The shell is zsh: a `*` or `[…]` that matches no file stops the whole command line"
            " with `no matches found`. Quote such patterns."
        )
        title = "Unquoted patterns stop commands with zsh's `no matches found`"
    elif family in facts:
        title, fact = facts[family]
        text = f"{subject} {fact}; do not {'stage' if family == 'ignored' else 'count on'} it."
    else:
        return None
    note = Note(
        text=text,
        topic="git commit" if family == "ignored" else "commands structure",
        why=READ_AT_START + "this before it tries.",
        personal=family in ("program", "glob"),
    )
    return Advice(title, f"{text.split(';')[0].rstrip('.')}. {FORGETS}", (note,))
