"""The dialogue for each proposal: apply, edit, skip or dismiss. Every answer is saved at once."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence

from msgspec.structs import replace

from unreflected_daemon.agents.changes import Fix
from unreflected_daemon.app.offers import Offer
from unreflected_daemon.cli import ask, preview
from unreflected_daemon.cli.screen import screen
from unreflected_daemon.fixes.actions import dismiss
from unreflected_daemon.report.terminal import BOLD, YELLOW
from unreflected_daemon.report.text import render_finding
from unreflected_daemon.report.wording import MOST_ACTIONS
from unreflected_daemon.support.errors import UserError
from unreflected_daemon.support.text import inert, plural


def offer_fixes(offers: Sequence[Offer]) -> None:
    """How `history` ends on a terminal."""
    proposals = [one for one in offers[:MOST_ACTIONS] if _can_be_applied(one)]
    if proposals:
        print()
        if ask.confirm(f"Go through {plural(len(proposals), 'proposed fix', 'proposed fixes')}?"):
            offer(proposals)


def _can_be_applied(proposal: Offer) -> bool:
    fix, project = proposal.fix, proposal.entry.project
    return fix is not None and (fix.user_level or project is None or os.path.isdir(project))


def offer(proposals: Sequence[Offer]) -> bool:
    """Whether the user went through them all."""
    for number, proposal in enumerate(proposals, 1):
        print("\n".join(screen().heading(f"{number} of {len(proposals)}")))
        show_finding(proposal)
        if not _decide(proposal):
            return False
    return True


def show_finding(proposal: Offer) -> None:
    finding, terminal = proposal.finding, screen()
    if finding is None:
        return
    if not proposal.entry.is_lesson:
        width, colour = terminal
        project = proposal.entry.project
        print(render_finding(finding, project=project, drafts=False, width=width, colour=colour))
        return
    preview.say(finding.title, style=BOLD)
    preview.say(f"id {finding.id} · noted in {plural(len(finding.sessions), 'log')}", 3)
    for item in finding.evidence:
        print("   " + terminal.paint(f"{item.session}:{item.line}", ""))
        preview.say(f"> {item.quote}", 5, YELLOW)
    if finding.no_fix_reason:
        preview.say(finding.no_fix_reason, 3)


def show_fix(proposal: Offer, fix: Fix) -> bool:
    """Whether it can be applied; if not, the draft is shown for the user to place."""
    try:
        preview.show_plan(proposal, fix, preview.plan_for(proposal, fix))
    except UserError as error:
        preview.show_drafts(fix, manual_only=False)
        print()
        preview.say(f"This cannot be applied: {error}", style=YELLOW)
        return False
    return True


def _decide(proposal: Offer) -> bool:
    """False if the user quit."""
    fix, name = proposal.fix, proposal.entry.id
    while True:
        options = ["skip", "dismiss", "quit"]
        if fix and not fix.is_manual:
            options[:0] = ["apply", "edit"] if show_fix(proposal, fix) else []
        elif fix:
            preview.say("Only you can make this change. Applying records that you have made it.")
            options.insert(0, "apply")
        if proposal.finding:  # Its opening may have scrolled away.
            preview.say(proposal.finding.title, style=BOLD)
        answer = ask.choose(options, default="skip", at_end="quit")
        try:
            if fix and answer == "edit":
                fix = _edited(fix)
                continue
            if fix and answer == "apply":
                preview.report_applied(name, fix, proposal.apply(fix))
            elif answer == "dismiss":
                dismiss(proposal.entry)
                preview.say(f"Dismissed. `unreflected fix undo {name}` brings it back.")
            return answer != "quit"
        except UserError as error:
            print(inert(str(error)), file=sys.stderr)


def _edited(fix: Fix) -> Fix:
    changes = []
    for change in fix.changes:
        if change.action in ("append", "create", "replace"):
            draft = ask.edit_text(change.draft.rstrip("\n") + "\n", os.path.basename(change.path))
            if not draft.strip():
                raise UserError("the edited draft is empty, so it stays as it was")
            if draft.rstrip("\n") != change.draft.rstrip("\n"):
                change = replace(change, draft=draft)
        changes.append(change)
    return replace(fix, changes=tuple(changes))
