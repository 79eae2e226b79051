"""`unreflected forget PROJECT`."""

from __future__ import annotations

import argparse
import os

from unreflected_daemon.cli.output import warn
from unreflected_daemon.support import paths
from unreflected_daemon.support.text import inert, plural


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", help="the project's folder")
    parser.add_argument("--undo", action="store_true", help="let its sessions be read again")


def run(args: argparse.Namespace) -> int:
    from unreflected_daemon.app.proposals import forget_proposals
    from unreflected_daemon.sessions import forgetting

    project = paths.absolute(args.project)
    shown = inert(paths.with_tilde(project))
    if not args.undo:
        count, warnings = forgetting.forget(project)
        warn(warnings)
        forget_proposals(project)
        print(f"Deleted {plural(count, 'stored session')} of {shown}. No more will be read.")
        if not count and not os.path.isdir(project):
            print("No such folder exists, and no stored session names it: check its spelling.")
        print("The agents' own transcripts are untouched. To read them again, repeat with --undo.")
    elif forgetting.readmit(project):
        print(f"The sessions of {shown} will be read again, as far as the agents still have them.")
    else:
        print(f"{shown} was not forgotten, so there is nothing to undo.")
    return 0
