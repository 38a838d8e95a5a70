"""Whole jobs, such as the runs of a sweep, spread over workers that each read the whole table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from heapq import heappop, heappush
from typing import Any

from competitive_cli.backends.cluster import Resident, Ticket
from competitive_cli.backends.shelf import ShelvedBlocks
from competitive_cli.core.rows import Progress
from competitive_cli.data.table import Table, Work


class DaskWorkers:
    def __init__(
        self, shelved: Resident, blocks: int, fits: bool, most_threads: int | None
    ) -> None:
        """`fits` says whether each worker could hold the whole table in memory."""
        self._shelved = shelved
        self._blocks = blocks
        self._fits = fits
        self._most_threads = most_threads

    def suit(self, jobs: int) -> bool:
        return self._fits and jobs >= min(sum(self._slots().values()), self._blocks)

    def map(self, begin: Callable[[Table], Work], items: Sequence[Any]) -> Iterator[Any]:
        cluster = self._shelved.cluster
        work = Resident(cluster, partial(_begin, begin), self._shelved)
        waiting = list(range(len(items)))
        running: dict[Ticket, int] = {}
        results: dict[int, Any] = {}
        for wanted in range(len(items)):
            while wanted not in results:
                free = self._slots() - Counter(ticket.worker for ticket in running)
                for worker in _in_turns(free)[: len(waiting)]:
                    at = heappop(waiting)
                    running[work.start(worker, partial(_do, items[at]))] = at
                ended, lost = cluster.wait(running)
                results |= {running.pop(ticket): ticket.result() for ticket in ended}
                for ticket in lost:
                    heappush(waiting, running.pop(ticket))
                if lost:
                    cluster.recover()
            yield results.pop(wanted)

    def _slots(self) -> Counter[str]:
        workers = self._shelved.cluster.workers
        return Counter({w: min(own, self._most_threads or own) for w, own in workers.items()})


def _in_turns(free: Counter[str]) -> list[str]:
    """Every worker once, before any a second time."""
    return [w for turn in range(max(free.values(), default=0)) for w in free if free[w] > turn]


def _begin(begin: Callable[[Table], Work], shelved: ShelvedBlocks, progress: Progress) -> Work:
    return begin(shelved.whole(progress))


def _do(item: Any, work: Work, progress: Progress) -> Any:
    return work(item, progress)
