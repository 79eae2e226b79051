"""Brings the store up to date with the sources, reading only those that changed."""

from __future__ import annotations

import os
import sqlite3
import stat
import threading
import time
import zlib
from collections.abc import Callable
from typing import NamedTuple

from unreflected_daemon.sessions import projects
from unreflected_daemon.sessions.assemble import is_model_call
from unreflected_daemon.sessions.digest import Digest
from unreflected_daemon.sessions.discovery import first_cwd
from unreflected_daemon.sessions.projects import Project
from unreflected_daemon.sessions.readers import READERS
from unreflected_daemon.sessions.readers.base import NotUnderstoodError, Reading, Source
from unreflected_daemon.sessions.store import GONE, SourceState, Store, Update
from unreflected_daemon.support import files
from unreflected_daemon.support.errors import Notice, cause
from unreflected_daemon.support.forking import usable_cores

Progress = Callable[[int, int], None]

# Raise this when a reader or the redaction improves: sources that still exist are then read again.
READER_VERSION = 3
_SAVE_EVERY = 2 * files.MB  # of digests
_WORTH_A_WORKER = 8 * files.MB  # of sources
_MOST_WORKERS = 4
_PASSING = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_CANTOPEN)


class _Job(NamedTuple):
    source: Source
    state: SourceState
    size: int
    modified: float


