"""A Dask array or data frame as a table, with the blocks that its rows would have in memory."""

from __future__ import annotations

import atexit
import pickle
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from functools import partial
from itertools import accumulate, chain, islice
from typing import Any

import dask
import numpy as np
from dask.sizeof import sizeof

from competitive_cli.backends.dask.blocks import Change, RemoteBlocks, sent_once, unpickled
from competitive_cli.backends.dask.cluster import Cluster, Task
from competitive_cli.backends.dask.connecting import connection
from competitive_cli.backends.disk import BlockStore, stored_table
from competitive_cli.backends.store import Budget, Store
from competitive_cli.data.dataset import Dataset, Kind, concatenate, with_used_labels
from competitive_cli.data.schema import Conformer, Schema, joined
from competitive_cli.data.table import Table
from competitive_cli.options.running import RunOptions
from competitive_cli.reading.frames import (
    WordKinds,
    checked_weights,
    converted,
    joint_kinds,
    outline,
)
from competitive_cli.reading.plan import Outline
from competitive_cli.reading.recast import recast
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError
from competitive_cli.support.threads import all_cores

# What is done to every partition, once its columns have their kinds.
Adjust = Callable[[Dataset], Dataset]

_clients: dict[str, Any] = {}

# Dask uses sizes to choose where a task runs, and what to spill.
sizeof.register(Dataset, lambda dataset: dataset.memory_size)


