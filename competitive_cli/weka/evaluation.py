"""A whole WEKA run: read, train, and work out the figures of its output."""

from __future__ import annotations

import numpy as np

from competitive_cli.analysis.classes import best_match
from competitive_cli.data.dataset import Dataset
from competitive_cli.support.arrays import Array
from competitive_cli.support.limits import require_memory
from competitive_cli.support.progress import Progress
from competitive_cli.weka import layout
from competitive_cli.weka.flags import Job
from competitive_cli.weka.instances import read_testing, read_training
from competitive_cli.weka.network import Network

# For each unit and column: its weight, its statistics, and their text.
_BYTES_PER_WEIGHT = 300


# Java's arithmetic runs on to NaN and infinity without a warning.
@np.errstate(all="ignore")
def evaluate(job: Job, progress: Progress) -> str:
    """What WEKA prints on standard output."""
    training, classes = read_training(job)
    testing = None if job.test is None else read_testing(job.test, training, job.train)
    size = job.units * len(training.attributes) * _BYTES_PER_WEIGHT
    require_memory(size, "this network", "use fewer units")
    network = Network(job, training, progress)
    if job.rows_only:
        return layout.assignments(network.assign(training.values if testing is None else testing))

    model = layout.title(job)
    if job.statistics:
        model += layout.table(training.names, *_statistics(network, training.values))
    clusters = network.assign(training.values)
    sizes = layout.cluster_sizes(clusters, job.units, gap=classes is not None)
    if classes is not None:
        parts = [layout.heading("training"), model, sizes, _classes(classes, clusters, job.units)]
    else:
        parts = [model, layout.heading("training"), sizes]
    if testing is not None:
        sizes = layout.cluster_sizes(network.assign(testing), job.units)
        parts += [layout.heading("testing"), sizes]
    return "".join(parts) + "\n"


def _statistics(network: Network, values: Array) -> tuple[list[int], Array]:
    """The clusters' sizes and their figures, as `layout.table` takes them."""
    # WEKA describes the rows as they come back from scaling, and assigns those afresh.
    values = network.scale.back(network.scale.forward(values))
    clusters = network.assign(values)
    sizes = np.bincount(clusters, minlength=len(network.weights))
    figures = np.full((len(layout.FIGURES), *network.weights.shape), np.nan)
    figures[0] = network.scale.back(network.weights)
    members = np.split(np.argsort(clusters, kind="stable"), np.cumsum(sizes))
    for cluster in np.flatnonzero(sizes):
        figures[1:, cluster] = _describe(values[members[cluster]])
    return sizes.tolist(), figures


def _describe(rows: Array) -> tuple[Array, ...]:
    known = ~np.isnan(rows)
    count = known.sum(axis=0)

    def total(terms: Array) -> Array:
        # `sum` would add in pairs, and round differently.
        return np.cumsum(np.where(known, terms, 0), axis=0)[-1]

    mean = total(rows) / count
    std = np.where(count > 1, np.sqrt(total((rows - mean) ** 2) / (count - 1)), np.nan)
    return np.fmin.reduce(rows), np.fmax.reduce(rows), mean, std


def _classes(classes: Dataset, clusters: Array, units: int) -> str:
    codes, labels = classes.coded(0)
    counts = np.zeros((len(labels), units), np.int64)
    np.add.at(counts, (codes[codes >= 0], clusters[codes >= 0]), 1)
    matched = first_best_match(counts)
    return layout.classes_to_clusters(classes.attributes[0], counts, matched, len(clusters))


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
