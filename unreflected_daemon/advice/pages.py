"""Cuts a brief into pages that an agent's shell tool passes whole."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

PAGE_LIMIT = 24_000  # characters; agents cut a command's output at about 30,000
_GAP = "\n\n"
ROOM = PAGE_LIMIT - len(f"{_GAP}Page 9999 of 9999\n")  # for a page's own text


def paginate(blocks: Iterable[str]) -> list[str]:
    """The blocks in order, a blank line between them, each page ending in `Page N of M`.

    A block is split only if it is longer than a page, and then at a line's end where it has one.
    """
    pages: list[str] = []
    for piece in (piece for block in blocks for piece in _pieces(block)):
        if pages and len(pages[-1]) + len(_GAP) + len(piece) <= ROOM:
            pages[-1] += _GAP + piece
        else:
            pages.append(piece)
    return [f"{page}{_GAP}Page {n} of {len(pages)}\n" for n, page in enumerate(pages, 1)]


def _pieces(block: str) -> Iterator[str]:
    rest = block.strip("\n")
    while len(rest) > ROOM:
        piece = rest[:ROOM].rpartition("\n")[0] or rest[:ROOM]
        yield piece
        rest = rest[len(piece) :].lstrip("\n")
    if rest:
        yield rest
