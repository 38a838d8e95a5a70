"""Distances under any learned metric, a prototype at a time, and their gradients.

`maps` is [matrix][axis][column], with one matrix for all prototypes or one for each. If it is
`diagonal`, its only row holds a factor for each column. A column whose value is missing is 0 in
both the row and the prototype. Both are then mapped, or only their difference where that will do.
"""

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, sqrt

from .constants import COSINE, EUCLIDEAN, PRODUCT_COLUMNS
from .declarations import DoublePointer, Doubles2, Doubles3, Index, Ints2, Longs
from .decorators import c_inline
from .distance import depends_on_difference, score, term, term_slope
from .units import empty_row, load_cell, load_row


def mapped_distances(
    rows: Doubles2,
    weights: Doubles2,
    maps: Doubles3,
    diagonal: cython.bint,
    kind: cython.int,
    out: cython.double[:, ::1],
) -> None:
    """Fill `out[row][prototype]`. Rows go in tiles, whose sums are made side by side."""
    width: Index = rows.shape[1]
    tiles: cython.double[:, :, ::1] = np.zeros((3, width, PRODUCT_COLUMNS))
    values: cython.p_double = cython.address(tiles[0, 0, 0])
    known: cython.p_double = cython.address(tiles[1, 0, 0])
    sides: cython.p_double = cython.address(tiles[2, 0, 0])
    scores = cython.declare(cython.double[PRODUCT_COLUMNS])
    axes: Index = width if diagonal else maps.shape[1]
    with cython.nogil:
        for tile in range((rows.shape[0] + PRODUCT_COLUMNS - 1) // PRODUCT_COLUMNS):
            first: Index = tile * PRODUCT_COLUMNS
            count: Index = min(PRODUCT_COLUMNS, rows.shape[0] - first)
            for lane in range(count):
                for column in range(width):
                    at: Index = column * PRODUCT_COLUMNS + lane
                    load_cell(rows[first + lane, column], values + at, known + at)
            for unit in range(weights.shape[0]):
                for column in range(width):
                    weight: cython.double = weights[unit, column]
                    for lane in range(PRODUCT_COLUMNS):
                        at = column * PRODUCT_COLUMNS + lane
                        sides[at] = unit_side(kind, weight * known[at], values[at])
                matrix: DoublePointer = cython.address(maps[unit % maps.shape[0], 0, 0])
                score_mapped_tile(matrix, axes, width, diagonal, kind, sides, values, scores)
                for lane in range(count):
                    out[first + lane, unit] = scores[lane]


@c_inline
def unit_side(kind: cython.int, weight: cython.double, value: cython.double) -> cython.double:
    """What is mapped for the prototype."""
    return weight - value if depends_on_difference(kind) else weight


@c_inline
def score_mapped_tile(
    matrix: DoublePointer,
    axes: Index,
    width: Index,
    diagonal: cython.bint,
    kind: cython.int,
    sides: cython.p_double,
    values: cython.p_double,
    scores: cython.p_double,
) -> cython.void:
    totals = cython.declare(cython.double[PRODUCT_COLUMNS])
    unit_squares = cython.declare(cython.double[PRODUCT_COLUMNS])
    row_squares = cython.declare(cython.double[PRODUCT_COLUMNS])
    units = cython.declare(cython.double[PRODUCT_COLUMNS])
    rows = cython.declare(cython.double[PRODUCT_COLUMNS])
    for lane in range(PRODUCT_COLUMNS):
        totals[lane] = unit_squares[lane] = row_squares[lane] = rows[lane] = 0.0
    for axis in range(axes):
        factors: DoublePointer = matrix + (axis if diagonal else axis * width)
        start: Index = axis * PRODUCT_COLUMNS if diagonal else 0
        map_tile(factors, 1 if diagonal else width, sides + start, units)
        if not depends_on_difference(kind):
            map_tile(factors, 1 if diagonal else width, values + start, rows)
        if kind == COSINE:
            for lane in range(PRODUCT_COLUMNS):
                unit_squares[lane] += units[lane] * units[lane]
                row_squares[lane] += rows[lane] * rows[lane]
        for lane in range(PRODUCT_COLUMNS):
            totals[lane] += term(kind, rows[lane], units[lane])
    for lane in range(PRODUCT_COLUMNS):
        scores[lane] = score(kind, totals[lane], row_squares[lane], unit_squares[lane])


@c_inline
def map_tile(
    factors: DoublePointer, count: Index, tile: cython.p_double, out: cython.p_double
) -> cython.void:
    """`out = factors @ tile`."""
    for lane in range(PRODUCT_COLUMNS):
        out[lane] = 0.0
    for column in range(count):
        for lane in range(PRODUCT_COLUMNS):
            out[lane] += factors[column] * tile[column * PRODUCT_COLUMNS + lane]


def mapped_gradients(
    rows: Doubles2,
    weights: Doubles2,
    maps: Doubles3,
    diagonal: cython.bint,
    kind: cython.int,
    chosen: Ints2,
    factors: Doubles2,
    by_weights: cython.double[:, ::1],
    by_maps: cython.double[:, :, ::1],
) -> None:
    """Add the gradients of each row's distances to its `chosen` prototypes, times `factors`."""
    width: Index = rows.shape[1]
    axes: Index = width if diagonal else maps.shape[1]
    transposed: Doubles3 = np.ascontiguousarray(np.swapaxes(maps, 1, 2))
    scratch: cython.double[:, ::1] = np.zeros((6, max(width, axes)))
    row = empty_row(cython.address(scratch[0, 0]), width)
    side: cython.p_double = cython.address(scratch[2, 0])
    back: cython.p_double = cython.address(scratch[3, 0])
    mapped_unit: cython.p_double = cython.address(scratch[4, 0])
    mapped_row: cython.p_double = cython.address(scratch[5, 0])
    with cython.nogil:
        for at in range(rows.shape[0]):
            load_row(cython.address(rows[at, 0]), width, kind, cython.address(row))
            for pair in range(chosen.shape[0]):
                unit: Index = chosen[pair, at]
                which: Index = unit % maps.shape[0]
                for column in range(width):
                    weight: cython.double = weights[unit, column] * row.known[column]
                    side[column] = unit_side(kind, weight, row.values[column])
                forward: DoublePointer = cython.address(transposed[which, 0, 0])
                map_row(side, width, forward, diagonal, mapped_unit, axes)
                if not depends_on_difference(kind):
                    map_row(row.values, width, forward, diagonal, mapped_row, axes)
                to_gradients(kind, mapped_unit, mapped_row, axes, factors[pair, at])
                map_row(mapped_unit, axes, cython.address(maps[which, 0, 0]), diagonal, back, width)
                for column in range(width):
                    by_weights[unit, column] += back[column] * row.known[column]
                by_matrix: cython.p_double = cython.address(by_maps[which, 0, 0])
                add_outer(mapped_unit, axes, side, width, diagonal, by_matrix)
                if not depends_on_difference(kind):
                    add_outer(mapped_row, axes, row.values, width, diagonal, by_matrix)


@c_inline
def map_row(
    source: cython.p_double,
    count: Index,
    matrix: DoublePointer,
    diagonal: cython.bint,
    target: cython.p_double,
    width: Index,
) -> cython.void:
    """`target = source @ matrix`."""
    for column in range(width):
        target[column] = source[column] * matrix[column] if diagonal else 0.0
    if diagonal:
        return
    # Four rows at a time, in the same order, spare three trips through `target`.
    for at in range(count // 4):
        four: DoublePointer = matrix + 4 * at * width
        first: cython.double = source[4 * at]
        second: cython.double = source[4 * at + 1]
        third: cython.double = source[4 * at + 2]
        fourth: cython.double = source[4 * at + 3]
        for column in range(width):
            total: cython.double = target[column] + first * four[column]
            total = total + second * four[width + column] + third * four[2 * width + column]
            target[column] = total + fourth * four[3 * width + column]
    for at in range(count - count % 4, count):
        first = source[at]
        for column in range(width):
            target[column] += first * matrix[at * width + column]


@c_inline
def add_outer(
    left: cython.p_double,
    count: Index,
    right: cython.p_double,
    width: Index,
    diagonal: cython.bint,
    out: cython.p_double,
) -> cython.void:
    """Add the outer product of `left` and `right` to `out`, or only its diagonal."""
    for column in range(width if diagonal else 0):
        out[column] += left[column] * right[column]
    for at in range(0 if diagonal else count):
        factor: cython.double = left[at]
        for column in range(width):
            out[at * width + column] += factor * right[column]


@c_inline
def to_gradients(
    kind: cython.int,
    unit: cython.p_double,
    row: cython.p_double,
    axes: Index,
    factor: cython.double,
) -> cython.void:
    """Replace the mapped sides by the distance's gradients by them, times `factor`."""
    if depends_on_difference(kind):
        for axis in range(axes):
            unit[axis] = factor * term_slope(kind, 0, unit[axis])
    elif kind == COSINE:
        to_cosine_gradients(unit, row, axes, factor)
    else:
        for axis in range(axes):
            by_unit: cython.double = term_slope(kind, row[axis], unit[axis])
            row[axis] = factor * term_slope(kind, unit[axis], row[axis])
            unit[axis] = factor * by_unit


@c_inline
def to_cosine_gradients(
    unit: cython.p_double, row: cython.p_double, axes: Index, factor: cython.double
) -> cython.void:
    product: cython.double = 0.0
    unit_square: cython.double = 0.0
    row_square: cython.double = 0.0
    for axis in range(axes):
        product += unit[axis] * row[axis]
        unit_square += unit[axis] * unit[axis]
        row_square += row[axis] * row[axis]
    lengths: cython.double = sqrt(unit_square) * sqrt(row_square)
    for axis in range(axes):
        by_unit: cython.double = product / unit_square * unit[axis] - row[axis]
        by_row: cython.double = product / row_square * row[axis] - unit[axis]
        unit[axis] = factor * by_unit / lengths if lengths > 0 else 0.0
        row[axis] = factor * by_row / lengths if lengths > 0 else 0.0


def nearest_rivals(
    rows: Doubles2,
    weights: Doubles2,
    classes: Longs,
    unit_classes: Longs,
    chosen: cython.longlong[:, ::1],
    squares: cython.double[:, ::1],
) -> None:
    """For rows without gaps, fill `chosen[0]` with the nearest prototype of each row's class and
    `chosen[1]` with the nearest of another; `squares` gets their squared Euclidean distances."""
    width: Index = rows.shape[1]
    values: cython.double[:, ::1] = np.zeros((width, PRODUCT_COLUMNS))
    totals = cython.declare(cython.double[PRODUCT_COLUMNS])
    least_right = cython.declare(cython.double[PRODUCT_COLUMNS])
    least_wrong = cython.declare(cython.double[PRODUCT_COLUMNS])
    best_right = cython.declare(cython.longlong[PRODUCT_COLUMNS])
    best_wrong = cython.declare(cython.longlong[PRODUCT_COLUMNS])
    wanted = cython.declare(cython.longlong[PRODUCT_COLUMNS])
    with cython.nogil:
        for tile in range((rows.shape[0] + PRODUCT_COLUMNS - 1) // PRODUCT_COLUMNS):
            first: Index = tile * PRODUCT_COLUMNS
            count: Index = min(PRODUCT_COLUMNS, rows.shape[0] - first)
            for lane in range(PRODUCT_COLUMNS):
                at: Index = first + min(lane, count - 1)
                wanted[lane] = classes[at]
                least_right[lane] = least_wrong[lane] = INFINITY
                best_right[lane] = best_wrong[lane] = 0
                for column in range(width):
                    values[column, lane] = rows[at, column]
            cells: cython.p_double = cython.address(values[0, 0])
            for unit in range(weights.shape[0]):
                for lane in range(PRODUCT_COLUMNS):
                    totals[lane] = 0.0
                for column in range(width):
                    weight: cython.double = weights[unit, column]
                    for lane in range(PRODUCT_COLUMNS):
                        value: cython.double = cells[column * PRODUCT_COLUMNS + lane]
                        totals[lane] += term(EUCLIDEAN, value, weight)
                unit_class: cython.longlong = unit_classes[unit]
                for lane in range(PRODUCT_COLUMNS):
                    right: cython.double = totals[lane] if wanted[lane] == unit_class else INFINITY
                    wrong: cython.double = INFINITY if wanted[lane] == unit_class else totals[lane]
                    best_right[lane] = unit if right < least_right[lane] else best_right[lane]
                    best_wrong[lane] = unit if wrong < least_wrong[lane] else best_wrong[lane]
                    least_right[lane] = right if right < least_right[lane] else least_right[lane]
                    least_wrong[lane] = wrong if wrong < least_wrong[lane] else least_wrong[lane]
            for lane in range(count):
                chosen[0, first + lane] = best_right[lane]
                chosen[1, first + lane] = best_wrong[lane]
                squares[0, first + lane] = least_right[lane]
                squares[1, first + lane] = least_wrong[lane]
