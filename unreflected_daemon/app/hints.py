"""Keeps a project's table of remedies in step with its analysis, and counts how hints fared."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from unreflected_daemon.app.analysis import Analysis
from unreflected_daemon.app.recognition import recognises
from unreflected_daemon.fixes.ledger import load_ledger
from unreflected_daemon.problems.problem import Problem
from unreflected_daemon.recall import table
from unreflected_daemon.recall.remedies import Worth, remedies_for, worth
from unreflected_daemon.sessions.model import Session
from unreflected_daemon.support.errors import UserError

if TYPE_CHECKING:
    from unreflected_daemon.recall.table import Remedy


def _ids(problem: Problem, analysis: Analysis) -> list[str]:
    """Its id, and those that it may have had while the history was shorter."""
    names = (problem.name, *(key for each in problem.observations for key in each.keys))
    return [analysis.id_of(replace(problem, name=name)) for name in dict.fromkeys(names)]


def worths(analysis: Analysis) -> Iterator[tuple[Problem, Worth]]:
    for problem in analysis.problems:
        if problem.form == "failure":
            yield problem, worth(problem, _ids(problem, analysis), analysis.observed)


def remedies_of(
    analysis: Analysis, known_as: Callable[[Problem], Sequence[str]] = lambda _: ()
) -> Iterator[Remedy]:
    for problem, fared in worths(analysis):
        if problem.cure and not fared.withdrawn:
            ids = [*_ids(problem, analysis), *known_as(problem)]
            yield from remedies_for(problem, ids, analysis.has_worked)


def keep_table(project: str, analysis: Analysis, history: Callable[[], list[Session]]) -> None:
    """Dismissals are left to the lookup, so that one takes effect, and is undone, at once."""
    with contextlib.suppress(OSError, UserError):  # Without a table, there are only no hints.
        if table.load(project)["revision"] == analysis.revision:
            os.utime(table.path_of(project))
            return
        table.delete(project)
        entries = [entry for entry in load_ledger() if entry.applies_in(project)]

        def known_as(problem: Problem) -> list[str]:
            return [entry.id for entry in entries if recognises(entry, problem, history)]

        table.save(project, analysis.revision, list(remedies_of(analysis, known_as)))
