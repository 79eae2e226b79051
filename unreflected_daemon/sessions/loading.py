"""A session in full: its digests' events in one order, each subagent's after the call for it."""

from __future__ import annotations

from unreflected_daemon.sessions.assemble import Bodies, Summary, own_events
from unreflected_daemon.sessions.digest import Head
from unreflected_daemon.sessions.model import Event, Prompt, Session, Tokens, ToolCall


def _launch(events: list[Event], calls: list[int], run: Head) -> int:
    """The place of the call that started a subagent: known by its prompt, else by the time."""
    start = run.started_at or float("inf")
    before = [place for place in calls if (events[place].at or 0) <= start]
    for place in reversed(before):
        call = events[place]
        if type(call) is ToolCall and run.task.startswith(call.inputs.get("prompt", "\0").strip()):
            return place
    return before[-1] if before else len(events) - 1


def _place_commands(run: list[Event], own: str, parents: str | None) -> None:
    """Say where a subagent's commands ran, as seen from its parent's folder."""
    for event in run:
        if type(event) is not ToolCall or event.kind != "shell":
            continue
        if event.inputs.setdefault("cwd", own) == parents:
            del event.inputs["cwd"]


def session(summary: Summary, bodies: Bodies) -> Session:
    first = summary.entries[0]
    events, tokens = own_events(first, bodies)
    task = first.head.task
    if first.copied:
        task = next((event.text for event in events if type(event) is Prompt), task)
    if summary.preamble:
        task = task.removeprefix(summary.preamble).strip() or task
        for prompt in (event for event in events if type(event) is Prompt):
            prompt.text = prompt.text.removeprefix(summary.preamble).strip() or prompt.text
    sources, spent = [first.path, *first.head.files], [tokens]
    if summary.entries[1:]:
        calls = [i for i, e in enumerate(events) if type(e) is ToolCall and e.kind == "agent"]
        following: dict[int, list[Event]] = {}
        for entry in summary.entries[1:]:
            run, tokens = own_events(entry, bodies)
            spent.append(tokens)
            if entry.head.cwd and entry.head.cwd != first.head.cwd:
                _place_commands(run, entry.head.cwd, first.head.cwd)
            if run and entry.path != first.path:
                for event in run:
                    event.source += len(sources)
                sources += [entry.path, *entry.head.files]
            following.setdefault(_launch(events, calls, entry.head), []).extend(run)
        for place in sorted(following, reverse=True):
            events[place + 1 : place + 1] = following[place]
    rows = [(t.input, t.output, t.cache_read, t.cache_write) for t in spent if t]
    return Session(
        id=summary.id,
        agent=summary.agent,
        project=summary.project,
        cwd=first.head.cwd,
        branch=first.head.branch,
        title=summary.title,
        task=task,
        started_at=summary.started_at,
        ended_at=summary.ended_at,
        automated=summary.automated,
        sources=sources,
        events=events,
        tokens=Tokens(*map(sum, zip(*rows, strict=True))) if rows else None,
        offered=first.head.offered,
    )
