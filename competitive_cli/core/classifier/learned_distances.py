"""Distances from rows to prototypes under a learned metric, and their slopes.

Euclidean distances are squared here. A missing value is left out of both row and prototype.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from competitive_cli import kernels
from competitive_cli.core.classifier.metric import project
from competitive_cli.core.classifier.prototypes import Prototypes
from competitive_cli.core.matrices import missing_cells, squared_lengths, times, with_data
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.tally import sum_by_unit
from competitive_cli.kernels.constants import DISTANCES
from competitive_cli.support.arrays import Array, Matrix, dense, is_sparse

_CELLS_PER_PIECE = 2**19
_MOST_PIECE_ROWS = 4096
_TINY = 1e-300
# A difference below this share of its terms has fewer than ten good digits.
_LEAST_REMAINDER = 1e-6
_FARTHEST_CENTRE = 1000
_NO_SLOPES = np.zeros(0)


class Piece(NamedTuple):
    """Some of the rows, with the way to measure them."""

    numbers: Array
    way: type[Measured]
    values: Matrix
    absent: Matrix | None  # if given, it has 1 where a value is missing, and `values` has 0
    distance: str

    def against(self, prototypes: Prototypes) -> Measured:
        return self.way(self, prototypes)


def all_distances(
    values: Matrix, prototypes: Prototypes, distance: str
) -> Iterator[tuple[Array, Array]]:
    """The rows in pieces: their numbers, and their [row][prototype] distances.

    Products are quick, but their terms can cancel. Rows where they do are measured pair by pair.
    """
    weights = prototypes.weights
    centre = weights.mean(axis=0)
    # Terms are least about the middle, unless a far prototype has drawn it away from the others.
    central = np.abs(centre).max() <= _FARTHEST_CENTRE * np.abs(weights).max(axis=1).min()
    if distance == "euclidean" and not is_sparse(values) and central:
        values, prototypes = values - centre, prototypes._replace(weights=weights - centre)
    for piece in pieces(values, prototypes, distance):
        left = piece.numbers
        if piece.way is not _ByPairs:
            with np.errstate(over="ignore", invalid="ignore"):
                distances, sound = piece.against(prototypes).checked_distances()
            yield left[sound], distances if sound.all() else distances[sound]
            left = left[~sound]
        for part in pieces(values[left], prototypes, distance, by_pairs=True) if len(left) else ():
            yield left[part.numbers], part.against(prototypes).distances()


def pieces(
    values: Matrix, prototypes: Prototypes, distance: str, by_pairs: bool = False
) -> Iterator[Piece]:
    """The rows in pieces of bounded size. Only the shapes of `prototypes` matter here."""
    count, width = values.shape
    axes = 0 if prototypes.metric is None else prototypes.metric.ndim
    by_pairs = by_pairs or distance == "manhattan" or (axes == 3 and not is_sparse(values))
    paired = np.full(count, by_pairs)
    quick = _ByOwnProducts if axes == 3 else _ByProducts
    if axes >= 2:
        paired |= missing_cells(values) > 0
    stored = values.nnz // max(1, count) if is_sparse(values) else width
    for way, chosen, cells in ((quick, ~paired, stored), (_ByPairs, paired, width)):
        size = _CELLS_PER_PIECE // max(len(prototypes.weights), cells)
        size = min(max(32, size), _MOST_PIECE_ROWS)
        every = np.flatnonzero(chosen)
        for start in range(0, len(every), size):
            numbers = every[start : start + size]
            own = values if len(numbers) == count else values[numbers]
            parts = _without_gaps(own) if way is _ByProducts else (own, None)
            yield Piece(numbers, way, *parts, distance)


def _without_gaps(values: Matrix) -> tuple[Matrix, Matrix | None]:
    cells = values.data if is_sparse(values) else values
    if not (gaps := np.isnan(cells)).any():
        return values, None
    known, absent = np.where(gaps, 0, cells), gaps.astype(float)
    if is_sparse(values):
        return with_data(values, known), with_data(values, absent)
    return known, absent


class Measured:
    """A piece of rows against one state of the prototypes."""

    def __init__(self, piece: Piece, prototypes: Prototypes) -> None:
        self.piece = piece
        self.weights, self.classes, self.distance, self.metric = prototypes

    def distances(self) -> Array:
        """[row][prototype]."""
        raise NotImplementedError

    def checked_distances(self) -> tuple[Array, Array]:
        """The distances by products, and whether all of each row's kept their digits."""
        raise NotImplementedError

    def rivals(self, classes: Array) -> tuple[Array, Array]:
        """Each row's nearest prototype of its class and of another, and how far: each [2][row]."""
        distances = self.distances()
        rows = np.arange(len(classes))
        # The prototypes of a class lie together; its last one pads the list.
        first, end = (np.searchsorted(self.classes, classes + step) for step in (0, 1))
        own = np.minimum(first + np.arange((end - first).max())[:, None], end - 1)
        right = own[distances[rows, own].argmin(axis=0), rows]
        nearest = distances[rows, right]
        distances[rows, own] = np.inf
        wrong = distances.argmin(axis=1)
        return np.array([right, wrong]), np.maximum([nearest, distances[rows, wrong]], 0)

    def slopes(self, chosen: Array, factors: Array) -> tuple[Array, Array]:
        """The slopes, by the prototypes and by the metric, of the sum of each of `factors` times
        its row's distance to its `chosen` prototype."""
        raise NotImplementedError


