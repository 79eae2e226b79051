"""Whether a failure that recurs is a finding, a lead, or no problem at all."""

from __future__ import annotations

from collections.abc import Sequence

from unreflected_daemon.evidence.commands import CHECKS
from unreflected_daemon.evidence.episodes import named_in
from unreflected_daemon.evidence.failures import ASTRAY
from unreflected_daemon.evidence.observation import Observation
from unreflected_daemon.problems.problem import (
    HABIT,
    PROOF,
    Doubt,
    Problem,
    episodes,
    votes,
)
from unreflected_daemon.problems.signature import Record, sessions_of
from unreflected_daemon.support.times import DAY, HOUR

# A linter is there to catch things, and an edit misses now and then. Only what strikes this share
# of the sessions exposed says something about the project.
OFTEN = 0.2
_OFTEN_FOR_A_SLIP = 0.3


def _is_outage(observations: Sequence[Observation]) -> bool:
    times = [each.at for each in observations if each.at is not None]
    return len(times) == len(observations) > 1 and max(times) - min(times) < HOUR


def is_in_progress(problem: Problem) -> bool:
    """Whether it was a step of the work: edits ended it, or it lasted no longer than a day's."""
    seen = problem.observations
    ended = sessions_of(each for each in seen if each.episode and each.episode.difference == "edit")
    amid = sessions_of(
        each for each in seen if each.follow_up or (each.episode and each.episode.edited)
    )
    lasting = (seen[-1].at or 0) - (seen[0].at or 0) > DAY and seen[-1].about != "test"
    return 2 * len(ended if lasting else ended | amid) > len(problem.sessions)


def _is_explained(record: Record, problem: Problem) -> bool:
    """Without a cure, the message must prove the cause, or be the same each time and common."""
    seen, habit = problem.observations, len(problem.sessions) >= HABIT
    last = seen[-1]
    failed = episodes([last])[0].failed
    blamed = [
        word for word in failed.words if named_in(last.text.partition(": ")[2] or last.text, word)
    ]
    never_works = not record.successes(failed.purpose)
    if blamed == [failed.purpose] and len(record.successes(failed.purpose)) > len(problem.sessions):
        return False  # the program that it calls missing mostly runs
    purposes = votes((o.session, o.episode.failed.purpose) for o in seen if o.episode)
    if last.about == "code" and max(purposes.values()) < PROOF:
        return False  # programs that have nothing in common raise the same exceptions
    if last.means or last.about == "code":
        got_past = any(each.worked for each in episodes(seen))
        return habit or (last.about == "setup" and (never_works or bool(blamed and got_past)))
    if failed.is_tool:  # what it answers is about arguments that are not kept, so it takes more
        return last.about == "unknown" and len(problem.sessions) >= 2 * HABIT
    return last.about == "unknown" and (never_works or (habit and problem.share >= OFTEN))


def doubt_of(record: Record, problem: Problem) -> Doubt | None:
    last, count = problem.observations[-1], len(problem.sessions)
    if last.about == "routine":
        return "routine"
    if last.about == "service" and _is_outage(problem.observations):
        return "outage"
    if last.about == "slip":
        if problem.share >= _OFTEN_FOR_A_SLIP and count > HABIT:
            return None
        # Code that does not reach its interpreter whole may be the fault of a shell or a shim.
        return "rare" if last.label or count < HABIT else "unexplained"
    if problem.cure:
        return "rare" if problem.name == ASTRAY and count < HABIT else None
    runs = [episode.failed for episode in episodes(problem.observations)]
    if (last.advice or not last.means) and all(run.job in ("lookup", "search") for run in runs):
        return "probe" if count < 2 * HABIT else "unexplained"
    # An exception or a time limit that is met again on other tasks is no step of any of them.
    is_trap = last.means and (last.about == "code" or last.label) and count >= HABIT
    is_check = last.about in ("code", "test") or (
        runs[-1].job in (*CHECKS, "vcs") and not last.personal
    )
    if is_check and not is_trap and is_in_progress(problem):
        return "in_progress"
    return None if _is_explained(record, problem) else "unexplained"
