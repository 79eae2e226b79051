"""Tells a judged candidate as a finding: what happened, what it cost, why, the fix and the risk."""

from __future__ import annotations

import hashlib
from collections.abc import Collection

from unreflected_daemon.agents.workspace import Workspace
from unreflected_daemon.findings.candidate import Occurrence, count_sessions, local
from unreflected_daemon.findings.critique import NEED_AN_OCCASION, Judged
from unreflected_daemon.findings.drafts.choice import choose
from unreflected_daemon.findings.model import Evidence, Finding, Impact, Risk
from unreflected_daemon.sessions.model import Session, ToolCall
from unreflected_daemon.support.quoting import code, plain
from unreflected_daemon.support.text import listing, plural, shorten
from unreflected_daemon.support.times import MINUTE, day, describe_duration

_STORIES = 4
_MOST_EVIDENCE = 12
_LONGEST_STEP = 5 * MINUTE  # a longer wait is the user being away, not the cost of a call


def _task(session: Session) -> str:
    return shorten(local(session.title or session.task, session), 70)


def _evidence(occurrence: Occurrence) -> Evidence:
    session, event = occurrence.session, occurrence.event
    line, context = event.line, ""
    if type(event) is ToolCall and occurrence.in_result:
        line = event.result_line or line
        context = shorten(local(event.target, session), 160) or event.name
    return Evidence(
        session=session.id,
        at=occurrence.at,
        source=session.sources[event.source] if session.sources else "",
        line=line,
        quote=occurrence.quote,
        task=_task(session),
        context=context,
    )


def _seconds(session: Session, index: int) -> float | None:
    """From the end of the step before, so that the agent's writing of the call is included."""
    event = session.events[index]
    if event.at is None or type(event) is not ToolCall:
        return None
    before = session.events[index - 1] if index else event
    start = (before.at or event.at) + (getattr(before, "seconds", None) or 0)
    return min(max(event.at - start, 0) + (event.seconds or 0), _LONGEST_STEP)


def _impact(occurrences: list[Occurrence], spent_on: str) -> Impact:
    spent = {(each.session.id, index): each.session for each in occurrences for index in each.cost}
    sessions = count_sessions(occurrences)
    times = f"It happened {plural(len(occurrences), 'time')} in {plural(sessions, 'session')}"
    if not spent:
        text = (
            f"{times}. It wasted no calls; the cost is the attention and consistency that it takes."
        )
        return Impact(steps=0, seconds=None, tokens=None, text=text)
    durations = [_seconds(session, index) for (_, index), session in spent.items()]
    counts = [
        getattr(session.events[index], "tokens", None) for (_, index), session in spent.items()
    ]
    seconds = round(sum(filter(None, durations))) if any(durations) else None
    tokens = sum(filter(None, counts)) if any(counts) else None
    costs = [plural(len(spent), "agent step")]
    costs += [describe_duration(seconds)] if seconds else []
    costs += [f"{tokens:,} output tokens"] if tokens else []
    each = f", or {len(spent) / sessions:.1f} steps a session" if len(spent) > sessions > 1 else ""
    text = f"{times}, and cost {listing(costs)}{each}. That went on {spent_on}."
    return Impact(steps=len(spent), seconds=seconds, tokens=tokens, text=text)


def _spread(occurrences: list[Occurrence], most: int) -> list[Occurrence]:
    """One from each of up to `most` sessions: each kind of story once, then the newest."""
    firsts: dict[str, Occurrence] = {}
    for occurrence in reversed(occurrences):
        firsts[occurrence.session.id] = occurrence
    kinds = {(type(each.event), each.in_result): each for each in occurrences}
    chosen = {each.session.id: each for each in (occurrences[0], *kinds.values())}
    for session, occurrence in firsts.items():
        if len(chosen) < most:
            chosen.setdefault(session, occurrence)
    kept = set(map(id, chosen.values()))
    return [each for each in occurrences if id(each) in kept]


