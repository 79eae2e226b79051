"""Adding, replacing and removing lines of a Markdown text, leaving all else as it is."""

from __future__ import annotations

import bisect
import difflib
import re
from collections.abc import Collection, Sequence

from unreflected_daemon.support.markdown import (
    Block,
    Section,
    front_matter_size,
    line_texts,
    places,
    sections,
    split_lines,
)

_BULLET = re.compile(r"[-*+] ")
_HEADING = re.compile(r"#{1,6}(\s|$)")
_OPENING_COMMENT = re.compile(r"<!--(?!\s*/)(?!.*\bend\b)", re.IGNORECASE)
_ALIKE = 0.75
_NEIGHBOURS = 4  # lines on each side, which reach past a blank line, a heading and another


def line_end(text: str) -> str:
    """The line end that most of the text uses."""
    pairs = text.count("\r\n")
    counts = {"\n": text.count("\n") - pairs, "\r\n": pairs, "\r": text.count("\r") - pairs}
    return max(counts, key=counts.__getitem__)


def split_front_matter(text: str) -> tuple[str, str]:
    """The front matter and the rest, with LF line ends."""
    lines = line_texts(text)
    size = front_matter_size(lines)
    return "\n".join(lines[:size]), "\n".join(lines[size:])


def _draft_lines(draft: str) -> list[str]:
    return line_texts(draft.strip("\r\n").rstrip())


def _title(text: str) -> str:
    return " ".join(text.lstrip("#").split()).casefold()


def _named(text: str, name: str) -> list[Section]:
    """The section of that name, followed by its subsections."""
    family: list[Section] = []
    level, title = 0, _title(name)
    for section in sections(text):
        if section.heading is None:
            continue
        if family and section.heading.level <= level:
            break
        if family or _title(section.heading.text) == title:
            level = level or section.heading.level
            family.append(section)
    return family


def has_section(text: str, name: str) -> bool:
    return bool(_named(text, name))


def copies(text: str, draft: str) -> list[int]:
    """The lines, from 0, at which the draft stands."""
    return places(line_texts(text), _draft_lines(draft))


def _last_block(section: Section, lines: list[str], closes_file: bool) -> Block | None:
    """What new text should follow: not a divider, nor a marker that opens the next section."""
    for block in reversed(section.body):
        leads_on = block.kind == "hr" or _OPENING_COMMENT.match(lines[block.start])
        if block.kind != "unclosed" and (closes_file or not leads_on):
            return block
    return section.heading


def append(text: str, draft: str, section: str | None, after: str | None = None) -> str:
    """The text with the draft inserted at the end of `section`, or of the text."""
    lines, last_section, new = line_texts(text), sections(text)[-1], _draft_lines(draft)
    family = _named(text, section) if section else []
    if family:
        holding = (s for s in family if any(after in lines[b.start : b.end] for b in s.body))
        home = next(holding, family[0])
    else:
        home = last_section
        if section and not (_HEADING.match(new[0]) and _title(new[0]) == _title(section)):
            new = [f"## {section.lstrip('# ')}", "", *new]
    last = _last_block(home, lines, home is last_section)
    end = line_end(text)
    if last is None:
        return end.join([*new, ""]) + (end if text.strip() else "") + text
    if not (last.kind == "bullet_list" and _BULLET.match(new[0])):
        new = ["", *new]
    return spliced(text, last.end, last.end, new)


def prepend(text: str, draft: str) -> str:
    """The text with the draft right below its front matter and its title."""
    lines = line_texts(text)
    at = front_matter_size(lines)
    opening = next((n for n in range(at, len(lines)) if lines[n].strip()), at)
    if "".join(lines[opening : opening + 1]).startswith("# "):
        at = opening + 1
    below = [""] if "".join(lines[at : at + 1]).strip() else []
    return spliced(text, at, at, [""] * bool(at) + _draft_lines(draft) + below)


def spliced(text: str, start: int, end: int, new: Sequence[str]) -> str:
    """With `new` in place of these lines. A text without a final line end stays without one."""
    ending = line_end(text)
    added = "" if text.endswith(("\r", "\n")) or not text else ending
    lines = split_lines(text + added)
    lines[start:end] = [line + ending for line in new]
    return re.sub(r"(\r\n|\r|\n)\Z", "", "".join(lines), count=1) if added else "".join(lines)


