"""Markdown's block structure, with line numbers, as a CommonMark parser sees it."""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from unreflected_daemon.support.files import with_line_feeds
from unreflected_daemon.support.generated import generated_parts

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_ITEM = re.compile(r"(?:([-*+])|\d{1,9}[.)])(?:\s|$)")
_ENDS_LIST = re.compile(r"#{1,6}(?:\s|$)|```|~~~|<!--|>|([-*_])(?: *\1){2,}\s*$")
_FIELD = re.compile(r"[\w-]+:")


class Block(NamedTuple):
    """Lines `start` up to `end`, from 0, without trailing blank ones.

    `kind` is the parser's, or `front_matter`, or `unclosed` for a code fence that never ends.
    """

    kind: str
    start: int
    end: int
    level: int = 0  # of a heading
    text: str = ""  # of a heading


class Section(NamedTuple):
    heading: Block | None  # None for what precedes the first heading
    body: list[Block]


def split_lines(text: str) -> list[str]:
    """Lines with their ends. Unlike `str.splitlines`, only CR and LF end a line."""
    return _LINE.findall(text)


def line_texts(text: str) -> list[str]:
    return with_line_feeds(text).removesuffix("\n").split("\n") if text else []


def front_matter_size(lines: list[str]) -> int:
    """How many lines it takes; the parser would read it as a rule and a heading."""
    if len(lines) > 2 and lines[0].rstrip() == "---" and _FIELD.match(lines[1]):
        return next((n for n, line in enumerate(lines[1:], 2) if line.rstrip() == "---"), 0)
    return 0


def _source(lines: list[str]) -> str:
    skipped = front_matter_size(lines)
    return "\n".join([""] * skipped + lines[skipped:])


@functools.cache
def _block_parser() -> MarkdownIt:
    return MarkdownIt("commonmark").enable("table").disable("inline")


def tokens_of(text: str) -> list[Token]:
    """The blocks' tokens, without front matter. Inline text stays as it was written."""
    return _block_parser().parse(_source(line_texts(text)))


def _whole_list(state: StateBlock, start: int, last: int, silent: bool) -> bool:
    """A rule for the parser that does not look inside a list, where most of its time would go."""

    def line(number: int) -> str:
        return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]

    if state.is_code_block(start) or not (item := _ITEM.match(line(start))):
        return False
    if silent:
        return True
    for end in range(start + 1, last + 1):
        if end == last or state.isEmpty(end) or state.sCount[end] >= state.sCount[start] + 2:
            continue
        if _ENDS_LIST.match(line(end)):
            break
        if other := _ITEM.match(line(end)):
            item = other
        elif state.isEmpty(end - 1):
            break
    state.line = end
    state.push("bullet_list" if item[1] else "ordered_list", "", 0).map = [start, end]
    return True


@functools.lru_cache(maxsize=8)
def blocks(text: str) -> tuple[Block, ...]:
    """The outermost ones. A table counts as a paragraph, and lists that touch as one."""
    lines = line_texts(text)
    found = [Block("front_matter", 0, size)] if (size := front_matter_size(lines)) else []
    parser = MarkdownIt("commonmark").disable(["inline", "reference", "text_join"])
    parser.block.ruler.at("list", _whole_list, {"alt": ["paragraph", "reference", "blockquote"]})
    tokens = parser.parse(_source(lines))
    for at, token in enumerate(tokens):
        if token.level or not token.map:
            continue
        start, end = token.map
        while end > start + 1 and not lines[end - 1].strip():
            end -= 1
        if token.type == "heading_open":
            found.append(Block("heading", start, end, int(token.tag[1]), tokens[at + 1].content))
        elif token.type == "fence" and not _closes(lines[start + 1 : end], token.markup):
            found.append(Block("unclosed", start, end))
        else:
            found.append(Block(token.type.removesuffix("_open"), start, end))
    return tuple(found)


def _closes(lines: list[str], fence: str) -> bool:
    return bool(lines) and lines[-1].strip().startswith(fence)


@functools.lru_cache(maxsize=8)
def sections(text: str) -> tuple[Section, ...]:
    """What another tool generates is one block, which opens a section without a heading."""
    if "\r" in text:  # so that the file as saved and as loaded are parsed once between them
        return sections(with_line_feeds(text))
    found = [Section(None, [])]
    parts = generated_parts(line_texts(text))[::-1]
    covered = 0
    for block in blocks(text):
        if parts and block.end > parts[-1].start:
            start, covered, _ = parts.pop()
            if block.start <= start < block.end and block.kind in ("fence", "unclosed"):
                covered = 0  # only an example of such markers
            else:
                found.append(Section(None, [Block("generated", start, covered)]))
        if block.end <= covered:
            continue
        if block.kind == "heading":
            found.append(Section(block, []))
        else:
            found[-1].body.append(block)
    return tuple(found)


def places(lines: Sequence[str], wanted: Sequence[str]) -> list[int]:
    """Where these lines stand together, whatever spaces end them."""
    bare, wanted = [line.rstrip() for line in lines], [line.rstrip() for line in wanted]
    starts = (at for at, line in enumerate(bare) if wanted and line == wanted[0])
    return [at for at in starts if bare[at : at + len(wanted)] == wanted]
