"""A shell line as its simple commands. This is the package's one shell parser."""

from __future__ import annotations

import functools
import itertools
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import tree_sitter

_ARGUMENTS_ONLY = ("heredoc_body", "command_substitution", "process_substitution")
# On a malformed line the parser's work is quadratic in two things, so it gets only so much of each.
# These are counts and no time limit, so that a line always gives the same commands.
_MOST_PIPES = 1000  # a pipeline that long with a loose end takes 40 ms and 15 MiB
_MOST_READS, _CHUNK = 40_000, 256  # it reads again after each error; 10 MB in all take 0.1 s


class Command(NamedTuple):
    words: tuple[str, ...]  # as typed, with their quotes, without redirections
    start: int  # where its first word starts in the line, in bytes of UTF-8
    end: int
    follows: str  # the operator before it: `|`, `||`, `&&`, `;` for any other, or none


@functools.cache
def _parser() -> tree_sitter.Parser:
    import tree_sitter
    import tree_sitter_bash

    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))


def _parse(source: bytes) -> tree_sitter.Node:
    """Surplus pipes are read as `&`, which parts commands too. The last read ends the line."""
    *before, rest = source.split(b"|", _MOST_PIPES)
    source = b"|".join([*before, rest.replace(b"|", b"&")])
    reads = itertools.count()

    def read(offset: int, _: object) -> bytes:
        return source[offset : offset + _CHUNK] if next(reads) < _MOST_READS else b""

    return _parser().parse(read).root_node


def _operator(between: bytes) -> str:
    between = between.rstrip(b" \t\r\n\\({")
    return next((each for each in ("&&", "||", "|") if between.endswith(each.encode())), ";")


@functools.lru_cache(maxsize=1 << 14)
def commands_of(line: str) -> tuple[Command, ...]:
    """In order. Those in `$(…)` are only arguments, and a here-document is only text."""
    source = line.encode("utf-8", "replace")
    commands: list[Command] = []
    pending = [_parse(source)]
    while pending:
        node = pending.pop()
        if node.type in ("command", "declaration_command"):
            spans = [
                (child.start_byte, child.end_byte)
                for child in node.children
                if child.end_byte > child.start_byte and not child.type.endswith("redirect")
            ]
            if spans:
                words = tuple(source[start:end].decode("utf-8", "replace") for start, end in spans)
                follows = _operator(source[commands[-1].end : spans[0][0]]) if commands else ""
                commands.append(Command(words, spans[0][0], spans[-1][1], follows))
        elif node.type not in _ARGUMENTS_ONLY:
            pending += reversed(node.named_children)
    return tuple(commands)
