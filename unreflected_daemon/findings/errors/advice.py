"""Picks the advice for the failures that share a cause."""

from __future__ import annotations

from unreflected_daemon.findings.errors.code_advice import (
    flaky,
    formatting,
    in_the_code,
    lint_rule,
    slow_tests,
    stray_files,
)
from unreflected_daemon.findings.errors.command_advice import (
    absent,
    other_path,
    run_first,
    workaround,
)
from unreflected_daemon.findings.errors.lesson import (
    Advice,
    Case,
    best_remedy,
    usual_attempt,
)
from unreflected_daemon.findings.errors.rewording_advice import run_instead
from unreflected_daemon.findings.errors.successes import Successes
from unreflected_daemon.findings.errors.tool_advice import edit_advice, hook_advice, size_advice
from unreflected_daemon.support.quoting import code

_TOOL_ADVICE = {"edit": edit_advice, "size": size_advice, "hook": hook_advice}


def advise(cases: list[Case], succeeded: Successes) -> Advice:
    cause, lesson = cases[-1][0].cause, best_remedy(cases)
    title = f"{code(usual_attempt(cases))} fails with {code(cause.message, 100)}"
    if cause.family in _TOOL_ADVICE:
        return _TOOL_ADVICE[cause.family](cases)
    if cause.family == "format":
        return formatting(cases, lesson)
    if cause.family == "lint":
        return lint_rule(cases)
    if cause.family == "slow":
        return slow_tests(cases, title)
    if cause.family == "stray":
        return stray_files(cases)
    if cause.family == "test":
        title = f"The test {code(cause.subject, 90)} keeps failing"
    if lesson and (step := lesson.recovery.step) and step.drastic:
        if not (lesson.failure.step and lesson.failure.step.drastic):
            return workaround(cases, lesson, step.drastic)
        lesson = None
    if lesson and cause.family not in ("ignored", "glob"):
        if lesson.recovery.how == "first":
            return run_first(cases, lesson)
        if lesson.failure.step and lesson.recovery.step:
            return run_instead(
                lesson, lesson.failure.step, lesson.recovery.step, succeeded, len(cases)
            )
        return other_path(lesson)
    retried = {failure.session.id for failure, recovery in cases if recovery.how == "retry"}
    if cause.family in ("test", "exception") and len(retried) * 2 > len(cases):
        return flaky(cases, title, len(retried))
    unknown = "No session shows what cures it, so the transcripts do not reveal the cause."
    return absent(cases, title) or in_the_code(cases, title) or Advice(title, unknown)
