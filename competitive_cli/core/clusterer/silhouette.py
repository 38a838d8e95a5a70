"""The silhouette, measured to the clusters' centres."""

from __future__ import annotations

import numpy as np

from competitive_cli.core.clusterer.codebook import Codebook
from competitive_cli.core.rows import Space
from competitive_cli.core.search import Search
from competitive_cli.support.arrays import Array, Matrix


def silhouettes(distances: Array) -> Array:
    """From each row's two least distances to a centre: 1 on a centre, 0 halfway between two."""
    nearest, next_nearest = distances
    apart = (next_nearest > 0) & np.isfinite(next_nearest)
    return 1 - np.divide(nearest, next_nearest, out=np.ones_like(nearest), where=apart)


def own_silhouettes(centres: Search, values: Matrix, clusters: Array) -> Array:
    """For clusters of any shape: below 0 where another centre is nearer than the row's own."""
    distances, rows = centres.distances(values), np.arange(len(clusters))
    own = distances[rows, clusters]
    distances[rows, clusters] = np.inf
    other = distances.min(axis=1)
    return np.where(own <= other, 1, -1) * silhouettes(np.sort([own, other], axis=0))


class Silhouettes:
    """Each row's silhouette under a codebook, from its winner and its two nearest units."""

    def __init__(self, codebook: Codebook, space: Space) -> None:
        self.codebook = codebook
        merged = codebook.merged_centres
        self.merged = None if merged is None else Search(merged, space)

    def __call__(self, values: Matrix, winners: Array, distances: Array) -> Array:
        if len(self.codebook.centres) < 2:
            return np.full(len(winners), np.nan)
        if self.merged is None:
            return silhouettes(distances)
        if self.codebook.merged_by == "kmeans":
            return silhouettes(self.merged.nearest(values, 2)[1])
        return own_silhouettes(self.merged, values, self.codebook.clusters_of(winners))
