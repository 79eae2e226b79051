"""What a model is given to read, and is checked against: a project's sessions, or its logs."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
import time
from collections.abc import Collection

import msgspec
from msgspec import Struct

from unreflected_daemon.app.analysis import Analysis
from unreflected_daemon.app.logs import read_logs
from unreflected_daemon.app.records import Records, Sources
from unreflected_daemon.backlog.nearby import count_repository, working_root
from unreflected_daemon.evidence.notes import Log
from unreflected_daemon.support import files, paths, stored
from unreflected_daemon.support.times import HOUR

_ANSWER_WITHIN = 6 * HOUR  # a later answer is taken to be to another brief


class Subject:
    def __init__(self, project: str | None, sources: Sources, records: Records) -> None:
        """Without a project, it is the folder that the sources name, or else the one we are in."""
        named = records.history(None, sources)[1] if sources and not project else []
        only = named[0].project if len(named) == 1 else None
        found = only if only and os.path.isdir(only) else project
        self.folder = working_root(paths.resolve_project(found))
        self.history, (self.part,) = records.history(self.folder, sources)
        self.project = self.part.project or self.folder
        self.sources, self.records = sources, records

    @functools.cached_property
    def logs(self) -> list[Log]:
        counted = count_repository(self.folder, self.records.config.logs.also)
        return read_logs(self.folder, counted.logs)[0]

    def analysis(self, unit: str) -> Analysis:
        return self.records.lessons(self.folder) if unit == "log" else self.part.analysis

    def revisions(self, unit: str) -> dict[str, str]:
        if unit == "log":
            return {log.name: digest(log.text) for log in self.logs}
        return {each.id: each.revision for each in self.part.summaries}


class Coverage(Struct, frozen=True):
    """What one brief covered."""

    unit: str
    covered: dict[str, str]  # the revision of each session or log that it told in full
    watched: frozenset[str]  # the findings that it asked the model to look out for


class _Printed(Struct):
    reading: Coverage
    at: float
    unseen: set[int]  # its pages that were not printed yet


def digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]


def _printed_path(subject: Subject) -> str:
    return os.path.join(paths.cache_dir(), "briefs", digest((subject.project, subject.sources)))


def _printed(path: str) -> _Printed | None:
    with contextlib.suppress(stored.Unusable, ValueError):
        last = msgspec.convert(stored.load(path, {}), _Printed)
        return last if time.time() - last.at < _ANSWER_WITHIN else None
    return None


def note_printed(subject: Subject, reading: Coverage, page: int, pages: Collection[str]) -> None:
    """Where it cannot be noted, as in a sandbox, the sessions only stay unread."""
    path = _printed_path(subject)
    with contextlib.suppress(OSError), files.locked(path + ".lock"):
        last = _printed(path)
        unseen = last.unseen if last and last.reading == reading else range(1, len(pages) + 1)
        now = _Printed(reading, time.time(), set(unseen) - {page})
        stored.save(path, msgspec.to_builtins(now), durable=False)


def printed_reading(subject: Subject) -> Coverage | None:
    """The brief that an answer is to: the last one, if all its pages were printed lately."""
    last = _printed(_printed_path(subject))
    return last.reading if last and not last.unseen else None
