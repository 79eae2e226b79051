"""The options that choose which sessions are read."""

from __future__ import annotations

import argparse
import time

from unreflected_daemon.app.scope import SIZES, ScopeRequest, check


def add_scope_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("scope").add_argument
    add("--scope", choices=SIZES, help="the last 1, 5, 10 or 20 sessions, or all")
    add("--last", type=int, metavar="N", help="the last N sessions")
    add("--since", metavar="WHEN", help="such as 3d, 2w, monday or 2026-03-15")
    add("--until", metavar="WHEN", help="the sessions that `--since WHEN` leaves out")
    add("--about", metavar="TEXT", help="sessions that mention it, and its trend")
    add("--ask", metavar="REQUEST", help='in words: "what went wrong last week?"')


def scope_request(args: argparse.Namespace) -> ScopeRequest:
    """Refuses a bad request before anything is read."""
    request = ScopeRequest(args.scope, args.last, args.since, args.about, args.ask, args.until)
    check(request, time.time())
    return request
