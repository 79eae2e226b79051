"""Adding to a JSON settings file, and taking it back, without rewriting any other byte.

Each function raises `ValueError`, with a reason fit for the user, if the file is not a JSON object.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping
from typing import Any

from unreflected_daemon.support import files, json_text
from unreflected_daemon.support.json_text import Keys as Keys

_ABSENT = object()


def parse(existing: bytes | None) -> dict[str, Any]:
    """The settings; an absent or empty file has none."""
    settings: dict[str, Any] = json.loads(_open(existing)[0])
    return settings


def merge(existing: bytes | None, fragment: Mapping[str, Any]) -> bytes:
    """Objects are merged, and lists gain the items they lack.

    A setting that already has another value is never overwritten: that is a `ValueError` too.
    """
    text, mark, encoding = _open(existing)
    return mark + _merge(text, (), fragment).encode(encoding)


def remove(existing: bytes, fragment: Mapping[str, Any], keep: Collection[Keys] = ()) -> bytes:
    """Take out the fragment's values, and the lists and objects that this leaves empty.

    A plain value stays while a list or object beside it in the fragment is still in use, as a
    `"version"` must. So do the keys in `keep`, for which see `shared_keys`.
    """
    text, mark, encoding = _open(existing)
    changed = _remove(text, (), fragment, keep)
    return existing if changed == text else mark + changed.encode(encoding)


def shared_keys(settings: object, fragment: object, keys: Keys = ()) -> list[Keys]:
    """The fragment's keys that the settings have already, so that removing it can spare them."""
    if not isinstance(settings, Mapping) or not isinstance(fragment, Mapping):
        return []
    return [
        found
        for key in fragment
        if key in settings
        for found in ((*keys, key), *shared_keys(settings[key], fragment[key], (*keys, key)))
    ]


def _open(existing: bytes | None) -> tuple[str, bytes, str]:
    mark, encoding = files.sniff_encoding(existing or b"")
    try:
        text = files.decode(existing or b"")
        text = text if text.strip() else "{}\n"
        if not isinstance(json.loads(text), dict):
            raise ValueError("is not a JSON object")
    except json.JSONDecodeError as error:
        raise ValueError(f"is not valid JSON (line {error.lineno}: {error.msg})") from None
    except RecursionError:
        raise ValueError("is nested too deeply") from None
    return text, mark, encoding


def _value(text: str, keys: Keys) -> Any:
    member = json_text.member(text, keys)
    return json.loads(text[member.value_start : member.end]) if member else _ABSENT


def _same(one: object, other: object) -> bool:
    return json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True)


def _merge(text: str, keys: Keys, fragment: Mapping[str, Any]) -> str:
    for key, wanted in fragment.items():
        below = (*keys, key)
        value = _value(text, below)
        if value is _ABSENT:
            text = json_text.append(text, keys, [(key, wanted)])
        elif isinstance(wanted, Mapping) and isinstance(value, dict):
            text = _merge(text, below, wanted)
        elif isinstance(wanted, list) and isinstance(value, list):
            for item in wanted:
                if not any(_same(item, each) for each in value):
                    text = json_text.append(text, below, [(None, item)])
        elif not _same(wanted, value):
            raise ValueError(f"already has another value for {json.dumps('.'.join(below))}")
    return text


def _remove(text: str, keys: Keys, fragment: Mapping[str, Any], keep: Collection[Keys]) -> str:
    nested = [key for key, value in fragment.items() if isinstance(value, Mapping | list)]
    before = text
    for key in nested:
        below, untouched = (*keys, key), text
        value = _value(text, below)
        if isinstance(value, dict) and isinstance(fragment[key], Mapping):
            text = _remove(text, below, fragment[key], keep)
        elif isinstance(value, list) and isinstance(fragment[key], list):
            items = zip(json_text.members(text, below), value, strict=True)
            ours = [at for at, item in items if any(_same(item, one) for one in fragment[key])]
            text = json_text.delete(text, below, ours)
        if text != untouched and below not in keep and not _value(text, below):
            text = _delete(text, below)
    in_use = [k for k in nested if json_text.member(text, (*keys, k)) and (*keys, k) not in keep]
    if nested and (text == before or in_use):
        return text
    for key, ours in fragment.items():
        value = _value(text, (*keys, key))
        if value is not _ABSENT and (*keys, key) not in keep and _same(value, ours):
            text = _delete(text, (*keys, key))
    return text


def _delete(text: str, keys: Keys) -> str:
    member = json_text.member(text, keys)
    return json_text.delete(text, keys[:-1], [member] if member else [])
