"""`unreflected rules`: audit the instructions that the agents are given."""

from __future__ import annotations

import argparse

from unreflected_daemon.app.records import Records
from unreflected_daemon.app.rules import audit_rules
from unreflected_daemon.cli.output import print_json, warn
from unreflected_daemon.cli.progress import progress_bar
from unreflected_daemon.cli.screen import screen
from unreflected_daemon.cli.source_option import add_source_option
from unreflected_daemon.report import rules as view
from unreflected_daemon.report.wording import Origin
from unreflected_daemon.support import paths
from unreflected_daemon.support.config import load_config
from unreflected_daemon.support.errors import UserError

_MANY = 5000  # rules; indenting that much JSON takes as long as the audit


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", nargs="?", metavar="PROJECT", help="default: the one you are in")
    add_source_option(parser)
    parser.add_argument("--json", action="store_true", help="print every instruction, as JSON")


def run(args: argparse.Namespace) -> int:
    project = paths.resolve_project(args.project)
    with progress_bar("Reading sessions") as progress:
        records = Records(load_config(), progress=progress)
        (part,) = records.history(project, args.sources)[1]
    if not part.workspace.exists:
        raise UserError(f"{paths.with_tilde(project)}: no such folder, so it has no instructions")
    audit = audit_rules(part, records)
    if args.json:
        print_json(view.document(audit), records.warnings, 2 if len(audit.rules) < _MANY else None)
    else:
        warn(records.warnings)
        print(view.render(audit, screen(), Origin(paths.resolve_project(None), args.sources)))
    return 0
