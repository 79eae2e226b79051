"""Notes from logs as problems. One log is enough: its author has already judged it."""

from __future__ import annotations

from unreflected_daemon.problems.problem import Problem, problem_of
from unreflected_daemon.problems.signature import Record


def lesson_problems(record: Record) -> list[Problem]:
    """Those in the most logs first, then the newest."""
    problems = [problem_of(record, "note", each) for each in record.worded_groups("note")]
    return sorted(problems, key=lambda p: (-len(p.sessions), -(p.observations[-1].at or 0)))
