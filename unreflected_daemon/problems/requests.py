"""Requests that the user repeats, and the skills that are missing or bypassed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from msgspec.structs import replace

from unreflected_daemon.evidence.observation import ATTENDED, Observation, Run, ran
from unreflected_daemon.evidence.speech import ALONE, request_key
from unreflected_daemon.problems.problem import HABIT, Cure, Doubt, Problem, problem_of, votes
from unreflected_daemon.problems.signature import Record, Signature, sessions_of
from unreflected_daemon.support.words import content_words, is_unspaced, stems

_EACH_TIME = 0.7  # of the sessions with the request; a turn's record can be cut short


def _deed(run: Run) -> str:
    return f"edit {run.words[1]}" if run.job == "edit" else run.purpose


def usual_steps(observations: Sequence[Observation]) -> tuple[Run, ...]:
    """What is done each time, in order. A step keeps its arguments only if they never vary."""
    ballots = [(each.session, run) for each in observations for run in each.answer]
    enough = _EACH_TIME * len(sessions_of(observations))
    deeds = votes((session, _deed(run)) for session, run in ballots)
    exact = votes((session, run.words) for session, run in ballots)
    usual = {deed for deed, count in deeds.items() if count >= enough}
    fullest = max(observations, key=lambda each: len(usual & set(map(_deed, each.answer))))
    steps = {_deed(run): run for run in fullest.answer if _deed(run) in usual}
    return tuple(
        run if run.job == "edit" or exact[run.words] >= enough else replace(run, words=())
        for run in steps.values()
    )


def _is_unaided(record: Record, run: Run, asked: set[str]) -> bool:
    """Whether the agent does it anyway: git's own commands, or in most of the other sessions."""
    if run.job == "vcs":
        return True
    others = [each.occasions for each in record.observed if each.id not in asked and each.calls]
    occasion = ran(_deed(run))
    return 2 * sum(occasion in each for each in others) > len(others)


def _doubt(problem: Problem, steps: tuple[Run, ...], own: tuple[Run, ...]) -> Doubt | None:
    text = problem.observations[-1].text
    if any(
        run.job == "vcs" and stems(problem.name.partition(":")[2]) & stems(run.purpose)
        for run in steps
    ):
        return "unaided"
    if any(run.words for run in own):
        return None
    # With nothing in common in what follows, only the words can show that it is one request.
    whole = [each for each in problem.observations if each.marked]
    wordings = votes((each.session, stems(each.text)) for each in whole)
    wording = max(wordings, key=wordings.__getitem__, default=frozenset[str]())
    size = len(wording) // 2 if is_unspaced(text) else len(wording)
    only_read = not any(each.answer for each in whole)
    if wordings[wording] >= HABIT and size > (1 if only_read else 2):
        return None
    return "unexplained"


def _request(record: Record, key: str, skills: Collection[str]) -> Problem:
    problem = problem_of(record, "request", Signature("request", (key,), occasions=(ATTENDED,)))
    steps = usual_steps(problem.observations)
    asked = problem.sessions
    own = tuple(run for run in steps if not _is_unaided(record, run, asked))
    cure = Cure(difference="first", sessions=len(problem.sessions), steps=steps)
    if skill := next((name for name in skills if request_key(_spoken(name)) == key), None):
        return replace(problem, form="bypassed", cure=replace(cure, names=(skill,)))
    cure = replace(cure, names=tuple(map(_deed, own)))
    return replace(problem, cure=cure if own else None, doubt=_doubt(problem, steps, own))


def _spoken(name: str) -> str:
    return " ".join(content_words(name.rpartition(":")[2]))


def _missing(record: Record, name: str, asked: Sequence[str]) -> Problem:
    """A skill that is called in vain, with the requests that it would have answered."""
    calls = problem_of(record, "missing", Signature("missing", (f"missing:{name}",)))
    own = [ALONE + key for key in asked if key == request_key(_spoken(name))]
    whole = problem_of(
        record, "missing", Signature("missing", (calls.name, *own), occasions=(ATTENDED,))
    )
    steps = usual_steps(whole.observations)
    cure = Cure(difference="first", sessions=len(whole.sessions), steps=steps) if steps else None
    problem = whole if cure else calls
    return replace(problem, cure=cure, doubt=None if len(calls.sessions) > 1 else "rare")


def _without_echoes(problems: list[Problem]) -> Iterator[Problem]:
    """Of requests that are typed together and answered alike, the commonest speaks for all."""
    told: dict[object, set[tuple[str, int]]] = defaultdict(set)
    for problem in sorted(problems, key=lambda each: -len(each.sessions)):
        messages = {(each.session, each.position) for each in problem.observations}
        earlier = told[problem.doubt or (problem.cure and problem.cure.names)]
        if 2 * len(messages & earlier) < len(messages):
            earlier |= messages
            yield problem


def request_problems(record: Record, skills: Collection[str]) -> list[Problem]:
    counted = votes((each.session, each.keys[0]) for each in record.of_sort("request"))
    asked = [key for key, count in counted.items() if count >= HABIT]
    names = dict.fromkeys(each.text for each in record.of_sort("missing"))
    missing = [_missing(record, name, asked) for name in names]
    answered = {key for each in missing if not each.doubt for key in each.signature.keys}
    requests = [_request(record, key, skills) for key in asked if ALONE + key not in answered]
    # One word with nothing in common after it is assent, or a nudge to carry on.
    meant = [each for each in requests if each.doubt != "unexplained" or " " in each.name]
    return [*missing, *_without_echoes(meant)]
