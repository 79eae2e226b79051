"""The dialogue for each proposal: apply, edit, skip or dismiss. Every answer is saved at once."""

from __future__ import annotations

import math
import os
import sys
from collections.abc import Sequence

from msgspec.structs import replace

from unreflected_daemon.agents.changes import Fix
from unreflected_daemon.app.offers import Offer
from unreflected_daemon.cli import ask, preview
from unreflected_daemon.cli.screen import height, page, screen
from unreflected_daemon.fixes.actions import dismiss
from unreflected_daemon.report import glance, outline, text, wording
from unreflected_daemon.report.terminal import DIM, YELLOW
from unreflected_daemon.support.errors import UserError
from unreflected_daemon.support.text import inert, plural

_AROUND = 3  # rows: the heading, and the question with the blank line before it


def offer_fixes(offers: Sequence[Offer]) -> bool:
    """How `history` ends on a terminal. Whether the user took it up."""
    proposals = list(filter(_can_be_applied, offers))
    question = f"Go through {plural(len(proposals), 'proposed fix', 'proposed fixes')}?"
    if accepted := bool(proposals) and ask.confirm(question):
        offer(proposals)
    return accepted


def _can_be_applied(proposal: Offer) -> bool:
    fix, project = proposal.fix, proposal.entry.project
    return fix is not None and (fix.user_level or project is None or os.path.isdir(project))


def offer(proposals: Sequence[Offer]) -> bool:
    """Whether the user went through them all."""
    return all(
        _decide(proposal, f"{number} of {len(proposals)}")
        for number, proposal in enumerate(proposals, 1)
    )


def _card(proposal: Offer, rows: float) -> list[str]:
    if (finding := proposal.finding) is None:
        return []
    if rows == math.inf:  # its drafts are left to the diff
        blocks = outline.of_finding(finding, proposal.entry.project)
        return text.render((b for b in blocks if b.kind != "verbatim"), screen()).splitlines()
    count = f"{'noted ' * proposal.entry.is_lesson}in {wording.share(finding, None)}"
    return glance.card(finding, count, screen(), rows)


def show(proposal: Offer, fix: Fix | None, heading: str, rows: float) -> tuple[bool, list[str]]:
    """The finding and its diff, within `rows`.

    Returns whether the fix can be applied, and the lines of the diff for which there was no room.
    """
    terminal = screen()
    print("\n".join(terminal.heading(heading)))
    try:
        plan = fix and preview.plan_for(proposal, fix)
    except UserError as error:
        print("\n".join(_card(proposal, rows if rows == math.inf else 0)))
        if fix:
            preview.show_drafts(fix, manual_only=False)
        print()
        preview.say(f"This cannot be applied: {error}", style=YELLOW)
        return False, []
    lines = preview.plan_lines(proposal, fix, plan) if fix and plan else []
    rows -= _AROUND + sum(terminal.rows(f"warning: {w}") for w in (plan.warnings if plan else ()))
    if fix and plan and len(_card(proposal, 0)) + sum(map(terminal.rows, lines)) > rows:
        lines = preview.plan_lines(proposal, fix, plan, context=False)
    card, cut = _card(proposal, rows - sum(map(terminal.rows, lines))), list[str]()
    while lines and len(card) + sum(map(terminal.rows, lines)) + bool(cut) > rows:
        cut.insert(0, lines.pop())
    print("\n".join([*card, *lines]))
    if cut:
        print(terminal.paint(f"… {plural(len(cut), 'more line')}, shown before it is applied", DIM))
    if fix and plan:
        preview.show_drafts(fix, manual_only=True)
        preview.warn_of(plan)
    return fix is not None, cut


def _decide(proposal: Offer, heading: str) -> bool:
    """False if the user quit."""
    fix, name = proposal.fix, proposal.entry.id
    while True:
        applies, unseen = show(proposal, fix, heading, height())
        options = ["apply", "edit"] if applies else []
        if fix and fix.is_manual:
            preview.say("Only you can make this change. Applying records that you have made it.")
            options = ["apply"]
        answer = ask.choose([*options, "more", "skip", "dismiss", "quit"], "skip", at_end="quit")
        try:
            if answer == "more" and proposal.finding:
                page(
                    text.render(
                        outline.of_finding(proposal.finding, proposal.entry.project), screen()
                    )
                )
                ask.pause()
            elif fix and answer == "edit":
                fix = _edited(fix)
            elif fix and answer == "apply":
                print("\n".join(unseen), end="\n\n" * bool(unseen))
                if not unseen or ask.confirm("Apply?"):
                    preview.report_applied(name, fix, proposal.apply(fix))
                    return True
            else:
                if answer == "dismiss":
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
