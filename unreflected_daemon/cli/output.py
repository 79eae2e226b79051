"""Results go to stdout, warnings to stderr, and colour only to a terminal."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable

from unreflected_daemon.support.errors import Notice
from unreflected_daemon.support.text import inert

TYPE_CHECKING = False  # spares the import of `typing`
if TYPE_CHECKING:
    from typing import TextIO


def use_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def is_interactive() -> bool:
    """Whether there is a person to ask."""
    return sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()


def warn(notices: Iterable[Notice]) -> None:
    for notice in notices:
        print(f"warning: {inert(str(notice))}", file=sys.stderr)


def print_json(
    document: dict[str, object], warnings: Iterable[Notice], indent: int | None = 2
) -> None:
    """Print a document with the `version` and `warnings` that all of ours carry."""
    import json

    listed = [notice._asdict() for notice in warnings]
    print(json.dumps({"version": 1, **document, "warnings": listed}, indent=indent))
