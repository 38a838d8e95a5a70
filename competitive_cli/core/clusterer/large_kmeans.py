"""K-means on a large table: a careful start, passes over a sample, and a few over every row."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from competitive_cli.core.clusterer.batch import (
    SAMPLE_ROWS,
    Trainer,
    draw_sample,
    geometric,
    sample_size,
)
from competitive_cli.core.clusterer.codebook import Fit
from competitive_cli.core.clusterer.kmeans import (
    MOST_SMALL_ROWS,
    SMALL_RESTARTS_WORK,
    WIDE_RESTARTS,
    BatchNetwork,
    Starts,
)
from competitive_cli.core.clusterer.relocation import refilled
from competitive_cli.core.clusterer.sampling import LOSS, QUICK_LOSS, Sample
from competitive_cli.core.clusterer.seeding import best_start
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.search import Search
from competitive_cli.support.arrays import Array
from competitive_cli.support.blocks import Blocks
from competitive_cli.support.progress import Progress, no_progress, part_of


class _Effort(NamedTuple):
    """Rows are counted for each unit."""

    sample_rows: int
    coreset_rows: int
    first_pass_rows: int
    last_pass_rows: int
    passes: int
    loss: float


_USUAL = _Effort(512, 32, 32, 256, 20, LOSS)
_QUICK = _Effort(48, 16, 24, 48, 4, QUICK_LOSS)
# A pass or a coreset has at least so many rows: fewer would save no time.
_FEWEST_ROWS = 2000
# Up to so many, one misplaced unit costs over 1% of the error, so one start is never enough.
_MOST_FEW_UNITS = 16
_RESTART_OVERHEAD = 3e6  # in multiplications
_MOMENTUM, _DAMPING, _LEAST_MOMENTUM = 0.9, 10, -0.5
# A first pass over every row that gains this share of the error shows that the sample was too
# small. Exact passes follow, until one gains less than the tolerance.
_LEAST_FIRST_GAIN = 4e-3
_TOLERANCE = 1.5e-4
# Of the rows, by Kish's formula on their errors. Normal noise on one column gives a third.
_LEAST_EFFECTIVE_SHARE = 0.2
_MOST_PASSES = 30
_MOST_VISITS_PER_UNIT = 5000


def default_restarts(rows: int, units: int, space: Space, quick: bool) -> int:
    """As many as take a moment, or little beside a pass over the table."""
    if quick:
        return 1
    work = (units + 20) * (min(rows, space.stored_per_row) + 8)
    small = rows <= MOST_SMALL_ROWS
    budget = SMALL_RESTARTS_WORK if small else _RESTART_OVERHEAD + rows * work / 50
    coreset_rows = min(rows, max(_FEWEST_ROWS, _USUAL.coreset_rows * units))
    restarts = min(10, round(budget / (_RESTART_OVERHEAD + work * coreset_rows)))
    restarts = max(3 if units <= _MOST_FEW_UNITS else 1, restarts)
    return restarts if rows > space.width else WIDE_RESTARTS * restarts


def train_large_network(
    blocks: Blocks[Rows],
    space: Space,
    parameters: BatchNetwork,
    rng: RandomStream,
    progress: Progress,
) -> Fit:
    units, epochs, quick = parameters.clusters, parameters.passes, parameters.quick
    effort = _QUICK if quick else _USUAL
    coreset_rows = max(_FEWEST_ROWS, effort.coreset_rows * units)

    def size_in(inner: Space) -> int:
        wanted = max(SAMPLE_ROWS, effort.sample_rows * units)
        return sample_size(wanted, max(_FEWEST_ROWS, 10 * units), inner.stored_per_row)

    sample = Sample(blocks, space, units, size_in, rng, effort.loss)
    starts = Starts(parameters.init, units, parameters.restarts)
    part = part_of(progress, 0, 0.3)
    start = best_start(sample.rows, sample.space, starts, coreset_rows, rng, blocks.threads, part)
    if not quick and _few_rows_decide(start, sample):
        # A coreset or a stretch would often lack them, so every step sees the whole sample.
        effort = effort._replace(first_pass_rows=blocks.rows, last_pass_rows=blocks.rows)
        size = len(sample.rows)
        start = best_start(
            sample.rows, sample.space, starts, size, rng, blocks.threads, no_progress
        )
    first = max(_FEWEST_ROWS, effort.first_pass_rows * units)
    last = max(4 * _FEWEST_ROWS, effort.last_pass_rows * units)
    # Few units come to rest sooner.
    passes = min(effort.passes, 5 + units // 2)
    sizes = [min(len(sample.rows), round(size)) for size in geometric(first, last, passes)]
    work = sum(sizes) + max(1, epochs) * blocks.rows
    trainer = Trainer(start, sample.space, part_of(progress, 0.3, 1), work)
    _descend(trainer, sample, sizes)
    gain = sample.leave(trainer, quick)
    for _ in range(epochs - 1):
        trainer.run_epoch(blocks)
    if not (quick or epochs) and (gain > _LEAST_FIRST_GAIN or sample.is_whole):
        passes = math.ceil(_MOST_VISITS_PER_UNIT * units / blocks.rows)
        # On fewer axes the sample was larger, and its passes have done most of the work.
        tolerance = _TOLERANCE * (1 if sample.space is space else 10)
        _refill(trainer, blocks, rng)
        trainer.settle(blocks, min(_MOST_PASSES, passes), tolerance)
    _refill(trainer, blocks, rng)
    return trainer.fit


def _few_rows_decide(weights: Array, sample: Sample) -> bool:
    """Whether a few rows hold most of the error, as under heavy tails or skewed weights."""
    rows = sample.rows[:_FEWEST_ROWS]
    distances = Search(weights, sample.space).nearest(rows.values)[1][0]
    errors = np.square(distances / (distances.max() or 1)) * rows.masses / rows.masses.max()
    return bool(errors.sum() ** 2 < _LEAST_EFFECTIVE_SHARE * len(errors) * np.square(errors).sum())


def _refill(trainer: Trainer, blocks: Blocks[Rows], rng: RandomStream) -> None:
    """Put to use any unit that won nothing in the last pass."""
    if len(empty := np.flatnonzero(trainer.masses == 0)):
        size = sample_size(SAMPLE_ROWS, len(empty), trainer.space.stored_per_row)
        rows = draw_sample(blocks, size, trainer.space, rng)
        trainer.weights = refilled(trainer.weights, empty, rows, trainer.space)


def _descend(trainer: Trainer, sample: Sample, sizes: list[int]) -> None:
    """Passes with momentum over one stretch of the sample after another.

    On the same few rows, units soon stall in a minimum that only those rows have.
    """
    first, last_means = 0, trainer.weights
    gap = np.square(Search(last_means, sample.space).nearest(last_means, 2)[1][-1]).mean() or 1
    for size in sizes:
        first = first if first + size <= len(sample.rows) else 0
        sample.run_epoch(trainer, first, size)
        first, means = first + size, trainer.weights
        # The mean of n rows is off by chance, by 1/n of their squared error. Where that is much
        # beside the gaps between units, as in many dimensions, moves are damped and not followed.
        counts = trainer.masses * (size / trainer.masses.sum())
        chance = trainer.history[-1][1] ** 2 / (gap * np.maximum(counts, 1))
        momentum = np.maximum(_MOMENTUM - _DAMPING * chance, _LEAST_MOMENTUM) * (counts > 0)
        trainer.weights = means + momentum[:, None] * (means - last_means)
        last_means = means
    trainer.weights = last_means
