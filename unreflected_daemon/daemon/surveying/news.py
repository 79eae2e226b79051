"""What is worth saying about sessions and fixes. Pure."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from unreflected_daemon.daemon.nudging.policy import News, Topic
from unreflected_daemon.daemon.surveying.messages import Answer, Recurrence
from unreflected_daemon.support.text import plural, shorten

if TYPE_CHECKING:
    from unreflected_daemon.app.survey import Outcome

_LONGEST_TITLE = 110
_ALSO_NAMED = 2


def topics(answer: Answer, exists: dict[str, bool]) -> list[Topic]:
    """`exists` says which projects are on this disk."""
    told = [*_new_problems(answer), *(_outcome(answer, each) for each in answer["outcomes"])]
    if not told and answer["untouched"]:
        return list(_introduction(answer, exists))
    return told


def _opens(answer: Answer, project: str) -> str:
    counts = answer["projects"].get(project)
    return (counts and counts["report"]) or project


def _named(problem: Recurrence) -> str:
    return f"{shorten(problem['title'], _LONGEST_TITLE)} ({plural(problem['sessions'], 'session')})"


def _new_problems(answer: Answer) -> Iterator[Topic]:
    """Each is told once, however often it comes back, and only when there is something to do."""
    for project, counts in answer["projects"].items():
        for rank, problem in enumerate(counts["problems"], 1):
            if problem["is_new"] and (news := _news(problem, rank)):
                key = f"problem:{project}:{problem['id']}"
                yield Topic(key, project, {"once": 0.0}, _opens(answer, project), news)


def _news(problem: Recurrence, rank: int) -> News | None:
    if problem["is_rule"]:
        return News("A rule has started to do harm", _named(problem), "rules")
    if problem["fix"] is None:
        return None
    fix = f"Fix: {shorten(problem['fix'], _LONGEST_TITLE)}"
    return News("A new problem, and a fix for it", _named(problem), rank=rank, more=(fix,))


def _outcome(answer: Answer, outcome: Outcome) -> Topic:
    project, title = outcome["project"], shorten(outcome["title"], _LONGEST_TITLE)
    if outcome["verdict"] == "working":
        news = News("A fix worked", f"Fixed: {title} ({outcome['counts']})", "fix list --project")
    else:
        news = News("A fix is not working", f"Not fixed: {title} ({outcome['counts']})", rank=-1)
    key = f"verdict:{project}:{outcome['id']}:{outcome['applied_at']}"
    return Topic(key, project, {outcome["verdict"]: 0.0}, _opens(answer, project), news)


def _introduction(answer: Answer, exists: dict[str, bool]) -> Iterator[Topic]:
    """A history from before the first run gets one nudge, about the costliest top finding."""
    problems = {
        path: old
        for path, counts in answer["projects"].items()
        if (
            old := [
                each for each in counts["problems"] if each["reviewed"] > 1 and not each["is_rule"]
            ]
        )
    }
    if not problems:
        return
    project = max(problems, key=lambda path: (exists[path], problems[path][0]["steps"]))
    first, *others = problems[project]
    title = f"Your past sessions show {plural(1 + len(others), 'recurring problem')}"
    also = tuple(f"Also: {_named(problem)}" for problem in others[:_ALSO_NAMED])
    news = News(title, _named(first), more=also)
    yield Topic("introduction", project, {"once": 0.0}, _opens(answer, project), news)
