"""Shares work between processes where that is possible, and does it here where it is not."""

from __future__ import annotations

import contextlib
import os
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")


def batched(tasks: Iterable[Task], weigh: Callable[[Task], int], enough: int) -> list[list[Task]]:
    """In order. A batch is closed once it weighs `enough`."""
    batches: list[list[Task]] = []
    weight = enough
    for task in tasks:
        if weight >= enough:
            batches.append([])
            weight = 0
        batches[-1].append(task)
        weight += weigh(task)
    return batches


def _become_worker() -> None:
    """Ctrl-C ends a worker silently, and so does its parent's death, which no queue would tell."""
    import multiprocessing
    import signal

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=follow_parent, daemon=True).start()


def _in_pool(
    work: Callable[[Task], Result], tasks: Sequence[Task], workers: int
) -> Iterator[tuple[int, Result]]:
    """Each result with its task's place. It ends early if the pool cannot start, or breaks."""
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
    from multiprocessing import get_context

    with contextlib.suppress(BrokenExecutor, NotImplementedError, OSError):
        pool = ProcessPoolExecutor(workers, get_context("fork"), _become_worker)
        try:
            places = {pool.submit(work, task): place for place, task in enumerate(tasks)}
            for future in as_completed(places):
                yield places.pop(future), future.result()
        finally:
            pool.shutdown(cancel_futures=True)


def completed(
    work: Callable[[Task], Result], tasks: Sequence[Task], workers: int
) -> Generator[Result]:
    """The result of each task, in any order. Close it, if it is not read to its end."""
    left = dict(enumerate(tasks))
    if min(workers, len(tasks)) > 1 and threading.active_count() == 1:  # else a fork is not safe
        for place, result in _in_pool(work, tasks, workers):
            del left[place]
            yield result
    yield from map(work, left.values())