def _nearest(starts: list[int], line: int) -> int:
    return min(starts, key=lambda at: abs(at + 1 - line))


def rewrite(text: str, old: str, new: str, line: int) -> str:
    """With `new`, which may be empty, in place of the copy of `old` nearest to that line."""
    start = _nearest(copies(text, old), line)
    end = start + len(_draft_lines(old))
    return spliced(text, start, end, _draft_lines(new)) if new.strip() else _cut(text, start, end)


def gap(before: str, after: str) -> tuple[bytes, ...]:
    """The lines above a cut, in it and below it; as bytes, since not all text is valid UTF-8."""
    old, new = line_texts(before), line_texts(after)
    at = shared_start(old, new)
    parts = new[:at][-_NEIGHBOURS:], old[at : at + len(old) - len(new)], new[at:][:_NEIGHBOURS]
    return tuple("\n".join([*part, ""]).encode("utf-8", "surrogatepass") for part in parts)


def refill(text: str, gap: Sequence[bytes], line: int) -> str:
    """With the lines of a `gap` back among the most of their neighbours, or else at that line."""
    lines = line_texts(text)
    above, cut, below = (line_texts(part.decode("utf-8", "surrogatepass")) for part in gap)

    def fit(at: int) -> tuple[int, int]:
        up = shared_start(above[::-1], lines[max(at - _NEIGHBOURS, 0) : at][::-1])
        found = lines[at - up : at + shared_start(below, lines[at : at + _NEIGHBOURS])]
        return len(found) * any(found), -abs(at + 1 - line)

    at = max(range(len(lines) + 1), key=fit)
    return spliced(text, at, at, cut)


def shared_start(one: Sequence[object], other: Sequence[object]) -> int:
    """How long a start two texts or lists share; by halving, since slices compare fast."""
    sizes = range(1, min(len(one), len(other)) + 1)
    return bisect.bisect(sizes, False, key=lambda size: one[:size] != other[:size])


def _cut(text: str, start: int, end: int) -> str:
    """Remove these lines, and the blank line that only they needed."""
    lines, bare = split_lines(text), line_texts(text)
    blank_below = end < len(bare) and not bare[end].strip()
    if start == 0:
        return "".join(lines[end + (blank_below and any(bare[end:])) :])
    joins_list = end < len(bare) and _BULLET.match(bare[start]) and bare[end].strip()
    if not bare[start - 1].strip() and not (joins_list and not _HEADING.match(bare[end])):
        start -= 1
    if start == 0:
        return "".join(lines[end:])
    closing = lines[end - 1][len(bare[end - 1]) :]
    return "".join([*lines[: start - 1], bare[start - 1], closing, *lines[end:]])


def remove(text: str, draft: str, section: str | None) -> str:
    """The text without the draft. Of several copies, the one in `section` goes."""
    if not (starts := copies(text, draft)):
        return text
    family = _named(text, section) if section else []
    inside = [at for at in starts for s in family if any(b.start <= at < b.end for b in s.body)]
    start = (inside or starts)[-1]
    return _cut(text, start, start + len(_draft_lines(draft)))


def remove_if_empty(text: str, section: str) -> str:
    family = _named(text, section)
    if len(family) != 1 or family[0].body or family[0].heading is None:
        return text
    return _cut(text, family[0].heading.start, family[0].heading.end)


def edited_copies(text: str, draft: str, others: Collection[str] = ()) -> list[tuple[int, str]]:
    """The numbered lines that look like a line of the draft, and are in none of `others`."""
    known = {line.strip() for other in others for line in line_texts(other)}
    ours = [line.strip() for line in _draft_lines(draft) if len(line.split()) > 2]
    words = set(draft.split())

    def is_alike(line: str) -> bool:
        own = line.split()  # Comparing letters is slow, and few lines share half of their words.
        is_near = 2 * sum(word in words for word in own) >= len(own)
        return is_near and bool(difflib.get_close_matches(line, ours, 1, _ALIKE))

    lines = enumerate((line.strip() for line in line_texts(text)), 1)
    return [
        (number, line)
        for number, line in lines
        if line not in known and (any(one in line for one in ours) or is_alike(line))
    ]
