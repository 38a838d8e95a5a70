"""The cost of cross-entropy LVQ, and its gradients.

A row becomes the point `row @ matrix` or, if the matrix is empty, stays as it is. Its distance to
a unit is `sum(stretches * (point - unit) ** 2) + floor`, and a class's probability falls with the
eighth power of the distance to its nearest unit. All is float32, and added in one order.
"""

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, sqrt

from .constants import PRODUCT_COLUMNS
from .declarations import FloatPointer, Floats, Floats2, Index, IntPointer, Ints, Longs
from .decorators import c_inline

# The eighth power of a ratio below this would be subnormal, which is very slow.
LEAST_RATIO = 1e-4
# A class whose probability is this near its due moves too little to be worth the time.
LEAST_RESIDUAL = 2e-4


def cross_entropy_gradients(
    values: Floats,
    columns: Ints,
    starts: Longs,
    classes: Longs,
    masses: Floats,
    numbers: Longs,
    first_units: Longs,
    matrix: Floats2,
    units: Floats2,
    stretches: Floats2,
    floors: Floats,
    by_matrix: cython.float[:, ::1],
    by_units: cython.float[:, ::1],
    by_stretches: cython.float[:, ::1],
    by_floors: cython.float[::1],
) -> float:
    """The summed cost of the sparse rows that `numbers` names. Its gradients are added to `by_*`.

    A row whose class has probability p costs its mass times `4 * (1 - p ** (1 / 4))`.
    The units of class c are those from `first_units[c]` up to `first_units[c + 1]`.
    """
    axes: Index = units.shape[1]
    count: Index = first_units.shape[0] - 1
    mapped: cython.bint = matrix.shape[0] > 0
    points: cython.float[:, ::1] = np.zeros((PRODUCT_COLUMNS + 1, axes), np.float32)
    tile: cython.float[:, ::1] = np.zeros((axes, PRODUCT_COLUMNS), np.float32)
    by_class: cython.float[:, :, ::1] = np.zeros((2, count, PRODUCT_COLUMNS), np.float32)
    nearest: cython.int[:, ::1] = np.zeros((count, PRODUCT_COLUMNS), np.int32)
    distances: cython.p_float = cython.address(by_class[0, 0, 0])
    chances: cython.p_float = cython.address(by_class[1, 0, 0])
    pull: cython.p_float = cython.address(points[PRODUCT_COLUMNS, 0])
    total: cython.double = 0
    with cython.nogil:
        for turn in range((numbers.shape[0] + PRODUCT_COLUMNS - 1) // PRODUCT_COLUMNS):
            first: Index = turn * PRODUCT_COLUMNS
            lanes: Index = min(PRODUCT_COLUMNS, numbers.shape[0] - first)
            for lane in range(lanes):
                row: Index = numbers[first + lane]
                point: cython.p_float = cython.address(points[lane, 0])
                map_entries(
                    cython.address(values[starts[row]]),
                    cython.address(columns[starts[row]]),
                    starts[row + 1] - starts[row],
                    cython.address(matrix[0, 0]) if mapped else cython.NULL,
                    axes,
                    point,
                )
            for axis in range(axes):
                for lane in range(PRODUCT_COLUMNS):
                    tile[axis, lane] = points[lane, axis]
            for label in range(count):
                nearest_stretched(
                    cython.address(tile[0, 0]),
                    axes,
                    cython.address(units[0, 0]),
                    cython.address(stretches[0, 0]),
                    cython.address(floors[0]),
                    first_units[label],
                    first_units[label + 1],
                    distances + label * PRODUCT_COLUMNS,
                    cython.address(nearest[label, 0]),
                )
            to_chances(distances, count, chances)

            for lane in range(lanes):
                row = numbers[first + lane]
                point = cython.address(points[lane, 0])
                root: cython.double = sqrt(sqrt(chances[classes[row] * PRODUCT_COLUMNS + lane]))
                total += masses[row] * 4 * (1 - root)
                moved: cython.bint = False
                mass: cython.float = masses[row] * root
                for axis in range(axes):
                    pull[axis] = 0
                for label in range(count):
                    due: cython.float = label == classes[row]
                    residual: cython.float = due - chances[label * PRODUCT_COLUMNS + lane]
                    if -LEAST_RESIDUAL < residual < LEAST_RESIDUAL:
                        continue
                    moved = True
                    unit: Index = nearest[label, lane]
                    slope: cython.float = 8 * residual * mass
                    slope /= distances[label * PRODUCT_COLUMNS + lane]
                    by_floors[unit] += slope
                    add_pair(
                        slope,
                        point,
                        cython.address(units[unit, 0]),
                        cython.address(stretches[unit, 0]),
                        axes,
                        pull,
                        cython.address(by_units[unit, 0]),
                        cython.address(by_stretches[unit, 0]),
                    )
                for entry in range(starts[row], starts[row + 1] if mapped and moved else 0):
                    line: cython.p_float = cython.address(by_matrix[columns[entry], 0])
                    value: cython.float = values[entry]
                    for axis in range(axes):
                        line[axis] += value * pull[axis]
    return total


@c_inline
def map_entries(
    values: FloatPointer,
    columns: IntPointer,
    count: Index,
    matrix: FloatPointer,
    axes: Index,
    point: cython.p_float,
) -> cython.void:
    for axis in range(axes):
        point[axis] = 0
    if matrix == cython.NULL:
        for entry in range(count):
            point[columns[entry]] = values[entry]
        return
    # Four entries at a time spare three trips through `point`.
    for four in range(count // 4):
        at: Index = 4 * four
        first: FloatPointer = matrix + columns[at] * axes
        second: FloatPointer = matrix + columns[at + 1] * axes
        third: FloatPointer = matrix + columns[at + 2] * axes
        fourth: FloatPointer = matrix + columns[at + 3] * axes
        one: cython.float = values[at]
        two: cython.float = values[at + 1]
        three: cython.float = values[at + 2]
        last: cython.float = values[at + 3]
        for axis in range(axes):
            pair: cython.float = one * first[axis] + two * second[axis]
            point[axis] += pair + (three * third[axis] + last * fourth[axis])
    for entry in range(count - count % 4, count):
        first = matrix + columns[entry] * axes
        one = values[entry]
        for axis in range(axes):
            point[axis] += one * first[axis]


@c_inline
def nearest_stretched(
    tile: cython.p_float,
    axes: Index,
    units: FloatPointer,
    stretches: FloatPointer,
    floors: FloatPointer,
    first: Index,
    end: Index,
    distances: cython.p_float,
    nearest: cython.p_int,
) -> cython.void:
    """For each point of the tile, the nearest of the units from `first` up to `end`."""
    totals = cython.declare(cython.float[PRODUCT_COLUMNS])
    least = cython.declare(cython.float[PRODUCT_COLUMNS])
    best = cython.declare(cython.int[PRODUCT_COLUMNS])
    for lane in range(PRODUCT_COLUMNS):
        least[lane] = INFINITY
        best[lane] = first
    for unit in range(first, end):
        number: cython.int = unit
        for lane in range(PRODUCT_COLUMNS):
            totals[lane] = floors[unit]
        for axis in range(axes):
            place: cython.float = units[unit * axes + axis]
            stretch: cython.float = stretches[unit * axes + axis]
            for lane in range(PRODUCT_COLUMNS):
                gap: cython.float = tile[axis * PRODUCT_COLUMNS + lane] - place
                totals[lane] += stretch * gap * gap
        for lane in range(PRODUCT_COLUMNS):
            best[lane] = number if totals[lane] < least[lane] else best[lane]
            least[lane] = totals[lane] if totals[lane] < least[lane] else least[lane]
    for lane in range(PRODUCT_COLUMNS):
        distances[lane] = least[lane]
        nearest[lane] = best[lane]


@c_inline
def to_chances(distances: cython.p_float, count: Index, chances: cython.p_float) -> cython.void:
    """Both are [class][lane]."""
    least = cython.declare(cython.float[PRODUCT_COLUMNS])
    totals = cython.declare(cython.float[PRODUCT_COLUMNS])
    lowest: cython.float = LEAST_RATIO
    for lane in range(PRODUCT_COLUMNS):
        least[lane] = INFINITY
        totals[lane] = 0
    for label in range(count):
        for lane in range(PRODUCT_COLUMNS):
            distance: cython.float = distances[label * PRODUCT_COLUMNS + lane]
            least[lane] = distance if distance < least[lane] else least[lane]
    for label in range(count):
        for lane in range(PRODUCT_COLUMNS):
            odds: cython.float = least[lane] / distances[label * PRODUCT_COLUMNS + lane]
            odds = odds if odds > lowest else lowest
            odds *= odds
            odds *= odds
            odds *= odds
            chances[label * PRODUCT_COLUMNS + lane] = odds
            totals[lane] += odds
    for label in range(count):
        for lane in range(PRODUCT_COLUMNS):
            chances[label * PRODUCT_COLUMNS + lane] /= totals[lane]


@c_inline
def add_pair(
    slope: cython.float,
    point: cython.p_float,
    unit: FloatPointer,
    stretches: FloatPointer,
    axes: Index,
    by_point: cython.p_float,
    by_unit: cython.p_float,
    by_stretches: cython.p_float,
) -> cython.void:
    """Add the gradients of the distance from a point to a unit, times `slope`."""
    for axis in range(axes):
        gap: cython.float = point[axis] - unit[axis]
        by_stretches[axis] += slope * gap * gap
    twice: cython.float = 2 * slope
    for axis in range(axes):
        force: cython.float = twice * stretches[axis] * (point[axis] - unit[axis])
        by_point[axis] += force
        by_unit[axis] -= force
