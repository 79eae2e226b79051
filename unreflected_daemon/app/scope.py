"""Which sessions a review reads, and why."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, TypeVar

from unreflected_daemon.app.when import NUMBER, number, parse_when
from unreflected_daemon.report.model import Scope
from unreflected_daemon.support.errors import UserError
from unreflected_daemon.support.text import plural
from unreflected_daemon.support.times import iso

SIZES = {"single": 1, "recent": 5, "default": 10, "deep": 20, "all": None}
_PURPOSES = {
    "single": "The single scope looks at the last session alone",
    "recent": "The recent scope shows what went wrong lately",
    "default": "The default scope is wide enough to show repeats and recent enough to matter",
    "deep": "The deep scope looks for patterns that take many sessions to show",
    "all": "The whole history was asked for",
    "trend": "The trend scope follows one subject over time",
    "last": "A number of sessions was asked for",
    "since": "A period was asked for",
}

_SESSION = r"(?:session|conversation|chat|run|transcript)"
_CHANGED = (
    r"(?:improv(?:ed?|ing)|chang(?:ed?|ing)|evolv(?:ed?|ing)|develop(?:ed)?|progress(?:ed|ing)"
    r"|trend(?:ed|ing)|(?:got(?:ten)?|get(?:ting)?|become|any) (?:any )?(?:better|worse))"
)
_SUBJECTS = (
    rf"\b(?:how (?:much )?)?(?:has|have|did|is|are) (.+?) (?:been )?{_CHANGED}\b",
    r"\bhow (?:is|are|has|have) (.+?) (?:been )?(?:going|doing|gone)\b",
    rf"\b(?:trends? (?:of|for|in|on)|mentioning|{_SESSION}s (?:about|that mention)) ([^?!]+)",
)
_COUNT = (
    rf"\b(?:(?:last|latest|past|previous|recent) )?(?!an? )({NUMBER})"
    rf" (?:\w+ ){{0,2}}?{_SESSION}s?\b|\b(?:last|latest) (\d{{1,9}})\W*$"
)
_PERIOD = (
    rf"\b(?:last|past|previous) (?:{NUMBER} ?)?(?:minute|hour|day|week|fortnight|month|year)s?\b"
    r"|\b(?:today|yesterday|this (?:morning|week|month|year))\b|\bsince [^?!]+"
)
# The first that matches wins, so an explicit extent comes before a hint at one.
_NAMED = (
    ("single", rf"\b(?:last|latest|previous|most recent|single) {_SESSION}\b|\blast time\b"),
    (
        "all",
        rf"\b(?:all|every) (?:\w+ ){{0,2}}?{_SESSION}s?\b|\b(?:everything|all[ -]time|ever)\b"
        r"|\b(?:whole|entire|full|all) history\b|^all$",
    ),
    ("recent", r"\b(?:recent(?:ly)?|lately|of late)\b"),
    (
        "deep",
        r"\b(?:recur\w*|patterns?|repeat\w*|keeps? \w+ing|again and again|over and over"
        r"|systemic|deep\w*|thorough\w*)\b",
    ),
)


class ScopeRequest(NamedTuple):
    """Every part narrows the others, and outranks what `ask` says of the same thing."""

    name: str | None = None
    last: int | None = None
    since: str | None = None
    about: str | None = None
    ask: str | None = None
    until: str | None = None


class Timed(Protocol):
    @property
    def started_at(self) -> float | None: ...
    @property
    def ended_at(self) -> float | None: ...


T = TypeVar("T", bound=Timed)


def subject(request: ScopeRequest) -> str | None:
    """What the trend is about, if this is the trend scope."""
    return request.about or _asked_subject(" ".join((request.ask or "").split()))[0]


def _asked_subject(ask: str) -> tuple[str | None, str]:
    """The subject, and the words that named it."""
    for pattern in _SUBJECTS:
        if match := re.search(pattern, ask, re.IGNORECASE):
            text = re.sub(rf"(?i)(?: (?:in|over|during))?(?: the)? (?:{_PERIOD}).*", "", match[1])
            text = re.sub(r"(?i)^(?:the|my|our) | over time$", "", text).strip("\"'`“”‘’ .")
            if text and text.lower() not in ("it", "things", "anything", "everything", "i", "we"):
                return text, ask[match.start() : max(match.start(1) + len(text), match.end())]
    return None, ""


def _asked_period(ask: str, now: float) -> str | None:
    """The longest run of words that reads as a time."""
    for match in re.finditer(_PERIOD, ask, re.IGNORECASE):
        words = match[0].rstrip(". ").split()[:7]
        for end in range(len(words), 0, -1):
            try:
                _cutoff(" ".join(words[:end]), now)
            except UserError:
                continue
            return " ".join(words[:end])
    return None


def _interpret(request: ScopeRequest, now: float) -> tuple[ScopeRequest, list[str]]:
    """The request with its plain words turned into options, and the words that counted."""
    ask = " ".join((request.ask or "").split())
    used = []
    about, naming = _asked_subject(ask)
    if about and not request.about:
        request = request._replace(about=about)
        used.append(naming)
        ask = ask.replace(about, "…", 1)
    if not request.since and (period := _asked_period(ask, now)):
        request = request._replace(since=period)
        used.append(period)
        ask = ask.replace(period, "…", 1)
    if request.name or request.last:
        return request, used
    count = re.search(_COUNT, ask, re.IGNORECASE)
    if count and (last := int(number(count[1] or count[2]))):
        return request._replace(last=last), [*used, count[0]]
    for name, pattern in () if request.since or request.about else _NAMED:
        if match := re.search(pattern, ask, re.IGNORECASE):
            return request._replace(name=name), [*used, match[0]]
    return request, used


def _cutoff(when: str, now: float, option: str = "--since") -> float:
    try:
        return parse_when(re.sub(r"(?i)^since ", "", when), now)
    except ValueError as error:
        raise UserError(f"{option}: {error}") from None


def _period(request: ScopeRequest, now: float) -> tuple[float, float]:
    """Its end is not part of it, so that no session is in two periods that meet."""
    return (
        -math.inf if request.since is None else _cutoff(request.since, now),
        math.inf if request.until is None else _cutoff(request.until, now, "--until"),
    )


def _moment(at: float) -> str:
    return iso(at)[:16].replace("T", " ").removesuffix(" 00:00")


def check(request: ScopeRequest, now: float) -> None:
    """Raises `UserError` for a request that `choose` would refuse, before anything is read."""
    start, end = _period(request, now)
    if start > now:
        raise UserError(f"--since: {request.since!r} is in the future")
    if end <= start:
        raise UserError(f"--until: {request.until!r} is not after --since {request.since!r}")
    if request.last is not None and request.last < 1:
        raise UserError("--last: must be 1 or more")
    if request.about is not None and not request.about.strip():
        raise UserError("--about: name a subject, such as --about tests")


def choose(
    request: ScopeRequest, sessions: Sequence[T], now: float, mentions: Callable[[T, str], bool]
) -> tuple[list[T], Scope]:
    """The sessions in scope, newest first as `sessions` is."""
    check(request, now)
    request, words = _interpret(request, now)
    chosen, filters = list(sessions), ""
    if request.since or request.until:
        start, end = _period(request, now)
        chosen = [e for e in chosen if (at := e.ended_at or e.started_at) and start <= at < end]
        filters += f" active since {_moment(start)}" if request.since else ""
        filters += f" that ended before {_moment(end)}" if request.until else ""
    if request.about:
        chosen = [each for each in chosen if mentions(each, request.about)]
        filters += f" mentioning `{request.about}`"
    name = request.name or ("since" if request.since or request.until else "default")
    name = "trend" if request.about else "last" if request.last else name
    matching = len(chosen)
    chosen = chosen[: request.last or SIZES.get(request.name or name)]

    reason = f"{_PURPOSES[name]}: {_extent(len(chosen), matching, len(sessions), filters)}."
    if words:
        reason = f"Chosen by the words {' and '.join(f'`{each}`' for each in words)}. {reason}"
    elif request.ask:
        reason = f"No words in the request chose the scope. {reason}"
    times = [at for each in chosen for at in (each.started_at, each.ended_at) if at is not None]
    return chosen, Scope(
        name=name,
        sessions=len(chosen),
        available=len(sessions),
        start=min(times, default=None),
        end=max(times, default=None),
        reason=reason,
        is_plain=not (filters or request.ask),
    )


def _extent(chosen: int, matching: int, available: int, filters: str) -> str:
    if chosen < matching:
        return f"the latest {chosen} of {plural(matching, 'session')}{filters}"
    if filters:
        return f"{plural(chosen, 'session')}{filters}, out of {available}"
    return "there is only one session" if available == 1 else f"all {available} sessions"
