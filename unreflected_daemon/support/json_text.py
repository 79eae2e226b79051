"""Adding and deleting members in JSON text, leaving every other character as it was.

Other tools own these files too, and parsing and dumping one would respell its numbers and layout.
The text must be valid JSON.
"""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from unreflected_daemon.support.text import encodable

Keys = tuple[str, ...]  # the way from the top to a value
# Only positions matter, and Python refuses to convert very long numbers, so none is converted.
_DECODER = json.JSONDecoder(parse_int=len, parse_float=len)
_GAP = re.compile(r"[ \t\r\n,:]*")


class Member(NamedTuple):
    key: str  # empty in a list
    start: int
    value_start: int
    end: int


def members(text: str, keys: Keys) -> list[Member]:
    """Those of the list or object at `keys`."""
    return _container(text, keys)[1]


def member(text: str, keys: Keys) -> Member | None:
    """Of two members with one key the last counts, as it does for the programs that read them."""
    return {each.key: each for each in members(text, keys[:-1])}.get(keys[-1])


def append(text: str, keys: Keys, added: Iterable[tuple[str | None, object]]) -> str:
    """Add last members, laid out as their neighbours are. In a list, their keys are None."""
    opening, present, closing = _container(text, keys)
    newline = "\r\n" if "\r\n" in text else "\n"
    indented = re.search(r"\n([ \t]+)\S", text)
    unit = indented[1] if indented else "  "
    spot = present[-1].start if present else opening
    line = text[text.rfind("\n", 0, spot) + 1 : spot]
    margin = newline + line[: len(line) - len(line.lstrip())]
    if present:
        on_one_line = "\n" not in text[opening:spot] or bool(line.strip())
    else:
        on_one_line = bool(keys) and "\n" not in text.strip()
    start, end = (present[-1].end,) * 2 if present else (opening + 1, closing)
    if on_one_line:
        new = ", " * bool(present) + ", ".join(_spelt(key, value, None) for key, value in added)
    else:
        inner = margin if present else margin + unit
        body = ",".join("\n" + _spelt(key, value, unit) for key, value in added)
        new = "," * bool(present) + body.replace("\n", inner) + ("" if present else margin)
    return text[:start] + new + text[end:]


def delete(text: str, keys: Keys, unwanted: Collection[Member]) -> str:
    """Take out these members of the list or object at `keys`, each with its comma."""
    opening, present, closing = _container(text, keys)
    kept = [number for number, each in enumerate(present) if each not in unwanted]
    if len(kept) == len(present):
        return text
    if not kept:
        return text[: opening + 1] + text[closing:]
    first = text[present[kept[0]].start : present[kept[0]].end]
    others = "".join(text[present[number - 1].end : present[number].end] for number in kept[1:])
    return text[: present[0].start] + first + others + text[present[-1].end :]


def _spelt(key: str | None, value: object, indent: str | None) -> str:
    label = "" if key is None else json.dumps(key, ensure_ascii=encodable(key) != key) + ": "
    return label + json.dumps(value, indent=indent)


def _skip(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _container(text: str, keys: Keys) -> tuple[int, list[Member], int]:
    """The list or object at `keys`: its opening bracket, its members and its closing bracket."""
    opening = _skip(text, 0)
    if keys:
        holder = member(text, keys)
        assert holder is not None
        opening = holder.value_start
    found = []
    position = _skip(text, opening + 1)
    while text[position] not in "]}":
        key, value_start = "", position
        if text[opening] == "{":
            key, end = _DECODER.raw_decode(text, position)
            value_start = _skip(text, end)
        _, end = _DECODER.raw_decode(text, value_start)
        found.append(Member(key, position, value_start, end))
        position = _skip(text, end)
    return opening, found, position
