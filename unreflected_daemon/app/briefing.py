"""Puts a brief together, within a given size: the task, what stands, then what is to be read."""

from __future__ import annotations

import os
import shlex
import time
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from unreflected_daemon.advice import retelling
from unreflected_daemon.advice.pages import ROOM, paginate
from unreflected_daemon.advice.task import task
from unreflected_daemon.agents.notes import note_files
from unreflected_daemon.agents.registry import AGENTS
from unreflected_daemon.agents.workspace import Workspace
from unreflected_daemon.app import trend
from unreflected_daemon.app.ages import last_changed
from unreflected_daemon.app.backlog import MOST_PRESSING
from unreflected_daemon.app.findings import Assessment
from unreflected_daemon.app.logs import waiting_logs
from unreflected_daemon.app.proposals import accepted_for
from unreflected_daemon.app.reading import Coverage, Subject
from unreflected_daemon.app.rules import audit_rules
from unreflected_daemon.app.scope import ScopeRequest, choose
from unreflected_daemon.app.verdicts import FixStatus, fix_verdicts
from unreflected_daemon.backlog.nearby import count_repository
from unreflected_daemon.fixes.ledger import load_ledger
from unreflected_daemon.problems.problem import votes
from unreflected_daemon.report.rules import for_model
from unreflected_daemon.report.sessions import short_ids
from unreflected_daemon.sessions.library import Summary
from unreflected_daemon.support import paths
from unreflected_daemon.support.redact import redact
from unreflected_daemon.support.text import cut, inert_block, plural, shorten, size
from unreflected_daemon.support.times import day
from unreflected_daemon.verify.citing import needs_reading

MOST_PAGES = 10
_ROOMY = 20_000  # bytes; with less, the whole task would leave little for the evidence
# Of the room that the task leaves. The rest, at least half, is for the sessions or the logs.
_FOR_FINDINGS, _FOR_INSTRUCTIONS, _FOR_SKILLS, _FOR_FAILURES = 0.1, 0.2, 0.03, 0.15
_FOR_AUDIT = 0.02
_LOADED_AT_ONCE = 50  # sessions
_COMMANDS = 25
_SLACK = 200  # bytes, for gaps, the notes on what was left out and the mark on a prompt
_FAILURES = """\
# Failures that recur, grouped by their message
Quote a group's message from two of its sessions, and code counts the rest."""


class Chapter(NamedTuple):
    """A session or a log."""

    name: str
    lines: list[str]  # the first is its heading


def _fitted(heading: str, entries: Iterable[str], room: float) -> list[str]:
    """As many as fit, and how many do not."""
    entries, kept, fits = list(entries), [heading], size(heading) < room
    for entry in entries:
        if (room := room - size(entry) - 1) < size(heading):
            kept.append(f"({len(entries) - len(kept) + 1} more left out for room)")
            break
        kept.append(entry)
    return ["\n".join(kept)] if entries and fits else []


def _instructions(workspaces: list[Workspace], room: float) -> Iterator[str]:
    """The project's own first. Where one is cut, its headings still show where a draft could go."""
    workspace, *others = workspaces
    asides = {each.document: f"; {each.reason}" for each in workspace.on_demand}
    known = {each.text for each in workspace.instructions}
    for other in others:
        reason = f"; read by {AGENTS[other.agent].TITLE}, so fixes for its sessions go here"
        asides |= {each: reason for each in other.instructions if each.text not in known}
    documents = sorted(
        (*workspace.instructions, *asides),
        key=lambda each: (each in asides, not paths.is_within(each.path, workspace.root)),
    )
    if not documents:
        yield "# Instructions\nThe project has none yet."
    for each in documents:
        changed = f", last changed {day(at)}" if (at := last_changed(each)) else ""
        heading = f"# Instructions: {workspace.shown(each.path)}{changed}{asides.get(each, '')}"
        lines = [line for line in each.text.split("\n") if line.strip()]
        if size(each.text) > room:
            shown = cut("\n".join(lines), int(room * 0.7)).count("\n")
            later = (line for line in lines[shown:] if line.startswith("#"))
            lines = [*lines[:shown], "(cut; its further headings:)", *later]
        for block in _fitted(heading, (f"| {line}" for line in lines), room):
            room -= size(block)
            yield block


