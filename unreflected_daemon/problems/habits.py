"""Corrections, skipped checks, unsettled choices, broken hooks and missing knowledge."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from msgspec.structs import replace

from unreflected_daemon.evidence.habits import RIVALS, choice_key
from unreflected_daemon.evidence.observation import ATTENDED, EDITED, Observation, Sort, ran
from unreflected_daemon.evidence.speech import instructs
from unreflected_daemon.problems.cures import shared_opening, without_files
from unreflected_daemon.problems.problem import (
    HABIT,
    PROOF,
    Cure,
    Doubt,
    Form,
    Problem,
    problem_of,
    votes,
)
from unreflected_daemon.problems.signature import Record, Signature, sessions_of
from unreflected_daemon.support.words import stems

_OF_THE_MOMENT = re.compile(
    r"(?i)\b(?:that|those|them|yet|now|this(?! (?:project|repo|code))|it$)\b"
)
_MOSTLY = 0.25  # of all sessions; a rarer search costs less than the line that would spare it


def _recurring(record: Record, sort: Sort, form: Form, *occasions: str) -> Iterator[Problem]:
    for key, count in votes((o.session, o.keys[0]) for o in record.of_sort(sort)).items():
        if count >= PROOF:
            yield problem_of(record, form, Signature(sort, (key,), occasions=occasions))


def _is_instruction(observation: Observation) -> bool:
    """Its words instruct, or it stopped the agent with a "not" or with a command's name."""
    negated = any(term[0] == "!" for term in observation.terms)
    names_a_tool = observation.text.lower().startswith("use ")
    return instructs(observation.text) or (observation.marked and (negated or names_a_tool))


def _is_standing(observation: Observation) -> bool:
    return _is_instruction(observation) and not _OF_THE_MOMENT.search(observation.text)


def _correction_doubt(problem: Problem) -> Doubt | None:
    if len(problem.sessions) == 1:
        last = problem.observations[-1]
        return None if last.marked and _is_instruction(last) else "rare"
    given = [each for each in problem.observations if _is_standing(each)]
    # Unless its words instruct, a text that is the same to the letter was pasted, or replayed.
    original = {
        each.text if not instructs(each.text) and len(each.terms) > 4 else each.session
        for each in given
    }
    if min(len(sessions_of(given)), len(original)) >= PROOF:
        return None
    return "unexplained"


def _corrections(record: Record) -> Iterator[Problem]:
    told: set[Observation] = set()
    for signature in record.worded_groups("correction", (ATTENDED,)):
        problem = problem_of(record, "correction", signature)
        if told.isdisjoint(problem.observations):
            told.update(problem.observations)
            given = [each for each in problem.observations if _is_standing(each)]
            names = tuple(dict.fromkeys(each.text for each in given))
            cure = Cure(difference="words", sessions=len(sessions_of(given)), names=names)
            if given or len(problem.observations[-1].terms) > 1:
                yield replace(
                    problem, cure=cure if given else None, doubt=_correction_doubt(problem)
                )


def _skipped_checks(record: Record) -> Iterator[Problem]:
    for problem in _recurring(record, "skipped", "skipped", EDITED):
        runs = [each.answer[0] for each in problem.observations]
        ((folder, _),) = votes((str(n), run.folder) for n, run in enumerate(runs)).most_common(1)
        words = without_files(shared_opening([run.words for run in runs]))
        passed = any(run.words == words for run in record.successes(runs[0].purpose))
        exact = passed or any(run.words == words for run in runs)
        step = replace(runs[0], words=words, folder=folder)
        cure = Cure(difference="first", sessions=len(problem.sessions), steps=(step,))
        failed = any(each.marked for each in problem.observations)
        doubt: Doubt | None = None if failed or len(problem.sessions) >= HABIT else "rare"
        yield replace(problem, cure=cure if exact else None, doubt=doubt)


def _choices(record: Record, files: Collection[str]) -> Iterator[Problem]:
    """The problem is each use of a tool but the project's own, or else but the usual one."""
    uses: dict[tuple[str, str], list[Observation]] = defaultdict(list)
    for each in record.of_sort("choice"):
        uses[each.label, each.answer[0].folder].append(each)
    for (job, folder), seen in uses.items():
        ways = [way for way, _ in votes((each.session, each.text) for each in seen).most_common()]
        marks = [(way, name) for way in ways for name in RIVALS[job][way] if name in files]
        settled = marks[0] if len(marks) == 1 and folder == "." else None
        losers = [way for way in ways if way != (settled[0] if settled else ways[0])]
        if losers and folder[0] not in "/~$":
            occasions = tuple(sorted({ran(each.answer[0].purpose) for each in seen}))
            keys = tuple(choice_key(way, folder) for way in losers)
            problem = problem_of(record, "choice", Signature("choice", keys, occasions=occasions))
            names = settled or (ways[0],)
            cure = Cure(difference="words", sessions=len(sessions_of(seen)), names=names)
            rare = len(problem.sessions) < PROOF
            yield replace(problem, cure=cure, doubt="rare" if rare else None)


def _searches(record: Record) -> Iterator[Problem]:
    """The file that is opened next is what was sought only if its name shows that."""
    for problem in _recurring(record, "search", "search"):
        last = problem.observations[-1]
        spaced = "".join(f" {char}" if char.isupper() else char for char in last.quote)
        related = any(term in last.text.lower() for term in stems(spaced))
        guessable = last.quote.lower() in last.text.lower() or "/" not in last.text
        if len(problem.sessions) >= HABIT and not guessable:
            yield replace(
                problem, doubt=None if related and problem.share >= _MOSTLY else "unexplained"
            )


def habit_problems(record: Record, files: Collection[str]) -> list[Problem]:
    """`files` are the names in the project's root."""
    return [
        *_corrections(record),
        *_skipped_checks(record),
        *_choices(record, files),
        *_recurring(record, "hook", "hook"),
        *_recurring(record, "pointer", "pointer", EDITED),
        *_searches(record),
    ]
