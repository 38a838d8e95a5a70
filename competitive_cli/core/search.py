"""The nearest units to each row."""

from __future__ import annotations

import math
from functools import cached_property
from typing import Any

import numpy as np

from competitive_cli import kernels
from competitive_cli.core.rows import Space
from competitive_cli.kernels.constants import LANES, TILE_UNITS
from competitive_cli.support.arrays import Array, Matrix, dense, is_sparse, sparse_parts

_NO_DISTANCES = np.empty((0, 0))
# Ctrl-C is answered only between calls of a kernel, so a long search is cut into several.
_MOST_WORK_AT_ONCE = 2**31
_FEWEST_ROWS = 64
_MOST_DISTANCES_AT_ONCE = 2**18


def grouped(weights: Array, padding: float = 0.0, lanes: int = LANES, kind: type = float) -> Array:
    """[unit][column] as the kernels' [group][column][lane], starting on a cache line.

    A group is `lanes` units that one vector instruction works on, and a lane is one of them.
    """
    units, width = weights.shape
    whole, left = divmod(units, lanes)
    size = (whole + (left > 0)) * width * lanes
    room = np.empty(size + 16, kind)
    start = -room.ctypes.data % 64 // room.itemsize
    groups = room[start : start + size].reshape(whole + (left > 0), width, lanes)
    groups[:whole] = weights[: whole * lanes].reshape(whole, lanes, width).transpose(0, 2, 1)
    if left:
        groups[whole, :, :left] = weights[whole * lanes :].T
        groups[whole, :, left:] = padding
    return groups


def ungrouped(groups: Array, units: int) -> Array:
    return groups.transpose(0, 2, 1).reshape(-1, groups.shape[1])[:units].copy()


def scale_for(moved: Array) -> float:
    """The power of two that brings the largest of these numbers to about 1."""
    return float(2.0 ** -max(-900, math.frexp(max(moved.max(), -moved.min()))[1]))


class Search:
    """Units in the layout that the kernels search. Of equally near units the first wins."""

    def __init__(self, weights: Array, space: Space) -> None:
        self.weights = weights
        self.space = space
        self._distance_code = space.distance.code
        self._groups = grouped(weights)

    def __reduce__(self) -> tuple[Any, ...]:
        return Search, (self.weights, self.space)

    def winners(self, rows: Matrix) -> Array:
        """Each row's nearest unit; -1 for a row with nothing known."""
        return self._find(rows, 1, _NO_DISTANCES)[0]

    def nearest(self, rows: Matrix, count: int = 1) -> tuple[Array, Array]:
        """The `count` nearest units and their distances, each [rank][row]."""
        distances = np.empty((min(count, len(self.weights)), rows.shape[0]))
        if count > 2:
            return self._find_many(rows, distances), distances
        if count == 1 and self.space.is_plain and not is_sparse(rows):
            winners = self._find(rows, 1, _NO_DISTANCES)
            units = np.ascontiguousarray(self.weights, float)
            kernels.winner_distances(rows, units, winners[0], distances[0])
            # New rows may have gaps that those of training had not.
            if not np.isnan(distances).any():
                return winners, distances
        return self._find(rows, len(distances), distances), distances

    def distances(self, rows: Matrix) -> Array:
        """[row][unit], for when there are few of one or the other."""
        if is_sparse(rows):
            alone = [Search(unit[None], self.space) for unit in self.weights]
            return np.column_stack([search.nearest(rows)[1][0] for search in alone])
        found = np.empty((rows.shape[0], len(self._groups) * LANES))
        kernels.all_distances(
            dense(rows), self._groups, self._distance_code, self.space.shares, found
        )
        return found[:, : len(self.weights)]

    def _find(self, rows: Matrix, count: int, distances: Array) -> Array:
        if rows.size * len(self.weights) <= _MOST_WORK_AT_ONCE or rows.shape[0] < 2 * _FEWEST_ROWS:
            return self._find_at_once(rows, count, distances)
        half, found = rows.shape[0] // (2 * _FEWEST_ROWS) * _FEWEST_ROWS, []
        for part in slice(half), slice(half, None):
            contiguous = distances[:, part].copy()
            found.append(self._find(rows[part], count, contiguous))
            distances[:, part] = contiguous
        return np.hstack(found)

    def _find_at_once(self, rows: Matrix, count: int, distances: Array) -> Array:
        found = np.empty((count, rows.shape[0]), np.int32)
        units = (self._groups, len(self.weights), self._distance_code, self.space.shares)
        if is_sparse(rows):
            kernels.nearest_sparse(*sparse_parts(rows), *units, self._at_zero, found, distances)
        else:
            kernels.nearest_dense(rows, *units, *self._screen, found, distances)
        return found

    def _find_many(self, rows: Matrix, distances: Array) -> Array:
        """The kernels rank only two units, so more are picked from all the distances."""
        found = np.empty(distances.shape, np.intp)
        step = max(1, _MOST_DISTANCES_AT_ONCE // len(self.weights))
        for start in range(0, rows.shape[0], step):
            part = slice(start, start + step)
            remaining = np.ascontiguousarray(self.distances(rows[part]))
            for rank in range(len(found)):
                found[rank, part] = remaining.argmin(axis=1)
                least = np.arange(len(remaining)), found[rank, part]
                distances[rank, part], remaining[least] = remaining[least], np.inf
        return found

    @cached_property
    def _at_zero(self) -> Array:
        """Each unit's total for a row of zeros, from which a sparse row's is reckoned."""
        totals = np.zeros(len(self._groups) * LANES)
        kernels.totals_at_zero(self._groups, self._distance_code, totals)
        return totals

    @cached_property
    def _screen(self) -> tuple[Array, float, Array, float]:
        """For the float32 search of kernels/screen.py, which rules out most units first: the
        units' middle, scale, factors and greatest squared length."""
        units, width = self.weights.shape
        if self.space.distance.is_angular:
            middle = np.zeros(width)
            lengths = np.sqrt(np.einsum("ij,ij->i", self.weights, self.weights))
            moved, scale = self.weights / -np.where(lengths > 0, lengths, 1)[:, None], 1.0
        else:
            middle = self.weights.sum(axis=0) / units
            moved = self.weights - middle
            scale = scale_for(moved)
            moved *= scale
        factors = np.empty((-(-units // TILE_UNITS), 1 + 2 * width, TILE_UNITS), np.float32)
        return middle, scale, factors, kernels.screen_factors(moved, self._distance_code, factors)
