"""`python -m` this with a project: the recall hook starts it, so that cures need no daemon."""

from __future__ import annotations

import contextlib
import os
import sys
import time

from unreflected_daemon.app.records import Records
from unreflected_daemon.support import files, paths
from unreflected_daemon.support.config import load_config
from unreflected_daemon.support.times import DAY

_UNUSED = 30 * DAY  # as for the analyses that the tables come from


def refresh(project: str) -> None:
    """Projects take turns, for each refresh may have to read the same new transcripts."""
    with files.locked(os.path.join(paths.state_dir(), "hints.lock")):
        for part in Records(load_config()).history(project)[1]:
            _ = part.analysis  # which stores the table
    for folder in (paths.hints_dir(), paths.hinted_dir()):
        with contextlib.suppress(FileNotFoundError):
            for old in os.scandir(folder):
                if old.stat().st_mtime < time.time() - _UNUSED:
                    os.unlink(old.path)


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(19)
    refresh(sys.argv[1])
