"""`unreflected setup`: install our skills and hooks in an agent, or remove them."""

from __future__ import annotations

import argparse
import shutil

from unreflected_daemon.agents.install import set_up
from unreflected_daemon.agents.plan import HOOK, RECALL, Step, Wish
from unreflected_daemon.agents.registry import AGENTS
from unreflected_daemon.cli.output import warn
from unreflected_daemon.daemon.instance import is_running
from unreflected_daemon.support.errors import Notice, UserError
from unreflected_daemon.support.paths import with_tilde
from unreflected_daemon.support.text import inert

_CHANGES = {"add": "added", "update": "updated", "remove": "removed"}
_OTHERS = {"unchanged": "unchanged", "keep": "kept", "skip": "skipped", "fail": "failed"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", choices=AGENTS)
    parser.add_argument(
        "--recall", action="store_true", help="also tell it the known cure when a command fails"
    )
    parser.add_argument("--dry-run", action="store_true", help="say what would change")
    parser.add_argument(
        "--remove",
        action="store_true",
        help="take back all you have not edited; with --recall, only that hook",
    )


def run(args: argparse.Namespace) -> int:
    agent = AGENTS[args.agent]
    if args.recall and not args.remove and not agent.LAYOUT.can_recall:
        raise UserError(
            f"{agent.TITLE} has no hook that can answer a failed command, so --recall cannot work"
            " there. Nothing was changed; run this without it."
        )
    steps = set_up(agent, Wish(args.remove, args.recall), dry_run=args.dry_run)
    for row in dict.fromkeys(_row(s, args.dry_run) for s in steps if s.action != "absent"):
        print(row)
    if failed := [step for step in steps if step.action == "fail"]:
        reasons = "".join(dict.fromkeys(f"{inert(s.path)}: {s.reason}\n" for s in failed))
        raise UserError(f"{reasons}That was left as it is. Put it right, then run this again.")
    print(_closing(args, steps))
    hook_is_new = any(s.label in (HOOK, RECALL) and s.action in ("add", "update") for s in steps)
    if hook_is_new and agent.USER_HOOK_CAVEAT:
        print(agent.USER_HOOK_CAVEAT)
    if not args.remove and not shutil.which("unreflected"):
        warn([Notice("not_on_path", None, "the skills run `unreflected`; put it on your PATH")])
    return 0


def _row(step: Step, dry_run: bool) -> str:
    planned = dry_run and step.action in _CHANGES
    verb = f"would {step.action}" if planned else (_CHANGES | _OTHERS)[step.action]
    reason = f" ({step.reason})" if step.reason and step.action != "fail" else ""
    return inert(f"{verb:{12 if dry_run else 9}}  {step.label:19}  {with_tilde(step.path)}{reason}")


def _closing(args: argparse.Namespace, steps: list[Step]) -> str:
    agent = AGENTS[args.agent].TITLE
    changed = any(step.action in _CHANGES for step in steps)
    if args.dry_run and changed:
        return "Nothing was changed. Run this without --dry-run to do it."
    if args.remove and any(step.action == "keep" for step in steps):
        return f"What was kept is still in {agent}; delete it yourself to be rid of it."
    if args.remove:
        what = " the recall hook" * args.recall
        return f"Removed{what} from {agent}." if changed else f"Nothing to remove from {agent}."
    closing = f"Start a new {agent} session to use them." if changed else "Nothing to change."
    if not is_running():
        closing += "\nThe start hook needs the daemon: start it with `unreflected service install`."
    return closing
