"""Learned metrics.

A metric is the map into the space where distances are measured. Its shape says which kind it is:
None; [column], a factor for each; [axis][column], a matrix; or [prototype][axis][column].
"""

from __future__ import annotations

import numpy as np

from competitive_cli.core.matrices import times, with_data
from competitive_cli.support.arrays import Array, Matrix, is_sparse

_LEAST_VARIANCE = 1e-18
# A column that says nothing by itself may do so with others, so it gets this share of the mean.
_UNEXPLAINED = 0.2


def project(values: Matrix, metric: Array | None) -> Matrix:
    """Rows in the learned space of a metric that all prototypes share."""
    if metric is None:
        return values
    if metric.ndim == 2:
        return times(values, metric.T)
    if is_sparse(values):
        return with_data(values, values.data * metric[values.indices])
    return values * metric


def starting_relevances(means: Array, masses: Array, variances: Array) -> Array:
    """A factor for each column, which grows slowly with how far its [class] `means` lie apart.

    So many columns of noise do not drown a few good ones before the metric has learned anything.
    """
    shares = masses[:, None] / masses.sum()
    between = (shares * (means - (shares * means).sum(axis=0)) ** 2).sum(axis=0)
    explained = np.minimum(between / np.maximum(variances, _LEAST_VARIANCE), 1)
    return np.sqrt(np.sqrt(explained + (_UNEXPLAINED * explained.mean() or 1)))


def column_relevances(metric: Array | None) -> Array | None:
    """What each encoded column counts for in a learned metric: the diagonal of its square."""
    return None if metric is None else (metric * metric).reshape(-1, metric.shape[-1]).sum(axis=0)
