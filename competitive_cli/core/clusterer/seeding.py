"""A start for k-means on a large table: k-means++ in two levels."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from competitive_cli import kernels
from competitive_cli.core.clusterer.batch import Trainer
from competitive_cli.core.clusterer.kmeans import Starts, best_means, best_of, coreset, relocated
from competitive_cli.core.clusterer.nearby import FEWEST_UNITS, Lists, nearest_of_all, shortcut_for
from competitive_cli.core.clusterer.relocation import has_distant_rows, merged_down
from competitive_cli.core.clusterer.sampling import QUICK_LOSS
from competitive_cli.core.matrices import filled, unit_rows
from competitive_cli.core.panels import fits_float32
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.search import Search, scale_for
from competitive_cli.core.tally import column_means
from competitive_cli.kernels.constants import PANEL_ROWS
from competitive_cli.support.arrays import Array, is_sparse
from competitive_cli.support.blocks import Blocks
from competitive_cli.support.progress import Progress

_START_PASSES = 3
_ROUGH_UNITS = 16
_PROBE_ROWS, _LEAST_GAP = 64, 1e-5
# The share of further seeds, beyond the root of their number.
_SPARE_SEEDS = 0.15


def best_start(
    rows: Rows,
    space: Space,
    starts: Starts,
    size: int,
    rng: RandomStream,
    threads: int,
    progress: Progress,
) -> Array:
    """Units that are nearly at rest on a coreset of `size` of the shuffled `rows`."""
    summary = coreset(rows, space, min(starts.units, _ROUGH_UNITS), size, rng)
    if starts.init != "kmeans++" or is_sparse(rows.values) or not _suits_float32(summary.values):
        start = best_means(summary, space, starts, rng, 1e-3, threads, progress)
    else:
        run = _seeded_runs(summary, space, starts, rng)
        start = best_of(run, starts.restarts, summary, space, threads, progress)
        # So many seeds are draws enough to be sure of a rare cluster.
        if starts.units >= FEWEST_UNITS or not has_distant_rows(start, rows, space):
            return start
    return relocated(start, rows, space, rng)


def _suits_float32(values: Array) -> bool:
    """Seeds are drawn in float32, which blurs groups that are tiny beside the gaps between them."""
    if not fits_float32(values):
        return False
    probe = np.nan_to_num(values[:: 1 + len(values) // _PROBE_ROWS].astype(float))
    apart = Search(probe, Space.plain(probe.shape[1], gaps=False)).nearest(probe, 2)[1][-1]
    apart = np.sort(apart[apart > 0])
    return not len(apart) or bool(apart[len(apart) // 2] > _LEAST_GAP * np.ptp(probe, axis=0).max())


def _seeded_runs(
    summary: Rows, space: Space, starts: Starts, rng: RandomStream
) -> Callable[[int], Array]:
    """Each restart draws too many seeds, and merges those that turn out to be needed least."""
    blocks = Blocks.cut(summary, [len(summary)], len(summary))
    values = filled(summary.values, column_means(summary, space)) if space.gaps else summary.values
    guide = Rows(unit_rows(values) if space.distance.is_angular else values, summary.weights)
    spare = math.ceil(_SPARE_SEEDS * starts.units + math.sqrt(starts.units))

    def settled(start: Array) -> Trainer:
        trainer = Trainer(start, space)
        trainer.shortcut = shortcut_for(summary, space, len(start), QUICK_LOSS)
        trainer.settle(blocks, _START_PASSES, 1e-3)
        return trainer

    def run(restart: int) -> Array:
        seeds = seed_rows(guide, starts.units + spare, rng.branch(restart))
        crowd = settled(values[seeds].astype(float))
        start = merged_down(crowd.weights, crowd.masses, starts.units, space)
        return settled(start).weights if starts.restarts > 1 else start

    return run


def seed_rows(rows: Rows, count: int, rng: RandomStream) -> Array:
    """The numbers of `count` rows, by greedy k-means++. `rows` are dense, whole and shuffled.

    Many seeds are drawn within about √count groups, so that each looks at one group's rows alone.
    """
    points = rows.values.astype(float, copy=False)
    scale = scale_for(np.ptp(points, axis=0))
    groups = np.zeros(len(rows), np.int32)
    if count >= FEWEST_UNITS:
        pivots = seed_rows(
            rows[: len(rows) // 4 + 1], min(math.isqrt(count), FEWEST_UNITS - 1), rng
        )
        groups = nearest_of_all(points[pivots], scale, points)
    seeds, masses = np.empty(count, np.int32), rows.masses / rows.masses.max()
    randoms = rng.uniform(count, PANEL_ROWS)
    kernels.seed_groups(points, masses, *Lists.by_key(groups), scale, randoms, seeds)
    return seeds
