"""The sums of a batch pass, and a matrix product whose order of addition is fixed."""

import cython

from .constants import PRODUCT_COLUMNS
from .declarations import Doubles, Doubles2, Index, Ints, Longs, Real


def tally_dense(
    rows: cython.const[Real][:, ::1], weights: Doubles, winners: Ints, tally: cython.double[:, ::1]
) -> None:
    """Add each row to its winner's line of `tally`.

    A line holds the weighted sum of each column, then, if it is long enough, the weight missing
    from each column, and last the weight of the rows. Empty `weights` are all 1.
    """
    width: Index = rows.shape[1]
    last: Index = tally.shape[1] - 1
    with cython.nogil:
        for at in range(rows.shape[0]):
            if winners[at] < 0:
                continue
            line: cython.p_double = cython.address(tally[winners[at], 0])
            weight: cython.double = weights[at] if weights.shape[0] else 1.0
            line[last] += weight
            if last == width:
                for column in range(width):
                    line[column] += weight * rows[at, column]
                continue
            for column in range(width):
                value: cython.double = rows[at, column]
                line[column] += weight * value if value == value else 0.0
            for column in range(width):
                line[width + column] += 0.0 if rows[at, column] == rows[at, column] else weight


def tally_sparse(
    starts: Longs,
    columns: Ints,
    values: Doubles,
    weights: Doubles,
    winners: Ints,
    tally: cython.double[:, ::1],
) -> None:
    """`tally_dense` for sparse rows."""
    last: Index = tally.shape[1] - 1
    with cython.nogil:
        for at in range(winners.shape[0]):
            if winners[at] < 0:
                continue
            line: cython.p_double = cython.address(tally[winners[at], 0])
            weight: cython.double = weights[at] if weights.shape[0] else 1.0
            line[last] += weight
            for entry in range(starts[at], starts[at + 1]):
                if values[entry] == values[entry]:
                    line[columns[entry]] += weight * values[entry]
                else:
                    line[last // 2 + columns[entry]] += weight


def add_product(left: Doubles2, right: Doubles2, out: cython.double[:, ::1]) -> None:
    """`out += left @ right`. BLAS would round differently with its threads and processor."""
    totals = cython.declare(cython.double[PRODUCT_COLUMNS])
    width: Index = right.shape[1]
    whole: Index = width - width % PRODUCT_COLUMNS
    with cython.nogil:
        for strip in range(whole // PRODUCT_COLUMNS):
            first: Index = strip * PRODUCT_COLUMNS
            for row in range(left.shape[0]):
                for column in range(PRODUCT_COLUMNS):
                    totals[column] = out[row, first + column]
                for inner in range(left.shape[1]):
                    factor: cython.double = left[row, inner]
                    for column in range(PRODUCT_COLUMNS):
                        totals[column] += factor * right[inner, first + column]
                for column in range(PRODUCT_COLUMNS):
                    out[row, first + column] = totals[column]
        for row in range(left.shape[0] if whole < width else 0):
            for inner in range(left.shape[1]):
                factor = left[row, inner]
                for column in range(whole, width):
                    out[row, column] += factor * right[inner, column]
