"""Joins candidates that are one problem: seen by several detectors, or in several projects."""

from __future__ import annotations

import re
from collections.abc import Iterable

from msgspec.structs import replace

from unreflected_daemon.findings.candidate import Candidate, count_sessions
from unreflected_daemon.findings.drafts.plans import Procedure
from unreflected_daemon.findings.matcher import Matcher
from unreflected_daemon.support.text import plural


def _joined(one: Matcher, other: Matcher) -> Matcher:
    everywhere = not one.exposed or not other.exposed
    return Matcher(
        hit=tuple(dict.fromkeys((*one.hit, *other.hit))),
        exposed=() if everywhere else tuple(dict.fromkeys((*one.exposed, *other.exposed))),
        unless=tuple(dict.fromkeys((*one.unless, *other.unless))),
    )


def _on_record(candidate: Candidate) -> str:
    return f"{plural(count_sessions(candidate.occurrences), 'session')} on record"


def _absorb(lead: Candidate, other: Candidate) -> Candidate:
    told = f"“{other.title}” ({_on_record(other)})"
    if count_sessions(other.occurrences) > 1:
        note = f"Merged with {told}: one cause, one fix."
        lead = replace(lead, adjustments=(*lead.adjustments, note))
    if other.echo:
        return lead
    plans, title = lead.plans or other.plans, lead.title
    if lead.key == other.key:  # A missing skill, and the request that it would have served.
        skill = re.sub(r"^The \w+ calls an? (.+) that does", r"the \1 does", lead.title)
        title = f"{other.title}, and {skill}"
        lead = replace(lead, summary=f"{lead.summary[:-1]} in {_on_record(lead)}.")
        if other.plans and isinstance(other.plans[0], Procedure) and other.plans[0].steps:
            first = lead.plans[0]
            steps = other.plans[0].steps
            plans = (
                (replace(first, steps=steps, description=other.plans[0].description),)
                if isinstance(first, Procedure)
                else other.plans
            )
    # The lead's account of the cause already covers the other's, or contradicts it.
    alone = lead.kind in ("invariant", other.kind) or lead.key.startswith("unused:")
    return replace(
        lead,
        title=title,
        occurrences=(*lead.occurrences, *other.occurrences),
        summary=f"{lead.summary} {other.summary}",
        spent_on=", and on ".join(dict.fromkeys((lead.spent_on, other.spent_on))),
        root_cause=lead.root_cause if alone else f"{lead.root_cause} {other.root_cause}",
        matcher=_joined(lead.matcher, other.matcher),
        plans=plans,
        weight=max(lead.weight, other.weight),
        causes=lead.causes | other.causes,
        least_sessions=min(lead.least_sessions, other.least_sessions),
    )


def _can_absorb(lead: Candidate, other: Candidate, cause: str) -> bool:
    """Two of one kind were told apart by their detector, and join only on a `same:` cause."""
    if other.echo:  # It must not vanish into a candidate that is about to be dropped.
        seen = count_sessions(lead.occurrences)
        return seen >= min(lead.least_sessions, count_sessions(other.occurrences))
    return lead.kind != other.kind or cause.startswith("same:")


def merge_causes(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Each candidate joins the first earlier one that shares a cause."""
    merged: list[Candidate] = []
    owners: dict[str, int] = {}
    for candidate in candidates:
        joinable = (
            owners[cause]
            for cause in candidate.causes & owners.keys()
            if _can_absorb(merged[owners[cause]], candidate, cause)
        )
        if (index := None if candidate.benign else min(joinable, default=None)) is None:
            index = len(merged)
            merged.append(candidate)
        else:
            merged[index] = _absorb(merged[index], candidate)
        for cause in () if candidate.benign else candidate.causes:
            owners.setdefault(cause, index)
    return merged


def across_projects(same: list[Candidate]) -> Candidate:
    """One candidate for a problem that several projects have, told by the best informed."""
    lead = max(same, key=lambda each: (bool(each.plans), count_sessions(each.occurrences)))
    matcher = lead.matcher
    for other in same:
        matcher = _joined(matcher, other.matcher)
    note = f"Seen in {len(same)} projects, so one fix at user level replaces one in each."
    return replace(
        lead,
        occurrences=tuple(occurrence for each in same for occurrence in each.occurrences),
        matcher=matcher,
        adjustments=(*lead.adjustments, note),
    )
