"""What `unreflected doctor` looks at. A check yields results, and each bad one has a remedy."""

from __future__ import annotations

import asyncio
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from typing import Literal, NamedTuple

from unreflected_daemon.backlog.discovery import Rules
from unreflected_daemon.backlog.index import scan
from unreflected_daemon.backlog.projects import BAD_STATE
from unreflected_daemon.backlog.status import warnings_of
from unreflected_daemon.daemon.logfile import log_file
from unreflected_daemon.daemon.nudging.desktop import BY_OSASCRIPT, Desktop, Undelivered
from unreflected_daemon.daemon.observed import OTHER_RELEASE, current_status
from unreflected_daemon.daemon.service.control import platform_manager
from unreflected_daemon.daemon.service.spec import current_spec
from unreflected_daemon.support import files, paths
from unreflected_daemon.support.config import Config, load_config
from unreflected_daemon.support.errors import UserError, cause
from unreflected_daemon.support.paths import with_tilde
from unreflected_daemon.support.text import plural

_INSTALL = "run `unreflected service install ROOT`, such as ~/dev"
MOST_LISTED = 5
_MORE_WATCHES = (
    "raise the limit (`sudo sysctl fs.inotify.max_user_watches=524288`, and in /etc/sysctl.d), "
    "or add large folders to `exclude`"
)
_DAEMON_REMEDIES = {
    "polling": f"for a network mount, nothing; for inotify, {_MORE_WATCHES}",
    "undelivered": "start a notification server in your desktop session; the nudge will follow",
    "root_unreadable": "give the service access; on macOS, under Privacy & Security",
    "nudge_state": "free some space, or delete the file",
    "snooze_state": "run `unreflected snooze --off`",
    "sessions_failed": "see the checks above and daemon.log; the daemon tries again by itself",
    "analysis_failed": "run that command, and report it if it fails too",
    "mood_failed": "make the folder writable, or take it out of the list",
    "status_unusable": "delete the file; the daemon writes it again",
}


class Result(NamedTuple):
    level: Literal["ok", "note", "problem"]
    text: str
    remedy: str = ""


def settings() -> Iterator[Result]:
    path = with_tilde(paths.config_file())
    try:
        config = load_config()
    except UserError as error:
        yield Result("problem", str(error), "correct the file; a daemon cannot start until then")
        return
    for notice in config.warnings:
        yield Result("note", f"{path}: {notice.message}", "correct or remove the key")
    exists = os.path.exists(paths.config_file())
    yield Result("ok", f"Settings: {path}" if exists else f"Settings: the defaults (no {path})")


def usable_config() -> Config:
    """The defaults where the file is broken, which `settings` reports."""
    try:
        return load_config()
    except UserError:
        return Config()


def roots() -> Iterator[Result]:
    config = usable_config()
    if not config.roots:
        yield Result("note", "No roots are configured, so the service watches no logs", _INSTALL)
    directories = 0
    for root in config.roots:
        index = scan([root], Rules(config.exclude, also=config.logs.also))
        tree, notices = index.trees[0], index.warnings()
        if tree.state != "ok":
            remedy = f"restore it or its permissions, or take it out of {paths.config_file()}"
            yield Result("problem", f"Root {with_tilde(root)} is {tree.state}", remedy)
            continue
        directories += tree.directories
        found = plural(len(index.projects()), "project")
        yield Result("ok", f"Root {with_tilde(root)}: {found} with logs")
        for notice in notices[:MOST_LISTED]:
            is_state = notice.code == BAD_STATE
            remedy = "repair or delete it" if is_state else "allow reading, or add it to `exclude`"
            yield Result("note", str(notice), remedy)
        if len(notices) > MOST_LISTED:
            more = plural(len(notices) - MOST_LISTED, "more warning")
            yield Result("note", more, "`unreflected-logs ROOT` lists them all")
    if directories and (limit := _watch_limit()) is not None:
        text = f"inotify: at least {directories:,} watches are needed, and {limit:,} are allowed"
        # Editors and other tools draw on the same allowance.
        yield Result("ok", text) if directories < limit / 2 else Result("note", text, _MORE_WATCHES)


