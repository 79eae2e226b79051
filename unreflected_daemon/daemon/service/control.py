"""Installing and removing the service, whichever manager the platform has."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Sequence

from unreflected_daemon.backlog.status import Status
from unreflected_daemon.daemon import instance
from unreflected_daemon.daemon.observed import current_status
from unreflected_daemon.daemon.service import launchd, systemd
from unreflected_daemon.daemon.service.manager import Manager
from unreflected_daemon.daemon.service.spec import current_spec
from unreflected_daemon.support import files
from unreflected_daemon.support.errors import UserError
from unreflected_daemon.support.text import inert

MANAGERS: dict[str, Manager] = {"systemd": systemd, "launchd": launchd}
_FIRST_STATUS_SECONDS = 20


def platform_manager() -> Manager:
    name = {"linux": "systemd", "darwin": "launchd"}.get(sys.platform)
    if name is None:
        raise UserError("there is no service on this platform; run `unreflected-logs --watch ROOT`")
    return MANAGERS[name]


def install(manager: Manager, roots: Sequence[str]) -> Status | None:
    """Returns the daemon's first status, or None if its first scan is still under way."""
    from unreflected_daemon.support.config_edit import save_roots

    for root in roots:
        if not os.path.isdir(root):
            raise UserError(f"{inert(root)} is not a directory; name one that holds your projects")
    manager.require()
    if instance.is_running() and not manager.is_active():
        raise UserError(
            f"a daemon is already running outside the service ({instance.describe_holder()}); "
            "stop it, then install again"
        )
    text, path = manager.render(current_spec()), manager.service_file()
    save_roots(roots)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    files.write_atomic(path, text.encode(), mode=0o644)
    manager.start()
    return _first_status()


def _first_status() -> Status | None:
    deadline = time.monotonic() + _FIRST_STATUS_SECONDS
    while time.monotonic() < deadline:
        if (status := current_status())["daemon"]:
            return status
        time.sleep(0.05)
    if not instance.is_running():
        raise UserError("the service did not start; `unreflected-logs --watch` will show why")
    return None


def uninstall(manager: Manager) -> bool:
    """Whether there was a service. Settings and data stay."""
    path = manager.service_file()
    if not (os.path.lexists(path) or manager.is_active()):
        return False
    manager.stop()
    if os.path.lexists(path):
        os.unlink(path)
    manager.forget()
    return True
