"""The map's lattice: one definition for training, the quality figures and drawing."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from competitive_cli.support.arrays import Array


class Lattice(NamedTuple):
    """Unit `m` is in column `m % width` of row `m // width`.

    A hexagonal lattice shifts its odd rows right by half a unit and packs the rows closer, so
    that all six neighbours are at distance 1.
    """

    width: int
    height: int
    hexagonal: bool = False
    toroidal: bool = False
    even_shifted: bool = False  # the even rows in place of the odd, as in R's kohonen

    @property
    def units(self) -> int:
        return self.width * self.height

    @property
    def radius(self) -> float:
        """Half the diagonal: a neighbourhood this wide takes in the whole map."""
        return math.sqrt(self.width**2 + self.height**2) / 2

    @property
    def span(self) -> float:
        """The distance from a corner to the unit farthest from it."""
        return math.sqrt(self.squared_distances(np.zeros(1, int), np.arange(self.units)).max())

    @property
    def _squared_row_gap(self) -> float:
        return 0.75 if self.hexagonal else 1.0

    def shift(self, row: Array | int) -> Array | float:
        return ((row + self.even_shifted) % 2) * (0.5 if self.hexagonal else 0.0)

    def positions(self) -> Array:
        """The x and y of every unit on the plane."""
        row, column = np.divmod(np.arange(self.units), self.width)
        return np.column_stack([column + self.shift(row), row * math.sqrt(self._squared_row_gap)])

    def squared_across(self, x_offsets: Array) -> Array:
        return self._wrapped(x_offsets, self.width) ** 2.0

    def squared_down(self, row_offsets: Array | np.integer) -> Array:
        return self._wrapped(row_offsets, self.height) ** 2 * self._squared_row_gap

    def _wrapped(self, offsets: Array | np.integer, length: int) -> Array:
        apart = np.abs(offsets)
        return np.minimum(apart, length - apart) if self.toroidal else apart

    def squared_distances(self, units: Array, others: Array) -> Array:
        row, column = np.divmod(units, self.width)
        other_row, other_column = np.divmod(others, self.width)
        across = column - other_column + self.shift(row) - self.shift(other_row)
        return self.squared_across(across) + self.squared_down(row - other_row)

    def adjacent(self, units: Array, others: Array) -> Array:
        """Whether units touch: eight neighbours on a rectangular lattice, six on a hexagonal."""
        return self.squared_distances(units, others) <= 2

    def neighbours(self) -> Array:
        """Each pair of adjacent units, both ways round and sorted: [pair][2]."""
        units = np.arange(self.units)[:, None]
        down, across = np.divmod(np.arange(9), 3)
        rows = (units // self.width + down - 1) % self.height
        others = rows * self.width + (units + across - 1) % self.width
        touching = self.adjacent(units, others) & (units != others)
        pairs = np.unique((units * self.units + others)[touching])
        return np.column_stack(np.divmod(pairs, self.units))

    def offset_table(self) -> tuple[Array, Array, Array]:
        """`table[origins[a] + places[b]]` is the squared distance from unit a to unit b.

        It grows with the units, where a matrix of distances would grow with their square.
        """
        down = np.arange(1 - self.height, self.height)[:, None]
        across = np.arange(1 - self.width, self.width)
        table = np.stack(
            [
                self.squared_across(across + self.shift(row + down) - self.shift(row))
                + self.squared_down(down)
                for row in (0, 1)
            ]
        )
        row, column = np.divmod(np.arange(self.units), self.width)
        places = row * len(across) + column
        origins = (row % 2) * table[0].size + table[0].size // 2 - places
        return table.ravel(), origins.astype(np.int32), places.astype(np.int32)


def shaped_for(units: int, ratio: float, hexagonal: bool, toroidal: bool) -> Lattice:
    """A lattice of about `units`, about `ratio` times as wide as it is high."""
    row_gap = math.sqrt(Lattice(1, 1, hexagonal)._squared_row_gap)
    step = 2 if hexagonal and toroidal else 1
    height = step * max(1, round(math.sqrt(units / ratio / row_gap) / step))
    return Lattice(max(1, round(units / height)), height, hexagonal, toroidal)
