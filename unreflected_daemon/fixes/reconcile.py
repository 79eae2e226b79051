"""Passes a report through the ledger: what is settled leaves it, and what failed comes back."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from unreflected_daemon.agents.changes import Artifact, Fix
from unreflected_daemon.findings.matcher import Matcher, is_hit
from unreflected_daemon.findings.model import Dropped, Finding, Report
from unreflected_daemon.fixes.model import Entry
from unreflected_daemon.fixes.verdict import Verdict, exposures, judge
from unreflected_daemon.sessions.model import Event, Session
from unreflected_daemon.support.times import day

# Two matchers describe one problem if they share this much of all the events that either hits.
_SHARED = 0.5
# A finding is a part of a known problem of its kind if that one's matcher hits this much of it.
_CONTAINED = 0.8
# Words to be remembered, then a procedure to be called, then what is enforced, then a cure.
_STRENGTH: dict[Artifact, int] = {
    "docs": 0,
    "rule": 0,
    "command": 1,
    "skill": 1,
    "hook": 2,
    "code": 3,
}


def reconcile(
    report: Report, entries: Sequence[Entry], load_sessions: Callable[[], list[Session]]
) -> Report:
    live = [entry for entry in entries if entry.state != "undone" and not entry.wordings]
    sessions = functools.cache(load_sessions)

    @functools.cache
    def hits(matcher: Matcher) -> list[Event]:
        return [event for one in sessions() for event in one.events if is_hit(matcher, event)]

    def verdict(entry: Entry) -> Verdict:
        own = sessions()
        if not entry.applies_in(report.project):
            own = [one for one in own if one.project in (entry.project, *entry.seen_in)]
        return judge(entry.attempts[-1], exposures(entry.matcher, own))

    kept: list[Finding] = []
    dropped = list(report.dropped)
    ids = {finding.id for finding in report.findings}
    for finding in report.findings:
        known = [entry for entry in reversed(live) if _covers(entry, finding, report.project)]
        entry = next((entry for entry in known if entry.id == finding.id), None)
        entry = entry or next((one for one in known if _same_events(one, finding, hits)), None)
        if entry is None:
            kept.append(finding)
            continue
        if reason := settled(entry):
            dropped.append(Dropped(finding.title, reason))
        elif (result := verdict(entry)).name != "not_working":
            dropped.append(Dropped(finding.title, waiting(entry, result)))
        else:
            # Under the ledger's id, the stronger fix joins the entry of the one that failed.
            name = finding.id if entry.id in ids else entry.id
            ids.add(name)
            kept.append(escalate(replace(finding, id=name), entry, result))
    return replace(report, findings=tuple(kept), dropped=tuple(dropped))


def settled(entry: Entry) -> str | None:
    """Why a problem is not offered, where no verdict is needed to tell."""
    if entry.attempts and (step := entry.attempts[-1].unfinished):
        return (
            f"`fix {step}` was interrupted. `unreflected fix apply {entry.id}` completes the fix, "
            f"and `unreflected fix undo {entry.id}` removes it."
        )
    if entry.state == "dismissed":
        return f"You dismissed it. `unreflected fix undo {entry.id}` brings it back."
    return None


def waiting(entry: Entry, verdict: Verdict) -> str:
    state = "is working" if verdict.name == "working" else "it is too early to tell if it works"
    applied = day(entry.attempts[-1].applied_at)
    return f"Fix {entry.id} was applied on {applied}, and {state}: {verdict.counts}."


def _covers(entry: Entry, finding: Finding, project: str | None) -> bool:
    if entry.applies_in(project):
        return True
    return bool(finding.projects) and set(finding.projects) <= {entry.project, *entry.seen_in}


def _same_events(entry: Entry, finding: Finding, hits: Callable[[Matcher], list[Event]]) -> bool:
    shared = sum(is_hit(finding.matcher, event) for event in hits(entry.matcher))
    if not shared:
        return False
    old, new = len(hits(entry.matcher)), len(hits(finding.matcher))
    return shared >= _SHARED * (old + new - shared) or (
        entry.kind == finding.kind and shared >= _CONTAINED * new
    )


def _next_fix(finding: Finding, tried: list[Fix]) -> Fix | None:
    # Detectors that see the ignored rule in its file already propose the stronger fix as `fix`.
    reached = max(_STRENGTH[fix.artifact] for fix in tried)
    if finding.fix and _STRENGTH[finding.fix.artifact] > reached:
        return finding.fix
    stronger = finding.stronger
    if stronger and _STRENGTH[stronger.artifact] >= reached:
        repeats = any(fix.artifact == stronger.artifact for fix in tried)
        return None if repeats else stronger
    return None


def escalate(finding: Finding, entry: Entry, verdict: Verdict) -> Finding:
    last = entry.attempts[-1]
    fix = _next_fix(finding, [attempt.fix for attempt in entry.attempts])
    said = (
        f"The {last.fix.artifact} fix applied on {day(last.applied_at)} is not working: "
        f"{verdict.counts}."
    )
    if fix is None:
        reason = f"{said} No stronger fix can be drafted; check that the agent loads this one."
    else:
        said += f" A {fix.artifact} fix is proposed on top of it."
        reason = None
    return replace(
        finding,
        fix=fix,
        no_fix_reason=reason,
        stronger=finding.stronger if fix and fix is not finding.stronger else None,
        adjustment=" ".join(filter(None, (said, finding.adjustment))),
        model_draft=finding.model_draft if fix is finding.fix else None,
    )
