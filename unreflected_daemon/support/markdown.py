"""Markdown's block structure, with line numbers, as a CommonMark parser sees it."""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from unreflected_daemon.support.generated import generated_parts

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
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
    return [line.rstrip("\r\n") for line in split_lines(text)]


def _front_matter(lines: list[str]) -> int:
    """How many lines it takes; the parser would read it as a rule and a heading."""
    if len(lines) > 2 and lines[0].rstrip() == "---" and _FIELD.match(lines[1]):
        return next((n for n, line in enumerate(lines[1:], 2) if line.rstrip() == "---"), 0)
    return 0


def parse(text: str) -> SyntaxTreeNode:
    """The tree of blocks, without front matter. Inline text stays as it was written."""
    lines = line_texts(text)
    skipped = _front_matter(lines)
    parser = MarkdownIt("commonmark").enable("table").disable("inline")
    return SyntaxTreeNode(parser.parse("\n".join([""] * skipped + lines[skipped:])))


def blocks(text: str) -> list[Block]:
    lines = line_texts(text)
    found = [Block("front_matter", 0, size)] if (size := _front_matter(lines)) else []
    for node in parse(text).children:
        start, end = node.map or (0, 0)
        while end > start + 1 and not lines[end - 1].strip():
            end -= 1
        if node.type == "heading":
            found.append(Block("heading", start, end, int(node.tag[1]), node.children[0].content))
        elif node.type == "fence" and not _closes(lines[start + 1 : end], node.markup):
            found.append(Block("unclosed", start, end))
        else:
            found.append(Block(node.type, start, end))
    return found


def _closes(lines: list[str], fence: str) -> bool:
    return bool(lines) and lines[-1].strip().startswith(fence)


@functools.lru_cache(maxsize=8)
def sections(text: str) -> tuple[Section, ...]:
    """What another tool generates is one block, which opens a section without a heading."""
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
