"""Searching less: winners that are nearly always the nearest units, for the passes of training."""

from __future__ import annotations

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from competitive_cli import kernels
from competitive_cli.core.panels import nearest_few
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.search import scale_for
from competitive_cli.core.tally import Shortcut, Winners, means_of, sum_by_unit
from competitive_cli.kernels.constants import PANEL
from competitive_cli.support.arrays import Array, is_sparse

# With fewer units, a search of them all is as fast.
FEWEST_UNITS = 4 * PANEL
_PIVOTS_PER_UNIT = 6
# With fewer rows in a pass, it costs more to lay out each unit's neighbours than they save.
_FEWEST_ROWS_PER_UNIT = 16


class Lists(NamedTuple):
    """List n is `members[starts[n] : starts[n + 1]]`."""

    starts: Array
    members: Array

    @classmethod
    def of_rows(cls, members: Array) -> Lists:
        starts = np.arange(len(members) + 1, dtype=np.int32) * np.int32(members.shape[1])
        return cls(starts, members.astype(np.int32).ravel())

    @classmethod
    def by_key(cls, keys: Array) -> Lists:
        """For each key in [member][key] that occurs, the members that have it."""
        sizes = np.bincount(keys.ravel())
        starts = np.concatenate([[0], sizes[sizes > 0].cumsum()])
        members = np.argsort(keys, axis=None, kind="stable") // (keys.size // len(keys))
        return cls(starts.astype(np.int32), members.astype(np.int32))

    def nearest(self, rows: Array, chosen: Array, units: Array, scale: float) -> Array:
        """Each row's nearest unit on its `chosen` list."""
        winners = np.empty(len(rows), np.int32)
        kernels.nearest_listed(rows, chosen, *self, units, scale, winners)
        return winners


def nearest_of_all(units: Array, scale: float, rows: Array, first_row: int = 0) -> Array:
    everyone = Lists.of_rows(np.arange(len(units))[None])
    return everyone.nearest(rows, np.zeros(len(rows), np.int32), units, scale)


def in_two_levels(units: Array) -> Winners:
    """A row goes to the nearest of about √k pivots, and then to a unit listed under that."""
    scale = scale_for(np.ptp(units, axis=0))
    if len(units) < FEWEST_UNITS:
        return partial(nearest_of_all, units, scale)
    count = PANEL * math.ceil(1.5 * math.sqrt(len(units)) / PANEL - 0.25)
    pivots, space = units[RandomStream(0).spread(len(units), count)], Space.plain(units.shape[1])
    sums = sum_by_unit(
        Rows(units), nearest_of_all(pivots, scale, units), count, space._replace(gaps=False)
    )
    pivots = means_of(sums, pivots)
    keys = nearest_few(units, pivots, _PIVOTS_PER_UNIT)
    return partial(_under_pivots, units, scale, pivots[np.unique(keys)], Lists.by_key(keys))


def _under_pivots(
    units: Array, scale: float, pivots: Array, lists: Lists, rows: Array, first_row: int = 0
) -> Array:
    return lists.nearest(rows, nearest_of_all(pivots, scale, rows), units, scale)


def shortcut_for(sample: Rows, space: Space, units: int, loss: float) -> NearLastWinners | None:
    """For passes over `sample`, if it allows a shortcut."""
    if not loss or units < FEWEST_UNITS or is_sparse(sample.values) or not space.is_plain:
        return None
    return NearLastWinners(len(sample), loss)


class NearLastWinners:
    """Shortcuts for passes over stretches of one sample, which remember its rows' winners."""

    def __init__(self, rows: int, loss: float) -> None:
        self.stretch = slice(None)  # of the next pass
        self._last = np.full(rows, -1, np.int32)
        self._loss = loss
        self._passes = 0

    def __call__(self, units: Array) -> Shortcut:
        last, neighbours = self._last[self.stretch], None
        if len(last) >= _FEWEST_ROWS_PER_UNIT * len(units):
            # Units move less and less, so their neighbours are found ever more seldom.
            if self._passes in (0, 4, 16):
                self._neighbours = Lists.of_rows(nearest_few(units, units, PANEL))
            self._passes += 1
            neighbours = self._neighbours
        anew = in_two_levels(units) if not neighbours or last.min() < 0 else None
        scale = scale_for(np.ptp(units, axis=0))

        def winners(rows: Array, first_row: int) -> Array:
            found = last[first_row : first_row + len(rows)]
            if anew:
                lost = found < 0 if neighbours else slice(None)
                found[lost] = anew(rows[lost], 0)
            if neighbours:
                found[:] = neighbours.nearest(rows, found, units, scale)
            return found

        return Shortcut(winners, self._loss)
