"""Passes and jobs over blocks that lie on the workers of a Dask cluster."""

from __future__ import annotations

import pickle
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import lru_cache, partial, reduce
from itertools import accumulate, count, groupby, islice
from typing import Any, NamedTuple, Protocol

from competitive_cli.backends.dask.cluster import Cluster, Task
from competitive_cli.backends.dask.worker import OncePerWorker, Resources, task_progress
from competitive_cli.support.blocks import (
    Block,
    Blocks,
    Parts,
    Result,
    Subtotal,
    add_pairs,
    add_up,
    grand_total,
)
from competitive_cli.support.errors import InputError
from competitive_cli.support.limits import ALWAYS_FITS, describe_size
from competitive_cli.support.progress import Progress, no_progress, part_of
from competitive_cli.support.threads import Job, JobMap, all_cores

Change = Callable[[Any], Any]

# `each` asks for more blocks at a time until their results come to this.
_ROUND_BYTES = 2**25
_FIRST_ROUND_BLOCKS = 8
# With more tasks than this, an argument that they share is sent once, as a future.
_MOST_COPIES = 8

# For what many tasks are given, and is costly to unpickle.
unpickled = lru_cache(2)(pickle.loads)


class Shard(Protocol):
    """The value of a future: some of a table's blocks."""

    def loader(self) -> Callable[[int], Any]:
        """A function from a block's number in the table to the block."""

    def changed(self, change: Change, numbers: Sequence[int]) -> Shard:
        """A shard that keeps these blocks, each changed."""


class WholeTable(NamedTuple):
    """How a worker gets all the blocks for itself, to run jobs on them."""

    read: Callable[[], Blocks[Any]]
    fits: bool  # in a worker's memory budget


