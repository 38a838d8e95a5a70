"""The sample that a large table is trained on, and the way back from it to every row."""

from __future__ import annotations

from collections.abc import Callable

from competitive_cli.core.clusterer.batch import Trainer, draw_sample, in_blocks
from competitive_cli.core.clusterer.nearby import in_two_levels, shortcut_for
from competitive_cli.core.clusterer.neighbourhood import Neighbourhood
from competitive_cli.core.clusterer.subspace import hides_clusters, subspace_of
from competitive_cli.core.panels import fits_float32
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.tally import Shortcut
from competitive_cli.support.blocks import Blocks

# The means of this many rows each have about 3% more squared error than those of all the rows.
_QUICK_ROWS_PER_UNIT = 32
# A pass with fewer multiplications is over before a shortcut could be made ready.
_LEAST_WORK = 5e7
# The share of squared error that a shortcut may add to a pass, by default and under `--quick`.
LOSS, QUICK_LOSS = 0.01, 0.04


class Sample:
    """`rows` lie in `space`, which for a wide table may have fewer columns than its own."""

    def __init__(
        self,
        blocks: Blocks[Rows],
        space: Space,
        units: int,
        size_in: Callable[[Space], int],
        rng: RandomStream,
        loss: float,
    ) -> None:
        """`size_in` gives the number of rows to draw. Shortcuts may add a share `loss` to the
        squared error, so at 0 none is taken."""
        self._blocks, self._table_space, self._loss = blocks, space, loss
        self._subspace = subspace_of(blocks, space, units, loss) if loss else None
        if self._subspace:
            self._draw(blocks.derive(self._subspace.rows), self._subspace.space, size_in, rng)
        places = self.rows.values if self._subspace else None
        if places is None or not fits_float32(places) or hides_clusters(places):
            self._subspace = None
            self._draw(blocks, space, size_in, rng)
        self._nearby = shortcut_for(self.rows, self.space, units, loss)

    def _draw(
        self, blocks: Blocks[Rows], space: Space, size_in: Callable[[Space], int], rng: RandomStream
    ) -> None:
        size = size_in(space)
        self.rows, self.space = draw_sample(blocks, size, space, rng), space
        self.is_whole = size >= blocks.rows

    def run_epoch(
        self, trainer: Trainer, first: int, count: int, around: Neighbourhood | None = None
    ) -> float:
        """A pass over `count` of the rows, by a shortcut if that pays."""
        trainer.shortcut, stretch = None, slice(first, first + count)
        if self._nearby and count * len(trainer.weights) * (self.space.width + 8) > _LEAST_WORK:
            trainer.shortcut, self._nearby.stretch = self._nearby, stretch
        return trainer.run_epoch(in_blocks(self.rows[stretch], self._blocks.threads), around)

    def leave(self, trainer: Trainer, quick: bool, around: Neighbourhood | None = None) -> float:
        """The pass over every row, after which `trainer` is exact and in the table's space."""
        if self._subspace:
            winners = self._subspace.leave(trainer, self._table_space)
            trainer.shortcut = lambda units: Shortcut(winners, self._loss)
        elif quick and len(self.rows) >= _QUICK_ROWS_PER_UNIT * len(trainer.weights):
            return self.run_epoch(trainer, 0, len(self.rows), around)
        elif self._nearby:
            trainer.shortcut = lambda units: Shortcut(in_two_levels(units), self._loss)
        gain = trainer.run_epoch(self._blocks, around)
        trainer.shortcut = None
        return gain
