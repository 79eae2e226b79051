"""`unreflected mood`: write how the past week felt."""

from __future__ import annotations

import argparse
import sys

from unreflected_daemon.cli.model_options import add_model_options, chosen_model, show_prompts
from unreflected_daemon.cli.output import warn
from unreflected_daemon.cli.progress import progress_bar
from unreflected_daemon.cli.source_option import add_source_option
from unreflected_daemon.support import paths
from unreflected_daemon.support.config import load_config
from unreflected_daemon.support.text import inert, plural


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "project", nargs="?", metavar="PROJECT", help="default: the project you are in"
    )
    add_source_option(parser)
    parser.add_argument("--stdout", action="store_true", help="print it, and write no file")
    add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    from unreflected_daemon.app.reflection import refresh_reflection

    config = load_config()
    warn(config.warnings)
    with progress_bar("Reading sessions") as progress:
        reflection = refresh_reflection(
            paths.resolve_project(args.project),
            config._replace(model=chosen_model(args, config)),
            sources=args.sources,
            write=not (args.stdout or args.show_prompt),
            progress=progress,
        )
    warn(reflection.warnings)
    if args.show_prompt:
        show_prompts(reflection.prompts, config.model)
        return 0
    if args.stdout:
        print(reflection.text, end="")
    else:
        told = plural(reflection.sessions, "session") if reflection.sessions else "no sessions"
        how = ", reworded by the model" if reflection.reworded else ""
        place = inert(paths.with_tilde(reflection.path))
        print(f"Wrote {place}: {told} in the last 7 days{how}.")
    if not reflection.sessions:
        print(
            f"No conversation of the last 7 days is in {inert(reflection.origin)}."
            " Run this again after one, or name other sessions with --source.",
            file=sys.stderr,
        )
    return 0
