"""`unreflected reflect`: work through a project's backlog, then mark it."""

from __future__ import annotations

import argparse
import math
import os
from collections.abc import Sequence

from unreflected_daemon.app.backlog import MOST_PRESSING, Backlog, load_backlog, mark_covered
from unreflected_daemon.app.offers import Offer
from unreflected_daemon.app.records import Records
from unreflected_daemon.app.scope import ScopeRequest
from unreflected_daemon.backlog.nearby import working_root
from unreflected_daemon.cli import ask, offer, preview
from unreflected_daemon.cli.consult import add_with_option, consult
from unreflected_daemon.cli.log_places import offer_places
from unreflected_daemon.cli.output import is_interactive, print_json, warn
from unreflected_daemon.cli.progress import progress_bar
from unreflected_daemon.cli.screen import screen
from unreflected_daemon.report.document import finding_document
from unreflected_daemon.report.terminal import BOLD, DIM, clip
from unreflected_daemon.support import paths
from unreflected_daemon.support.config import load_config
from unreflected_daemon.support.errors import UserError
from unreflected_daemon.support.text import inert, listing, plural

_MOST_NAMED = 3
_SAVED = "Your answers are saved, and nothing is marked. Run `unreflected reflect` to go on."


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", nargs="?", metavar="PROJECT", help="default: the one you are in")
    parser.add_argument("--json", action="store_true", help="print the evidence; change nothing")
    add_with_option(parser)


def run(args: argparse.Namespace) -> int:
    project, config = working_root(paths.resolve_project(args.project)), load_config()
    if os.path.isfile(project):
        raise UserError(f"{project} is a file; name the project's folder")
    if not args.json and offer_places([project], config):
        config = load_config()
    with progress_bar("Reading sessions") as progress:
        records = Records(config, progress=progress)
        records.history(project)
    if args.reader:
        consult(args, records, ScopeRequest(), ["log", "session"])
    backlog = load_backlog(project, records)
    warnings = records.warnings
    if args.json:
        print_json(_document(backlog), warnings)
        return 0
    warn(warnings)
    place = paths.with_tilde(project)
    proposals = len(backlog.offers)
    if not (backlog.logs or backlog.sessions or proposals):
        if not os.path.isdir(project):
            raise UserError(f"{inert(place)}: does not exist, and no session names it")
        doubt = ", as far as it could be read" if warnings else ""
        preview.say(f"Nothing to reflect on in {place}{doubt}.")
        preview.say(
            "`unreflected-logs` lists the projects below a folder that have logs waiting, and"
            " `unreflected status` all that the daemon watches."
        )
        return 0
    counts = (
        plural(len(backlog.logs), "unreflected log"),
        plural(len(backlog.sessions), "unreviewed session"),
        plural(proposals, "open finding"),
    )
    preview.say(f"{place}: {', '.join(counts)}", style=BOLD)
    if is_interactive():
        _converse(backlog)
    else:
        _print(backlog)
    return 0


def _index(title: str, proposals: Sequence[Offer]) -> None:
    terminal = screen()
    if proposals:
        print("\n".join(terminal.heading(title)))
    for finding in filter(None, (proposal.finding for proposal in proposals)):
        times = f"{len(finding.sessions)}×"
        line = clip(finding.title, terminal.width - len(finding.id) - 7)
        print(f"{terminal.paint(finding.id, DIM)} {times:>4} {line}")


def _open_problems(backlog: Backlog) -> None:
    terminal = screen()
    if backlog.open_problems:
        print("\n".join(terminal.heading("Open problems")))
    for problem in backlog.open_problems:
        item, others = problem.evidence[-1], len(problem.sessions) - 1
        also = f", and {plural(others, 'other log')}" if others else ""
        text = f"{problem.title.partition(': ')[2]} ({item.session}:{item.line}{also})"
        print("\n".join(terminal.prose(text, lead="-", lead_style="")))


def _rest(backlog: Backlog) -> None:
    lessons, open_problems, unread = backlog.rest
    if open_problems:
        preview.say(f"And {plural(open_problems, 'older open problem')}.")
    if lessons:
        print()
        preview.say(
            f"The logs hold {plural(lessons, 'more lesson')}, ranked lower. Each one that you apply"
            " or dismiss makes room for the next, until the logs are marked."
        )
    if unread:
        names = [inert(log.name) for log in unread[:_MOST_NAMED]]
        names += [f"{len(unread) - _MOST_NAMED} more"] * (len(unread) > _MOST_NAMED)
        print()
        preview.say(
            f"No lesson could be read in {listing(names)}, so {plural(len(unread), 'log')} will"
            " stay unreflected. A model reads any wording and language: run `unreflected reflect"
            " --with AGENT`, or give your agent `unreflected brief --for logs`. If there is"
            " nothing to learn, `unreflected mark` them."
        )


def _go_through(backlog: Backlog) -> bool:
    """False if the user quit."""
    if not offer.offer(backlog.pressing):
        return False
    for title, rest in (
        ("Also in the logs", backlog.other_lessons),
        ("Also in the sessions", backlog.other_findings[:MOST_PRESSING]),
    ):
        _index(title, rest)
        question = f"\nGo through {'these' if len(rest) > 1 else 'this one'}?"
        if rest and ask.confirm(question) and not offer.offer(rest):
            return False
    return True


def _converse(backlog: Backlog) -> None:
    try:
        finished = _go_through(backlog)
    except KeyboardInterrupt:
        print(f"\n{_SAVED}", end="", flush=True)
        raise
    if not finished:
        print(_SAVED)
        return
    _open_problems(backlog)
    _rest(backlog)
    logs, sessions = len(backlog.covered), len(backlog.sessions)
    marks = [f"{plural(logs, 'log')} as reflected"] * bool(logs)
    marks += [f"{plural(sessions, 'session')} as reviewed"] * bool(sessions)
    if not marks:
        return
    print()
    if not (backlog.offers or backlog.open_problems):
        print("Nothing new was found in them.")
    if not ask.confirm(f"Mark {listing(marks)}?"):
        preview.say("Nothing was marked. `unreflected mark` can do it later.")
    elif changed := mark_covered(backlog):
        print(f"Marked, except for what changed meanwhile: {inert(listing(changed))}.")
    else:
        print("Marked.")


def _print(backlog: Backlog) -> None:
    for proposal in [*backlog.pressing, *backlog.other_lessons]:
        offer.show(proposal, proposal.fix, proposal.entry.id, math.inf)
    _index("Also in the sessions", backlog.other_findings)
    _open_problems(backlog)
    _rest(backlog)
    print()
    preview.say(
        "There is no terminal to ask on, so nothing was changed. Run `unreflected reflect` in "
        "one, or use `unreflected fix apply ID --yes` and `unreflected mark`."
    )


def _document(backlog: Backlog) -> dict[str, object]:
    return {
        "project": backlog.project,
        "logs": [log.path for log in backlog.logs],
        "sessions": [summary.id for summary in backlog.sessions],
        "findings": [
            {
                **finding_document(one.finding),
                "origin": "logs" if one.entry.is_lesson else "sessions",
            }
            for one in backlog.offers
            if one.finding
        ],
        "open_problems": [finding_document(problem) for problem in backlog.open_problems],
        "more_lessons": backlog.rest.lessons,
        "more_open_problems": backlog.rest.open_problems,
        "unread_logs": [log.path for log in backlog.rest.unread],
        "dropped": [{"title": each.title, "reason": each.reason} for each in backlog.dropped],
    }
