"""`--clusters`: how many there are, and which units of a map make each."""

from __future__ import annotations

from functools import partial

import numpy as np

from competitive_cli.arrays import Array
from competitive_cli.core.batch import draw_sample, sample_size
from competitive_cli.core.chance import Chance
from competitive_cli.core.cluster_count import (
    MOST_TRIED,
    CountChoice,
    count_by_gaps,
    count_by_silhouette,
)
from competitive_cli.core.codebook import Codebook
from competitive_cli.core.merging import Hierarchies, Merged, merge_by_kmeans
from competitive_cli.core.rows import Progress, Rows, Space, no_progress
from competitive_cli.core.search import Search
from competitive_cli.core.silhouette import Silhouettes
from competitive_cli.core.valleys import is_discrete
from competitive_cli.errors import InputError
from competitive_cli.options.declare import span_of
from competitive_cli.training.prepare import Prepared

_SURVEY_ROWS = 3000
_LINKING_ROWS = 20_000


def survey(prepared: Prepared, rows: int = _SURVEY_ROWS) -> Rows:
    """A sample to make a choice on, which is the same under every seed."""
    size = sample_size(rows, 500, prepared.space.stored_per_row)
    return draw_sample(prepared.blocks, size, prepared.space, Chance(0).branch(2**31))


def counts_to_try(clusters: str, most: int) -> range:
    """For `auto` or `LOW..HIGH`, where no more than `most` clusters can be made."""
    counts = span_of(clusters) or range(min(2, most), MOST_TRIED + 1)
    if counts.start > most:
        raise InputError(f"--clusters {clusters} asks for more clusters than the {most:,} possible")
    return range(counts.start, min(counts.stop, most + 1))


def choose_count(
    prepared: Prepared, counts: range, progress: Progress = no_progress
) -> CountChoice:
    if counts.start == 1:
        return CountChoice(1, {})
    return count_by_silhouette(survey(prepared), prepared.space, counts, Chance(0), progress)


def merge_units(
    weights: Array,
    masses: Array,
    clusters: int | str,
    method: str,
    prepared: Prepared,
    chance: Chance,
) -> tuple[Merged, CountChoice | None]:
    space, filled = prepared.space, int(np.count_nonzero(masses))
    # Gaps that labels or zeros leave would only be restated by a cut that follows them.
    discrete = method != "kmeans" and is_discrete(survey(prepared))
    trees = None
    if method != "kmeans" and not (discrete and method == "auto") and filled > 1:
        rows = survey(prepared, _LINKING_ROWS)
        trees = Hierarchies(weights, masses, rows, space, method, Chance(0))
    choice = None
    if isinstance(clusters, str):
        counts = counts_to_try(clusters, filled if clusters == "auto" else len(weights))
        if trees and not discrete:
            choice = count_by_gaps(trees, survey(prepared), counts)
        choice = choice or choose_count(prepared, counts)
        clusters = choice.clusters
    if trees and method != "auto":
        if clusters <= len(trees.nodes):
            return trees.merged(clusters), choice
        raise InputError(
            f"--merge {method} can make at most {len(trees.nodes):,} clusters of the units that "
            "hold rows; ask for fewer --clusters, or use --merge kmeans"
        )
    merged = merge_by_kmeans(weights, masses, clusters, space, chance)
    if trees and 1 < clusters <= len(trees.nodes):
        merged = trees.merged(clusters, merged, at_a_gap=bool(choice and choice.leaks))
    return merged, choice


def with_final_score(choice: CountChoice, codebook: Codebook, prepared: Prepared) -> CountChoice:
    """The chosen count's silhouette becomes that of the trained model, on every row."""
    if choice.clusters not in choice.silhouettes:
        return choice
    total, weight = prepared.blocks.total(partial(_sum_block, codebook, prepared.space)).tolist()
    return choice._replace(silhouettes={**choice.silhouettes, choice.clusters: total / weight})


def _sum_block(codebook: Codebook, space: Space, rows: Rows, first_row: int) -> Array:
    units, distances = Search(codebook.weights, space).nearest(rows.values, 2)
    winners = rows.blanked(units[0])
    masses = rows.masses() * (winners >= 0)
    by_row = Silhouettes(codebook, space)(rows.values, winners, distances)
    return np.array([(by_row * masses).sum(), masses.sum()])
