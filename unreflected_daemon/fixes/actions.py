"""Apply, undo and dismiss.

Each holds the ledger's lock, records what it is about to do, replaces whole files one at a time,
and then records that it is done. Wherever it is killed, either action can be run on what is left.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Sequence

from msgspec.structs import replace

from unreflected_daemon.agents.changes import Fix
from unreflected_daemon.fixes import checkouts, edits
from unreflected_daemon.fixes.ledger import edits_in_place, open_ledger
from unreflected_daemon.fixes.model import Attempt, Edit, Entry
from unreflected_daemon.fixes.plan import Write, about, plan_fix
from unreflected_daemon.fixes.presence import copies, is_gone, made, tree_of
from unreflected_daemon.fixes.repairs import is_repair
from unreflected_daemon.support import files, paths
from unreflected_daemon.support.errors import UserError
from unreflected_daemon.verify.verdict import Tally

_EXECUTABLE = 0o755


def apply_fix(entry: Entry, fix: Fix, before: Tally, now: float) -> list[Write]:
    """Put the fix in place, or what is missing of it. Returns what had to be written."""
    with open_ledger() as ledger:
        current, tree = ledger.current(entry), tree_of(fix, entry)
        earlier = list(current.attempts)
        if len(earlier) > len(entry.attempts) and earlier[-1].fix != fix:
            return []  # another run has fixed this problem since `entry` was read
        last = _continued(current, fix, tree)
        if last or is_gone(current):
            del earlier[-1:]
        known = edits_in_place(ledger.entries) + list(last.edits if last else ())
        plan = plan_fix(fix, entry, known)
        attempt = Attempt(fix=fix, applied_at=now, before=before, edits=(*plan.edits,), tree=tree)
        if last and (last.fix != fix or not plan.writes):  # it has been at work all along
            attempt = replace(attempt, applied_at=last.applied_at, before=last.before)
        entry = _identified(entry)
        done = replace(
            entry, state="applied", attempts=(*earlier, attempt), undone=None, undone_at=None
        )
        if plan.writes:
            ledger.save(replace(done, attempts=(*earlier, replace(attempt, unfinished="apply"))))
        _carry_out(plan.writes, attempt.edits, entry)
        ledger.save(done)
        return plan.writes


def _continued(entry: Entry, fix: Fix, tree: str | None) -> Attempt | None:
    """The newest attempt as it stands in that checkout, if this is the same fix or its repair."""
    found = copies(entry, tree)[-1:] if entry.attempts else []
    return next((each for each in found if each.fix == fix or is_repair(fix, each.fix)), None)


def _identified(entry: Entry) -> Entry:
    found = checkouts.identity(entry.project) if entry.project else None
    return replace(entry, repository=found or entry.repository)


def undo_fix(entry: Entry, now: float, here: str | None = None) -> tuple[Entry, list[Write]]:
    """Take back the newest fix of this problem, or else its dismissal; all of it or nothing.

    It goes from the checkout in which it was applied, and from `here` if that is another one.
    """
    with open_ledger() as ledger:
        current = ledger.current(entry)
        if len(current.attempts) < len(entry.attempts):
            return current, []  # another run has just undone it
        if not current.attempts:
            current = replace(current, state="undone")
            ledger.save(current)
            return current, []
        *earlier, attempt = current.attempts
        others = edits_in_place([one for one in ledger.entries if one is not current])
        others += [edit for one in earlier for edit in one.edits]
        own = _edits_to_undo(current, here)
        writes = _reversal(entry, own, others)
        ledger.save(replace(current, attempts=(*earlier, replace(attempt, unfinished="undo"))))
        _carry_out(writes, own, entry)
        for edit in reversed(own):
            for folder in edit.own_folders:
                with contextlib.suppress(OSError):  # it holds something else
                    os.rmdir(folder)
        current = replace(
            current,
            state="applied" if earlier else "undone",
            attempts=tuple(earlier),
            undone=replace(attempt, unfinished=None, edits=()),
            undone_at=now,
        )
        ledger.save(current)
        return current, writes


def dismiss(entry: Entry) -> Entry:
    """Stop offering this problem. A fix that is in place stays, and can still be undone."""
    with open_ledger() as ledger:
        current = replace(_identified(ledger.current(entry)), state="dismissed")
        ledger.save(current)
        return current


def _edits_to_undo(entry: Entry, here: str | None) -> list[Edit]:
    if not (found := copies(entry, here)):
        raise UserError(
            f"{paths.with_tilde(entry.project or '')}: the project is no longer there; "
            "put it back, or run this where it is now"
        )
    reached = [found[0], *(each for each in found[1:] if any(made(each)))]
    return [edit for attempt in reached for edit in attempt.edits]


def _reversal(entry: Entry, own: Sequence[Edit], others: Sequence[Edit]) -> list[Write]:
    advice = (
        f", then run `unreflected fix undo {entry.id}` again. Nothing was changed. "
        f"To keep your version, run `unreflected fix dismiss {entry.id}`."
    )
    writes = []
    contents: dict[str, bytes | None] = {}
    for edit in reversed(own):
        target = edit.target
        beside = [other for other in others if other.target == target]
        if any(edits.same_change(other, target, edit.change) for other in beside):
            continue  # another fix relies on it
        with about(target):
            old = contents[target] if target in contents else edits.read(target)
        with about(target, advice):
            new = contents[target] = edits.restored(old, edit, beside)
            if new != old and os.path.realpath(target) != target:
                raise ValueError("now lies behind a symbolic link; remove the fix yourself")
        if new != old:
            writes.append(Write(edit, old, new))
    return writes


def _carry_out(writes: list[Write], own: Sequence[Edit], entry: Entry) -> None:
    written = {edit.target for edit, _, new in writes if new is not None}  # these sweep themselves
    for target in {edit.target for edit in own} - written:
        files.remove_leftovers(target)
    advice = (
        f". Once that is put right, `unreflected fix apply {entry.id}` completes the fix, "
        f"and `unreflected fix undo {entry.id}` removes it."
    )
    for edit, old, new in writes:
        with about(edit.target, advice):
            if edits.read(edit.target) != old:
                raise ValueError("was changed by another program just now")
            if new is None:
                os.unlink(edit.target)
                continue
            os.makedirs(os.path.dirname(edit.target), exist_ok=True)
            script = edit.change.executable and old is None
            files.write_atomic(edit.target, new, mode=_EXECUTABLE if script else None)
