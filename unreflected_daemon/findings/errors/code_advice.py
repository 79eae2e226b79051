"""Advice for failures that lie in the code: formatting, lint rules, exceptions and tests."""

from __future__ import annotations

import posixpath
import re
from collections import Counter

from unreflected_daemon.findings.candidate import commonest, local
from unreflected_daemon.findings.drafts.plans import CodeChange, Note, Plan, check_plans
from unreflected_daemon.findings.errors.diagnosis import Cause
from unreflected_daemon.findings.errors.lesson import (
    FORGETS,
    READ_AT_START,
    Advice,
    Case,
    Lesson,
    usual_attempt,
)
from unreflected_daemon.sessions.model import ToolCall
from unreflected_daemon.support.quoting import code, slug
from unreflected_daemon.support.text import listing, plural
from unreflected_daemon.support.words import stems


def formatting(cases: list[Case], lesson: Lesson | None) -> Advice:
    steps = [failure.step for failure, _ in cases if failure.step and failure.step.job != "vcs"]
    shape = commonest(step.shape for step in steps) if steps else usual_attempt(cases)
    step = next((each for each in steps if each.shape == shape), None)
    check = f"{step.named}{' --check' * ('--check' in step.words)}" if step else shape
    title = f"{code(check)} fails on formatting"
    causes = frozenset({f"check:{shape}", f"finds:{shape}"})
    if lesson is None or lesson.recovery.step is None:
        unknown = (
            "The agent's edits are not formatted, and no session shows a command that cures it."
        )
        return Advice(title, unknown, causes=causes)
    fixer = lesson.recovery.text
    whole = fixer == local(lesson.recovery.step.text, lesson.failure.session)
    command = code(fixer) if whole else f"{code(fixer)} on the files you changed"
    note = Note(
        text=f"After editing, run {command} before {code(check)} and before committing:"
        " edits are not formatted automatically, and the check fails on formatting alone.",
        topic="lint format style checks commands",
        why=READ_AT_START + "to format first, and the check passes at the first try.",
        said_by=((fixer, "before"), (fixer, "after"), (fixer, "always")),
    )
    return Advice(
        f"{title}, which {code(fixer)} cures",
        f"Nothing formats the agent's edits, so it learns of them from the failed check. It then"
        f" ran {code(fixer)} {lesson.support}.",
        (note, *check_plans("format-before-finishing", fixer if whole else "")),
        lesson.recovery.step,
        causes,
    )


def lint_rule(cases: list[Case]) -> Advice:
    cause, check = cases[-1][0].cause, usual_attempt(cases)
    heading = "━" in cause.line or "clippy" in cause.line
    said = cause.detail.lstrip("×!i⚠✖ ").split(". ")[0] if "━" in cause.line else cause.message
    said = re.sub(r"^\S*\d+:\d+:?\s+(?:error|warning)?\s*", "", said)
    example = "" if heading and "━" not in cause.line else f" (as in {code(said, 90)})"
    edited = [recovery.text for _, recovery in cases if recovery.how == "edit"]
    named = [
        path for failure, _ in cases for path in re.findall(r"\S+\.\w+(?=:\d)", failure.cause.line)
    ]
    extensions = sorted({posixpath.splitext(path)[1] for path in named or edited} - {""})
    note = Note(
        text=f"Write code that passes the lint rule {code(cause.subject)}{example}:"
        f" {code(check)} enforces it.",
        topic=f"lint {slug(cause.subject.rpartition('/')[2])} style conventions",
        why="The agent has the rule in mind while it writes, rather than hearing of it afterwards.",
        said_by=((cause.subject,),),
        globs=tuple(f"**/*{extension}" for extension in extensions if extension[1:].isalnum()),
    )
    shape = cases[-1][0].step.shape if cases[-1][0].step else check
    return Advice(
        f"The agent's code keeps breaking the lint rule {code(cause.subject)}",
        f"The linter enforces {code(cause.subject)}, but the agent hears of that only after it has"
        " written the code.",
        (note, *check_plans(f"check-{slug(shape)}", "" if shape.startswith("git") else check)),
        causes=frozenset({f"finds:{shape}"}),
    )


def explanations(cases: list[Case]) -> list[str]:
    """The agent's reasons that speak of the error, or that agree with another session's."""
    said = {failure.session.id: each.explanation for failure, each in cases if each.explanation}
    error = stems(cases[-1][0].cause.message) - stems("error type function failed test")
    return [
        text
        for session, text in said.items()
        if stems(text) & error
        or any(len(stems(text) & stems(said[other])) >= 2 for other in said if other != session)
    ]


def names_something(cause: Cause) -> bool:
    """Whether a message is about one thing, so that its recurring is more than chance."""
    quoted = re.search(r"(['\"`])\w[\w.-]*\1", cause.message)
    return cause.family in ("exception", "cured") or (
        cause.family == "generic" and quoted is not None
    )


