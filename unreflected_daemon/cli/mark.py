"""`unreflected mark`: record logs as reflected, or sessions as reviewed."""

from __future__ import annotations

import argparse
import os

from unreflected_daemon.backlog.marking import mark_logs
from unreflected_daemon.backlog.projects import LOG_FOLDER, Project, count_project
from unreflected_daemon.backlog.state import normal
from unreflected_daemon.support import paths
from unreflected_daemon.support.errors import UserError
from unreflected_daemon.support.text import inert, plural


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("logs", nargs="*", metavar="LOG", help="a log's file name, or its path")
    parser.add_argument("--all", action="store_true", help="every log of the project")
    parser.add_argument(
        "--session",
        action="append",
        default=[],
        metavar="ID",
        help="a session; the start of its id will do; repeatable",
    )
    parser.add_argument("--undo", action="store_true", help="take the marks back")
    parser.add_argument("--project", help="the project (default: the one you are in)")


def run(args: argparse.Namespace) -> int:
    if (args.logs and args.all) or not (args.logs or args.all or args.session):
        raise UserError(
            "name the logs to mark, or pass --all or --session ID; "
            "`unreflected-logs` and `unreflected sessions` list them"
        )
    logs = _chosen(args)
    if args.session:
        _mark_sessions(args)
    for project, names in logs.items():
        changed = mark_logs(project, names, undo=args.undo)
        state = "unreflected" if args.undo else "reflected"
        place = inert(paths.with_tilde(project))
        if changed:
            print(f"Marked {plural(len(changed), 'log')} as {state} in {place}.")
        else:
            print(f"Nothing to change: already {state} in {place}.")
    return 0


def _mark_sessions(args: argparse.Namespace) -> None:
    from unreflected_daemon.app.marking import mark_sessions
    from unreflected_daemon.cli.output import warn
    from unreflected_daemon.support.config import load_config

    project = None if args.project is None else paths.absolute(args.project)
    changed, warnings = mark_sessions(args.session, project, load_config(), undo=args.undo)
    warn(warnings)
    state = "unreviewed" if args.undo else "reviewed"
    if changed:
        print(f"Marked {plural(changed, 'session')} as {state}.")
    else:
        print(f"Nothing to change: already {state}.")


def _chosen(args: argparse.Namespace) -> dict[str, list[str]]:
    """Log names by project. Every name is checked before anything is written."""
    default = paths.resolve_project(args.project)
    if args.all:
        return {default: list(_with_logs(default).logs)}
    wanted: dict[str, list[str]] = {}
    for given in args.logs:
        project, name = _locate(given, default, pinned=args.project is not None)
        wanted.setdefault(project, []).append(name)
    return {path: _spelt_as_on_disk(_with_logs(path), names) for path, names in wanted.items()}


def _locate(given: str, default: str, *, pinned: bool) -> tuple[str, str]:
    folder, name = os.path.split(given)
    if os.path.normpath(folder) in (".", "log", LOG_FOLDER) and (
        pinned or not os.path.lexists(given)
    ):
        return default, name
    folder = paths.absolute(folder)
    if folder.endswith(os.sep + LOG_FOLDER):
        return os.path.dirname(os.path.dirname(folder)), name
    if os.path.realpath(folder) == os.path.realpath(os.path.join(default, LOG_FOLDER)):
        return default, name
    if given == name:
        return default, name
    raise UserError(f"{inert(given)} is not in a memory/log folder")


def _with_logs(path: str) -> Project:
    project = count_project(path)
    if project.logs:
        return project
    if project.warnings:
        raise UserError(inert(str(project.warnings[0])))
    raise UserError(
        f"there are no logs in {inert(project.log_folder)}; "
        "run this inside a project, or pass --project"
    )


def _spelt_as_on_disk(project: Project, names: list[str]) -> list[str]:
    # A name may have been copied from our own output, where odd characters are escaped.
    known = {normal(spell(log)): log for spell in (inert, str) for log in project.logs}
    for name in names:
        if normal(name) not in known:
            raise UserError(
                f"there is no log named {inert(name)} in {inert(project.log_folder)}; "
                "`unreflected-logs` lists the unreflected ones"
            )
    return [known[normal(name)] for name in names]
