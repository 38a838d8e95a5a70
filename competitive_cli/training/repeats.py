"""Rows that are alike: copies of one observation, or observations that agree by chance.

Copies, as from oversampling, must stay in one fold, or held-out rows would reward memorising. Rows
that agree by chance must not, since new rows will agree with them too.
"""

from __future__ import annotations

import numpy as np

from competitive_cli.core.matrices import filled, times
from competitive_cli.core.random import RandomStream
from competitive_cli.support.arrays import Array, Matrix, dense

# Chance explains them where independent columns would give a row this many twins, or where rows
# come so many times each that a new one is hardly ever unlike them all.
_CHANCE_TWINS = 0.01
_MANY_TIMES = 10
_MOST_CELLS = 2**20
_MOST_COUNTED_ROWS = 10_000


def copy_groups(values: Matrix) -> Array | None:
    """A number for each row, which its copies share; None if there are no copies."""
    groups = _patterns(values)
    distinct = groups.max() + 1
    by_chance = distinct == len(groups) or len(groups) >= _MANY_TIMES * distinct
    return None if by_chance or _agree_by_chance(values, distinct) else groups


def counted_rows(values: Matrix, weights: Array) -> tuple[Array, Array] | None:
    """For a table of frequencies: each row's number once for each observation, and their weights.

    Held out whole, such a row would take with it all that is known of its class in its cell.
    """
    if (weights % 1).any() or weights.max() == 1 or len(weights) >= _MOST_COUNTED_ROWS:
        return None
    if not _agree_by_chance(values, _patterns(values).max() + 1):
        return None
    counts = np.ceil(weights * min(1, _MOST_COUNTED_ROWS / weights.sum())).astype(int)
    numbers = np.repeat(np.arange(len(counts)), counts)
    return numbers, (weights / counts)[numbers]


def _patterns(values: Matrix) -> Array:
    """Equal rows get the same number, by a random projection."""
    direction, stand_ins = RandomStream(0).uniform(2, values.shape[1]) + 1
    keys = times(filled(values, stand_ins), direction[:, None])[:, 0]
    return np.unique(keys, return_inverse=True)[1]


def _agree_by_chance(values: Matrix, distinct: int) -> bool:
    rows, width = values.shape
    ordered = np.sort(dense(values[:: 1 + rows * width // _MOST_CELLS]), axis=0)
    ordered[np.isnan(ordered)] = np.inf
    # How many equal values come before each, in its column.
    places = np.arange(len(ordered))[:, None]
    is_first = np.vstack([np.ones(width, bool), ordered[1:] != ordered[:-1]])
    before = places - np.maximum.accumulate(places * is_first)
    agreements = (2 * before + 1).sum(axis=0) / len(ordered) ** 2
    return bool(distinct * agreements.prod() >= _CHANCE_TWINS)
