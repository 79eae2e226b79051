"""The parts of an instruction file that another tool writes, and will write again."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

# A line that is one comment, or one tag with a name as long as tools give theirs.
_MARKER = re.compile(r" {0,3}(?:<!--(.{1,200}?)-->|<(/?\w+(?:-\w+){2,})>)\s*")
_OPENS = re.compile(r"(?<![a-z])(?:begin|start)(?![a-z])", re.I)
_CLOSES = re.compile(r"^/|(?<![a-z])end(?![a-z])", re.I)
_NOTICE = re.compile(r"(?:<!--|>|#)\W*(?:this file (?:is|was) )?(?:auto\w*[- ]?)?generated\b", re.I)
_MAKER = re.compile(r"generated (?:by|with) `?([\w@/.-]*\w)", re.I)
_FOR_FORMATTERS = re.compile(r"\b(?:ignore|disable)\b", re.I)
_HEAD = 3  # lines, within which a file says that all of it is generated


class Generated(NamedTuple):
    """Lines `start` up to `end`, from 0, with their markers."""

    start: int
    end: int
    maker: str  # as its markers name it; empty if they do not


def _name(marker: str) -> str:
    return _CLOSES.sub("", _OPENS.sub("", marker)).strip(" :-_/")


def generated_parts(lines: Sequence[str]) -> list[Generated]:
    """Pairs such as `<!-- x:start -->` and `<!-- x:end -->`, or `<!-- x v2 -->` and `<!-- /x -->`.

    Only the outermost are given. A file with none, that opens by saying it is generated, is one.
    """
    parts: list[Generated] = []
    opened: dict[str, tuple[int, str]] = {}
    for at, line in enumerate(lines):
        if not (found := _MARKER.fullmatch(line)) or _FOR_FORMATTERS.search(line):
            continue
        marker = (found[1] or found[2]).strip()
        key = "".join(_name(marker).casefold().split()[:1]).rstrip(":-_")
        if not _CLOSES.search(marker):
            if key not in opened or _OPENS.search(marker):
                opened[key] = at, marker
        elif key in opened:
            start = opened.pop(key)[0]
            while parts and parts[-1].end > start:
                start = min(start, parts.pop().start)
            parts.append(Generated(start, at + 1, _name(marker)))
    notice = next(filter(_NOTICE.match, lines[:_HEAD]), None)
    if notice and not parts:
        return [Generated(0, len(lines), maker[1] if (maker := _MAKER.search(notice)) else "")]
    return parts
