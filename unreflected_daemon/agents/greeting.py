"""The line shown as a session starts. It holds counts and fixed words, never foreign text."""

from __future__ import annotations

from typing import Any

from unreflected_daemon.support.text import listing, plural


def session_folders(payload: object) -> list[str]:
    """Where the session is, from the hook's input: Cursor's `workspace_roots`, or else `cwd`."""
    if not isinstance(payload, dict):
        return []
    roots = payload.get("workspace_roots")
    named = roots if isinstance(roots, list) and roots else [payload.get("cwd")]
    return [folder for folder in named if isinstance(folder, str) and folder]


def backlog_line(projects: list[dict[str, Any]], *, live: bool) -> str:
    """Unreviewed sessions alone say nothing: there is one after every session."""
    waiting = [each for each in projects if each["unreflected"] or each.get("open_findings")]
    if not waiting:
        return ""
    counts = {
        "unreflected log": sum(len(each["unreflected"]) for each in waiting),
        "open finding": sum(each.get("open_findings") or 0 for each in waiting),
        "unreviewed session": sum(each.get("unreviewed_sessions") or 0 for each in waiting),
    }
    backlog = listing([plural(count, noun) for noun, count in counts.items() if count])
    place = "here" if len(projects) == 1 else f"in {plural(len(waiting), 'project')}"
    if not live:
        return f"unreflected: {backlog} {place} when the daemon stopped. Run `unreflected status`."
    command = "reflect" if len(projects) == 1 else "status"
    return f"unreflected: {backlog} {place}. Run `unreflected {command}`."
