"""A moment in the past, as people write it: `3d`, `two weeks ago`, `Monday`, `15 March`."""

from __future__ import annotations

import contextlib
import re
from datetime import datetime, timedelta

from unreflected_daemon.support.times import DAY, HOUR, MINUTE

_COUNTED = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    " sixteen seventeen eighteen nineteen twenty"
)
_NUMBERS = {word: value for value, word in enumerate(_COUNTED.split(), 1)} | {
    "a": 1, "an": 1, "couple": 2, "couple of": 2, "few": 3, "dozen": 12, "thirty": 30,
    "forty": 40, "fifty": 50, "hundred": 100,
}  # fmt: skip
NUMBER = r"(?:\d{1,9}(?:\.\d+)?|" + "|".join(sorted(_NUMBERS, key=len, reverse=True)) + ")"
_UNITS = {
    word: seconds
    for words, seconds in (
        ("s sec second", 1),
        ("m min minute", MINUTE),
        ("h hr hour", HOUR),
        ("d day", DAY),
        ("w wk week", 7 * DAY),
        ("fortnight", 14 * DAY),
        ("mo month", 30 * DAY),
        ("y yr year", 365 * DAY),
    )
    for word in words.split()
}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DATES = ("%Y %m %d", "%Y %m", "%Y", "%d %B %Y", "%B %d %Y", "%Y %B %d", "%B %Y")
_YEARLESS = ("%d %B", "%B %d", "%B")
_CLOCK = r"(?:^| )(?:at )?(\d{1,2})(?::(\d\d)(?::(\d\d))? ?([ap]m)?| ?([ap]m))$"


def number(text: str) -> float:
    """The value of what `NUMBER` matched."""
    return _NUMBERS.get(text.lower()) or float(text)


def parse_when(text: str, now: float) -> float:
    """Seconds since the epoch; a day begins at local midnight. Raises `ValueError`."""
    words = " ".join(text.lower().replace(",", " ").split())
    if (span := _span(words)) is not None:
        return max(now - span, 0.0)
    present = datetime.fromtimestamp(now)
    try:
        return datetime.fromisoformat(text.strip().upper()).timestamp()
    except (ValueError, OverflowError):
        words, clock = _without_clock(words)
    midnight = present.replace(hour=0, minute=0, second=0, microsecond=0)
    date = _named_day(words, midnight) or _numeric_date(words) or _spelled_date(words, midnight)
    if date is None or date.year < 1971 or not text.strip():
        raise ValueError(f"{text!r} is not a duration or a date; try 3d, 2w, monday or 2026-03-15")
    return (date + clock).timestamp()


def _span(words: str) -> float | None:
    if words == "0":
        return 0.0
    if len(parts := re.findall(r"(\d{1,9})([smhdw])", words)) > 1 and words.isalnum():
        whole = "".join(count + unit for count, unit in parts) == words
        return sum(int(count) * _UNITS[unit] for count, unit in parts) if whole else None
    units = "|".join(_UNITS)
    match = re.fullmatch(
        rf"(?:the )?(?:(last|past|previous) )?(?:(?:a )?({NUMBER}) ?)?({units})s?(?: ago)?", words
    )
    if match is None or not (match[1] or match[2]):
        return None
    return number(match[2] or "1") * _UNITS[match[3]]


def _without_clock(words: str) -> tuple[str, timedelta]:
    match = re.search(_CLOCK, words)
    if match is None:
        return words, timedelta()
    hours, minutes, seconds = (int(part or 0) for part in match.groups()[:3])
    if hours > 23 or minutes > 59 or seconds > 59:
        return words, timedelta()
    if half := match[4] or match[5]:
        hours = hours % 12 + (12 if half == "pm" else 0)
    clock = timedelta(hours=hours, minutes=minutes, seconds=seconds)
    return words[: match.start()] or "today", clock


def _named_day(words: str, today: datetime) -> datetime | None:
    for index, name in enumerate(_WEEKDAYS):
        if words.removeprefix("last ") in (name, name[:3]):
            back = (today.weekday() - index) % 7 or (7 if words.startswith("last ") else 0)
            return today - timedelta(days=back)
    return {
        "today": today,
        "this morning": today,
        "yesterday": today - timedelta(days=1),
        "this week": today - timedelta(days=today.weekday()),
        "this month": today.replace(day=1),
        "this year": today.replace(month=1, day=1),
    }.get(words)


def _numeric_date(words: str) -> datetime | None:
    """With dots the day comes first; with slashes or dashes only one reading may be possible."""
    match = re.fullmatch(r"(\d\d?)([./-])(\d\d?)\2(\d{4})", words)
    if match is None:
        return None
    first, second, year = int(match[1]), int(match[3]), int(match[4])
    readings = set()
    for month, day in ((second, first), (first, second))[: 1 if match[2] == "." else 2]:
        with contextlib.suppress(ValueError):
            readings.add(datetime(year, month, day))
    if len(readings) > 1:
        choices = " or ".join(f"{reading:%Y-%m-%d}" for reading in sorted(readings))
        raise ValueError(f"{words!r} could be either of two days; write {choices}")
    return next(iter(readings), None)


def _spelled_date(words: str, today: datetime) -> datetime | None:
    plain = re.sub(r"(?<=\d)(?:st|nd|rd|th)\b|\b(?:the|of)\b|[./-]", " ", words)
    plain = " ".join(re.sub(r"\bsept\b", "sep", plain).split())
    attempts = [(plain, form, False) for form in _DATES] + [
        (f"{plain} {year}", f"{form} %Y", True)
        for year in (today.year, today.year - 1)
        for form in _YEARLESS
    ]
    for text, form, must_be_past in attempts:
        for spelling in (form, form.replace("%B", "%b")):
            with contextlib.suppress(ValueError):
                date = datetime.strptime(text, spelling)
                if not must_be_past or date <= today:
                    return date
    return None
