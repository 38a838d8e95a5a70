"""How strongly a column of labels goes with any other column, by Cramér's V."""

from __future__ import annotations

import numpy as np

from competitive_cli.support.arrays import Array

# Chance explains this many standard deviations of chi-squared, even in the best of many pairs.
_CHANCE_DEVIATIONS = 3


def quartile_codes(numbers: Array) -> Array:
    """For [row][column] numbers, the quarter of its column that each is in; -1 for a gap."""
    ranks = np.outer([1, 2, 3], (numbers == numbers).sum(axis=0)) // 4
    bounds = np.take_along_axis(np.sort(numbers, axis=0), ranks, axis=0)
    return np.where(numbers == numbers, (numbers > bounds[:, None]).sum(axis=0), -1)


def strongest_association(codes: Array, others: Array) -> float:
    """From 0 to 1, between one column of codes and the best of [row][column] others.

    Codes count from 0, and -1 is a gap.
    """
    if not others.size:
        return 0.0
    # Gaps are counted in a first line and column of each pair's table, and dropped.
    starts = np.append(0, np.cumsum(others.max(axis=0) + 2))
    cells = (codes[:, None] + 1) * starts[-1] + starts[:-1] + others + 1
    counts = np.bincount(cells.ravel(), minlength=(codes.max() + 2) * starts[-1])
    counts = counts.reshape(-1, starts[-1])[1:]
    counts[:, starts[:-1]] = 0
    by_code, by_other = np.add.reduceat(counts, starts[:-1], axis=1), counts.sum(axis=0)
    products = np.repeat(by_code, np.diff(starts), axis=1) * by_other
    squares = np.add.reduceat((counts * counts / products.clip(1)).sum(axis=0), starts[:-1])
    sides = ((by_code > 0).sum(axis=0) - 1).clip(0)
    other_sides = (np.add.reduceat((by_other > 0).astype(int), starts[:-1]) - 1).clip(0)
    freedom = sides * other_sides
    chance = (freedom + _CHANCE_DEVIATIONS * np.sqrt(2 * freedom)) / by_code.sum(axis=0).clip(1)
    beyond = (squares - 1 - chance) / np.minimum(sides, other_sides).clip(1)
    return float(np.sqrt(beyond[freedom > 0].max(initial=0)))
