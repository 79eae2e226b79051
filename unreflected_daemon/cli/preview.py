"""What the user sees before a fix is applied: its diff, its warnings and its hook's replay."""

from __future__ import annotations

from collections import Counter

from unreflected_daemon.agents.changes import Fix
from unreflected_daemon.app.offers import Offer
from unreflected_daemon.cli.output import warn
from unreflected_daemon.cli.screen import screen
from unreflected_daemon.fixes.ledger import edits_in_place, load_ledger
from unreflected_daemon.fixes.plan import Plan, Write, diff, plan_fix
from unreflected_daemon.report.terminal import BOLD, CYAN, GREEN, RED, YELLOW, clip
from unreflected_daemon.support.paths import with_tilde
from unreflected_daemon.support.quoting import code
from unreflected_daemon.support.text import inert, listing, plural
from unreflected_daemon.verify.replay import Replay

_EXAMPLES = 3
_DIFF_STYLES = {"+": GREEN, "-": RED, "@": CYAN}


def say(text: str, indent: int = 0, style: str = "") -> None:
    print("\n".join(screen().prose(text, indent, style=style)))


def plan_for(proposal: Offer, fix: Fix) -> Plan:
    return plan_fix(fix, proposal.entry, edits_in_place(load_ledger()))


def show_plan(proposal: Offer, fix: Fix, plan: Plan) -> None:
    paint = screen().paint
    for write in plan.writes:
        print()
        for number, line in enumerate(diff(write)):
            print(paint(line.expandtabs(), BOLD if number < 2 else _DIFF_STYLES.get(line[0], "")))
    for command in fix.untried:
        say(f"untried: no session ran {code(command)} with success.", style=YELLOW)
    if fix.blocks and plan.writes:
        print()
        _show_replay(proposal.replay(fix.blocks))
        if fix != proposal.fix:
            say("That replay is of the hook as it was drafted, without your edits.")
    print(flush=True)
    warn(notice._replace(path=with_tilde(notice.path or "")) for notice in plan.warnings)


def show_drafts(fix: Fix, *, manual_only: bool) -> None:
    for change in fix.changes:
        if change.action == "manual" or not manual_only:
            place = ": ".join(filter(None, (with_tilde(change.path), change.section)))
            print(f"\nTo do by hand, in {inert(place)}")
            print("\n".join(screen().verbatim(change.draft)[:-1]))


def files_of(writes: list[Write]) -> str:
    return inert(listing(list(dict.fromkeys(with_tilde(w.edit.change.path) for w in writes))))


def report_applied(name: str, fix: Fix, writes: list[Write]) -> None:
    if writes:
        print(f"Applied {name} to {files_of(writes)}.")
    elif fix.is_manual:
        print(f"Recorded {name} as made by hand; no file was changed.")
    else:
        print(f"{name} is already in place; no file was changed.")
    say(f"`unreflected fix list` will show if it works; `unreflected fix undo {name}` reverts it.")


def _show_replay(result: Replay) -> None:
    say(f"Replayed over {plural(result.commands, 'past command')}, this hook would have:")
    _show_commands("blocked {} rightly (failed, or were the problem itself)", result.rightly, "")
    wrongly = YELLOW if result.wrongly else ""
    _show_commands("blocked {} wrongly (succeeded)", result.wrongly, wrongly)
    if result.unknown:
        _show_commands("blocked {} with no recorded result", result.unknown, "")
    if result.missed:
        _show_commands("let through {} that met the problem", result.missed, "")


def _show_commands(what: str, commands: Counter[str], style: str) -> None:
    terminal = screen()
    print("  " + terminal.paint(what.format(commands.total()), style))
    for command, count in commands.most_common(_EXAMPLES):
        print(f"    {count:3} × {clip(command, terminal.width - 10)}")
