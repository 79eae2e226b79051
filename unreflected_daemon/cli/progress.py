"""A progress bar for long reads: on a terminal only, and only once the work proves slow."""

from __future__ import annotations

import contextlib
import os
import sys
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from unreflected_daemon.cli.output import use_colour

if TYPE_CHECKING:
    from unreflected_daemon.app.records import Progress

_PATIENCE = 0.7  # seconds before the bar appears; quicker work never pays for importing it
_REDRAW = 0.1


@contextlib.contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A `stage` stands in for the label. The bar is erased at the end, and starts no thread."""
    shown = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
    due = time.monotonic() + _PATIENCE
    draw: Callable[[int, int, str], None] | None = None

    def progress(done: int, total: int, stage: str = "") -> None:
        nonlocal due, draw
        if shown and time.monotonic() >= due:
            draw = draw or stack.enter_context(_bar())
            draw(done, total, stage or label)
            due = time.monotonic() + _REDRAW

    with contextlib.ExitStack() as stack:
        yield progress


@contextlib.contextmanager
def _bar() -> Iterator[Callable[[int, int, str], None]]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress as Bar

    console = Console(stderr=True, color_system="auto" if use_colour(sys.stderr) else None)
    with Bar(console=console, transient=True, auto_refresh=False, redirect_stdout=False) as bar:
        task = bar.add_task("", visible=False)
        yield lambda done, total, label: bar.update(
            task, completed=done, total=total, description=escape(label), visible=True, refresh=True
        )
