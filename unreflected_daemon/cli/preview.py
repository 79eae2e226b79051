"""What the user sees before a fix is applied: its diff, its warnings and its hook's replay."""

from __future__ import annotations

from collections.abc import Iterator

from unreflected_daemon.agents.changes import Fix
from unreflected_daemon.app.offers import Offer
from unreflected_daemon.cli.output import warn
from unreflected_daemon.cli.screen import screen
from unreflected_daemon.fixes.ledger import edits_in_place, load_ledger
from unreflected_daemon.fixes.plan import Plan, Write, diff, plan_fix
from unreflected_daemon.report.terminal import BOLD, CYAN, GREEN, RED, YELLOW, Terminal, cells, clip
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


def plan_lines(proposal: Offer, fix: Fix, plan: Plan, *, context: bool = True) -> list[str]:
    """Without `context`, the diff has only the lines that change."""
    terminal, lines = screen(), []
    for write in plan.writes:
        lines.append("")
        for number, line in enumerate(diff(write)):
            text = line.expandtabs()
            if line[0] in " @" and not context:
                continue
            if line[0] == " " and cells(text) > terminal.width:  # it is only there to show where
                text = " " + clip(text, terminal.width - 1)
            lines.append(
                terminal.paint(text, BOLD if number < 2 else _DIFF_STYLES.get(line[0], ""))
            )
    for command in fix.untried:
        lines += terminal.prose(
            f"untried: no session ran {code(command)} with success.", style=YELLOW
        )
    if fix.blocks and plan.writes:
        lines += ["", *_replay(proposal.replay(fix.blocks), terminal)]
        if fix != proposal.fix:
            lines += terminal.prose("That replay is of the hook as drafted, without your edits.")
    return lines


def warn_of(plan: Plan) -> None:
    print(flush=True)
    warn(notice._replace(path=with_tilde(notice.path or "")) for notice in plan.warnings)


def show_plan(proposal: Offer, fix: Fix, plan: Plan) -> None:
    for line in plan_lines(proposal, fix, plan):
        print(line)
    warn_of(plan)


def show_drafts(fix: Fix, *, manual_only: bool) -> None:
    for change in fix.changes:
        if change.action == "manual" or not manual_only:
            place = ": ".join(filter(None, (with_tilde(change.path), change.section)))
            print(f"\nTo do by hand, in {inert(place)}")
            print("\n".join(screen().verbatim(change.draft)[:-1]))


def files_of(writes: list[Write]) -> str:
    return inert(listing(list(dict.fromkeys(with_tilde(w.edit.change.path) for w in writes))))


def report_applied(name: str, fix: Fix, writes: list[Write], *, is_judged: bool = True) -> None:
    if writes:
        print(f"Applied {name} to {files_of(writes)}.")
    elif fix.is_manual:
        print(f"Recorded {name} as made by hand; no file was changed.")
    else:
        print(f"{name} is already in place; no file was changed.")
    verdict = "`unreflected fix list` will show if it works; " * is_judged
    say(f"{verdict}`unreflected fix undo {name}` reverts it.")


def _replay(result: Replay, terminal: Terminal) -> Iterator[str]:
    count = plural(result.commands, "past command")
    yield from terminal.prose(f"Replayed over {count}, this hook would have:")
    for what, commands, is_always_told, style in (
        ("blocked {} rightly (failed, or were the problem itself)", result.rightly, True, ""),
        ("blocked {} wrongly (succeeded)", result.wrongly, True, YELLOW * bool(result.wrongly)),
        ("blocked {} with no recorded result", result.unknown, False, ""),
        ("let through {} that met the problem", result.missed, False, ""),
    ):
        if commands or is_always_told:
            yield "  " + terminal.paint(what.format(commands.total()), style)
        for command, times in commands.most_common(_EXAMPLES):
            yield f"    {times:3} × {clip(command, terminal.width - 10)}"