class Refresh:
    """`project` limits what is read; nothing about the `barred` projects is kept."""

    def __init__(
        self, store: Store, project: Project | None, barred: list[Project], *, named: bool
    ) -> None:
        self._store, self._project, self._barred, self._named = store, project, barred, named
        self._bar = zlib.crc32(ascii(sorted(each.path for each in barred)).encode())
        self._roots: dict[str, str | None] = {}
        self.warnings: list[Notice] = []  # troubles that may pass, and so are not stored

    def _root(self, cwd: str) -> str | None:
        if cwd not in self._roots:
            self._roots[cwd] = projects.repository(cwd)
        return self._roots[cwd]

    def concerns(self, source: Source, cwd: str | None) -> bool:
        """Whether a source, whose first `cwd` this is, may hold sessions of the project."""
        if self._project is None or source.home or not (source.lead or source.slug):
            return True
        if cwd is None:
            return source.slug is None or self._project.holds(None, None, source.slug)
        return self._project.holds(cwd, self._root(cwd))

    def _job(self, source: Source) -> _Job:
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
        return _Job(source, state, info.st_size, modified)

    def _plan(self, sources: list[Source], quiet: float) -> list[_Job]:
        known, jobs, updates = self._store.sources(), [], []
        for source in sources:
            try:
                job = self._job(source)
            except FileNotFoundError:
                continue
            except OSError as error:
                self._warn(source, error)
                continue
            before = known.get(source.path)
            if before is not None and not before.named and before.unread_in is None:
                job.state.named, job.state.local = False, job.state.local or before.local
            cwd = before.unread_in if before else None
            if before and before.stamp == job.state.stamp and cwd is None:
                if (before.named, before.local) == (job.state.named, job.state.local):
                    continue
            elif source.lead and not source.home and (self._project or self._barred):
                cwd = cwd or first_cwd(source.lead)
                if cwd and any(each.holds(cwd, self._root(cwd)) for each in self._barred):
                    continue
                if cwd and self._project and not self._project.holds(cwd, self._root(cwd)):
                    if before is None:
                        updates.append(Update(source.path, SourceState("", unread_in=cwd), []))
                    continue
            if not quiet or not 0 <= time.time() - job.modified < quiet:
                jobs.append(job)
        self._store.save(updates)
        return jobs

    def _warn(self, source: Source, error: Exception) -> None:
        self.warnings.append(Notice("source_unreadable", source.path, f"not read: {cause(error)}"))

    def _keeps(self, digest: Digest, job: _Job) -> bool:
        head = digest.head
        if job.source.home:
            head.root = job.source.home.encode(errors="replace").decode()
        elif head.cwd:
            head.root = self._root(head.root or head.cwd) or head.root
        elif job.source.slug:
            head.slug = projects.slug(job.source.slug)
        if head.ended_at is None and head.agent == "cursor":  # its transcripts have no times
            head.ended_at = job.modified
        return not is_model_call(head) and not any(p.holds_session(head) for p in self._barred)

    def _read(self, job: _Job) -> Update:
        source, state = job.source, job.state
        versions = self._store.versions(source.path)
        prefix = f"{READER_VERSION} "
        current = {k: v[len(prefix) :] for k, v in versions.items() if v.startswith(prefix)}
        reading, digests = Reading(source, current), []
        try:
            for digest in filter(None, READERS[source.agent].read(reading)):
                reading.present.add(digest.key)
                if self._keeps(digest, job):
                    digests.append(digest._replace(version=prefix + digest.version))
        except NotUnderstoodError as error:
            state.problem = ("source_not_understood", f"not understood: {error}")
        except Exception as error:  # one bad source never stops the rest
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if isinstance(error, OSError | MemoryError) or code in _PASSING:
                self._warn(source, error)
                return Update(source.path, None, digests)
            state.problem = ("source_unreadable", f"not read to its end: {cause(error)[:200]}")
        else:
            if notice := reading.notice():
                state.problem = (notice.code, notice.message)
        if state.problem and source.lead:
            state.problem_in = first_cwd(source.lead)
        gone = [k for k, v in versions.items() if k not in reading.present and v != GONE]
        barred_file = (
            (source.lead or source.slug) and reading.present and not digests and self._barred
        )
        return Update(source.path, None if barred_file else state, digests, gone)

    def _work(self, jobs: list[_Job], advance: Callable[[int], None]) -> None:
        updates, held = [], 0
        for job in jobs:
            updates.append(update := self._read(job))
            held += sum(len(digest.body) for digest in update.digests)
            if held > _SAVE_EVERY:
                self._store.save(updates)
                updates, held = [], 0
            advance(job.size)
        self._store.save(updates)

    def _start_worker(self, jobs: list[_Job]) -> int | None:
        """A process that saves its share itself. What it fails to save is read again after it."""
        parent = os.getpid()

        def stop_if_orphaned(_: int) -> None:
            if os.getppid() != parent:
                os._exit(1)

        try:
            pid = os.fork()
        except OSError:
            return None
        if pid == 0:
            try:
                self._work(jobs, stop_if_orphaned)
            finally:
                os._exit(0)
        return pid

    def _shares(self, jobs: list[_Job]) -> list[list[_Job]]:
        count = 1
        if self._store.path and threading.active_count() == 1:
            by_size = sum(job.size for job in jobs) // _WORTH_A_WORKER
            count = max(min(usable_cores(), _MOST_WORKERS, by_size, len(jobs)), 1)
        shares: list[list[_Job]] = [[] for _ in range(count)]
        loads = [0] * count
        for job in sorted(jobs, key=lambda job: -job.size):
            lightest = loads.index(min(loads))
            shares[lightest].append(job)
            loads[lightest] += job.size + 1
        return shares

    def run(self, sources: list[Source], progress: Progress | None, quiet: float = 0) -> None:
        """Sources that changed in the last `quiet` seconds are left for another time."""
        if not (jobs := self._plan(sources, quiet)):
            return
        own, *others = self._shares(jobs)
        total, own_total, done = sum(j.size for j in jobs), sum(j.size for j in own), 0

        def advance(size: int) -> None:
            nonlocal done
            done += size
            if progress and total:
                progress(total * done // own_total, total)

        self._store.close()  # a connection must not cross a fork
        workers = [self._start_worker(share) for share in others]
        try:
            advance(0)
            self._work(own, advance)
        except BaseException:
            for pid in filter(None, workers):
                os.kill(pid, 9)
            raise
        finally:
            for pid in filter(None, workers):
                os.waitpid(pid, 0)
        if others:
            known = self._store.sources()
            left = [job for share in others for job in share]
            saved = {path: state.stamp for path, state in known.items()}
            self._work(
                [j for j in left if saved.get(j.source.path) != j.state.stamp], lambda _: None
            )
