"""The partial sums of a block of rows: `Tally` for a batch epoch, `Errors` for distances.

`Blocks.total` passes each function a block's `first_row`, of which most have no need.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from competitive_cli import kernels
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.search import Search
from competitive_cli.support.arrays import Array, is_sparse, kernel_weights, sparse_parts

# A pass estimates its error from about this many rows of each block.
_SAMPLED_ROWS = 64

# Given a block's values and its first row, gives each row a unit that is likely to be its nearest.
Winners = Callable[[Array, int], Array]


class Shortcut(NamedTuple):
    """A faster search for one pass. A block is searched exactly after all, if the shortcut adds
    more than a share `loss` to the squared error of a few of its rows."""

    winners: Winners
    loss: float


def add_fields(tally: Any, other: Iterable[Any]) -> Any:
    """`+` for a named tuple of things that add, which may use up `tally`."""
    return type(tally)(*map(operator.iadd, tally, other))


class Tally(NamedTuple):
    """The sums of the rows that each unit won, and the summed errors of a few of those rows."""

    sums: Array  # as `sum_by_unit` gives them
    weight: float
    distance: float
    square: float

    def __add__(self, other: Tally) -> Tally:  # type: ignore[override]
        return add_fields(self, other)


def tally_block(search: Search, shortcut: Shortcut | None, rows: Rows, first_row: int) -> Tally:
    picks = np.arange(0, len(rows), -(-len(rows) // _SAMPLED_ROWS))
    sample = rows[picks]
    distances = search.nearest(sample.values)[1][0]
    if shortcut:
        winners = shortcut.winners(rows.values, first_row)
        error = np.square(sample.values - search.weights[winners[picks]]).sum()
        if not error <= (1 + shortcut.loss) * np.square(distances).sum():
            # In place, for a shortcut that remembers its winners.
            winners[:] = search.winners(rows.values)
    else:
        winners = search.winners(rows.values)
    sums = sum_by_unit(rows, winners, len(search.weights), search.space)
    known = distances == distances
    distances, masses = distances[known], sample.masses[known]
    weighted = masses * distances
    return Tally(sums, masses.sum(), weighted.sum(), (weighted * distances).sum())


def sum_by_unit(rows: Rows, winners: Array, units: int, space: Space) -> Array:
    """For each unit, its rows' weighted sums, and then their weight: by column if it has gaps."""
    width = rows.values.shape[1]
    sums = np.zeros((units, (2 if space.gaps else 1) * width + 1))
    weights = kernel_weights(rows.weights)
    if is_sparse(rows.values):
        kernels.tally_sparse(*sparse_parts(rows.values), weights, winners, sums)
    else:
        kernels.tally_dense(rows.values, weights, winners, sums)
    if space.gaps:
        sums[:, width:-1] = sums[:, -1:] - sums[:, width:-1]
    return sums


def means_of(sums: Array, fallback: Array) -> Array:
    """Each unit's mean of each column, or its `fallback` where it saw no value."""
    width = fallback.shape[1]
    weights = sums[:, width : 2 * width]
    if weights.min() > 0:
        return sums[:, :width] / weights
    return np.divide(sums[:, :width], weights, out=fallback.copy(), where=weights > 0)


def column_means(rows: Rows, space: Space) -> Array:
    sums = sum_by_unit(rows, np.zeros(len(rows), np.int32), 1, space)
    return means_of(sums, np.zeros((1, rows.values.shape[1])))[0]


def column_variances(rows: Rows, space: Space) -> Array:
    means = column_means(rows, space)
    if not is_sparse(rows.values):
        return column_means(Rows(np.square(rows.values - means), rows.weights), space)
    return (column_means(Rows(rows.values.power(2), rows.weights), space) - means * means).clip(0)


class Errors(NamedTuple):
    """By unit: its rows, their weight, and their weighted distances and squared distances."""

    rows: Array
    weight: Array
    distance: Array
    square: Array

    def __add__(self, other: Errors) -> Errors:  # type: ignore[override]
        return add_fields(self, other)

    @classmethod
    def of(cls, winners: Array, distances: Array, weights: Array | None, units: int) -> Errors:
        column, winners = (
            np.ascontiguousarray(distances)[:, None],
            winners.astype(np.int32, copy=False),
        )
        sums = np.zeros((2, units, 2))
        with np.errstate(over="ignore"):
            weighted = column[:, 0] if weights is None else column[:, 0] * weights
        kernels.tally_dense(column, kernel_weights(weights), winners, sums[0])
        kernels.tally_dense(column, weighted, winners, sums[1])
        (distance, weight), (square, _) = sums.transpose(0, 2, 1).copy()
        # Rows with nothing known are counted in a first bin, and dropped.
        rows = weight if weights is None else np.bincount(winners + 1, None, units + 1)[1:]
        return cls(rows.astype(np.intp), weight, distance, square)

    @property
    def mean_distance(self) -> float:
        return float(self.distance.sum() / self.weight.sum())


def measure(search: Search, rows: Rows) -> tuple[Errors, Array]:
    """The errors, and each row's winner; -1 for a row with nothing known."""
    (winners,), (distances,) = search.nearest(rows.values)
    winners = rows.blanked(winners)
    return Errors.of(winners, distances, rows.weights, len(search.weights)), winners


def errors_in(search: Search, rows: Rows, first_row: int = 0) -> Errors:
    return measure(search, rows)[0]


def errors_of(weights: Array, rows: Rows, space: Space) -> Errors:
    return errors_in(Search(weights, space), rows)
