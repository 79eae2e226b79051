"""`unreflected fix`: apply, undo, dismiss or list fixes."""

from __future__ import annotations

import argparse
import os
import time

from unreflected_daemon.app.findings import settled
from unreflected_daemon.app.hint_worth import hint_statuses
from unreflected_daemon.app.lookup import Lookup, has_stronger_fix
from unreflected_daemon.app.offers import Offer
from unreflected_daemon.app.records import Records
from unreflected_daemon.app.verdicts import FixStatus, fix_verdicts
from unreflected_daemon.cli import ask, preview
from unreflected_daemon.cli.hint_list import hint_document, print_hints
from unreflected_daemon.cli.output import is_interactive, print_json, warn
from unreflected_daemon.cli.screen import screen
from unreflected_daemon.cli.source_option import add_source_option
from unreflected_daemon.fixes import actions, repairs
from unreflected_daemon.report.terminal import BOLD, DIM, GREEN, RED, clip
from unreflected_daemon.support import paths
from unreflected_daemon.support.config import load_config
from unreflected_daemon.support.errors import UserError
from unreflected_daemon.support.text import inert
from unreflected_daemon.support.times import day, iso
from unreflected_daemon.verify.verdict import RULE

_VERDICT_STYLES = {"working": GREEN, "not_working": RED, "too_early": ""}


