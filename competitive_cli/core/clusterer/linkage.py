"""Agglomeration: joining the two closest groups until one is left, and cutting that tree."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from competitive_cli.support.arrays import Array

# How close one group is to others, from the sum of the pairs between them, and from each side's
# size and the sum of the pairs within it.
Closeness = Callable[[Array, tuple[Array, Array], tuple[Array, Array]], Array]


def average_linkage(between: Array, one: tuple[Array, ...], others: tuple[Array, ...]) -> Array:
    """For pairs that are likenesses, or distances with their sign changed."""
    return between / (one[0] * others[0])


def geometric_linkage(between: Array, one: tuple[Array, ...], others: tuple[Array, ...]) -> Array:
    """Large groups join sooner than under the average, so that small ones can stay apart."""
    return between / np.sqrt(one[0] * others[0])


def ward_linkage(between: Array, one: tuple[Array, ...], others: tuple[Array, ...]) -> Array:
    """Minus the rise in the squared error, for pairs that are squared distances times weights."""
    (size, within), (sizes, withins) = one, others
    return (within * sizes / size / 2 + withins * size / sizes / 2 - between) / (size + sizes)


def agglomerate(pairs: Array, sizes: Array, closeness: Closeness) -> Array:
    """[step][2]: the group that stays and the one that joins it, each named by a member."""
    pairs, sizes, within = pairs.copy(), sizes.copy(), np.zeros(len(sizes))
    close = closeness(pairs, (sizes[:, None], within[:, None]), (sizes, within))
    np.fill_diagonal(close, -np.inf)
    partners, best = close.argmax(axis=1), close.max(axis=1)
    gone = np.zeros(len(sizes))
    steps = np.empty((len(sizes) - 1, 2), np.intp)
    for step in steps:
        stays = best.argmax()
        step[:] = _, joins = stays, partners[stays]
        within[stays] += within[joins] + 2 * pairs[stays, joins]
        sizes[stays] += sizes[joins]
        pairs[:, stays] = pairs[stays] = pairs[stays] + pairs[joins]
        gone[joins] = close[:, joins] = best[joins] = -np.inf
        line = closeness(pairs[stays], (sizes[stays], within[stays]), (sizes, within)) + gone
        line[stays] = -np.inf
        close[:, stays] = close[stays] = line
        # A group that has come closer to the new one is found from the new one's side.
        partners[joins] = -1
        stale = np.flatnonzero((partners == stays) | (partners == joins))
        partners[stale] = close[stale].argmax(axis=1)
        best[stale] = close[stale, partners[stale]]
    return steps


def cut_tree(steps: Array, count: int) -> Array:
    """Each member's group, from 0, when `count` groups are left."""
    roots = np.arange(len(steps) + 1)
    stays, joins = steps[: len(roots) - count].T
    roots[joins] = stays
    while (roots[roots] != roots).any():
        roots = roots[roots]
    return np.cumsum(roots == np.arange(len(roots)))[roots] - 1
