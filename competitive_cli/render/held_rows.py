"""Rows that wait in a temporary file, for formats that declare each column before its cells.

Nothing that is learnt of the rows, or given back, depends on how they came in chunks.
"""

from __future__ import annotations

import pickle
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np

from competitive_cli.data.dataset import (
    LONGEST_WHOLE,
    Attribute,
    Dataset,
    concatenate,
    with_used_labels,
)
from competitive_cli.data.dates import SECONDS_PER_DAY
from competitive_cli.support.arrays import dense, is_sparse
from competitive_cli.support.limits import require_row_room
from competitive_cli.support.temporary import Spool

# Answers that are whole only by chance.
_MEASURES = ("distance", "confidence")
_SURVEYED_CELLS = 2**20


class HeldRows:
    """Each array has a figure for each column, over all the rows."""

    def __init__(self, attributes: tuple[Attribute, ...], spool: Spool) -> None:
        self.attributes = attributes
        self.count = 0
        self.text_letters = 0
        self.largest = np.zeros(len(attributes))  # a number's size, or a label's length
        # Of dates, whether they are whole days.
        self.whole = np.array([name not in _MEASURES for name, _, _ in attributes])
        self.in_cents = np.ones(len(attributes), bool)
        self._units = np.array([SECONDS_PER_DAY if a.kind == "date" else 1 for a in attributes])
        self._spool, self._chunks = spool, 0

    def add(self, chunk: Dataset) -> None:
        # A slice of a large table may hold few of the table's labels.
        many = [at for at, column in enumerate(chunk.attributes) if len(column.labels) > len(chunk)]
        chunk = with_used_labels(chunk, many)
        pickle.dump(Dataset(chunk.attributes, chunk.values), self._spool, pickle.HIGHEST_PROTOCOL)
        self._chunks += 1
        self.count += len(chunk)
        step = _SURVEYED_CELLS // len(self.attributes) + 1
        for start in range(0, len(chunk), step):
            self._survey(_dense(chunk[start : start + step]))

    def _survey(self, rows: Dataset) -> None:
        sizes = np.nan_to_num(np.abs(rows.values), copy=False)
        for at, (_, kind, labels) in enumerate(rows.attributes):
            if kind in ("nominal", "text"):
                sizes[:, at] = np.array([*map(len, labels), 0])[rows.coded(at)[0]]
                self.text_letters += int(sizes[:, at].sum())
        self.largest = np.maximum(self.largest, sizes.max(axis=0))
        sizes = np.minimum(sizes, LONGEST_WHOLE) / self._units
        self.whole &= (sizes == sizes.round()).all(axis=0) & (self.largest < LONGEST_WHOLE)
        self.in_cents &= (sizes == sizes.round(2)).all(axis=0)

    def batches(self, most_rows: int, most_bytes: int) -> Iterator[Dataset]:
        """The rows again, dense, in batches that are of one size but for the last."""
        row_bytes = 8 * len(self.attributes) + self.text_letters // max(1, self.count)
        size = max(1, min(most_rows, most_bytes // row_bytes))
        self._spool.seek(0)
        pieces, room = [], size
        for _ in range(self._chunks):
            chunk, start = pickle.load(self._spool), 0
            while start < len(chunk):
                pieces.append(chunk[start : start + room])
                start, room = start + room, room - len(pieces[-1])
                if not room:
                    yield _dense(concatenate(pieces))
                    pieces, room = [], size
        if pieces:
            yield _dense(concatenate(pieces))


@contextmanager
def holding(chunks: Iterable[Dataset], format: str) -> Iterator[HeldRows]:
    """Rows that `format` has no room for are refused as they come."""
    with Spool() as spool:
        held = None
        for chunk in chunks:
            held = held or HeldRows(chunk.attributes, spool)
            shape = held.count + len(chunk), len(chunk.attributes)
            require_row_room(format, *shape, is_sparse(chunk.values))
            held.add(chunk)
        assert held
        yield held


def _dense(rows: Dataset) -> Dataset:
    return Dataset(rows.attributes, np.asarray(dense(rows.values), float))
