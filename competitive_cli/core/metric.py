"""Distances under a learned metric, and their slopes.

A metric is the map into the space where distances are measured. Its shape says which kind it is:
None; [column], a factor for each; [axis][column], a matrix; or [prototype][axis][column].
Euclidean distances are squared here. A missing value is left out of both row and prototype.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from competitive_cli import kernels
from competitive_cli.arrays import Array, Matrix, dense, is_sparse
from competitive_cli.core.products import times
from competitive_cli.core.rows import DISTANCES, Rows, Space
from competitive_cli.core.tally import sum_by_unit

_CELLS_PER_PIECE = 2**19
_TINY = 1e-300


class Measured(NamedTuple):
    distances: Array  # [row][prototype]
    # Takes prototypes and factors, each [pair][row]. Gives the slopes, by the prototypes and by
    # the metric, of the sum of each factor times its row's distance to its prototype.
    slopes: Callable[[Array, Array], tuple[Array, Array]]


Measure = Callable[[Array, "Array | None"], Measured]


def project(values: Matrix, metric: Array | None) -> Matrix:
    """Rows in the learned space of a metric that all prototypes share."""
    if metric is None:
        return values
    if metric.ndim == 2:
        return times(values, metric.T)
    if is_sparse(values):
        return with_data(values, values.data * metric[values.indices])
    return values * metric


def column_relevances(metric: Array | None) -> Array | None:
    """What each encoded column counts for in a learned metric: the diagonal of its square."""
    return None if metric is None else (metric * metric).reshape(-1, metric.shape[-1]).sum(axis=0)


def with_data(sparse: Matrix, data: Array) -> Matrix:
    return type(sparse)((data, sparse.indices, sparse.indptr), sparse.shape)


def squared_lengths(values: Matrix) -> Array:
    """Of each row's known values."""
    cells = values.data if is_sparse(values) else values
    squares = np.where(cells == cells, cells * cells, 0)
    if not is_sparse(values):
        return squares.sum(axis=1)
    return np.bincount(_entry_rows(values), squares, values.shape[0]).astype(float)


def unit_rows(values: Matrix) -> Matrix:
    """Each row at length 1, or 0 if it has none."""
    lengths = np.sqrt(squared_lengths(values))
    lengths[lengths == 0] = 1
    if is_sparse(values):
        return with_data(values, values.data / lengths[_entry_rows(values)])
    return values / lengths[:, None]


def missing_cells(values: Matrix) -> Array:
    """How many values each row lacks."""
    if is_sparse(values):
        return np.bincount(_entry_rows(values)[np.isnan(values.data)], None, values.shape[0])
    return np.isnan(values).sum(axis=1)


def _entry_rows(sparse: Matrix) -> Array:
    return np.repeat(np.arange(sparse.shape[0]), np.diff(sparse.indptr))


