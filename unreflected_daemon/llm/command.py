"""A model behind a command: the prompt goes to its stdin, and its stdout is the answer."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from typing import IO

from unreflected_daemon.llm.errors import ModelError
from unreflected_daemon.llm.limits import ANSWER_BYTES, excerpt, too_large, too_slow
from unreflected_daemon.support.errors import cause
from unreflected_daemon.support.files import decode

_LOOK_EVERY = 0.1
_COLOUR = re.compile(r"\x1b\[[\d;]*m")  # OpenCode ignores NO_COLOR


def run(command: Sequence[str], prompt: str, environment: Mapping[str, str], seconds: float) -> str:
    try:
        return _run(command, prompt, environment, seconds)
    except OSError as error:
        raise ModelError(f"cannot write to the temporary folder: {cause(error)}") from None


def _run(
    command: Sequence[str], prompt: str, environment: Mapping[str, str], seconds: float
) -> str:
    program, *arguments = command
    path = os.path.expanduser(program)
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
                # On Windows, only `which` finds the `.cmd` files that npm installs.
                [shutil.which(path, path=environment.get("PATH")) or path, *arguments],
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                cwd=folder,
                env={**environment, "PWD": folder, "NO_COLOR": "1"},
                start_new_session=True,
            )
        except OSError as error:
            problem = f"cannot run {program}: {cause(error)}"
            raise ModelError(problem, advice="check command") from None
        try:
            _wait(process, stdout, seconds)
        finally:
            if process.poll() is None:
                _kill(process)
        if process.returncode:
            last_line = _COLOUR.sub("", _text(stderr) or _text(stdout)).strip().rpartition("\n")[2]
            problem = f"{program} exited with {process.returncode}{excerpt(last_line)}"
            raise ModelError(problem, advice="check command")
        return _text(stdout)


def _wait(process: subprocess.Popen[bytes], stdout: IO[bytes], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while process.returncode is None:
        if time.monotonic() >= deadline:
            raise too_slow(seconds)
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
    """Its end, if it is too long: Codex repeats the prompt before it says what went wrong."""
    file.seek(max(0, file.seek(0, os.SEEK_END) - ANSWER_BYTES))
    return decode(file.read(ANSWER_BYTES), "replace").strip()
