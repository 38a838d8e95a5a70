"""Greedy k-means++ within groups of rows, which compete for the seeds."""

import cython
import numpy as np

from .constants import PANEL, PANEL_ROWS, PANEL_SCORES
from .declarations import DoublePointer, Doubles, Doubles2, Index, IntPointer, Ints
from .decorators import c_function, c_inline
from .panels import aligned_floats, fill_panels, move_row, panels_for, score_panel, squared_length

# A group's rows, as panels. `errors` are their weighted squared distances to its seeds, `offers`
# what those would be with each of PANEL_ROWS more, and `totals` the errors' sum in each lane.
SeedGroup = cython.struct(
    members=IntPointer,
    count=Index,
    panels=cython.p_float,
    masses=cython.p_float,
    errors=cython.p_float,
    offers=cython.p_float,
    totals=cython.float[PANEL],
    best=Index,  # of the offers
    row=Index,  # that makes it
    gain=cython.double,
)
SeedRows = cython.struct(
    points=DoublePointer, width=Index, scale=cython.double, moved=cython.p_float
)


def seed_groups(
    points: Doubles2,
    masses: Doubles,
    starts: Ints,
    members: Ints,
    scale: cython.double,
    randoms: Doubles2,
    seeds: cython.int[::1],
) -> None:
    """Fill `seeds` with row numbers: each group's first, and then the best offer of any group.

    Group n is `members[starts[n] : starts[n + 1]]`. `randoms` has PANEL_ROWS for each seed.
    """
    width: Index = points.shape[1]
    count: Index = starts.shape[0] - 1
    size: Index = (members.shape[0] + (count + 1) * PANEL) * (width + 3 + PANEL_ROWS)
    scratch: cython.float[::1] = np.zeros(size + PANEL_ROWS * width, np.float32)
    room: cython.longlong[::1] = np.zeros(count * (cython.sizeof(SeedGroup) // 8 + 1), np.int64)
    groups = cython.cast(cython.pointer[SeedGroup], cython.address(room[0]))
    rows = SeedRows(
        points=cython.address(points[0, 0]),
        width=width,
        scale=scale,
        moved=cython.address(scratch[size]),
    )
    free: cython.p_float = aligned_floats(cython.address(scratch[0]))
    with cython.nogil:
        for seed in range(seeds.shape[0]):
            group: cython.pointer[SeedGroup] = groups + (seed if seed < count else 0)
            if seed < count:
                group.members = cython.address(members[starts[seed]])
                group.count = starts[seed + 1] - starts[seed]
                free = open_group(group, rows, cython.address(masses[0]), free)
            else:
                for number in range(count):
                    group = groups + number if groups[number].gain > group.gain else group
            seeds[seed] = group.row
            accept_offer(group)
            make_offers(group, rows, cython.address(randoms[seed, 0]))


@c_function
def open_group(
    group: cython.pointer[SeedGroup], rows: SeedRows, masses: DoublePointer, free: cython.p_float
) -> cython.p_float:
    """Lay the group out at `free`, with its first row on offer. Returns the memory after it."""
    padded: Index = panels_for(group.count) * PANEL
    group.panels = free
    group.masses = free + padded * (rows.width + 1)
    group.errors = group.masses + padded
    group.offers = group.errors + padded
    group.row = group.members[0]
    fill_panels(rows.points, group.members, group.count, rows.scale, rows.width, free)
    for at in range(group.count):
        group.masses[at] = masses[group.members[at]]
        square: cython.float = free[((at // PANEL + 1) * (rows.width + 1) - 1) * PANEL + at % PANEL]
        group.offers[at] = group.masses[at] * square
    return group.offers + PANEL_ROWS * padded


@c_inline
def accept_offer(group: cython.pointer[SeedGroup]) -> cython.void:
    padded: Index = panels_for(group.count) * PANEL
    for at in range(padded):
        group.errors[at] = group.offers[group.best * padded + at]
    sum_lanes(group.errors, padded, group.totals)


@c_inline
def sum_lanes(values: cython.p_float, padded: Index, totals: cython.p_float) -> cython.double:
    """Fill `totals` with the sum in each lane, and return the sum of all."""
    sums = cython.declare(cython.float[PANEL])
    for lane in range(PANEL):
        sums[lane] = 0
    for number in range(padded // PANEL):
        for lane in range(PANEL):
            sums[lane] += values[number * PANEL + lane]
    total: cython.double = 0
    for lane in range(PANEL):
        totals[lane] = sums[lane]
        total += sums[lane]
    return total


@c_inline
def draw_by_error(group: cython.pointer[SeedGroup], share: cython.double) -> Index:
    """The row at `share` of the group's error: first its lane, and then its place in that."""
    lane: Index = 0
    while lane < min(PANEL, group.count) - 1 and share >= group.totals[lane]:
        share -= group.totals[lane]
        lane += 1
    while lane + PANEL < group.count and share >= group.errors[lane]:
        share -= group.errors[lane]
        lane += PANEL
    return group.members[lane]


@c_function
def make_offers(
    group: cython.pointer[SeedGroup], rows: SeedRows, randoms: DoublePointer
) -> cython.void:
    """Draw PANEL_ROWS rows by their errors, and note the one that would take most error away."""
    width: Index = rows.width
    padded: Index = panels_for(group.count) * PANEL
    drawn = cython.declare(cython.int[PANEL_ROWS])
    squares = cython.declare(cython.float[PANEL_ROWS])
    scores = cython.declare(cython.float[PANEL_SCORES])
    origin: DoublePointer = rows.points + group.members[0] * width
    error: cython.double = sum_lanes(group.totals, PANEL, scores)
    for trial in range(PANEL_ROWS):
        drawn[trial] = draw_by_error(group, randoms[trial] * error)
        moved: cython.p_float = rows.moved + trial * width
        move_row(rows.points + drawn[trial] * width, origin, rows.scale, width, moved)
        squares[trial] = squared_length(moved, width)
    for number in range(padded // PANEL):
        score_panel(rows.moved, group.panels + number * (width + 1) * PANEL, width, scores)
        masses: cython.p_float = group.masses + number * PANEL
        errors: cython.p_float = group.errors + number * PANEL
        for trial in range(PANEL_ROWS):
            offers: cython.p_float = group.offers + trial * padded + number * PANEL
            for lane in range(PANEL):
                offer: cython.float = masses[lane] * (scores[trial * PANEL + lane] + squares[trial])
                offer = offer if offer > 0 else 0
                offers[lane] = offer if offer < errors[lane] else errors[lane]
    for trial in range(PANEL_ROWS):
        gain: cython.double = error - sum_lanes(group.offers + trial * padded, padded, scores)
        if trial == 0 or gain > group.gain:
            group.best, group.row, group.gain = trial, drawn[trial], gain
