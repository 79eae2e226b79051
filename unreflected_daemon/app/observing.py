"""Observes many sessions: a few in memory at a time, and on several cores where that pays."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator, Sequence

import msgspec

from unreflected_daemon.evidence.observation import Observed
from unreflected_daemon.sessions.library import History, Summary
from unreflected_daemon.sessions.model import Session
from unreflected_daemon.sessions.pool import batched
from unreflected_daemon.support.forking import share_out, usable_cores

_BATCH = 500  # events, which are some 15 ms of work
_WORTH_A_PROCESS = 3000  # events; each process first spends 0.1 s on compiling patterns
_MOST_PROCESSES = 4  # each costs memory


def revision_of(summary: Summary) -> str:
    return f"{summary.agent} {summary.id} {summary.project} {summary.revision}"


def _batches(summaries: Sequence[Summary]) -> list[list[Summary]]:
    return batched(summaries, lambda each: each.events, _BATCH)


def _observed(batch: list[Summary], sessions: list[Session]) -> dict[str, Observed]:
    from unreflected_daemon.evidence.observe import observe

    revisions = {(each.agent, each.id): revision_of(each) for each in batch}
    return {revisions[each.agent, each.id]: observe(each) for each in sessions}


def observe_all(
    history: History,
    summaries: Sequence[Summary],
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, Observed]:
    """By revision. A session that is no longer stored is left out."""
    batches, found = _batches(summaries), dict[str, Observed]()
    events = sum(each.events for each in summaries)
    processes = min(usable_cores(), _MOST_PROCESSES, events // _WORTH_A_PROCESS)
    here = os.getpid()

    def work(taken: Iterator[list[Summary]]) -> bytes:
        for done, batch in enumerate(taken):
            if os.getpid() == here:
                progress(min(done * processes, len(batches)), len(batches))
            found.update(_observed(batch, history.peek(batch)))
        return b"" if os.getpid() == here else msgspec.msgpack.encode(found)

    if processes > 1 and threading.active_count() == 1:  # else a fork is not safe
        for share in share_out(work, batches, processes):
            found |= msgspec.msgpack.decode(share, type=dict[str, Observed])
    left = _batches([each for each in summaries if revision_of(each) not in found])
    for done, batch in enumerate(left):
        progress(done, len(left))
        found |= _observed(batch, history.load(batch))
    return found
