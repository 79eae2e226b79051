"""Learns the remedy from what succeeded after a failure."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from unreflected_daemon.findings.candidate import calls_after, local
from unreflected_daemon.findings.errors.diagnosis import Cause
from unreflected_daemon.findings.errors.lines import read_line
from unreflected_daemon.findings.shell import CHECKS, Step, steps_of
from unreflected_daemon.sessions.model import Reply, Session, ToolCall
from unreflected_daemon.support.words import jaccard, sentences

_WINDOW = 14
_CANNOT_START = ("program", "usage", "script")
_SELECTS = re.compile(r"(?i)test|spec|^-(?:k|t|m|run|-grep|-filter|-ignore|-deselect)\b|/")
_OPTION = re.compile(r"\+(?:[-+]|\w+=)")
_CODE_FAMILIES = ("format", "lint", "compile", "test", "assertion", "slow")
_PREPARES = re.compile(
    r"^(?:cd|source|\.|export|nvm|open) |\b(?:up|start|login|migrate|generate)\b"
)
_EXPLAINS = re.compile(
    r"\b(?:because|root cause|(?:issue|problem|reason|cause) (?:is|was)|must be (?:called|set|run)"
    r"|needs? to (?:be|come|run)|ha(?:s|ve) to (?:be|come|run)|turns out|requires?|expects?"
    r"|(?:before|after) (?:the )?import\w*|at (?:import|load) time)\b",
    re.I,
)


class Recovery(NamedTuple):
    """`instead` ran something else, `first` ran something beforehand, `retry` changed nothing."""

    how: Literal["instead", "first", "edit", "retry", "none"]
    cost: tuple[int, ...]  # the failed call and the calls that it took to get past it
    text: str = ""  # the command or path that worked, or the file that was edited
    key: tuple[str, ...] = ()  # the same for the same remedy in another session
    step: Step | None = None
    edit: ToolCall | None = None
    explanation: str = ""  # the agent's own, if it gave one


class Failure(NamedTuple):
    session: Session
    position: int
    call: ToolCall
    cause: Cause
    step: Step | None


def _fixed_words(step: Step) -> list[str]:
    """Its words without the files and texts that differ from one use to the next."""
    return [
        word
        for word in step.words
        if not re.search(r"[/\"'*]|\.\w|^-?\d+$", word)
        or "=" in word
        or word in (step.core[0], "''", '""')
    ]


def without_files(step: Step, session: Session) -> str:
    """The command without the files at its end, which belong to one occasion."""
    words = list(step.words)
    while words[-1] in step.operands and re.search(r"\w/|\w\.\w", words[-1]) and len(words) > 1:
        words.pop()
    return local(" ".join(words).removesuffix(" --"), session)


def _is_rewording(failed: Step, other: Step) -> bool:
    """Whether `other` is another way to ask for the same thing."""
    if other.words == failed.words or (other.job == "lookup") != (failed.job == "lookup"):
        return False
    if failed.job == other.job and failed.job in (*CHECKS, "format", "install"):
        return True
    if failed.job in CHECKS or other.job in CHECKS or failed.shape == other.shape:
        return failed.shape == other.shape
    same_arguments = len(failed.core) > 1 and other.core[1 - len(failed.core) :] == failed.core[1:]
    related = failed.program.startswith(other.program) or other.program.startswith(failed.program)
    one, two = (frozenset(re.findall(r"\w+", step.text)) for step in (failed, other))
    if failed.program == other.program:
        return failed.job != "vcs" and jaccard(one, two) >= 0.5
    return (same_arguments and failed.job != "lookup") or related


def _difference(failed: Step, other: Step) -> tuple[str, ...]:
    before, after = _fixed_words(failed), _fixed_words(other)
    removed = [f"-{word}" for word in before if word not in after]
    return (*removed, *(f"+{word}" for word in after if word not in before))


def _explanation(session: Session, start: int, end: int) -> str:
    """The agent's last word on why, from the failure to just after the recovery."""
    said = [
        sentence
        for event in session.events[start : end + 2]
        if type(event) is Reply
        for sentence in sentences(event.text)
        if _EXPLAINS.search(sentence) and len(sentence) > 25
    ]
    return max(said[-2:], key=len, default="")


def _got_past(call: ToolCall, cause: Cause) -> bool:
    """A command that could not even start has got past that if it now fails on something else."""
    started = call.failed and cause.family in _CANNOT_START and bool(call.output)
    if started:
        readings = (read_line(line.strip()[:400]) for line in call.output.split("\n"))
        started = not any(each and each.family in _CANNOT_START for each in readings)
    still = cause.family != "path" and re.search(cause.pattern, call.output)
    return (call.outcome == "ok" or started) and not still


def _preparation(steps: list[Step], output: str) -> Step | None:
    """The command between a failure and its success that made the difference, if it shows."""
    likely = [step for step in steps if " " in step.shape and step.shape in output]  # as advised
    likely = likely or [
        step for step in steps if step.job == "install" or _PREPARES.search(step.text)
    ]
    likely = likely or [step for step in steps if step.drastic]
    if likely:
        return likely[-1]
    named = len({step.shape for step in steps}) == 1 and " " in steps[-1].shape
    return steps[-1] if named else None


