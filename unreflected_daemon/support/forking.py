"""Sharing the one-shot scan between cores.

Starting a `concurrent.futures` pool takes 30 ms, which is all that a second core saves that scan,
and threads gain nothing. Longer jobs should use the pool.
"""

from __future__ import annotations

import contextlib
import marshal
import os
import sys
from collections.abc import Callable, Iterator, Sequence

TYPE_CHECKING = False  # spares the import of `typing`
if TYPE_CHECKING:
    from typing import Any, TypeVar

    Share = TypeVar("Share")


_TICKETS = 256  # as many as one byte can number; reading a byte from a pipe is atomic


def usable_cores() -> int:
    """One where forking is impossible or, as on macOS, not known to be safe."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1


def share_out(
    work: Callable[[Iterator[Share]], Any], jobs: Sequence[Share], processes: int
) -> list[Any]:
    """Run `work` here and in forked processes, each taking more of the jobs as it comes free.

    Returns what the other processes returned, which must be made of plain tuples, lists and
    strings. If one of them fails, all jobs are done here instead. Call it from a lone thread.
    """
    tickets, issue = os.pipe()
    os.write(issue, bytes(range(_TICKETS)))
    os.close(issue)

    def taken() -> Iterator[Share]:
        while ticket := os.read(tickets, 1):
            yield from jobs[ticket[0] :: _TICKETS]

    try:
        children = [_fork(work, taken()) for _ in range(processes - 1)]
        work(taken())
    finally:
        os.close(tickets)
    outputs = [_output(*child) for child in children if child]
    try:
        return list(map(marshal.loads, outputs))
    except EOFError:
        work(iter(jobs))
        return []


def _fork(work: Callable[[Share], Any], share: Share) -> tuple[int, int] | None:
    """The child's id, and the pipe to which it writes its result."""
    read, write = os.pipe()
    try:
        pid = os.fork()
    except OSError:
        pid = None
    if pid == 0:
        try:
            os.close(read)
            with open(write, "wb") as pipe:
                pipe.write(marshal.dumps(work(share)))
        finally:
            os._exit(0)
    os.close(write)
    if pid is None:
        os.close(read)
        return None
    return pid, read


def _output(pid: int, descriptor: int) -> bytes:
    with open(descriptor, "rb") as pipe:
        data = pipe.read()
    with contextlib.suppress(ChildProcessError):  # our parent left SIGCHLD ignored
        os.waitpid(pid, 0)
    return data
