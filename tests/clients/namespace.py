"""Network and PID namespaces for one test: only loopback is there, and nothing outlives them.

Run as a program, this file is their first process.
"""

import fcntl
import functools
import os
import shutil
import signal
import socket
import struct
import subprocess
import sys

_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1
_PRIVILEGED = os.geteuid() == 0
_UNSHARE = [
    "unshare",
    *(() if _PRIVILEGED else ("--map-current-user", "--keep-caps")),
    *("--net", "--pid", "--fork", "--kill-child", "--mount-proc"),
]


@functools.cache
def why_unavailable():
    if not (shutil.which("unshare") and shutil.which("nsenter")):
        return "the clients are isolated with Linux's unshare and nsenter, which are not here"
    trial = subprocess.run([*_UNSHARE, "true"], capture_output=True, text=True)
    return f"namespaces are not allowed here: {trial.stderr.strip()}" if trial.returncode else ""


class Namespace:
    """`listener` is a socket on the loopback inside, so the test's own process can serve it."""

    def __init__(self):
        self._line, theirs = socket.socketpair()
        with theirs:
            self._first = subprocess.Popen(
                [*_UNSHARE, sys.executable, "-I", __file__],
                stdin=theirs,
                env={"PATH": os.environ["PATH"]},
            )
        _, (descriptor,), _, _ = socket.recv_fds(self._line, 1, 1)
        self.listener = socket.socket(fileno=descriptor)

    def command(self, words, folder, environment):
        """What runs `words` inside, in that folder, with that environment and no other."""
        spaces = f"/proc/{self._first.pid}/ns"
        return [
            "nsenter",
            *(() if _PRIVILEGED else (f"--user={spaces}/user", "--preserve-credentials")),
            *(f"--net={spaces}/net", f"--pid={spaces}/pid_for_children", f"--mount={spaces}/mnt"),
            *("env", "--ignore-environment", f"--chdir={folder}", f"PWD={folder}"),
            *(f"{name}={value}" for name, value in environment.items()),
            *map(str, words),
        ]

    def close(self):
        self._line.close()
        self._first.wait()


def _hold():
    """When this returns, as it also does if the tests are killed, the kernel ends all inside."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # reaps orphans
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.socket(fileno=0) as line:
        socket.send_fds(line, [b"."], [listener.fileno()])
        line.recv(1)


if __name__ == "__main__":
    _hold()
