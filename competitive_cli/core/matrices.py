"""Lengths, missing values and products of matrices, dense or sparse."""

from __future__ import annotations

import math

import numpy as np

from competitive_cli import kernels
from competitive_cli.support.arrays import Array, Matrix, is_sparse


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


def times(left: Matrix, right: Matrix) -> Array:
    """`left @ right`, of which one may be sparse. Unlike BLAS, it always adds in one order."""
    if is_sparse(left) or is_sparse(right):
        return left @ right
    product = np.zeros((len(left), right.shape[1]))
    kernels.add_product(np.ascontiguousarray(left), np.ascontiguousarray(right), product)
    return product


def dot(first: Array, second: Array) -> float:
    return float(np.add.reduce(first * second))


def orthonormal(axes: Array) -> Array:
    """Gram and Schmidt, in place, for [axis][column] of about unit size.

    An axis that lies in the span of those before it becomes zero.
    """
    for at, axis in enumerate(axes):
        length = math.sqrt((axis * axis).sum())
        axis[:] = axis / length if length > 1e-13 else 0 * axis
        axes[at + 1 :] -= (axes[at + 1 :] * axis).sum(axis=1, keepdims=True) * axis
    return axes
