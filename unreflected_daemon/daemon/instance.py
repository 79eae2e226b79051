"""One daemon at a time. A held lock means "running"; the kernel drops it however the holder ends.

This is not `files.locked`, because `unreflected status` must probe it without a slow import.
"""

from __future__ import annotations

import contextlib
import os
import sys
import time

from unreflected_daemon.support import files, paths
from unreflected_daemon.support.errors import UserError

TYPE_CHECKING = False  # spares the import of `typing`
if TYPE_CHECKING:
    from typing import Any

_PATIENCE = 0.5  # a probe holds the lock for an instant


def lock_file() -> str:
    return os.path.join(paths.state_dir(), "daemon.lock")


def _try_lock(descriptor: int, *, shared: bool) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            os.lseek(descriptor, 1024, os.SEEK_SET)  # a locked byte cannot be read
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            os.lseek(descriptor, 0, os.SEEK_SET)
        else:
            import fcntl

            fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def is_running() -> bool:
    try:
        descriptor = os.open(lock_file(), os.O_RDONLY | getattr(os, "O_NONBLOCK", 0))
    except OSError:
        return False
    try:
        return not _try_lock(descriptor, shared=True)
    finally:
        os.close(descriptor)


def _holder() -> int | None:
    with contextlib.suppress(OSError, ValueError):
        return int(files.read_bytes(lock_file(), 100))
    return None


def describe_holder() -> str:
    return f"pid {_holder() or 'unknown'}"


def wrote(status: dict[str, Any]) -> bool:
    """Whether a status document comes from the daemon that runs now."""
    writer = status.get("daemon")
    return isinstance(writer, dict) and is_running() and _holder() in (None, writer.get("pid"))


class Instance:
    def __init__(self) -> None:
        """Raises `UserError` if another daemon runs."""
        self._descriptor = self._acquire()

    @staticmethod
    def _acquire() -> int:
        files.make_private_dir(paths.state_dir())
        descriptor = os.open(lock_file(), os.O_RDWR | os.O_CREAT, files.PRIVATE)
        deadline = time.monotonic() + _PATIENCE
        while not _try_lock(descriptor, shared=False):
            if time.monotonic() > deadline:
                os.close(descriptor)
                raise UserError(
                    f"a daemon is already running ({describe_holder()}); see `unreflected status`"
                )
            time.sleep(0.02)
        with contextlib.suppress(OSError):  # a full disk must not keep the daemon from starting
            os.ftruncate(descriptor, 0)
            os.write(descriptor, b"%d\n" % os.getpid())
        return descriptor

    def renew(self) -> None:
        """Take the lock again if someone deleted its file."""
        with contextlib.suppress(OSError):
            if os.fstat(self._descriptor).st_nlink == 0:
                stale, self._descriptor = self._descriptor, self._acquire()
                os.close(stale)

    def release(self) -> None:
        os.close(self._descriptor)