def configure(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    for name, action, summary in (
        ("list", _list, "show each fix, and whether it is working"),
        ("apply", _apply, "show a finding's fix as a diff, ask, and apply it"),
        ("undo", _undo, "take back a fix, or a dismissal"),
        ("dismiss", _dismiss, "never offer a finding again"),
    ):
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        command.set_defaults(action=action, sources=(), all=False)
        add = command.add_argument
        if name != "list":
            add("ids", nargs="+", metavar="ID", help="as `history` or `reflect` printed it")
        add("--project", help="the project (default: the one you are in)")
        if name == "list":
            add("--all", action="store_true", help="the fixes of every project")
            add("--json", action="store_true", help="print JSON")
        if name in ("apply", "dismiss"):
            add_source_option(command)
        if name == "apply":
            add("--all", action="store_true", help="a finding that `history --all` printed")
            add("-y", "--yes", action="store_true", help="do not ask")
            add("-n", "--dry-run", action="store_true", help="show the diff and change nothing")


def run(args: argparse.Namespace) -> int:
    if args.all and args.project:
        raise UserError("pass either --all or --project, not both")
    args.action(args)
    return 0


def _project(args: argparse.Namespace) -> str | None:
    """As for `history`, so that an id is looked for where it was printed."""
    everywhere = args.all or (args.sources and args.project is None)
    return None if everywhere else paths.resolve_project(args.project)


def _lookup(args: argparse.Namespace) -> Lookup:
    config = load_config()
    warn(config.warnings)
    return Lookup(_project(args), args.sources, Records(config), pinned=args.project is not None)


def _ids(args: argparse.Namespace) -> list[str]:
    return list(dict.fromkeys(name.strip().lower() for name in args.ids))


def _apply(args: argparse.Namespace) -> None:
    lookup = _lookup(args)
    proposals = [lookup.to_apply(name) for name in _ids(args)]
    for proposal in proposals:
        if proposal.fix is None:
            reason = proposal.finding and proposal.finding.no_fix_reason
            raise UserError(f"{proposal.entry.id} has no fix to apply. {reason or ''}".rstrip())
        preview.plan_for(proposal, proposal.fix)  # a refusal stops the run before any is applied
    for number, proposal in enumerate(proposals):
        print(end="\n" * bool(number))
        _apply_one(proposal, args)


def _apply_one(proposal: Offer, args: argparse.Namespace) -> None:
    fix, name = proposal.fix, proposal.entry.id
    assert fix is not None
    plan = preview.plan_for(proposal, fix)
    preview.say(f"{name}: {proposal.entry.title}", style=BOLD)
    if proposal.entry.attempts and proposal.finding and proposal.finding.adjustment:
        preview.say(proposal.finding.adjustment)
    preview.show_drafts(fix, manual_only=True)
    preview.show_plan(proposal, fix, plan)
    if args.dry_run:
        print("Dry run: nothing was changed.")
        return
    recorded = proposal.finding is None and proposal.entry.attempts
    if not args.yes and (plan.writes or not recorded):
        if not is_interactive():
            raise UserError("nothing was changed: there is no terminal to ask on, so pass --yes")
        if not ask.confirm("Have you made this change?" if fix.is_manual else "Apply?"):
            print("Nothing was changed.")
            return
    preview.report_applied(name, fix, proposal.apply(fix), is_judged=proposal.entry.has_problem)


def _undo(args: argparse.Namespace) -> None:
    lookup = _lookup(args)
    for entry in [lookup.to_undo(name) for name in _ids(args)]:
        now, writes = actions.undo_fix(entry, time.time(), _project(args))
        if writes:
            restores = any(write.edit.change.action in ("replace", "remove") for write in writes)
            done = f"Undid {entry.id} in" if restores else f"Removed {entry.id} from"
            print(f"{done} {preview.files_of(writes)}.")
        elif entry.attempts:
            print(f"Undid {entry.id}. Nothing of it was found to remove, so no file was changed.")
        elif entry.state == "dismissed":
            print(f"{entry.id} is no longer dismissed.")
        else:
            print(f"{entry.id} is already undone.")
        if now.attempts:
            preview.say(f"Its earlier {now.attempts[-1].fix.artifact} fix stays; undo that next.")


def _dismiss(args: argparse.Namespace) -> None:
    lookup = _lookup(args)
    for entry in [lookup.to_dismiss(name) for name in _ids(args)]:
        stays = actions.dismiss(entry).attempts
        preview.say(f"Dismissed {entry.id}: {entry.title}")
        undo = f"`unreflected fix undo {entry.id}`"
        preview.say(f"Its fix stays; {undo} removes it." if stays else f"{undo} brings it back.")


def _list(args: argparse.Namespace) -> None:
    records, project = Records(load_config()), _project(args)
    statuses, hints = fix_verdicts(project, records), hint_statuses(project, records)
    if args.json:
        fixes = list(map(_document, statuses))
        print_json({"fixes": fixes, "hints": list(map(hint_document, hints))}, records.warnings)
        return
    warn(records.warnings)
    if not statuses:
        place = f" in {paths.with_tilde(project)}; `--all` covers every project" if project else ""
        preview.say(f"No fixes yet{place}. `unreflected reflect` proposes some.")
    for number, status in enumerate(statuses):
        print(end="\n" * bool(number))
        _print_status(status, project, records)
    if any(s.verdict and s.verdict.name == "too_early" and s.entry.attempts for s in statuses):
        print()
        preview.say(RULE, style=DIM)
    print_hints(hints)


def _print_status(status: FixStatus, project: str | None, records: Records) -> None:
    entry, attempt, verdict, _ = status
    terminal, indent = screen(), len(entry.id) + 2
    print(f"{terminal.paint(entry.id, BOLD)}  {clip(entry.title, terminal.width - indent)}")
    shown = [
        os.path.relpath(path, project)
        if project and paths.is_within(path, project)
        else paths.with_tilde(path)
        for path in status.paths
    ]
    when = (
        f"{entry.state} {day(attempt.applied_at)}" if attempt and entry.state == "applied" else ""
    )
    where = [paths.with_tilde(entry.project)] if entry.project and not (project or shown) else []
    print(" " * indent + inert(" · ".join([when or entry.state, *shown, *where])))
    if attempt and attempt.unfinished:
        preview.say(settled(entry) or "", indent, RED)
    elif entry.attempts and not status.in_place:
        again = f"`unreflected fix apply {entry.id}` puts it back."
        preview.say(f"not in place: it is no longer in its files. {again}", indent, RED)
    elif verdict and entry.state == "applied":
        name = verdict.name.replace("_", " ")
        said = "; ".join(filter(None, (verdict.counts, verdict.missing)))
        preview.say(f"{name}: {said}", indent, _VERDICT_STYLES[verdict.name])
        if verdict.name == "not_working" and has_stronger_fix(entry, records, project):
            preview.say(f"`unreflected fix apply {entry.id}` offers a stronger fix.", indent)
    if repairs.repaired(entry, project):
        preview.say(repairs.offer(entry), indent, RED)


def _document(status: FixStatus) -> dict[str, object]:
    entry, attempt, verdict, _ = status
    counts = {"before": verdict and verdict.before, "after": verdict and verdict.after}
    return {
        "id": entry.id,
        "title": entry.title,
        "project": entry.project,
        "state": entry.state,
        "artifact": attempt and attempt.fix.artifact,
        "applied_at": attempt and iso(attempt.applied_at),
        "interrupted": attempt and attempt.unfinished,
        "in_place": status.in_place,
        "paths": status.paths,
        "verdict": verdict and verdict.name,
        "missing": verdict and verdict.missing,
        "unit": verdict and verdict.unit,
        **{key: one and {"hit": one.hit, "exposed": one.exposed} for key, one in counts.items()},
    }
