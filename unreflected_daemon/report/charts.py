"""The geometry of the bar charts. On the page, every length is a percentage of the chart."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from unreflected_daemon.report.model import Trend
from unreflected_daemon.report.wording import dates
from unreflected_daemon.support.text import plural
from unreflected_daemon.verify.verdict import Exposure

_FEWEST_SLOTS, _MOST_BARS = 10, 40
_FILLED, _LOWEST = 0.78, 12.0


class Run(NamedTuple):
    """Sessions in a row that could have met a problem."""

    hit: int
    exposed: int
    days: str


class Bar(NamedTuple):
    x: float
    width: float
    heights: tuple[float, ...]  # drawn over each other, from the whole to its smallest part
    label: str


class Chart(NamedTuple):
    bars: list[Bar]
    first: str
    last: str


def runs(exposures: Sequence[Exposure], most: int) -> list[Run]:
    """A run for each session; or where there are too many, `most` of about equal length."""
    count = min(len(exposures), most)
    edges = [len(exposures) * index // count for index in range(1, count + 1)]
    return [
        Run(sum(each.hit for each in part), len(part), dates(part[0].at, part[-1].at))
        for start, end in itertools.pairwise([0, *edges])
        for part in [exposures[start:end]]
    ]


def exposure_chart(exposures: Sequence[Exposure]) -> Chart | None:
    """The share of each run that met the problem."""
    if not exposures:
        return None
    periods = [
        ((1, run.hit / run.exposed), f"{run.days}: {run.hit} of {plural(run.exposed, 'session')}")
        for run in runs(exposures, _MOST_BARS)
    ]
    return _chart(
        periods, dates(exposures[0].at, None), dates(exposures[-1].at, None), _FEWEST_SLOTS
    )


def trend_chart(trend: Trend) -> Chart | None:
    if not trend.points:
        return None
    periods = [
        (
            (point.sessions, point.mentions, point.failures),
            f"{dates(point.start, point.end - 1)}: {plural(point.sessions, 'session')},"
            f" mentioned in {point.mentions}, failed in {point.failures}",
        )
        for point in trend.points
    ]
    first, last = trend.points[0].start, trend.points[-1].end - 1
    return _chart(periods, dates(first, None), dates(last, None))


def _chart(
    periods: Sequence[tuple[tuple[float, ...], str]], first: str, last: str, slots: int = 0
) -> Chart:
    peak = max(counts[0] for counts, _ in periods)
    slot = 100 / max(len(periods), slots)
    width = slot * _FILLED
    bars = [
        Bar(
            round(index * slot + (slot - width) / 2, 2),
            round(width, 2),
            tuple(count and round(max(100 * count / peak, _LOWEST), 1) for count in counts),
            label,
        )
        for index, (counts, label) in enumerate(periods)
        if counts[0]
    ]
    return Chart(bars, first, last)
