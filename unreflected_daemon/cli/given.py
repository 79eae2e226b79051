"""A model's answer, as a command is given it: in a file, or with `-` on stdin."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import TypeVar

from unreflected_daemon.llm.limits import ANSWER_BYTES
from unreflected_daemon.support import files, paths
from unreflected_daemon.support.errors import UserError

T = TypeVar("T")


def read_given(name: str, parse: Callable[[str], T]) -> T:
    """`parse` may raise `ValueError`, with a cause to follow the file's name."""
    try:
        if name != "-":
            data = files.read_bytes(paths.absolute(name), ANSWER_BYTES)
        elif len(data := sys.stdin.buffer.read(ANSWER_BYTES + 1)) > ANSWER_BYTES:
            raise ValueError(f"is larger than {ANSWER_BYTES // files.MB} MB")
        return parse(files.decode(data))
    except ValueError as error:
        raise UserError(f"{'stdin' if name == '-' else name}: {error}") from None