def partitioned_table(
    X: Any, weights: Any, words: WordKinds, adjust: Adjust, running: RunOptions
) -> Table:
    """On the cluster in use or, if there is none, here: in memory and on disk."""
    partitions = _partitions(X)
    if client := _client(running):
        running.refuse(["memory"], "does not apply on a cluster, where Dask holds the partitions")
        return _on_cluster(Cluster(client, running), partitions, weights, words, adjust)
    threads = running.threads or all_cores()
    # The kinds depend on every partition, and computing one again could cost the whole graph.
    budget = Budget(running.memory_bytes)
    with closing(Store(Budget(budget.size // 2))) as store:
        budget.take(budget.size // 2)
        stored = [dask.delayed(_store)(store.put, at, each) for at, each in enumerate(partitions)]
        outlines = dask.compute(*stored, scheduler="threads", num_workers=threads)
        finish = partial(_with_kinds, joint_kinds(outlines, words), adjust)
        chunks = (finish(store[at], share) for at, share in _with_rows(outlines, weights))
        blocks = BlockStore(chunks, budget)
    budget.give(budget.size // 2)
    return stored_table(blocks, budget, threads)


def _on_cluster(
    cluster: Cluster, partitions: list[Any], weights: Any, words: WordKinds, adjust: Adjust
) -> Table:
    """The partitions are cut and joined into a shard for each part of the table."""
    computed = enumerate(cluster.client.compute(partitions))
    datasets = cluster.submit(
        "convert", [Task(partial(_convert, at), [each]) for at, each in computed]
    )
    outlines = cluster.run("outline", [Task(outline, [dataset]) for dataset in datasets])
    finish = partial(_with_kinds, joint_kinds(outlines, words), adjust)
    sent = sent_once(cluster, pickle.dumps(finish, 5), len(datasets))
    tasks = [
        Task(partial(_finish, share), [sent, datasets[at]])
        for at, share in _with_rows(outlines, weights)
    ]
    datasets = cluster.submit("finish", tasks)
    schema = joined(cluster.run("schema", [Task(Schema.of, [dataset]) for dataset in datasets]))
    edges = [0, *accumulate(schema.file_rows)]
    schema = schema._replace(file_rows=(edges[-1],))

    sent = sent_once(cluster, pickle.dumps(schema, 5), len(datasets))
    cuts, numbers, start, first_block = [], [], 0, 0
    for sizes in schema.parts:
        end = start + sum(sizes)
        cuts.append(
            [
                Task(
                    partial(_cut, max(0, start - edges[at]), end - edges[at]), [sent, datasets[at]]
                )
                for at in range(bisect_right(edges, start) - 1, bisect_left(edges, end))
            ]
        )
        numbers.append(range(first_block, first_block + len(sizes)))
        start, first_block = end, first_block + len(sizes)
    pieces = iter(cluster.submit("cut", list(chain(*cuts))))
    tasks = [
        Task(partial(_join, part_numbers), [sent, *islice(pieces, len(part_cuts))])
        for part_numbers, part_cuts in zip(numbers, cuts, strict=True)
    ]
    shards = list(zip(cluster.submit("join", tasks), numbers, strict=True))
    return Table(schema, RemoteBlocks(cluster, schema.parts, shards))


class _PartShard:
    """The blocks of one part, by number. They are plain data, which only Dask manages."""

    def __init__(self, blocks: dict[int, Any]) -> None:
        self._blocks = blocks

    def __sizeof__(self) -> int:
        blocks = self._blocks.values()
        return sum(sizeof(b if isinstance(b, Dataset) else b.values) for b in blocks)

    def loader(self) -> Callable[[int], Any]:
        return self._blocks.__getitem__

    def changed(self, change: Change, numbers: Sequence[int]) -> _PartShard:
        return _PartShard({number: change(self._blocks[number]) for number in numbers})


def _partitions(X: Any) -> list[Any]:
    if not hasattr(X, "numblocks"):
        return X.to_delayed()
    if max(X.numblocks[1:], default=1) > 1:
        known, whole = all(size == size for size in X.shape), dict.fromkeys(range(1, X.ndim), -1)
        X = X.rechunk({0: "auto", **whole}) if known else X.compute_chunk_sizes().rechunk(whole)
    return X.to_delayed().ravel().tolist()


def _convert(number: int, partition: Any) -> Dataset:
    try:
        return converted(partition)
    except InputError as error:
        raise InputError(error.message, f"partition {number}") from None


def _store(put: Callable[[int, Dataset], None], number: int, partition: Any) -> Outline:
    dataset = _convert(number, partition)
    put(number, dataset)
    return outline(dataset)


def _with_rows(outlines: Sequence[Outline], weights: Any) -> Iterator[tuple[int, Array | None]]:
    """The number and the weights of each partition that has rows; if none has, of the first."""
    starts = [0, *accumulate(each.rows for each in outlines)]
    weights = None if weights is None else checked_weights(weights, starts[-1])
    for at in [at for at, each in enumerate(outlines) if each.rows] or [0]:
        yield at, None if weights is None else weights[starts[at] : starts[at + 1]]


def _with_kinds(
    kinds: Mapping[str, Kind], adjust: Adjust, dataset: Dataset, weights: Array | None
) -> Dataset:
    dataset = recast(dataset, kinds)
    # What cannot be recast differs only where a partition has no value in that column.
    attributes = tuple(a._replace(kind=kinds.get(a.name, a.kind)) for a in dataset.attributes)
    return adjust(Dataset(attributes, dataset.values, weights, metadata=dataset.metadata))


def _finish(weights: Array | None, finish: bytes, dataset: Dataset) -> Dataset:
    return unpickled(finish)(dataset, weights)


def _cut(start: int, end: int, pickled_schema: bytes, dataset: Dataset) -> Dataset:
    schema: Schema = unpickled(pickled_schema)
    return Conformer(dataset.attributes, schema)(with_used_labels(dataset[start:end], schema.texts))


def _join(numbers: range, pickled_schema: bytes, *pieces: Dataset) -> _PartShard:
    schema, rows = unpickled(pickled_schema), concatenate(pieces)
    # Indexing copies the rows, so that the partitions can go.
    indices = np.split(np.arange(len(rows)), range(schema.block_rows, len(rows), schema.block_rows))
    blocks = (with_used_labels(rows[each], schema.texts) for each in indices)
    return _PartShard(dict(zip(numbers, blocks, strict=True)))


def _client(running: RunOptions) -> Any:
    """That of `scheduler`, which stays open since a table may outlive any call; or Dask's own."""
    if address := running.scheduler:
        if address not in _clients or _clients[address].status != "running":
            opened = ExitStack()
            _clients[address] = opened.enter_context(connection(running))
            atexit.register(opened.close)
        return _clients[address]
    if distributed := sys.modules.get("distributed"):
        with suppress(ValueError):
            return distributed.get_client()
    return None
