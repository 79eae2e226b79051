"""A group of notes as a finding, so that it is shown, applied and dismissed like any other."""

from __future__ import annotations

from unreflected_daemon.agents.changes import Fix
from unreflected_daemon.findings.lessons.groups import Group
from unreflected_daemon.findings.matcher import Matcher
from unreflected_daemon.findings.model import Evidence, Finding, Impact, Risk
from unreflected_daemon.support.text import plural, shorten
from unreflected_daemon.support.times import day

TOPICS = {
    "lesson": "Lessons",
    "gotcha": "Gotchas",
    "decision": "Decisions",
    "problem": "Open problems",
}
WHY = "An agent loads its instruction file in every session, and does not load old logs."
_QUOTES = 5


def as_finding(group: Group, project: str, fix: Fix | None) -> Finding:
    logs = group.logs
    name = "open problem" if group.kind == "problem" else group.kind
    first, last = day(logs[0].at), day(logs[-1].at)
    when = f"on {first}" if first == last else f"from {first} to {last}"
    noted = f"noted in {plural(len(logs), 'log')}"
    recurring = len(logs) > 1
    doubt = " (the logs disagree; this is the newest)" if group.is_contested else ""
    return Finding(
        id=group.id,
        kind="decision" if group.kind == "decision" else "knowledge",
        recurring=recurring,
        title=f"{name.capitalize()}{doubt}: {shorten(group.text, 160)}",
        projects=(project,),
        sessions=tuple(log.name for log in logs),
        earlier_sessions=0,
        seen_at=tuple(log.at for log in logs),
        evidence=tuple(
            Evidence(
                session=note.log.name,
                at=note.log.at,
                source=note.log.path,
                line=note.line,
                quote=note.quote,
            )
            for note in group.notes[-_QUOTES:]
        ),
        what_happened=f"This {name} is {noted}, {when}: {group.text}",
        impact=Impact(steps=None, seconds=None, tokens=None, text=f"It is {noted}."),
        root_cause="It is written in the logs, and not in the agents' instruction files.",
        fix=fix,
        no_fix_reason=None if fix else "It is still open, so there is no rule to write down.",
        risk=Risk("MEDIUM", "It has already come up again.")
        if recurring
        else Risk("LOW", "It has come up once."),
        matcher=Matcher(hit=()),
    )
