"""`unreflected recall COMMAND`: what cured this failure before, given its output on stdin."""

from __future__ import annotations

import argparse
import os
import sys

from unreflected_daemon.cli.output import print_json, warn
from unreflected_daemon.recall import table
from unreflected_daemon.recall.lookup import look_up
from unreflected_daemon.recall.signs import ENDS
from unreflected_daemon.support import files, paths
from unreflected_daemon.support.errors import Notice


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("command", metavar="COMMAND", help="the command that failed, in quotes")
    parser.add_argument("--project", help="the project (default: the one you are in)")
    parser.add_argument("--json", action="store_true", help="print JSON")


def _output() -> str:
    """Both ends of it, however much there is."""
    if sys.stdin is None or sys.stdin.isatty():
        return ""
    opening, ending = sys.stdin.buffer.read(ENDS), b""
    while chunk := sys.stdin.buffer.read(ENDS):
        ending = (ending + chunk)[-ENDS:]
    return files.decode(opening + ending, "replace")


def run(args: argparse.Namespace) -> int:
    root, here = os.path.realpath(paths.resolve_project(args.project)), os.getcwd()
    output, hints, warnings = _output(), [], []
    try:
        found = look_up(args.command, output, here if paths.is_within(here, root) else root, root)
        hints = [
            {"id": h.id, "try": h.command, "text": h.text, "sessions": h.remedy["sessions"]}
            for h in found
        ]
    except Exception:  # `unreflected doctor` names the file, and a pipeline must go on
        warnings.append(Notice("recall_failed", None, "a file is unusable; `doctor` says which"))
    if args.json:
        print_json({"hints": hints}, warnings)
        return 0
    if sys.stderr.isatty() and not table.exists(table.project_of(root)):
        warnings.append(Notice("no_cures", None, "no cures are stored; run `unreflected history`"))
    warn(warnings)
    for hint in hints:
        print(hint["text"])
    return 0
