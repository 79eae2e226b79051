import functools
import os
import signal
import subprocess
import sys
import threading

import pytest

from tests.helpers import wait_for
from unreflected_daemon.sessions.pool import completed

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="workers are used on Linux only")


def with_process(task, parent, deadly=None):
    if task == deadly and os.getpid() != parent:
        os.kill(os.getpid(), signal.SIGKILL)
    return task, os.getpid() != parent


@pytest.mark.parametrize("deadly", [None, 3])
def test_each_task_is_done_once_even_if_a_worker_is_killed(deadly, monkeypatch):
    monkeypatch.setattr(threading, "active_count", lambda: 1)  # other tests leave threads behind
    work = functools.partial(with_process, parent=os.getpid(), deadly=deadly)
    results = sorted(completed(work, range(8), 2))
    assert [task for task, _ in results] == list(range(8))
    assert results[3] == (3, deadly is None)


def test_workers_end_with_their_parent():
    script = """
import os, signal
from unreflected_daemon.sessions.pool import completed
def work(_):
    os.write(1, b"started\\n")
    signal.pause()
list(completed(work, [1, 2], 2))
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        assert [parent.stdout.readline() for _ in range(2)] == [b"started\n"] * 2
        parent.kill()
        os.set_blocking(parent.stdout.fileno(), False)
        wait_for(lambda: parent.stdout.read() == b"", "the workers to close their output")
