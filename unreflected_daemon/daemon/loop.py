"""The main loop: sleep until a hint or a deadline, look again, publish, perhaps nudge."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import os
import time
from collections.abc import Callable, Sequence

from unreflected_daemon import __version__
from unreflected_daemon.backlog.status import Status, add_warnings, blank_status
from unreflected_daemon.daemon.instance import Instance
from unreflected_daemon.daemon.nudging.nudger import Nudger
from unreflected_daemon.daemon.nudging.snoozes import snooze_file
from unreflected_daemon.daemon.publisher import Publisher
from unreflected_daemon.daemon.source import Source
from unreflected_daemon.daemon.watching.backend import Backend, Listener
from unreflected_daemon.daemon.watching.watcher import Watcher, platform_backend
from unreflected_daemon.support import paths
from unreflected_daemon.support.config import Config, load_config
from unreflected_daemon.support.errors import Notice, UserError
from unreflected_daemon.support.times import HOUR, MINUTE, iso

log = logging.getLogger(__name__)
# Timers stand still while the machine sleeps, so no wait is longer than the heartbeat.
HEARTBEAT = MINUTE
RESCAN = HOUR
_GATHER = 0.01  # lets the events of one action arrive together
_REST = 3  # times the length of the last pass, so a storm takes at most a quarter of a core
_LONGEST_REST = 1.0
_AFTER_A_BUG = 5.0


class Daemon:
    def __init__(
        self,
        sources: Sequence[Source],
        config: Config,
        instance: Instance,
        backend: Callable[[Listener], Backend] = platform_backend,
    ) -> None:
        """Call on the running event loop."""
        self._sources, self._config, self._instance = sources, config, instance
        self._backend = backend
        self._loop = asyncio.get_running_loop()
        self._woken, self._stopping = asyncio.Event(), asyncio.Event()
        self._started_at = iso(time.time())
        self._config_trouble: list[Notice] = []
        self._publisher = Publisher()
        self._nudger = Nudger(self.wake)
        self._restart()

    def wake(self) -> None:
        """Safe from any thread."""
        with contextlib.suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(self._woken.set)

    def rescan(self) -> None:
        """Safe from any thread."""
        self._watcher.lost()

    def stop(self) -> None:
        self._stopping.set()
        self.wake()

    async def run(self, on_ready: Callable[[], object]) -> None:
        try:
            self._pass(changed=True)
            on_ready()
            await self._serve()
        finally:
            self._publisher.sign_off()
            self._watcher.close()
            for source in self._sources:
                source.close()
            await self._nudger.close()

    async def _serve(self) -> None:
        rest_until = 0.0
        while not self._stopping.is_set():
            if await _wait(self._woken, self._due() - time.monotonic()):
                await _wait(self._stopping, max(_GATHER, rest_until - time.monotonic()))
            self._woken.clear()
            began = time.thread_time()
            try:
                self._pass()
            except Exception:
                log.exception("internal error; starting afresh")
                self._rescan_at = 0.0
                await _wait(self._stopping, _AFTER_A_BUG)
            rest = min(_REST * (time.thread_time() - began), _LONGEST_REST)
            rest_until = time.monotonic() + rest

    def _due(self) -> float:
        own = (self._rescan_at, self._watcher.due, self._publisher.due, self._nudger.due)
        return min(time.monotonic() + HEARTBEAT, *own, *(source.due for source in self._sources))

    def _pass(self, changed: bool = False) -> None:
        self._instance.renew()
        if own := self._own_files.take():
            changed = True
            self._read_own_files(own)
        if not (sound := self._watcher.is_sound()) or time.monotonic() >= self._rescan_at:
            if not sound:
                log.info("events were lost, or the observer stopped; rescanning")
            self._watcher.close()
            self._restart()
            changed = True
        for source in self._sources:
            changed |= source.update()
        if changed or self._nudger.is_due():
            topics = [topic for source in self._sources for topic in source.topics()]
            self._nudger.consider(topics, self._config.nudge)
            self._publisher.publish(self._status())
        else:
            self._publisher.flush()

    def _restart(self) -> None:
        """Build all watches and counts anew: the one remedy for whatever may have been missed."""
        self._watcher = Watcher(self.wake, self._backend)
        self._own_files = self._watcher.group()
        self._read_own_files({paths.config_file(), snooze_file()})
        for source in self._sources:
            source.start(self._watcher, self._config)
        self._rescan_at = time.monotonic() + RESCAN

    def _read_own_files(self, changed: set[str]) -> None:
        for path in changed:
            self._own_files.follow(path)
        if snooze_file() in changed:
            self._nudger.read_snoozes()
        if paths.config_file() in changed:
            self._read_config()

    def _read_config(self) -> None:
        try:
            config = load_config()
        except UserError as error:
            reason = str(error).removeprefix(f"{paths.config_file()}: ")
            message = f"{reason}; the last good settings stay in force"
            trouble = [Notice("config_invalid", paths.config_file(), message)]
            if trouble != self._config_trouble:
                log.warning("%s", trouble[0])
            self._config_trouble = trouble
            return
        # Sources need not hear of the other settings for nudges.
        nudge = self._config.nudge._replace(settle=config.nudge.settle)
        if config._replace(nudge=nudge, warnings=self._config.warnings) != self._config:
            self._rescan_at = 0.0
        if config != self._config:
            log.info("reloaded %s", paths.config_file())
        self._config, self._config_trouble = config, []

    def _status(self) -> Status:
        status = blank_status()
        mode = self._watcher.mode
        status["daemon"] = {
            "pid": os.getpid(),
            "release": __version__,
            "started_at": self._started_at,
            "mode": mode,
            "watches": self._watcher.watches,
        }
        for source in self._sources:
            source.describe(status)
        add_warnings(status, [*self._config_trouble, *self._config.warnings])
        if mode != "native":
            message = f"some folders are polled, so changes show late: {self._watcher.shortfall}"
            add_warnings(status, [Notice("polling", None, message)])
        self._nudger.describe(status)
        return status


async def _wait(event: asyncio.Event, seconds: float) -> bool:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(max(seconds, 0)):
            await event.wait()
    return event.is_set()
