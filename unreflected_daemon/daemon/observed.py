"""The daemon seen from outside, through its lock and its status file. Cheap to import."""

from __future__ import annotations

from unreflected_daemon import __version__
from unreflected_daemon.backlog.status import Status, add_warnings, blank_status, read_status
from unreflected_daemon.daemon import instance
from unreflected_daemon.support import stored
from unreflected_daemon.support.errors import Notice

NOT_RUNNING, STARTING = "daemon_not_running", "daemon_starting"
OTHER_RELEASE = "daemon_other_release"
_UNNAMED_RELEASE = "0.1.0"  # the only one whose status does not name it


def current_status() -> Status:
    """Never raises. `daemon` is null unless its writer still runs; `generated_at`, with no file."""
    notices = []
    try:
        status = read_status() or blank_status()
    except stored.Unusable as error:
        status = blank_status()
        notices.append(Notice("status_unusable", error.path, error.reason))
    if not instance.wrote(status):
        status |= {"daemon": None, "nudge": None}
        if instance.is_running():
            notices.append(Notice(STARTING, None, "the daemon has not written its status yet"))
        else:
            notices.append(Notice(NOT_RUNNING, None, "no daemon is running"))
    elif (release := status["daemon"].get("release", _UNNAMED_RELEASE)) != __version__:
        message = (
            f"the daemon runs release {release}, and this is {__version__}; restart it with "
            "`unreflected service install`, or stop and start `unreflected-logs --watch`"
        )
        notices.append(Notice(OTHER_RELEASE, None, message))
    add_warnings(status, notices)
    return status
