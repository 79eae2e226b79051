"""A problem's proposal, fitted to what the project already has and what was already tried."""

from __future__ import annotations

from collections.abc import Callable

from msgspec.structs import replace

from unreflected_daemon.advice import failures, habits
from unreflected_daemon.advice.culprits import Culprit, culprits, generator, harm
from unreflected_daemon.advice.instructions import Dated, Instruction
from unreflected_daemon.advice.proposal import Proposal
from unreflected_daemon.agents.drafts import Check, Draft, Guard, Note
from unreflected_daemon.agents.placing import installed
from unreflected_daemon.agents.workspace import Mention, Workspace, find_mention
from unreflected_daemon.problems.problem import HABIT, Form, Problem
from unreflected_daemon.support.quoting import code
from unreflected_daemon.support.text import plural

_TEMPLATES: dict[Form, Callable[[Problem], Proposal]] = {
    "failure": failures.failure,
    "rules": failures.rules,
    "stray": failures.stray,
    "correction": habits.correction,
    "request": habits.request,
    "bypassed": habits.bypassed,
    "missing": habits.missing,
    "skipped": habits.skipped,
    "choice": habits.choice,
    "hook": habits.hook,
    "pointer": habits.pointer,
    "search": habits.search,
    "note": habits.note,
}
_QUOTED = 100  # characters
_ONCE = "It was seen in one session, so no lasting fix is needed yet."


def describe(problem: Problem) -> Proposal:
    return _TEMPLATES[problem.form](problem)


def _already_said(proposal: Proposal, workspace: Workspace) -> Mention | None:
    notes = [(draft.text,) for draft in proposal.drafts if isinstance(draft, Note)]
    found = (find_mention(workspace.instructions, terms) for terms in (*notes, *proposal.said_by))
    return next(filter(None, found), None) if notes else None


def _slips_since(problem: Problem, since: float | None) -> int:
    return len({o.session for o in problem.observations if since is None or (o.at or 0) > since})


def _beyond_words(proposal: Proposal, said: str, slips: int) -> Proposal:
    """A hook blocks the agent, so a rule must have failed more than once or twice to earn one."""
    hooks = tuple(draft for draft in proposal.drafts if isinstance(draft, Guard | Check))
    since = (
        f"It was met in {plural(slips, 'session')} since" if slips else "No later session met it"
    )
    return replace(
        proposal,
        cause=f"{proposal.cause} {said} {since}.",
        drafts=hooks if slips >= HABIT else (),
        without_fix=f"{said} "
        + ("Nothing stronger can be drafted." if slips >= HABIT else "It needs no other fix yet."),
    )


def _without_installed(proposal: Proposal, workspace: Workspace) -> Proposal:
    present = {draft: each for draft in proposal.drafts if (each := installed(workspace, draft))}
    if not present:
        return proposal
    each = next(iter(present.values()))
    said = f"The {each.kind} for this is now in {code(workspace.shown(each.path))}."
    drafts: tuple[Draft, ...] = tuple(draft for draft in proposal.drafts if draft not in present)
    return replace(proposal, drafts=drafts, without_fix=said)


def _blaming(proposal: Proposal, culprit: Culprit, workspace: Workspace, dated: Dated) -> Proposal:
    """The instruction is mended, rather than contradicted by another or fought with a hook."""
    instruction, line = culprit.instruction, culprit.mend.line
    place = f"{code(workspace.shown(instruction.document.path))} (line {line})"
    said = instruction.text.split("\n")[line - instruction.line].replace("**", "").lstrip("-* ")
    cause = f"{place} tells the agent to do this: {code(said, _QUOTED)}."
    if failures := culprit.since(dated(instruction)):
        cause += f" That line {harm(failures)}."
    if instruction.maker is not None:
        cause += f" {generator(instruction)}"
    return replace(proposal, cause=cause, drafts=(culprit.mend,))


def propose(
    problem: Problem, workspace: Workspace, dated: Dated, tried_at: float | None = None
) -> Proposal:
    """`tried_at` is when a fix that has not worked was applied."""
    proposal = describe(problem)
    if len(problem.sessions) == 1 and problem.form != "note":
        return replace(proposal, drafts=(), without_fix=_ONCE)
    if tried_at is not None:
        slips = _slips_since(problem, tried_at)
        return _without_installed(
            _beyond_words(proposal, "A fix for it is in place.", slips), workspace
        )
    found = culprits(problem, proposal, workspace.instructions)
    if culprit := max(found, key=lambda each: len(each.failures), default=None):
        mention = culprit.overridden_by(workspace.instructions)
        if mention is None:
            return _blaming(proposal, culprit, workspace, dated)
    else:
        mention = _already_said(proposal, workspace)
    if mention:
        place = f"{code(workspace.shown(mention.document.path))} (line {mention.line})"
        said = f"{place} already says {code(mention.text.lstrip('-* '))}."
        proposal = _beyond_words(
            proposal, said, _slips_since(problem, dated(Instruction(*mention)))
        )
    return _without_installed(proposal, workspace)
