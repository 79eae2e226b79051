"""What the campaigns share. A campaign takes a `Run`, asserts, and returns what it counted."""

import contextlib
import io
import os
import random
import shutil
import signal
import sys
import time
import traceback
from pathlib import Path
from typing import NamedTuple

from unreflected_daemon.cli import logs, main


class Run(NamedTuple):
    home: Path  # throwaway, and already `$HOME`
    random: random.Random
    quick: bool

    def size(self, full, quick):
        return quick if self.quick else full


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


def _feed(data):
    """From memory, for the disk may be full."""
    with open(os.memfd_create("stdin"), "wb", buffering=0) as file:
        file.write(data)
        file.seek(0)
        os.dup2(file.fileno(), 0)
    sys.stdin = open(0, closefd=False)  # noqa: SIM115


@contextlib.contextmanager
def _unbuffered(out):
    """The hook writes to the descriptor itself."""
    own = os.dup(1)
    with open(os.memfd_create("stdout"), encoding="utf-8") as file:
        os.dup2(file.fileno(), 1)
        try:
            yield
        finally:
            os.dup2(own, 1)
            os.close(own)
        file.seek(0)
        out.write(file.read())


def command(*arguments):
    """Runs `unreflected` in this process, or `unreflected-logs` if the first word is `logs`.

    An argument of bytes is its standard input.
    """
    words = [str(each) for each in arguments if not isinstance(each, bytes)]
    _feed(b"".join(each for each in arguments if isinstance(each, bytes)))
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err), _unbuffered(out):
        try:
            code = logs.main(words[1:]) if words[0] == "logs" else main.main(words)
        except SystemExit as stop:
            code = stop.code
    return Outcome(code, out.getvalue(), err.getvalue())


def succeeds(*arguments):
    outcome = command(*arguments)
    assert outcome.code == 0, (arguments, outcome)
    return outcome.out


def fork(work):
    """Runs `work` in a child, whose imports are already paid for. It returns the exit code."""
    sys.stdout.flush()
    if pid := os.fork():
        return pid
    try:
        os._exit(work())
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(70)


def exit_code(pid):
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


class Killer:
    """Kills commands at a moment drawn evenly from the time that they take."""

    def __init__(self, run):
        self._random, self._spans = run.random, {}
        self.kills = 0

    def kill(self, arguments):
        """The first run of each command only measures it."""
        start = time.monotonic()
        pid = fork(lambda: command(*arguments).code)
        span = self._spans.get(arguments)
        if span is not None:
            time.sleep(self._random.uniform(0, span))
            os.kill(pid, signal.SIGKILL)
        code = exit_code(pid)
        assert code in (0, -signal.SIGKILL), f"{arguments} exited with {code}"
        self._spans[arguments] = span * 1.02 if code else time.monotonic() - start
        self.kills += bool(code)


def contents(folder):
    """Each file's bytes, by its path below the folder."""
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def temporary_files(folder):
    return sorted(Path(folder).rglob(".*.tmp"))


def remove(*paths):
    for path in map(Path, paths):
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
