"""Cuts a brief into pages that an agent's shell tool passes whole."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from unreflected_daemon.support.text import cut, size

PAGE_LIMIT = 24_000  # characters
_MOST_BYTES = 29_500  # Claude Code cuts a command's output at 30,000 bytes, and Codex at 40,000
_GAP = "\n\n"
ROOM = PAGE_LIMIT - len(f"{_GAP}Page 9999 of 9999\n")  # for a page's own text


def paginate(blocks: Iterable[str]) -> list[str]:
    """The blocks in order, a blank line between them, each page ending in `Page N of M`.

    A block is split only if it is longer than a page, and then at a line's end where it has one.
    """
    pages: list[str] = []
    for piece in (piece for block in blocks for piece in _pieces(block)):
        if pages and _fits(pages[-1] + _GAP + piece):
            pages[-1] += _GAP + piece
        else:
            pages.append(piece)
    return [f"{page}{_GAP}Page {n} of {len(pages)}\n" for n, page in enumerate(pages, 1)]


def _fits(text: str) -> bool:
    return len(text) <= ROOM and size(text) <= _MOST_BYTES


def _pieces(block: str) -> Iterator[str]:
    rest = block.strip("\n")
    while not _fits(rest):
        most = cut(rest[:ROOM], _MOST_BYTES)
        piece = most.rpartition("\n")[0] or most
        yield piece
        rest = rest[len(piece) :].lstrip("\n")
    if rest:
        yield rest