def _watch_limit() -> int | None:
    limits = []
    for path in ("/proc/sys/fs/inotify/max_user_watches", "/proc/sys/user/max_inotify_watches"):
        if os.path.exists(path):
            limits.append(int(files.read_bytes(path, files.MB)))
    return min(limits, default=None)


def own_folders() -> Iterator[Result]:
    for name, folder in (("State", paths.state_dir()), ("Data", paths.data_dir())):
        existing = folder
        while not os.path.exists(existing):
            existing = os.path.dirname(existing)
        try:
            with tempfile.TemporaryFile(dir=existing, buffering=0) as probe:
                probe.write(b"probe")
        except OSError as error:
            text = f"{name} folder {with_tilde(folder)} cannot be written: {cause(error)}"
            yield Result("problem", text, "free some space, or correct its permissions")
        else:
            yield Result("ok", f"{name} folder: {with_tilde(folder)}")


def service() -> Iterator[Result]:
    try:
        manager = platform_manager()
        manager.require()
    except UserError as error:
        problem, _, remedy = str(error).partition(". ")
        yield Result("note", f"Service: {problem}", remedy)
        return
    path = manager.service_file()
    if not os.path.exists(path):
        yield Result("note", "The service is not installed", _INSTALL)
    elif not manager.is_active():
        remedy = f"see {with_tilde(log_file())}, then run `unreflected service install`"
        yield Result("problem", "The service is installed but not running", remedy)
    elif files.read_text(path, files.MB) != manager.render(current_spec()):
        text = "The service was installed with another Python, release or environment"
        yield Result("note", text, "run `unreflected service install` again")
    else:
        yield Result("ok", f"Service: {with_tilde(path)}")


def daemon() -> Iterator[Result]:
    """What only the running daemon can know, since its permissions and session may differ."""
    status = current_status()
    if not (running := status["daemon"]):
        yield Result("note", "No daemon is running", f"{_INSTALL}, or `unreflected-logs --watch`")
        return
    watches = plural(running["watches"], "watch", "watches")
    yield Result("ok", f"Daemon: pid {running['pid']}, {running['mode']}, {watches}")
    for notice in warnings_of(status):
        if notice.code == OTHER_RELEASE:
            text, _, restart = notice.message.partition("; ")
            yield Result("note", text.capitalize(), restart)
        elif remedy := _DAEMON_REMEDIES.get(notice.code):
            yield Result("note", f"The daemon reports: {notice}", remedy)


def notifications(*, send: bool) -> Iterator[Result]:
    try:
        back_end = asyncio.run(_try_desktop(send))
    except Undelivered as error:
        remedy = (
            "run this in your desktop session, with a notification server such as dunst or mako"
        )
        if sys.platform != "linux":
            remedy = "allow notifications for Python in the system settings"
        yield Result("problem" if send else "note", f"Notifications: {error}", remedy)
        return
    done = "a test was sent" if send else "`unreflected doctor --notify` sends a test"
    yield Result("ok", f"Notifications: {back_end}; {done}")
    if sys.platform == "darwin":
        yield _macos_permission(back_end)
    if sys.platform == "linux" and not shutil.which("xdg-open"):
        yield Result("note", "The Open button needs xdg-open", "install xdg-utils")


def _macos_permission(back_end: str) -> Result:
    """macOS does not tell a program that its notifications are hidden, so this is always said."""
    sender = "Script Editor" if back_end == BY_OSASCRIPT else "Python"
    remedy = f"if the test does not appear, allow {sender} in System Settings > Notifications"
    if back_end == BY_OSASCRIPT:
        remedy += '; it is listed once you have run `display notification "hello"` in it'
    return Result("note", f"macOS shows our nudges only if {sender} may notify", remedy)


async def _try_desktop(send: bool) -> str:
    desktop = Desktop()
    if not send:
        return await desktop.probe()
    try:
        return await desktop.show("unreflected", "Notifications work. A nudge looks like this.", {})
    finally:
        desktop.disconnect()
