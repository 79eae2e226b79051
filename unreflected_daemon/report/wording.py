"""What the text, Markdown and HTML reports all say. Results are prose, still to be escaped."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

from unreflected_daemon.agents.changes import Change, Fix
from unreflected_daemon.report.model import Applied, Evidence, Finding, Impact, Report
from unreflected_daemon.support.paths import as_argument, is_within, with_tilde
from unreflected_daemon.support.quoting import CODE_SPAN, code, span
from unreflected_daemon.support.text import listing, plural, shorten
from unreflected_daemon.support.times import day, describe_duration

UNREAD = "Not all of the history was understood"
MODEL_NOTE = "A model's reading (model-written)"
MODEL_DRAFT = "Another wording (model-written)"
ARTIFACTS = {
    "rule": "rule",
    "skill": "skill",
    "command": "command",
    "hook": "hook",
    "docs": "project docs",
    "code": "code change",
}
_NAMES_SHOWN = 20


class Origin(NamedTuple):
    """What a command printed in the report must know in order to work."""

    here: str | None = None  # the project that the reader's shell is in
    sources: tuple[str, ...] = ()  # `--source`


class Part(NamedTuple):
    label: str
    lines: list[str]


def spans(line: str) -> Iterator[tuple[str, bool]]:
    """The pieces of a line of prose, each with whether it is code."""
    position = 0
    for match in CODE_SPAN.finditer(line):
        yield line[position : match.start()], False
        yield match[2].strip(" ") if len(match[1]) > 1 else match[2], True
        position = match.end()
    yield line[position:], False


def paragraphs(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]


def subject(report: Report, origin: Origin) -> str:
    return (
        ", ".join(map(with_tilde, [report.project] if report.project else origin.sources))
        or "all projects"
    )


def headline(report: Report) -> str:
    if not report.scope.sessions:
        return "No session is in this scope"
    recurring = sum(finding.recurring for finding in report.findings)
    isolated = len(report.findings) - recurring
    sessions = plural(report.scope.sessions, "session")
    if recurring:
        others = f" and {plural(isolated, 'isolated issue')}" if isolated else ""
        return f"{plural(recurring, 'recurring pattern')}{others} in {sessions}"
    if report.unread:
        return f"No pattern found in what could be read of {sessions}"
    if report.scope.sessions == 1:
        return f"{plural(isolated, 'issue') if isolated else 'Nothing to fix'} in {sessions}"
    others = f", with {plural(isolated, 'isolated issue')}" if isolated else ""
    if report.leads:
        return f"No explained pattern, but {plural(len(report.leads), 'lead')}, in {sessions}"
    about = f"about {span(report.trend.about)} " if report.trend else ""
    return f"Nothing {'else ' * bool(report.fixes)}{about}recurs in {sessions}{others}"


def none(report: Report) -> str:
    """In place of an empty list."""
    return "None in what could be read." if report.unread else "None."


def dates(start: float | None, end: float | None) -> str:
    return " to ".join(dict.fromkeys(day(at) for at in (start, end) if at is not None))


def coverage(report: Report) -> str:
    scope = report.scope
    count = f"{scope.sessions} of {plural(scope.available, 'session')} analyzed"
    return ", ".join(filter(None, (count, dates(scope.start, scope.end))))


def label(finding: Finding) -> str:
    return "Recurring" if finding.recurring else "Isolated"


def share(finding: Finding, analyzed: int | None) -> str:
    count, unit = len(finding.sessions), "log" if finding.signature.sort == "note" else "session"
    return f"{count}/{analyzed} sessions" if analyzed else plural(count, unit)


def byline(finding: Finding) -> list[str]:
    """Among a finding's facts, wherever it is shown."""
    return ["model-written"] if finding.author == "model" else []


def costs(impact: Impact) -> list[str]:
    """The figures that were recorded."""
    figures = (
        impact.steps and plural(impact.steps, "step"),
        impact.seconds and describe_duration(impact.seconds),
        impact.tokens and f"{impact.tokens:,} tokens",
        impact.context_tokens and f"{impact.context_tokens:,} re-read",
    )
    return [figure for figure in figures if figure]


def reach(finding: Finding, project: str | None) -> list[str]:
    """How far it goes beyond the sessions in scope, and when it was last seen."""
    facts = []
    if finding.earlier_sessions:
        facts.append(f"also in {plural(finding.earlier_sessions, 'earlier session')}")
    if finding.seen_at:
        facts.append(f"last seen {day(finding.seen_at[-1])}")
    if project is None and finding.projects:
        names = [os.path.basename(path) or path for path in finding.projects]
        facts.append(f"in {listing(names) if len(names) <= 3 else plural(len(names), 'project')}")
    return facts


def short_path(path: str, project: str | None) -> str:
    inside = project is not None and is_within(path, project) and path != project
    return os.path.relpath(path, project) if inside else with_tilde(path)


