"""Training a wide table on a few axes that lie in the span of its rows."""

from __future__ import annotations

import math
from functools import partial

import numpy as np

from competitive_cli.core.clusterer.batch import Trainer, draw_sample
from competitive_cli.core.clusterer.nearby import in_two_levels
from competitive_cli.core.matrices import times
from competitive_cli.core.panels import Axes, fits_float32
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.search import Search, scale_for
from competitive_cli.core.tally import Winners
from competitive_cli.kernels.constants import PANEL
from competitive_cli.support.arrays import Array, is_sparse
from competitive_cli.support.blocks import Blocks

# Fewer axes must save this many times their share of the work, to pay for finding them.
_LEAST_SAVING = 3
_PROBE_ROWS = 512
# An axis shorter than this share of the longest is rounding.
_LEAST_LENGTH = 1e-6
# Of the twentieth of the rows that are furthest from the axes, a smooth tail spans less than the
# first ratio, and has no gap of the second. A few stray rows are no cluster.
_LONGEST_TAIL, _WIDEST_GAP, _STRAY_ROWS = 1.7, 1.1, 3


def hides_clusters(places: Array) -> bool:
    """Whether some projected rows lie far off the axes, where rare clusters would look alike."""
    rests = np.sort(places[:, -1])[len(places) * 19 // 20 : -_STRAY_ROWS]
    # Where the axes span every row, the rests are rounding.
    tail = np.maximum(rests, 1e-2 * np.abs(places[:_PROBE_ROWS]).max())
    return bool(
        (tail > _LONGEST_TAIL * tail[:1]).any() or (tail[1:] > _WIDEST_GAP * tail[:-1]).any()
    )


class Subspace:
    """A row's place is its score on each axis, and then its distance from them all.

    That distance sets apart a rare cluster that lies off the axes.
    """

    def __init__(self, origin: Array, scale: float, axes: Array, probe: Array) -> None:
        """`axes` are orthonormal, [axis][column], and `probe` is a few of the rows."""
        self._axes = axes
        self._scorer = Axes(origin, scale, np.vstack([axes, np.zeros(len(origin))]))
        places = self.project(probe)
        self.space = Space.plain(places.shape[1], gaps=False)
        self._rest = float(places[:, -1].mean(dtype=float))

    def project(self, values: Array) -> Array:
        return self._scorer.scores(values, with_rest=True)

    def rows(self, rows: Rows) -> Rows:
        return Rows(self.project(rows.values), rows.weights)

    def leave(self, trainer: Trainer, space: Space) -> Winners:
        """Take `trainer` back to the table's columns, and give a search for its next pass."""
        origin, scale = self._scorer.origin, self._scorer.scale
        winners = partial(_projected, self._scorer, in_two_levels(trainer.weights))
        trainer.weights = origin + times(trainer.weights[:, : len(self._axes)] / scale, self._axes)
        trainer.history = [
            (epoch, math.hypot(error, self._rest) / scale) for epoch, error in trainer.history
        ]
        trainer.space = space
        return winners


def _projected(scorer: Axes, winners: Winners, rows: Array, first_row: int) -> Array:
    return winners(scorer.scores(rows, with_rest=True), first_row)


def subspace_of(blocks: Blocks[Rows], space: Space, units: int, loss: float) -> Subspace | None:
    """The span of a table of few rows, or else its principal axes if the winners that
    they pick add no more than a share `loss` to the squared error."""
    if not space.is_plain or space.width < _LEAST_SAVING * PANEL:
        return None
    probe = draw_sample(blocks, _PROBE_ROWS, space, RandomStream(0)).values
    if is_sparse(probe) or len(probe) < 2 or not fits_float32(probe):
        return None
    origin = probe.mean(axis=0, dtype=float)
    scale = scale_for(moved := probe - origin)
    moved *= scale
    if blocks.rows <= min(_PROBE_ROWS, space.width // _LEAST_SAVING):
        return Subspace(origin, scale, orthonormal_span(moved), probe)
    # One step of orthogonal iteration from random rows. Other rows then judge the axes.
    seen, unseen = np.array_split(probe, 2)
    scores = Axes(origin, scale, moved[: PANEL - 1]).scores(seen)
    axes = orthonormal_span(times(orthonormal_span(scores.T.astype(float)), moved[: len(seen)]))
    subspace, stand_ins = Subspace(origin, scale, axes, unseen), seen[:units].astype(float)
    search = Search(subspace.project(stand_ins).astype(float), subspace.space)
    found = ((unseen - stand_ins[search.winners(subspace.project(unseen))]) * scale) ** 2
    least = (Search(stand_ins, space).nearest(unseen)[1] * scale) ** 2
    return subspace if found.sum() <= (1 + loss) * least.sum() else None


def orthonormal_span(vectors: Array) -> Array:
    """Gram and Schmidt, worked on the vectors' products, so that their length costs little."""
    if not len(vectors):
        return vectors
    gram, mixes = times(vectors, vectors.T), np.eye(len(vectors))
    least, kept = _LEAST_LENGTH**2 * gram.diagonal().max(), []
    for at in range(len(vectors)):
        if gram[at, at] > least:
            shares = gram[at + 1 :, at, None] / gram[at, at]
            gram[at + 1 :] -= shares * gram[at]
            mixes[at + 1 :] -= shares * mixes[at]
            kept.append(mixes[at] / np.sqrt(gram[at, at]))
    return times(np.array(kept).reshape(-1, len(vectors)), vectors)
