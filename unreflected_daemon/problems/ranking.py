"""All of a history's problems, and how much each matters."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Literal

from msgspec.structs import replace

from unreflected_daemon.evidence.observation import Cost, Observation
from unreflected_daemon.problems.failures import failure_problems
from unreflected_daemon.problems.habits import habit_problems
from unreflected_daemon.problems.problem import HABIT, Problem
from unreflected_daemon.problems.requests import request_problems
from unreflected_daemon.problems.signature import Record
from unreflected_daemon.support.times import DAY

Level = Literal["HIGH", "MEDIUM", "LOW"]
_HALF_LIFE = 30 * DAY  # projects change, so what is old may no longer be true of this one
_LUCK = 0.005  # many problems are tried, so a clean run must be this unlikely to mean anything
_QUIET = 7 * DAY  # the clean sessions of a few days may all be of one piece of work
_OFTEN, _SOMETIMES = 0.25, 0.1  # of the sessions exposed, as a count only grows with history
_CACHED_PRICE = 0.1  # of a fresh token, as the providers charge
_OUTPUT_PRICE = 5  # fresh tokens; about what the providers charge for a written one
CHARACTERS_A_TOKEN = 4  # the usual estimate for English, which spares a tokenizer


def find_problems(record: Record, files: Collection[str], skills: Collection[str]) -> list[Problem]:
    """`files` are the names in the project's root, and `skills` those installed for it.

    What was doubted and seen in one session only is too slight to mention.
    """
    habits = habit_problems(record, files)
    # A request to run a check, or to stop doing something, is told as that.
    told = {(o.session, o.position) for each in habits if not each.doubt for o in each.observations}
    requests = (
        each
        for each in request_problems(record, skills)
        if 2 * sum((o.session, o.position) in told for o in each.observations)
        < len(each.observations)
    )
    found = (*failure_problems(record), *requests, *habits)
    return [each for each in found if not each.doubt or len(each.sessions) > 1]


def across_projects(problems: Iterable[Problem]) -> list[Problem]:
    """Each fault of the machine that several projects met, as one problem."""
    same: dict[str, list[Problem]] = defaultdict(list)
    for problem in problems:
        if problem.observations[-1].personal and not problem.doubt:
            same[problem.name].append(problem)
    return [
        replace(
            max(parts, key=lambda part: (part.cure is not None, len(part.sessions))),
            observations=tuple(
                sorted((o for part in parts for o in part.observations), key=lambda o: o.at or 0)
            ),
            exposed=tuple(
                sorted((e for part in parts for e in part.exposed), key=lambda e: e[1] or 0)
            ),
        )
        for parts in same.values()
        if len(parts) > 1
    ]


def total_cost(observations: Sequence[Observation]) -> Cost:
    costs = {(each.session, each.position): each.cost for each in observations}.values()
    return Cost(
        sum(cost.steps for cost in costs),
        sum(cost.seconds or 0 for cost in costs) or None,
        sum(cost.output or 0 for cost in costs) or None,
        sum(cost.context or 0 for cost in costs) or None,
        sum(cost.cached or 0 for cost in costs) or None,
    )


def is_trifle(cost: Cost, rule_tokens: int, sessions: int, calls: int) -> bool:
    """Whether a rule, read anew in each session and from the cache at each call, costs more."""
    if not cost.context:
        return False
    cached = cost.cached or 0
    wasted = cost.context - cached + _CACHED_PRICE * cached + _OUTPUT_PRICE * (cost.output or 0)
    return rule_tokens * (sessions + _CACHED_PRICE * calls) > wasted


def clean_run(problem: Problem) -> int:
    """How many sessions could have met it since it was last seen, if that shows it has stopped."""
    hit = problem.sessions
    clean = [name in hit for name, _ in reversed(problem.exposed)].index(True)
    rate = len(hit) / (len(problem.exposed) - clean)
    quiet = (problem.exposed[-1][1] or 0) - (problem.observations[-1].at or 0)
    return clean if clean > HABIT and (1 - rate) ** clean < _LUCK and quiet > _QUIET else 0


def level(problem: Problem) -> Level:
    if len(problem.sessions) == 1 or clean_run(problem):
        return "LOW"
    if len(problem.sessions) >= HABIT and problem.share >= _OFTEN:
        return "HIGH"
    return "MEDIUM" if problem.share >= _SOMETIMES else "LOW"


def weight(problem: Problem, latest: float) -> float:
    """Breadth, times the steps lost in each session, times how recent it is."""
    sessions = len(problem.sessions)
    cost = 1 + math.log1p(total_cost(problem.observations).steps / sessions) / 2
    age = max(latest - (problem.observations[-1].at or latest), 0)
    return sessions * cost * (1 + math.pow(0.5, age / _HALF_LIFE)) / 2
