"""Distances from rows to prototypes under a learned metric, and their gradients.

Euclidean distances are squared here. A missing value is left out of both row and prototype.
Any distance is measured pair by pair. The Euclidean and the cosine can also use matrix products.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np

from competitive_cli import kernels
from competitive_cli.core.classifier.metric import project
from competitive_cli.core.classifier.prototypes import Prototypes, Stretches
from competitive_cli.core.distances import COSINE, EUCLIDEAN
from competitive_cli.core.matrices import missing_cells, squared_lengths, times, with_data
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.tally import sum_by_unit
from competitive_cli.support.arrays import Array, Matrix, dense, is_sparse

_CELLS_PER_PIECE = 2**19
_FEWEST_PIECE_ROWS = 32
_MOST_PIECE_ROWS = 4096
_TINY = 1e-300
# A difference below this share of its terms has fewer than ten good digits.
_LEAST_REMAINDER = 1e-6
_FARTHEST_CENTRE = 1000
_NO_GRADIENT = np.zeros(0)


class Piece(NamedTuple):
    """Some of the rows, and the method that computes their distances."""

    numbers: Array
    method: type[PieceDistances]
    values: Matrix
    missing: Matrix | None  # if given, it has 1 where a value is missing, and `values` has 0

    def against(self, prototypes: Prototypes) -> PieceDistances:
        return self.method(self, prototypes)


def all_distances(values: Matrix, prototypes: Prototypes) -> Iterator[tuple[Array, Array]]:
    """The rows in pieces: their numbers, and their [row][prototype] distances.

    Products are quick, but their terms can cancel. Rows where they do are measured pair by pair.
    """
    values, weights = values.astype(float, copy=False), prototypes.weights
    if prototypes.stretches:
        yield from _stretched_distances(values, prototypes, prototypes.stretches)
        return
    centre = weights.mean(axis=0)
    # Terms are least about the middle, unless a far prototype has drawn it away from the others.
    central = np.abs(centre).max() <= _FARTHEST_CENTRE * np.abs(weights).max(axis=1).min()
    if prototypes.distance.is_euclidean and not is_sparse(values) and central:
        values, prototypes = values - centre, prototypes._replace(weights=weights - centre)
    for piece in pieces(values, prototypes):
        with np.errstate(over="ignore", invalid="ignore"):
            distances, accurate = piece.against(prototypes).checked_distances()
        if accurate.all():
            yield piece.numbers, distances
            continue
        yield piece.numbers[accurate], distances[accurate]
        redone = piece.numbers[~accurate]
        for part in pieces(values[redone], prototypes, by_pairs=True):
            yield redone[part.numbers], part.against(prototypes).distances()


def _stretched_distances(
    values: Matrix, prototypes: Prototypes, stretches: Stretches
) -> Iterator[tuple[Array, Array]]:
    factors, floors, means, ends = stretches
    units = project(prototypes.weights - means, prototypes.metric)
    size = max(_FEWEST_PIECE_ROWS, _CELLS_PER_PIECE // 4 // max(*units.shape, len(means)))
    for start in range(0, values.shape[0], size):
        rows = dense(values[start : start + size]).clip(*ends) - means
        rows[np.isnan(rows)] = 0
        distances = np.empty((len(rows), len(units)))
        with np.errstate(over="ignore", invalid="ignore"):
            rows = np.ascontiguousarray(project(rows, prototypes.metric))
        kernels.mapped_distances(rows, units, factors[:, None], True, EUCLIDEAN.code, distances)
        yield np.arange(start, start + len(rows)), distances + floors


def pieces(values: Matrix, prototypes: Prototypes, by_pairs: bool = False) -> Iterator[Piece]:
    """The rows in pieces of bounded size. Only the shapes of `prototypes` matter here."""
    count, width = values.shape
    metric_axes = 0 if prototypes.metric is None else prototypes.metric.ndim
    local = metric_axes == 3
    has_products = prototypes.distance in (EUCLIDEAN, COSINE)
    paired = np.full(count, by_pairs or not has_products or (local and not is_sparse(values)))
    if metric_axes >= 2:
        # A matrix mixes the columns, so a missing one cannot be taken out of a product.
        paired |= missing_cells(values) > 0
    by_products = _ByLocalProducts if local else _ByProducts
    stored = values.nnz // max(1, count) if is_sparse(values) else width
    for method, chosen, cells in ((by_products, ~paired, stored), (_ByPairs, paired, width)):
        size = _CELLS_PER_PIECE // max(len(prototypes.weights), cells)
        size = min(max(_FEWEST_PIECE_ROWS, size), _MOST_PIECE_ROWS)
        all_numbers = np.flatnonzero(chosen)
        for start in range(0, len(all_numbers), size):
            numbers = all_numbers[start : start + size]
            rows = values if len(numbers) == count else values[numbers]
            rows, missing = _split_missing(rows) if method is _ByProducts else (rows, None)
            yield Piece(numbers, method, rows, missing)


def _split_missing(values: Matrix) -> tuple[Matrix, Matrix | None]:
    cells = values.data if is_sparse(values) else values
    if not (gaps := np.isnan(cells)).any():
        return values, None
    known, missing = np.where(gaps, 0, cells), gaps.astype(float)
    if is_sparse(values):
        return with_data(values, known), with_data(values, missing)
    return known, missing


class PieceDistances:
    """The distances from a piece's rows to the prototypes as they now are."""

    def __init__(self, piece: Piece, prototypes: Prototypes) -> None:
        self.piece = piece
        self.weights, self.classes, self.distance, self.metric, _ = prototypes

    def distances(self) -> Array:
        """[row][prototype]."""
        raise NotImplementedError

    def checked_distances(self) -> tuple[Array, Array]:
        """The distances, and for each row whether they are accurate."""
        return self.distances(), np.ones(len(self.piece.numbers), bool)

    def rivals(self, classes: Array) -> tuple[Array, Array]:
        """Each row's nearest prototype of its class and of another, and how far: each [2][row]."""
        distances = self.distances()
        rows = np.arange(len(classes))
        # The prototypes of a class lie together; its last one pads the list.
        first, end = (np.searchsorted(self.classes, classes + step) for step in (0, 1))
        same_class = np.minimum(first + np.arange((end - first).max())[:, None], end - 1)
        right = same_class[distances[rows, same_class].argmin(axis=0), rows]
        nearest = distances[rows, right]
        distances[rows, same_class] = np.inf
        wrong = distances.argmin(axis=1)
        return np.array([right, wrong]), np.maximum([nearest, distances[rows, wrong]], 0)

    def gradients(self, chosen: Array, factors: Array) -> tuple[Array, Array]:
        """The gradients, by the prototypes and by the metric, of the sum of each of `factors` times
        its row's distance to its `chosen` prototype."""
        raise NotImplementedError