def _described(edit: ToolCall) -> str:
    old, new = (
        [line.strip() for line in edit.inputs.get(side, "").split("\n") if line.strip()]
        for side in ("old", "new")
    )
    gone, come = (
        [line for line in one if line not in other] for one, other in ((old, new), (new, old))
    )
    if come:
        return (
            f"changing {code(gone[0], 80)} to {code(come[0], 80)}"
            if gone
            else f"adding {code(come[0], 80)}"
        )
    moved = next(((now, was) for was, now in zip(old, new, strict=False) if was != now), None)
    if moved and not gone:
        return f"moving {code(moved[0], 80)} above {code(moved[1], 80)}"
    return f"removing {code(gone[0], 80)}" if gone else ""


def in_the_code(cases: list[Case], title: str) -> Advice | None:
    """An error that the agent cures by editing: its own explanation is the only cause on record."""
    edits = [(failure, recovery) for failure, recovery in cases if recovery.how == "edit"]
    said = explanations(cases)
    if not said and not (edits and names_something(cases[-1][0].cause)):
        return None
    error = code(cases[-1][0].cause.message, 100)
    files = ", ".join(map(code, list(dict.fromkeys(recovery.text for _, recovery in edits))[:4]))
    cured = f"It went away after edits to {files}." if edits else ""
    if not said:
        root = f"{cured} The agent never said why, so the transcripts show no cause beyond that."
        change = _described(edits[-1][1].edit) if edits[-1][1].edit else ""
        text = f"{error} has come up before, and was cured by editing {files}"
        text += f": last time by {change}." if change else "."
    else:
        reason = code(local(max(said, key=len), cases[-1][0].session), 260)
        root = f"The agent's own explanation was {reason} {cured} {FORGETS}"
        text = f"To avoid {error}, mind what an earlier session found: {reason}"
    note = Note(
        text=text,
        topic=f"{cases[-1][0].step.job if cases[-1][0].step else ''} gotchas pitfalls",
        why=READ_AT_START + "what cured this error before, and need not search for it again.",
        said_by=((cases[-1][0].cause.message,),),
    )
    plans: list[Plan] = [note]
    if edits:
        describe = (
            f"Make {error} impossible: move the set-up that each of {files} had to get right into"
            " one shared helper, and call that from all of them."
        )
        why = "One helper gets it right once, where each file now has to get it right alone."
        plans.append(CodeChange(path=edits[-1][1].text, text=describe, why=why))
    return Advice(title, " ".join(root.split()), tuple(plans))


def stray_files(cases: list[Case]) -> Advice:
    folder = cases[-1][0].cause.subject
    checks = [
        failure.step.shape for failure, _ in cases if failure.step and failure.step.job != "vcs"
    ]
    check = code(commonest(checks) if checks else usual_attempt(cases))
    modules = len({failure.cause.message for failure, _ in cases})
    change = CodeChange(
        path=folder,
        text=f"Keep {check} out of {code(folder)}: exclude that folder in the runner's settings, or"
        " have whatever fills it write outside the project.",
        why="The check then sees only the project's own files, whatever has been left lying there.",
    )
    return Advice(
        f"{check} picks up stray files under {code(folder)}, and fails on their imports",
        f"The imports that fail ({plural(modules, 'different module')}) are all in files under"
        f" {code(folder)}, a scratch folder that the check searches along with the real sources.",
        (change,),
    )


def slow_tests(cases: list[Case], title: str) -> Advice:
    # Runners print the test's name on the line before its error.
    before = (each.call.output.partition(each.cause.line)[0].strip() for each, _ in cases)
    names = Counter(text.rpartition("\n")[2].strip(" :") for text in before if text)
    tests = listing([code(name, 90) for name, _ in names.most_common(2)]) or "the slow tests"
    passed = sum(recovery.how != "none" for _, recovery in cases)
    change = CodeChange(
        path=".",
        text=f"Give {tests} a longer time limit than the test runner's default, or make it faster.",
        why="The suite stops failing on time alone, so a failure again means that something broke.",
    )
    root = f"Tests run into the runner's time limit, most often {tests}. {passed} of the"
    root += f" {len(cases)} failures were followed by a pass. Nothing shows why it is slow."
    return Advice(title, root, (change,))


def flaky(cases: list[Case], title: str, sessions: int) -> Advice:
    cause = cases[-1][0].cause
    outputs = [local(failure.call.output, failure.session) for failure, _ in cases]

    def in_all(pattern: str) -> str | None:
        found = re.findall(pattern, outputs[-1], re.M)
        return next((each for each in found if all(each in other for other in outputs)), None)

    place, warning = in_all(r"(?<![\w/.-])[\w.-][\w./-]*\.\w+:\d+"), in_all(r"^WARNING: .+")
    signs = listing([code(each) for each in (warning, place) if each])
    lead = f"Every failure prints {signs}." if signs else "The transcripts do not show why."
    change = CodeChange(
        path=place.rpartition(":")[0] if place else ".",
        text=f"Make {code(cause.subject if cause.family == 'test' else cause.message)} pass every"
        f" time. {lead}",
        why="A check that passes or fails by chance costs a rerun each time, and hides real"
        " faults.",
    )
    root = f"It is flaky: a rerun with nothing changed passed in {plural(sessions, 'session')}."
    return Advice(title, f"{root} {lead}", (change,))
