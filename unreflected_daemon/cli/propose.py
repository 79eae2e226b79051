"""`unreflected propose`: check a model's proposals, and store the accepted ones as findings."""

from __future__ import annotations

import argparse
import shlex

from unreflected_daemon.advice.answer import parse
from unreflected_daemon.app.proposing import Ruling, take_answer
from unreflected_daemon.app.reading import Subject, printed_reading
from unreflected_daemon.app.records import Records
from unreflected_daemon.cli.given import read_given
from unreflected_daemon.cli.output import print_json, warn
from unreflected_daemon.cli.source_option import add_source_option
from unreflected_daemon.support.config import load_config
from unreflected_daemon.support.text import inert, plural


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="the answer to a `brief`; - reads stdin")
    parser.add_argument("--project", help="the project (default: the one you are in)")
    add_source_option(parser)
    parser.add_argument("-n", "--dry-run", action="store_true", help="check, and store nothing")
    parser.add_argument("--json", action="store_true", help="print JSON")


def _document(outcome: Ruling) -> dict[str, object]:
    return {
        "accepted": [
            {"id": one.id, "title": one.title, "sessions": one.sessions, "untried": one.untried}
            for one in outcome.accepted
        ],
        "rejected": [
            {"title": one.title, "reasons": [reason._asdict() for reason in one.reasons]}
            for one in outcome.rejected
        ],
    }


def _lines(outcome: Ruling) -> list[str]:
    lines = []
    for one in outcome.accepted:
        label = "recurring" if len(one.sessions) > 1 else "isolated"
        lines.append(
            f"Accepted {one.id} ({label}, {plural(len(one.sessions), one.unit)}): {one.title}"
        )
        lines += [f"  untried: no session ran `{command}` with success" for command in one.untried]
    for each in outcome.rejected:
        lines.append(f"Rejected: {each.title}")
        lines += [f"  {reason.code}: {reason.message}" for reason in each.reasons]
    return lines or ["Nothing was proposed."]


def run(args: argparse.Namespace) -> int:
    answer, records = read_given(args.file, parse), Records(load_config())
    subject = Subject(args.project, args.sources, records)
    outcome = take_answer(answer, subject, printed_reading(subject), dry_run=args.dry_run)
    if args.json:
        print_json(_document(outcome), records.warnings)
        return int(bool(outcome.rejected))
    warn(records.warnings)
    print("\n".join(map(inert, _lines(outcome))))
    if args.dry_run:
        print("Dry run: nothing was stored.")
    elif outcome.accepted:
        words = ["--project", subject.folder] * bool(args.project or args.sources)
        words += [word for source in args.sources for word in ("--source", source)]
        command = shlex.join(["unreflected", "fix", "apply", "ID", "--dry-run", *words])
        print(f"To see a fix as a diff: {inert(command)}")
    return int(bool(outcome.rejected))
