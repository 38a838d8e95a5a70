"""The figures in WEKA's output: its table by cluster, and its match of classes to clusters."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from competitive_cli.analysis.classes import best_match
from competitive_cli.support.arrays import Array
from competitive_cli.weka.network import Network


class Statistics(NamedTuple):
    """All but the sizes are [cluster][column]."""

    sizes: Array
    value: Array
    min: Array
    max: Array
    mean: Array
    std: Array


def statistics(network: Network, values: Array) -> Statistics:
    """WEKA describes the rows as they come back from scaling, and assigns those afresh."""
    values = network.scale.back(network.scale.forward(values))
    clusters = network.assign(values)
    sizes = np.bincount(clusters, minlength=len(network.weights))
    figures = np.full((4, *network.weights.shape), np.nan)
    members = np.split(np.argsort(clusters, kind="stable"), np.cumsum(sizes))
    for cluster in np.flatnonzero(sizes):
        figures[:, cluster] = _describe(values[members[cluster]])
    return Statistics(sizes, network.scale.back(network.weights), *figures)


def _describe(rows: Array) -> tuple[Array, ...]:
    known = ~np.isnan(rows)
    count = known.sum(axis=0)

    def total(terms: Array) -> Array:
        # `sum` would add in pairs, and round differently.
        return np.cumsum(np.where(known, terms, 0), axis=0)[-1]

    mean = total(rows) / count
    std = np.where(count > 1, np.sqrt(total((rows - mean) ** 2) / (count - 1)), np.nan)
    return np.fmin.reduce(rows), np.fmax.reduce(rows), mean, std


def first_best_match(counts: Array) -> Array:
    """For [class][cluster] counts, each cluster's class or -1, as WEKA's search finds them.

    Of the best matches it keeps the first, going cluster by cluster and trying no class before the
    lowest. Here each cluster in turn is given that preference, too slight to cost a row.
    """
    classes, clusters = counts.shape
    gains = counts * (classes + 1)
    matched = best_match(gains)
    for cluster in range(clusters):
        if matched[cluster] >= 0:
            gains[:, cluster] = np.maximum(0, gains[:, cluster] - np.arange(1, classes + 1))
            matched[cluster:] = best_match(gains[:, cluster:])
        if matched[cluster] >= 0:
            gains[matched[cluster]] = 0
    return matched
