"""Prototypes that have classes, and where supervised training starts."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from competitive_cli.core.clusterer.kmeans import Starts, best_means
from competitive_cli.core.distances import Distance
from competitive_cli.core.matrices import filled, orthonormal, times
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.tally import column_means, means_of, sum_by_unit
from competitive_cli.support.arrays import Array

_MOST_MEANS_ROWS = 200  # for each prototype
_MOST_AXES_ROWS = 2000
_POWER_STEPS = 4


class Stretches(NamedTuple):
    """What makes a shared metric each prototype's own: its distance is the squared length of
    `factors * metric(row - prototype)`, plus its floor."""

    factors: Array  # [prototype][axis]
    floors: Array  # [prototype]
    means: Array  # [column]; they stand in for missing values
    # [2][column]: rows are clipped to these. Far beyond them the stretches alone would decide.
    ends: Array


class Prototypes(NamedTuple):
    weights: Array  # [prototype][column]
    classes: Array  # rising
    distance: Distance
    metric: Array | None = None  # as in metric.py
    stretches: Stretches | None = None

    def at(self, units: Array) -> Prototypes:
        """These of the prototypes, in this order."""
        weights, classes, distance, metric, stretches = self
        if metric is not None and metric.ndim == 3:
            metric = metric[units]
        if stretches:
            factors, floors, *shared = stretches
            stretches = Stretches(factors[units], floors[units], *shared)
        return Prototypes(weights[units], classes[units], distance, metric, stretches)


def class_means(rows: Rows, classes: int, space: Space) -> Array:
    sums = sum_by_unit(rows, rows.classes.astype(np.int32), classes, space)
    if not space.gaps:
        return sums[:, :-1] / sums[:, -1:]
    return means_of(sums, np.tile(column_means(rows, space), (classes, 1)))


def class_prototypes(
    rows: Rows, counts: Array, space: Space, rng: RandomStream, tolerance: float = 1e-3
) -> Prototypes:
    """`counts[c]` prototypes for class c: its mean, or the k-means of its rows."""
    means = class_means(rows, len(counts), space)
    found = []
    for number, count in enumerate(counts.tolist()):
        if count == 1:
            found.append(means[number : number + 1])
            continue
        stream = rng.branch(number)
        members = np.flatnonzero(rows.classes == number)
        members = members[stream.spread(len(members), _MOST_MEANS_ROWS * count)]
        starts = Starts("kmeans++", count, 1)
        found.append(best_means(rows[members], space, starts, stream, tolerance))
    return Prototypes(
        np.concatenate(found), np.repeat(np.arange(len(counts)), counts), space.distance
    )


def discriminant_axes(rows: Rows, start: Prototypes, count: int, rng: RandomStream) -> Array:
    """[axis][column]: orthonormal axes along which the prototypes, and then the rows, spread most.

    They are found by orthogonal iteration, which keeps sparse rows sparse.
    """
    values = rows.values[rng.spread(len(rows.classes), _MOST_AXES_ROWS)]
    values = filled(values, start.weights.mean(axis=0))
    units = start.weights - start.weights.mean(axis=0)
    axes = rng.uniform(count, values.shape[1]) - 0.5
    for _ in range(_POWER_STEPS):
        scores = times(values, axes.T)
        spread = times((scores - scores.mean(axis=0)).T, values) / len(scores)
        between = times(times(units, axes.T).T, units) / len(units)
        # The last term keeps the axes apart where the rows span fewer than `count`.
        axes = orthonormal(between + 0.1 * spread + 1e-6 * axes)
    return axes
