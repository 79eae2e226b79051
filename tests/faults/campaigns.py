"""The campaigns by name. Each runs in a process and a home folder of its own."""

import importlib
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from tests.desktop import missing_programs
from tests.helpers import REPOSITORY, isolated_environment
from tests.watching import can_unshare

_OWN_MOUNTS = ("unshare", "-Urm")
_NOT_ROOT = ("unshare", "-U", "--map-user=1000", "--map-group=1000")
_LONGEST = 900  # seconds


class Campaign(NamedTuple):
    function: str
    prefix: tuple[str, ...] = ()


CAMPAIGNS = {
    "kill-mark": Campaign("kills.mark"),
    "kill-fix": Campaign("kills.fix"),
    "kill-replacement": Campaign("kills.replacement"),
    "kill-propose": Campaign("kills.propose"),
    "kill-caches": Campaign("kills.caches"),
    "kill-setup": Campaign("kills.setup"),
    "kill-setup-codex": Campaign("kills.setup_codex"),
    "kill-mood": Campaign("kills.mood"),
    "kill-store": Campaign("kills.store"),
    "concurrent-marks": Campaign("crowds.marks"),
    "concurrent-searches": Campaign("crowds.searches"),
    "full-disk": Campaign("disks.full_disk", _OWN_MOUNTS),
    "read-only-disk": Campaign("disks.read_only_disk", _OWN_MOUNTS),
    "read-only-home": Campaign("disks.read_only_home", _NOT_ROOT),
    "limits": Campaign("limits.limits"),
    "fuzz": Campaign("fuzz.fuzz"),
    "kill-daemon": Campaign("daemon.kills"),
    "bus": Campaign("daemon.bus"),
    "inotify": Campaign("daemon.inotify", _OWN_MOUNTS),
    "soak": Campaign("soak.soak"),
}


class Failed(Exception):
    pass


def unavailable(name):
    """Why a campaign cannot run on this machine, if it cannot."""
    if sys.platform != "linux":
        return "needs Linux"
    if CAMPAIGNS[name].prefix and not can_unshare():
        return "needs user namespaces"
    if name == "bus" and (missing := missing_programs()):
        return f"needs {', '.join(missing)}"
    return None


def conduct(name, seed, quick):
    """What the campaign counted. Raises `Failed`."""
    size = "quick" if quick else "full"
    command = [*CAMPAIGNS[name].prefix, sys.executable, "-m", __name__, name, str(seed), size]
    with tempfile.TemporaryDirectory(prefix="unreflected-faults-") as home:
        process = subprocess.Popen(
            command,
            cwd=REPOSITORY,
            env=isolated_environment(Path(home).resolve()),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        try:
            output = process.communicate(timeout=_LONGEST)[0]
        except BaseException as error:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            if isinstance(error, subprocess.TimeoutExpired):
                raise Failed(f"did not end within {_LONGEST} s") from None
            raise
    if process.returncode:
        raise Failed(output)
    return json.loads(output.splitlines()[-1])


def _main(name, seed, size):
    from tests.faults.harness import Run

    module, function = CAMPAIGNS[name].function.split(".")
    campaign = getattr(importlib.import_module(f"tests.faults.{module}"), function)
    os.chdir(Path.home())
    print(json.dumps(campaign(Run(Path.home(), random.Random(f"{name} {seed}"), size == "quick"))))


if __name__ == "__main__":
    _main(*sys.argv[1:])
