"""Batch training: each pass tallies the rows by winner, and the units move to the means."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from competitive_cli.core.clusterer.codebook import Fit
from competitive_cli.core.clusterer.neighbourhood import Neighbourhood
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.search import Search
from competitive_cli.core.tally import Shortcut, means_of, tally_block
from competitive_cli.support.arrays import Array, is_sparse
from competitive_cli.support.blocks import Blocks, block_rows
from competitive_cli.support.progress import Progress, no_progress

# A sample of this many rows holds about 30 of a cluster that is one row in a thousand.
SAMPLE_ROWS = 2**15
_OVERSHOOT = 1.7
_LEAST_GAIN_TO_OVERSHOOT = 1e-4
_MOST_SAMPLE_CELLS = 2**22


class Trainer:
    """Units on their way through batch passes, and the errors met so far."""

    def __init__(
        self, start: Array, space: Space, progress: Progress = no_progress, work: float = 1
    ) -> None:
        """`work` is the number of rows that all the passes are expected to see."""
        # Once glibc has freed a block this large it keeps smaller ones for reuse, where it would
        # hand each pass's arrays back to the system and fault them in again.
        np.empty(min(8 * start.nbytes, 30 * 2**20), np.uint8)
        self.weights = start
        self.space = space
        self.masses = np.ones(len(start))  # what each unit won in the last winner-only pass
        self.shortcut: Callable[[Array], Shortcut] | None = None  # given a pass's units
        self.history: list[tuple[int, float]] = []
        self._progress = progress
        self._work = work
        self._seen = 0

    @property
    def fit(self) -> Fit:
        return Fit(self.weights, self.history)

    def run_epoch(self, blocks: Blocks[Rows], around: Neighbourhood | None = None) -> float:
        """One pass. Returns the share of the squared error that the winners' moves took away."""
        shortcut = self.shortcut(self.weights) if self.shortcut else None
        tally = blocks.total(
            partial(tally_block, Search(self.weights, self.space), shortcut),
            lambda rows: self._progress(min(1, (self._seen + rows) / self._work)),
        )
        self._seen += blocks.rows
        self.history.append((len(self.history), float(tally.distance / (tally.weight or 1))))
        before = self.weights
        if around:
            self.weights = means_of(around.smooth(tally.sums), before)
            return 1.0
        self.weights = means_of(tally.sums, before)
        masses = self.masses = tally.sums[:, -1]
        moves = ((self.weights - before) ** 2).sum(axis=1)
        if self.space.distance.is_euclidean:
            error = float(tally.square / (tally.weight or 1))
        else:
            # The error is in other units, so the moves are set against the units' spread.
            error = float(before.var(axis=0).sum())
        gain = float((moves * masses).sum() / (masses.sum() or 1))
        return gain / error if error else float(gain > 0)

    def settle(self, blocks: Blocks[Rows], most_epochs: int, tolerance: float) -> None:
        """Winner-only passes, until one gains no more than `tolerance` of the error."""
        for left in reversed(range(most_epochs)):
            before = self.weights
            gain = self.run_epoch(blocks)
            if gain <= tolerance:
                break
            # Means creep the same way for many passes, so overshooting them saves about half.
            if left and gain > _LEAST_GAIN_TO_OVERSHOOT:
                self.weights = before + _OVERSHOOT * (self.weights - before)


def in_blocks(rows: Rows, threads: int = 1) -> Blocks[Rows]:
    """Rows in memory, cut finer than a table so that a small sample still uses every core."""
    size = block_rows(rows.values.shape[1], is_sparse(rows.values))
    pieces = 2 * -(-len(rows) // (2 * size)) if len(rows) > size // 4 else 1
    return Blocks.cut(rows, [len(rows)], -(-len(rows) // pieces), threads)


def sample_size(wanted: int, least: int, stored_per_row: float) -> int:
    """`wanted` rows, or as many as make a sample of bounded size, but at least `least`."""
    return max(least, min(wanted, int(_MOST_SAMPLE_CELLS / max(1, stored_per_row))))


def geometric(first: float, last: float, count: int) -> list[float]:
    return (first * (last / first) ** (np.arange(count) / max(1, count - 1))).tolist()


def draw_sample(blocks: Blocks[Rows], count: int, space: Space, rng: RandomStream) -> Rows:
    """Up to `count` informative rows from all over the table, in random order."""
    while True:
        sample = Rows.join(blocks.take(rng.spread(blocks.rows, count))).informative(space)
        if len(sample) or count >= blocks.rows:
            return sample[rng.permutation(len(sample))]
        count *= 16
