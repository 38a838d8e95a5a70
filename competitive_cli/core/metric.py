"""Learned metrics, and the lengths and gaps of dense or sparse rows.

A metric is the map into the space where distances are measured. Its shape says which kind it is:
None; [column], a factor for each; [axis][column], a matrix; or [prototype][axis][column].
"""

from __future__ import annotations

import numpy as np

from competitive_cli.arrays import Array, Matrix, is_sparse
from competitive_cli.core.products import times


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


def with_data(sparse: Matrix, data: Array) -> Matrix:
    return type(sparse)((data, sparse.indices, sparse.indptr), sparse.shape)


def filled(values: Matrix, stand_ins: Array) -> Matrix:
    """With each missing value replaced by its column's stand-in."""
    if is_sparse(values):
        cells = values.data
        return with_data(values, np.where(np.isnan(cells), stand_ins[values.indices], cells))
    return np.where(np.isnan(values), stand_ins, values)


def squared_lengths(values: Matrix) -> Array:
    """Of each row's known values."""
    cells = values.data if is_sparse(values) else values
    squares = np.where(cells == cells, cells * cells, 0)
    if not is_sparse(values):
        return squares.sum(axis=1)
    return np.bincount(_entry_rows(values), squares, values.shape[0]).astype(float)


def unit_rows(values: Matrix) -> Matrix:
    """Each row at length 1, or 0 if it has none."""
    lengths = np.sqrt(squared_lengths(values))
    lengths[lengths == 0] = 1
    if is_sparse(values):
        return with_data(values, values.data / lengths[_entry_rows(values)])
    return values / lengths[:, None]


def missing_cells(values: Matrix) -> Array:
    """How many values each row lacks."""
    if is_sparse(values):
        return np.bincount(_entry_rows(values)[np.isnan(values.data)], None, values.shape[0])
    return np.isnan(values).sum(axis=1)


def _entry_rows(sparse: Matrix) -> Array:
    return np.repeat(np.arange(sparse.shape[0]), np.diff(sparse.indptr))