class _ByPairs(PieceDistances):
    """The general method, in compiled loops over each row and prototype."""

    def __init__(self, piece: Piece, prototypes: Prototypes) -> None:
        super().__init__(piece, prototypes)
        maps = np.ones(self.weights.shape[1]) if self.metric is None else self.metric
        self.maps = np.ascontiguousarray(maps).reshape((1,) * (3 - maps.ndim) + maps.shape)
        kind = self.distance.code
        self.arguments = (dense(piece.values), self.weights, self.maps, maps.ndim == 1, kind)

    def distances(self) -> Array:
        distances = np.empty((len(self.piece.numbers), len(self.weights)))
        kernels.mapped_distances(*self.arguments, distances)
        return distances

    def gradients(self, chosen: Array, factors: Array) -> tuple[Array, Array]:
        by_weights, by_maps = np.zeros_like(self.weights), np.zeros_like(self.maps)
        chosen = chosen.astype(np.int32)
        kernels.mapped_gradients(*self.arguments, chosen, factors, by_weights, by_maps)
        by_metric = _NO_GRADIENT if self.metric is None else by_maps.reshape(self.metric.shape)
        return by_weights, by_metric


class _ByProducts(PieceDistances):
    """The fast method for a shared metric, which maps each row once and keeps sparse rows sparse.

    A distance is a function of the products x.x, x.w and w.w in the learned space, for a row
    x and a prototype w. They are `xx`, `xw` and `ww` here.
    """

    def __init__(self, piece: Piece, prototypes: Prototypes) -> None:
        super().__init__(piece, prototypes)
        self.rows = project(piece.values, self.metric)
        self.units = project(self.weights, self.metric)
        self.cosine = self.distance == COSINE
        # Not a `cached_property`, whose lock before Python 3.12 would make threads take turns.
        self._cached_products: tuple[Array, Array, Array] | None = None

    def _products(self) -> tuple[Array, Array, Array]:
        """x.x, x.w and w.w, which all broadcast to [row][prototype]."""
        if self._cached_products is None:
            squares = self.units * self.units
            ww = squares.sum(axis=1)
            if self.piece.missing is not None:
                ww = np.maximum(ww - times(self.piece.missing, squares.T), 0)
            xx = squared_lengths(self.rows)[:, None]
            self._cached_products = xx, times(self.rows, self.units.T), ww
        return self._cached_products

    def distances(self) -> Array:
        xx, xw, ww = self._products()
        if self.cosine:
            return 1 - xw / np.maximum(np.sqrt(xx) * np.sqrt(ww), _TINY)
        return ww - 2 * xw + xx

    def checked_distances(self) -> tuple[Array, Array]:
        distances = self.distances()
        xx, _, ww = self._products()
        if self.cosine:
            accurate = np.ones(len(distances), bool)
        else:
            # A distance much less than w.w is also much less than x.x, so one test will do.
            accurate = distances.min(axis=1) >= _LEAST_REMAINDER * xx[:, 0]
        if self.piece.missing is not None:
            # The missing columns were subtracted from w.w.
            whole = (self.units * self.units).sum(axis=1)
            remainders = ww if self.cosine else distances
            accurate &= (remainders >= _LEAST_REMAINDER * whole).all(axis=1)
        return distances, accurate

    def rivals(self, classes: Array) -> tuple[Array, Array]:
        if self.cosine or is_sparse(self.rows) or self.piece.missing is not None:
            return super().rivals(classes)
        chosen, squares = np.empty((2, len(classes)), np.int64), np.empty((2, len(classes)))
        kernels.nearest_rivals(self.rows, self.units, classes, self.classes, chosen, squares)
        return chosen, squares

    def gradients(self, chosen: Array, factors: Array) -> tuple[Array, Array]:
        values, missing = self.piece.values, self.piece.missing
        weights, metric = self.weights, self.metric
        by_xx, by_xw, by_ww = self._product_derivatives(chosen, factors)
        sums = self._sums(values, chosen, by_xw)
        masses = np.bincount(chosen.ravel(), by_ww.ravel(), len(weights))[:, None]
        if missing is not None:
            masses = masses - self._sums(missing, chosen, by_ww)
        pulls = sums + 2 * masses * weights
        if metric is None:
            return pulls, _NO_GRADIENT
        by_xx = 2 * by_xx.sum(axis=0)
        if metric.ndim == 2:
            by_metric = times(self.rows.T * by_xx, values) + times(self.units.T, pulls)
            by_metric += times(project(sums, metric).T, weights)
            return times(project(pulls, metric), metric), by_metric
        if is_sparse(values):
            terms = np.repeat(by_xx, np.diff(values.indptr)) * values.data**2
            from_rows = np.bincount(values.indices, terms, len(metric))
        else:
            from_rows = times(by_xx[None], values**2)[0]
        return pulls * metric**2, metric * (from_rows + ((sums + pulls) * weights).sum(axis=0))

    def _product_derivatives(self, chosen: Array, factors: Array) -> tuple[Array, Array, Array]:
        """The derivative of each pair's distance by x.x, by x.w and by w.w, times its factor."""
        if not self.cosine:
            return factors, -2 * factors, factors
        xx, xw, ww = self._products()
        pairs = (np.arange(len(xx)), chosen)
        xx, ww = xx.T, ww[pairs[-ww.ndim :]]
        lengths = np.sqrt(xx) * np.sqrt(ww)
        by_xw = -factors / np.where(lengths > _TINY, lengths, np.inf)
        halved = -by_xw * xw[pairs] / 2
        return halved / np.maximum(xx, _TINY), by_xw, halved / np.maximum(ww, _TINY)

    def _sums(self, values: Matrix, chosen: Array, factors: Array) -> Array:
        """For each prototype, the sum of its rows times their factors."""
        space = Space.plain(values.shape[1], gaps=False)
        sums = (
            sum_by_unit(Rows(values, masses), units.astype(np.int32), len(self.weights), space)
            for units, masses in zip(chosen, factors, strict=True)
        )
        return reduce(np.add, sums)[:, :-1]


