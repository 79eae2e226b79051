"""`unreflected doctor`: check the set-up, and name the remedy for each problem."""

from __future__ import annotations

import argparse
import functools
from collections.abc import Callable, Iterable

from unreflected_daemon.cli.log_places import offer_places_below_roots
from unreflected_daemon.daemon import checks, setup_checks, store_checks
from unreflected_daemon.support import paths
from unreflected_daemon.support.text import inert, plural

Check = Callable[[], Iterable[checks.Result]]
_MARKS = {"ok": "✓", "note": "!", "problem": "✗"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--notify", action="store_true", help="also send a test notification")
    parser.epilog = "Exit status: 1 if there is a problem (✗), else 0."


def _checks(args: argparse.Namespace) -> list[Check]:
    return [
        checks.settings,
        checks.own_folders,
        checks.roots,
        store_checks.agents,
        store_checks.digests,
        store_checks.ledger,
        store_checks.proposals,
        setup_checks.installed,
        checks.service,
        checks.daemon,
        functools.partial(checks.notifications, send=args.notify),
    ]


def run(args: argparse.Namespace) -> int:
    problems = notes = 0
    for check in _checks(args):
        for result in check():
            problems += result.level == "problem"
            notes += result.level == "note"
            print(_MARKS[result.level], inert(result.text), flush=True)
            if result.remedy:
                print(f"  → {inert(result.remedy)}")
    offer_places_below_roots(checks.usable_config(), paths.resolve_project(None))
    see = f" See the {plural(notes, 'note')} (!) above." if notes else ""
    print(f"\n{plural(problems, 'problem') if problems else 'No problems'} found.{see}")
    return 1 if problems else 0
