"""Which problems have a cure that can be given as a hint, and how their hints have fared."""

from __future__ import annotations

import os.path
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from unreflected_daemon.evidence import masking, messages
from unreflected_daemon.evidence.commands import step_of
from unreflected_daemon.evidence.observation import Episode, Observation, Observed, Words
from unreflected_daemon.problems.cures import shared_opening
from unreflected_daemon.problems.problem import HABIT, PROOF, Cure, Problem, commonest, episodes
from unreflected_daemon.problems.signature import sessions_of
from unreflected_daemon.support.marks import HINT_MARK
from unreflected_daemon.verify import gate

if TYPE_CHECKING:
    from unreflected_daemon.recall.table import Remedy, Sign

_MOST_SIGNS = 40  # the newest of a problem's wordings; the hook tries each, after a command
_RECORD = f"{HINT_MARK.strip('[]')} "  # and the id, among what a session used


class Worth(NamedTuple):
    given: int  # in so many sessions
    succeeded: int  # in which what it advised then worked
    withdrawn: bool


def _bears_out(cure: Cure, episode: Episode | None) -> bool:
    if episode is None or episode.worked is None:
        return False
    if cure.difference == "words":
        words = set(episode.worked.words)
        return words.issuperset(cure.added) and words.isdisjoint(cure.removed)
    if cure.difference == "first":
        return any(run.purpose == cure.steps[0].purpose for run in episode.prepared)
    return episode.difference == cure.difference


def _cured(problem: Problem) -> list[Observation]:
    return [o for o in problem.observations if problem.cure and _bears_out(problem.cure, o.episode)]


def worth(problem: Problem, ids: Collection[str], observed: Sequence[Observed]) -> Worth:
    """A hint is withdrawn after `HABIT` misses in a row, until its cure is seen to work again."""
    records, cured = {_RECORD + name for name in ids}, sessions_of(_cured(problem))
    given = succeeded = misses = 0
    for session in observed:
        was_given, was_cured = not records.isdisjoint(session.used), session.id in cured
        given += was_given
        succeeded += was_given and was_cured
        misses = 0 if was_cured else misses + was_given
    return Worth(given, succeeded, misses >= HABIT)


def _sign(observation: Observation, keys: Collection[str]) -> Sign:
    matched = messages.match(observation.quote) if observation.label else None
    if matched and matched[0].label:
        return {"cues": [*matched[0].cues] or [""], "message": "", "pattern": matched[0].pattern}
    wide = (key.partition("any:")[2] for key in observation.keys[1:] if key in keys)
    message = next(filter(None, wide), masking.masked(observation.text))
    cue = max(re.findall(r"\w+", message), key=len, default="")
    return {"cues": [cue.lower()], "message": message, "pattern": ""}


def _signs(observations: Sequence[Observation], keys: Collection[str]) -> list[Sign]:
    distinct = list({each.text: each for each in observations}.values())[-_MOST_SIGNS:]
    signs = (_sign(each, keys) for each in distinct)
    return list({sign["message"] or sign["pattern"]: sign for sign in signs}.values())


def _change(wrong: Words, right: Words) -> tuple[Words, Words, Words]:
    """What both open with, and what each has between that and their common ending."""
    before = shared_opening([wrong, right])
    old, new = wrong[len(before) :], right[len(before) :]
    ending = len(shared_opening([old[::-1], new[::-1]]))
    return before, old[: len(old) - ending], new[: len(new) - ending]


def _with_example(cure: Cure, cured: list[Observation]) -> Cure:
    """Where the commands share no opening that shows the change, the barest that shows it alone."""
    for episode in sorted(episodes(cured), key=lambda each: len(each.failed.words)):
        if episode.worked and cure.difference == "words" and not cure.steps:
            before, old, new = _change(episode.failed.words, episode.worked.words)
            is_general = not before or all(word[0] == "-" for word in old)  # no file's name
            if (old or new) and (old, new) == (cure.removed, cure.added) and is_general:
                return replace(cure, wrong=episode.failed.words, steps=(episode.worked,))
    return cure


def _cases(cure: Cure, cured: list[Observation]) -> list[list[Observation]]:
    """Commands astray or in the sandbox are one problem, but each message has its own remedy."""
    if cure.difference in ("words", "first"):
        return [cured] if cure.steps and not cure.names else []
    by_message: dict[str, list[Observation]] = defaultdict(list)
    for each in cured if cure.difference in ("folder", "return", "sandbox") else ():
        by_message[masking.masked(each.text)].append(each)
    least = PROOF if cure.difference == "sandbox" else 1  # leaving it is never advised lightly
    return [own for own in by_message.values() if len(sessions_of(own)) >= least]


def _passes_gate(remedy: Remedy, cure: Cure, has_worked: Callable[[Words], bool]) -> bool:
    texts = (remedy["folder"], *(" ".join(step.words) for step in cure.steps))
    faults = [fault for text in texts for fault in gate.faults_in(f"`{text}`")]
    faults += [fault for run in cure.steps for fault in gate.command_faults(run.words, has_worked)]
    # A person reads a draft before it is applied. Nobody reads a hint, so it deletes nothing.
    return not faults and not any(step_of(run.words).program == "rm" for run in cure.steps)


def remedies_for(
    problem: Problem, ids: list[str], has_worked: Callable[[Words], bool]
) -> Iterator[Remedy]:
    cure, keys = problem.cure, problem.signature.keys
    if cure is None or problem.doubt or problem.form != "failure":
        return
    cure = _with_example(cure, _cured(problem))
    for cured in filter(None, _cases(cure, _cured(problem))):
        met = problem.observations if cure.steps else cured
        before, old, new = _change(cure.wrong, cure.steps[0].words if cure.steps else ())
        worked = cure.steps or [each.worked for each in episodes(cured) if each.worked]
        remedy: Remedy = {
            "ids": ids,
            "keys": [*keys],
            "signs": _signs(met, keys),
            "purposes": sorted({each.failed.purpose for each in episodes(met)}),
            "way": "folder" if cure.difference == "return" else cure.difference,
            "before": [*before],
            "old": [*old],
            "new": [*new],
            "folder": commonest(run.folder for run in worked),
            "sessions": len(sessions_of(cured)),
            "last": cured[-1].at,
        }
        is_inside = not os.path.isabs(remedy["folder"]) and not remedy["folder"].startswith("..")
        if is_inside and not worked[0].is_tool and _passes_gate(remedy, cure, has_worked):
            yield remedy
