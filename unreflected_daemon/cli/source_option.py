"""`--source PATH`, which every command that reads sessions takes in the same way."""

from __future__ import annotations

import argparse
from typing import Any

from unreflected_daemon.support import paths


class _Collect(argparse.Action):
    def __call__(self, _parser: Any, args: Any, path: Any, _option: Any = None) -> None:
        if path and (place := paths.absolute(path)) not in args.sources:
            args.sources += (place,)


def add_source_option(parser: argparse.ArgumentParser) -> None:
    """`args.sources` becomes a tuple of absolute paths, each once."""
    parser.add_argument(
        "--source",
        action=_Collect,
        dest="sources",
        default=(),
        metavar="PATH",
        help="read only this file or folder of sessions; repeatable",
    )
