"""How strongly a winner pulls the units around it, and the batch rule's smoothing."""

from __future__ import annotations

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np

from competitive_cli import kernels
from competitive_cli.core.clusterer.lattice import Lattice
from competitive_cli.support.arrays import Array

# Pulls weaker than this would leave subnormal numbers, which are very slow.
_LEAST_EXPONENT = -200.0
_STRIP_CELLS = 2**20


def exp(exponents: Array) -> Array:
    """The C library's, which rounds as WEKA does. NumPy's last bit varies with the processor."""
    powers = np.array(exponents, float, order="C")
    kernels.exponentiate(powers.reshape(-1))
    return powers


def pull(shape: str, squared_distances: Array, sigma: Array | float) -> Array:
    """1 at the winner. A bubble takes in the units up to `sigma` away, and no others."""
    if shape == "bubble":
        return (squared_distances <= sigma * sigma * (1 + 1e-9)).astype(float)
    exponents = -squared_distances / (2 * sigma * sigma)
    return exp(np.maximum(exponents, _LEAST_EXPONENT)) * (exponents > _LEAST_EXPONENT)


class Neighbourhood(NamedTuple):
    lattice: Lattice
    shape: str
    sigma: float

    def smooth(self, sums: Array) -> Array:
        """For each unit, every unit's line of `sums` times its pull, added up.

        It works along one axis at a time, so no matrix of units by units is made. The even and the
        odd rows of a hexagonal lattice are two rectangular ones.
        """
        grid = sums.reshape(self.lattice.height, self.lattice.width, -1)
        rows = np.arange(len(grid))
        if not self.lattice.hexagonal or len(grid) == 1:
            return self._between(grid, rows, rows).reshape(sums.shape)
        smoothed = np.zeros_like(grid)
        for to, source in product((slice(0, None, 2), slice(1, None, 2)), repeat=2):
            smoothed[to] += self._between(grid[source], rows[source], rows[to])
        return smoothed.reshape(sums.shape)

    def _between(self, grid: Array, sources: Array, targets: Array) -> Array:
        """What `grid`, the rows `sources`, gives the rows `targets`."""
        lattice = self.lattice
        shift = lattice.shift(targets[0]) - lattice.shift(sources[0])
        if self.shape == "gaussian":
            down = self._along(grid, sources, targets, lattice.squared_down)
            return self._across(down, shift, 0.0)
        # A bubble does not separate: each distance down the map has a different reach across it.
        summed = np.zeros((len(targets), *grid.shape[1:]))
        offsets = np.arange(1 - lattice.height, lattice.height)
        for offset in offsets[pull(self.shape, lattice.squared_down(offsets), self.sigma) > 0]:
            _, fed, feeding = np.intersect1d(targets + offset, sources, return_indices=True)
            if len(fed):
                summed[fed] += self._across(grid[feeding], shift, lattice.squared_down(offset))
        return summed

    def _across(self, grid: Array, shift: Array | float, squared_down: Array | float) -> Array:
        """What each row of `grid` gives a row that lies so far to its right, and so far down."""

        def squared(offsets: Array) -> Array:
            return self.lattice.squared_across(offsets) + squared_down

        columns = np.arange(self.lattice.width)
        return self._along(grid.swapaxes(0, 1), columns, columns + shift, squared).swapaxes(0, 1)

    def _along(
        self, grid: Array, sources: Array, targets: Array, squared: Callable[[Array], Array]
    ) -> Array:
        """`grid`, whose first axis lies at `sources`, summed by its pulls on each of `targets`."""
        lines = np.ascontiguousarray(grid).reshape(len(sources), -1)
        out = np.zeros((len(targets), lines.shape[1]))
        step = max(1, _STRIP_CELLS // len(sources))
        for start in range(0, len(targets), step):
            strip = slice(start, start + step)
            pulls = pull(self.shape, squared(targets[strip, None] - sources), self.sigma)
            kernels.add_product(pulls, lines, out[strip])
        return out.reshape(len(targets), *grid.shape[1:])
