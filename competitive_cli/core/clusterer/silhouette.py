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


def assigned_silhouettes(centres: Search, values: Matrix, clusters: Array) -> Array:
    """For clusters of any shape: below 0 where another centre is nearer than its cluster's."""
    distances, rows = centres.distances(values), np.arange(len(clusters))
    assigned = distances[rows, clusters]
    distances[rows, clusters] = np.inf
    other = distances.min(axis=1)
    return np.where(assigned <= other, 1, -1) * silhouettes(np.sort([assigned, other], axis=0))


def codebook_silhouettes(
    codebook: Codebook, space: Space, values: Matrix, winners: Array, distances: Array
) -> Array:
    """Each row's, given its winner and its distances to its two nearest units."""
    if len(codebook.centres) < 2:
        return np.full(len(winners), np.nan)
    if not codebook.merged:
        return silhouettes(distances)
    centres = Search(codebook.centres, space)
    if codebook.merged.method == "kmeans":
        return silhouettes(centres.nearest(values, 2)[1])
    return assigned_silhouettes(centres, values, codebook.clusters_of(winners))
