"""The partial sums of a block of rows: `Tally` for a batch epoch, `Errors` for distances.

`Blocks.total` passes each function a block's `first_row`, of which these have no need.
"""

from __future__ import annotations

import operator
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from competitive_cli import kernels
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.search import Search
from competitive_cli.support.arrays import Array, is_sparse, kernel_weights, sparse_parts

# A pass estimates its error from about this many rows of each block.
_SAMPLED_ROWS = 64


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


def tally_block(search: Search, rows: Rows, first_row: int = 0) -> Tally:
    sums = sum_by_unit(rows, search.winners(rows.values), len(search.weights), search.space)
    sample = rows[np.arange(0, len(rows), -(-len(rows) // _SAMPLED_ROWS))]
    distances = search.nearest(sample.values)[1][0]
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
        # Rows with nothing known are counted in a first bin, and dropped.
        bins = winners.astype(np.intp) + 1
        weighted = distances if weights is None else distances * weights
        with np.errstate(over="ignore"):
            terms = (None, weights, weighted, weighted * distances)
        rows, *sums = (np.bincount(bins, term, units + 1)[1:] for term in terms)
        return cls(rows, *(each.astype(float, copy=False) for each in sums))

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
