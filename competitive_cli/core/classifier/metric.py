"""Learned metrics.

A metric is the map into the space where distances are measured. Its shape says which kind it is:
None; [column], a factor for each; [axis][column], a matrix; or [prototype][axis][column].
"""

from __future__ import annotations

from competitive_cli.core.matrices import times, with_data
from competitive_cli.support.arrays import Array, Matrix, is_sparse


def project(values: Matrix, metric: Array | None) -> Matrix:
    """Rows in the learned space of a metric that all prototypes share."""
    if metric is None:
        return values
    if metric.ndim == 2:
        return times(values, metric.T)
    if is_sparse(values):
        return with_data(values, values.data * metric[values.indices])
    return values * metric


def column_relevances(metric: Array | None) -> Array | None:
    """What each encoded column counts for in a learned metric: the diagonal of its square."""
    return None if metric is None else (metric * metric).reshape(-1, metric.shape[-1]).sum(axis=0)
