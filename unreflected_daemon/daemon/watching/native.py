"""macOS and Windows: watchdog's own observer, with one recursive watch for each tree."""

from __future__ import annotations

import errno
import os
import sys
from typing import Any

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver, ObservedWatch

from unreflected_daemon.backlog.names import normal
from unreflected_daemon.daemon.watching.backend import Listener, Relay
from unreflected_daemon.support.paths import is_within

# Not the events that our own reading causes, nor those that merely repeat a change for its parent.
_EVENTS: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileDeletedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileAttribEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
    events.DirAttribEvent,
    events.EventsLostEvent,
]
_DEPARTURES = (events.EVENT_TYPE_DELETED, events.EVENT_TYPE_MOVED)


def _key(path: str) -> str:
    """FSEvents spells a path as the disk does, whatever its case and accents when we asked."""
    return normal(path).casefold()


def _observer() -> BaseObserver:
    if sys.platform == "darwin":
        from watchdog.observers.fsevents import FSEventsEmitter

        class Emitter(FSEventsEmitter):
            """watchdog passes over the flag by which FSEvents says that it dropped events."""

            def queue_events(self, timeout: float, batch: list[Any]) -> None:  # type: ignore[override]
                if any(event.must_scan_subdirs for event in batch):
                    self.queue_event(events.EventsLostEvent(self.watch.path))
                super().queue_events(timeout, batch)

        return BaseObserver(Emitter)
    return Observer()


class NativeBackend(Relay):
    """Events come under real paths, and go out under the paths asked for."""

    def __init__(self, listener: Listener) -> None:
        super().__init__(listener)
        self._real_of: dict[str, str] = {}
        self._asked_as: dict[str, tuple[str, ...]] = {}
        self._trees: dict[str, tuple[ObservedWatch, int]] = {}  # each with its inode
        self._observer = _observer()
        self._observer.start()

    def add(self, directory: str, *, in_passing: bool, writes: bool) -> None:
        real, inode = os.path.realpath(directory), os.stat(directory).st_ino
        if real in self._trees and self._trees[real][1] != inode:
            self._observer.unschedule(self._trees.pop(real)[0])
        if not any(is_within(real, top) for top in self._trees):
            if in_passing:
                raise OSError(errno.ENOTSUP, "is outside the watched trees")
            watch = self._observer.schedule(self, real, recursive=True, event_filter=_EVENTS)
            self._trees[real] = watch, inode
        if self._real_of.get(directory) != (key := _key(real)):
            self.discard(directory)
            self._real_of[directory] = key
            self._asked_as[key] = (*self._asked_as.get(key, ()), directory)

    def discard(self, directory: str) -> None:
        if (key := self._real_of.pop(directory, None)) is None:
            return
        if others := tuple(path for path in self._asked_as[key] if path != directory):
            self._asked_as[key] = others
        else:
            del self._asked_as[key]

    def dispatch(self, event: events.FileSystemEvent) -> None:
        super().dispatch(event)
        if event.event_type in _DEPARTURES and event.src_path in self._trees:
            self.listener.lost()  # the tree itself is gone, which ends its emitter

    def relay(self, path: str, is_directory: bool) -> None:
        parent, name = os.path.split(path)
        for directory in self._asked_as.get(_key(parent), ()):
            self.listener.changed(directory, name, is_directory)
        for directory in self._asked_as.get(_key(path), ()):
            self.listener.changed(*os.path.split(directory), True)

    def is_alive(self) -> bool:
        return all(thread.is_alive() for thread in (self._observer, *self._observer.emitters))

    def close(self) -> None:
        self._observer.stop()
        self._observer.join()
