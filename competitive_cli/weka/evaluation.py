"""A whole WEKA run: read, train, and put the output together."""

from __future__ import annotations

import numpy as np

from competitive_cli.data.dataset import Dataset
from competitive_cli.support.arrays import Array
from competitive_cli.support.limits import require_memory
from competitive_cli.support.progress import Progress, no_progress
from competitive_cli.weka import layout
from competitive_cli.weka.flags import Job
from competitive_cli.weka.instances import read_instances
from competitive_cli.weka.network import train
from competitive_cli.weka.statistics import first_best_match, statistics

# For each unit and column: its weight, its statistics, and their text.
_BYTES_PER_WEIGHT = 300


# Java's arithmetic runs on to NaN and infinity without a word.
@np.errstate(all="ignore")
def evaluate(job: Job, progress: Progress = no_progress) -> str:
    """What WEKA prints on standard output."""
    training, classes, testing = read_instances(job)
    values = training.values
    require_memory(
        job.units * values.shape[1] * _BYTES_PER_WEIGHT, "this network", "use fewer units"
    )
    nominal = np.array([attribute.kind == "nominal" for attribute in training.attributes])
    network = train(job, values, nominal, progress)
    if job.rows_only:
        return layout.assignments(network.assign(values if testing is None else testing)) + "\n"
    clusters = network.assign(values)
    model = layout.model(
        job, training.names, statistics(network, values) if job.statistics else None
    )
    sizes = layout.cluster_sizes(clusters, job.units, gap=classes is not None)
    if classes is not None:
        parts = [layout.heading("training"), model, sizes, _classes(classes, clusters, job.units)]
    else:
        parts = [model, layout.heading("training"), sizes]
    if testing is not None:
        parts += [
            layout.heading("testing"),
            layout.cluster_sizes(network.assign(testing), job.units),
        ]
    return "".join(parts) + "\n"


def _classes(classes: Dataset, clusters: Array, units: int) -> str:
    codes, labels = classes.coded(0)
    counts = np.zeros((len(labels), units), np.int64)
    np.add.at(counts, (codes[codes >= 0], clusters[codes >= 0]), 1)
    matched = first_best_match(counts)
    return layout.classes_to_clusters(classes.attributes[0], counts, matched, len(clusters))
