"""How strongly a winner pulls the units around it, and the batch rule's smoothing."""

from __future__ import annotations

import numpy as np

from competitive_cli import kernels
from competitive_cli.arrays import Array
from competitive_cli.core.lattice import Lattice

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

    It works a lattice row at a time, so no matrix of units by units is made.
    """
    grid = sums.reshape(lattice.height, lattice.width, -1)
    smoothed = np.zeros_like(grid)
    rows = np.arange(lattice.height)
    sets = [rows[0::2], rows[1::2]] if lattice.hexagonal and lattice.height > 1 else [rows]
    for targets in sets:
        for sources in sets:
            shift = float(lattice.shift(targets[0]) - lattice.shift(sources[0]))
            add = _add_gaussian if shape == "gaussian" else _add_any
            add(grid, lattice, shape, sigma, targets, sources, shift, smoothed)
    return smoothed.reshape(sums.shape)


def _add_gaussian(
    grid: Array,
    lattice: Lattice,
    shape: str,
    sigma: float,
    targets: Array,
    sources: Array,
    shift: float,
    smoothed: Array,
) -> None:
    """A Gaussian is the product of one down the map and one across it."""
    lines = (grid if len(sources) == len(grid) else grid[sources]).reshape(len(sources), -1)
    down = np.zeros((len(targets), lines.shape[1]))
    for strip in _strips(len(targets), len(sources)):
        pulls = pull(shape, lattice.squared_down(targets[strip, None] - sources), sigma)
        kernels.add_product(pulls, lines, down[strip])
    columns = np.arange(lattice.width)
    for strip in _strips(lattice.width, lattice.width):
        pulls = pull(shape, lattice.squared_across(columns[strip, None] - columns + shift), sigma)
        for row, line in zip(targets.tolist(), down.reshape(-1, *grid.shape[1:]), strict=True):
            kernels.add_product(pulls, line, smoothed[row, strip])


def _add_any(
    grid: Array,
    lattice: Lattice,
    shape: str,
    sigma: float,
    targets: Array,
    sources: Array,
    shift: float,
    smoothed: Array,
) -> None:
    """Any shape: each distance down the map has its own pulls across it."""
    offsets = np.arange(1 - lattice.height, lattice.height)
    offsets = offsets[pull(shape, lattice.squared_down(offsets), sigma) > 0]
    is_source = np.zeros(3 * lattice.height, bool)
    is_source[sources] = True
    columns = np.arange(lattice.width)
    for strip in _strips(lattice.width, lattice.width):
        across = lattice.squared_across(columns[strip, None] - columns + shift)
        for offset in offsets:
            pulls = pull(shape, across + lattice.squared_down(offset), sigma)
            for row in targets[is_source[targets + offset]].tolist():
                kernels.add_product(pulls, grid[row + offset], smoothed[row, strip])


def _strips(length: int, breadth: int) -> list[slice]:
    step = max(1, _STRIP_CELLS // breadth)
    return [slice(start, start + step) for start in range(0, length, step)]
