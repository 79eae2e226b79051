"""The list of sessions, and one session's story, as text and as JSON."""

from __future__ import annotations

import os
import textwrap
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import msgspec

from unreflected_daemon.sessions import excerpt, timing
from unreflected_daemon.sessions.assemble import Summary
from unreflected_daemon.sessions.model import Event, Primitive, Prompt, Reply, Session, ToolCall
from unreflected_daemon.support.paths import with_tilde
from unreflected_daemon.support.text import inert, plural, shorten
from unreflected_daemon.support.times import describe_duration, iso, iso_or_none

_SHORTEST_ID = 8
_AROUND, _WHOLE = 8, 1200  # events on either side of one, and the characters of each
_OUTCOMES = {"masked": "failed behind a pipe", "unknown": "no result", "ok": ""}
_SPEAKERS = {"queued": "you (mid-turn)", "rejection": "you (refusing)", "shell": "you ran"}


def _minute(at: float | None) -> str:
    return "-" if at is None else iso(at)[:16].replace("T", " ")


def _line(text: str, width: int) -> str:
    return inert(shorten(text, max(width, 20)))


def summary_document(summary: Summary) -> dict[str, object]:
    return {
        "id": summary.id,
        "agent": summary.agent,
        "project": summary.project,
        "title": summary.title,
        "started_at": iso_or_none(summary.started_at),
        "ended_at": iso_or_none(summary.ended_at),
        "automated": summary.automated,
        "user_messages": summary.user_messages,
        "tool_calls": summary.tool_calls,
        "tool_errors": summary.tool_errors,
        "tools": summary.tools,
    }


def story_document(session: Session) -> dict[str, object]:
    """What `--show` adds to a session's summary."""

    def event_document(event: Event) -> dict[str, object]:
        fields = msgspec.structs.asdict(event)
        place = {"at": iso_or_none(event.at), "source": session.sources[event.source]}
        return {"type": event.__struct_config__.tag, **fields, **place}

    return {
        "task": session.task,
        "tokens": session.tokens and msgspec.structs.asdict(session.tokens),
        "bursts": [
            {"from": iso(burst.start), "to": iso(burst.end), "tool_calls": burst.calls}
            for burst in timing.bursts(session)
        ],
        "retries": [
            {"name": call.name, "target": call.target, "attempts": attempts, "succeeded": succeeded}
            for call, attempts, succeeded in timing.retries(session)
        ],
        "events": [event_document(event) for event in session.events],
    }


def short_ids(ids: list[str]) -> dict[str, str]:
    """The shortest start of each id, from eight characters, that `--show` will know it by."""
    lengths = dict.fromkeys(ids, _SHORTEST_ID)
    for first, second in pairwise(sorted(ids)):
        shared = next(
            (n for n, (a, b) in enumerate(zip(first, second, strict=False)) if a != b), len(first)
        )
        for each in (first, second):
            lengths[each] = max(lengths[each], shared + 1)
    return {each: each if len(each) <= 16 else each[:size] for each, size in lengths.items()}


def table(summaries: list[Summary], width: int) -> str:
    projects = {summary.project for summary in summaries}
    ids = short_ids([summary.id for summary in summaries])
    rows = [["ID", "STARTED", "AGENT", "PROMPTS", "CALLS", "ERRORS", "PROJECT", "TITLE"]]
    for each in summaries:
        counts = map(str, (each.user_messages, each.tool_calls, each.tool_errors))
        project = _line(os.path.basename(each.project or "") or "-", 24)
        title = ("[automated] " if each.automated else "") + each.title
        started = _minute(each.started_at or each.ended_at)
        rows.append([inert(ids[each.id]), started, each.agent, *counts, project, title])
    columns = range(7 if len(projects) > 1 else 6)
    sizes = [max(len(row[column]) for row in rows) for column in columns]
    lines = []
    for row in rows:
        cells = (row[c].rjust(sizes[c]) if 3 <= c <= 5 else row[c].ljust(sizes[c]) for c in columns)
        start = "  ".join(cells) + "  "
        lines.append((start + _line(row[-1], width - len(start))).rstrip())
    where = f" in {plural(len(projects - {None}), 'project')}" if len(projects) > 1 else ""
    if len(projects) == 1 and (project := summaries[0].project or ""):
        where = f" in {inert(with_tilde(project))}"
    closing = f"{plural(len(summaries), 'session')}{where}. Add --show ID for one session's story."
    return "\n".join([*lines, "", closing])


