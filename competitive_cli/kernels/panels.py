"""Products of a few rows with a panel of PANEL points, in float32.

Unlike the screen's, these sums decide results. So they are made in column order with no fused
multiply-add, and every build gives the same bits. Rows and points are first moved to an origin near
them and scaled to about 1, which keeps their differences within float32's reach.
"""

import cython
import numpy as np
from cython.cimports.libc.math import sqrtf

from .constants import LANES, PANEL, PANEL_ROWS, PANEL_SCORES
from .declarations import DoublePointer, Doubles, Index, IntPointer, Real
from .decorators import c_function, c_inline
from .units import aligned


@c_inline
def aligned_floats(start: cython.p_float) -> cython.p_float:
    return cython.cast(cython.p_float, aligned(cython.cast(cython.p_double, start)))


@c_inline
def panels_for(count: Index) -> Index:
    return (count + PANEL - 1) // PANEL


@c_inline
def move_row(
    cells: cython.pointer[cython.const[Real]],
    origin: DoublePointer,
    scale: cython.double,
    width: Index,
    moved: cython.p_float,
) -> cython.void:
    for column in range(width):
        moved[column] = (cells[column] - origin[column]) * scale


@c_function
def fill_panels(
    points: DoublePointer,
    members: IntPointer,
    count: Index,
    scale: cython.double,
    width: Index,
    panels: cython.p_float,
) -> cython.void:
    """Lay out `points[members]` as [panel][width + 1][PANEL], with the first as the origin.

    A lane holds -2w and then |w|². Spare lanes repeat the first point.
    """
    squares = cython.declare(cython.float[PANEL])
    origin: DoublePointer = points + members[0] * width
    for number in range(panels_for(count)):
        panel: cython.p_float = panels + number * (width + 1) * PANEL
        for lane in range(PANEL):
            at: Index = number * PANEL + lane
            point: DoublePointer = points + members[at if at < count else 0] * width
            for column in range(width):
                panel[column * PANEL + lane] = (origin[column] - point[column]) * (2 * scale)
        for lane in range(PANEL):
            squares[lane] = 0
        for column in range(width):
            for lane in range(PANEL):
                squares[lane] += panel[column * PANEL + lane] * panel[column * PANEL + lane]
        for lane in range(PANEL):
            panel[width * PANEL + lane] = squares[lane] / 4


@c_inline
def score_panel(
    rows: cython.p_float, panel: cython.p_float, width: Index, scores: cython.p_float
) -> cython.void:
    """Fill `scores[row][lane]` with the panel's last line plus each row's product with the rest.

    The four rows have a named total each, which compilers keep in registers.
    """
    a = cython.declare(cython.float[PANEL])
    b = cython.declare(cython.float[PANEL])
    c = cython.declare(cython.float[PANEL])
    d = cython.declare(cython.float[PANEL])
    for lane in range(PANEL):
        a[lane] = b[lane] = c[lane] = d[lane] = panel[width * PANEL + lane]
    for column in range(width):
        for lane in range(PANEL):
            factor: cython.float = panel[column * PANEL + lane]
            a[lane] += factor * rows[column]
            b[lane] += factor * rows[width + column]
            c[lane] += factor * rows[2 * width + column]
            d[lane] += factor * rows[3 * width + column]
    for lane in range(PANEL):
        scores[lane], scores[PANEL + lane] = a[lane], b[lane]
        scores[2 * PANEL + lane], scores[3 * PANEL + lane] = c[lane], d[lane]


@c_inline
def squared_length(row: cython.p_float, width: Index) -> cython.float:
    sums = cython.declare(cython.float[LANES])
    for lane in range(LANES):
        sums[lane] = 0
    for strip in range(width // LANES):
        for lane in range(LANES):
            sums[lane] += row[strip * LANES + lane] * row[strip * LANES + lane]
    total: cython.float = 0
    for lane in range(LANES):
        total += sums[lane]
    for column in range(width - width % LANES, width):
        total += row[column] * row[column]
    return total


def panel_products(
    rows: cython.const[Real][:, ::1],
    origin: Doubles,
    scale: cython.double,
    panels: cython.const[cython.float][:, :, ::1],
    out: cython.float[:, ::1],
    with_rest: cython.bint,
) -> None:
    """Fill `out[row]` with the scores of the row, moved and scaled, on every panel.

    `with_rest` is for orthonormal axes and a last lane of zeros. That lane gets the length of
    what the axes leave of the row.
    """
    width: Index = rows.shape[1]
    scratch: cython.float[::1] = np.zeros(PANEL_ROWS * width + PANEL, np.float32)
    moved: cython.p_float = aligned_floats(cython.address(scratch[0]))
    middle: DoublePointer = cython.address(origin[0])
    scores = cython.declare(cython.float[PANEL_SCORES])
    with cython.nogil:
        for step in range((rows.shape[0] + PANEL_ROWS - 1) // PANEL_ROWS):
            first: Index = step * PANEL_ROWS
            count: Index = min(PANEL_ROWS, rows.shape[0] - first)
            for at in range(count):
                cells: cython.pointer[cython.const[Real]] = cython.address(rows[first + at, 0])
                move_row(cells, middle, scale, width, moved + at * width)
            for number in range(panels.shape[0]):
                panel = cython.cast(cython.p_float, cython.address(panels[number, 0, 0]))
                score_panel(moved, panel, width, scores)
                for at in range(count):
                    for lane in range(PANEL):
                        out[first + at, number * PANEL + lane] = scores[at * PANEL + lane]
            for at in range(count if with_rest else 0):
                rest: cython.float = squared_length(moved + at * width, width)
                rest -= squared_length(cython.address(out[first + at, 0]), out.shape[1])
                out[first + at, out.shape[1] - 1] = sqrtf(rest) if rest > 0 else 0
