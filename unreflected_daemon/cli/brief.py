"""`unreflected brief`: print the evidence as plain text, for a model to read."""

from __future__ import annotations

import argparse
from collections.abc import Callable

from unreflected_daemon.cli.output import warn
from unreflected_daemon.cli.source_option import add_source_option
from unreflected_daemon.support import paths
from unreflected_daemon.support.config import Config, load_config
from unreflected_daemon.support.errors import UserError
from unreflected_daemon.support.text import plural


def _mood(project: str, args: argparse.Namespace, config: Config) -> list[str]:
    from unreflected_daemon.app.reflection import brief_pages, load_week

    week = load_week(project, config.sessions, args.sources)
    warn(week.warnings)
    return brief_pages(week)


# Each gives its pages. The first is the default.
_BRIEFS: dict[str, Callable[[str, argparse.Namespace, Config], list[str]]] = {"mood": _mood}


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


def run(args: argparse.Namespace) -> int:
    config = load_config()
    warn(config.warnings)
    pages = _BRIEFS[args.purpose](paths.resolve_project(args.project), args, config)
    if not 1 <= args.page <= len(pages):
        raise UserError(f"--page {args.page}: this brief has {plural(len(pages), 'page')}")
    print(pages[args.page - 1], end="")
    return 0
