"""A classifier's answer for each row: its class, and how likely each class is."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from competitive_cli.core.blas import one_blas_thread
from competitive_cli.core.classifier.learned_distances import all_distances
from competitive_cli.core.classifier.metric import project
from competitive_cli.core.classifier.prototypes import Labelled, Prototypes
from competitive_cli.core.clusterer.codebook import Codebook
from competitive_cli.core.matrices import filled, missing_cells, unit_rows
from competitive_cli.support.arrays import Array, Matrix

_LEAST_DISTANCE = 1e-290
_SHARPNESS_RANGE = (0.01, 1000.0)
_HALVINGS = 12
_MOST_CELLS_AT_ONCE = 2**20


class Verdicts(NamedTuple):
    """A row that is equally far from every class, as when nothing of it is known, gets the
    commonest class, and the classes' shares of the training rows as its probabilities."""

    classes: Array  # [row]
    probabilities: Array  # [row][class]


def prototype_distances(codebook: Codebook, values: Matrix) -> Iterator[tuple[Array, Array]]:
    """The rows in pieces: their numbers, and [row][prototype] distances, squared if Euclidean."""
    assert codebook.classes is not None
    prototypes = Prototypes(codebook.weights, codebook.classes, codebook.metric)
    return all_distances(values.astype(float, copy=False), prototypes, codebook.distance)


def class_distances(codebook: Codebook, values: Matrix) -> Array:
    """[row][class]: how far the class's nearest prototype is; inf for a class that has none."""
    assert codebook.classes is not None and codebook.priors is not None
    present, firsts = np.unique(codebook.classes, return_index=True)
    found = np.full((values.shape[0], len(codebook.priors)), np.inf)
    for rows, distances in prototype_distances(codebook, values):
        found[rows[:, None], present] = np.fmin.reduceat(distances, firsts, axis=1)
    found[np.ix_(missing_cells(values) == values.shape[1], present)] = 1
    return np.fmin(np.maximum(found, _LEAST_DISTANCE), np.inf)


def judge(codebook: Codebook, values: Matrix) -> Verdicts:
    """Each class's probability falls with a power, the sharpness, of its distance."""
    assert codebook.priors is not None
    distances = class_distances(codebook, values)
    ratios = _ratios(distances)
    odds = ratios**codebook.sharpness
    # Of equally near classes, the commoner is the likelier.
    tied = ratios == 1
    odds = np.where(tied, codebook.priors / (tied * codebook.priors).max(axis=1)[:, None], odds)
    odds *= codebook.priors > 0
    return Verdicts(odds.argmax(axis=1), odds / odds.sum(axis=1, keepdims=True))


def likeliest(codebook: Codebook, values: Matrix) -> tuple[Array, Array]:
    """Each row's class and its probability, in memory that does not grow with the classes."""
    assert codebook.priors is not None
    count, step = values.shape[0], max(1, _MOST_CELLS_AT_ONCE // len(codebook.priors))
    classes, confidences = np.empty(count, np.intp), np.empty(count)
    for start in range(0, count, step):
        rows = slice(start, start + step)
        classes[rows], shares = judge(codebook, values if count <= step else values[rows])
        confidences[rows] = shares[np.arange(len(shares)), classes[rows]]
    return classes, confidences


def _ratios(distances: Array) -> Array:
    least = distances.min(axis=1, keepdims=True)
    return np.divide(least, distances, out=np.ones_like(distances), where=distances > least)


def fit_sharpness(codebook: Codebook, rows: Labelled) -> float:
    """The sharpness under which the rows' classes are likeliest.

    As in Platt's scaling, a row of a class of n counts as right only (n + 1) / (n + 2) of the
    time, so that training rows that are all right do not make the classifier certain.
    """
    assert codebook.priors is not None
    present = np.flatnonzero(codebook.priors)
    logs = np.log(np.maximum(_ratios(class_distances(codebook, rows.values)), 1e-6))
    own = logs[np.arange(len(logs)), rows.classes]
    logs = logs[:, present]
    rival = np.where(present == rows.classes[:, None], logs.min(), logs).max(axis=1)
    doubt = 1 / (np.bincount(rows.classes)[rows.classes] + 2)
    wanted = (rows.masses * (own + doubt * (rival - own))).sum()
    low, high = _SHARPNESS_RANGE
    for _ in range(_HALVINGS):
        middle = (low * high) ** 0.5
        odds = np.exp(middle * logs)
        expected = (rows.masses * (odds * logs).sum(axis=1) / odds.sum(axis=1)).sum()
        low, high = (middle, high) if expected < wanted else (low, middle)
    return float(f"{low:.3g}")


def learned_space(codebook: Codebook, values: Matrix) -> Matrix:
    """Encoded rows in the space where the classifier's distances are plain ones.

    A matrix's axes come in order of importance. Local metrics have no one space, so their mean
    stands for them. A missing value is taken from the mean of the prototypes. Sparse rows stay
    sparse unless the metric is a matrix.
    """
    projected = project(filled(values, codebook.weights.mean(axis=0)), shared_metric(codebook))
    return unit_rows(projected) if codebook.distance == "cosine" else projected


def shared_metric(codebook: Codebook) -> Array | None:
    """The metric, with a matrix turned so that its axes are orthogonal and the longest first."""
    metric = codebook.metric
    if (
        metric is None
        or metric.ndim == 1
        or (metric.ndim == 2 and codebook.distance == "manhattan")
    ):
        return metric
    stacked = metric.reshape(-1, metric.shape[-1]) / (len(metric) if metric.ndim == 3 else 1) ** 0.5
    with one_blas_thread():
        _, lengths, axes = np.linalg.svd(stacked, full_matrices=False)
    signs = np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])
    return (axes * (lengths * signs)[:, None])[: metric.shape[-2]]
