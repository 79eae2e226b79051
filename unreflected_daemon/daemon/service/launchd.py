"""The launchd agent. See launchd.plist(5) and launchctl(1)."""

from __future__ import annotations

import os
import plistlib
import time

from unreflected_daemon.daemon.service.manager import call
from unreflected_daemon.daemon.service.spec import Spec
from unreflected_daemon.support.errors import UserError, cause

LABEL = "dev.unreflected.daemon"
_BOOTOUT_SECONDS = 10  # twice as long as launchd is reported to take to let go of an agent
_STILL_UNLOADING = 5  # the exit status of `bootstrap` meanwhile: an input/output error
_PAUSE = 0.1


def _domain() -> str:
    return f"gui/{os.getuid()}"


def service_file() -> str:
    return os.path.expanduser(f"~/Library/LaunchAgents/{LABEL}.plist")


def render(spec: Spec) -> str:
    agent = {
        "Label": LABEL,
        "ProgramArguments": list(spec.command),
        "EnvironmentVariables": spec.environment,
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        # launchd cannot be told that exit status 2 (bad settings) is final, so it retries slowly.
        "ThrottleInterval": 60,
        "Nice": 10,
    }
    try:
        return plistlib.dumps(agent).decode()
    except ValueError as error:
        raise UserError(f"a path cannot be written to a property list: {cause(error)}") from None


def require() -> None:
    if call("launchctl", "print", _domain(), check=False).returncode:
        raise UserError("launchd has no desktop session for you; log in on the Mac, and try again")


def is_active() -> bool:
    """Whether the agent is loaded. The output of `launchctl print` is not an interface."""
    return not call("launchctl", "print", f"{_domain()}/{LABEL}", check=False).returncode


def start() -> None:
    stop()
    call("launchctl", "enable", f"{_domain()}/{LABEL}")
    bootstrap = ("launchctl", "bootstrap", _domain(), service_file())
    deadline = time.monotonic() + _BOOTOUT_SECONDS
    while (code := call(*bootstrap, check=False).returncode) == _STILL_UNLOADING:
        if time.monotonic() > deadline:
            break
        time.sleep(_PAUSE)
    if code:
        call(*bootstrap)  # a last try, which raises launchctl's own reason


def stop() -> None:
    call("launchctl", "bootout", f"{_domain()}/{LABEL}", check=False)
    deadline = time.monotonic() + _BOOTOUT_SECONDS
    while is_active():  # bootout returns before it is done
        if time.monotonic() > deadline:
            raise UserError(f"launchd did not unload {LABEL}; try again")
        time.sleep(_PAUSE)


def forget() -> None:
    """launchd keeps nothing of an agent that is unloaded."""
