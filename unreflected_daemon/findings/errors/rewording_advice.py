"""Advice for a command that works once it is written another way."""

from __future__ import annotations

import re
from typing import NamedTuple

from unreflected_daemon.findings.drafts.plans import Guard, Note
from unreflected_daemon.findings.errors.diagnosis import Cause
from unreflected_daemon.findings.errors.lesson import FORGETS, READ_AT_START, Advice, Lesson
from unreflected_daemon.findings.errors.successes import Successes
from unreflected_daemon.findings.shell import Step, starts_with
from unreflected_daemon.support.quoting import code, slug

_LONG = 50  # A longer command is mostly of one occasion.
_LONGEST_OPENING = 5  # words
_NEGATIONS = ("not", "never", "without", "don't", "avoid", "fails")


class _Swap(NamedTuple):
    cause: Cause
    failed: Step
    worked: Step
    wrong: str  # the two as they are quoted
    right: str
    removed: list[str]
    added: list[str]


def _doomed_opening(swap: _Swap, succeeded: Successes, failures: int) -> tuple[str, ...]:
    """The shortest opening that holds the fault, and that next to nothing successful shares."""
    words, named = swap.failed.words, re.findall(r"[\w:./-]*\w", swap.cause.message)
    blamed = [at for at, word in enumerate(words, 1) if word in named]
    shortest = len(words) - len(swap.failed.core) + len(swap.failed.shape.split())
    if blamed and swap.cause.family in ("program", "usage", "script"):
        shortest = blamed[-1]
    for length in range(shortest, min(len(words), _LONGEST_OPENING) + 1):
        opening = words[:length]
        if not all(re.fullmatch(r"[\w:.+-][\w:./-]*", word) for word in opening):
            break
        # A guard on an opening that the remedy shares would refuse the remedy too.
        if swap.worked.words[:length] != opening and succeeded.count(opening) * 10 <= failures:
            return opening
    return ()


def _stand_in(swap: _Swap) -> str:
    """A sentence on the wrapper or alias that answered in the program's place, if one did."""
    usage = re.search(r"\b[Uu]sage: (\w+)", swap.cause.detail)
    if usage and usage[1] not in swap.failed.text:
        return f" The refusal comes from {code(usage[1])}, which steps in for it."
    return ""


def _rule(swap: _Swap, doomed: str) -> str:
    cause, failed, worked, wrong, right, removed, added = swap
    error = code(cause.message, 100)
    renamed = removed == [failed.words[0]] and worked.words[len(added) :] == failed.words[1:]
    if cause.family == "program" and added and renamed:
        return f"Use {code(' '.join(added))}, not {code(removed[0])}, which fails with {error}."
    if len(right) > _LONG and bool(added) != bool(removed):
        change = f"{'Add' if added else 'Leave out'} {code(' '.join(added or removed))}"
        return f"{change} when you run {code(failed.named)}; otherwise it fails with {error}."
    fails = (
        f": {code(doomed)} fails" if doomed not in ("", wrong) and not added else ", which fails"
    )
    return f"Run {code(right)}, not {code(wrong)}{fails} here with {error}."


def _said_by(swap: _Swap) -> tuple[tuple[str, ...], ...]:
    """A line that names the right form says it, unless that form is part of the wrong one."""
    names_it = [(swap.right,)] if swap.added else []
    forbids = [(*swap.removed, swap.worked.program, no) for no in _NEGATIONS if swap.removed]
    return (*names_it, *forbids)


def _is_personal(swap: _Swap) -> bool:
    """A BSD option, or a program that is missing from the machine rather than from the project."""
    missing = swap.cause.subject == swap.failed.words[0]
    in_project = re.search(r"venv|\b(?:run|exec|[a-z]+x)\b|\./", swap.right)
    return "illegal option" in swap.cause.line or (missing and not in_project)


def _root_cause(swap: _Swap, lesson: Lesson, succeeded: Successes) -> str:
    change = "Another command"
    if bool(swap.added) != bool(swap.removed):
        verb = "Adding" if swap.added else "Leaving out"
        change = f"{verb} {code(' '.join(swap.added or swap.removed))}"
    opening = "The command cannot work as the agent writes it."
    if swap.worked.words[: len(swap.failed.words)] != swap.failed.words and succeeded.count(
        swap.failed.words
    ):
        opening = "The command does not always work as the agent writes it."
    worked = f"{change} worked {lesson.support}: {code(swap.right)}."
    return f"{opening}{_stand_in(swap)} {worked} {FORGETS}"


def run_instead(
    lesson: Lesson, failed: Step, worked: Step, succeeded: Successes, failures: int
) -> Advice:
    key = [re.sub(r"=.*REDACTED.*", "=…", word) for word in lesson.recovery.key]
    removed, added = ([word[1:] for word in key if word[0] == sign] for sign in "-+")
    cause, wrong = lesson.failure.cause, lesson.wrong
    swap = _Swap(cause, failed, worked, wrong, lesson.recovery.text, removed, added)
    opening = _doomed_opening(swap, succeeded, failures)
    doomed = " ".join(opening)
    note = Note(
        text=_rule(swap, doomed) + _stand_in(swap),
        topic=f"commands {failed.words[0]} {failed.job} development",
        why=READ_AT_START + "the form that works before it tries the one that fails.",
        said_by=_said_by(swap),
        against=wrong,
        personal=_is_personal(swap),
    )
    pattern = starts_with(opening, bare="=" in worked.words[0])
    guard = Guard(name=f"refuse-{slug(doomed)}", pattern=pattern, message=note.text)
    causes = {f"same:{wrong}"} if cause.family == "usage" else set()
    causes |= {f"avoid:{removed[0]}"} if removed and added else set()
    named = wrong if len(wrong) <= _LONG else doomed or failed.shape
    return Advice(
        f"{code(named)} fails with {code(cause.message, 100)}",
        _root_cause(swap, lesson, succeeded),
        (note, guard) if opening else (note,),
        worked,
        frozenset(causes),
    )
