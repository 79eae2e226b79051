"""`unreflected brief`: print the evidence as plain text, for a model to read."""

from __future__ import annotations

import argparse
import functools
from collections.abc import Callable

from unreflected_daemon.advice.pages import paginate
from unreflected_daemon.cli.output import warn
from unreflected_daemon.cli.progress import progress_bar
from unreflected_daemon.cli.scope_options import add_scope_options, scope_request
from unreflected_daemon.cli.source_option import add_source_option
from unreflected_daemon.support import paths
from unreflected_daemon.support.config import Config, load_config
from unreflected_daemon.support.errors import UserError
from unreflected_daemon.support.text import inert_block, plural


def _evidence(unit: str, args: argparse.Namespace, config: Config) -> list[str]:
    from unreflected_daemon.app import briefing
    from unreflected_daemon.app.reading import Subject, note_printed
    from unreflected_daemon.app.records import Records

    request = scope_request(args)
    with progress_bar("Reading sessions") as progress:
        subject = Subject(args.project, args.sources, Records(config, progress=progress))
    names = briefing.logs_in(subject) if unit == "log" else briefing.sessions_in(subject, request)
    if names:
        pages, reading = briefing.printed_brief(subject, unit, names)
        note_printed(subject, reading, args.page, pages)
    elif unit == "log":
        pages = paginate(["No log awaits reflection, so there is nothing to propose."])
    else:
        absent = "" if subject.part.summaries else inert_block(subject.history.empty_message())
        pages = paginate([absent or "No session is in this scope."])
    warn(each for each in subject.records.warnings if each not in config.warnings)
    return pages


def _mood(args: argparse.Namespace, config: Config) -> list[str]:
    from unreflected_daemon.app.reflection import brief_pages, load_week

    week = load_week(paths.resolve_project(args.project), config.sessions, args.sources)
    warn(week.warnings)
    return brief_pages(week)


# Each gives its pages. The first is the default.
_BRIEFS: dict[str, Callable[[argparse.Namespace, Config], list[str]]] = {
    "history": functools.partial(_evidence, "session"),
    "logs": functools.partial(_evidence, "log"),
    "mood": _mood,
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "project", nargs="?", metavar="PROJECT", help="default: the project you are in"
    )
    parser.add_argument(
        "--for",
        dest="purpose",
        choices=_BRIEFS,
        default=next(iter(_BRIEFS)),
        help="what the model is to write about; default: %(default)s",
    )
    parser.add_argument("--page", type=int, default=1, metavar="N", help="default: 1")
    add_source_option(parser)
    add_scope_options(parser)


def run(args: argparse.Namespace) -> int:
    if args.purpose != "history" and any(scope_request(args)):
        raise UserError(f"the scope options choose sessions for history, not for {args.purpose}")
    config = load_config()
    warn(config.warnings)
    pages = _BRIEFS[args.purpose](args, config)
    if not 1 <= args.page <= len(pages):
        raise UserError(f"--page {args.page}: this brief has {plural(len(pages), 'page')}")
    print(pages[args.page - 1], end="")
    return 0
