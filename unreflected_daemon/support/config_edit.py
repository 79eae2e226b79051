"""Adding to the lists in `config.toml`, keeping its comments, layout and encoding."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import tomlkit

from unreflected_daemon.support import files, paths
from unreflected_daemon.support.config import SIZE_LIMIT, Config, load_config
from unreflected_daemon.support.errors import UserError
from unreflected_daemon.support.text import encodable, inert


def save_roots(roots: Iterable[str]) -> None:
    _extend(("roots",), roots, lambda config: config.roots)


def save_log_places(globs: Iterable[str]) -> None:
    _extend(("logs", "also"), globs, lambda config: config.logs.also)


def _extend(
    keys: Sequence[str], items: Iterable[str], present: Callable[[Config], Sequence[str]]
) -> None:
    path = paths.config_file()
    with files.locked(os.path.join(paths.state_dir(), "config.lock")):
        known = present(load_config())
        new = [item for item in dict.fromkeys(items) if item not in known]
        if not new:
            return
        for item in new:
            if encodable(item) != item:
                raise UserError(f"{inert(item)}: TOML cannot hold this name; use a link to it")
        exists = os.path.exists(path)
        data = files.read_bytes(path, SIZE_LIMIT) if exists else b""
        text = _extended(files.decode(data), keys, list(map(paths.with_tilde, new)))
        mark, encoding = files.sniff_encoding(data)
        files.make_private_dir(os.path.dirname(path))
        files.write_atomic(
            path, mark + text.encode(encoding), mode=None if exists else files.PRIVATE
        )


def _extended(text: str, keys: Sequence[str], items: list[str]) -> str:
    document = tomlkit.parse(text.replace("\r\n", "\n"))
    value: Any = document
    for wanted in keys:
        key = next((key for key in value if key.lower() == wanted), wanted)
        value.setdefault(key, tomlkit.array() if wanted == keys[-1] else tomlkit.table())
        value = value[key]
    for item in items:
        value.append(item)
    return tomlkit.dumps(document).replace("\n", "\r\n" if "\r\n" in text else "\n")
