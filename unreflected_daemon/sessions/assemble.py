"""Decides which digests make a session: subagents join their parent, and a copy counts once."""

from __future__ import annotations

import os
import zlib
from array import array
from collections.abc import Callable, Iterable
from typing import NamedTuple

from msgspec import Struct

from unreflected_daemon.sessions import digest, orchestrators
from unreflected_daemon.sessions.digest import UNNAMED, USAGE_WIDTH, Counts, Head
from unreflected_daemon.sessions.model import (
    MODEL_CALL_MARK,
    MODEL_CALL_TITLE,
    Agent,
    Event,
    Prompt,
    Reply,
    Tokens,
    ToolCall,
)
from unreflected_daemon.support.paths import is_within

_NEAR = 120  # seconds by which an index entry may precede its transcript


class Entry(NamedTuple):
    """A stored digest, without its events."""

    path: str
    key: str
    head: Head
    copied: frozenset[int] = frozenset()  # the places of events that an earlier session holds


Bodies = Callable[[Entry], object]


class Summary(Struct, kw_only=True):
    """A session without its events. Subagent runs count toward it."""

    id: str
    agent: Agent
    project: str | None = None
    title: str = ""
    started_at: float | None = None
    ended_at: float | None = None
    automated: bool = False
    events: int = 0
    user_messages: int = 0
    tool_calls: int = 0
    tool_errors: int = 0
    tools: dict[str, int] = {}
    revision: str = ""  # changes whenever the loaded session would
    preamble: str = ""  # what an orchestrator put before the person's words
    entries: list[Entry] = []  # its own digest first


def is_model_call(head: Head) -> bool:
    return head.task.lstrip('"').startswith(MODEL_CALL_MARK) or head.title == MODEL_CALL_TITLE


def _most_detailed(entries: list[Entry]) -> list[Entry]:
    """Those of the best kind. One that names no project takes that of a lesser record."""
    best = max((entry.head.detail for entry in entries), default=0)
    chosen = [entry for entry in entries if entry.head.detail == best]
    for lesser in (entry.head for entry in entries if entry.head.detail < best):
        for head in (entry.head for entry in chosen):
            if not (head.cwd or head.root):
                head.cwd, head.root, head.slug = lesser.cwd, lesser.root, head.slug or lesser.slug
    return chosen


def _fullest(entries: list[Entry]) -> list[Entry]:
    """Of the records that bear one id, the fullest; and any that merely share its id."""
    if len(entries) == 1:
        return entries
    kept: list[Entry] = []
    for entry in sorted(entries, key=lambda e: (-e.head.counts.events, e.path)):
        head = entry.head
        if not any(
            head.agent in ("cursor", "opencode")
            or (head.started_at, head.task) == (other.head.started_at, other.head.task)
            for other in kept
        ):
            kept.append(entry)
    return kept


def _fullest_runs(runs: list[Entry]) -> list[Entry]:
    """A subagent run may be in two stores, such as a database and the files it was made from."""
    fullest: dict[object, Entry] = {}
    for run in sorted(_most_detailed(runs), key=lambda run: run.head.counts.events):
        opening = run.head.marks[:8]
        fullest[(opening, run.head.task) if any(opening) else run[:2]] = run
    return sorted(fullest.values(), key=_age)


def own_events(entry: Entry, bodies: Bodies) -> tuple[list[Event], Tokens | None]:
    """A digest's events and tokens, less those that it copied."""
    events, usage = digest.unpack(entry.head, bodies(entry))
    if not entry.copied:
        return events, entry.head.tokens
    own = array("q")
    for row in range(0, len(usage), USAGE_WIDTH):
        if min(usage[row], len(events) - 1) not in entry.copied:
            own.extend(usage[row : row + USAGE_WIDTH])
    kept = [event for place, event in enumerate(events) if place not in entry.copied]
    return kept, digest.total_tokens(own)


def _summary(
    group: list[Entry], project: str | None, seen: set[int], bodies: Bodies
) -> Summary | None:
    head, counts, entries = group[0].head, Counts(), []
    started, has_work = head.started_at, False
    for entry in group:
        marks = array("Q", entry.head.marks)
        if entry.head.independent or seen.isdisjoint(marks):
            counts.add(entry.head.counts)
            has_work |= not entry.head.subagent or bool(entry.head.counts.tools)
        else:
            copied = frozenset(place for place, mark in enumerate(marks) if mark in seen)
            entry = entry._replace(copied=copied)
            events = own_events(entry, bodies)[0] if len(copied) < len(marks) else []
            counts.include(events)
            has_work |= any(type(event) in (Prompt, Reply, ToolCall) for event in events)
            if entry.head is head:
                started = next((event.at for event in events if event.at), started)
        seen.update(marks)
        seen.discard(0)
        entries.append(entry)
    if not has_work:
        return None
    state = [(e.path, e.head.checksum, len(e.copied)) for e in entries], head.title, project
    return Summary(
        id=head.id,
        agent=head.agent,
        project=project,
        title=head.title,
        started_at=started,
        ended_at=max(filter(None, (entry.head.ended_at for entry in group)), default=None),
        automated=head.automated,
        events=counts.events,
        user_messages=counts.user_messages,
        tool_calls=sum(counts.tools.values()),
        tool_errors=counts.tool_errors,
        tools=counts.tools,
        revision=f"{counts.events}-{zlib.crc32(ascii(state).encode()):08x}",
        entries=entries,
    )


