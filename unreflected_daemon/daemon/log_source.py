"""Keeps the index of logs current."""

from __future__ import annotations

import logging
import math
import os
import time

from unreflected_daemon.backlog.discovery import Rules
from unreflected_daemon.backlog.index import Index
from unreflected_daemon.backlog.names import log_path
from unreflected_daemon.backlog.projects import BAD_STATE, Project
from unreflected_daemon.backlog.status import Status, add_index, add_warnings
from unreflected_daemon.backlog.tree import Tree, matters
from unreflected_daemon.daemon.nudging.policy import Topic
from unreflected_daemon.daemon.watching.group import Group
from unreflected_daemon.daemon.watching.polling import signature
from unreflected_daemon.daemon.watching.watcher import Watcher
from unreflected_daemon.support.config import Config
from unreflected_daemon.support.errors import Notice

log = logging.getLogger(__name__)
_ROOT_RETRY = 1.0
_STATE_GRACE = 30.0  # a broken state file younger than this may just be half written
_NO_ROOTS = Notice(
    "no_roots", None, "no folder is watched for logs; run `unreflected service install ~/dev`"
)


class LogSource:
    def __init__(self, root: str | None, rules: Rules) -> None:
        """`root` stands in for the configured roots, and `rules` add to the configured ones."""
        self._root, self._rules = root, rules
        self._index = Index()
        self._groups: list[Group] = []
        self._identities: dict[str, object] = {}

    def start(self, watcher: Watcher, config: Config) -> None:
        roots = [self._root] if self._root else list(dict.fromkeys(config.roots))
        rules = self._rules._replace(
            exclude=self._rules.exclude + config.exclude, also=config.logs.also
        )
        self._identities = {root: _identity(root) for root in roots}
        self._groups = [watcher.group(matters) for _ in roots]
        self._index = Index(map(Tree, roots, [rules] * len(roots), self._groups))
        for tree in self._index.trees:
            tree.read()

    def update(self) -> bool:
        any_changed = False
        for tree, group in zip(self._index.trees, self._groups, strict=True):
            changed = group.take()
            # Mounting a drive on a root, or being granted access to it, raises no event.
            if (identity := _identity(tree.root)) != self._identities[tree.root]:
                self._identities[tree.root] = identity
                changed.add(tree.root)
            if changed:
                before = tree.state
                tree.update(changed)
                any_changed = True
                if tree.state != before:
                    log.info("%s is now %s", tree.root, tree.state)
        return any_changed

    @property
    def due(self) -> float:
        all_there = all(tree.state == "ok" for tree in self._index.trees)
        return math.inf if all_there else time.monotonic() + _ROOT_RETRY

    def describe(self, status: Status) -> None:
        add_index(status, self._index)
        if not self._index.trees:
            add_warnings(status, [_NO_ROOTS])

    def topics(self) -> list[Topic]:
        return [_topic(project) for project in self._index.projects() if project.unreflected]

    def close(self) -> None:
        """The watcher holds all there is to release."""


def _identity(root: str) -> object:
    return signature(root).identity, os.access(root, os.R_OK)


def _written(path: str) -> float:
    try:
        return os.stat(path).st_mtime
    except OSError:
        return time.time()


def _topic(project: Project) -> Topic:
    logs = {name: _written(log_path(project.path, name)) for name in project.unreflected}
    folder = os.path.dirname(log_path(project.path, project.unreflected[0]))
    not_before = 0.0
    is_broken = any(notice.code == BAD_STATE for notice in project.warnings)
    if is_broken and (written := _written(project.state_file)) < time.time() + _STATE_GRACE:
        not_before = written + _STATE_GRACE
    return Topic(f"logs:{project.path}", project.path, logs, folder, not_before=not_before)
