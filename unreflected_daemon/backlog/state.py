"""Reading `.reflection-state.json`, whose `processed` object names the reflected logs."""

from __future__ import annotations

import json

from unreflected_daemon.backlog.names import normal
from unreflected_daemon.support import files

STATE_FILE = ".reflection-state.json"
SIZE_LIMIT = 64 * files.MB
# Only keys matter, and Python refuses to convert very long numbers, so none is converted.
_DECODER = json.JSONDecoder(parse_int=len, parse_float=len)


def processed_keys(data: bytes) -> set[str]:
    """Raises `ValueError` with a cause that reads well after the file's name."""
    try:
        text = files.decode(data)
    except ValueError as error:
        raise ValueError(f"is malformed: it {error}") from None
    try:
        if not text.strip():
            raise ValueError("is empty")
        state = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"is malformed JSON: {error}") from None
    except RecursionError:
        raise ValueError("is malformed: it is nested too deeply") from None
    if not isinstance(state, dict):
        raise ValueError("is malformed: it must hold a JSON object")
    processed = state.get("processed", {})
    if not isinstance(processed, dict):
        example = '{"log/NAME.md": true}'
        raise ValueError(f'is malformed: "processed" must be a JSON object, such as {example}')
    return set(processed if "".join(processed).isascii() else map(normal, processed))


def read_state(path: str) -> bytes | None:
    """The file's bytes, or None where there is no file. Raises `OSError`."""
    try:
        return files.read_bytes(path, SIZE_LIMIT)
    except FileNotFoundError:
        return None
