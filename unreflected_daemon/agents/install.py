"""Carries out a plan. Each file changes in one step, so a killed run is finished by the next."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator

from unreflected_daemon.agents.plan import Step, Wish, plan_setup
from unreflected_daemon.agents.protocol import Agent
from unreflected_daemon.agents.receipt import Receipt, load_receipt, lock_file, save_receipt
from unreflected_daemon.support import files
from unreflected_daemon.support.errors import cause
from unreflected_daemon.support.paths import is_within


def set_up(agent: Agent, wish: Wish, *, dry_run: bool) -> list[Step]:
    """What was done, or would be. A step that fails does not stop the others."""
    if dry_run:
        return plan_setup(agent, load_receipt(), wish)
    with files.locked(lock_file()):
        receipt = load_receipt()
        steps = plan_setup(agent, receipt, wish)
        receipt = _noting(receipt, steps)
        save_receipt(receipt)
        done = _perform_all(steps)
        _prune(receipt, steps)
        shared = {path: keys for path, keys in receipt.shared.items() if os.path.lexists(path)}
        save_receipt(Receipt(list(filter(os.path.lexists, receipt.created)), shared))
    return done


def _missing(path: str) -> Iterator[str]:
    while not os.path.lexists(path) and path != os.path.dirname(path):
        yield path
        path = os.path.dirname(path)


def _noting(receipt: Receipt, steps: list[Step]) -> Receipt:
    created, shared = set(receipt.created), dict(receipt.shared)
    for step in steps:
        if step.action == "add":
            created.update(_missing(os.path.dirname(step.path)))
        if step.shared is not None and step.joins:
            known = shared.get(step.path, [])
            shared[step.path] = known + [list(k) for k in step.shared if list(k) not in known]
        elif step.shared is not None:
            created = (created - {step.path}) | set(_missing(step.path))
            shared[step.path] = [list(keys) for keys in step.shared]
    return Receipt(sorted(created), shared)


def _perform_all(steps: list[Step]) -> list[Step]:
    """A file's last change holds the earlier ones, so only that is written."""
    changes = [step for step in steps if step.action in ("add", "update", "remove")]
    last = {step.path: step for step in (*steps, *changes)}
    done = {path: _perform(step) for path, step in last.items()}
    return [
        step._replace(action="fail", reason=done[step.path].reason)
        if step in changes and done[step.path].action == "fail"
        else step
        for step in steps
    ]


def _perform(step: Step) -> Step:
    if step.data is None:  # a write sweeps for itself
        files.remove_leftovers(step.path)
    try:
        if step.data is not None:
            os.makedirs(os.path.dirname(step.path), exist_ok=True)
            files.write_atomic(step.path, step.data)
        elif step.action == "remove":
            os.unlink(step.path)
    except OSError as error:
        return step._replace(action="fail", reason=cause(error))
    return step


def _prune(receipt: Receipt, steps: list[Step]) -> None:
    """Delete the folders that we made, where they are now empty."""
    for folder in sorted(receipt.created, reverse=True):
        if any(is_within(step.path, folder) for step in steps):
            with contextlib.suppress(OSError):
                os.rmdir(folder)
