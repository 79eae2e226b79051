"""Picks the fix to propose from a candidate's plans, given what the project already has."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from unreflected_daemon.agents.changes import Fix
from unreflected_daemon.agents.placing import guard_fix, place
from unreflected_daemon.agents.workspace import Document, Mention, Workspace, find_mention
from unreflected_daemon.findings.drafts.plans import Check, Guard, Note, Plan, Procedure
from unreflected_daemon.support.quoting import code
from unreflected_daemon.support.times import day


class Choice(NamedTuple):
    fix: Fix | None
    stronger: Fix | None
    remarks: tuple[str, ...]  # what the project already has, for the root cause
    escalated: bool  # a lighter fix is in place, and the problem happened all the same


def _draft(workspace: Workspace, plan: Plan) -> Fix | None:
    if isinstance(plan, Guard):
        return guard_fix(workspace, plan.name, plan.pattern, plan.message)
    return place(workspace, plan)


def _said(documents: Sequence[Document], note: Note) -> Mention | None:
    found = (find_mention(documents, terms) for terms in ((note.text,), *note.said_by))
    return next(filter(None, found), None)


def _cite(workspace: Workspace, mention: Mention) -> str:
    return f"{code(workspace.shown(mention.document.path))} (line {mention.line})"


def _already_there(workspace: Workspace, plan: Plan, last_seen: float | None) -> str | None:
    if isinstance(plan, Note) and (mention := _said(workspace.instructions, plan)):
        said = f"{_cite(workspace, mention)} already says {code(mention.text.lstrip('-* '))}"
        changed = mention.document.modified
        if changed and last_seen and changed > last_seen:
            return (
                f"{said}. Unless that line is newer than these sessions (the file last changed on"
                f" {day(changed)}), the rule is being ignored."
            )
        return f"{said}, and the rule is being ignored."
    for each in workspace.installed:
        if isinstance(plan, Procedure):
            found = each.kind in ("skill", "command") and each.name == plan.name
        else:
            hook = isinstance(plan, Guard | Check) and each.kind == "hook"
            found = hook and f"/{getattr(plan, 'name', '')}." in each.detail
        if found:
            return f"The {each.kind} for this is now in {code(workspace.shown(each.path))}."
    return None


def _elsewhere(workspace: Workspace, note: Note) -> Iterator[str]:
    if mention := _said(workspace.docs, note):
        yield (
            f"{_cite(workspace, mention)} does say {code(mention.text)}, but the agent does not"
            " load that file when it starts."
        )
    if note.against and (mention := find_mention(workspace.instructions, (f"`{note.against}`",))):
        yield f"{_cite(workspace, mention)} names the form that fails, so correct that line too."


def choose(workspace: Workspace, plans: Sequence[Plan], last_seen: float | None) -> Choice:
    remarks: list[str] = []
    escalated = False
    fixes: list[Fix] = []
    for plan in plans:
        if remark := _already_there(workspace, plan, last_seen):
            remarks.append(remark)
            escalated = escalated or not fixes
        elif fix := _draft(workspace, plan):
            if not fixes and isinstance(plan, Note):
                remarks += _elsewhere(workspace, plan)
            fixes.append(fix)
    first, second = [*fixes, None, None][:2]
    return Choice(first, second, tuple(remarks), escalated)
