"""What a trained codebook's numbers show of how it was trained, where its file does not say."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from competitive_cli.core.clusterer.lattice import Lattice
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.search import Search
from competitive_cli.core.tally import column_means, errors_of, means_of, sum_by_unit
from competitive_cli.support.arrays import Array

# One reading of a codebook is clearly better where it leaves this much of the other's gaps.
_CLEARLY_BETTER = 0.9
# A map's neighbours are at most this far apart, beside units that were put down at random.
_IN_ORDER = 0.65
# A smaller map can be in better order the wrong way round, by chance.
_FEWEST_UNITS_FOR_SIDES = 15


class Placed(NamedTuple):
    """The units among a sample of the rows, both under one scaling."""

    weights: Array
    rows: Rows
    space: Space

    def winners(self) -> Array:
        return self.rows.blanked(Search(self.weights, self.space).winners(self.rows.values))

    def off_centre(self, winners: Array) -> float:
        """How far the units lie from the means of the rows that they are said to win."""
        sums = sum_by_unit(self.rows, winners, len(self.weights), self.space)
        gaps = np.square(means_of(sums, self.weights) - self.weights).sum(axis=1)
        return float(np.sqrt(np.sum(gaps * sums[:, -1])))


def was_trained_scaled(scaled: Placed, unscaled: Placed) -> bool:
    """Training leaves each unit amid its rows, but only by the distance that it used.

    Either scaling would favour its own winners, so both judge both. If they agree, it stays scaled.
    """
    winners = scaled.winners(), unscaled.winners()
    with_scaling, without = (
        scaled.off_centre(each) * unscaled.off_centre(each) for each in winners
    )
    return np.array_equal(*winners) or with_scaling < _CLEARLY_BETTER * without


def misses_the_rows(placed: Placed) -> bool:
    """Whether the units together are farther from the rows than the rows' own mean is."""
    weights, rows, space = placed
    by_units, by_mean = (
        errors_of(each, rows, space).distance.sum()
        for each in (weights, column_means(rows, space)[None])
    )
    return len(weights) > 1 and bool(0 < by_mean < by_units)


def has_even_rows_shifted(weights: Array, lattice: Lattice) -> bool:
    """Training draws a unit to the six that touch it, and two of those differ by the shift."""
    even, odd = (_gap(weights, lattice._replace(even_shifted=each)) for each in (True, False))
    return even < min(_CLEARLY_BETTER * odd, _IN_ORDER)


def has_sides_swapped(weights: Array, lattice: Lattice) -> bool:
    if lattice.units < _FEWEST_UNITS_FOR_SIDES:
        return False
    as_given = Lattice(lattice.width, lattice.height)
    swapped = Lattice(lattice.height, lattice.width)
    return _gap(weights, swapped) < _IN_ORDER * min(1, _gap(weights, as_given))


def _gap(weights: Array, lattice: Lattice) -> float:
    """The mean squared distance between neighbours, where that of any two units is 1."""
    units, others = lattice.neighbours().T
    if not (len(units) and (spread := 2 * weights.var(axis=0, ddof=1).sum())):
        return 1
    squares = sum(np.square(column[units] - column[others]).mean() for column in weights.T)
    return float(squares / spread)
