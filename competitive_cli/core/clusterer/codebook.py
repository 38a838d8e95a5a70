"""What a map or a winner-only network learns."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from competitive_cli.core.clusterer.lattice import Lattice
from competitive_cli.core.distances import Distance
from competitive_cli.support.arrays import Array


class Merged(NamedTuple):
    """A map's units grouped into fewer clusters."""

    clusters: Array  # of each unit, numbered in the order of their first units
    centres: Array  # [cluster][encoded column]
    method: str


class Codebook(NamedTuple):
    """The units. Each is a cluster, unless they were merged."""

    weights: Array  # [unit][encoded column]
    distance: Distance
    lattice: Lattice | None = None
    merged: Merged | None = None

    @property
    def centres(self) -> Array:
        return self.merged.centres if self.merged else self.weights

    def clusters_of(self, units: Array) -> Array:
        """The cluster of each unit; -1 stays -1."""
        if not self.merged:
            return units
        clusters = self.merged.clusters[units].astype(units.dtype)
        clusters[units < 0] = -1
        return clusters

    def by_cluster(self, by_unit: Array) -> Array:
        """Each cluster's sum of its units' numbers."""
        if not self.merged:
            return by_unit
        sums = np.zeros((len(self.centres), *by_unit.shape[1:]), by_unit.dtype)
        np.add.at(sums, self.merged.clusters, by_unit)
        return sums


class Fit(NamedTuple):
    """Trained units, with the mean distance from a row to its winner at some of the epochs."""

    weights: Array
    history: list[tuple[int, float]]
