"""Random choices made from a bit generator's raw output, which NumPy promises to keep."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from competitive_cli import kernels
from competitive_cli.support.arrays import Array


class RandomStream:
    def __init__(self, *key: int) -> None:
        self._key = key

    @cached_property
    def _bits(self) -> np.random.PCG64:
        """Made at the first draw, so that a run without one is spared the import."""
        return np.random.PCG64(self._key)

    def branch(self, number: int) -> RandomStream:
        """An independent stream, the same whatever has been drawn from this one."""
        return RandomStream(*self._key, number + 1)

    def uniform(self, *shape: int) -> Array:
        """Numbers from 0 up to 1."""
        return (self._bits.random_raw(shape) >> np.uint64(11)) * 2.0**-53

    def shuffle(self, orders: Array) -> None:
        """Shuffle each row of an int32 matrix in place."""
        kernels.shuffle_rows(orders, self._bits.random_raw(orders.shape))

    def permutation(self, count: int) -> Array:
        order = np.arange(count, dtype=np.int32)
        self.shuffle(order[None])
        return order

    def choices(self, weights: Array, count: int) -> Array:
        """Indices drawn independently, in proportion to `weights`."""
        return _at_shares(weights, self.uniform(count))

    def even_choices(self, weights: Array, count: int, draws: int = 1) -> Array:
        """[draw][count] rising indices, each as often as its weight says, to within one."""
        return _at_shares(weights, (np.arange(count) + self.uniform(draws, 1)) / count)

    def spread(self, population: int, count: int) -> Array:
        """An index from each of `count` equal stretches, so a sorted file is sampled fairly."""
        if count >= population:
            return np.arange(population)
        bounds = np.arange(count + 1) * population // count
        return bounds[:-1] + (self.uniform(count) * np.diff(bounds)).astype(np.int64)


def _at_shares(weights: Array, shares: Array) -> Array:
    totals = np.cumsum(weights)
    return np.minimum(np.searchsorted(totals, shares * totals[-1], "right"), len(weights) - 1)