def _state(status: FixStatus) -> str:
    entry, attempt, verdict, _ = status
    if entry.state != "applied" or attempt is None:
        return entry.state
    told = verdict.name.replace("_", " ") if verdict else "no verdict"
    return f"applied {day(attempt.applied_at)}, {told}"


class Briefing:
    def __init__(self, subject: Subject, unit: str, names: list[str], room: int) -> None:
        """`names` are the sessions or logs to tell, newest first. `room` is in bytes."""
        self._subject, self.unit, self.names = subject, unit, names
        self._analysis = subject.analysis(unit)
        self._workspace = workspace = self._analysis.workspace
        file = workspace.shown(note_files(AGENTS[workspace.agent], workspace)[0])
        personal = AGENTS[workspace.agent].PERSONAL_FILE
        self.task = task(unit, file, personal, in_full=room >= _ROOMY)
        sources = "".join(f" --source {shlex.quote(one)}" for one in subject.sources)
        self._legend = retelling.LEGEND.format(count=plural(len(names), unit), sources=sources)
        self._spare = room - size(self.task) - size(self._legend) - _SLACK
        tags = short_ids([each.id for each in subject.part.summaries])
        self._tags = {name: tags[name] for name in names if unit == "session"}

    def _findings(self) -> dict[str, str]:
        """By id: those to watch, then what is settled, then what is on offer."""
        subject, analysis, entries = self._subject, self._analysis, load_ledger()
        statuses = fix_verdicts(subject.folder, subject.records)
        own = {each.entry.id: each for each in statuses if each.entry.state != "undone"}
        states = {name: _state(each) for name, each in own.items()}
        lines = {}
        for one in accepted_for(subject.records.shelves, subject.project, analysis):
            if needs_reading(one.signature) and states.get(one.id) != "dismissed":
                example = shorten(one.cites[-1].quote, 100)
                state = states.get(one.id, "open")
                lines[one.id] = f"- {one.id} WATCH ({state}): {one.claim.title} As in: {example}"
        for name, state in states.items():
            lines.setdefault(name, f"- {name} ({state}): {own[name].entry.title}")
        assessment = Assessment(subject.records, entries)
        most = MOST_PRESSING if self.unit == "log" else None
        assessment.add(analysis, subject.project, analysis.problems, analysis.by_id, most)
        for finding in (offer.finding for offer in assessment.offers if offer.finding):
            fix, count = finding.fix, plural(len(finding.sessions), self.unit)
            draft = f"{fix.artifact}: {shorten(fix.changes[0].draft, 300)}" if fix else "none"
            lines.setdefault(
                finding.id, f"- {finding.id} ({count}): {finding.title}\n  fix, {draft}"
            )
        return lines

    def _project(self) -> Iterator[str]:
        workspace, observed = self._workspace, self._subject.part.analysis.observed
        yield f"Its files: {shorten(' '.join(workspace.names), 600) or 'not on this machine'}"
        runs = ((each.id, run) for each in observed for run in each.successes)
        worked = votes(
            (name, run.purpose)
            for name, run in runs
            if run.job not in ("lookup", "vcs", "read", "other") and retelling.is_plain(run)
        )
        if common := [f"{name} ({count})" for name, count in worked.most_common(_COMMANDS)]:
            yield f"Commands that worked (in how many sessions): {', '.join(common)}"
        for each in workspace.installed:
            if each.kind != "rule":
                detail = "" if each.kind == "hook" else f": {shorten(each.detail, 120)}"
                yield f"- {each.kind} {shorten(each.name, 80)}{detail}"

    def opening(self) -> tuple[list[str], frozenset[str]]:
        """All that comes before the items, and the ids of the findings that it lists."""
        spare, findings = self._spare, self._findings()
        heading = "# Findings so far. Repeat none, least of all one that was dismissed"
        listed = _fitted(heading, findings.values(), spare * _FOR_FINDINGS)
        name = os.path.basename(self._subject.project)
        part = self._subject.part
        places = part.workspaces if self.unit == "session" else [self._workspace]
        blocks = [
            self.task,
            *listed,
            *_fitted(f"# The project, {name}", self._project(), spare * _FOR_SKILLS),
            *_instructions(places, spare * _FOR_INSTRUCTIONS),
        ]
        if self.unit == "session":
            audit = for_model(audit_rules(part, self._subject.records))
            blocks += _fitted("# Audit of the instructions", audit, spare * _FOR_AUDIT)
            groups = retelling.failure_groups(self._analysis.problems, self._tags)
            blocks += _fitted(_FAILURES, groups, spare * _FOR_FAILURES)
            blocks.append(self._legend)
        shown = frozenset(name for name, line in findings.items() if line in "".join(listed))
        return blocks, shown

    @property
    def item_room(self) -> int:
        """What is left for the items, however full the opening is."""
        opening = _FOR_FINDINGS + _FOR_INSTRUCTIONS + _FOR_SKILLS + _FOR_FAILURES + _FOR_AUDIT
        return int(self._spare * (1 - opening))

    def items(self) -> Iterator[Chapter]:
        if self.unit == "log":
            logs = {log.name: log for log in self._subject.logs}
            for log in (logs[name] for name in self.names if name in logs):
                heading = f"## Log {os.path.relpath(log.path, self._subject.folder)}, {day(log.at)}"
                lines = (f"| {line}" for line in log.text.split("\n") if line.strip())
                yield Chapter(log.name, [heading, *lines])
            return
        usual = self._workspace.agent
        reteller = retelling.Reteller(self._analysis.problems, self._tags)
        summaries = [each for each in self._subject.part.summaries if each.id in self._tags]
        for start in range(0, len(summaries), _LOADED_AT_ONCE):
            for each in self._subject.history.load(summaries[start : start + _LOADED_AT_ONCE]):
                heading, *told = reteller.lines(each, self._analysis.by_id[each.id])
                heading += f", in {each.agent}" * (each.agent != usual)
                yield Chapter(each.id, [heading, *told])

    def reading(self, covered: Collection[str], watched: frozenset[str]) -> Coverage:
        revisions = self._subject.revisions(self.unit)
        return Coverage(self.unit, {name: revisions[name] for name in covered}, watched)