def _age(entry: Entry) -> tuple[float, bool, float, str, str]:
    return (
        entry.head.started_at or 0,
        entry.head.copy,
        entry.head.ended_at or 0,
        entry.path,
        entry.key,
    )


def _groups(entries: Iterable[Entry], place: Callable[[Entry], str | None]) -> list[list[Entry]]:
    """Each session's digests, oldest session first."""
    records: dict[tuple[str, str], list[Entry]] = {}
    runs: dict[tuple[str, str], list[Entry]] = {}
    for entry in sorted(entries, key=_age):
        table = runs if entry.head.subagent else records
        table.setdefault((entry.head.agent, entry.head.id), []).append(entry)
    groups = []
    for name in records.keys() | runs.keys():
        if name not in runs and len(records[name]) == 1:  # as nearly all are
            groups.append(records[name])
            continue
        by_project: dict[str | None, list[Entry]] = {}
        for entry in _most_detailed(records.get(name, [])):
            by_project.setdefault(place(entry), []).append(entry)
        found = [[entry] for same in by_project.values() for entry in _fullest(same)]
        # A subagent run whose parent is lost stands in for it, if it did anything.
        for run in _fullest_runs(runs.get(name, [])):
            if found:
                _nearest(found, run).append(run)
            elif run.head.counts.tools:
                found.append([run])
        groups += found
    return sorted(groups, key=lambda group: _age(group[0]))


def _nearest(groups: list[list[Entry]], run: Entry) -> list[Entry]:
    """Of the sessions that share an id, the one stored beside a subagent's file."""
    return max(groups, key=lambda group: is_within(run.path, os.path.dirname(group[0].path)))


def _without_shadows(summaries: list[Summary]) -> list[Summary]:
    """Leave out prompts that an index lists for a time which a transcript covers."""
    spans: dict[str | None, list[tuple[float, float]]] = {}
    for each in summaries:
        if each.entries[0].head.detail and each.started_at and each.ended_at:
            span = each.started_at - _NEAR, each.ended_at + _NEAR
            spans.setdefault(f"{each.agent} {each.project}", []).append(span)
    return [
        each
        for each in summaries
        if not each.id.startswith(UNNAMED)
        or not any(
            start <= (each.ended_at or 0) and (each.started_at or 0) <= end
            for start, end in spans.get(f"{each.agent} {each.project}", ())
        )
    ]


def _note_orchestrators(summaries: list[Summary]) -> None:
    """A fork repeats its origin's request, which is no sign of one."""
    heads = [each.entries[0].head for each in summaries if not each.entries[0].copied]
    workers, preambles = orchestrators.workers(heads), orchestrators.preambles(heads)
    for each in summaries:
        task = each.entries[0].head.task
        each.automated |= each.id in workers
        each.preamble = next((text for text in preambles if task.startswith(text)), "")
        if each.preamble:
            each.revision += f"-{len(each.preamble)}"
        if each.id in workers:
            each.revision += "-worker"


def summarise(
    entries: Iterable[Entry],
    place: Callable[[Entry], str | None],
    bodies: Bodies,
    wanted: Callable[[Entry], bool] = lambda _: True,
) -> list[Summary]:
    """The `wanted` sessions, newest first. `place` gives a digest's project."""
    entries = list(entries)
    names = {(entry.head.agent, entry.head.id) for entry in entries if wanted(entry)}
    by_project: dict[str | None, list[list[Entry]]] = {}
    for group in _groups((e for e in entries if (e.head.agent, e.head.id) in names), place):
        if not is_model_call(group[0].head) and wanted(group[0]):
            by_project.setdefault(place(group[0]), []).append(group)
    summaries: list[Summary] = []
    for project, groups in by_project.items():
        seen: set[int] = set()  # a mark for each event, so only one project's are held at a time
        own = list(filter(None, (_summary(group, project, seen, bodies) for group in groups)))
        _note_orchestrators(own)
        summaries += own
    taken: dict[str, int] = {}
    for summary in sorted(summaries, key=lambda each: _age(each.entries[0])):
        taken[summary.id] = count = taken.get(summary.id, 0) + 1
        if count > 1:
            summary.id += f"~{count}"
    summaries.sort(key=lambda each: (each.started_at or each.ended_at or 0, each.id), reverse=True)
    return _without_shadows(summaries)
