"""Our own small JSON files: versioned, private, replaced atomically, and checked when read."""

from __future__ import annotations

import json
import os

from unreflected_daemon.support import files
from unreflected_daemon.support.errors import UserError, cause

TYPE_CHECKING = False  # spares the import of `typing`
if TYPE_CHECKING:
    from typing import Any

VERSION = 1
SIZE_LIMIT = 64 * files.MB
NUMBER = (int, float)


class Unusable(UserError):
    def __init__(self, path: str, reason: str) -> None:
        super().__init__(f"{path}: {reason}")
        self.path, self.reason = path, reason


class TooNew(Unusable):
    """The file belongs to a later release, and must not be overwritten."""


def is_path(text: str) -> bool:
    """Whether the system would take this as a path at all."""
    try:
        return b"\0" not in os.fsencode(text)
    except UnicodeEncodeError:
        return False


def fits(value: object, shape: Any) -> bool:
    """A shape is a type or types, `[shape]`, `{key: shape}`, or `{str: shape}` for any keys.

    A text under the key `path` must also be a possible path.
    """
    if isinstance(shape, list):
        return isinstance(value, list) and all(fits(item, shape[0]) for item in value)
    if not isinstance(shape, dict):
        return isinstance(value, shape)
    if not isinstance(value, dict):
        return False
    if str in shape:
        return all(fits(item, shape[str]) for item in value.values())
    if isinstance(path := value.get("path"), str) and not is_path(path):
        return False
    return all(fits(value.get(key), inner) for key, inner in shape.items())


def load(path: str, shape: dict[str, Any]) -> dict[str, Any] | None:
    """The document, or None where there is no file. Raises `Unusable`."""
    try:
        document: dict[str, Any] = json.loads(files.decode(files.read_bytes(path, SIZE_LIMIT)))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise Unusable(path, cause(error)) from None
    except (ValueError, RecursionError):
        raise Unusable(path, "is damaged: it is not JSON") from None
    if fits(document, {"version": int}) and document["version"] > VERSION:
        raise TooNew(path, "was written by a newer unreflected; upgrade it")
    if not fits(document, {"version": int, **shape}):
        raise Unusable(path, "is damaged: a value is missing or of the wrong type")
    return document


def save(path: str, document: dict[str, Any], *, durable: bool = True) -> None:
    files.make_private_dir(os.path.dirname(path))
    data = json.dumps({"version": VERSION, **document}).encode() + b"\n"
    files.write_atomic(path, data, mode=files.PRIVATE, durable=durable)
