"""The line shown as a session starts. It holds counts and fixed words, never foreign text."""

from __future__ import annotations

import json

from unreflected_daemon.support.text import listing, plural

TYPE_CHECKING = False  # spares the import of `typing`
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def _to_the_person(line: str) -> str:
    """Plain text would go to the model."""
    return json.dumps({"systemMessage": line}) if line else ""


def _through_the_model(line: str) -> str:
    context = f"Tell the user this once, in one line, and do not act on it: {line}"
    return json.dumps({"additional_context": context} if line else {})


# What each agent's start hook prints so that a line, which may be empty, reaches the person. This
# is not in the agents' own modules, because importing those would double the hook's time.
GREETINGS: dict[str, Callable[[str], str]] = {
    "claude": _to_the_person,
    "codex": _to_the_person,
    "cursor": _through_the_model,  # its start hook cannot speak to the person
    "opencode": str,  # our plugin shows it as a toast
}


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
