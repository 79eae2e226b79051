"""The geometry of the page's bar charts. Every length is a percentage of the chart."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from unreflected_daemon.report.model import Finding, Report, Trend
from unreflected_daemon.report.wording import dates
from unreflected_daemon.support.text import plural
from unreflected_daemon.support.times import DAY, HOUR, iso

_MOST_BARS = 32
_WIDEST, _FILLED, _LOWEST = 9.0, 0.78, 8.0


class Bar(NamedTuple):
    x: float
    width: float
    heights: tuple[float, ...]  # drawn over each other, from the whole to its smallest part
    label: str


class Chart(NamedTuple):
    bars: list[Bar]
    first: str
    last: str
    peak: int


class Timeline:
    """One time axis for all findings, so that their charts can be compared."""

    def __init__(self, report: Report) -> None:
        times = [*report.session_times, *(at for each in report.findings for at in each.seen_at)]
        self._first, self._last = min(times, default=0.0), max(times, default=0.0)
        self._hourly = self._last - self._first < DAY
        self._step = HOUR if self._hourly else DAY
        start = datetime.fromtimestamp(self._first).replace(minute=0, second=0, microsecond=0)
        self._start = (start if self._hourly else start.replace(hour=0)).timestamp()
        self._step *= math.ceil((self._index(self._last) + 1) / _MOST_BARS)

    def chart(self, finding: Finding) -> Chart | None:
        """The sessions that met it, among those that could have."""
        if not finding.seen_at or self._index(self._last) == 0:
            return None
        hits = Counter(map(self._index, finding.seen_at))
        exposed = Counter(map(self._index, finding.exposed_at))
        periods = []
        for index in range(self._index(self._last) + 1):
            # A long session may meet a problem in a later period than the one it started in.
            total = max(exposed[index], hits[index])
            label = f"{self._period(index)}: {hits[index]} of {plural(total, 'session')}"
            periods.append(((total, hits[index]), label))
        return _chart(periods, self._moment(self._first), self._moment(self._last))

    def _index(self, at: float) -> int:
        return int((at - self._start) // self._step)

    def _moment(self, at: float) -> str:
        return iso(at)[: 16 if self._hourly else 10].replace("T", " ")

    def _period(self, index: int) -> str:
        start = self._start + index * self._step
        if self._hourly:
            return self._moment(start)
        return dates(start + DAY / 2, start + self._step - DAY / 2)  # noons survive a clock change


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


def _chart(periods: Sequence[tuple[tuple[int, ...], str]], first: str, last: str) -> Chart:
    peak = max(counts[0] for counts, _ in periods)
    slot = 100 / len(periods)
    width = min(slot * _FILLED, _WIDEST)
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
    return Chart(bars, first, last, peak)
