"""Did that very problem stop? Counts before and after a fix, and the rule that reads them."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Literal, NamedTuple

from msgspec import Struct

from unreflected_daemon.problems.signature import Record, Signature, sessions_of
from unreflected_daemon.support.text import plural

Name = Literal["too_early", "working", "not_working"]

LUCK = 0.05  # the customary level for a single test
FEWEST = 5  # a fix is applied when its problem looks worst, so a very short clean run is no news
ALWAYS_ENOUGH = 10  # sessions; a fix that has not halved the rate by then should be looked at
RELAPSES = 3  # sessions; a problem that is back in one or two may be so by chance
_FORESEEN = 500  # sessions; beyond that, no promise is made
RULE = (
    f"Only sessions that could have met the problem count. After {FEWEST} of them, a fix is working"
    f" if the problem's rate has at least halved, and chance would do that less than {LUCK:.0%} of"
    f" the time. It is not working if the rate has not halved after {ALWAYS_ENOUGH}, or once the"
    f" problem is back in {RELAPSES} at three quarters of its old rate or more."
)


class Tally(Struct, frozen=True):
    hit: int = 0
    exposed: int = 0

    @property
    def rate(self) -> float:
        return self.hit / self.exposed if self.exposed else 0.0


class Exposure(NamedTuple):
    """A session, or a log, that could have met the problem."""

    at: float
    hit: bool


class Verdict(NamedTuple):
    name: Name
    before: Tally
    after: Tally
    unit: str = "session"

    @property
    def counts(self) -> str:
        """`16 of 18 sessions before, 0 of 9 since`."""
        before = f"{self.before.hit} of {plural(self.before.exposed, self.unit)} before"
        if not self.after.exposed:
            return f"{before}, none that could have met it since"
        return f"{before}, {self.after.hit} of {self.after.exposed} since"

    @property
    def missing(self) -> str | None:
        """What it would take to call a fix working, while it is too early."""
        if self.name != "too_early":
            return None
        for more in range(1, _FORESEEN):
            if decide(self.before, Tally(self.after.hit, self.after.exposed + more)) == "working":
                return f"{plural(more, f'more clean {self.unit}')} would show that it works"
        return "the problem was too rare for any drop to be told from chance"


def exposures(signature: Signature, record: Record) -> list[Exposure]:
    """A session without a start time is neither before nor after a fix, and is left out."""
    hit = sessions_of(record.hits(signature))
    exposed = record.exposed(signature, hit)
    return [Exposure(each.at, each.id in hit) for each in exposed if each.at is not None]


def tally(seen: Iterable[Exposure], start: float = -math.inf, end: float = math.inf) -> Tally:
    hits = [exposure.hit for exposure in seen if start < exposure.at <= end]
    return Tally(sum(hits), len(hits))


def chance(before: Tally, after: Tally) -> float:
    """Fisher's exact test, one-sided: that so few of all the hits fall after the fix."""
    hits = before.hit + after.hit
    ways = (
        math.comb(after.exposed, late) * math.comb(before.exposed, hits - late)
        for late in range(after.hit + 1)
    )
    return sum(ways) / math.comb(before.exposed + after.exposed, hits)


def decide(before: Tally, after: Tally) -> Name:
    halved = after.rate <= before.rate / 2
    if halved and after.exposed >= FEWEST and chance(before, after) < LUCK:
        return "working"
    if after.exposed >= ALWAYS_ENOUGH:
        return "too_early" if halved else "not_working"
    if after.hit >= RELAPSES and after.rate >= before.rate * 3 / 4:
        return "not_working"
    return "too_early"


def judge(
    seen: list[Exposure],
    applied_at: float,
    counted_then: Tally,
    until: float = math.inf,
    unit: str = "session",
) -> Verdict:
    """`counted_then` is the tally on the day of the fix, since old digests expire."""
    before = max(tally(seen, end=applied_at), counted_then, key=lambda one: one.exposed)
    after = tally(seen, applied_at, until)
    return Verdict(decide(before, after), before, after, unit)
