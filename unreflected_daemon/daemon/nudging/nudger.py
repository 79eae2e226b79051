"""Carries out the policy's decisions. The desktop is slow at times, so nothing waits for it."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import math
import time
from collections.abc import Callable, Coroutine, Sequence
from typing import Any

from unreflected_daemon.backlog.names import log_path
from unreflected_daemon.backlog.status import Status, add_warnings
from unreflected_daemon.backlog.subject import subject_of
from unreflected_daemon.daemon.nudging import policy
from unreflected_daemon.daemon.nudging.desktop import Desktop, Undelivered
from unreflected_daemon.daemon.nudging.memory import MemoryFile
from unreflected_daemon.daemon.nudging.opener import open_on_desktop
from unreflected_daemon.daemon.nudging.policy import Decision, Topic
from unreflected_daemon.daemon.nudging.snoozes import (
    Snoozes,
    load_snoozes,
    set_snooze,
    snoozed_until,
)
from unreflected_daemon.daemon.nudging.wording import compose
from unreflected_daemon.support import stored
from unreflected_daemon.support.config import NudgeSettings
from unreflected_daemon.support.errors import Notice, UserError, cause
from unreflected_daemon.support.times import DAY, MINUTE, iso, iso_or_none

log = logging.getLogger(__name__)
# A decision to speak must stand this long: a checkout or an editor's save passes through states
# that are not true, and logs that arrive together belong in one nudge.
STEADY = 1.0
_FIRST_RETRY, _LONGEST_RETRY = 1.0, 2 * MINUTE
_FAREWELL = 1.0


def _with_subject(topic: Topic) -> Topic:
    """Logs are opened only now that they are to be spoken of."""
    if topic.news:
        return topic
    newest = max(topic.items, key=lambda name: (topic.items[name], name))
    return topic._replace(about=subject_of(log_path(topic.project, newest)))


class Nudger:
    def __init__(self, wake: Callable[[], object]) -> None:
        self._wake = wake
        self._desktop = Desktop()
        self._file = MemoryFile()
        self._snoozes: Snoozes = {}
        self._snooze_trouble: Notice | None = None
        self._decision = Decision()
        self._decided_at = 0.0
        self._shown: Sequence[Topic] = ()
        self._untold: Sequence[Topic] = ()
        self._task: asyncio.Task[None] | None = None
        self._send_at = math.inf  # monotonic
        self._failure, self._retry = "", _FIRST_RETRY

    def read_snoozes(self) -> None:
        try:
            self._snoozes, self._snooze_trouble = load_snoozes(), None
        except stored.Unusable as error:
            message = f"{error.reason}; `unreflected snooze --off` resets it"
            self._snooze_trouble = Notice("snooze_state", error.path, message)

    @property
    def due(self) -> float:
        """On the monotonic clock."""
        if self._task is not None:
            return math.inf  # it wakes the loop as it ends
        return min(self._send_at, time.monotonic() + self._decision.until - time.time())

    def is_due(self) -> bool:
        if self._task is not None:
            return self._task.done()
        clock_went_back = time.time() < self._decided_at
        return time.monotonic() >= self.due or clock_went_back or self._file.is_behind

    def consider(self, topics: Sequence[Topic], settings: NudgeSettings) -> None:
        if self._task is not None:
            if not self._task.done():
                return
            finished, self._task = self._task, None
            finished.result()
        now = self._decided_at = time.time()
        self._file.memory = policy.with_clock(self._file.memory, now)
        self._file.flush()
        topics = [t._replace(snoozed_until=snoozed_until(self._snoozes, t.project)) for t in topics]
        self._decision = policy.decide(topics, self._file.memory, settings, now)
        self._untold = policy.untold_news(topics, self._file.memory)
        if not self._decision.send:
            self._send_at, self._failure, self._retry = math.inf, "", _FIRST_RETRY
        elif self._send_at == math.inf:
            self._send_at = time.monotonic() + STEADY
        if time.monotonic() >= self._send_at:
            self._start(self._deliver(self._decision.send))
        elif self._shown and not policy.still_stands(self._shown, topics):
            self._shown = ()
            self._start(self._desktop.withdraw())

    def describe(self, status: Status) -> None:
        until, last_at = self._decision.until, self._file.memory.last_at
        news = compose(self._untold, time.time()) if self._untold else None
        status["nudge"] = {
            "held": "undelivered" if self._failure else self._decision.held,
            "until": None if until == math.inf else iso(until),
            "last_at": iso_or_none(last_at),
            "news": news and {"title": news.title, "body": news.body},
        }
        failure = Notice("undelivered", None, self._failure) if self._failure else None
        add_warnings(status, filter(None, (failure, self._file.trouble, self._snooze_trouble)))

    async def close(self) -> None:
        """A notification is withdrawn, because its buttons would no longer work."""
        if self._task is not None:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._task, _FAREWELL)
        self._file.flush()
        await self._desktop.withdraw(_FAREWELL)

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        self._task = asyncio.create_task(work)
        self._task.add_done_callback(lambda _: self._wake())

    async def _deliver(self, topics: Sequence[Topic]) -> None:
        message = compose(list(map(_with_subject, topics)), time.time())
        buttons = {
            "Open": lambda: open_on_desktop(message.opens),
            "Snooze 1 day": lambda: self._snooze(topics),
        }
        self._shown = ()
        try:
            await self._desktop.show(message.title, message.body, buttons)
        except Undelivered as error:
            if str(error) != self._failure:
                log.warning("a nudge is waiting: %s", error)
            self._failure = str(error)
            self._send_at = time.monotonic() + self._retry
            self._retry = min(self._retry * 2, _LONGEST_RETRY)
            return
        log.info("nudged: %s", message.title)
        self._shown, self._send_at, self._failure = topics, math.inf, ""
        self._file.memory = policy.remember(self._file.memory, topics, time.time())
        self._file.flush()

    def _snooze(self, topics: Sequence[Topic]) -> None:
        """The button means "tell me tomorrow", so what was said counts as unsaid."""
        try:
            self._snoozes = set_snooze(None, time.time() + DAY)
        except (OSError, UserError) as error:
            log.warning("cannot snooze: %s", cause(error))
            return
        self._file.memory = policy.forget(self._file.memory, topics)
        self._wake()
