"""The text of `reflection.md`: frontmatter and a narrative, within the size limit."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import date, datetime

from unreflected_daemon.mood.narrative import narrate
from unreflected_daemon.mood.week import Talk
from unreflected_daemon.support.times import iso

SIZE_LIMIT = 5000  # bytes
WRITTEN, REWORDED = 'writtenBy: "model"\n', 'rewordedBy: "model"\n'
_OURS = re.compile(
    r'---\nupdatedDate: "([\d-]{10}T[\d:]{8}[+-][\d:]{5})"\ntimestamp: "\1"\n'
    rf"({WRITTEN}|{REWORDED})?---\n"
)


def document(body: str, now: float, label: str = "") -> str:
    # The quotes matter: madz loads no context at all if a timestamp is not a string.
    fields = f'updatedDate: "{iso(now)}"\ntimestamp: "{iso(now)}"\n'
    return f"---\n{fields}{label}---\n" + (f"\n{body}\n" if body else "")


def has_our_frontmatter(text: str) -> bool:
    return bool(_OURS.match(text))


def written_by_model_at(text: str) -> float | None:
    found = _OURS.match(text)
    try:
        return (
            datetime.fromisoformat(found[1]).timestamp() if found and found[2] == WRITTEN else None
        )
    except ValueError:
        return None


def fitted_narrative(week: Sequence[Talk], now: float, limit: int = SIZE_LIMIT) -> str:
    """The narrative, without as many of the oldest sessions as must go for its file to fit."""
    for dropped in range(len(week)):
        body = narrate(week[dropped:], date.fromtimestamp(now))
        if len(document(body, now).encode()) <= limit:
            return body
    return ""
