"""What training learns."""

from __future__ import annotations

from typing import NamedTuple

from competitive_cli.core.clusterer.lattice import Lattice
from competitive_cli.support.arrays import Array


class Codebook(NamedTuple):
    weights: Array  # [unit][encoded column]
    distance: str
    lattice: Lattice | None = None
    # Each unit's cluster, where a map's units were merged; otherwise each unit is a cluster.
    clusters: Array | None = None
    # The centres of the merged clusters: [cluster][encoded column].
    merged_centres: Array | None = None
    merged_by: str = "kmeans"
    # A classifier's: each unit's class, in rising order, as a place among the class labels.
    classes: Array | None = None
    # Each class's share of the training rows.
    priors: Array | None = None
    # The learned metric, in one of the shapes that core/metric.py describes.
    metric: Array | None = None
    # How fast a class's probability falls with its distance.
    sharpness: float = 1.0

    @property
    def centres(self) -> Array:
        return self.weights if self.merged_centres is None else self.merged_centres

    def clusters_of(self, units: Array) -> Array:
        """The cluster of each unit; -1 stays -1."""
        if self.clusters is None:
            return units
        clusters = self.clusters[units].astype(units.dtype)
        clusters[units < 0] = -1
        return clusters


class Fit(NamedTuple):
    """Trained units, with the mean distance from a row to its winner at some of the epochs."""

    weights: Array
    history: list[tuple[int, float]]