def sessions_in(subject: Subject, request: ScopeRequest) -> list[str]:
    """Every session, unless the request narrows it."""
    if not any(request):
        request = ScopeRequest(name="all")

    def mentions(summary: Summary, text: str) -> bool:
        return any(trend.mentions(each, text) for each in subject.history.load([summary]))

    return [each.id for each in choose(request, subject.part.summaries, time.time(), mentions)[0]]


def logs_in(subject: Subject) -> list[str]:
    """Those with lines that nobody has gone through, newest first."""
    waiting = waiting_logs(count_repository(subject.folder, subject.records.config.logs.also))
    subject.records.warn(waiting.warnings)
    newest = sorted(waiting.logs, key=lambda log: -log.at)
    return [log.name for log in newest if log.name in waiting.new]


def printed_brief(subject: Subject, unit: str, names: list[str]) -> tuple[list[str], Coverage]:
    """The pages, and what they cover. The oldest items are left out first."""
    briefing = Briefing(subject, unit, names, MOST_PAGES * ROOM)
    (opening, watched), room = briefing.opening(), MOST_PAGES * ROOM
    blocks: dict[str, str] = {}
    for item in briefing.items():
        if room < 0:
            break
        blocks[item.name] = "\n".join(item.lines)
        room -= len(blocks[item.name])
    cut_short: list[str] = []
    while True:
        left = len(names) - len(blocks)
        closing = f"Left out for room, whole or in part: the oldest {plural(left, unit)}."
        told = [
            "\n\n".join(opening),
            *blocks.values(),
            *cut_short,
            closing if left else "That is all.",
        ]
        pages = paginate(inert_block(redact(block)) for block in told)
        if len(pages) <= MOST_PAGES or not blocks:
            return pages, briefing.reading(blocks, watched)
        last = blocks.popitem()[1]
        cut_short = [] if blocks else [cut(last, MOST_PAGES // 3 * ROOM)]