class _ByPairs(Measured):
    """The general way, in compiled loops over each row and prototype."""

    def __init__(self, piece: Piece, prototypes: Prototypes) -> None:
        super().__init__(piece, prototypes)
        maps = np.ones(self.weights.shape[1]) if self.metric is None else self.metric
        self.maps = np.ascontiguousarray(maps).reshape((1,) * (3 - maps.ndim) + maps.shape)
        kind = DISTANCES[piece.distance]
        self.given = (dense(piece.values), self.weights, self.maps, maps.ndim == 1, kind)

    def distances(self) -> Array:
        distances = np.empty((len(self.piece.numbers), len(self.weights)))
        kernels.mapped_distances(*self.given, distances)
        return distances

    def slopes(self, chosen: Array, factors: Array) -> tuple[Array, Array]:
        by_weights, by_maps = np.zeros_like(self.weights), np.zeros_like(self.maps)
        kernels.mapped_slopes(*self.given, chosen.astype(np.int32), factors, by_weights, by_maps)
        return by_weights, _NO_SLOPES if self.metric is None else by_maps.reshape(self.metric.shape)


class _ByProducts(Measured):
    """The fast way for a shared metric, which maps each row once and keeps sparse rows sparse.

    A distance is a function of the products x.x, x.w and w.w in the learned space.
    """

    def __init__(self, piece: Piece, prototypes: Prototypes) -> None:
        super().__init__(piece, prototypes)
        self.rows = project(piece.values, self.metric)
        self.units = project(self.weights, self.metric)
        self.cosine = piece.distance == "cosine"
        self._found: tuple[Array, Array, Array] | None = None

    def _products(self) -> tuple[Array, Array, Array]:
        """x.x, x.w and w.w, which all broadcast to [row][prototype]."""
        if self._found is None:
            squares = self.units * self.units
            of_units = squares.sum(axis=1)
            if self.piece.absent is not None:
                of_units = np.maximum(of_units - times(self.piece.absent, squares.T), 0)
            of_rows = squared_lengths(self.rows)[:, None]
            self._found = of_rows, times(self.rows, self.units.T), of_units
        return self._found

    def distances(self) -> Array:
        of_rows, of_both, of_units = self._products()
        if self.cosine:
            return 1 - of_both / np.maximum(np.sqrt(of_rows) * np.sqrt(of_units), _TINY)
        return of_units - 2 * of_both + of_rows

    def checked_distances(self) -> tuple[Array, Array]:
        distances = self.distances()
        of_rows, _, of_units = self._products()
        if self.cosine:
            sound = np.ones(len(distances), bool)
        else:
            # A distance much less than w.w is also much less than x.x, so one test will do.
            sound = distances.min(axis=1) >= _LEAST_REMAINDER * of_rows[:, 0]
        if self.piece.absent is not None:
            # The missing columns were subtracted from w.w.
            whole = (self.units * self.units).sum(axis=1)
            left = of_units if self.cosine else distances
            sound &= (left >= _LEAST_REMAINDER * whole).all(axis=1)
        return distances, sound

    def rivals(self, classes: Array) -> tuple[Array, Array]:
        if self.cosine or is_sparse(self.rows) or self.piece.absent is not None:
            return super().rivals(classes)
        chosen, squares = np.empty((2, len(classes)), np.int64), np.empty((2, len(classes)))
        kernels.nearest_rivals(self.rows, self.units, classes, self.classes, chosen, squares)
        return chosen, squares

    def slopes(self, chosen: Array, factors: Array) -> tuple[Array, Array]:
        values, absent = self.piece.values, self.piece.absent
        weights, metric = self.weights, self.metric
        by_row, by_both, by_unit = self._by_products(chosen, factors)
        sums = self._sums(values, chosen, by_both)
        masses = np.bincount(chosen.ravel(), by_unit.ravel(), len(weights))[:, None]
        if absent is not None:
            masses = masses - self._sums(absent, chosen, by_unit)
        pulls = sums + 2 * masses * weights
        if metric is None:
            return pulls, _NO_SLOPES
        by_row = 2 * by_row.sum(axis=0)
        if metric.ndim == 2:
            by_metric = times(self.rows.T * by_row, values) + times(self.units.T, pulls)
            by_metric += times(project(sums, metric).T, weights)
            return times(project(pulls, metric), metric), by_metric
        if is_sparse(values):
            terms = np.repeat(by_row, np.diff(values.indptr)) * values.data**2
            own = np.bincount(values.indices, terms, len(metric))
        else:
            own = times(by_row[None], values**2)[0]
        return pulls * metric**2, metric * (own + ((sums + pulls) * weights).sum(axis=0))

    def _by_products(self, chosen: Array, factors: Array) -> tuple[Array, Array, Array]:
        """The slope of each pair's distance by x.x, by x.w and by w.w, times its factor."""
        if not self.cosine:
            return factors, -2 * factors, factors
        of_rows, of_both, of_units = self._products()
        pairs = (np.arange(len(of_rows)), chosen)
        of_rows, of_units = of_rows.T, of_units[pairs[-of_units.ndim :]]
        lengths = np.sqrt(of_rows) * np.sqrt(of_units)
        by_both = -factors / np.where(lengths > _TINY, lengths, np.inf)
        halved = -by_both * of_both[pairs] / 2
        return halved / np.maximum(of_rows, _TINY), by_both, halved / np.maximum(of_units, _TINY)

    def _sums(self, values: Matrix, chosen: Array, factors: Array) -> Array:
        """For each prototype, the sum of its rows times their factors."""
        space = Space.plain(values.shape[1], gaps=False)
        right, wrong = (
            sum_by_unit(Rows(values, own), units.astype(np.int32), len(self.weights), space)
            for units, own in zip(chosen, factors, strict=True)
        )
        return (right + wrong)[:, :-1]


