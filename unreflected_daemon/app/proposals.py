"""What models proposed and we accepted, and what they have read. One file in the data folder.

These types are a stored format: a field may be added with a default, but never renamed or removed.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, astuple

from unreflected_daemon.advice.answer import Claim
from unreflected_daemon.app.analysis import Analysis
from unreflected_daemon.evidence.observation import Cost, Observation
from unreflected_daemon.fixes.checkouts import are_of_one_project
from unreflected_daemon.problems.problem import Problem
from unreflected_daemon.problems.signature import Signature
from unreflected_daemon.support import files, paths, stored
from unreflected_daemon.support.times import LATEST
from unreflected_daemon.verify.citing import problem_from


class Quote(Struct, frozen=True):
    """What is kept of the observation that a quote was found to be."""

    session: str
    position: int
    at: float | None
    source: str
    line: int | None
    quote: str
    cost: Cost
    marked: bool  # the user said it

    def __post_init__(self) -> None:
        """An edit by hand may leave numbers that nothing can be worked out from."""
        if not all(0 <= (each or 0) < LATEST for each in (self.at, *astuple(self.cost))):
            raise ValueError("an impossible time or cost")


class Accepted(Struct, frozen=True, kw_only=True):
    id: str
    claim: Claim
    quotes: tuple[Quote, ...]
    signature: Signature
    read: frozenset[str]  # the sessions, or logs, in which a model has looked for it

    @property
    def cites(self) -> list[Observation]:
        return [Observation(sort="cited", text=each.quote, **asdict(each)) for each in self.quotes]

    def problem(self, analysis: Analysis) -> Problem:
        return problem_from(self.signature, self.cites, self.read, analysis.record)


class Shelf(Struct, kw_only=True):
    """Of one project's sessions, or of its logs."""

    project: str
    unit: str
    repository: str | None = None  # its identity, by which it is known when it has moved
    named: set[str] = set()  # other projects, whose sessions were given with `--source`
    read: dict[str, str] = {}  # the revision of each session or log that a model has answered on
    accepted: list[Accepted] = []

    def __post_init__(self) -> None:
        if not all(map(stored.is_path, (self.project, *self.named))):
            raise ValueError("an impossible path")

    def is_of(self, project: str) -> bool:
        return are_of_one_project(self.project, self.repository, project)


def proposals_path() -> str:
    return os.path.join(paths.data_dir(), "proposals.json")


def load_shelves() -> list[Shelf]:
    """Raises `stored.Unusable`."""
    document = stored.load(proposals_path(), {"shelves": list}) or {"shelves": []}
    try:
        return msgspec.convert(document["shelves"], list[Shelf])
    except ValueError as error:
        raise stored.Unusable(
            proposals_path(), f"is damaged ({error}); repair it, or move it away"
        ) from None


@contextlib.contextmanager
def open_shelves() -> Iterator[list[Shelf]]:
    """They are saved as the block leaves them."""
    with files.locked(proposals_path() + ".lock"):
        shelves = load_shelves()
        yield shelves
        stored.save(proposals_path(), {"shelves": msgspec.to_builtins(shelves)})


def shelf_of(shelves: list[Shelf], project: str, unit: str) -> Shelf:
    """It is added if there is none."""
    from unreflected_daemon.support.repository import identity

    if not (own := [each for each in shelves if each.unit == unit and each.is_of(project)]):
        shelves.append(Shelf(project=project, unit=unit, repository=identity(project)))
    return (own or shelves)[-1]


def accepted_for(shelves: list[Shelf], project: str, analysis: Analysis) -> list[Accepted]:
    """Those that quote this history."""
    return [
        each
        for shelf in shelves
        if shelf.unit == analysis.unit and (project in shelf.named or shelf.is_of(project))
        for each in shelf.accepted
        if any(quote.session in analysis.by_id for quote in each.quotes)
    ]


def forget_proposals(project: str) -> None:
    """All that quotes the project's sessions."""
    if os.path.exists(proposals_path()):
        with open_shelves() as shelves:
            shelves[:] = [
                each
                for each in shelves
                if each.unit == "log"
                or not (
                    each.is_of(project)
                    or any(paths.is_within(one, project) for one in (each.project, *each.named))
                )
            ]
