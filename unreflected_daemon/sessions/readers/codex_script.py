"""The tool calls that a script of Codex's code mode spells out. The script is never run."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from unreflected_daemon.sessions.readers import jsonl

if TYPE_CHECKING:
    from tree_sitter import Node, Parser, Query

_CALLS_AND_CONSTANTS = """
(call_expression
  function: (member_expression object: (identifier) @tools property: (_) @tool)
  arguments: (arguments) @arguments (#eq? @tools "tools"))
(lexical_declaration "const" (variable_declarator name: (identifier) @name value: (_) @value))
"""
_LONGEST = 1_000_000  # characters of a script, and of any text that it puts together
_DEEPEST = 20
Constants = dict[str, object]


@functools.cache
def _javascript() -> tuple[Parser, Query]:
    import tree_sitter
    import tree_sitter_javascript

    language = tree_sitter.Language(tree_sitter_javascript.language())
    return tree_sitter.Parser(language), tree_sitter.Query(language, _CALLS_AND_CONSTANTS)


def _source(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def _unescaped(escapes: re.Match[str]) -> str:
    """JSON has the escapes that matter. Any other stands for the character after it."""
    decoded = jsonl.loads('"' + escapes[0].replace("\\x", "\\u00") + '"')
    return decoded if isinstance(decoded, str) else escapes[0][1:].strip("\n")


def _text(node: Node, constants: Constants, depth: int, *, raw: bool = False) -> str | None:
    """A string, or a template whose every substitution is known."""
    source, pieces, done = node.text or b"", [], 1
    for part in node.named_children if node.type == "template_string" else ():
        if part.type == "template_substitution":
            value = _value(part.named_children[0], constants, depth) if part.named_children else 0
            if not isinstance(value, str):
                return None
            pieces += [_literal(source[done : part.start_byte - node.start_byte], raw), value]
            done = part.end_byte - node.start_byte
    pieces.append(_literal(source[done:-1], raw))
    return "".join(pieces) if sum(map(len, pieces)) < _LONGEST else None


def _literal(source: bytes, raw: bool) -> str:
    text = source.decode(errors="replace")
    return text if raw else re.sub(r"(?s)(?:\\u\w{4})+|\\x\w\w|\\.", _unescaped, text)


def _fields(node: Node, constants: Constants, depth: int) -> Iterator[tuple[str, object]]:
    for field in node.named_children:
        if field.type == "shorthand_property_identifier":
            yield _source(field), constants.get(_source(field))
        elif value := field.child_by_field_name("value"):
            key = _source(field.child_by_field_name("key")).strip("\"'")
            yield key, _value(value, constants, depth)


def _value(node: Node, constants: Constants, depth: int = 0) -> object:
    """Text, a number as text, or an object of those; None for whatever must be worked out."""
    if (depth := depth + 1) > _DEEPEST:
        return None
    if node.type in ("string", "template_string"):
        return _text(node, constants, depth)
    if node.type == "object":
        return dict(_fields(node, constants, depth))
    if node.type == "identifier":
        return constants.get(_source(node))
    if _source(node.child_by_field_name("function")) == "String.raw":
        return _text(node.named_children[-1], constants, depth, raw=True)
    return _source(node) if node.type == "number" else None


def calls_in(script: str) -> list[tuple[str, object]]:
    """Each `tools.NAME(…)` in order, with as much of its argument as is written out."""
    import tree_sitter

    parser, query = _javascript()
    root = parser.parse(script[:_LONGEST].encode(errors="replace")).root_node
    constants: Constants = {}
    calls: list[tuple[str, object]] = []
    for _, found in tree_sitter.QueryCursor(query).matches(root):
        if "name" in found:
            constants[_source(found["name"][0])] = _value(found["value"][0], constants)
        else:
            given = found["arguments"][0].named_children
            calls.append((_source(found["tool"][0]), _value(given[0], constants) if given else {}))
    return calls
