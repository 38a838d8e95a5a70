"""Each row's nearest unit among those of a short list, to float32's precision."""

import cython
import numpy as np

from .constants import PANEL, PANEL_ROWS, PANEL_SCORES
from .declarations import DoublePointer, Doubles2, Index, IntPointer, Ints, Real
from .decorators import c_inline
from .panels import aligned_floats, fill_panels, move_row, panels_for, score_panel


def nearest_listed(
    rows: cython.const[Real][:, ::1],
    chosen: Ints,
    starts: Ints,
    members: Ints,
    units: Doubles2,
    scale: cython.double,
    winners: cython.int[::1],
) -> None:
    """Search list `chosen[row]`, which is `members[starts[list] : starts[list + 1]]`.

    The rows of one list are taken together, so that its units are laid out once.
    """
    width: Index = rows.shape[1]
    lists: Index = starts.shape[0] - 1
    longest: Index = 0
    for number in range(lists):
        longest = max(longest, starts[number + 1] - starts[number])
    size: Index = (width + 1) * PANEL
    scratch: cython.float[::1] = np.zeros((panels_for(longest) + 1) * size + PANEL, np.float32)
    panels: cython.p_float = aligned_floats(cython.address(scratch[0]))
    moved: cython.p_float = panels + panels_for(longest) * size
    ends: cython.int[::1] = np.zeros(lists + 1, np.int32)
    order: cython.int[::1] = np.empty(rows.shape[0] + 1, np.int32)
    points: DoublePointer = cython.address(units[0, 0])
    places = cython.declare(cython.int[PANEL_ROWS])
    with cython.nogil:
        sort_by_list(chosen, lists, cython.address(ends[0]), cython.address(order[0]))
        for number in range(lists):
            first: Index = ends[number - 1] if number else 0
            if first == ends[number]:
                continue
            listed: IntPointer = cython.address(members[starts[number]])
            length: Index = starts[number + 1] - starts[number]
            fill_panels(points, listed, length, scale, width, panels)
            while first < ends[number]:
                count: Index = min(PANEL_ROWS, ends[number] - first)
                for at in range(count):
                    row: Index = order[first + at]
                    cells: cython.pointer[cython.const[Real]] = cython.address(rows[row, 0])
                    move_row(cells, points + listed[0] * width, scale, width, moved + at * width)
                least_places(moved, panels, panels_for(length), width, places)
                for at in range(count):
                    winners[order[first + at]] = listed[places[at] if places[at] < length else 0]
                first += count


@c_inline
def sort_by_list(
    chosen: Ints, lists: Index, ends: cython.p_int, order: cython.p_int
) -> cython.void:
    """A counting sort, after which the rows of list n end at `order[ends[n]]`."""
    for at in range(chosen.shape[0]):
        ends[chosen[at] + 1] += 1
    for number in range(lists):
        ends[number + 1] += ends[number]
    for at in range(chosen.shape[0]):
        order[ends[chosen[at]]] = at
        ends[chosen[at]] += 1


@c_inline
def least_places(
    rows: cython.p_float, panels: cython.p_float, count: Index, width: Index, places: cython.p_int
) -> cython.void:
    """For each row, the place of its least score in `count` panels.

    A score's bits are made to order as integers do, and its lane replaces the last of them. One
    minimum, which vectorises, then finds both.
    """
    scores = cython.declare(cython.float[PANEL_SCORES])
    best = cython.declare(cython.int[PANEL_ROWS])
    bits = cython.cast(cython.p_int, cython.address(scores[0]))
    highest: cython.int = 2147483647
    for at in range(PANEL_ROWS):
        best[at], places[at] = highest, 0
    for number in range(count):
        score_panel(rows, panels + number * (width + 1) * PANEL, width, scores)
        for at in range(PANEL_ROWS):
            least: cython.int = highest
            for lane in range(PANEL):
                key: cython.int = bits[at * PANEL + lane]
                key = ((key ^ ((key >> 31) & highest)) & -PANEL) | cython.cast(cython.int, lane)
                least = key if key < least else least
            place: cython.int = number * PANEL + (least & (PANEL - 1))
            places[at] = place if least < best[at] else places[at]
            best[at] = least if least < best[at] else best[at]
