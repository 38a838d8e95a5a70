"""`--clusters`: how many there are, and which units of a map make each."""

from __future__ import annotations

from functools import partial

import numpy as np

from competitive_cli.core.clusterer.batch import draw_sample, sample_size
from competitive_cli.core.clusterer.cluster_count import CountChoice, CountRange, choose_count
from competitive_cli.core.clusterer.codebook import Codebook, Merged
from competitive_cli.core.clusterer.kmeans import Starts, best_means, default_restarts
from competitive_cli.core.clusterer.merging import Hierarchies, merge_around, merge_by_kmeans
from competitive_cli.core.clusterer.silhouette import codebook_silhouettes
from competitive_cli.core.clusterer.valleys import is_discrete
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.search import Search
from competitive_cli.options.declare import span_of
from competitive_cli.support.arrays import Array
from competitive_cli.support.blocks import Blocks
from competitive_cli.support.errors import InputError
from competitive_cli.support.progress import no_progress

_SAMPLE_ROWS = 3000
_LINKING_ROWS = 20_000


def fixed_sample(blocks: Blocks[Rows], space: Space, rows: int = _SAMPLE_ROWS) -> Rows:
    """A sample to make a choice on, which is the same under every seed."""
    size = sample_size(rows, 500, space.stored_per_row)
    return draw_sample(blocks, size, space, RandomStream(0).branch(2**31))


def counts_to_try(clusters: str, most: int) -> CountRange:
    """For `auto` or `LOW..HIGH`, where no more than `most` clusters can be made."""
    counts = CountRange.within(span_of(clusters), most)
    if counts.start > most:
        raise InputError(f"--clusters {clusters} asks for more clusters than the {most:,} possible")
    return counts


def merge_units(
    units: Rows,
    clusters: int | str,
    method: str,
    blocks: Blocks[Rows],
    space: Space,
    rng: RandomStream,
) -> tuple[Merged, CountChoice | None]:
    """Each of `units` weighs what its rows do."""
    weights, masses = units.values, units.masses
    filled = int(np.count_nonzero(masses))
    if method == "kmeans" and isinstance(clusters, int):
        return merge_by_kmeans(weights, masses, clusters, space, rng), None
    sample, trees = fixed_sample(blocks, space), None
    # Gaps that labels or zeros leave would only be restated by a cut that follows them.
    if filled > 1 and method != "kmeans" and not (method == "auto" and is_discrete(sample)):
        rows = fixed_sample(blocks, space, _LINKING_ROWS)
        trees = Hierarchies(weights, masses, rows, space, method)
    choice = None
    if isinstance(clusters, str):
        counts = counts_to_try(clusters, filled if clusters == "auto" else len(weights))
        choice = choose_count(sample, space, counts, trees, no_progress)
        clusters = choice.clusters
    if trees and method != "auto":
        if clusters <= len(trees.nodes):
            return trees.merged(clusters), choice
        raise InputError(
            f"--merge {method} can make at most {len(trees.nodes):,} clusters of the units that "
            "hold rows; ask for fewer --clusters, or use --merge kmeans"
        )
    merged = merge_by_kmeans(weights, masses, clusters, space, rng)
    if method == "auto" and 1 < clusters < filled:
        # K-means on the units has many minima, and each seed's map would fall into another.
        starts = Starts("kmeans++", clusters, default_restarts(len(sample), clusters, space, False))
        centres = best_means(sample, space, starts, RandomStream(0), 1e-4)
        merged = merge_around(centres, weights, masses, merged, space)
    # A count that k-means was judged by is given to k-means.
    if trees and 1 < clusters <= len(trees.nodes) and (choice is None or choice.leaks):
        merged = trees.merged(clusters, merged, at_a_gap=choice is not None)
    return merged, choice


def with_final_score(
    choice: CountChoice, codebook: Codebook, blocks: Blocks[Rows], space: Space
) -> CountChoice:
    """The chosen count's silhouette becomes that of the trained model, on every row."""
    if choice.clusters not in choice.silhouettes:
        return choice
    total, weight = blocks.total(partial(_sum_block, codebook, space)).tolist()
    return choice._replace(silhouettes={**choice.silhouettes, choice.clusters: total / weight})


def _sum_block(codebook: Codebook, space: Space, rows: Rows, first_row: int) -> Array:
    units, distances = Search(codebook.weights, space).nearest(rows.values, 2)
    winners = rows.blanked(units[0])
    masses = rows.masses * (winners >= 0)
    by_row = codebook_silhouettes(codebook, space, rows.values, winners, distances)
    return np.array([(by_row * masses).sum(), masses.sum()])
