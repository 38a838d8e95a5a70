"""Kohonen's supervised rules: a row pulls a prototype of its class, or repels one."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from competitive_cli import kernels
from competitive_cli.core.classifier.prototypes import Prototypes
from competitive_cli.core.clusterer.online import visiting_order
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows
from competitive_cli.core.search import grouped, ungrouped
from competitive_cli.kernels.constants import RULES
from competitive_cli.support.arrays import dense, is_sparse
from competitive_cli.support.progress import Progress, no_progress

# A kernel call does about this many multiplications, so that Ctrl-C and progress get a turn.
_WORK_PER_CALL = 2**27
# Sparse rows are made dense this many cells at a time.
_CELLS_PER_CALL = 2**18


class KohonenParameters(NamedTuple):
    """The rate falls in a straight line to 0; OLVQ1 lowers a rate for each prototype instead."""

    algorithm: str
    epochs: int
    learning_rate: float
    order: str = "shuffle"
    window: float = 0.0
    epsilon: float = 0.0  # lvq3's share of the rate where both prototypes have the row's class


def train_kohonen(
    rows: Rows,
    start: Prototypes,
    parameters: KohonenParameters,
    rng: RandomStream,
    progress: Progress = no_progress,
) -> tuple[Prototypes, list[float]]:
    """The trained prototypes, and the share of the rows that each epoch misclassified."""
    count, width = rows.values.shape
    values = dense(rows.values) if count * width <= _CELLS_PER_CALL else rows.values
    most_steps = max(1, _WORK_PER_CALL // start.weights.size)
    if is_sparse(values):
        most_steps = max(1, min(most_steps, _CELLS_PER_CALL // width))
    groups = grouped(start.weights)
    units = (
        groups,
        start.classes.astype(np.int32),
        np.full(len(start.classes), parameters.learning_rate),
    )
    window = (1 - parameters.window) / (1 + parameters.window)
    rule = (start.distance.code, RULES[parameters.algorithm][0], window, parameters.epsilon)
    classes = rows.classes.astype(np.int32)
    weighted = Rows(values, rows.masses if np.ptp(rows.masses) else None)
    fall = 0 if parameters.algorithm == "olvq1" else 1 / (parameters.epochs * count)
    errors = []
    for epoch in range(parameters.epochs):
        order = visiting_order(weighted, 1, rng, parameters.order == "shuffle")[0]
        steps = np.arange(epoch * count, (epoch + 1) * count)
        rates = parameters.learning_rate * (1 - fall * steps)
        misclassified = 0
        for first in range(0, count, most_steps):
            visits = order[first : first + most_steps]
            shown = (values, classes, visits)
            if is_sparse(values):
                shown = (dense(values[visits]), classes[visits], np.arange(len(visits), dtype="i"))
            misclassified += kernels.train_kohonen(*units, *shown, rates[first:], *rule)
            progress((epoch + (first + len(visits)) / count) / parameters.epochs)
        errors.append(misclassified / count)
    return start._replace(weights=ungrouped(groups, len(start.classes))), errors
