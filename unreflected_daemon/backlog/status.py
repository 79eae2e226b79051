"""The status document: what `unreflected-logs --json` prints and `status.json` holds."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping

from unreflected_daemon.backlog import names
from unreflected_daemon.support import paths, stored
from unreflected_daemon.support.errors import Notice
from unreflected_daemon.support.text import encodable

TYPE_CHECKING = False  # spares the import of `typing`
if TYPE_CHECKING:
    from typing import Any

    from unreflected_daemon.backlog.index import Index

Status = dict[str, "Any"]
_SESSION_COUNTS = ("unreviewed_sessions", "open_findings")  # null where they were not computed
_OPTIONAL_COUNTS = dict.fromkeys(_SESSION_COUNTS, int | None)
_SHAPE = {
    "generated_at": str,
    "roots": [{"path": str, "state": str}],
    "totals": {"projects": int, "logs": int, "unreflected": int, **_OPTIONAL_COUNTS},
    "projects": [{"path": str, "logs": int, "unreflected": [str], **_OPTIONAL_COUNTS}],
    "warnings": [{"code": str, "path": str | None, "message": str}],
    "nudge": dict | None,
}


def status_file() -> str:
    return os.path.join(paths.state_dir(), "status.json")


def blank_status() -> Status:
    """Whoever prints or saves a document fills in `generated_at`."""
    return {
        "version": stored.VERSION,
        "generated_at": None,
        "roots": [],
        "daemon": None,
        "nudge": None,
        "totals": {"projects": 0, "logs": 0, "unreflected": 0} | dict.fromkeys(_SESSION_COUNTS),
        "projects": [],
        "warnings": [],
    }


def add_index(status: Status, index: Index) -> None:
    status["roots"] = [{"path": encodable(tree.root), "state": tree.state} for tree in index.trees]
    status["projects"] = [
        {
            "path": encodable(project.path),
            "logs": len(project.logs),
            "unreflected": [encodable(names.listed(name)) for name in project.unreflected],
        }
        for project in index.projects()
    ]
    status["totals"] |= _log_totals(status["projects"])
    add_warnings(status, index.warnings())


def add_session_counts(status: Status, counts: Mapping[str, Mapping[str, object]]) -> None:
    """`counts` is by project. One that has no logs joins the list."""
    listed = {project["path"]: project for project in status["projects"]}
    given = {encodable(path): own for path, own in counts.items()}
    status["projects"] = [
        listed.get(path, {"path": path, "logs": 0, "unreflected": []})
        | {name: given.get(path, {}).get(name, 0) for name in _SESSION_COUNTS}
        for path in sorted(listed.keys() | given.keys())
    ]
    for name in _SESSION_COUNTS:
        status["totals"][name] = sum(project[name] for project in status["projects"])


def _log_totals(projects: list[dict[str, Any]]) -> dict[str, int]:
    return {
        "projects": sum(project["logs"] > 0 for project in projects),
        "logs": sum(project["logs"] for project in projects),
        "unreflected": sum(len(project["unreflected"]) for project in projects),
    }


def add_warnings(status: Status, notices: Iterable[Notice]) -> None:
    status["warnings"] += [
        {"code": code, "path": path and encodable(path), "message": encodable(message)}
        for code, path, message in notices
    ]


def warnings_of(status: Status) -> list[Notice]:
    return [Notice(each["code"], each.get("path"), each["message"]) for each in status["warnings"]]


def read_status() -> Status | None:
    """What the daemon last wrote, or None if it never ran. Raises `stored.Unusable`."""
    return stored.load(status_file(), _SHAPE)


def narrowed(status: Status, folder: str) -> Status:
    """The part about the projects in `folder`, or else about the project that `folder` is in."""
    spellings = {encodable(folder), encodable(os.path.realpath(folder))}
    for root in status["roots"]:  # a root may be a link, and the shell may spell it either way
        real = os.path.realpath(root["path"])
        spellings |= {root["path"] + p[len(real) :] for p in spellings if paths.is_within(p, real)}
    listed = status["projects"]
    projects = [p for p in listed if any(paths.is_within(p["path"], s) for s in spellings)]
    around = [p for p in listed if any(paths.is_within(s, p["path"]) for s in spellings)]
    # A session that was started in the home folder does not make that everything's project.
    home = os.path.expanduser("~")
    around = [p for p in around if p["logs"] or not paths.is_within(home, p["path"])]
    projects = projects or around[-1:]
    totals = status["totals"] | _log_totals(projects)
    for name in _SESSION_COUNTS:
        if totals.get(name) is not None:
            totals[name] = sum(project.get(name) or 0 for project in projects)
    return {**status, "projects": projects, "totals": totals}
