"""Rows that can be read straight from a file, so that they need no copy on disk."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from competitive_cli.reading.stream import changed_meanwhile, stamp_of
from competitive_cli.support.arrays import Array


class ArrayFile(NamedTuple):
    """A plain file of numbers, row after row, any of which can be read again at little cost."""

    path: str
    place: str
    stamp: tuple[int, ...]
    start: int
    width: int
    dtype: np.dtype

    def rows(self, first: int, count: int) -> Array:
        cells = np.empty((count, self.width), self.dtype)
        with suppress(FileNotFoundError), open(self.place, "rb") as file:
            file.seek(self.start + first * cells.strides[0])
            file.readinto(cells.view(np.uint8).data)
            if stamp_of(file) == self.stamp:
                return cells
        raise changed_meanwhile(self.path)
