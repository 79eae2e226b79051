"""`doctor`'s check of what `setup` put in the agents, whose hooks fail without a word."""

from __future__ import annotations

from collections.abc import Iterator

from unreflected_daemon.agents.plan import Wish, plan_setup
from unreflected_daemon.agents.receipt import load_receipt
from unreflected_daemon.agents.registry import AGENTS
from unreflected_daemon.daemon.checks import Result
from unreflected_daemon.support.errors import UserError
from unreflected_daemon.support.paths import with_tilde
from unreflected_daemon.support.text import listing


def installed() -> Iterator[Result]:
    """Agents that were never set up are passed over."""
    try:
        receipt = load_receipt()
    except UserError as error:
        yield Result("note", "What `setup` installed cannot be checked", str(error))
        return
    for name, agent in AGENTS.items():
        steps = plan_setup(agent, receipt, Wish())
        ours = [step for step in steps if step.action in ("unchanged", "keep", "update")]
        if not ours:
            continue
        again = f"run `unreflected setup {name}`"
        unreadable = {step.path: step.reason for step in steps if step.action == "fail"}
        for path, reason in unreadable.items():
            text = f"{agent.TITLE}: {with_tilde(path)}: {reason}"
            yield Result("note", text, f"put it right, then {again}")
        behind = dict.fromkeys(step.label for step in steps if step.action in ("add", "update"))
        if behind:
            text = f"{agent.TITLE}: missing, or from another installation: {listing(list(behind))}"
            yield Result("note", text, again)
        elif not unreadable:
            edited = {step.label for step in ours if step.action == "keep"}
            labels = [
                label + " (edited, so not checked)" * (label in edited)
                for label in dict.fromkeys(step.label for step in ours)
            ]
            yield Result("ok", f"{agent.TITLE} has {listing(labels)}")
