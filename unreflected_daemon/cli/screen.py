"""The size and colour with which prose is laid out on stdout, and the pager for what is long."""

from __future__ import annotations

import os
import shlex
import shutil
import signal
import subprocess
import sys

from unreflected_daemon.cli.output import is_interactive, use_colour
from unreflected_daemon.report.terminal import Terminal

_NARROWEST, _WIDEST = 40, 100


def screen() -> Terminal:
    width = max(min(shutil.get_terminal_size().columns, _WIDEST), _NARROWEST)
    return Terminal(width, use_colour(sys.stdout))


def height() -> int:
    return shutil.get_terminal_size().lines


def page(text: str) -> None:
    """Through `PAGER` or `less`, if a person is reading and the text is taller than the screen."""
    if not (is_interactive() and text.count("\n") >= height() and _ran_pager(text)):
        print(text, end="", flush=True)


def _ran_pager(text: str) -> bool:
    handler = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the pager to handle
    try:
        if command := shlex.split(os.environ.get("PAGER", "less"), posix=os.name != "nt"):
            environment = {"LESS": "FRX", **os.environ}  # as git does: colour, and no clearing
            subprocess.run(command, input=text.encode(), env=environment, check=False)
    except (OSError, ValueError):
        return False
    finally:
        signal.signal(signal.SIGINT, handler)
    return bool(command)
