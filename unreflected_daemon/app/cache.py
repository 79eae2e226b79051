"""Keeps the last few analyses. One is used again only if all that went into it is unchanged."""

from __future__ import annotations

import contextlib
import glob
import hashlib
import os
import time
from collections.abc import Callable

import msgspec

import unreflected_daemon
from unreflected_daemon.findings.model import Report
from unreflected_daemon.support import files, paths

_FORMAT = "1"
_KEPT = 40
_SIZE_LIMIT = 64 * files.MB


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:32]


def _code() -> list[float]:
    """An upgrade from git need not change the version number, but it does rewrite these files."""
    folder = os.path.join(os.path.dirname(unreflected_daemon.__file__), "findings")
    names = sorted(glob.glob("**/*.py", root_dir=folder, recursive=True))
    return [os.path.getmtime(os.path.join(folder, name)) for name in names]


def remembered(question: object, inputs: object, compute: Callable[[], Report]) -> Report:
    """`question` names the slot, so that asking the same again replaces the old answer."""
    folder = os.path.join(paths.cache_dir(), "analyses")
    path = os.path.join(folder, _digest(question))
    world = (unreflected_daemon.__version__, _code(), time.tzname, time.timezone, inputs)
    stamp = f"{_FORMAT} {_digest(world)}\n".encode()
    with contextlib.suppress(OSError, msgspec.DecodeError, UnicodeError):
        if (stored := files.read_bytes(path, _SIZE_LIMIT)).startswith(stamp):
            return msgspec.json.decode(stored[len(stamp) :], type=Report)
    report = compute()
    with contextlib.suppress(OSError, UnicodeError):  # Without a cache it is only slower.
        files.make_private_dir(folder)
        content = stamp + msgspec.json.encode(report)
        files.write_atomic(path, content, mode=files.PRIVATE, durable=False)
        for old in sorted(os.scandir(folder), key=lambda entry: -entry.stat().st_mtime)[_KEPT:]:
            os.unlink(old.path)
    return report
