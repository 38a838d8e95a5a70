"""Per-group column summaries that neither overflow nor cancel, whatever the numbers' size."""

import cython
from cython.cimports.libc.math import INFINITY, sqrt

from .constants import DEVIATION, HIGH, LANES, LOW, MEAN, MISSING, NONZERO, WEIGHT
from .declarations import DoublePointer, Doubles, Doubles3, Index, Ints, Longs, Real
from .decorators import c_inline

# A summary is [group][strip][SUMMARY_ROWS][LANES]; column c is in strip c // LANES.


@c_inline
def add_to_range(cell: cython.p_double, value: cython.double, weight: cython.double) -> cython.void:
    counted: cython.bint = (value == value) & (weight > 0)
    low: cython.double = value if counted else INFINITY
    high: cython.double = value if counted else -INFINITY
    cell[WEIGHT * LANES] += weight if counted else 0.0
    cell[LOW * LANES] = low if low < cell[LOW * LANES] else cell[LOW * LANES]
    cell[HIGH * LANES] = high if high > cell[HIGH * LANES] else cell[HIGH * LANES]
    cell[MISSING * LANES] += 0.0 if value == value else 1.0
    cell[NONZERO * LANES] += 0.0 if value == 0 else 1.0


@c_inline
def add_to_moments(
    cell: cython.p_double, value: cython.double, weight: cython.double
) -> cython.void:
    """Sum the value and its square, measured from the middle of its range in half ranges."""
    low: cython.double = cell[LOW * LANES] * 0.5
    high: cython.double = cell[HIGH * LANES] * 0.5
    moved: cython.double = (value - (low + high)) / (high - low)
    moved = moved if (value == value) & (high > low) & (weight > 0) else 0.0
    cell[MEAN * LANES] += weight * moved
    cell[DEVIATION * LANES] += weight * moved * moved


@c_inline
def add_value(
    moments: cython.bint, cell: cython.p_double, value: cython.double, weight: cython.double
) -> cython.void:
    if moments:
        add_to_moments(cell, value, weight)
    else:
        add_to_range(cell, value, weight)


def summarise_dense(
    rows: cython.const[Real][:, ::1],
    weights: Doubles,
    groups: Ints,
    moments: cython.bint,
    summary: cython.double[:, :, :, ::1],
) -> None:
    """One of the two passes: ranges, or then `moments`. Empty `groups` are all 0; -1 is none."""
    width: Index = rows.shape[1]
    with cython.nogil:
        for at in range(rows.shape[0]):
            group: Index = groups[at] if groups.shape[0] else 0
            weight: cython.double = weights[at] if weights.shape[0] else 1.0
            for strip in range(summary.shape[1] if group >= 0 else 0):
                cells: cython.p_double = cython.address(summary[group, strip, 0, 0])
                first: Index = strip * LANES
                # Lanes past the last column read on into the next row, and are not used.
                if first + LANES > width and at + LANES >= rows.shape[0]:
                    for lane in range(width - first):
                        add_value(moments, cells + lane, rows[at, first + lane], weight)
                else:
                    for lane in range(LANES):
                        add_value(moments, cells + lane, rows[at, first + lane], weight)


def summarise_sparse(
    starts: Longs,
    columns: Ints,
    values: Doubles,
    weights: Doubles,
    groups: Ints,
    moments: cython.bint,
    summary: cython.double[:, :, :, ::1],
) -> None:
    """`summarise_dense` for the stored values of sparse rows."""
    with cython.nogil:
        for at in range(starts.shape[0] - 1):
            group: Index = groups[at] if groups.shape[0] else 0
            weight: cython.double = weights[at] if weights.shape[0] else 1.0
            for entry in range(starts[at], starts[at + 1] if group >= 0 else 0):
                column: Index = columns[entry]
                cell: cython.p_double = cython.address(
                    summary[group, column // LANES, 0, column % LANES]
                )
                add_value(moments, cell, values[entry], weight)


def finish_moments(strips: cython.double[:, :, ::1]) -> None:
    """Turn the sums of `add_to_moments` into means and deviations."""
    with cython.nogil:
        for strip in range(strips.shape[0]):
            for lane in range(LANES):
                cell: cython.p_double = cython.address(strips[strip, 0, lane])
                known: cython.bint = cell[WEIGHT * LANES] > 0
                low: cython.double = cell[LOW * LANES] * 0.5 if known else 0.0
                high: cython.double = cell[HIGH * LANES] * 0.5 if known else 0.0
                weight: cython.double = cell[WEIGHT * LANES] if known else 1.0
                moved: cython.double = cell[MEAN * LANES] / weight
                variance: cython.double = cell[DEVIATION * LANES] / weight - moved * moved
                cell[MEAN * LANES] = low + high + moved * (high - low)
                cell[DEVIATION * LANES] = sqrt(variance if variance > 0 else 0.0) * (high - low)


def merge_summaries(strips: cython.double[:, :, ::1], others: Doubles3) -> None:
    """Add the finished `others` into `strips`."""
    with cython.nogil:
        for strip in range(strips.shape[0]):
            for lane in range(LANES):
                other: DoublePointer = cython.address(others[strip, 0, lane])
                merge_cell(cython.address(strips[strip, 0, lane]), other)


@c_inline
def merge_cell(cell: cython.p_double, other: DoublePointer) -> cython.void:
    weight: cython.double = cell[WEIGHT * LANES] + other[WEIGHT * LANES]
    low: cython.double = min(cell[LOW * LANES], other[LOW * LANES])
    high: cython.double = max(cell[HIGH * LANES], other[HIGH * LANES])
    share: cython.double = other[WEIGHT * LANES] / (weight if weight > 0 else 1.0)
    both: cython.double = share * (1 - share)
    # In half ranges, so that squares stay finite.
    half_range: cython.double = high * 0.5 - low * 0.5
    half_range = half_range if half_range > 0 else 1.0
    shift: cython.double = (other[MEAN * LANES] * 0.5 - cell[MEAN * LANES] * 0.5) / half_range * 2
    deviation: cython.double = cell[DEVIATION * LANES] / half_range
    other_deviation: cython.double = other[DEVIATION * LANES] / half_range
    variance: cython.double = (1 - share) * deviation * deviation
    variance += share * other_deviation * other_deviation
    variance += both * shift * shift if both > 0 else 0.0
    mean: cython.double = (1 - share) * cell[MEAN * LANES] + share * other[MEAN * LANES]
    cell[WEIGHT * LANES] = weight
    cell[LOW * LANES] = low
    cell[HIGH * LANES] = high
    cell[MISSING * LANES] += other[MISSING * LANES]
    cell[NONZERO * LANES] += other[NONZERO * LANES]
    cell[MEAN * LANES] = low if high == low else mean
    cell[DEVIATION * LANES] = sqrt(variance) * half_range
