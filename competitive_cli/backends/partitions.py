"""A Dask array or data frame as a table, with the blocks that its rows would have in memory."""

from __future__ import annotations

import atexit
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from itertools import accumulate, chain
from typing import Any, NamedTuple

import dask

from competitive_cli.backends.block_store import BlockStore
from competitive_cli.backends.connecting import connection, require_dask
from competitive_cli.backends.disk import held_table
from competitive_cli.backends.store import Budget, Store
from competitive_cli.data.columns import MOST_LABELS
from competitive_cli.data.dataset import Attribute, Dataset, Kind
from competitive_cli.data.table import Table
from competitive_cli.options.running import RunOptions
from competitive_cli.reading.frames import WordKinds, checked_weights, converted
from competitive_cli.reading.recast import WORD_KINDS, recast
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError
from competitive_cli.support.threads import all_cores

# What is done to every partition, once its columns have their kinds.
Adjust = Callable[[Dataset], Dataset]

_clients: dict[str, Any] = {}


class Outline(NamedTuple):
    rows: int
    attributes: list[Attribute]  # with their first labels


class Settling(NamedTuple):
    """The last step for each partition."""

    kinds: Mapping[str, Kind]
    adjust: Adjust

    def __call__(self, piece: Dataset, weights: Array | None) -> Dataset:
        piece = recast(piece, self.kinds)
        # What cannot be recast differs only where a partition has no value in that column.
        attributes = tuple(
            a._replace(kind=self.kinds.get(a.name, a.kind)) for a in piece.attributes
        )
        return self.adjust(Dataset(attributes, piece.values, weights))


def partitioned_table(
    X: Any, weights: Any, words: WordKinds, adjust: Adjust, running: RunOptions
) -> Table:
    """On the cluster in use or, if there is none, here: in memory and on disk."""
    pieces = [dask.delayed(_piece)(own, at) for at, own in enumerate(_partitions(X))]
    threads = running.threads or all_cores()
    if client := _client(running):
        from competitive_cli.backends.cluster import Cluster
        from competitive_cli.backends.persisted import persisted_table

        running.refuse(["memory"], "does not apply on a cluster, where Dask holds the partitions")
        # This checks the workers. The user's own cluster may get some only once there is work.
        if running.scheduler or client.nthreads():
            Cluster(client)
        return persisted_table(client, pieces, weights, words, adjust, threads)
    # The kinds depend on every partition, and computing one again could cost the whole graph.
    budget = Budget(running.memory_bytes)
    with closing(Store(Budget(budget.size // 2))) as store:
        budget.take(budget.size // 2)
        put_by = [dask.delayed(_put_by)(store.put, at, piece) for at, piece in enumerate(pieces)]
        outlines = dask.compute(*put_by, scheduler="threads", num_workers=threads)
        settle = Settling(joint_kinds(outlines, words), adjust)
        chunks = (settle(store.get(at), own) for at, own in filled(outlines, weights))
        holding = BlockStore(chunks, budget)
    budget.give(budget.size // 2)
    return held_table(holding, budget, threads)


def _partitions(X: Any) -> list[Any]:
    if not hasattr(X, "numblocks"):
        return X.to_delayed()
    if X.ndim == 2 and X.numblocks[1] > 1:
        known = all(size == size for size in X.shape)
        X = X.rechunk({0: "auto", 1: -1}) if known else X.compute_chunk_sizes().rechunk({1: -1})
    return X.to_delayed().ravel().tolist()


def _piece(partition: Any, number: int) -> Dataset:
    try:
        return converted(partition)
    except InputError as error:
        raise InputError(error.message, f"partition {number}") from None


def _put_by(put: Callable[[int, Dataset], None], number: int, piece: Dataset) -> Outline:
    put(number, piece)
    return outline(piece)


def outline(piece: Dataset) -> Outline:
    return Outline(
        len(piece), [a._replace(labels=a.labels[: MOST_LABELS + 1]) for a in piece.attributes]
    )


def joint_kinds(outlines: Sequence[Outline], words: WordKinds) -> dict[str, Kind]:
    """The kinds of the columns that are not numeric, as all their rows give them."""
    joint = []
    for column in zip(*(own.attributes for own in outlines), strict=True):
        found = {attribute.kind for attribute in column} - {"numeric"}
        worded = found.intersection(WORD_KINDS)
        labels = dict.fromkeys(chain.from_iterable(own.labels for own in column))
        joint.append(Attribute(column[0].name, min(worded or found, default="numeric"), [*labels]))
    kinds = {name: kind for name, kind, _ in joint if kind != "numeric"}
    return kinds | words(joint, sum(own.rows for own in outlines))


def filled(outlines: Sequence[Outline], weights: Any) -> Iterator[tuple[int, Array | None]]:
    """The number and the weights of each partition that has rows; if none has, of the first."""
    starts = [0, *accumulate(own.rows for own in outlines)]
    weights = None if weights is None else checked_weights(weights, starts[-1])
    for at in [at for at, own in enumerate(outlines) if own.rows] or [0]:
        yield at, None if weights is None else weights[starts[at] : starts[at + 1]]


def _client(running: RunOptions) -> Any:
    """That of `scheduler`, which stays open since a table may outlive any call; or Dask's own."""
    if address := running.scheduler:
        require_dask()
        if address not in _clients or _clients[address].status != "running":
            opened = ExitStack()
            _clients[address] = opened.enter_context(connection(running))
            atexit.register(opened.close)
        return _clients[address]
    if distributed := sys.modules.get("distributed"):
        with suppress(ValueError):
            return distributed.get_client()
    return None
