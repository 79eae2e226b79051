"""What the failures that share a cause have to teach: the remedy that worked most often."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from unreflected_daemon.findings.candidate import commonest
from unreflected_daemon.findings.drafts.plans import Plan
from unreflected_daemon.findings.errors.recovery import Failure, Recovery, without_files
from unreflected_daemon.findings.shell import Step
from unreflected_daemon.support.text import plural

Case = tuple[Failure, Recovery]
_VAGUE = ("exception", "generic", "unknown", "test", "assertion")
READ_AT_START = "The agent reads this file at the start of every session, so it knows "
FORGETS = (
    "Each session starts without what the last one found out, so it is learnt again by failing."
)


class Advice(NamedTuple):
    title: str
    root_cause: str
    plans: tuple[Plan, ...] = ()
    remedy: Step | None = None
    causes: frozenset[str] = frozenset()
    local: bool = False  # it rests on a fact about this project


class Lesson(NamedTuple):
    """The remedy that worked in the most sessions, with its plainest example."""

    failure: Failure
    recovery: Recovery
    wrong: str  # what failed
    sessions: int

    @property
    def support(self) -> str:
        return f"in {plural(self.sessions, 'session')}"


def best_remedy(cases: list[Case]) -> Lesson | None:
    votes: dict[tuple[str, ...], list[Case]] = defaultdict(list)
    for failure, recovery in cases:
        if recovery.how in ("instead", "first"):
            votes[recovery.how, *(word.partition("=")[0] for word in recovery.key)].append(
                (failure, recovery)
            )

    def sessions(some: list[Case]) -> int:
        return len({failure.session.id for failure, _ in some})

    best = max(votes.values(), key=sessions, default=None)
    edited = [case for case in cases if case[1].how == "edit"]
    # One lucky command among many failures, or among many edits, is a coincidence.
    if best is None or sessions(best) < sessions(edited) or sessions(best) * 5 < sessions(cases):
        return None
    if sessions(best) < 2 and cases[0][0].cause.family in _VAGUE:
        return None
    usual = commonest(recovery.text for _, recovery in sorted(best, key=lambda c: len(c[1].text)))
    same = (case for case in best if case[1].text == usual)
    failure, recovery = min(same, key=lambda case: len(attempt(case[0])))
    right = _lasting(usual, [each.text for _, each in best]) if recovery.step else usual
    wrong = _lasting(attempt(failure), [attempt(each) for each, _ in best])
    return Lesson(failure, recovery._replace(text=right), wrong, sessions(best))


def _lasting(command: str, uses: list[str]) -> str:
    """The command with `…` for each word that is a secret, or is true of few of its uses."""
    words: list[str] = []
    for word in command.split(" "):
        usual = sum(word in use.split(" ") for use in uses) * 2 > len(uses) or not words
        name, equals, _ = word.partition("=")
        if "REDACTED" in word or not usual:
            word = f"{name}=…" if equals else "…"
        if word != "…" or words[-1:] != ["…"]:
            words.append(word)
    return " ".join(words)


def attempt(failure: Failure) -> str:
    """What the agent tried, as short as it can be said."""
    return without_files(failure.step, failure.session) if failure.step else failure.call.name


def usual_attempt(cases: list[Case]) -> str:
    texts = [attempt(failure) for failure, _ in cases]
    usual = commonest(sorted(texts, key=len))
    step = cases[texts.index(usual)][0].step
    return (
        step.named if step and (len(usual) > 50 or texts.count(usual) == 1 < len(texts)) else usual
    )
