"""A problem: its signature, its observations, and what has been judged of them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Literal, TypeVar

from msgspec import Struct

from unreflected_daemon.evidence.observation import Difference, Episode, Observation, Run, Words
from unreflected_daemon.problems.signature import Record, Signature, sessions_of

T = TypeVar("T", bound=Hashable)
PROOF = 2  # sessions; what worked in one may have been chance
HABIT = 3  # sessions; without a cure to confirm it, what shows in two could be chance
Kind = Literal["error", "correction", "workflow", "decision", "invariant", "primitive", "knowledge"]
Form = Literal[
    "failure", "rules", "stray", "correction", "request", "bypassed", "missing", "skipped",
    "choice", "hook", "pointer", "search", "note",
]  # fmt: skip
KINDS: dict[Form, Kind] = {
    "failure": "error",
    "rules": "error",
    "stray": "error",
    "correction": "correction",
    "request": "workflow",
    "bypassed": "primitive",
    "missing": "primitive",
    "hook": "primitive",
    "skipped": "invariant",
    "choice": "decision",
    "pointer": "knowledge",
    "search": "knowledge",
    "note": "knowledge",
}
# Why it is no finding. What is `unexplained` is a lead, and the rest is dropped.
Doubt = Literal["unexplained", "routine", "probe", "in_progress", "outage", "rare", "unaided"]


class Cure(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What the sessions prove to work."""

    difference: Difference
    sessions: int  # in which it was seen to
    removed: Words = ()
    added: Words = ()
    # The openings that every failed and every successful command had. Empty if they do not show
    # the difference.
    wrong: Words = ()
    right: Words = ()
    steps: tuple[Run, ...] = ()  # what to run, each exactly as it worked
    names: tuple[str, ...] = ()  # the folders, files, rules or tools concerned


class Problem(Struct, frozen=True, kw_only=True, omit_defaults=True):
    name: str  # the same from run to run; its id is made from this
    form: Form
    signature: Signature
    observations: tuple[Observation, ...]  # oldest first
    exposed: tuple[tuple[str, float | None], ...]  # each session that could have met it, and when
    cure: Cure | None = None
    doubt: Doubt | None = None
    contested: bool = False  # an older log says the opposite

    @property
    def sessions(self) -> set[str]:
        return sessions_of(self.observations)

    @property
    def share(self) -> float:
        return len(self.sessions) / len(self.exposed)


def problem_of(record: Record, form: Form, signature: Signature) -> Problem:
    """Every problem is made here, so its observations are always just its signature's hits."""
    hits = record.hits(signature)
    return Problem(
        name=signature.keys[0] if signature.keys else " ".join(signature.wordings[0]),
        form=form,
        signature=signature,
        observations=tuple(hits),
        exposed=record.exposed_at(signature, sessions_of(hits)),
    )


def episodes(observations: Iterable[Observation]) -> list[Episode]:
    return [each.episode for each in observations if each.episode]


def commonest(values: Iterable[T]) -> T:
    """The most frequent value; of equals, the first."""
    return Counter(values).most_common(1)[0][0]


def votes(ballots: Iterable[tuple[str, T]]) -> Counter[T]:
    """For each value, the number of sessions that gave it. A ballot is a session and a value."""
    return Counter(value for _, value in dict.fromkeys(ballots))
