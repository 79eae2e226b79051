"""Durations and timestamps, as users write them and as we print them."""

from __future__ import annotations

import math
from datetime import UTC, datetime

from unreflected_daemon.support.text import plural

MINUTE, HOUR, DAY = 60, 3600, 86400
LATEST = 1e11  # the year 5138; a stored time beyond it is damage
_UNITS = {"s": 1, "m": MINUTE, "h": HOUR, "d": DAY}
_LONGEST = 36500 * DAY


def parse_duration(text: str) -> float:
    """Seconds in `90s`, `2m`, `1.5h` or `3d`; a bare `0` needs no unit. Raises `ValueError`."""
    word = text.strip().lower()
    if word == "0":
        return 0.0
    try:
        seconds = float(word[:-1]) * _UNITS[word[-1:]]
    except (KeyError, ValueError):
        seconds = math.nan
    if seconds > _LONGEST:
        raise ValueError(f"{text!r} is longer than 100 years")
    if not seconds >= 0:
        raise ValueError(f"{text!r} is not a duration such as 30s, 90m, 12h or 3d")
    return seconds


def describe_duration(seconds: float) -> str:
    """A rounded span for people: `40 seconds`, `3 hours`, `12 days`."""
    for unit, name in ((DAY, "day"), (HOUR, "hour"), (MINUTE, "minute")):
        if seconds >= 2 * unit:
            return plural(round(seconds / unit), name)
    return plural(max(round(seconds), 0), "second")


def iso(timestamp: float) -> str:
    """ISO 8601 in local time, with its offset."""
    return datetime.fromtimestamp(timestamp, UTC).astimezone().isoformat(timespec="seconds")


def day(timestamp: float) -> str:
    """The local date, as `2026-03-15`."""
    return iso(timestamp)[:10]


def iso_or_none(at: float | None) -> str | None:
    return None if at is None else iso(at)
