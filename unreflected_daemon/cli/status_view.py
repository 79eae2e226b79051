"""The status document in words."""

from __future__ import annotations

import os
from collections.abc import Iterator

from unreflected_daemon.backlog.status import Status, warnings_of
from unreflected_daemon.daemon.observed import NOT_RUNNING, STARTING
from unreflected_daemon.support.paths import is_within, with_tilde
from unreflected_daemon.support.text import inert, listing, plural

TYPE_CHECKING = False  # spares the import of `typing`
if TYPE_CHECKING:
    from typing import Any

_COUNTED = {
    "unreflected": "unreflected log",
    "unreviewed_sessions": "unreviewed session",
    "open_findings": "open finding",
}
# Why a nudge is held, and what to add when that has an end.
_HOLDS = {
    "settle": (
        "A nudge is held: the newest logs may still be being written",
        " (settle, until {})",
    ),
    "threshold": ("A nudge is held: no project has reached the threshold", ""),
    "snooze": ("Nudges are snoozed", " until {}"),
    "cooldown": ("A nudge is held by the cooldown", " until {}"),
    "quiet_hours": ("A nudge is held for quiet hours", " until {}"),
    "told": ("You have been nudged about this", "; the next reminder is at {}"),
    "undelivered": ("A nudge is held: it cannot be shown. `unreflected doctor` has the remedy", ""),
}


def backlog_size(status: Status) -> int:
    totals = status["totals"]
    return int(totals["unreflected"] + (totals.get("open_findings") or 0))


def text(status: Status, folder: str | None = None) -> str:
    lines = list(_backlog(status, folder)) if status["generated_at"] else []
    if lines:
        lines.append("")
    lines += [*_daemon(status), *_hold(status), *(_news(status) if folder is None else ())]
    for notice in warnings_of(status):
        if notice.code not in (NOT_RUNNING, STARTING):
            lines.append(
                f"warning: {notice._replace(path=notice.path and with_tilde(notice.path))}"
            )
    return "\n".join(map(inert, lines))


def waybar(status: Status, folder: str | None = None) -> dict[str, str]:
    """For a custom module with `"return-type": "json"`, whose tooltip is Pango markup."""
    count = backlog_size(status)
    unsure = any(root["state"] != "ok" for root in status["roots"])
    state = "unreflected" if count else "uncounted" if unsure else "clear"
    state = state if status["daemon"] else "stopped"
    tooltip = text(status, folder).translate({38: "&amp;", 60: "&lt;", 62: "&gt;"})
    return {
        "text": f"{count or ''}{'?' * unsure}",
        "alt": state,
        "class": state,
        "tooltip": tooltip,
    }


def _counts(entry: dict[str, Any]) -> str:
    """Of a project or of the totals; empty if nothing awaits."""
    values = {noun: entry.get(key) for key, noun in _COUNTED.items()}
    counts = {noun: len(v) if isinstance(v, list) else v for noun, v in values.items()}
    return listing([plural(count, noun) for noun, count in counts.items() if count])


def _backlog(status: Status, folder: str | None) -> Iterator[str]:
    behind = [project for project in status["projects"] if _counts(project)]
    if not behind:
        yield _all_clear(status, folder)
        return
    yield f"{_counts(status['totals'])} in {plural(len(behind), 'project')}"
    places = [inert(with_tilde(project["path"])) for project in behind]
    width = min(max(map(len, places)), 50)
    for place, project in zip(places, behind, strict=True):
        yield f"  {place:{width}}  {_counts(project)}"
        if folder is not None:
            yield from (f"    - {name}" for name in project["unreflected"])
    yield "Next: run `unreflected reflect` in the project."


def _all_clear(status: Status, folder: str | None) -> str:
    if folder is not None and not status["projects"] and not os.path.exists(folder):
        return f"{with_tilde(folder)} does not exist; `unreflected status` lists the projects."
    if any(root["state"] != "ok" for root in status["roots"]):
        return "The logs could not all be counted: see the warnings."
    if count := status["totals"]["projects"]:
        return f"✓ All logs reflected across {plural(count, 'project')}."
    roots = status["roots"]
    are_counted = status["totals"].get("open_findings") is not None
    is_about_sessions = status["projects"] or not (roots or folder)
    if are_counted and is_about_sessions:
        return "✓ No unreviewed sessions and no open findings."
    if folder is not None and not any(is_within(folder, root["path"]) for root in roots):
        return f"{with_tilde(folder)} is not watched; `unreflected service install ROOT` adds it."
    return "No session logs so far. They belong in a project's memory/log/ folder, as *.md."


def _daemon(status: Status) -> Iterator[str]:
    if daemon := status["daemon"]:
        watched = [with_tilde(root["path"]) for root in status["roots"]]
        watched += ["the agents' sessions"] * (daemon.get("sessions", "off") != "off")
        what = listing(watched) or "no folders"
        yield f"Watching {what} (pid {daemon.get('pid')}, {daemon.get('mode')})."
        if daemon.get("sessions") == "starting":
            yield "The sessions are still being read, and are not counted yet."
    elif any(notice.code == STARTING for notice in warnings_of(status)):
        yield "The daemon is running but has not written its status yet; try again in a moment."
    else:
        since = status["generated_at"]
        age = f", so this may be out of date (as of {_clock(since)})" if since else ""
        yield f"No daemon is running{age}."
        yield "Start it with `unreflected service install ROOT`, or check once: `unreflected-logs`."


def _hold(status: Status) -> Iterator[str]:
    nudge = status.get("nudge") or {}
    if hold := _HOLDS.get(str(nudge.get("held"))):
        reason, ending = hold
        until = ending.format(_clock(str(nudge["until"]))) if nudge.get("until") else ""
        remedy = "; `unreflected snooze --off` ends that" if nudge["held"] == "snooze" else ""
        yield f"{reason}{until}{remedy}."


def _news(status: Status) -> Iterator[str]:
    """Without a desktop, this is the only way to hear of it."""
    if isinstance(news := (status.get("nudge") or {}).get("news"), dict):
        import textwrap

        *said, command = str(news.get("body")).split("\n")
        wrapped = [
            part for line in said for part in textwrap.wrap(line, 76, subsequent_indent="  ")
        ]
        yield ""
        yield from (f"  │ {line}" for line in (news.get("title"), *wrapped, command))


def _clock(iso_time: str) -> str:
    return iso_time[:16].replace("T", " ")
