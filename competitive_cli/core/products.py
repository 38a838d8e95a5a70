"""Matrix products whose order of addition is fixed. BLAS's varies with threads and processor."""

from __future__ import annotations

import numpy as np

from competitive_cli import kernels
from competitive_cli.arrays import Array, Matrix, is_sparse


def times(left: Matrix, right: Matrix) -> Array:
    """`left @ right`, of which one may be sparse."""
    if is_sparse(left) or is_sparse(right):
        return left @ right
    product = np.zeros((len(left), right.shape[1]))
    kernels.add_product(np.ascontiguousarray(left), np.ascontiguousarray(right), product)
    return product


def dot(first: Array, second: Array) -> float:
    return float(np.add.reduce(first * second))
