"""A shell line as its simple commands. This is the package's one shell parser."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import tree_sitter

_ARGUMENTS_ONLY = ("heredoc_body", "command_substitution", "process_substitution")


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


def _operator(between: bytes) -> str:
    between = between.rstrip(b" \t\r\n\\({")
    return next((each for each in ("&&", "||", "|") if between.endswith(each.encode())), ";")


@functools.lru_cache(maxsize=1 << 14)
def commands_of(line: str) -> tuple[Command, ...]:
    """In order. Those in `$(…)` are only arguments, and a here-document is only text."""
    source = line.encode("utf-8", "replace")
    commands: list[Command] = []
    pending = [_parser().parse(source).root_node]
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
