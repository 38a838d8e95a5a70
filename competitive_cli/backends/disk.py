"""A table in memory as far as a budget goes, and on disk beyond it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from competitive_cli.backends.store import Budget, Store
from competitive_cli.data.dataset import (
    Dataset,
    concatenate,
    recoded,
    with_labels,
    with_used_labels,
)
from competitive_cli.data.packed_texts import PackedTexts
from competitive_cli.data.schema import Conformer, LabelCodes, Schema
from competitive_cli.data.table import Table
from competitive_cli.support.blocks import Block, Blocks, Parts, Result
from competitive_cli.support.errors import InputError
from competitive_cli.support.limits import ALWAYS_FITS, describe_size


def stored_table(store: BlockStore, budget: Budget, threads: int) -> Table:
    schema = store.schema
    conform = Conformer(schema.attributes, schema)
    blocks = DiskBlocks(schema.parts, lambda number: conform(store[number]), threads, budget)
    return Table(schema, blocks)


class DiskBlocks(Blocks[Block]):
    """Blocks within a memory budget, which also holds for what is derived from them and kept."""

    def __init__(
        self, parts: Parts, load: Callable[[int], Block], threads: int, budget: Budget
    ) -> None:
        super().__init__(parts, load, threads)
        self._budget = budget

    def derive(self, change: Callable[[Block], Result], keep: bool = False) -> Blocks[Result]:
        store = Store(self._budget)

        def load(number: int) -> Result:
            if number in store:
                return store[number]
            block = change(self.load(number))
            if keep:
                store.put(number, block)
            return block

        return DiskBlocks(self.parts, load, self.threads, self._budget)

    def require_whole(self, size: float, job: str, remedy: str, file: str | None = None) -> None:
        if self._budget.asked and size > max(self._budget.asked, ALWAYS_FITS):
            raise InputError(
                f"{job} holds every row in memory, and needs {describe_size(size)}; "
                f"raise --memory, or {remedy}",
                file,
            )
        super().require_whole(size, job, remedy, file)


class BlockStore:
    """A reader's chunks, cut into blocks and stored by number; or only those that are `wanted`."""

    def __init__(
        self,
        chunks: Iterator[Dataset],
        budget: Budget,
        arrays: Mapping[int, Any] | None = None,
        wanted: Callable[[int], bool] | None = None,
    ) -> None:
        """`arrays` is `Chunks.arrays`: the files whose rows can be read again where they lie."""
        self._store = Store(budget)
        self._arrays = {} if arrays is None else arrays
        self._wanted = wanted
        self._in_place: dict[int, tuple[Any, int, int]] = {}  # the array, first row and row count
        self._file_rows = [0]
        self._pieces: list[Dataset] = []  # of the block that is being filled
        self.block_count = 0
        try:
            self.schema = self._add_all(chunks)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._store.close()

    def __getitem__(self, number: int) -> Dataset:
        """A block as it was read: its storage type and weights may differ from the schema's."""
        attributes = self.schema.attributes
        if number not in self._store:
            array, first, count = self._in_place[number]
            return Dataset(attributes, array.rows(first, count))
        values, weights, texts = self._store[number]
        return Dataset(with_labels(attributes, texts), values, weights)

    @property
    def numbers(self) -> list[int]:
        """Of the blocks that can be had here."""
        return [n for n in range(self.block_count) if n in self._store or n in self._in_place]

    @property
    def all_in_memory(self) -> bool:
        return self._store.all_in_memory and not self._in_place

    @property
    def memory_size(self) -> int:
        return self._store.memory_size

    def _add_all(self, chunks: Iterator[Dataset]) -> Schema:
        chunk: Dataset | None = next(chunks)
        assert chunk is not None
        schema = Schema.of(chunk)
        labels, size = LabelCodes(schema.attributes), schema.block_rows
        self._texts = schema.texts
        while chunk is not None:
            moves = labels.add(chunk.attributes)
            dtype = np.result_type(chunk.values.dtype, labels.dtype())
            schema = schema._replace(
                dtype=np.result_type(schema.dtype, dtype),
                weighted=schema.weighted or chunk.weights is not None,
                sources=(*schema.sources, *chunk.sources),
            )
            # The nominal cells now index `labels`, so that only texts remain to be merged.
            texts = {at: chunk.attributes[at].labels for at in self._texts}
            attributes = with_labels(schema.attributes, texts)
            values = recoded(chunk.values.astype(dtype, copy=False), moves)
            self._add(replace(chunk, attributes=attributes, values=values), size)
            if chunk.sources:
                self._end_block(self._file_rows[-1] % size)
                self._file_rows.append(0)
            chunk = next(chunks, None)
        self._end_block(self._file_rows[-1] % size)
        file_rows = tuple(self._file_rows[: len(schema.sources) or 1])
        return schema._replace(attributes=labels.attributes(), file_rows=file_rows)

    def _add(self, chunk: Dataset, size: int) -> None:
        start = 0
        while start < len(chunk):
            count = min(len(chunk) - start, size - self._file_rows[-1] % size)
            if self._wanted is None or self._wanted(self.block_count):
                self._pieces.append(with_used_labels(chunk[start : start + count], self._texts))
            start += count
            self._file_rows[-1] += count
            if self._file_rows[-1] % size == 0:
                self._end_block(size)

    def _end_block(self, rows: int) -> None:
        if not rows:
            return
        number = self.block_count
        if array := self._arrays.get(len(self._file_rows) - 1):
            self._in_place[number] = (array, self._file_rows[-1] - rows, rows)
        if self._pieces:
            block = concatenate(self._pieces)
            texts = {at: PackedTexts.of(block.attributes[at].labels) for at in self._texts}
            self._store.put(number, (block.values, block.weights, texts), spill=not array)
        self._pieces = []
        self.block_count += 1
