"""A classifier's answer for each row: its class, and how likely each class is."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from competitive_cli.core.classifier.learned_distances import all_distances
from competitive_cli.core.classifier.prototypes import Prototypes
from competitive_cli.core.matrices import missing_cells
from competitive_cli.support.arrays import Array, Matrix

_LEAST_DISTANCE = 1e-290
_MOST_CELLS_AT_ONCE = 2**20


class Calibration(NamedTuple):
    """What turns distances into probabilities."""

    priors: Array  # each class's share of the training rows
    sharpness: float  # the power of its distance by which a class's probability falls
    # If given, what each class's odds are multiplied by.
    factors: Array | None = None


def class_probabilities(prototypes: Prototypes, calibration: Calibration, values: Matrix) -> Array:
    """[row][class]. A row that is equally far from every class gets the priors."""
    odds = _odds(prototypes, calibration, values)
    return odds / odds.sum(axis=1, keepdims=True)


def likeliest_classes(
    prototypes: Prototypes, calibration: Calibration, values: Matrix
) -> tuple[Array, Array]:
    """Each row's class and its probability, in memory that does not grow with the classes."""
    count, step = values.shape[0], max(1, _MOST_CELLS_AT_ONCE // len(calibration.priors))
    classes, confidences = np.empty(count, np.intp), np.empty(count)
    for start in range(0, count, step):
        rows = slice(start, start + step)
        odds = _odds(prototypes, calibration, values if count <= step else values[rows])
        classes[rows], confidences[rows] = odds.argmax(axis=1), odds.max(axis=1) / odds.sum(axis=1)
    return classes, confidences


def nearest_prototypes(prototypes: Prototypes, values: Matrix) -> tuple[Array, Array]:
    """Each row's nearest prototype, or -1 if nothing of it is known, and how far that is."""
    winners, distances = np.empty(values.shape[0], np.int32), np.empty(values.shape[0])
    for rows, found in all_distances(values, prototypes):
        winners[rows], distances[rows] = found.argmin(axis=1), found.min(axis=1).clip(0)
    winners[missing_cells(values) == values.shape[1]] = -1
    return winners, np.sqrt(distances) if prototypes.distance.is_euclidean else distances


def class_distances(prototypes: Prototypes, classes: int, values: Matrix) -> Array:
    """[row][class]: how far the class's nearest prototype is; inf for a class that has none."""
    present, firsts = np.unique(prototypes.classes, return_index=True)
    found = np.full((values.shape[0], classes), np.inf)
    for rows, distances in all_distances(values, prototypes):
        found[rows[:, None], present] = np.fmin.reduceat(distances, firsts, axis=1)
    found[np.ix_(missing_cells(values) == values.shape[1], present)] = 1
    # `fmin` turns NaN into inf.
    return np.fmin(np.maximum(found, _LEAST_DISTANCE), np.inf)


def nearness(distances: Array) -> Array:
    """[row][class]: the nearest class's distance over this one's."""
    least = distances.min(axis=1, keepdims=True)
    return np.divide(least, distances, out=np.ones_like(distances), where=distances > least)


def _odds(prototypes: Prototypes, calibration: Calibration, values: Matrix) -> Array:
    priors, sharpness, factors = calibration
    near = nearness(class_distances(prototypes, len(priors), values))
    # Of equally near classes, the commoner is the likelier.
    tied = near == 1
    odds = np.where(tied, priors / (tied * priors).max(axis=1)[:, None], near**sharpness)
    if factors is not None:
        # Where every class ties, the priors have the weights in them already.
        odds *= np.where(tied[:, priors > 0].all(axis=1, keepdims=True), 1, factors)
    return odds * (priors > 0)
