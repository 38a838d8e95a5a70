"""Per-group column summaries that neither overflow nor cancel, whatever the numbers' size."""

import cython
from cython.cimports.libc.math import INFINITY

from .constants import DEVIATION, HIGH, LANES, LOW, MEAN, MISSING, NONZERO, WEIGHT
from .declarations import Doubles, Index, Ints, Longs, Real

# A summary is [group][strip][SUMMARY_ROWS][LANES]; column c is in strip c // LANES.


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def note_range(cell: cython.p_double, value: cython.double, weight: cython.double) -> cython.void:
    counted: cython.bint = (value == value) & (weight > 0)
    low: cython.double = value if counted else INFINITY
    high: cython.double = value if counted else -INFINITY
    cell[WEIGHT * LANES] += weight if counted else 0.0
    cell[LOW * LANES] = low if low < cell[LOW * LANES] else cell[LOW * LANES]
    cell[HIGH * LANES] = high if high > cell[HIGH * LANES] else cell[HIGH * LANES]
    cell[MISSING * LANES] += 0.0 if value == value else 1.0
    cell[NONZERO * LANES] += 0.0 if value == 0 else 1.0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def note_moments(cell: cython.p_double, value: cython.double, weight: cython.double) -> cython.void:
    """Sum the value and its square, measured from the middle of its range in half ranges."""
    low: cython.double = cell[LOW * LANES] * 0.5
    high: cython.double = cell[HIGH * LANES] * 0.5
    moved: cython.double = (value - (low + high)) / (high - low)
    moved = moved if (value == value) & (high > low) & (weight > 0) else 0.0
    cell[MEAN * LANES] += weight * moved
    cell[DEVIATION * LANES] += weight * moved * moved


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def note(
    moments: cython.bint, cell: cython.p_double, value: cython.double, weight: cython.double
) -> cython.void:
    if moments:
        note_moments(cell, value, weight)
    else:
        note_range(cell, value, weight)


def summarise_dense(
    rows: cython.const[Real][:, ::1],
    weights: Doubles,
    groups: Ints,
    moments: cython.bint,
    summary: cython.double[:, :, :, ::1],
) -> None:
    """One of the two passes: ranges, or then `moments`. Empty `groups` are all 0; -1 is none."""
    width: Index = rows.shape[1]
    at: Index
    strip: Index
    lane: Index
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
                        note(moments, cells + lane, rows[at, first + lane], weight)
                else:
                    for lane in range(LANES):
                        note(moments, cells + lane, rows[at, first + lane], weight)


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
    at: Index
    entry: Index
    with cython.nogil:
        for at in range(starts.shape[0] - 1):
            group: Index = groups[at] if groups.shape[0] else 0
            weight: cython.double = weights[at] if weights.shape[0] else 1.0
            for entry in range(starts[at], starts[at + 1] if group >= 0 else 0):
                column: Index = columns[entry]
                cell: cython.p_double = cython.address(
                    summary[group, column // LANES, 0, column % LANES]
                )
                note(moments, cell, values[entry], weight)
