"""Dense and sparse matrices, distinguished without importing SciPy."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
# A C-ordered float32 or float64 array, or a float64 `scipy.sparse.csr_array` with sorted
# indices. NaN is a missing value in both.
Matrix: TypeAlias = Any

NO_INDICES = np.empty(0, np.int32)
_NO_WEIGHTS = np.empty(0)


def is_sparse(matrix: Matrix) -> bool:
    return not isinstance(matrix, np.ndarray)


def dense(matrix: Matrix) -> Array:
    return matrix.toarray() if is_sparse(matrix) else matrix


def stack(matrices: Sequence[Matrix]) -> Matrix:
    """The rows of all the matrices; sparse if any of them is."""
    if len(matrices) == 1:
        return matrices[0]
    if not any(map(is_sparse, matrices)):
        return np.concatenate(matrices)
    from scipy import sparse

    return sparse.vstack([sparse.csr_array(matrix) for matrix in matrices], format="csr")


def sparse_parts(matrix: Matrix) -> tuple[Array, Array, Array]:
    """Row starts, column numbers and values, in the types that the kernels take."""
    return (
        matrix.indptr.astype(np.int64, copy=False),
        matrix.indices.astype(np.int32, copy=False),
        matrix.data,
    )


def kernel_weights(weights: Array | None) -> Array:
    """Row weights as the kernels take them: empty where every row weighs 1."""
    return _NO_WEIGHTS if weights is None else weights
