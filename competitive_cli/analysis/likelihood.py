"""The mean log-likelihood of the rows, if each cluster were a product of simple distributions.

Numbers are normal, with the cluster's mean and population deviation. Labels, and the clusters
themselves, are as likely as their counts plus one.
"""

from __future__ import annotations

import math
from functools import partial

import numpy as np

from competitive_cli import kernels
from competitive_cli.analysis.cluster_statistics import ClusterStatistics
from competitive_cli.core.search import grouped
from competitive_cli.data.dataset import Dataset
from competitive_cli.data.statistics import LabelSlots
from competitive_cli.support.arrays import Array, dense

# Beyond this many rows times clusters times attributes, evenly spaced rows stand for the rest.
_MOST_WORK = 2 * 10**9
_CELLS_AT_ONCE = 2**20


def log_likelihood(statistics: ClusterStatistics) -> tuple[float, int]:
    """The figure, and the number of rows it was measured on."""
    table, slots, whole = statistics.table, statistics.slots, statistics.overall
    sizes, masses = statistics.sizes, statistics.masses
    filled = masses > 0
    # A constant column has no density.
    features = zip(statistics.columns, statistics.model.encoding.features, strict=True)
    numeric = [
        column
        for column, feature in features
        if table.attributes[column].kind == "numeric"
        and whole.deviation[column] > 1e-307
        and feature.downweighted != "constant"
    ]
    clusters = statistics.by_cluster
    cells = np.flatnonzero(filled)[:, None], np.array(numeric, np.intp)
    known = clusters.weight[cells] > 0
    # The floor makes a cluster of one row as broad as the whole table, so that it cannot win.
    floors = whole.deviation[numeric] / np.where(known, sizes[filled, None], 1)
    deviations = np.maximum(np.maximum(clusters.deviation[cells], floors), 1e-307)
    means = np.where(known, clusters.mean[cells], whole.mean[numeric])
    label_counts = statistics.totals.labels[filled] + 1
    for shares in slots.split(label_counts).values():
        shares /= shares.sum(axis=1, keepdims=True)
    priors = (masses[filled] + 1) / (masses[filled] + 1).sum()
    tables = (
        grouped(means),
        grouped(1 / deviations),
        grouped(-np.log(deviations) - math.log(2 * math.pi) / 2),
        grouped(np.log(label_counts)),
        grouped(np.log(priors)[:, None], -np.inf).ravel(),
    )
    step = -(-len(table) * len(priors) * (len(statistics.columns) + 8) // _MOST_WORK)
    work = partial(_sum_block, np.array(numeric, np.intp), slots, tables, step)
    total, weight, rows = table.blocks.total(work).tolist()
    return total / weight if weight else math.nan, int(rows)


def _sum_block(
    numeric: Array,
    slots: LabelSlots,
    tables: tuple[Array, Array, Array, Array, Array],
    step: int,
    block: Dataset,
    first_row: int,
) -> Array:
    sums = np.zeros(3)
    stretch = step * max(1, _CELLS_AT_ONCE // len(block.attributes))
    for start in range(-first_row % step, len(block), stretch):
        piece = block[start : start + stretch : step]
        numbers = np.ascontiguousarray(dense(piece.values[:, numeric]), float)
        codes = dense(piece.values[:, slots.columns]) + slots.starts[:-1]
        labels = np.ascontiguousarray(np.where(np.isnan(codes), -1, codes), np.int32)
        densities = np.empty(len(piece))
        kernels.log_densities(numbers, labels, *tables, densities)
        seen = (labels >= 0).any(axis=1) | ~np.isnan(numbers).all(axis=1)
        weights = seen * (1.0 if piece.weights is None else piece.weights)
        sums += [(densities * weights)[weights > 0].sum(), weights.sum(), seen.sum()]
    return sums
