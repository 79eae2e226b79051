"""Reading files as people really save them, and writing them so that none is ever torn."""

from __future__ import annotations

import codecs
import contextlib
import errno
import io
import os
import stat
import sys
from collections.abc import Callable, Iterator

from unreflected_daemon.support.errors import UserError

MB = 1_000_000
PRIVATE = 0o600
_LOCK_SECONDS = 30
_NAME_KEPT = 40  # characters of a name, in that of its temporary file
# UTF-32 first: its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (codecs.BOM_UTF8, "utf-8"),
)


def read_bytes(path: str, limit: int) -> bytes:
    """A regular file's contents. Raises `OSError`, and never blocks on a FIFO or a device."""
    flags = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
    descriptor = os.open(path, flags)
    try:
        info = os.fstat(descriptor)
        if not stat.S_ISREG(info.st_mode):
            what = "is a folder" if stat.S_ISDIR(info.st_mode) else "is not a regular file"
            raise OSError(errno.EINVAL, what, path)
        if info.st_size > limit:
            raise OSError(errno.EFBIG, f"is larger than the limit of {limit / MB:g} MB", path)
        with open(descriptor, "rb", buffering=0, closefd=False) as file:
            return file.read()
    finally:
        os.close(descriptor)


def sniff_encoding(data: bytes) -> tuple[bytes, str]:
    """The byte order mark, if any, and the encoding of what follows it."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return mark, encoding
    return b"", "utf-8"


def decode(data: bytes, errors: str = "strict") -> str:
    """Text in UTF-8, or in the encoding that a byte order mark names.

    Unless faults are to be replaced, raises `ValueError`, with a cause to follow the file's name.
    """
    mark, encoding = sniff_encoding(data)
    if errors != "replace" and not mark and b"\0" in data:
        raise ValueError(
            "holds NUL bytes, as UTF-16 without a byte order mark does; save it as UTF-8"
        )
    try:
        return data[len(mark) :].decode(encoding, errors)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, len(mark) + error.start) + 1
        raise ValueError(
            f"is not valid {encoding.upper()} (line {line}); save it as UTF-8"
        ) from None


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: str, limit: int) -> str:
    """Prose with LF line ends, for reading only: undecodable bytes are replaced."""
    return with_line_feeds(decode(read_bytes(path, limit), "replace"))


def make_private_dir(path: str) -> None:
    os.makedirs(path, mode=0o700, exist_ok=True)


def write_atomic(
    path: str,
    data: bytes,
    *,
    mode: int | None = None,
    durable: bool = True,
    last_check: Callable[[], object] | None = None,
) -> None:
    """Replace a file in one step, writing through a symbolic link.

    Without `mode`, an existing file keeps its own and a new one gets the umask's default.
    `durable=False` skips the flush to disk, for files that can be rebuilt.
    `last_check` runs just before the replacement, and calls it off by raising.
    What a killed writer of the same file left behind is deleted first.
    """
    target = os.path.realpath(path)
    try:
        existing: os.stat_result | None = os.stat(target)
    except FileNotFoundError:
        existing = None
    if mode is None and existing is not None:
        mode = stat.S_IMODE(existing.st_mode)
    remove_leftovers(target)
    try:
        with _temporary(target, 0o666 if mode is None else PRIVATE) as (temporary, file):
            file.write(data)
            file.flush()
            if durable:
                os.fsync(file.fileno())
            if sys.platform == "win32":  # which renames no open file
                file.close()
            elif existing is not None:
                with contextlib.suppress(OSError):
                    os.chown(temporary, existing.st_uid, existing.st_gid)
            if mode is not None:
                os.chmod(temporary, mode)
            if last_check is not None:
                last_check()
            os.replace(temporary, target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from error


def _claim(descriptor: int) -> bool:
    """Lock a temporary file, unless another process has. A lock ends with its process."""
    if sys.platform != "win32":  # where an open file cannot be deleted anyway
        import fcntl

        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:  # any other error is a file system without locks
            return not isinstance(error, BlockingIOError)
    return True


@contextlib.contextmanager
def _temporary(target: str, mode: int) -> Iterator[tuple[str, io.BufferedWriter]]:
    """A new file beside `target`, locked so that it is not taken for a leftover."""
    folder, name = os.path.split(target)
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    while True:
        path = os.path.join(folder, f".{name[:_NAME_KEPT]}.{os.urandom(4).hex()}.tmp")
        try:
            with open(os.open(path, flags, mode), "wb") as file:
                # A sweep may have come between making the file and locking it.
                if _claim(file.fileno()) and os.path.exists(path):
                    yield path, file
                    return
        except BaseException:
            with contextlib.suppress(OSError):
                os.unlink(path)
            raise


def is_temporary(name: str, of: str | None = None) -> bool:
    """Whether `write_atomic` names its temporary files so, for any file or that named `of`."""
    stem, _, mark = name.removesuffix(".tmp").rpartition(".")
    is_marked = name.endswith(".tmp") and len(mark) == 8 and not mark.strip("0123456789abcdef")
    return is_marked and (stem.startswith(".") if of is None else stem == f".{of[:_NAME_KEPT]}")


def remove_leftovers(path: str) -> None:
    """Delete what a killed `write_atomic` left beside `path`, but no living writer's file."""
    folder, name = os.path.split(os.path.realpath(path))
    try:
        found = [os.path.join(folder, n) for n in os.listdir(folder) if is_temporary(n, name)]
    except OSError:
        return
    for leftover in found:
        with contextlib.suppress(OSError):
            if sys.platform == "win32":
                os.unlink(leftover)
                continue
            descriptor = os.open(leftover, os.O_RDWR | os.O_NONBLOCK | os.O_NOFOLLOW)
            try:
                if _claim(descriptor):
                    os.unlink(leftover)
            finally:
                os.close(descriptor)


@contextlib.contextmanager
def locked(lock_path: str) -> Iterator[None]:
    """Hold a lock between processes, around a read-modify-write of some other file."""
    import filelock

    make_private_dir(os.path.dirname(lock_path))
    lock = filelock.FileLock(lock_path, timeout=_LOCK_SECONDS, mode=PRIVATE)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise UserError(
            f"{lock_path}: another unreflected has held this lock for {_LOCK_SECONDS} s; try again"
        ) from None
    try:
        yield
    finally:
        lock.release()
