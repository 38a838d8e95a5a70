"""Work shared among threads, with its results in order."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from competitive_cli.support.limits import within_cpu_quota
from competitive_cli.support.progress import Progress

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

Result = TypeVar("Result")
# Long work, such as a fold or a sweep's run: `job(shared, threads, progress)`.
Job = Callable[[Any, int, Progress], Any]
# Runs jobs: it gives their results in order, and reports the progress of them all.
JobMap = Callable[[Sequence[Job], Progress], Iterator[Any]]


def all_cores() -> int:
    """How many cores this process may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return within_cpu_quota(cores or 1)


def in_order(work: Callable[[Any], Result], items: Iterable[Any], threads: int) -> Iterator[Result]:
    """`map` on threads, running only a little ahead so that results do not pile up.

    The threads are shared, so `work` must not itself ask for more than one.
    """
    if threads == 1 or (isinstance(items, Sized) and len(items) < 2):
        yield from map(work, items)
        return
    pool = _pool(threads, os.getpid())
    running: deque[Future[Result]] = deque()
    try:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        for future in running:
            future.cancel()


def map_jobs(shared: Any, threads: int, jobs: Sequence[Job], progress: Progress) -> Iterator[Any]:
    """The jobs' results, in order. A lone job has every thread; several have one each."""
    if len(jobs) == 1:
        yield jobs[0](shared, threads, progress)
        return
    ended = False

    def leave_if_ended(done: float) -> None:
        # Ctrl-C reaches only the main thread, so the others learn of it when they next report.
        if ended:
            raise KeyboardInterrupt

    try:
        results = in_order(lambda job: job(shared, 1, leave_if_ended), jobs, threads)
        for done, result in enumerate(results, 1):
            progress(done / len(jobs))
            yield result
    finally:
        ended = True


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """One pool per process: a forked child has none of its parent's threads."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(threads)
