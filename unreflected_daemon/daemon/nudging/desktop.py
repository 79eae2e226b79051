"""Showing one notification at a time. desktop-notifier is imported when the first is due."""

from __future__ import annotations

import asyncio
import contextlib
import ctypes
import functools
import html
import logging
import os
import sys
from collections.abc import Awaitable, Callable, Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from unreflected_daemon.support.errors import cause

if TYPE_CHECKING:
    from desktop_notifier.backends.base import DesktopNotifierBackend

TIMEOUT = 5.0
OSASCRIPT = "/usr/bin/osascript"
BY_OSASCRIPT = "osascript, without buttons"
_SCRIPT = ("on run a", "display notification (item 3 of a) with title (item 2 of a)", "end run")
Buttons = Mapping[str, Callable[[], object]]  # the first also answers a click on the text


class Undelivered(Exception):
    """The message says why."""


class Desktop:
    """Each notification gets a connection of its own, so a restarted bus leaves nothing stale.

    This uses desktop-notifier's back ends directly: its front class cannot close a connection.
    """

    def __init__(self) -> None:
        self._notifier: DesktopNotifierBackend | None = None
        self._pump: asyncio.Task[None] | None = None
        self._closing: asyncio.Task[None] | None = None

    async def show(self, title: str, body: str, buttons: Buttons) -> str:
        """Replace what is shown, and name the back end that did it. Raises `Undelivered`."""
        await self.withdraw()
        try:
            async with asyncio.timeout(TIMEOUT):
                if await self._connect() and await self._send(title, body, buttons):
                    return await self._name()
                await _show_with_osascript(title, body)
                return BY_OSASCRIPT
        except Exception as error:  # each platform's back end has exceptions of its own
            self.disconnect()
            raise _undelivered(error) from error

    async def probe(self) -> str:
        """Name the back end. Raises `Undelivered` if there is nothing to show notifications."""
        try:
            async with asyncio.timeout(TIMEOUT):
                return await self._name() if await self._connect() else BY_OSASCRIPT
        except Exception as error:
            raise _undelivered(error) from error
        finally:
            self.disconnect()

    async def withdraw(self, patience: float = TIMEOUT) -> None:
        if self._notifier is not None:
            await _try(self._notifier.clear_all(), patience)
        self.disconnect()

    def disconnect(self) -> None:
        if (bus := getattr(self._notifier, "bus", None)) is not None:
            with contextlib.suppress(Exception):
                bus.disconnect()
        if self._pump is not None:
            self._pump.cancel()
        self._notifier = self._pump = None

    async def _connect(self) -> bool:
        """False where osascript must stand in."""
        if sys.platform == "linux":
            _find_session_bus()
        from desktop_notifier.main import get_backend_class

        logging.getLogger("desktop_notifier").setLevel(logging.ERROR)  # we report failures, once
        self._notifier = get_backend_class()("unreflected")
        # Without an app bundle, macOS gets a back end that drops everything and claims success.
        if await self._notifier.get_capabilities():
            return True
        if not os.path.exists(OSASCRIPT):
            raise Undelivered("this platform has no supported notification service")
        return False

    @property
    def _server(self) -> Any:
        """The proxy of org.freedesktop.Notifications, or None where there is no D-Bus."""
        return getattr(self._notifier, "interface", None)

    async def _name(self) -> str:
        if self._server is None:
            return "Notification Center" if sys.platform == "darwin" else "Windows notifications"
        name, _vendor, version, _protocol = await self._server.call_get_server_information()
        return f"{name} {version}, over D-Bus"

    async def _send(self, title: str, body: str, buttons: Buttons) -> bool:
        """False where osascript must stand in: macOS may refuse a bundle that is not signed."""
        from desktop_notifier import Button, Notification

        assert self._notifier is not None
        dispatched, pressed = asyncio.Event(), asyncio.Event()

        def press(action: Callable[[], object]) -> None:
            pressed.set()
            action()

        buttons = {label: functools.partial(press, action) for label, action in buttons.items()}
        if hasattr(self._server, "on_action_invoked"):
            self._close_when(pressed)
        await self._notifier.request_authorisation()
        notification = Notification(
            title,
            # On Linux the body is markup; the title never is.
            html.escape(body, quote=False) if sys.platform == "linux" else body,
            buttons=tuple(Button(label, on_pressed=action) for label, action in buttons.items()),
            on_clicked=next(iter(buttons.values()), None),
            on_dispatched=dispatched.set,
        )
        await self._notifier.send(notification)
        if sys.platform == "darwin":
            if dispatched.is_set():
                self._pump = asyncio.create_task(_pump_cocoa(self._notifier))
        elif not dispatched.is_set():  # `send` does not raise
            raise Undelivered("the notification server refused the notification")
        return dispatched.is_set()

    def _close_when(self, pressed: asyncio.Event) -> None:
        """Some servers leave a notification on screen after a press, when the library forgets it.

        The signal comes for every program's notifications. The library hears it first, so
        `pressed` is set only for ours.
        """
        server = self._server

        def invoked(number: int, _action: str) -> None:
            if pressed.is_set():
                pressed.clear()
                self._closing = asyncio.create_task(_try(server.call_close_notification(number)))

        server.on_action_invoked(invoked)


async def _try(closing: Awaitable[object], patience: float = TIMEOUT) -> None:
    with contextlib.suppress(Exception):  # already dismissed, or the server is gone
        async with asyncio.timeout(patience):
            await closing


def _undelivered(error: Exception) -> Undelivered:
    if isinstance(error, Undelivered):
        return Undelivered(*error.args)
    if isinstance(error, TimeoutError) and sys.platform == "darwin":
        return Undelivered("macOS does not answer; it may be asking whether to allow notifications")
    if isinstance(error, TimeoutError):
        return Undelivered("the notification server does not answer")
    if getattr(error, "type", "") == "org.freedesktop.DBus.Error.ServiceUnknown":
        return Undelivered("no notification server is running")
    return Undelivered(f"the notification server cannot be reached ({cause(error)})")


def _find_session_bus() -> None:
    """dbus-fast does not try the standard socket by itself."""
    if os.environ.get("DBUS_SESSION_BUS_ADDRESS"):
        return
    runtime = os.environ.get("XDG_RUNTIME_DIR")
    if runtime and os.path.exists(socket := os.path.join(runtime, "bus")):
        os.environ["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={quote(socket)}"
    elif not os.environ.get("DISPLAY"):
        raise Undelivered("there is no desktop session (no D-Bus session bus)")


async def _show_with_osascript(title: str, body: str) -> None:
    # The text travels as arguments, never as script; the filler keeps it from looking like options.
    script = [word for line in _SCRIPT for word in ("-e", line)]
    process = await asyncio.create_subprocess_exec(OSASCRIPT, *script, "unreflected", title, body)
    try:
        if await process.wait():
            raise Undelivered(f"osascript failed with exit status {process.returncode}")
    finally:
        if process.returncode is None:
            process.kill()


async def _pump_cocoa(notifier: DesktopNotifierBackend) -> None:
    """macOS delivers button presses through the main thread's run loop, which asyncio is not."""
    library = ctypes.CDLL("/System/Library/Frameworks/CoreFoundation.framework/CoreFoundation")
    mode = ctypes.c_void_p.in_dll(library, "kCFRunLoopDefaultMode")
    while await notifier.get_current_notifications():
        library.CFRunLoopRunInMode(mode, ctypes.c_double(0), False)
        await asyncio.sleep(1)