class _ByLocalProducts(PieceDistances):
    """For local matrices and sparse rows: the fast method, for one prototype at a time."""

    def _one_prototype(self, unit: int, rows: Array | slice) -> _ByProducts:
        assert self.metric is not None
        weights, classes = self.weights[[unit]], self.classes[[unit]]
        prototype = Prototypes(weights, classes, self.distance, self.metric[unit])
        return _ByProducts(self.piece._replace(values=self.piece.values[rows]), prototype)

    def distances(self) -> Array:
        units = range(len(self.weights))
        return np.hstack([self._one_prototype(unit, slice(None)).distances() for unit in units])

    def checked_distances(self) -> tuple[Array, Array]:
        singles = (self._one_prototype(unit, slice(None)) for unit in range(len(self.weights)))
        distances, accurate = zip(*(one.checked_distances() for one in singles), strict=True)
        return np.hstack(distances), np.all(accurate, axis=0)

    def gradients(self, chosen: Array, factors: Array) -> tuple[Array, Array]:
        by_weights, by_metric = np.zeros_like(self.weights), np.zeros_like(self.metric)
        for unit in np.unique(chosen).tolist():
            sides, rows = np.nonzero(chosen == unit)
            single, first = self._one_prototype(unit, rows), np.zeros((1, len(rows)), np.intp)
            by_weights[unit], by_metric[unit] = single.gradients(first, factors[sides, rows][None])
        return by_weights, by_metric
