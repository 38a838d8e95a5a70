"""`--stability`: how well each cluster survives training on resampled rows."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from competitive_cli.core.clusterer.batch import SAMPLE_ROWS, in_blocks
from competitive_cli.core.clusterer.codebook import Codebook
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.search import Search
from competitive_cli.support.arrays import Array
from competitive_cli.support.blocks import Blocks
from competitive_cli.support.progress import Progress
from competitive_cli.support.threads import in_order
from competitive_cli.training.grouping import fixed_sample

Refit = Callable[[Blocks[Rows], RandomStream], Codebook]


def stability(
    codebook: Codebook,
    blocks: Blocks[Rows],
    space: Space,
    refit: Refit,
    resamples: int,
    rng: RandomStream,
    progress: Progress,
) -> Array:
    """Each cluster's mean Jaccard overlap with its best match; 0 for an empty one."""
    sample = fixed_sample(blocks, space, SAMPLE_ROWS)

    def clusters_by(trained: Codebook) -> Array:
        return trained.clusters_of(Search(trained.weights, space).winners(sample.values))

    def overlaps(resample: int) -> Array:
        stream = rng.branch(resample)
        drawn = np.sort(stream.choices(np.ones(len(sample)), len(sample)))
        others = clusters_by(refit(in_blocks(sample[drawn]), stream))
        return best_overlaps(clusters, others, sample.masses, len(codebook.centres))

    clusters, total = clusters_by(codebook), np.zeros(len(codebook.centres))
    for done, found in enumerate(in_order(overlaps, range(resamples), blocks.threads), 1):
        total += found
        progress(done / resamples)
    return total / resamples


def best_overlaps(clusters: Array, others: Array, masses: Array, count: int) -> Array:
    """For each of `count` clusters, its greatest Jaccard overlap with any of the `others`."""
    width = int(others.max()) + 1
    pairs, places = np.unique(clusters.astype(np.int64) * width + others, return_inverse=True)
    shared, (first, second) = np.bincount(places, masses), np.divmod(pairs, width)
    either = np.bincount(clusters, masses)[first] + np.bincount(others, masses)[second] - shared
    best = np.zeros(count)
    np.maximum.at(best, first, shared / either)
    return best
