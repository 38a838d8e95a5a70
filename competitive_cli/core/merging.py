"""From many units to a few clusters, and how many clusters the rows show."""

from __future__ import annotations

import numpy as np

from competitive_cli.arrays import Array
from competitive_cli.core.chance import Chance
from competitive_cli.core.kmeans import Starts, best_means
from competitive_cli.core.rows import Progress, Rows, Space
from competitive_cli.core.search import Search

_RESTARTS = 20
_TRIAL_RESTARTS = 4
_FEWEST_TRIED = 12
_MOST_TRIED = 60
_PATIENCE = 5


def merge_units(
    weights: Array, masses: Array, count: int, space: Space, chance: Chance
) -> tuple[Array, Array]:
    """Each unit's cluster and the clusters' centres, by k-means over the weighted units.

    Clusters are numbered in the order of their first units.
    """
    # An empty unit weighs next to nothing, so it only gets a cluster of its own when it must.
    units = Rows(weights, masses + 1e-9 * masses.mean())
    space = space._replace(gaps=False)
    centres = best_means(units, space, Starts("kmeans++", count, _RESTARTS), chance)
    clusters = Search(centres, space).winners(weights)
    firsts = np.full(count, len(weights))
    np.minimum.at(firsts, clusters, np.arange(len(weights)))
    order = np.argsort(firsts, kind="stable")
    return np.argsort(order).astype(np.int32)[clusters], centres[order]


def silhouettes(distances: Array) -> Array:
    """From each row's two least distances to a centre: 1 on a centre, 0 halfway between two."""
    nearest, next_nearest = distances
    apart = (next_nearest > 0) & np.isfinite(next_nearest)
    return 1 - np.divide(nearest, next_nearest, out=np.ones_like(nearest), where=apart)


def score_counts(
    points: Rows, rows: Rows, space: Space, chance: Chance, progress: Progress, labels: bool
) -> dict[int, float]:
    """The mean silhouette of `rows` when `points` are put in 2, 3, ... clusters.

    More clusters are tried while the score still rises, up to one for every few rows: beyond
    that, rows are their own centres and the score means nothing. If the rows have `labels`, it
    rises until each combination of them is a cluster, so that is not waited for.
    """
    most = min(_FEWEST_TRIED if labels else _MOST_TRIED, len(points), max(2, len(rows) // 5))
    scores: dict[int, float] = {}
    for count in range(2, most + 1):
        starts = Starts("kmeans++", count, _TRIAL_RESTARTS)
        centres = best_means(points, space, starts, chance, tolerance=1e-3)
        distances = Search(centres, space).nearest(rows.values, 2)[1]
        scores[count] = float(np.average(silhouettes(distances), weights=rows.weights))
        progress(min(1, count / _FEWEST_TRIED))
        if count >= max(_FEWEST_TRIED, best_count(scores) + _PATIENCE):
            break
    return scores


def best_count(scores: dict[int, float], labels: bool = False) -> int:
    """With `labels`, a score that is still rising at the last count tried is no sign of groups."""
    peaks = [count for count in scores if scores[count] >= scores.get(count + 1, np.inf)]
    return max(peaks if labels and peaks else scores, key=scores.__getitem__, default=1)
