"""`unreflected search`: find prompts, commands, errors and replies in past sessions."""

from __future__ import annotations

import argparse
import sys

from unreflected_daemon.cli.output import print_json, use_colour, warn
from unreflected_daemon.cli.progress import progress_bar
from unreflected_daemon.support import paths
from unreflected_daemon.support.errors import Notice, UserError

_DEFAULT_LIMIT, _LARGEST_LIMIT = 10, 10_000


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("words", nargs="+", metavar="WORDS", help="plain text; put -- first if it starts with -")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--project", help="default: the one you are in")
    where.add_argument("--all", action="store_true", help="every project")
    add("--limit", type=int, default=_DEFAULT_LIMIT, metavar="N", help="default: %(default)s hits")
    add("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    from unreflected_daemon.app.search import search
    from unreflected_daemon.report import hits as view

    if not 1 <= args.limit <= _LARGEST_LIMIT:
        raise UserError(f"--limit must be from 1 to {_LARGEST_LIMIT}")
    text = " ".join(args.words)
    project = None if args.all else paths.resolve_project(args.project)
    hits, is_loose, warnings, empty = search(project, text, args.limit, progress_bar)
    if is_loose:
        warnings.append(Notice("loose_match", None, "nothing has all these words; these have most"))
    if args.json:
        print_json({"hits": [view.document(hit) for hit in hits]}, warnings)
        if empty:
            print(empty, file=sys.stderr)
        return 0
    warn(warnings)
    if hits:
        print(view.render(hits, colour=use_colour(sys.stdout)))
    else:
        print(empty or view.nothing(text, project))
    return 0
