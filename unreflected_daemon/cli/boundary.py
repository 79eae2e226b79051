"""The one place where an exception becomes a message and an exit code."""

from __future__ import annotations

import atexit
import gc
import io
import os
import sys
from collections.abc import Callable

from unreflected_daemon import __version__
from unreflected_daemon.support.errors import UserError, cause
from unreflected_daemon.support.text import inert, inert_block

UNUSABLE, BUG, INTERRUPTED, CLOSED_PIPE = 2, 3, 130, 141


def guarded(program: str, command: Callable[[], int]) -> int:
    # The collections that end the interpreter free nothing that the system would not.
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        code = command()
        sys.stdout.flush()
    except BrokenPipeError:
        _discard_stdout()
        return CLOSED_PIPE
    except KeyboardInterrupt:
        print(file=sys.stderr)
        return INTERRUPTED
    except UserError as error:
        return _fail(program, inert_block(str(error)), UNUSABLE)
    except OSError as error:
        place = f"{inert(str(error.filename))}: " if error.filename else ""
        return _fail(program, place + cause(error) + _if_sandboxed(error), UNUSABLE)
    except MemoryError:
        return _fail(program, "ran out of memory; free some, and run it again", UNUSABLE)
    except Exception as error:
        message = f"internal error: {inert(repr(error))[:300]}{_save_traceback()}"
        return _fail(program, message, BUG)
    return code


def _if_sandboxed(error: OSError) -> str:
    import errno

    from unreflected_daemon.support import paths

    refused = error.errno in (errno.EROFS, errno.EACCES, errno.EPERM)
    if refused and paths.is_within(str(error.filename), paths.data_dir()):
        return (
            ". The data folder cannot be written, so this was not recorded. In an agent's sandbox,"
            " such as Codex's, ask to run this same command outside it"
        )
    return ""


def _fail(program: str, message: str, code: int) -> int:
    try:
        sys.stdout.flush()
    except OSError:
        _discard_stdout()
    print(f"{program}: {message}", file=sys.stderr)
    return code


def _discard_stdout() -> None:
    """The interpreter flushes stdout once more as it exits, and would fail again, noisily."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _save_traceback() -> str:
    import traceback

    from unreflected_daemon.support import files, paths

    path = os.path.join(paths.state_dir(), "crash.log")
    report = f"unreflected {__version__}, Python {sys.version}\n{traceback.format_exc()}"
    try:
        files.make_private_dir(paths.state_dir())
        files.write_atomic(path, inert_block(report).encode(), mode=files.PRIVATE)
    except OSError:
        return ""
    return f"\nThis is a bug. The details are in {inert(path)}"