class RemoteBlocks(Blocks[Block]):
    """Blocks in shards. `threads` are those of this process, for work on samples."""

    def __init__(
        self,
        cluster: Cluster,
        parts: Parts,
        shards: Sequence[tuple[Any, Sequence[int]]],
        whole: WholeTable | None = None,
    ) -> None:
        """`shards` has each one's future and block numbers. Without `whole`, jobs run here."""
        super().__init__(parts, _out_of_reach, cluster.running.threads or all_cores())
        self._cluster = cluster
        self._shards = shards
        self._whole = whole
        self._defer(())

    def _defer(self, changes: tuple[Change, ...]) -> None:
        """Set the changes that every pass makes to the shards' blocks."""
        self._changes = changes
        pickled = pickle.dumps((Blocks(self.parts, _out_of_reach), changes), 5)
        self._recipe = sent_once(self._cluster, pickled, len(self._shards))

    def derive(self, change: Callable[[Block], Result], keep: bool = False) -> Blocks[Result]:
        derived: RemoteBlocks[Any] = copy(self)
        derived._defer((*self._changes, change))
        if keep:
            tasks = [
                Task(partial(_keep, numbers), [derived._recipe, future])
                for future, numbers in self._shards
            ]
            kept = zip(self._cluster.submit("keep", tasks), self._shards, strict=True)
            derived._shards = [(future, numbers) for future, (_, numbers) in kept]
            derived._defer(())
        if whole := self._whole:
            derived._whole = whole._replace(read=partial(_derived, whole.read, change, keep))
        return derived

    def _run(
        self, function: Callable[..., Any], only: Sequence[int], progress: Progress = no_progress
    ) -> list[bytes]:
        """The pickled `function(blocks, numbers)`, for each shard that has any of these blocks."""
        cluster, wanted = self._cluster, set(only)
        pickled = sent_once(cluster, pickle.dumps(function, 5), len(self._shards))
        tasks = [
            Task(partial(_run_pass, cluster.resources, chosen), [pickled, self._recipe, future])
            for future, numbers in self._shards
            if (chosen := [number for number in numbers if number in wanted])
        ]
        return cluster.gather(cluster.start("pass", tasks), progress)

    def collect(
        self, work: Callable[[Block, int], Result], only: Sequence[int] | None = None
    ) -> list[Result]:
        numbers = self.numbers if only is None else only
        return _in_order_of(numbers, self._run(partial(_results, work), numbers))

    def each(
        self, work: Callable[[Block, int], Result], only: Sequence[int] | None = None
    ) -> Iterator[Result]:
        left = iter(self.numbers if only is None else only)
        size = _FIRST_ROUND_BLOCKS
        while numbers := list(islice(left, size)):
            pickles = self._run(partial(_results, work), numbers)
            size = max(1, min(8 * size, size * _ROUND_BYTES // sum(map(len, pickles))))
            yield from _in_order_of(numbers, pickles)

    def total(
        self, work: Callable[[Block, int], Result], on_rows: Callable[[int], None] | None = None
    ) -> Result:
        def progress(done: float) -> None:
            if on_rows:
                on_rows(round(done * self.rows))

        subtotals: list[Subtotal] = []
        by_block: dict[int, Result] = {}
        for pickled in self._run(partial(_subtotals, work), self.numbers, progress):
            of_whole_parts, of_split_parts = pickle.loads(pickled)
            subtotals += of_whole_parts
            by_block |= of_split_parts
        for part, numbers in _by_part(self.parts, sorted(by_block)):
            subtotals.append(Subtotal(part, 1, add_up(by_block[number] for number in numbers)))
        return grand_total(sorted(subtotals, key=lambda subtotal: subtotal.first_part))

    def suits_jobs(self, count: int) -> bool:
        if not self._whole:
            return super().suits_jobs(count)
        threads = sum(self._cluster.worker_threads())
        return self._whole.fits and count >= min(threads, len(self.numbers))

    def share(self, prepare: Callable[[Blocks[Block]], Any]) -> JobMap:
        if not self._whole:
            return super().share(prepare)
        cluster = self._cluster
        prepared = OncePerWorker(partial(_prepare, prepare, self._whole.read))
        # Dask starts a task where its input is, so the jobs take turns at several copies.
        workers = max(1, len(cluster.worker_threads()))
        copies = cluster.submit("prepare", [Task(partial(_identity, prepared))] * workers)
        turns = (copies[turn % workers] for turn in count())

        def map_jobs(jobs: Sequence[Job], progress: Progress) -> Iterator[Any]:
            run = partial(_run_job, cluster.resources, len(jobs) == 1)
            futures = cluster.start("job", [Task(partial(run, job), [next(turns)]) for job in jobs])
            return _job_results(cluster, futures, progress)

        return map_jobs

    def require_whole(self, size: float, job: str, remedy: str, file: str | None = None) -> None:
        if size > ALWAYS_FITS:
            raise InputError(
                f"{job} needs every row on one machine, {describe_size(size)} in all; "
                f"work without Dask, or {remedy}",
                file,
            )


def sent_once(cluster: Cluster, pickled: bytes, tasks: int) -> Any:
    """An input for so many tasks. A future costs a round trip, which only many copies outweigh."""
    if tasks <= _MOST_COPIES:
        return pickled
    return cluster.submit("input", [Task(_identity, [pickled])])[0]


def _in_order_of(numbers: Sequence[int], pickles: Sequence[bytes]) -> list[Any]:
    results = dict(pair for pickled in pickles for pair in pickle.loads(pickled))
    return [results[number] for number in numbers]


def _job_results(cluster: Cluster, futures: Sequence[Any], progress: Progress) -> Iterator[Any]:
    for at, future in enumerate(futures):
        job_progress = part_of(progress, at / len(futures), (at + 1) / len(futures))
        (pickled,) = cluster.gather([future], job_progress)
        future.release()
        yield pickle.loads(pickled)


def _by_part(parts: Parts, numbers: Sequence[int]) -> Iterator[tuple[int, list[int]]]:
    ends = list(accumulate(map(len, parts)))
    return ((part, list(group)) for part, group in groupby(numbers, partial(bisect_right, ends)))


def _out_of_reach(number: int) -> Any:
    raise LookupError(f"block {number} is on a worker")


# The rest runs on the workers.


def _identity(value: Result) -> Result:
    return value


def _apply(changes: Sequence[Change], block: Any) -> Any:
    return reduce(lambda block, change: change(block), changes, block)


def _keep(numbers: Sequence[int], recipe: bytes, shard: Shard) -> Shard:
    return shard.changed(partial(_apply, unpickled(recipe)[1]), numbers)


def _run_pass(
    resources: OncePerWorker[Resources],
    numbers: list[int],
    function: bytes,
    recipe: bytes,
    shard: Shard,
) -> Any:
    layout, changes = unpickled(recipe)
    load = shard.loader()
    blocks = layout.with_threads(resources.get().threads)
    blocks.load = lambda number: _apply(changes, load(number))
    with resources.get().slots:
        return pickle.loads(function)(blocks, numbers)


def _results(
    work: Callable[[Any, int], Any], blocks: Blocks[Any], numbers: Sequence[int]
) -> list[tuple[int, Any]]:
    return list(zip(numbers, _with_progress(work, blocks, numbers), strict=True))


def _subtotals(
    work: Callable[[Any, int], Any], blocks: Blocks[Any], numbers: Sequence[int]
) -> tuple[list[Subtotal], dict[int, Any]]:
    """The results, added as far as the fixed tree allows. A split part's are kept by block."""
    results = _with_progress(work, blocks, numbers)
    by_block: dict[int, Any] = {}

    def whole_parts() -> Iterator[Subtotal]:
        for part, members in _by_part(blocks.parts, numbers):
            if len(members) == len(blocks.parts[part]):
                yield Subtotal(part, 1, add_up(islice(results, len(members))))
            else:
                by_block.update(zip(members, results, strict=False))

    return add_pairs(whole_parts()), by_block


def _with_progress(
    work: Callable[[Any, int], Result], blocks: Blocks[Any], numbers: Sequence[int]
) -> Iterator[Result]:
    progress = task_progress()
    for done, result in enumerate(blocks.each(work, numbers), 1):
        progress(done / len(numbers))
        yield result


def _derived(read: Callable[[], Blocks[Any]], change: Change, keep: bool) -> Blocks[Any]:
    return read().derive(change, keep)


def _prepare(prepare: Callable[[Blocks[Any]], Any], read: Callable[[], Blocks[Any]]) -> Any:
    return prepare(read())


def _run_job(
    resources: OncePerWorker[Resources], alone: bool, job: Job, prepared: OncePerWorker[Any]
) -> Any:
    progress, allowed = task_progress(), resources.get()
    with allowed.slots:
        return job(prepared.get(), allowed.threads if alone else 1, progress)