def where(change: Change, project: str | None) -> str:
    place = span(short_path(change.path, project))
    if change.action == "create":
        return f"new {'executable ' * change.executable}file {place}"
    if change.old:
        verb = {"replace": "in place of", "remove": "removing"}.get(change.action, "by hand, at")
        return f"{place}, line {change.line}, {verb} {span(shorten(change.old, 70))}"
    if change.first:
        return f"{place}, at the top"
    if change.section:
        place += f' § "{change.section}"'
    if change.after:
        return f"{place}, after {span(shorten(change.after, 70))}"
    if change.action == "append":
        return f"{place}, at the end"
    return (
        f"{place}, merged with what is there" if change.action == "merge" else f"{place}, by hand"
    )


def fix_in_brief(finding: Finding, project: str | None) -> str:
    """Where it goes, and for a rule in words, what it says."""
    if finding.fix is None or not finding.fix.changes:
        return no_fix(finding)
    change, artifact = finding.fix.changes[0], finding.fix.artifact
    place = short_path(change.path, project)
    if change.action == "remove":
        return f"{place} − {(change.old or '').strip().removeprefix('- ')}"
    if artifact in ("docs", "rule") and not change.draft.startswith("---"):
        return f"{place} + {change.draft.strip().removeprefix('- ')}"
    return f"{ARTIFACTS[artifact].capitalize()} in {place}"


def outcome(fix: Applied) -> str:
    """The verdict with the counts that `fix list` gives, and what it saved."""
    saved = f"; about {plural(fix.steps_saved, 'step')} saved" if fix.steps_saved else ""
    return f"{fix.verdict.name.replace('_', ' ').capitalize()}: {fix.verdict.counts}{saved}"


def no_fix(finding: Finding) -> str:
    return finding.no_fix_reason or "No lasting fix is warranted yet."


def apply_command(finding: Finding, origin: Origin) -> str | None:
    """What applies the fix, unless only a person can."""
    if finding.fix is None or finding.fix.is_manual:
        return None
    command = f"unreflected fix apply {finding.id}"
    if len(finding.projects) != 1:
        command += " --all"
    elif origin.here not in finding.projects:
        command += f" --project {as_argument(finding.projects[0])}"
    return command + "".join(f" --source {as_argument(each)}" for each in origin.sources)


def occasion(item: Evidence) -> str:
    return ", ".join(filter(None, (dates(item.at, None), item.task and shorten(item.task, 70))))


def citation(item: Evidence) -> str:
    return with_tilde(item.source) + (f":{item.line}" if item.line is not None else "")


def leads(report: Report) -> list[str]:
    return [f"{each.title} ({plural(len(each.sessions), 'session')})" for each in report.leads]


def leads_hint(report: Report) -> str:
    command = "history --with claude" if report.project else "history PROJECT --with claude"
    return f"Code cannot explain these; `{command}` asks a model."


def untried(fix: Fix) -> list[str]:
    return [f"Untried: no session ran {code(command)} with success." for command in fix.untried]


def primitive_usage(report: Report) -> list[Part]:
    def counted(sessions: dict[str, int]) -> list[str]:
        ranked = sorted(sessions.items(), key=lambda item: (-item[1], item[0]))
        return [f"{span(shorten(name, 60))} ({plural(count, 'session')})" for name, count in ranked]

    usage = report.primitives
    groups = (
        ("Used", counted(usage.used) or ["no skill, command, rule or hook was recorded"]),
        ("Called but not installed", counted(usage.missing)),
        ("Available but not used", [span(name) for name in usage.unused]),
    )
    return [Part(title, _capped(names)) for title, names in groups if names]


def _capped(names: list[str]) -> list[str]:
    rest = len(names) - _NAMES_SHOWN
    return [*names[:_NAMES_SHOWN], f"and {rest} more"] if rest > 1 else names


def self_criticism(report: Report) -> list[Part]:
    """What was adjusted and dropped, and why; and what could not be seen."""
    adjusted = [
        f"{finding.title} (no. {number}). {finding.adjustment}"
        for number, finding in enumerate(report.findings, 1)
        if finding.adjustment
    ]
    dropped = [f"{each.title}. {each.reason}" for each in report.dropped]
    parts = [
        Part("Adjusted", adjusted),
        Part("Dropped", dropped),
        Part("Blind spots", list(report.blind_spots)),
    ]
    if not adjusted and not dropped:
        parts[0] = Part("Adjusted", ["Nothing was adjusted or dropped."])
    return [part for part in parts if part.lines]


def wider_look(report: Report) -> str | None:
    """The next step when nothing recurs."""
    if any(finding.recurring for finding in report.findings):
        return None
    if report.unread:
        return "`unreflected doctor` says what was not understood, and what to do."
    if report.scope.sessions < report.scope.available:
        everything = plural(report.scope.available, "session")
        how = "with `--scope all`"
        if report.scope.name not in ("single", "recent", "default", "deep"):
            how += " in place of the other scope options"
        return f"To look at the whole history, {everything}, run this {how}."
    if report.scope.sessions < 2:
        return "A pattern takes two sessions to show. Run this again after the next one."
    return "That is the whole history. Run this again after a few more sessions."