def measures(
    values: Matrix, prototypes: int, metric: Array | None, distance: str
) -> Iterator[tuple[Array, Measure]]:
    """The rows in pieces that fit the cache: their numbers, and the way to measure them.

    Only the metric's kind matters here.
    """
    count, width = values.shape
    axes = 0 if metric is None else metric.ndim
    paired = np.full(count, distance == "manhattan" or axes == 3)
    if axes == 2:
        paired |= missing_cells(values) > 0
    stored = values.nnz // max(1, count) if is_sparse(values) else width
    for way, chosen, cells in ((_ByProducts, ~paired, stored // 8), (_ByPairs, paired, 2 * width)):
        numbers = np.flatnonzero(chosen)
        size = max(32, _CELLS_PER_PIECE // max(prototypes, cells))
        for start in range(0, len(numbers), size):
            piece = numbers[start : start + size]
            yield piece, way(values if len(piece) == count else values[piece], distance)


class _ByProducts:
    """The fast way, which keeps sparse rows sparse: all comes from x.x, x.w and w.w."""

    def __init__(self, values: Matrix, distance: str) -> None:
        self.cosine = distance == "cosine"
        self.values, self.absent = values, None
        sparse = is_sparse(values)
        cells = values.data if sparse else values
        if (gaps := np.isnan(cells)).any():
            parts = (np.where(gaps, 0, cells), gaps.astype(float))
            self.values, self.absent = (with_data(values, p) for p in parts) if sparse else parts
        self.space = Space.plain(values.shape[1], gaps=False)

    def __call__(self, weights: Array, metric: Array | None) -> Measured:
        rows, units = project(self.values, metric), project(weights, metric)
        row_squares = squared_lengths(rows)[:, None]
        unit_squares = (units * units).sum(axis=1)
        if self.absent is not None:
            unit_squares = np.maximum(unit_squares - times(self.absent, (units * units).T), 0)
        if self.cosine:
            lengths = np.maximum(np.sqrt(row_squares) * np.sqrt(unit_squares), _TINY)
            distances = 1 - times(rows, units.T) / lengths
        else:
            distances = times(rows, -2 * units.T)
            distances += unit_squares
            distances += row_squares

        def slopes(chosen: Array, factors: Array) -> tuple[Array, Array]:
            # The factors of each pair's x.x, x.w and w.w.
            of_row, of_both, of_unit = factors, -2 * factors, factors
            if self.cosine:
                pairs = (np.arange(len(distances)), chosen)
                factors = factors * (lengths[pairs] > _TINY)
                halved = factors * (1 - distances[pairs]) / 2
                of_row = halved / np.maximum(row_squares.T, _TINY)
                of_both = -factors / lengths[pairs]
                squares = np.broadcast_to(unit_squares, distances.shape)[pairs]
                of_unit = halved / np.maximum(squares, _TINY)
            sums = self._sums(self.values, chosen, of_both, len(weights))
            masses = np.bincount(chosen.ravel(), of_unit.ravel(), len(weights))[:, None]
            if self.absent is not None:
                masses = masses - self._sums(self.absent, chosen, of_unit, len(weights))
            pulls = sums + 2 * masses * weights
            if metric is None:
                return pulls, np.zeros(0)
            of_row = 2 * of_row.sum(axis=0)
            if metric.ndim == 1:
                values = self.values
                squared = with_data(values, values.data**2) if is_sparse(values) else values**2
                own = times(of_row[None], squared)[0]
                return pulls * metric**2, metric * (own + ((sums + pulls) * weights).sum(axis=0))
            by_metric = times(rows.T * of_row, self.values) + times(units.T, pulls)
            by_metric += times(project(sums, metric).T, weights)
            return times(project(pulls, metric), metric), by_metric

        return Measured(distances, slopes)

    def _sums(self, values: Matrix, chosen: Array, factors: Array, units: int) -> Array:
        """For each prototype, the sum of its rows times their factors."""
        sums = [
            sum_by_unit(Rows(values, factor), own.astype(np.int32), units, self.space)
            for own, factor in zip(chosen, factors, strict=True)
        ]
        return np.sum(sums, axis=0)[:, :-1]


class _ByPairs:
    """The general way, in compiled loops over each row and prototype."""

    def __init__(self, values: Matrix, distance: str) -> None:
        self.values = values
        self.kind = DISTANCES[distance]

    def __call__(self, weights: Array, metric: Array | None) -> Measured:
        maps = np.ones(weights.shape[1]) if metric is None else np.ascontiguousarray(metric)
        diagonal = maps.ndim == 1
        maps = maps.reshape((1,) * (3 - maps.ndim) + maps.shape)
        given = (dense(self.values), weights, maps, diagonal, self.kind)
        distances = np.empty((self.values.shape[0], len(weights)))
        kernels.mapped_distances(*given, distances)

        def slopes(chosen: Array, factors: Array) -> tuple[Array, Array]:
            by_weights, by_maps = np.zeros_like(weights), np.zeros_like(maps)
            kernels.mapped_slopes(*given, chosen.astype(np.int32), factors, by_weights, by_maps)
            return by_weights, np.zeros(0) if metric is None else by_maps.reshape(metric.shape)

        return Measured(distances, slopes)
