"""`unreflected sessions`: list the sessions, or tell one."""

from __future__ import annotations

import argparse
import shutil
import sys

from unreflected_daemon.cli.output import print_json, warn
from unreflected_daemon.cli.progress import progress_bar
from unreflected_daemon.cli.source_option import add_source_option
from unreflected_daemon.support import paths
from unreflected_daemon.support.config import load_config
from unreflected_daemon.support.errors import UserError

_PIPED_WIDTH = 200


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", nargs="?", metavar="PROJECT", help="default: the one you are in")
    parser.add_argument("--all", action="store_true", help="every project")
    add_source_option(parser)
    parser.add_argument(
        "--show", metavar="ID", help="tell one session; the start of its id will do"
    )
    parser.add_argument(
        "--around", type=int, metavar="N", help="with --show: only what is near a brief's item #N"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    from unreflected_daemon.report import sessions as view
    from unreflected_daemon.sessions.library import find_sessions
    from unreflected_daemon.sessions.naming import named

    if args.all and args.project:
        raise UserError("give either PROJECT or --all, not both")
    if args.around is not None and (args.show is None or args.json):
        raise UserError("--around goes with --show ID, and without --json")
    config = load_config()
    project = None if args.all else paths.resolve_project(args.project)
    with progress_bar("Reading sessions") as progress:
        history = find_sessions(project, config.sessions, sources=args.sources, progress=progress)
        is_implied = not (args.project or args.all or args.sources)
        if (
            args.show
            and is_implied
            and not any(s.id.startswith(args.show) for s in history.summaries)
        ):
            history = find_sessions(None, config.sessions, progress=progress)
    summaries = history.summaries
    if args.show is not None:
        summaries = named(summaries, args.show)[:1]
    told = history.load(summaries) if args.show is not None else []
    warnings = [*config.warnings, *history.warnings]
    if args.json:
        rows = [view.summary_document(summary) for summary in summaries]
        for row, session in zip(rows, told, strict=False):
            row.update(view.story_document(session))
        print_json({"sessions": rows}, warnings)
        if not summaries:
            print(history.empty_message(), file=sys.stderr)
        return 0
    warn(warnings)
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else _PIPED_WIDTH
    if told and args.around is not None:
        print(view.around(told[0], args.around) or f"That session has no item #{args.around}.")
    elif told:
        print(view.story(told[0], width))
    else:
        print(view.table(summaries, width) if summaries else history.empty_message())
    return 0
