"""A model behind a command: the prompt goes to its stdin, and its stdout is the answer."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import tempfile
import time
from typing import IO

from unreflected_daemon.llm.errors import ModelError
from unreflected_daemon.llm.limits import ANSWER_BYTES, excerpt, too_large, too_slow
from unreflected_daemon.support.config import ModelSettings
from unreflected_daemon.support.errors import cause
from unreflected_daemon.support.files import decode

_LOOK_EVERY = 0.1


def complete(prompt: str, settings: ModelSettings) -> str:
    program, *arguments = settings.command
    # An empty folder, so that an agent finds no project's rules, hooks or files. Unnamed files
    # instead of pipes, so that a child that outlives the command cannot keep us waiting.
    with (
        tempfile.TemporaryDirectory(prefix="unreflected-", ignore_cleanup_errors=True) as folder,
        tempfile.TemporaryFile() as stdin,
        tempfile.TemporaryFile() as stdout,
        tempfile.TemporaryFile() as stderr,
    ):
        stdin.write(prompt.encode())
        stdin.seek(0)
        try:
            process = subprocess.Popen(
                [os.path.expanduser(program), *arguments],
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                cwd=folder,
                env={**os.environ, "PWD": folder, "NO_COLOR": "1"},
                start_new_session=True,
            )
        except OSError as error:
            raise ModelError(
                f"cannot run {program}: {cause(error)}; check command under [model]"
            ) from None
        try:
            _wait(process, stdout, settings)
        finally:
            if process.poll() is None:
                _kill(process)
        if process.returncode:
            last_line = (_text(stderr) or _text(stdout)).rpartition("\n")[2]
            raise ModelError(
                f"{program} exited with {process.returncode}{excerpt(last_line)};"
                " check command under [model]"
            )
        return _text(stdout)


def _wait(process: subprocess.Popen[bytes], stdout: IO[bytes], settings: ModelSettings) -> None:
    deadline = time.monotonic() + settings.timeout
    while process.returncode is None:
        if time.monotonic() >= deadline:
            raise too_slow(settings)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(_LOOK_EVERY)
        if os.fstat(stdout.fileno()).st_size > ANSWER_BYTES:
            raise too_large()


def _kill(process: subprocess.Popen[bytes]) -> None:
    """End the command, and all that it started."""
    if hasattr(os, "killpg"):
        with contextlib.suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return decode(file.read(ANSWER_BYTES), "replace").strip()
