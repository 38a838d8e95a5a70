"""How strongly a winner pulls the units around it, and the batch rule's smoothing."""

from __future__ import annotations

from collections.abc import Callable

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


def smooth(sums: Array, lattice: Lattice, shape: str, sigma: float) -> Array:
    """For each unit, every unit's line of `sums` times its pull, added up.

    It works along one axis at a time, so no matrix of units by units is made. The even and the
    odd rows of a hexagonal lattice are two rectangular ones.
    """
    grid = sums.reshape(lattice.height, lattice.width, -1)
    rows = np.arange(lattice.height)
    between = _gaussian_between if shape == "gaussian" else _bubble_between
    if not lattice.hexagonal or lattice.height == 1:
        return between(grid, rows, rows, lattice, sigma).reshape(sums.shape)
    smoothed = np.zeros_like(grid)
    for to in (slice(0, None, 2), slice(1, None, 2)):
        for source in (slice(0, None, 2), slice(1, None, 2)):
            smoothed[to] += between(grid[source], rows[source], rows[to], lattice, sigma)
    return smoothed.reshape(sums.shape)


def _gaussian_between(
    grid: Array, sources: Array, targets: Array, lattice: Lattice, sigma: float
) -> Array:
    """What `grid`, the rows `sources`, gives the rows `targets`: a Gaussian down, then across."""

    def down(gaps: Array) -> Array:
        return pull("gaussian", lattice.squared_down(gaps), sigma)

    def across(gaps: Array) -> Array:
        return pull("gaussian", lattice.squared_across(gaps), sigma)

    by_column = _along(grid, sources, targets, down).swapaxes(0, 1)
    return _along(by_column, *_columns(lattice, sources, targets), across).swapaxes(0, 1)


def _bubble_between(
    grid: Array, sources: Array, targets: Array, lattice: Lattice, sigma: float
) -> Array:
    """A bubble does not separate: each distance down the map has a reach of its own across it."""
    by_column = np.zeros((lattice.width, len(targets), grid.shape[2]))
    all_gaps = np.arange(1 - lattice.height, lattice.height)
    for gap in all_gaps[pull("bubble", lattice.squared_down(all_gaps), sigma) > 0]:
        _, fed, feeding = np.intersect1d(targets + gap, sources, return_indices=True)

        def across(gaps: Array, down: Array = lattice.squared_down(gap)) -> Array:  # noqa: B008
            return pull("bubble", lattice.squared_across(gaps) + down, sigma)

        if len(fed):
            columns = _columns(lattice, sources, targets)
            by_column[:, fed] += _along(grid[feeding].swapaxes(0, 1), *columns, across)
    return by_column.swapaxes(0, 1)


def _columns(lattice: Lattice, sources: Array, targets: Array) -> tuple[Array, Array]:
    """The x of the units in a source row and in a target row."""
    columns = np.arange(lattice.width)
    return columns + lattice.shift(sources[0]), columns + lattice.shift(targets[0])


def _along(grid: Array, sources: Array, targets: Array, pulls: Callable[[Array], Array]) -> Array:
    """`grid`, whose first axis lies at `sources`, summed by its `pulls` on each of `targets`."""
    lines = np.ascontiguousarray(grid).reshape(len(sources), -1)
    out = np.zeros((len(targets), lines.shape[1]))
    step = max(1, _STRIP_CELLS // len(sources))
    for start in range(0, len(targets), step):
        strip = slice(start, start + step)
        kernels.add_product(pulls(targets[strip, None] - sources), lines, out[strip])
    return out.reshape(len(targets), *grid.shape[1:])