class _ByOwnProducts(Measured):
    """For local matrices and sparse rows: the fast way, for one prototype at a time."""

    def _alone(self, unit: int, rows: Array | slice) -> _ByProducts:
        assert self.metric is not None
        own = Prototypes(
            self.weights[[unit]], self.classes[[unit]], self.distance, self.metric[unit]
        )
        return _ByProducts(self.piece._replace(values=self.piece.values[rows]), own)

    def distances(self) -> Array:
        units = range(len(self.weights))
        return np.hstack([self._alone(unit, slice(None)).distances() for unit in units])

    def checked_distances(self) -> tuple[Array, Array]:
        alone = (self._alone(unit, slice(None)) for unit in range(len(self.weights)))
        distances, sound = zip(*(own.checked_distances() for own in alone), strict=True)
        return np.hstack(distances), np.all(sound, axis=0)

    def slopes(self, chosen: Array, factors: Array) -> tuple[Array, Array]:
        by_weights, by_metric = np.zeros_like(self.weights), np.zeros_like(self.metric)
        for unit in np.unique(chosen).tolist():
            sides, rows = np.nonzero(chosen == unit)
            own = np.array([factors[sides, rows], np.zeros(len(rows))])
            slopes = self._alone(unit, rows).slopes(np.zeros(own.shape, np.intp), own)
            by_weights[unit], by_metric[unit] = slopes
        return by_weights, by_metric
