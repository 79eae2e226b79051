"""Brings the store up to date with the sources, reading only those that changed."""

from __future__ import annotations

import contextlib
import functools
import os
import stat
import time
import zlib
from collections.abc import Callable, Mapping
from typing import Literal

from unreflected_daemon.sessions import projects
from unreflected_daemon.sessions.digesting import READER_VERSION, Job, read_batch, unreadable
from unreflected_daemon.sessions.discovery import first_cwd
from unreflected_daemon.sessions.pool import batched, completed
from unreflected_daemon.sessions.projects import Project
from unreflected_daemon.sessions.readers.base import Source
from unreflected_daemon.sessions.store import SourceState, Store, Update
from unreflected_daemon.support import files
from unreflected_daemon.support.errors import Notice
from unreflected_daemon.support.forking import usable_cores
from unreflected_daemon.support.times import DAY

Progress = Callable[[int, int], None]

_BATCH = 4 * files.MB  # of sources, saved together: some 50 ms of work, which is all a kill loses
_WORTH_A_WORKER = 8 * files.MB  # less is read sooner than a pool starts
_WORTH_A_BOOKMARK = 4 * files.MB  # less is read whole in some 30 ms
_IN_USE = DAY  # since its last change, for which a transcript is expected to grow
_MOST_WORKERS = 4  # each costs memory, and one process saves for all


class Refresh:
    """`project` limits what is read; nothing about the `barred` projects is kept."""

    def __init__(
        self, store: Store, project: Project | None, barred: list[Project], *, named: bool
    ) -> None:
        self._store, self._project, self._barred, self._named = store, project, barred, named
        self._bar = zlib.crc32(ascii(sorted(each.path for each in barred)).encode())
        self._root = functools.cache(projects.repository)
        self._verdict = functools.cache(self._judge)
        self.warnings: list[Notice] = []  # troubles that may pass, and so are not stored

    def _judge(self, cwd: str) -> Literal["barred", "elsewhere", "wanted"]:
        root = self._root(cwd)
        if any(each.holds(cwd, root) for each in self._barred):
            return "barred"
        return "wanted" if not self._project or self._project.holds(cwd, root) else "elsewhere"

    def concerns(self, source: Source, cwd: str | None) -> bool:
        """Whether a source, whose first `cwd` this is, may hold sessions of the project."""
        if self._project is None or source.home or not (source.lead or source.slug):
            return True
        if cwd is None:
            return source.slug is None or self._project.holds(None, None, source.slug)
        return self._project.holds(cwd, self._root(cwd))

    def _job(self, source: Source, before: SourceState | None) -> Job:
        info = os.stat(source.path)
        if stat.S_ISDIR(info.st_mode):
            os.listdir(source.path)
        if not stat.S_ISREG(info.st_mode):
            raise OSError("is not a regular file")
        stamp = (
            f"{READER_VERSION} {source.agent} {info.st_size} {info.st_mtime_ns} {info.st_ctime_ns}"
        )
        modified = info.st_mtime
        for path in source.companions:
            try:
                other = os.stat(path)
            except OSError:
                continue
            if other.st_size:
                stamp += f" {other.st_size} {other.st_mtime_ns}"
                modified = max(modified, other.st_mtime)
        if source.lead is None:  # it may hold sessions that were barred when it was last read
            stamp += f" {self._bar}"
        state = SourceState(stamp, source.agent, named=self._named, local=source.home is not None)
        if before is not None and not before.named and before.unread_in is None:
            state.named, state.local = False, state.local or before.local
        return Job(source, state, info.st_size, modified)

    def _changed(self, source: Source, before: SourceState | None) -> Job | None:
        try:
            job = self._job(source, before)
        except FileNotFoundError:
            return None
        except OSError as error:
            self.warnings.append(unreadable(source, error))
            return None
        seen = before and (before.stamp, before.named, before.local)
        return None if seen == (job.state.stamp, job.state.named, job.state.local) else job

    def _plan(
        self, sources: list[Source], known: Mapping[str, SourceState]
    ) -> tuple[list[Job], list[Update]]:
        """What to read. Another project's transcript is opened once, to note whose it is."""
        jobs, notes, is_choosy = [], [], bool(self._project or self._barred)
        for source in sources:
            before = known.get(source.path)
            lead = source.lead if is_choosy and not source.home else None
            cwd = before.unread_in if before and lead else None
            if (cwd and self._verdict(cwd) != "wanted") or not (
                job := self._changed(source, before)
            ):
                continue
            cwd = cwd or (lead and first_cwd(lead))
            if not cwd or self._verdict(cwd) == "wanted":
                jobs.append(job)
            elif before is None and self._verdict(cwd) == "elsewhere":
                notes.append(Update(source.path, SourceState("", unread_in=cwd), []))
        return jobs, notes

    def _informed(self, job: Job) -> Job:
        """The job with what the store holds of its source."""
        job = job._replace(versions=self._store.versions(job.source.path))
        if job.size < _WORTH_A_BOOKMARK or time.time() - job.modified > _IN_USE:
            return job
        return job._replace(may_grow=True, earlier=self._store.sound_body(job.source.path))

    def run(
        self,
        sources: list[Source],
        known: Mapping[str, SourceState],
        progress: Progress | None,
        quiet: float = 0,
    ) -> bool:
        """Whether anything was stored. A source that changed within `quiet` seconds has to wait."""
        jobs, notes = self._plan(sources, known)
        self._store.save(notes)
        jobs = [self._informed(job) for job in jobs if not 0 <= time.time() - job.modified < quiet]
        if not jobs:
            return bool(notes)
        total, done = sum(job.size for job in jobs), 0
        if progress and total:
            progress(done, total)
        self._store.close()  # a connection must not cross a fork
        read = functools.partial(read_batch, barred=self._barred)
        with contextlib.closing(completed(read, _batches(jobs), _workers(total))) as results:
            for size, updates, warnings in results:
                self._store.save(updates)
                self.warnings += warnings
                done += size
                if progress and total:
                    progress(done, total)
        return True


def _batches(jobs: list[Job]) -> list[list[Job]]:
    """The largest sources first, so that the workers end together."""
    return batched(sorted(jobs, key=lambda job: -job.size), lambda job: job.size, _BATCH)


def _workers(size: int) -> int:
    return min(usable_cores(), _MOST_WORKERS, size // _WORTH_A_WORKER)
