"""Each row's nearest units, exactly: the screen's candidates are settled in float64."""

import cython
import numpy as np
from cython.cimports.libc.math import NAN

from .constants import COSINE, EUCLIDEAN, LANES, MANHATTAN, TILE_ROWS, TILE_UNITS
from .declarations import (
    DoublePointer,
    Doubles,
    Doubles2,
    Doubles3,
    Index,
    IntPointer,
    Ints,
    Longs,
    Real,
)
from .decorators import c_function, c_inline
from .distance import distance_from, score, term
from .screen import Candidates, Screen, screen_tile
from .units import (
    Ranking,
    Row,
    Units,
    aligned,
    empty_row,
    load_row,
    rank,
    rank_all,
    score_group,
    units_of,
    unranked,
)

# A difference below this share of its terms has lost too many digits.
LEAST_REMAINDER = 1e-6

# The entries from `first` to before `end`.
SparseRow = cython.struct(columns=IntPointer, values=DoublePointer, first=Index, end=Index)


def nearest_dense(
    rows: cython.const[Real][:, ::1],
    weights: Doubles3,
    unit_count: Index,
    kind: cython.int,
    shares: Doubles,
    middle: Doubles,
    scale: cython.double,
    factors: cython.const[cython.float][:, :, ::1],
    longest: cython.float,
    nearest: cython.int[:, ::1],
    distances: cython.double[:, ::1],
) -> None:
    """Fill `nearest[0]` with the winners, and `nearest[1]`, if there is one, with the runners-up.

    `distances` has as many rows, or none if they are not wanted. A row with nothing known gets
    unit -1. `shares` is the part of a whole row that each column stands for.
    """
    width: Index = rows.shape[1]
    units = units_of(weights, unit_count, kind)
    scratch: cython.double[::1] = np.empty(
        (width + factors.shape[0] * TILE_UNITS) * TILE_ROWS + 2 * width + LANES
    )
    row = empty_row(cython.address(scratch[0]), width)
    screen = cython.declare(Screen)
    screen.kind = kind
    screen.width = width
    screen.groups = factors.shape[0]
    screen.middle = cython.address(middle[0])
    screen.scale = scale
    screen.factors = cython.cast(cython.p_float, cython.address(factors[0, 0, 0]))
    screen.longest = longest
    screen.tile = cython.cast(cython.p_float, aligned(row.known + width))
    screen.scores = screen.tile + 2 * width * TILE_ROWS
    wanted: cython.int = nearest.shape[0]
    wants_distances: cython.bint = distances.shape[0] > 0
    candidates = cython.declare(Candidates)
    with cython.nogil:
        for tile in range((rows.shape[0] + TILE_ROWS - 1) // TILE_ROWS):
            start: Index = tile * TILE_ROWS
            count: Index = min(TILE_ROWS, rows.shape[0] - start)
            cells: cython.pointer[cython.const[Real]] = cython.address(rows[start, 0])
            screen_tile(screen, cells, count, wanted, cython.address(candidates))
            for lane in range(count):
                # A row with nothing known ties every unit, so it has one candidate only
                # where there is one unit.
                if candidates.count[lane] == 1 and not wants_distances and unit_count > 1:
                    nearest[0, start + lane] = candidates.last[lane]
                    continue
                gaps: cython.bint = load_row(cells + lane * width, width, kind, cython.address(row))
                share: cython.double = share_known(row, shares) if gaps else 1.0
                ranking = rank_candidates(
                    units, row, screen, cython.address(candidates), lane, wanted
                )
                store_ranking(ranking, kind, share, start + lane, nearest, distances)


def winner_distances(
    rows: cython.const[Real][:, ::1], units: Doubles2, winners: Ints, out: cython.double[::1]
) -> None:
    """Each row's Euclidean distance to its winner, as `nearest_dense` gives it; NaN for a gap.

    A sum in column order waits on each addition, so four rows are summed side by side.
    """
    width: Index = rows.shape[1]
    places = cython.declare(cython.Py_ssize_t[4])
    near = cython.declare(cython.Py_ssize_t[4])
    totals = cython.declare(cython.double[4])
    with cython.nogil:
        for step in range((rows.shape[0] + 3) // 4):
            for lane in range(4):
                places[lane] = min(4 * step + lane, rows.shape[0] - 1)
                near[lane] = max(0, winners[places[lane]])
                totals[lane] = 0.0
            for column in range(width):
                for lane in range(4):
                    cell: cython.double = rows[places[lane], column]
                    totals[lane] += term(EUCLIDEAN, cell, units[near[lane], column])
            for lane in range(min(4, rows.shape[0] - 4 * step)):
                out[4 * step + lane] = distance_from(EUCLIDEAN, totals[lane], 1.0)


def nearest_sparse(
    starts: Longs,
    columns: Ints,
    values: Doubles,
    weights: Doubles3,
    unit_count: Index,
    kind: cython.int,
    shares: Doubles,
    at_zero: Doubles,
    nearest: cython.int[:, ::1],
    distances: cython.double[:, ::1],
) -> None:
    """`nearest_dense` for sparse rows. `at_zero` is each unit's total for a row of zeros,
    which the stored values then correct."""
    width: Index = weights.shape[1]
    units = units_of(weights, unit_count, kind)
    scratch: cython.double[::1] = np.empty(2 * width)
    row = empty_row(cython.address(scratch[0]), width)
    stored = SparseRow(
        columns=cython.address(columns[0]), values=cython.address(values[0]), first=0, end=0
    )
    totals = cython.declare(cython.double[LANES])
    at_missing = cython.declare(cython.double[LANES])
    with cython.nogil:
        for at in range(starts.shape[0] - 1):
            stored.first, stored.end = starts[at], starts[at + 1]
            row.square = 0.0
            missing: Index = 0
            share: cython.double = 1.0
            for entry in range(stored.first, stored.end):
                if values[entry] == values[entry]:
                    row.square += values[entry] * values[entry]
                else:
                    missing += 1
                    share -= shares[columns[entry]]
            ranking = unranked()
            cancels: cython.bint = False
            for group in range(weights.shape[0]):
                group_weights: cython.p_double = units.weights + group * width * LANES
                # A constant distance makes the loop faster. The last call serves any distance.
                if kind == EUCLIDEAN:
                    sum_stored(EUCLIDEAN, group_weights, stored, totals, at_missing)
                elif kind == MANHATTAN:
                    sum_stored(MANHATTAN, group_weights, stored, totals, at_missing)
                elif kind == COSINE:
                    sum_stored(COSINE, group_weights, stored, totals, at_missing)
                else:
                    sum_stored(kind, group_weights, stored, totals, at_missing)
                for lane in range(min(LANES, unit_count - group * LANES)):
                    rest: cython.double = at_zero[group * LANES + lane] - at_missing[lane]
                    cancels |= kind == COSINE and rest < LEAST_REMAINDER * at_missing[lane]
                    total: cython.double = totals[lane] if kind == COSINE else totals[lane] + rest
                    scored: cython.double = score(kind, total, row.square, rest)
                    rank(cython.address(ranking), group * LANES + lane, scored)
            # Where the correction cancels nearly all of the start, its digits are lost.
            if cancels or (
                kind != COSINE and ranking.least < LEAST_REMAINDER * at_zero[ranking.winner]
            ):
                for entry in range(width):
                    row.values[entry] = 0.0
                for entry in range(stored.first, stored.end):
                    row.values[columns[entry]] = values[entry]
                load_row(row.values, width, kind, cython.address(row))
                ranking = rank_all(units, row)
            store_ranking(ranking, kind, share if missing < width else 0.0, at, nearest, distances)


def all_distances(
    rows: cython.const[Real][:, ::1],
    weights: Doubles3,
    kind: cython.int,
    shares: Doubles,
    out: cython.double[:, ::1],
) -> None:
    """Fill `out[row]` with the distance to every unit, and to the padding after them."""
    width: Index = rows.shape[1]
    units = units_of(weights, out.shape[1], kind)
    scratch: cython.double[::1] = np.empty(2 * width)
    row = empty_row(cython.address(scratch[0]), width)
    scores = cython.declare(cython.double[LANES])
    with cython.nogil:
        for at in range(rows.shape[0]):
            cells: cython.pointer[cython.const[Real]] = cython.address(rows[at, 0])
            gaps: cython.bint = load_row(cells, width, kind, cython.address(row))
            share: cython.double = share_known(row, shares) if gaps else 1.0
            for group in range(weights.shape[0]):
                score_group(units, group, row, scores)
                for lane in range(LANES):
                    found: cython.double = distance_from(kind, scores[lane], share)
                    out[at, group * LANES + lane] = found if share > 0 else NAN


def totals_at_zero(weights: Doubles3, kind: cython.int, totals: cython.double[::1]) -> None:
    """Add up each unit's terms for a row of zeros; under cosine, its squared length."""
    for group in range(weights.shape[0]):
        for attribute in range(weights.shape[1]):
            for lane in range(LANES):
                totals[group * LANES + lane] += zero_term(kind, weights[group, attribute, lane])


@c_inline
def sum_stored(
    kind: cython.int,
    weights: cython.p_double,
    row: SparseRow,
    totals: cython.p_double,
    at_missing: cython.p_double,
) -> cython.void:
    """For a group of units, sum what the row's stored values add to their totals at zero,
    and the terms at zero that its missing values take away."""
    sums = cython.declare(cython.double[LANES])
    for lane in range(LANES):
        sums[lane] = at_missing[lane] = 0.0
    for entry in range(row.first, row.end):
        column: cython.p_double = weights + row.columns[entry] * LANES
        value: cython.double = row.values[entry]
        if value != value:
            for lane in range(LANES):
                at_missing[lane] += zero_term(kind, column[lane])
        elif kind == EUCLIDEAN:
            for lane in range(LANES):
                sums[lane] += value * (value - 2 * column[lane])
        else:
            for lane in range(LANES):
                sums[lane] += term(kind, value, column[lane]) - term(kind, 0, column[lane])
    for lane in range(LANES):
        totals[lane] = sums[lane]


@c_inline
def zero_term(kind: cython.int, weight: cython.double) -> cython.double:
    return weight * weight if kind == COSINE else term(kind, 0, weight)


@c_inline
def share_known(row: Row, shares: Doubles) -> cython.double:
    """The part of a whole row that its known values stand for."""
    known: cython.double = 0.0
    whole: cython.double = 0.0
    for attribute in range(shares.shape[0]):
        known += row.known[attribute] * shares[attribute]
        whole += shares[attribute]
    return known / whole


@c_inline
def rank_candidates(
    units: Units,
    row: Row,
    screen: Screen,
    candidates: cython.pointer[Candidates],
    lane: Index,
    wanted: cython.int,
) -> Ranking:
    """Rank, exactly, the units that the screen left for the row in `lane`."""
    count: cython.int = candidates.count[lane]
    if count == 0:
        return rank_all(units, row)
    if count > wanted:
        return rank_within(units, row, screen.scores + lane, candidates.limit[lane])
    scores = cython.declare(cython.double[LANES])
    ranking = unranked()
    for at in range(2 - count, 2):
        unit: Index = candidates.last[lane] if at else candidates.first[lane]
        score_group(units, unit // LANES, row, scores)
        rank(cython.address(ranking), unit, scores[unit % LANES])
    return ranking


@c_function
def rank_within(units: Units, row: Row, screened: cython.p_float, limit: cython.float) -> Ranking:
    """Rank the units whose `screened` score is within `limit`."""
    scores = cython.declare(cython.double[LANES])
    ranking = unranked()
    scored_group: Index = -1
    for unit in range(units.count):
        if screened[unit * TILE_ROWS] > limit:
            continue
        if unit // LANES != scored_group:
            scored_group = unit // LANES
            score_group(units, scored_group, row, scores)
        rank(cython.address(ranking), unit, scores[unit % LANES])
    return ranking


@c_inline
def store_ranking(
    ranking: Ranking,
    kind: cython.int,
    share: cython.double,
    at: Index,
    nearest: cython.int[:, ::1],
    distances: cython.double[:, ::1],
) -> cython.void:
    nearest[0, at] = ranking.winner if share > 0 else -1
    if distances.shape[0] > 0:
        distances[0, at] = distance_from(kind, ranking.least, share) if share > 0 else NAN
    if distances.shape[0] > 1:
        nearest[1, at] = ranking.runner_up if share > 0 else -1
        distances[1, at] = distance_from(kind, ranking.next_least, share) if share > 0 else NAN
