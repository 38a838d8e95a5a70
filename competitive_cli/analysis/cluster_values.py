"""Each cluster's typical value of some planes, from the statistics that its report has."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from competitive_cli.analysis.cluster_statistics import ClusterStatistics
from competitive_cli.analysis.planes import Plane
from competitive_cli.support.arrays import Array


def cluster_values(statistics: ClusterStatistics, planes: Sequence[Plane]) -> Array:
    """[cluster][plane]: a number's median, a label's share, or a word's weight at the centre.

    It is NaN where no row has a value.
    """
    model, known = statistics.model, statistics.by_cluster.weight
    places = {name: at for at, name in enumerate(statistics.table.names)}
    shares = _label_shares(statistics)
    values = np.zeros((len(statistics.sizes), len(planes)))
    for column, plane in zip(values.T, planes, strict=True):
        if plane.kind == "word":
            centres = model.codebook.centres[:, plane.columns]
            column[:] = model.encoding.decode(centres, plane.columns)[:, 0]
        elif (at := places.get(plane.name)) is None:
            column[:] = shares.get(plane.name, 0)
        else:
            # The median of a column of 0 and 1 says only which is the commoner.
            by_mean = plane.kind == "share" or statistics.two_valued[at]
            typical = statistics.by_cluster.mean if by_mean else statistics.quantiles.medians
            column[:] = np.where(known[:, at] > 0, typical[:, at], np.nan)
    values[statistics.sizes == 0] = np.nan
    return values


def _label_shares(statistics: ClusterStatistics) -> dict[str, Array]:
    """By `attribute=label`."""
    counts = statistics.slots.split(statistics.totals.labels)
    counts |= statistics.profile_slots.split(statistics.totals.profile_labels)
    shares = {}
    for at, weights in counts.items():
        name, _, labels = statistics.table.attributes[at]
        totals = weights.sum(axis=1)
        for label, weight in zip(labels, weights.T, strict=True):
            shares[f"{name}={label}"] = weight / np.where(totals > 0, totals, np.nan)
    return shares
