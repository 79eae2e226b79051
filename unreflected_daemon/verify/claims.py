"""A model's fix as drafts for the gate. What it may not ask for is refused, and never repaired."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence

from unreflected_daemon.advice.answer import Amendment, Claim, Hook, Remedy
from unreflected_daemon.advice.proposal import Proposal
from unreflected_daemon.agents.drafts import Check, CodeChange, Draft, Guard, Mend, Note, Procedure
from unreflected_daemon.agents.notes import note_files, rule_file
from unreflected_daemon.agents.placing import installed
from unreflected_daemon.agents.registry import AGENTS
from unreflected_daemon.agents.workspace import Workspace
from unreflected_daemon.evidence.commands import CHECKS, steps_of
from unreflected_daemon.evidence.observation import Words
from unreflected_daemon.support import paths
from unreflected_daemon.support.quoting import code
from unreflected_daemon.verify import gate
from unreflected_daemon.verify.citing import tidy
from unreflected_daemon.verify.gate import Checked, Fault

_PROCEDURE = re.compile(r"(?:\.\w+/)?(?:skills/([^/]+)/SKILL|commands/([^/]+))\.md")
# Any other key of the front matter could grant tools, or install a hook.
_FRONT = re.compile(r"---\n(?:name:.*\n)?description: *(\S.*)\n(?:name:.*\n)?---\n+((?s:.+))")
_PLAIN_COMMAND = re.compile(r"[\w./:=@ -]+")
_GLOB = re.compile(r"[\w./*?{},-]+")


class _Refused(Exception):
    """Its arguments are those of a `Fault`."""


def _inside(workspace: Workspace, name: str) -> str:
    path = workspace.path(name)
    if not (name.isprintable() and paths.is_within(path, workspace.root)) or name.startswith("~"):
        raise _Refused("bad_path", f"names {code(name)}; give a path inside the project")
    return path


def _hook(hook: Hook | None, workspace: Workspace) -> Draft:
    if hook is None:
        raise _Refused("bad_hook", 'is a hook: give "hook" with a template, and no "changes"')
    if hook.template == "guard":
        if not (hook.starts and hook.message.strip()):
            raise _Refused("bad_hook", 'is a guard, which needs "starts" and "message"')
        return Guard(name=hook.name, starts=hook.starts, having=hook.having, message=hook.message)
    steps = steps_of(hook.command) if _PLAIN_COMMAND.fullmatch(hook.command) else ()
    if len(steps) != 1 or steps[0].job not in CHECKS:
        raise _Refused("bad_hook", "must run one test, lint or build command, with no shell syntax")
    folder = os.path.relpath(_inside(workspace, hook.folder), workspace.root)
    return Check(hook.name, hook.command, folder)


def _procedure(edit: Amendment, skill: str | None, command: str | None, why: str) -> Draft:
    found = _FRONT.fullmatch(edit.draft or "")
    if found is None or edit.old:
        raise _Refused(
            "bad_skill", "must be a new file: front matter with only `description`, then its steps"
        )
    if re.search(r"!`|```!", found[2]):
        raise _Refused("active_text", "holds `!` beside a backtick, which agents run as a command")
    name, description = skill or command or "", found[1].strip("\"' ")
    return Procedure(name, description, (), why, command=not skill, body=found[2].strip() + "\n")


def _mend(edit: Amendment, old: str, workspace: Workspace, why: str) -> Draft:
    document = workspace.document(workspace.path(edit.path))
    copies = tidy(document.text).count(tidy(old)) if document else 0
    if copies != 1:
        advice = "add the words round it" if copies else "copy it exactly"
        times = f"{copies} times" if copies else "nowhere"
        raise _Refused("old_not_found", f"replaces text that is {times} in {edit.path}; {advice}")
    return Mend(edit.path, 1, old, edit.draft or None, why)


def _edit(edit: Amendment, remedy: Remedy, workspace: Workspace) -> Draft:
    path, text = _inside(workspace, edit.path), (edit.draft or "").strip("\n")
    if not (text.strip() or edit.old):
        raise _Refused("empty", 'is empty; to remove text, give it as "old"')
    if remedy.artifact == "code":
        return CodeChange(edit.path, text, remedy.why)
    if found := _PROCEDURE.fullmatch(edit.path):
        return _procedure(edit, found[1], found[2], remedy.why)
    agent = AGENTS[workspace.agent]
    places = note_files(agent, workspace)
    if path not in places and not rule_file(agent, workspace, path, ()):
        known = ", ".join(map(workspace.shown, places[:8]))
        raise _Refused("bad_path", f"goes to {code(edit.path)}; instructions go to: {known}")
    if edit.old:
        return _mend(edit, edit.old, workspace, remedy.why)
    document, section = workspace.document(path), (edit.section or "").strip("# ")
    if document and tidy(text).lstrip("-* ") in tidy(document.text):
        raise _Refused("already_said", f"is in {edit.path} already")
    if text.startswith("---") or "\n" in section or not all(map(_GLOB.fullmatch, edit.globs)):
        raise _Refused("bad_form", 'must have no front matter, a one-line section, plain "globs"')
    return Note(text, section, remedy.why, globs=edit.globs, path=path)


def _drafts(remedy: Remedy, workspace: Workspace) -> Iterator[Draft]:
    if remedy.artifact == "hook":
        yield _hook(None if remedy.changes else remedy.hook, workspace)
    elif not remedy.changes:
        raise _Refused("empty", 'has no "changes"; give some, or make "fix" null')
    yield from (_edit(edit, remedy, workspace) for edit in remedy.changes)


def check_claim(
    claim: Claim, workspaces: Sequence[Workspace], has_worked: Callable[[Words], bool]
) -> Checked:
    """Its fix must suit one of `workspaces`, which are those of the agents that met the problem.

    They show the project as it is now, so this is done again whenever the finding is offered.
    """
    checks = (_check(claim, each, has_worked) for each in workspaces)
    return min(checks, key=lambda each: bool(each.faults))


def _check(claim: Claim, workspace: Workspace, has_worked: Callable[[Words], bool]) -> Checked:
    drafts: tuple[Draft, ...] = ()
    faults = []
    try:
        drafts = tuple(_drafts(claim.fix, workspace)) if claim.fix else ()
    except _Refused as refusal:
        faults.append(Fault(*refusal.args))
    for each in filter(None, (installed(workspace, draft) for draft in drafts)):
        faults.append(Fault("already_said", f"repeats {code(workspace.shown(each.path))}"))
    proposal = Proposal(
        title=tidy(claim.title),
        cause=claim.root_cause,
        trigger="the same situation arises",
        drafts=drafts,
        without_fix="The model proposed no lasting fix.",
        recommends=tuple(steps_of(d.command)[0].words for d in drafts if isinstance(d, Check)),
    )
    return (
        Checked(proposal, (), tuple(faults))
        if faults
        else gate.check_whole(proposal, workspace, has_worked)
    )
