"""What tests and benchmarks share."""

import os
import sys
import time
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
PUBLIC_DATA = Path(os.environ.get("UNREFLECTED_TEST_DATA", REPOSITORY.parent / "shared" / "data"))
UNREFLECTED = [sys.executable, "-m", "unreflected_daemon.cli"]
UNREFLECTED_LOGS = [sys.executable, "-m", "unreflected_daemon"]
NO_AGENTS = REPOSITORY / "tests/no_agents"
_INHERITED = ("TMPDIR", "SYSTEMROOT")
_PATH = os.pathsep.join([str(NO_AGENTS), *os.get_exec_path()])


def isolated_environment(home):
    """An environment that leads to nothing of the real user's: no agent, bus or display."""
    runtime = Path(home, ".run")
    runtime.mkdir(mode=0o700, parents=True, exist_ok=True)
    return {
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        "PATH": _PATH,
        "HOME": str(home),
        "XDG_CONFIG_HOME": f"{home}/.config",
        "XDG_DATA_HOME": f"{home}/.local/share",
        "XDG_STATE_HOME": f"{home}/.local/state",
        "XDG_CACHE_HOME": f"{home}/.cache",
        "XDG_RUNTIME_DIR": str(runtime),
        "LANG": "C.UTF-8",
        "TZ": "UTC",
    }


def write(path, content=""):
    """Write text or bytes exactly, making the folders on the way."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def configure(text):
    from unreflected_daemon.support.paths import config_file

    return write(config_file(), text)


def wait_for(condition, what="the condition", seconds=30):
    """Poll until `condition()` is true, and return its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)
    return value
