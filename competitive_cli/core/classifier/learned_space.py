"""Rows in the space where a classifier's distances are plain ones, for `transform` and pictures."""

from __future__ import annotations

import numpy as np

from competitive_cli.core.blas import one_blas_thread
from competitive_cli.core.classifier.metric import project
from competitive_cli.core.classifier.prototypes import Prototypes
from competitive_cli.core.matrices import filled, unit_rows
from competitive_cli.support.arrays import Array, Matrix


def learned_space(prototypes: Prototypes, values: Matrix) -> Matrix:
    """A matrix's axes come in order of importance. Local metrics have no one space, so their mean
    stands for them. A missing value is taken to be a mean. Sparse rows stay sparse unless
    the metric is a matrix.
    """
    means = prototypes.stretches.means if prototypes.stretches else prototypes.weights.mean(axis=0)
    projected = project(filled(values, means), shared_metric(prototypes))
    return unit_rows(projected) if prototypes.distance.is_angular else projected


def shared_metric(prototypes: Prototypes) -> Array | None:
    """The metric, with a matrix turned so that its axes are orthogonal and the longest first."""
    metric = prototypes.metric
    if prototypes.stretches and metric is not None:
        metric = (metric.T * np.sqrt(np.square(prototypes.stretches.factors).mean(axis=0))).T
    if metric is None or metric.ndim == 1:
        return metric
    if metric.ndim == 2 and not prototypes.distance.ignores_rotation:
        return metric
    stacked = metric.reshape(-1, metric.shape[-1]) / (len(metric) if metric.ndim == 3 else 1) ** 0.5
    with one_blas_thread():
        _, lengths, axes = np.linalg.svd(stacked, full_matrices=False)
    signs = np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])
    return (axes * (lengths * signs)[:, None])[: metric.shape[-2]]
