"""Unchecked invariants: a check that is run by hand, or only after a reminder or a failure."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from unreflected_daemon.findings.candidate import (
    Candidate,
    Corpus,
    Occurrence,
    calls_after,
    commonest,
    count_sessions,
    local,
    shell_steps,
)
from unreflected_daemon.findings.drafts.plans import Note, Plan, check_plans
from unreflected_daemon.findings.matcher import Matcher, Pattern
from unreflected_daemon.findings.shell import CHECKS, Step, mentions, steps_of
from unreflected_daemon.sessions.model import Prompt, Session, ToolCall
from unreflected_daemon.support.quoting import code, slug, verbatim, verbatim_command
from unreflected_daemon.support.text import plural
from unreflected_daemon.support.words import stems, words_pattern

_GATES = re.compile(r"\bgit (?:commit|push)\b|\bgh (?:pr checks|run (?:view|watch))\b")
_NAMES = {
    "test": stems("tests e2e suite"),
    "lint": stems("lint linter clippy"),
    "types": stems("types typecheck"),
    "format": stems("format formatter"),
    "build": stems("build compile"),
}
_FILE = re.compile(r"\w\.(?!sln)\w+(?:::|$)")
_REMINDER_LENGTH = 160
_EDITS = tuple(Pattern(event="call", kind=kind) for kind in ("edit", "write"))


class _Run(NamedTuple):
    step: Step
    failed: bool
    prompted_by: str  # "user", "reminder", "gate", or "" for the agent's own initiative
    occurrence: Occurrence


def _checks(command: str) -> list[Step]:
    """Checks of the whole project; running one test file is part of working on it."""
    return [
        step
        for step in steps_of(command)
        if step.job in (*CHECKS, "format") and not any(_FILE.search(each) for each in step.operands)
    ]


def _is_reminder(session: Session, position: int, step: Step, calls_since: int) -> bool:
    """A short message that names the check, or in any language one that leads to nothing else."""
    prompt = session.events[position]
    if type(prompt) is not Prompt or prompt.via == "shell" or len(prompt.text) > _REMINDER_LENGTH:
        return False
    said = stems(prompt.text)
    names = _NAMES[step.job] | stems(step.shape.rpartition(" ")[2]) - stems("check")
    if not said.isdisjoint(names):
        return calls_since <= 2
    others = (
        each
        for _, call in calls_after(session, position, 4)
        for each in (steps_of(call.target) if call.kind == "shell" else ())
    )
    only_checks = all(each.job in (*CHECKS, "format", "lookup") for each in others)
    return calls_since == 0 and len(said) > 1 and step.job != "build" and only_checks


def _runs(session: Session) -> Iterator[_Run]:
    checked: set[str] = set()  # since the last edit
    edited, calls_since = False, 0
    trigger: tuple[int, Prompt | ToolCall] | None = None
    for index, event in enumerate(session.events):
        if type(event) is Prompt:
            trigger, calls_since = (index, event), 0
            for step in _checks(event.text) if event.via == "shell" else ():
                story = f"the user ran {code(step.text)} by hand."
                seen = Occurrence(
                    session=session, index=index, quote=verbatim(event.text), story=story
                )
                yield _Run(step, False, "user", seen)
        if type(event) is not ToolCall or event.kind == "plan":
            continue
        if event.kind in ("edit", "write"):
            edited, checked, trigger = True, set(), None
        for step in _checks(event.target) if edited and event.kind == "shell" else ():
            if step.shape in checked or event.outcome in ("cancelled", "rejected"):
                continue
            checked.add(step.shape)
            ran = code(local(step.text, session), 80) + (", which failed" if event.failed else "")
            by, at, quote, story = "", index, event.target, f"the agent ran {ran}."
            if trigger and type(cause := trigger[1]) is Prompt:
                if _is_reminder(session, trigger[0], step, calls_since):
                    by, at, quote = "reminder", trigger[0], cause.text
                    story = f"the agent stopped without the check. The user typed {code(quote)}"
                    story += f", and only then did it run {ran}."
            elif trigger and type(cause) is ToolCall and calls_since <= 3:
                by, at, quote = "gate", trigger[0], cause.target
                story = f"{code(quote, 50)} failed, and only then did the agent run {ran}."
            cost = (index,) if by != "gate" else (at, index)
            seen = Occurrence(
                session=session,
                index=at,
                quote=verbatim(quote) if by == "reminder" else verbatim_command(quote),
                story=story,
                cost=cost,
            )
            yield _Run(step, event.failed, by, seen)
        calls_since += 1
        if event.kind == "shell" and event.failed and _GATES.search(event.target):
            trigger, calls_since = (index, event), 0


def _plans(runs: list[_Run]) -> tuple[Note, tuple[Plan, ...]]:
    step = runs[0].step
    texts = [local(run.step.text, run.occurrence.session) for run in runs]
    # A hook must be able to pass, so it runs a form of the command that has been seen to.
    passed = {
        local(each.text, session)
        for session in {run.occurrence.session.id: run.occurrence.session for run in runs}.values()
        for _, call, each in shell_steps(session)
        if each.shape == step.shape and not call.failed
    }
    usual = [text for text in texts if texts.count(text) > 1]
    command = commonest(
        sorted([text for text in usual if text in passed] or usual or [step.named], key=len)
    )
    can_pass = command in passed or any(run.prompted_by for run in runs)
    note = Note(
        text=f"After changing code, run {code(command)} and fix what it reports before you say"
        " that the work is done.",
        topic=f"{step.job} checks workflow commands",
        why="The agent runs the check unasked, since its instructions make it part of being done.",
        said_by=tuple((command, word) for word in ("before", "after", "always", "must")),
    )
    return note, check_plans(f"check-{slug(step.shape)}", command if can_pass else "")


def _late(shape: str, runs: list[_Run], late: list[_Run], unasked: int) -> Candidate:
    note, hooks = _plans(runs)
    title = {
        "user": f"The user runs {code(shape)} by hand",
        "reminder": f"The agent runs {code(shape)} only when it is reminded",
        "gate": f"The agent runs {code(shape)} only after a commit, push or CI run has failed",
    }[commonest(run.prompted_by for run in late)]
    said = [stems(run.occurrence.quote) for run in late if run.prompted_by == "reminder"]
    hit = [Pattern(event="prompt", subject=words_pattern(each)) for each in dict.fromkeys(said)]
    hit.append(Pattern(event="prompt", subject=mentions(shape)))
    if any(run.prompted_by == "gate" for run in late):
        hit.append(Pattern(event="call", kind="shell", subject=_GATES.pattern, failed=True))
    rare = count_sessions(run.occurrence for run in late) * 4 < unasked
    return Candidate(
        key=f"check:{shape}",
        kind="invariant",
        title=title,
        occurrences=tuple(run.occurrence for run in late),
        summary=f"{title}.",
        spent_on="running the check late",
        root_cause="No hook runs this check, so it depends on someone remembering it.",
        trigger="the agent changes code and stops",
        matcher=Matcher(hit=tuple(hit), exposed=_EDITS),
        plans=hooks or (note,),
        lighter=note,
        weight=1.3,
        causes=frozenset({f"check:{shape}", *(f"routine:{' '.join(sorted(s))}" for s in said)}),
        benign="the agent mostly runs it unasked" if rare else None,
    )


def _routine(shape: str, runs: list[_Run], editing: int, unchecked: int) -> Candidate:
    note, hooks = _plans(runs)
    ran = count_sessions(run.occurrence for run in runs)
    caught = count_sessions(run.occurrence for run in runs if run.failed)
    first = {run.occurrence.session.id: run.occurrence for run in reversed(runs)}
    by_hand = Pattern(event="call", kind="shell", subject=mentions(shape))
    return Candidate(
        key=f"check:{shape}",
        kind="invariant",
        title=f"{code(shape)} is run by hand, and not always",
        occurrences=tuple(first.values()),
        summary=f"Of {plural(editing, 'session')} on record that changed files, {ran} ran"
        f" {code(shape)} afterwards, and it found something in {caught}.",
        spent_on="running the check by hand",
        root_cause="No hook runs this check, so it depends on the agent remembering it, and"
        f" {plural(unchecked, 'session')} changed files without any check.",
        trigger="the agent changes code",
        matcher=Matcher(hit=(by_hand,), exposed=_EDITS),
        plans=hooks or (note,),
        lighter=note,
        weight=0.15,
        causes=frozenset({f"finds:{shape}"}),
        echo=True,
        least_sessions=3,
    )


def detect(corpus: Corpus) -> Iterator[Candidate]:
    by_shape: dict[str, list[_Run]] = defaultdict(list)
    editing = [
        session
        for session in corpus.attended
        if any(call.kind in ("edit", "write") for call in session.calls)
    ]
    for session in corpus.attended:
        for run in _runs(session):
            by_shape[run.step.shape].append(run)
    hooks = " ".join(each.detail for each in corpus.workspace.installed if each.kind == "hook")
    routines = []
    for shape, runs in by_shape.items():
        late = [run for run in runs if run.prompted_by]
        if count_sessions(run.occurrence for run in late) > 1:
            alike = (each for each in by_shape.values() if each[0].step.job == runs[0].step.job)
            unasked = (run.occurrence for each in alike for run in each if not run.prompted_by)
            yield _late(shape, runs, late, count_sessions(unasked))
        elif (
            count_sessions(run.occurrence for run in runs) * 2 >= len(editing)
            and shape not in hooks
        ):
            routines.append(runs)
    if routines:  # One hook is enough to start with: that for the check which finds the most.
        runs = max(routines, key=lambda each: sum(run.failed for run in each))
        unchecked = sum(
            all(step.job not in CHECKS for _, _, step in shell_steps(session))
            for session in editing
        )
        caught = count_sessions(run.occurrence for run in runs if run.failed)
        if caught > 1 and unchecked * 10 > len(editing):
            yield _routine(runs[0].step.shape, runs, len(editing), unchecked)
