"""The inner loops of L-BFGS."""

import cython
import numpy as np

from .constants import PRODUCT_COLUMNS
from .declarations import DoublePointer, Doubles, Doubles2, Index, Longs
from .decorators import c_inline


def times_inverse_hessian(
    steps: Doubles2,
    changes: Doubles2,
    curvatures: Doubles,
    order: Longs,
    vector: cython.double[::1],
) -> None:
    """Nocedal's two loops, in place. `order` names the remembered steps, the oldest first."""
    size: Index = vector.shape[0]
    count: Index = order.shape[0]
    amounts: cython.double[::1] = np.empty(steps.shape[0])
    result: cython.p_double = cython.address(vector[0])
    with cython.nogil:
        for turn in range(count):
            at: Index = order[count - 1 - turn]
            amounts[at] = inner_product(cython.address(steps[at, 0]), result, size) / curvatures[at]
            add_multiple(-amounts[at], cython.address(changes[at, 0]), size, result)
        at = order[count - 1]
        newest: DoublePointer = cython.address(changes[at, 0])
        scale: cython.double = curvatures[at] / inner_product(newest, newest, size)
        for place in range(size):
            result[place] *= scale
        for turn in range(count):
            at = order[turn]
            back: cython.double = inner_product(cython.address(changes[at, 0]), result, size)
            amount: cython.double = amounts[at] - back / curvatures[at]
            add_multiple(amount, cython.address(steps[at, 0]), size, result)


@c_inline
def inner_product(first: DoublePointer, second: DoublePointer, size: Index) -> cython.double:
    totals = cython.declare(cython.double[PRODUCT_COLUMNS])
    for lane in range(PRODUCT_COLUMNS):
        totals[lane] = 0.0
    for strip in range(size // PRODUCT_COLUMNS):
        at: Index = strip * PRODUCT_COLUMNS
        for lane in range(PRODUCT_COLUMNS):
            totals[lane] += first[at + lane] * second[at + lane]
    total: cython.double = 0.0
    for place in range(size - size % PRODUCT_COLUMNS, size):
        total += first[place] * second[place]
    for lane in range(PRODUCT_COLUMNS):
        total += totals[lane]
    return total


@c_inline
def add_multiple(
    factor: cython.double, source: DoublePointer, size: Index, target: cython.p_double
) -> cython.void:
    for place in range(size):
        target[place] += factor * source[place]
