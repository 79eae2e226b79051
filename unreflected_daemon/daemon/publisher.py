"""Writes `status.json`, only when it would say something new."""

from __future__ import annotations

import logging
import math
import os
import time

from unreflected_daemon.backlog.status import Status, status_file
from unreflected_daemon.support import stored
from unreflected_daemon.support.errors import cause
from unreflected_daemon.support.times import iso

log = logging.getLogger(__name__)
_RETRY = 2.0


class Publisher:
    def __init__(self) -> None:
        self._wanted: Status | None = None
        self._written: Status | None = None
        self.due = math.inf  # when to try again after a failure, on the monotonic clock

    def publish(self, status: Status) -> None:
        self._wanted = status
        self.flush()

    def flush(self) -> None:
        """Write whatever is still owed: after a change, a failure, or the file's deletion."""
        if self._wanted is None:
            return
        if (gist := _gist(self._wanted)) == self._written and os.path.exists(status_file()):
            self.due = math.inf
            return
        try:
            document = self._wanted | {"generated_at": iso(time.time())}
            stored.save(status_file(), document, durable=False)
        except OSError as error:
            if self.due == math.inf:
                log.warning("cannot write %s: %s; will keep trying", status_file(), cause(error))
            self.due = time.monotonic() + _RETRY
        else:
            self._written, self.due = gist, math.inf

    def sign_off(self) -> None:
        if self._wanted is not None:
            self.publish(self._wanted | {"daemon": None, "nudge": None})


def _gist(status: Status) -> Status:
    """The number of watches moves with every `mkdir`, which alone is not worth a write."""
    return status | {"daemon": status["daemon"] and status["daemon"] | {"watches": None}}
