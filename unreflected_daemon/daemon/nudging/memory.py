"""`nudges.json`: what has been said, so that a restart does not say it again."""

from __future__ import annotations

import logging
import math
import os

from unreflected_daemon.daemon.nudging.policy import Memory
from unreflected_daemon.support import paths, stored
from unreflected_daemon.support.errors import Notice, cause

log = logging.getLogger(__name__)
_SHAPE = {"told": {str: [str]}, "last_at": (*stored.NUMBER, type(None)), "reminders": int}


class MemoryFile:
    """Whatever goes wrong with the file, `memory` stays right for as long as the daemon runs."""

    def __init__(self) -> None:
        self._path = os.path.join(paths.state_dir(), "nudges.json")
        self._writable = True
        self.memory = Memory()
        self.trouble: Notice | None = None
        try:
            if saved := stored.load(self._path, _SHAPE):
                last_at = saved.get("last_at")
                plausible = last_at is not None and 0 <= last_at < math.inf
                self.memory = Memory(
                    saved["told"], last_at if plausible else None, max(saved["reminders"], 0)
                )
        except stored.Unusable as error:
            self._writable = not isinstance(error, stored.TooNew)
            self._note(error.reason)
        self._saved = self.memory

    @property
    def is_behind(self) -> bool:
        return self._writable and self.memory is not self._saved

    def flush(self) -> None:
        if not self.is_behind:
            return
        try:
            stored.save(self._path, self.memory._asdict())
        except OSError as error:
            self._note(cause(error))
        else:
            self._saved, self.trouble = self.memory, None

    def _note(self, reason: str) -> None:
        trouble = Notice("nudge_state", self._path, f"{reason}; a nudge may be repeated")
        if trouble != self.trouble:
            log.warning("%s", trouble)
        self.trouble = trouble
