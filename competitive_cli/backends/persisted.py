"""Partitions cut into a table's parts, which Dask holds, and computes again if they are lost."""

from __future__ import annotations

import pickle
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from copy import copy
from functools import lru_cache, reduce
from itertools import accumulate
from typing import Any, TypeVar

import numpy as np
from dask.sizeof import sizeof

from competitive_cli.backends.cluster import minding, succeeded
from competitive_cli.backends.partitions import Adjust, Settling, filled, joint_kinds, outline
from competitive_cli.backends.remote import Job, RemoteBlocks, by_part, out_of_reach
from competitive_cli.backends.resident import attempt
from competitive_cli.core.rows import Rows
from competitive_cli.data.dataset import Dataset, concatenate, with_used_labels
from competitive_cli.data.schema import Conformer, Schema, joined
from competitive_cli.data.table import Table
from competitive_cli.reading.frames import WordKinds
from competitive_cli.support.blocks import Block, Blocks
from competitive_cli.support.progress import Progress, no_progress

Result = TypeVar("Result")
Changes = tuple[Callable[[Any], Any], ...]

# Dask goes by these sizes in choosing where a task runs, and what to write out.
sizeof.register(Dataset, lambda dataset: dataset.memory_size)
sizeof.register(Rows, lambda rows: sizeof(rows.values))


def persisted_table(
    client: Any, pieces: Sequence[Any], weights: Any, words: WordKinds, adjust: Adjust, threads: int
) -> Table:
    pieces = client.compute(list(pieces))
    outlines = client.gather(client.map(outline, pieces))
    settle = _shared(client, Settling(joint_kinds(outlines, words), adjust))
    pieces = [
        client.submit(_settled, settle, pieces[at], own) for at, own in filled(outlines, weights)
    ]
    form = joined(client.gather(client.map(Schema.of, pieces)))
    edges = [0, *accumulate(form.file_rows)]
    form = form._replace(file_rows=(edges[-1],))

    shared_form, parts, start = _shared(client, form), [], 0
    for sizes in form.parts:
        end = start + sum(sizes)
        cuts = [
            client.submit(_cut, shared_form, pieces[at], max(0, start - edges[at]), end - edges[at])
            for at in range(bisect_right(edges, start) - 1, bisect_left(edges, end))
        ]
        parts.append(client.submit(_part, shared_form, cuts))
        start = end
    return form.table(PersistedBlocks(client, form.parts, parts, (), threads))


def _shared(client: Any, thing: Any) -> Any:
    """A pickle that crosses the network once for each worker, rather than for each task."""
    return client.submit(bytes, pickle.dumps(thing, 5), pure=False)


_opened = lru_cache(2)(pickle.loads)


def _settled(settle: bytes, piece: Dataset, weights: Any) -> Dataset:
    return _opened(settle)(piece, weights)


def _cut(pickled_form: bytes, piece: Dataset, start: int, end: int) -> Dataset:
    form: Schema = _opened(pickled_form)
    return Conformer(piece.attributes, form)(with_used_labels(piece[start:end], form.texts))


def _part(pickled_form: bytes, cuts: list[Dataset]) -> list[Dataset]:
    form, rows = _opened(pickled_form), concatenate(cuts)
    # Copies, so that the partitions can go.
    every = np.arange(len(rows))
    blocks = (rows[every[at : at + form.block_rows]] for at in range(0, len(rows), form.block_rows))
    return [with_used_labels(block, form.texts) for block in blocks]


class PersistedBlocks(RemoteBlocks[Block]):
    def __init__(
        self,
        client: Any,
        parts: Sequence[Sequence[int]],
        futures: Sequence[Any],
        changes: Changes,
        threads: int,
    ) -> None:
        """`futures` have the blocks of each part, to which `changes` are still to be made."""
        super().__init__(parts, threads)
        self._client = client
        self._address = client.scheduler.address
        self._futures = futures
        self._changes = changes

    def run(self, job: Job, numbers: Sequence[int], progress: Progress) -> list[Any]:
        client, firsts = self._client, [0, *accumulate(map(len, self.parts))]
        with minding(self._address):
            order = _shared(client, (job, self._changes, Blocks(self.parts, out_of_reach)))
            running = [
                client.submit(_run, order, self._futures[part], firsts[part], own, pure=False)
                for part, own in by_part(self, numbers)
            ]
            results = client.gather(running)
        return [succeeded(pickle.loads(result)) for result in results]

    def derive(self, change: Callable[[Block], Result], keep: bool = False) -> Blocks[Result]:
        client, futures, changes = self._client, self._futures, (*self._changes, change)
        if keep:
            shared = _shared(client, changes)
            futures = [client.submit(_changed_part, shared, future) for future in futures]
        return PersistedBlocks(client, self.parts, futures, () if keep else changes, self.threads)


def _changed(changes: Changes, block: Any) -> Any:
    return reduce(lambda block, change: change(block), changes, block)


def _changed_part(changes: bytes, part: list[Any]) -> list[Any]:
    return [_changed(_opened(changes), block) for block in part]


def _run(order: bytes, part: list[Any], first: int, numbers: list[int]) -> bytes:
    job, changes, blocks = _opened(order)
    blocks = copy(blocks)
    blocks.load = lambda number: _changed(changes, part[number - first])
    return pickle.dumps(attempt(job, blocks, numbers, no_progress), 5)
