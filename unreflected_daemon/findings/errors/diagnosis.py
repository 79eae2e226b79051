"""Picks, from all that a failed call printed, the lines that name its causes."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from unreflected_daemon.findings.candidate import local
from unreflected_daemon.findings.errors.lines import (
    FORMATTING,
    Family,
    Reading,
    read_line,
    says_nothing,
)
from unreflected_daemon.findings.errors.masking import brief, mask, path_glob
from unreflected_daemon.findings.shell import CHECKS, Step, steps_of
from unreflected_daemon.sessions.model import Session, ToolCall

_LINE_LENGTH = 400
_MOST_CAUSES = 6
_MOST_GUESSES = 30
_COMPLAINS = re.compile(
    r"\b(?:not|no|cannot|crashed|missing|pending|in\w+(?:ent|id)|error:)(?: \w|\.|$)"
)
_STATIC: tuple[Family, ...] = ("format", "lint", "compile")
_VAGUE: tuple[Family, ...] = ("exception", "test", "assertion", "transient", "generic")
_BY_SUBJECT: tuple[Family, ...] = ("program", "path", "size", "ignored", "stray", "cured")
# Folders for copies and by-products, whose files a project's checks are not meant to reach.
_SCRATCH = re.compile(r"from '((?:[\w.-]+/)??\.?(?:tmp|temp|cache|worktrees)/(?:[a-z]+/)?)\S*/")
_TOOL_MESSAGES: tuple[tuple[Family, str], ...] = (
    ("hook", r"hook error:|(?:[Bb]locked|stopped) by hook"),
    (
        "edit",
        r"String to replace not found|Failed to find (?:expected lines|context)|oldString not found"
        r"|Could not find oldString|string to replace was not found",
    ),
    ("size", r"exceeds maximum allowed|[Ff]ile (?:is )?too large"),
    ("path", r"(?:File|Path|Directory) does not exist|File not found|[Ff]ailed to read file"),
    (
        "harness",
        r"has not been read yet|modified since|unexpectedly modified|Found \d+ matches|EISDIR"
        r"|InputValidationError|No changes to make|must read (?:the )?file|multiple matches"
        r"|No task found|is not running|No such tool available|posix_spawn",
    ),
)


class Cause(NamedTuple):
    family: Family
    pattern: str  # finds this cause, and no other, in a call's output
    line: str  # verbatim
    message: str
    subject: str = ""
    detail: str = ""  # the lines after it

    @property
    def key(self) -> str:
        by_subject = self.subject and self.family in _BY_SUBJECT
        return f"{self.family}:{self.subject if by_subject else self.pattern}"


def _cause(reading: Reading, line: str, following: list[str], session: Session) -> Cause:
    family, message, subject = reading
    detail = " ".join(following[:6])
    if family == "module" and (scratch := _SCRATCH.search(local(line, session))):
        family, subject, pattern = "stray", scratch[1], rf"from '\S*{re.escape(scratch[1])}"
    elif family == "format":
        pattern = FORMATTING
    elif family == "lint":
        subject = subject.replace("-", "_") if "clippy" in line else subject
        pattern = r"(?<![\w/])" + re.escape(subject).replace("_", "[_-]") + r"\b"
    elif family == "program":
        subject = posixpath.basename(subject)
        name = rf"(?<![\w.-]){re.escape(subject)}(?![\w.-])"
        pattern = rf"(?:not found|spawn): \W?{name}|{name}\W*(?:command |executable file |is )?not "
    elif family in ("path", "ignored"):
        subject = following[0] if family == "ignored" and following else subject
        subject = posixpath.normpath(local(subject, session))
        pattern = re.escape(posixpath.basename(subject)) + r"(?![\w.-])"
    elif family == "test":
        pattern = re.escape(subject)
    elif following and (line.endswith(":") or "cannot find symbol" in line):
        # The next line has the rest: a panic's message, the symbol that javac could not find.
        rest = next((each for each in following[:3] if each.startswith("symbol")), following[0])
        if "panicked at" in line:
            return Cause(family, mask(rest), rest, brief(rest))
        pattern = mask(message) + r"[\s\S]{0,400}?" + mask(rest)
        message = f"{message} {rest}"
    else:
        pattern = mask(message)
    return Cause(family, pattern, line, brief(message), subject, detail)


def _lines(output: str) -> list[str]:
    return [line[:_LINE_LENGTH] for line in map(str.strip, output.split("\n")) if len(line) > 1]


def _readings(output: str, session: Session) -> Iterator[Cause]:
    lines = _lines(output)
    for number, line in enumerate(lines):
        if reading := read_line(line):
            yield _cause(reading, line, lines[number + 1 : number + 7], session)


def _tool_cause(call: ToolCall, session: Session) -> Cause | None:
    """A refusal by one of the agent's own tools. Its path is in the call, not in the message."""
    first, *rest = _lines(call.output) or [""]
    for family, pattern in _TOOL_MESSAGES:
        if (call.kind == "shell" and family != "hook") or not (found := re.search(pattern, first)):
            continue
        if family == "hook":
            said = re.split(r"\]: |error: |hook: ", first)[-1]
            script = re.search(r"([\w.-]+)\"?\]: ", first)
            subject = script[1] if script else ""
            return Cause(family, mask(said), first, said, subject, " ".join(rest[:8]))
        path = posixpath.normpath(local(call.inputs.get("path") or call.target, session))
        subject = {"path": path, "size": path_glob(path)}.get(family, "")
        pattern = mask(found[0]) if family == "harness" else pattern
        return Cause(family, pattern, first, first.split(". ")[0], subject)
    return None


