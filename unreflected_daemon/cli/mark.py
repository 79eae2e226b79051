"""`unreflected mark`: record logs as reflected, or sessions as reviewed."""

from __future__ import annotations

import argparse
import functools
import os

from unreflected_daemon.backlog.marking import mark_logs
from unreflected_daemon.backlog.names import LOG_FOLDER, key_of, log_path, normal
from unreflected_daemon.backlog.nearby import count_repository
from unreflected_daemon.backlog.projects import Project
from unreflected_daemon.cli.output import warn
from unreflected_daemon.support import paths
from unreflected_daemon.support.config import load_config
from unreflected_daemon.support.errors import Notice, UserError
from unreflected_daemon.support.text import inert, plural


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("logs", nargs="*", metavar="LOG", help="a log's listed name, or its path")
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
    logs = _chosen(args) if args.logs or args.all else {}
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
    count = functools.cache(functools.partial(count_repository, also=_also()))
    if args.all:
        return {default: list(_with_logs(count(default)).logs)}
    names_in = functools.cache(lambda path: _names_by_spelling(count(path)))
    wanted: dict[str, list[str]] = {}
    for given in args.logs:
        places = _meanings(given, default, pinned=args.project is not None)
        found = [(path, names_in(path).get(normal(spelling))) for path, spelling in places]
        path, name = next((each for each in found if each[1]), found[0])
        if name is None:
            raise UserError(
                f"{inert(given)} is not a log of {inert(_with_logs(count(path)).path)}; "
                "`unreflected-logs` lists the unreflected ones"
            )
        wanted.setdefault(path, []).append(name)
    return wanted


def _also() -> tuple[str, ...]:
    """Broken settings do not keep anyone from marking the logs in `memory/log`."""
    try:
        return load_config().logs.also
    except UserError as error:
        warn([Notice("config_invalid", None, f"{error}; it is ignored")])
        return ()


def _meanings(given: str, default: str, *, pinned: bool) -> list[tuple[str, str]]:
    """What `given` may stand for, likeliest first: a project, and a spelling of a log there."""
    path = paths.absolute(given)
    folder, name = os.path.split(path)
    is_in_log_folder = folder.endswith(os.sep + LOG_FOLDER)
    around = os.path.dirname(os.path.dirname(folder)) if is_in_log_folder else None
    as_path = [
        (around or paths.project_around(folder), path),
        (default, os.path.join(os.path.realpath(folder), name)),
    ]
    as_name = [(default, given), (default, os.path.normpath(given))]
    is_name = not os.path.isabs(os.path.expanduser(given)) and (
        pinned or not os.path.lexists(given)
    )
    return as_name + as_path if is_name else as_path + as_name


def _names_by_spelling(project: Project) -> dict[str, str]:
    """A name may have been copied from our own output, where odd characters are escaped."""
    names: dict[str, str] = {}
    for name in project.logs:
        path = log_path(project.path, name)
        real = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
        names |= dict.fromkeys(
            (key_of(name), path, real, os.path.relpath(path, project.path)), name
        )
    names |= {name: name for name in project.logs}
    return {normal(spell(key)): name for spell in (inert, str) for key, name in names.items()}


def _with_logs(project: Project) -> Project:
    if project.logs:
        return project
    if project.warnings:
        raise UserError(inert(str(project.warnings[0])))
    raise UserError(
        f"there are no logs in {inert(project.log_folder)}; "
        "run this inside a project, or pass --project"
    )
