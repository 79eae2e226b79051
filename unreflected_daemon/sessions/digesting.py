"""Reads sources into what the store should save. It may run in a worker, so it opens no store."""

from __future__ import annotations

import functools
import sqlite3
from collections.abc import Callable, Mapping
from typing import NamedTuple

from unreflected_daemon.sessions import projects
from unreflected_daemon.sessions.assemble import is_model_call
from unreflected_daemon.sessions.digest import Head, NotUnderstoodError
from unreflected_daemon.sessions.discovery import first_cwd
from unreflected_daemon.sessions.projects import Project
from unreflected_daemon.sessions.readers import READERS
from unreflected_daemon.sessions.readers.base import Reading, Source
from unreflected_daemon.sessions.store import GONE, SourceState, Update
from unreflected_daemon.support.errors import Notice, cause

# Raise this when a reader improves: sources that still exist are then read again.
READER_VERSION = 6
_PASSING = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_CANTOPEN)

Repository = Callable[[str], str | None]


class Job(NamedTuple):
    source: Source
    state: SourceState
    size: int
    modified: float
    versions: Mapping[str, str] = {}  # of its stored digests, by key
    may_grow: bool = False
    earlier: bytes = b""  # the body of its stored digest, if it may have grown since


def unreadable(source: Source, error: Exception) -> Notice:
    return Notice("source_unreadable", source.path, f"not read: {cause(error)}")


def _locate(head: Head, job: Job, repository: Repository) -> None:
    """Add what the source's own place and time say about a session."""
    if job.source.home:
        head.root = job.source.home.encode(errors="replace").decode()
    elif head.cwd:
        head.root = repository(head.root or head.cwd) or head.root
    elif job.source.slug:
        head.slug = projects.slug(job.source.slug)
    if head.ended_at is None and head.agent == "cursor":  # its transcripts have no times
        head.ended_at = job.modified


def _read(
    job: Job, barred: list[Project], repository: Repository, warnings: list[Notice]
) -> Update:
    source, state, prefix = job.source, job.state, f"{READER_VERSION} "
    current = {k: v[len(prefix) :] for k, v in job.versions.items() if v.startswith(prefix)}
    reading, digests = Reading(source, current), []
    reading.may_grow, reading.earlier = job.may_grow, job.earlier if current else b""
    try:
        for digest in filter(None, READERS[source.agent].read(reading)):
            reading.present.add(digest.key)
            _locate(head := digest.head, job, repository)
            if not is_model_call(head) and not any(p.holds_session(head) for p in barred):
                digests.append(digest._replace(version=prefix + digest.version))
    except NotUnderstoodError as error:
        state.problem = ("source_not_understood", f"not understood: {error}")
    except Exception as error:  # one bad source never stops the rest
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if isinstance(error, OSError | MemoryError) or code in _PASSING:
            warnings.append(unreadable(source, error))
            return Update(source.path, None, digests)
        state.problem = ("source_unreadable", f"not read to its end: {cause(error)[:200]}")
    else:
        if notice := reading.notice():
            state.problem = (notice.code, notice.message)
    if state.problem and source.lead:
        state.problem_in = first_cwd(source.lead)
    gone = [k for k, v in job.versions.items() if k not in reading.present and v != GONE]
    barred_file = (source.lead or source.slug) and reading.present and not digests and barred
    return Update(source.path, None if barred_file else state, digests, gone)


def read_batch(jobs: list[Job], barred: list[Project]) -> tuple[int, list[Update], list[Notice]]:
    """The bytes read, what to save, and the troubles that may pass. None of the `barred`."""
    warnings: list[Notice] = []
    repository = functools.cache(projects.repository)
    updates = [_read(job, barred, repository, warnings) for job in jobs]
    return sum(job.size for job in jobs), updates, warnings