def diagnose(
    call: ToolCall, session: Session, is_noise: Callable[[Cause, ToolCall], bool]
) -> list[Cause]:
    """Every lint rule that was broken, or else the one line that best explains the failure."""
    if cause := _tool_cause(call, session):
        return [cause]
    found = [cause for cause in _readings(call.output, session) if not is_noise(cause, call)]
    static: dict[str, Cause] = {}
    for cause in found:
        # Of two lines that say the same, quote the sentence rather than the heading.
        if cause.family in _STATIC and (cause.key not in static or "━" in static[cause.key].line):
            static[cause.key] = cause if "━" not in cause.line else static.get(cause.key, cause)
    if static:
        return list(static.values())[:_MOST_CAUSES]
    if specific := [cause for cause in found if cause.family not in _VAGUE]:
        return specific[:1]
    for family in _VAGUE:
        if vague := [cause for cause in found if cause.family == family]:
            chained = "Traceback" in call.output or "Caused by" in call.output
            return [vague[-1 if chained and family == "exception" else 0]]
    said = [line for line in _lines(call.output) if not says_nothing(line)]
    # A short complaint needs no keyword, so it is read in any language. In a long one, the line
    # is only a guess, which counts once the same cure has followed it in several sessions.
    short = call.outcome == "failed" and (len(said) <= 3 or call.kind != "shell")
    complaints = list(filter(_COMPLAINS.search, said[:_MOST_GUESSES]))
    for line in complaints + (said if short else []):
        cause = _cause(Reading("generic" if short else "unknown", line), line, [], session)
        if len(cause.message) >= 8 and not is_noise(cause, call):
            return [cause]
    return []


def culprit(call: ToolCall, cause: Cause) -> Step | None:
    """Which command of a line such as `cd x && make | tail` the cause belongs to."""
    steps = steps_of(call.target) if call.kind == "shell" else ()
    named = set(re.findall(r"[\w.:/@-]*\w", cause.line)) | {cause.subject}
    jobs = {"format": ("lint", "format"), "lint": ("lint", "format"), "compile": CHECKS}

    def blame(step: Step) -> tuple[bool, ...]:
        return (
            cause.family == "program" and cause.subject in map(posixpath.basename, step.words[:3]),
            cause.line.startswith(f"{step.program}: "),
            step.job in jobs.get(cause.family, ()),
            cause.family not in _STATIC and not named.isdisjoint(step.words),
            cause.family == "glob" and "*" in step.text,
            step.job in CHECKS,
            cause.family in _STATIC and step.shape in ("git commit", "git push"),
            step.job != "lookup" and step.program not in ("source", ".", "export"),
            not step.piped and step.program != "cd",
        )

    return max(steps, key=blame, default=None)