def _facts(session: Session) -> Iterator[tuple[str, str]]:
    yield "Session", f"{session.id} ({session.agent}{', automated' if session.automated else ''})"
    yield "Project", with_tilde(session.project or "not recorded")
    more = len(session.sources) - 1
    yield "Source", with_tilde(session.sources[0]) + (f" and {more} more" if more else "")
    yield "Task", shorten(session.task, 400) or "not recorded"
    if session.started_at and session.ended_at:
        length = describe_duration(session.ended_at - session.started_at)
        yield "Duration", f"{length}, from {_minute(session.started_at)}"
    if found := timing.bursts(session):
        active = describe_duration(sum(burst.end - burst.start for burst in found))
        gaps = [after.start - before.end for before, after in pairwise(found)]
        idle = f"{plural(len(gaps), 'idle gap')}"
        idle += f", the longest {describe_duration(max(gaps))}" if gaps else ""
        yield "Timing", f"{active} active in {plural(len(found), 'burst')}; {idle}"
    if tokens := session.tokens:
        fresh = tokens.input + tokens.cache_write
        yield "Tokens", f"{tokens.output:,} out, {fresh:,} in, {tokens.cache_read:,} from the cache"
    calls = session.calls
    yield "Tools", _tally([call.name for call in calls])
    yield "Errors", _tally([call.name for call in calls if call.failed])
    used = [f"{event.kind} {event.name}" for event in session.events if type(event) is Primitive]
    yield "Primitives", _tally([shorten(name, 60) for name in used])


def _tally(names: list[str]) -> str:
    counted = Counter(names).most_common()
    return ", ".join(name + (f" ×{n}" if n > 1 else "") for name, n in counted) or "none"


def _target(call: ToolCall, session: Session) -> str:
    return call.target.replace(f"{session.cwd}/", "") if session.cwd else call.target


def _step(event: Event, session: Session) -> tuple[str, str]:
    """An event in one line, and its error if it has one."""
    if type(event) is Prompt:
        return f"{_SPEAKERS.get(event.via, 'you')}: {event.text}", ""
    if type(event) is Reply:
        return f"agent: {event.text}", ""
    if type(event) is Primitive:
        return f"[{event.kind}] {event.name}", event.error or ""
    if type(event) is ToolCall:
        outcome = _OUTCOMES.get(event.outcome, event.outcome)
        error = excerpt.likely_cause(event.output) if event.failed else ""
        return f"{event.name}{outcome and f' ({outcome})'} {_target(event, session)}", error
    return "you interrupted", ""


def _steps(session: Session, width: int) -> Iterator[str]:
    pauses = [(b.end, a.start) for b, a in pairwise(timing.bursts(session))][::-1]
    for event in session.events:
        if pauses and (event.at or 0) >= pauses[-1][1] and not event.subagent:
            start, end = pauses.pop()
            yield f"         … idle for {describe_duration(end - start)}"
        clock = iso(event.at)[11:19] if event.at else f"{event.line or '':>8}"
        indent = "" if type(event) is Prompt else "    ↳ " if event.subagent else "  "
        text, error = _step(event, session)
        yield f"{clock} {indent}{_line(text, width - 9 - len(indent))}"
        if error:
            yield f"{'':13}✗ {_line(error, width - 15)}"


def story(session: Session, width: int) -> str:
    lines = [_line(session.title, width), ""]
    for name, value in _facts(session):
        wrapped = textwrap.wrap(
            inert(value), max(width - 12, 20), break_long_words=False, break_on_hyphens=False
        )
        lines.append(f"{name:<12}" + f"\n{'':12}".join(wrapped))
    if repeated := timing.retries(session):
        lines += ["", "Retries"]
        for call, attempts, succeeded in repeated:
            ending = "then it worked" if succeeded else "never worked"
            told = f"{attempts} attempts, {ending}: {call.name} {_target(call, session)}"
            lines.append(f"  {_line(told, width - 2)}")
    return "\n".join([*lines, "", "Steps", *_steps(session, width)])


def around(session: Session, position: int) -> str:
    """The events near one that a brief numbers, each at length."""
    lines = []
    for number in range(
        max(position - _AROUND, 0), min(position + _AROUND + 1, len(session.events))
    ):
        event = session.events[number]
        lines.append(f"#{number} {'↳ ' * event.subagent}{_line(_step(event, session)[0], _WHOLE)}")
        if type(event) is ToolCall:
            texts = {key: event.inputs.get(key, "") for key in ("old", "new")}
            texts["output"] = event.output
            room = _WHOLE if event.failed or number == position else _WHOLE // 6
            lines += [f"    {key}: {_line(text, room)}" for key, text in texts.items() if text]
    return "\n".join(lines)
