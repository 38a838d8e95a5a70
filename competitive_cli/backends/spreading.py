"""Whole jobs, such as the runs of a sweep, spread over workers that each read the whole table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from heapq import heappop, heappush
from typing import Any

from competitive_cli.backends.cluster import Resident, Ticket
from competitive_cli.backends.shelf import ShelvedBlocks
from competitive_cli.data.table import Table, Task
from competitive_cli.support.progress import Progress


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

    def holding(self, make: Callable[[Table], Any]) -> Callable[[Sequence[Task]], Iterator[Any]]:
        made = Resident(self._shelved.cluster, partial(_make, make), self._shelved)
        return partial(self._results, made)

    def _results(self, made: Resident, tasks: Sequence[Task]) -> Iterator[Any]:
        cluster = made.cluster
        waiting = list(range(len(tasks)))
        running: dict[Ticket, int] = {}
        results: dict[int, Any] = {}
        for wanted in range(len(tasks)):
            while wanted not in results:
                free = self._slots() - Counter(ticket.worker for ticket in running)
                for worker in _in_turns(free)[: len(waiting)]:
                    at = heappop(waiting)
                    running[made.start(worker, tasks[at])] = at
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


def _make(make: Callable[[Table], Any], shelved: ShelvedBlocks, progress: Progress) -> Any:
    return make(shelved.whole(progress))
