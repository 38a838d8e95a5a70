"""Chunks cut into a table's blocks, and held in a store."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from competitive_cli.backends.store import Budget, Store
from competitive_cli.data.dataset import Dataset, concatenate, recoded, with_used_labels
from competitive_cli.data.schema import Labels, Schema, with_labels

if TYPE_CHECKING:
    from competitive_cli.reading.npy import ArrayFile


class BlockStore:
    """The blocks of some files, by their number; or those of them that are `wanted`."""

    form: Schema

    def __init__(
        self,
        chunks: Iterator[Dataset],
        budget: Budget,
        arrays: Mapping[int, ArrayFile] | None = None,
        wanted: Callable[[int], bool] = lambda number: True,
    ) -> None:
        """`arrays` has, by the time each is read, the files whose rows need not be spilled."""
        self._store = Store(budget)
        self._arrays = {} if arrays is None else arrays
        self._wanted = wanted
        self._in_place: dict[int, tuple[ArrayFile, int, int]] = {}
        self._file_rows = [0]
        self._blocks = 0
        self._pieces: list[Dataset] = []
        try:
            self._take_in(chunks)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._store.close()

    def __contains__(self, number: int) -> bool:
        return number in self._store or number in self._in_place

    def numbers(self) -> list[int]:
        return [number for number in range(self._blocks) if number in self]

    def block(self, number: int) -> Dataset:
        """A block as it was read. Its type, and whether it has weights, may be its own."""
        attributes = self.form.attributes
        if number not in self._store:
            array, first, count = self._in_place[number]
            return Dataset(attributes, array.rows(first, count))
        values, weights, texts = self._store.get(number)
        labels = {at: _PackedLabels(packed) for at, packed in texts.items()}
        return Dataset(with_labels(attributes, labels), values, weights)

    def _take_in(self, chunks: Iterator[Dataset]) -> None:
        chunk: Dataset | None = next(chunks)
        assert chunk is not None
        form = Schema.of(chunk)
        labels, size = Labels(form.attributes), form.block_rows
        self._texts = form.texts
        while chunk is not None:
            moves = labels.moves(chunk.attributes)
            dtype = np.result_type(chunk.values.dtype, labels.dtype())
            form = form._replace(
                dtype=np.result_type(form.dtype, dtype),
                weighted=form.weighted or chunk.weights is not None,
                sources=(*form.sources, *chunk.sources),
            )
            # The nominal cells now index `labels`, so that only texts remain to be merged.
            texts = {at: chunk.attributes[at].labels for at in self._texts}
            values = recoded(chunk.values.astype(dtype, copy=False), moves)
            self._cut(
                replace(chunk, attributes=with_labels(form.attributes, texts), values=values), size
            )
            if chunk.sources:
                self._end_block(self._file_rows[-1] % size)
                self._file_rows.append(0)
            chunk = next(chunks, None)
        self._end_block(self._file_rows[-1] % size)
        file_rows = tuple(self._file_rows[: len(form.sources) or 1])
        self.form = form._replace(attributes=labels.attributes(), file_rows=file_rows)

    def _cut(self, chunk: Dataset, size: int) -> None:
        start = 0
        while start < len(chunk):
            count = min(len(chunk) - start, size - self._file_rows[-1] % size)
            if self._wanted(self._blocks):
                self._pieces.append(with_used_labels(chunk[start : start + count], self._texts))
            start += count
            self._file_rows[-1] += count
            if self._file_rows[-1] % size == 0:
                self._end_block(size)

    def _end_block(self, rows: int) -> None:
        if not rows:
            return
        if array := self._arrays.get(len(self._file_rows) - 1):
            self._in_place[self._blocks] = (array, self._file_rows[-1] - rows, rows)
        if self._pieces:
            block = concatenate(self._pieces)
            texts = {at: pickle.dumps(list(block.attributes[at].labels)) for at in self._texts}
            self._store.put(self._blocks, (block.values, block.weights, texts), spill=not array)
        self._pieces = []
        self._blocks += 1


class _PackedLabels(Sequence[str]):
    """A block's texts, which most passes never look at, and so never unpack."""

    def __init__(self, packed: bytes) -> None:
        self._packed = packed

    @cached_property
    def _labels(self) -> list[str]:
        return pickle.loads(self._packed)

    def __len__(self) -> int:
        return len(self._labels)

    def __getitem__(self, at: Any) -> Any:
        return self._labels[at]

    def __iter__(self) -> Iterator[str]:
        return iter(self._labels)

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (self._labels,)