def _what_happened(summary: str, occurrences: list[Occurrence], earlier: int) -> str:
    sessions = count_sessions(occurrences)
    days = sorted({day(each.at) for each in occurrences if each.at})
    span = f" on {plural(len(days), 'day')} from {days[0]} to {days[-1]}" if len(days) > 1 else ""
    before = f", and in {earlier} outside this scope" if earlier else ""
    lines = [f"{summary} It shows in {plural(sessions, 'session')}{span}{before}."]
    told = _spread(occurrences, _STORIES)
    for each in told:
        when = f"On {day(each.at)}" if each.at else f"In session {plain(each.session.id, 20)}"
        task = f", working on {code(task)}" if (task := _task(each.session)) else ""
        lines.append(f"{when}{task}, {each.story}")
    if sessions > len(told):
        lines.append(f"{plural(sessions - len(told), 'more session')} went much the same way.")
    return "\n".join(lines)


def _risk(judged: Judged) -> Risk:
    candidate = judged.candidate
    if not judged.recurring:
        text = f"It could return whenever {candidate.trigger}. If it shows in a session on another"
        return Risk("LOW", f"{text} occasion, treat it as recurring and make the fix lasting.")
    hit = count_sessions(candidate.occurrences)
    rate = f"{hit} of the {judged.exposed} sessions on record that could have met it did"
    if candidate.kind not in NEED_AN_OCCASION:
        rate = f"it shows in {hit} of the {judged.exposed} sessions on record"
    return Risk(judged.level, f"It comes back whenever {candidate.trigger}: {rate}.")


def finding_id(project: str, key: str) -> str:
    return hashlib.sha256(f"{project}\0{key}".encode(errors="replace")).hexdigest()[:6]


def narrate(judged: Judged, workspace: Workspace, in_scope: Collection[str]) -> Finding:
    candidate = judged.candidate
    everything = sorted(
        candidate.occurrences,
        key=lambda each: (each.session.started_at or 0, each.session.id, each.index),
    )
    occurrences = [each for each in everything if each.session.id in in_scope]
    sessions = tuple(dict.fromkeys(each.session.id for each in occurrences))
    first_seen = {each.session.id: each.at for each in reversed(everything)}
    earlier = len(first_seen) - len(sessions)
    choice = choose(workspace, candidate.plans, everything[-1].at)
    fix, adjustments = choice.fix, list(candidate.adjustments)
    no_fix = "The sessions show no remedy, and none is invented here."
    if choice.escalated and fix:
        adjustments.append(f"Escalated to a {fix.artifact} fix: a written rule is there already.")
    elif choice.escalated:
        no_fix = "What could be drafted is in place already; check that the agent really loads it."
    elif not judged.recurring and candidate.for_now:
        fix, no_fix = None, f"No systemic action is needed yet. {candidate.for_now}"
    projects = (each.session.project for each in everything)
    return Finding(
        id=finding_id("" if workspace.user_level else workspace.root, candidate.key),
        kind=candidate.kind,
        recurring=judged.recurring,
        title=candidate.title,
        projects=tuple(sorted(set(filter(None, projects))))
        if workspace.user_level
        else (workspace.root,),
        sessions=sessions,
        earlier_sessions=earlier,
        seen_at=tuple(sorted(filter(None, first_seen.values()))),
        evidence=tuple(map(_evidence, _spread(occurrences, _MOST_EVIDENCE))),
        what_happened=_what_happened(candidate.summary, occurrences, earlier),
        impact=_impact(occurrences, candidate.spent_on),
        root_cause=" ".join((candidate.root_cause, *choice.remarks)),
        fix=fix,
        no_fix_reason=None if fix else no_fix,
        stronger=choice.stronger if fix else None,
        risk=_risk(judged),
        adjustment=" ".join(adjustments) or None,
        matcher=candidate.matcher,
    )
