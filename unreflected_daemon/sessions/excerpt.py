"""Cuts text down to what a digest keeps, redacted. Output is cut in whole lines."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from unreflected_daemon.support.redact import redact, without_private_keys

GAP = "…"
FAILURE_LIMIT, SUCCESS_LIMIT = 3000, 600
_LINE_LIMIT = 400
_OVERLAP = 200  # redacted beyond a cut, so that the cut cannot split a secret and save its start
_MOST_MATCHES = 400

# Looked for in lower-cased text, by substring search, which is many times faster than a pattern.
# Most output is a success's, where only the commonest words are worth the time.
_ALARMS = ("error", "fail", "fatal", "panic", "exception", "warn", "cannot", "not found", "✗", "×")
_TROUBLES = (
    *_ALARMS,
    *("err!", "errno", "traceback", "can't", "could not", "couldn't", "unable to", "not ok"),
    *("not permitted", "not defined", "not installed", "recognized", "no such", "no module"),
    *("no rule", "no matches", "denied", "refused", "undefined", "expected", "unknown", "invalid"),
    *("unresolved", "illegal", "missing", "timed out", "assert", "conflict", "abort", "caused by"),
    *("segmentation", "would reformat", "✘", "✖", "❌", "━━", "***", "\ne  ", "●"),
)
_POSITION = r":\d+:(?:\d+:?)? "  # how compilers and linters open a complaint
_CAUSE = (
    r"(?i)(?:error|exception|fatal|panic|err!)(?:\[\w+\]| \w*\d+)?:|panicked|^E  |━━|^\s*[×✖✗✘]"
    r"|^\W*fail(?:ed)?\b|not found|no such|undefined|cannot|denied|^\S+:\d+:(?:\d+:)? "
    r"|\[error\]|caused by|\d:\d+ +error|^\s*●|^not ok"
)
_PASSING = r"(?i)\s*(?:\(pass\)|✓|✔|ok\b|--- pass|pass\b)|.*(?: passed +\[|\.\.\. ok$)"


def opening(text: str, limit: int) -> str:
    """The first `limit` characters, white space intact."""
    return redact(text[: limit + _OVERLAP])[:limit]


def both_ends(text: str, first: int, last: int) -> str:
    """The `first` and the `last` characters, with a line that marks the gap."""
    if len(text) <= first + last:
        return redact(text)
    ending = redact(text[-last - _OVERLAP :])[-last:]
    # A word that the cut splits goes, for it may be the end of a long token.
    return f"{opening(text, first)}\n{GAP}\n{re.sub(r'^[!-~]* ?', '', ending)}"


def plain(text: str) -> str:
    """Output without colour codes, and with LF line ends."""
    if "\x1b" in text:
        text = re.sub(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\(B)", "", text)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return without_private_keys(text).strip("\n")


def once(text: str) -> str:
    """Output whose closing lines are printed twice, with the repeat left out."""
    if "\n\n" not in text:
        return text
    text = text.rstrip()
    ending = text[text.rfind("\n") + 1 :]
    end = len(text) - len(ending)
    for _ in range(20):
        end = text.rfind(ending + "\n\n", 0, end)
        if end < 0:
            break
        first, repeat = text[: end + len(ending)], text[end + len(ending) :].strip()
        if first.endswith(repeat):
            return first
    return text


def _troubled(text: str, words: tuple[str, ...], pattern: str | None = None) -> Iterator[int]:
    """The numbers of the lines that hold one of the `words` or match `pattern`, in order."""
    lower = text.lower()
    places = [match.start() for match in re.finditer(pattern, lower)] if pattern else []
    for word in words:
        place = lower.find(word)
        while place >= 0:
            places.append(place + 1)
            place = lower.find(word, place + 1)
    number = counted = 0
    for place in sorted(places):
        passed = lower.count("\n", counted, place)
        if passed or not counted:
            number += passed
            yield number
        counted = place


def _distinct(lines: list[str], numbers: Iterator[int], most: int) -> Iterator[int]:
    seen: set[str] = set()
    for number in numbers:
        line = lines[number][:_LINE_LIMIT]
        if line not in seen and not re.match(_PASSING, line):
            seen.add(line)
            yield number
            if len(seen) == most:
                return


def _join(lines: list[str], wanted: list[int], limit: int) -> str:
    """The `wanted` lines, most wanted first, as far as they fit; then in their own order."""
    chosen: set[int] = set()
    for number in wanted:
        if 0 <= number < len(lines) and number not in chosen:
            cost = min(len(lines[number]), _LINE_LIMIT) + 2
            if cost <= limit:
                limit -= cost
                chosen.add(number)
    kept, previous = [], -1
    for number in sorted(chosen):
        if number != previous + 1:
            kept.append(GAP)
        line, previous = lines[number], number
        kept.append(line if len(line) <= _LINE_LIMIT else opening(line, _LINE_LIMIT))
    if previous != len(lines) - 1:
        kept.append(GAP)
    return redact("\n".join(kept))


def of_failure(text: str) -> str:
    """The head, the tail, and the lines that look like the cause with those around them."""
    if len(text) <= FAILURE_LIMIT:
        return redact(text.rstrip())
    lines = text.rstrip().split("\n")
    last = len(lines) - 1
    troubled = list(_distinct(lines, _troubled(text, _TROUBLES, _POSITION), 10 * _MOST_MATCHES))
    causes = [number for number in troubled if re.search(_CAUSE, lines[number][:_LINE_LIMIT])]
    # From both ends in turn: compilers name the cause first, test runners and tracebacks last.
    causes = [number for pair in zip(causes, reversed(causes), strict=True) for number in pair]
    wanted = [0, last, *causes[:8], 1, last - 1, last - 2]
    for number in causes[:6]:
        wanted += (number + 1, number - 1, number + 2, number - 2)
    wanted += (2, last - 3, last - 4)
    for number in causes[6:_MOST_MATCHES] + troubled[:_MOST_MATCHES]:
        wanted += (number, number + 1, number - 1)
    for step in range(3, 30):
        wanted += (last - step, step)
    return _join(lines, wanted, FAILURE_LIMIT)


def likely_cause(output: str) -> str:
    """The one line of a failure's output that best says what went wrong."""
    lines = [line for line in output.split("\n") if line.strip(" " + GAP)]
    causes = [line for line in lines if re.search(_CAUSE, line)]
    # A line of quoted source code, or a heading over the cause, is second best.
    return min(
        causes or lines, key=lambda line: bool(re.search(r"^\s*\d+ [|│]|━━", line)), default=""
    )


def of_success(text: str, is_displayed: Callable[[], bool]) -> str:
    """The first lines, and those that look like errors unless the text is merely displayed.

    `is_displayed` is costly, and is asked only where it would save more or change the result.
    """
    lines = text.split("\n", 2)
    if len(lines) > 2 and not (len(text) > FAILURE_LIMIT and is_displayed()):
        troubled = list(_troubled(text, _ALARMS))
        if troubled and not is_displayed():
            lines = text.split("\n")
            return _join(lines, [0, 1, *_distinct(lines, iter(troubled), 20)], SUCCESS_LIMIT)
    return _join(lines, [0, 1], SUCCESS_LIMIT) if text else ""
