"""Decides when the child runs, and holds its last answer."""

from __future__ import annotations

import logging
import math
import os
import time

from unreflected_daemon.backlog.names import log_path
from unreflected_daemon.backlog.nearby import working_root
from unreflected_daemon.backlog.status import Status, add_session_counts, add_warnings
from unreflected_daemon.daemon.nudging.policy import Topic
from unreflected_daemon.daemon.surveying import news
from unreflected_daemon.daemon.surveying.activity import Activity
from unreflected_daemon.daemon.surveying.child import Child, failure
from unreflected_daemon.daemon.surveying.messages import Answer, Reply
from unreflected_daemon.daemon.watching.watcher import Watcher
from unreflected_daemon.support.changes import changed_at
from unreflected_daemon.support.config import Config
from unreflected_daemon.support.errors import Notice, cause
from unreflected_daemon.support.times import HOUR

log = logging.getLogger(__name__)
_LEAST_QUIET = 1.0
_FIRST_RETRY, _LONGEST_RETRY = 10.0, 6 * HOUR


class SessionSource:
    """Comes after the logs' source, from whose part of the status it learns the projects."""

    def __init__(self) -> None:
        self._config = Config()
        self._child: Child | None = None
        self._answer: Answer | None = None
        self._topics: list[Topic] = []
        self._activity = Activity()
        self._own_files: dict[str, float] = {}
        self._logs: dict[str, list[str]] | None = None  # the unreflected ones, by project
        self._wanted_at = 0.0  # monotonic
        self._began = 0.0
        self._failure, self._retry, self._retry_at = "", _FIRST_RETRY, 0.0

    def start(self, watcher: Watcher, config: Config) -> None:
        before, self._config = self._config, config
        self._wake, self._quiet = watcher.wake, max(config.nudge.settle, _LEAST_QUIET)
        if _gist(before) != _gist(config):
            self.close()  # it may be reading what has just been excluded
            self._run_now()
        if not config.sessions.enabled:
            self._answer, self._topics, self._failure = None, [], ""
            self._activity, self._own_files = Activity(), {}
        self._activity.start(watcher, self._quiet)
        self._own = watcher.group()
        self._check_own_files()

    def update(self) -> bool:
        if not self._config.sessions.enabled:
            return False
        self._activity.update()
        if self._own.take():
            self._check_own_files()
        if self._child is not None:
            if (reply := self._child.reply()) is None:
                return False
            self._child = None
            self._take(reply)
            return True
        if self._logs is None or time.monotonic() < self._start_at():
            return False
        try:
            self._child = Child(self._request(self._logs), self._wake)
        except OSError as error:
            self._take(failure(f"the process that reads them cannot start: {cause(error)}"))
            return True
        self._wanted_at, self._began = math.inf, self._child.began
        return False

    def _start_at(self) -> float:
        now, start_at = time.time(), self._wanted_at
        if self._activity.is_ripe or now < self._began:  # the clock was set back
            start_at = 0.0
        elif self._answer and (again_at := self._answer["again_at"]):
            start_at = min(start_at, time.monotonic() + max(again_at, self._began + 1) - now)
        return max(start_at, self._retry_at)

    @property
    def due(self) -> float:
        if not self._config.sessions.enabled:
            return math.inf
        look_at = time.monotonic() + self._activity.due - time.time()
        return min(look_at, self._child.deadline if self._child else self._start_at())

    def _run_now(self) -> None:
        """The user did something, which may also have cured a failure."""
        self._wanted_at = self._retry_at = 0.0

    def _check_own_files(self) -> None:
        for path, as_read in self._own_files.items():
            self._own.follow(path)
            if self._child is None and changed_at(path) != as_read:
                self._run_now()

    def _request(self, logs: dict[str, list[str]]) -> dict[str, object]:
        return {
            "config": self._config._replace(warnings=()),
            "quiet": self._quiet,
            "log_projects": list(dict.fromkeys(map(working_root, logs))),
            "logs": [log_path(path, name) for path in logs for name in logs[path]],
        }

    def _take(self, reply: Reply) -> None:
        self._own_files = reply["own_files"] or {p: changed_at(p) for p in self._own_files}
        if answer := reply["answer"]:
            is_new = not self._answer or answer["revision"] != self._answer["revision"]
            self._activity.was_read(self._began, answer["folders"], answer["files"], news=is_new)
            self._topics = news.topics(answer, {p: os.path.isdir(p) for p in answer["projects"]})
            self._answer, self._failure, self._retry = answer, "", _FIRST_RETRY
        else:
            if reply["error"] != self._failure:
                log.warning("sessions are not being read: %s", reply["error"])
            self._failure, self._wanted_at = reply["error"], 0.0
            self._retry_at = time.monotonic() + self._retry
            self._retry = min(self._retry * 2, _LONGEST_RETRY)
        self._check_own_files()

    def _note_logs(self, logs: dict[str, list[str]]) -> None:
        """Their lessons are open findings too. A new log gets time to be written."""
        before, self._logs = self._logs or {}, logs
        if any(not set(logs.get(path, ())).issuperset(names) for path, names in before.items()):
            self._wanted_at = 0.0
        else:
            self._wanted_at = min(self._wanted_at, time.monotonic() + self._quiet)

    def describe(self, status: Status) -> None:
        if (
            logs := {each["path"]: each["unreflected"] for each in status["projects"]}
        ) != self._logs:
            self._note_logs(logs)
        state = "failing" if self._failure else "ok" if self._answer else "starting"
        status["daemon"]["sessions"] = state if self._config.sessions.enabled else "off"
        if self._answer:
            add_session_counts(status, self._answer["projects"])
            add_warnings(status, map(Notice._make, self._answer["warnings"]))
        if self._failure:
            message = f"sessions are not being read: {self._failure}"
            add_warnings(status, [Notice("sessions_failed", None, message)])

    def topics(self) -> list[Topic]:
        return self._topics

    def close(self) -> None:
        if self._child is not None:
            self._child.kill()
            self._child = None


def _gist(config: Config) -> object:
    return config.logs, config.sessions, config.mood, config.model, config.nudge.settle
