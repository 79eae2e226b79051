"""Proposals from a project's logs, passed through its instruction files and the ledger."""

from __future__ import annotations

import functools
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from unreflected_daemon.agents.changes import Fix
from unreflected_daemon.agents.drafts import Note
from unreflected_daemon.agents.placing import place
from unreflected_daemon.agents.workspace import Workspace
from unreflected_daemon.app.proposal import Proposal, with_attempts
from unreflected_daemon.findings.lessons.groups import Group, alike, covers, group_notes
from unreflected_daemon.findings.lessons.notes import Log, notes_in
from unreflected_daemon.findings.lessons.proposal import TOPICS, WHY, as_finding
from unreflected_daemon.findings.model import Dropped, Finding
from unreflected_daemon.fixes.model import Entry, entry_for
from unreflected_daemon.fixes.reconcile import escalate, settled, waiting
from unreflected_daemon.fixes.verdict import Exposure, judge
from unreflected_daemon.support.quoting import without_home
from unreflected_daemon.support.text import inert, shorten

UNIT = "log"
_LONGEST_RULE = 600
_WORDINGS_KEPT = 10
_ON_TOPIC = 0.5  # a log with this share of a lesson's terms could have met its problem
_RESTATED = 0.85  # a line of instructions with this share of them already says it
_THIS_MACHINE = re.compile(
    r"(?<![\w.])~/|\b(?:my|this) (?:own |local )?(?:machine|laptop|mac|macbook|computer|desktop)\b",
    re.IGNORECASE,
)


class Lessons(NamedTuple):
    proposals: list[Proposal]  # those in the most logs first
    open_problems: list[Finding]
    dropped: list[Dropped]


def gather_lessons(
    logs: Sequence[Log], wanted: Collection[str], workspace: Workspace, entries: list[Entry]
) -> Lessons:
    """What the logs named in `wanted` note. The other logs show what of it recurs."""
    groups = group_notes(note for log in logs for note in notes_in(log))
    groups = [group for group in groups if any(log.name in wanted for log in group.logs)]
    own = [entry for entry in entries if entry.wordings and entry.is_of(workspace.root)]
    lessons = Lessons([], [], [])
    for group in sorted(groups, key=lambda group: (-len(group.logs), -group.logs[-1].at)):
        fix = None if group.kind == "problem" else _draft(group, workspace)
        finding = as_finding(group, workspace.root, fix)
        entry = _recognised(group, own)
        reason = settled(entry) if entry else _already_said(group, workspace) if fix else None
        if not entry and "[REDACTED]" in group.text and group.kind != "problem":
            reason = "It holds a secret, which has no place in an instruction file."
        if entry and not reason:
            verdict = judge(entry.attempts[-1], log_exposures(entry.wordings, logs), unit=UNIT)
            if verdict.name == "not_working":
                finding = escalate(replace(finding, id=entry.id), entry, verdict)
            else:
                reason = waiting(entry, verdict)
        if reason:
            lessons.dropped.append(Dropped(finding.title, reason))
        elif group.kind == "problem":
            lessons.open_problems.append(finding)
        else:
            lessons.proposals.append(_propose(finding, group, logs, entries))
    return lessons


def log_exposures(wordings: Sequence[str], logs: Sequence[Log]) -> list[Exposure]:
    """A log on the lesson's subject could have met the problem; one that notes it again did."""
    return [
        Exposure(log.at, any(alike(n.text, one) for n in notes_in(log) for one in wordings))
        for log in logs
        if any(covers(log.text, one, _ON_TOPIC) for one in wordings)
    ]


def _propose(finding: Finding, group: Group, logs: Sequence[Log], entries: list[Entry]) -> Proposal:
    wordings = tuple(dict.fromkeys(note.text for note in group.notes))[-_WORDINGS_KEPT:]
    entry = with_attempts(entry_for(finding, None, wordings=wordings), entries)
    seen = functools.partial(log_exposures, wordings, logs)
    return Proposal(entry, finding.fix, finding, list, seen)


def _recognised(group: Group, entries: list[Entry]) -> Entry | None:
    live = [entry for entry in entries if entry.state != "undone"]
    by_wording = (
        entry
        for entry in live
        if group.kind != "problem"
        and any(alike(note.text, one) for note in group.notes for one in entry.wordings)
    )
    return next((entry for entry in live if entry.id == group.id), None) or next(by_wording, None)


def _already_said(group: Group, workspace: Workspace) -> str | None:
    for document in workspace.instructions:
        if covers(document.text, group.text, _RESTATED):
            for number, line in enumerate(document.text.split("\n"), 1):
                if covers(line, group.text, _RESTATED) and alike(line, group.text):
                    return f"Line {number} of {workspace.shown(document.path)} already covers it."
    return None


def _draft(group: Group, workspace: Workspace) -> Fix | None:
    text = without_home(group.text.replace(workspace.root + "/", ""))
    # An agent would take `@name` for a file to load, and a comment would hide the lines below.
    text = re.sub(r"(`[^`]*`)|(?<!\S)(@[\w./~-]*\w|<!--)", lambda m: m[1] or f"`{m[2]}`", text)
    rule = inert(shorten(text, _LONGEST_RULE))
    personal = _THIS_MACHINE.search(text) is not None
    return place(workspace, Note(rule, TOPICS[group.kind], WHY, personal))