def _rewording(failure: Failure, step: Step, cost: tuple[int, ...]) -> Recovery | None:
    session, _, _, cause, failed = failure
    if failed is None:
        return None
    other_target = cause.family == "script" and step.program == failed.program
    if not _is_rewording(failed, step) and not (
        other_target and failed.job == "test" and step.shape.endswith(" check")
    ):
        return None
    key = _difference(failed, step)
    # Code that does not compile may only lack a flag or a feature; other faults need an edit.
    adds_flags = all(word[0] == "+" for word in key) and any(_OPTION.match(word) for word in key)
    if cause.family in _CODE_FAMILIES and not (cause.family == "compile" and adds_flags):
        return None
    extra = [word for word in step.words if word not in failed.words]
    if not key and step.words[: len(failed.words)] == failed.words:
        key = tuple(f"+{word}" for word in extra)
    if cause.family in ("exception", "generic", "unknown") and failed.job == "test":
        # Running other tests than before cures nothing; running them in another way may.
        selects = any(word[0] == "-" for word in key) or any(map(_SELECTS.search, extra))
        key = () if selects and step.words[0] == failed.words[0] else key
    if cause.family == "path" and (failed.job == "lookup" or not key):
        name = cause.subject.rpartition("/")[2]
        paths = (local(word, session) for word in step.core if word not in failed.words)
        right = next((path for path in paths if path.endswith(f"/{name}")), None)
        return Recovery("instead", cost, right, (right,)) if right else None
    if not key and (cause.family != "glob" or "*" not in step.text):
        return None
    shared = step.words[-1] == failed.words[-1] or step.job == "lookup"
    text = without_files(step, session) if shared else local(step.text, session)
    return Recovery("instead", cost, text, key, step)


def _is_invocation(cause: Cause, recovery: Recovery) -> bool:
    sharp = cause.family in ("program", "usage", "script", "path", "setting")
    return sharp or (cause.family != "compile" and any(map(_OPTION.match, recovery.key)))


def _after_command(failure: Failure, failed: Step) -> Recovery:
    session, position, call, cause, _ = failure
    tried = {step.words for step in steps_of(call.target)}
    cost, edit = [position], None
    prepared: list[Step] = []
    attempts = [position]  # only what was aimed at this command, for when the cure is another one
    for index, later in calls_after(session, position, _WINDOW, past_prompts=True):
        if later.kind in ("edit", "write") and later.outcome == "ok":
            edit = later
        for step in steps_of(later.target) if later.kind == "shell" else ():
            same = step.words == failed.words or (edit and step.shape == failed.shape)
            if cause.family == "format" and step.job == "format" and later.outcome != "rejected":
                spent = (*attempts, index)
                return Recovery("first", spent, without_files(step, session), (step.shape,), step)
            if not _got_past(later, cause):
                if same or _is_rewording(failed, step):
                    attempts.append(index)
                continue
            recovery = _rewording(failure, step, tuple(attempts))
            # After an edit, only a change to how the command is called can take the credit.
            if recovery and (edit is None or _is_invocation(cause, recovery)):
                return recovery
            if same:
                first = _preparation(prepared, call.output)
                in_code = edit and cause.family in (*_CODE_FAMILIES, "exception")
                if first and (not in_code or _PREPARES.search(first.text)):
                    text = local(first.text, session)
                    return Recovery("first", tuple(cost), text, (first.shape,), first)
                if edit is None:
                    return Recovery("none" if prepared else "retry", tuple(attempts))
                path, why = local(edit.target, session), _explanation(session, position, index)
                return Recovery("edit", tuple(cost), path, (), None, edit, why)
            useful = step.job not in ("lookup", *CHECKS) or step.job == "build"
            if step.words not in tried and (useful or step.program == "cd") and not step.piped:
                prepared.append(step)
        cost.append(index)
    if edit and cause.family == "exception":  # Not run again, but the agent may have said why.
        why = _explanation(session, position, cost[-1])
        return Recovery("none", (position,), explanation=why)
    return Recovery("none", tuple(dict.fromkeys(attempts)))


def _after_tool(failure: Failure) -> Recovery:
    session, position, call, cause, _ = failure
    name, cost = call.target.rpartition("/")[2], [position]
    for index, later in calls_after(session, position, _WINDOW):
        related = name in later.target or name in later.inputs.get("path", "")
        same_kind = later.kind == call.kind or {later.kind, call.kind} == {"edit", "write"}
        if cause.family == "path" and later.kind == "write" and later.target == call.target:
            return Recovery("edit", (position,), local(later.target, session), edit=later)
        if related and same_kind and later.outcome == "ok" and later.name == call.name:
            if later.target != call.target and cause.family == "path":
                path = local(later.target, session)
                return Recovery("instead", tuple(cost), path, (path,))
            return Recovery("retry", tuple(cost), edit=later)
        if related and same_kind and later.outcome == "ok":
            break
        if related and name:
            cost.append(index)
    return Recovery("none", tuple(cost))


def recovery_from(failure: Failure) -> Recovery:
    return _after_command(failure, failure.step) if failure.step else _after_tool(failure)
