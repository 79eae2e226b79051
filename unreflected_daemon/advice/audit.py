"""The state of each instruction. It is `unknown` unless something proves another."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from unreflected_daemon.advice import conduct
from unreflected_daemon.advice.choice import describe
from unreflected_daemon.advice.culprits import culprits, generator, harm, opens_with
from unreflected_daemon.advice.instructions import (
    Dated,
    Instruction,
    Named,
    instructions_of,
    named_in,
)
from unreflected_daemon.advice.references import Reference, references
from unreflected_daemon.advice.rule import STATES, Judgement
from unreflected_daemon.agents.drafts import Check, Guard, Mend
from unreflected_daemon.agents.placing import installed
from unreflected_daemon.agents.workspace import Document, Workspace
from unreflected_daemon.evidence.observation import Observed, Words
from unreflected_daemon.problems.problem import PROOF, Problem
from unreflected_daemon.support import paths
from unreflected_daemon.support.quoting import code
from unreflected_daemon.support.text import listing

Place = tuple[str, int]  # an instruction's file and line
_UNKNOWN = Judgement("unknown", "Commands and paths cannot show whether it is followed.")
_TOO_NEW = Judgement("unknown", "No session has started since it was written.")
_FEWEST_WORDS = 4  # a shorter line is a label, which may rightly stand in many places
# A step, a row, a nested item and a line that leads to others take their sense from their place.
_STANDS_ALONE = re.compile(r"(?:[-*+] +)?(?![\s\d|>]|```)(.*[^:*_])[*_]*", re.S)


def _works_again(words: Words, observed: Sequence[Observed], after: float) -> bool:
    later = (each for each in observed if (each.at or 0) > after)
    return sum(any(opens_with(r.words, words) for r in each.successes) for each in later) >= PROOF


def may_have_culprit(problem: Problem) -> bool:
    """Only a failure that `history` reports is laid to an instruction."""
    return problem.form == "failure" and not problem.doubt and len(problem.sessions) >= PROOF


def harmful(
    problem: Problem, observed: Sequence[Observed], documents: Sequence[Document], dated: Dated
) -> Iterator[tuple[Instruction, Judgement]]:
    proposal = describe(problem)
    for culprit in culprits(problem, proposal, documents):
        instruction = culprit.instruction
        failures = culprit.since(dated(instruction))
        if not failures or _works_again(proposal.warns_of, observed, failures[-1].at or 0):
            continue
        reason = f"This line {harm(failures)}: {proposal.title}."
        if override := culprit.overridden_by(documents):
            verdict = Judgement("unknown", f"{reason} Line {override.line} overrides it now.")
        else:
            reason += f" {generator(instruction)}" * (instruction.maker is not None)
            sessions = tuple(dict.fromkeys(each.session for each in failures))
            verdict = Judgement("harmful", reason, sessions, culprit.mend, problem.signature)
        yield instruction, verdict


def _removal(instruction: Instruction, line: int, old: str, why: str) -> Mend | None:
    """What a tool generates would come back, and an override would only add to it."""
    is_ours = instruction.maker is None
    return Mend(instruction.document.path, line, old, None, why) if is_ours else None


def duplicates(workspace: Workspace) -> dict[Place, Judgement]:
    """Of what one session loads. A personal file's line does not stand in for the team's.

    The copy in `AGENTS.md` is the one to keep, because other agents read only that.
    """
    documents = sorted(workspace.instructions, key=lambda each: not each.path.endswith("AGENTS.md"))
    first: dict[str, Instruction] = {}
    found = {}
    for each in (one for document in documents for one in instructions_of(document)):
        alone = _STANDS_ALONE.fullmatch(each.text.rstrip())
        words = alone[1].replace("**", "").rstrip(".").split() if alone else []
        if len(words) < _FEWEST_WORDS:
            continue
        key, path = " ".join(words), each.document.path
        earlier = first.setdefault(key, each)
        if earlier is each:
            continue
        source = earlier.document.path
        if source != path and not (_is_shared(source, workspace) and _is_shared(path, workspace)):
            first[key] = each
            continue
        where = "" if source == path else f" of {code(workspace.shown(source))}"
        reason = f"Line {earlier.line}{where} says the same."
        draft = _removal(each, each.line, each.text, reason)
        found[path, each.line] = Judgement("duplicate", reason, draft=draft)
    return found


def _is_shared(path: str, workspace: Workspace) -> bool:
    return paths.is_within(path, workspace.root) and ".local." not in path.removeprefix(
        workspace.root
    )


class Setting(NamedTuple):
    """What the instructions of one file are judged by."""

    workspace: Workspace
    deeds: conduct.Deeds | None  # of the sessions that started with this file; None if none does
    is_gone: Callable[[Reference], bool] | None  # None for a file that is not about this project


def _stale(instruction: Instruction, names: list[Named], setting: Setting) -> Judgement | None:
    if setting.is_gone is None or instruction.maker is not None:
        return None
    pairs = ((named, each) for named in names for each in references(named))
    gone = {
        each: named for named, each in pairs if setting.is_gone(each) and not named.is_warned_of
    }
    if not gone:
        return None
    missing = [f"the script {code(r.name)}" if r.runner else code(r.name) for r in list(gone)[:3]]
    reason = f"It names {listing(missing)}, which the project does not have."
    # Where more is said, only its author can tell what is still true.
    text = instruction.text.rstrip()
    is_all = len(names) == 1 and ". " not in text and not text.endswith(":")
    draft = _removal(instruction, instruction.line, instruction.text, reason) if is_all else None
    return Judgement("stale", reason, draft=draft)


def _unless_enforced(judgement: Judgement, workspace: Workspace) -> Judgement:
    draft = judgement.draft
    if isinstance(draft, Check | Guard) and (hook := installed(workspace, draft)):
        return Judgement("unknown", f"A hook in {code(workspace.shown(hook.path))} sees to it.")
    return judgement


def judge(instruction: Instruction, since: float | None, setting: Setting) -> Judgement:
    names, deeds = named_in(instruction), setting.deeds
    if not names:
        return _UNKNOWN
    if stale := _stale(instruction, names, setting):
        return stale
    if deeds is None or since is None:
        return _UNKNOWN
    if not deeds.count(since):
        return _TOO_NEW
    found = conduct.conduct(instruction.text, names, deeds, since)
    found = [_unless_enforced(each, setting.workspace) for each in found]
    if found:  # It is followed only if all of it is.
        return min(found, key=lambda each: (each.state == "followed", STATES.index(each.state)))
    idle = conduct.unused(instruction.text, names, deeds, since) if setting.is_gone else None
    return idle or _UNKNOWN
