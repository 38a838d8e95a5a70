"""Each row's nearest units, exactly: the screen's candidates are settled in float64."""

import cython
import numpy as np
from cython.cimports.libc.math import NAN

from .constants import COSINE, EUCLIDEAN, LANES, TILE_ROWS, TILE_UNITS
from .declarations import Doubles, Doubles3, Index, Ints, Longs, Real
from .distance import Ranking, Row, distance_from, rank, score, score_group, stage, term, unranked
from .online import aligned
from .screen import Screen, Verdict, screen_tile

Units = cython.struct(weights=cython.p_double, count=Index, width=Index, kind=cython.int)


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
    row = Row(values=cython.address(scratch[0]), known=cython.address(scratch[width]), square=0.0)
    screen = cython.declare(Screen)
    screen.kind = kind
    screen.width = width
    screen.groups = factors.shape[0]
    screen.middle = cython.cast(cython.p_double, cython.address(middle[0]))
    screen.scale = scale
    screen.factors = cython.cast(cython.p_float, cython.address(factors[0, 0, 0]))
    screen.longest = longest
    screen.tile = cython.cast(cython.p_float, aligned(row.known + width))
    screen.scores = screen.tile + 2 * width * TILE_ROWS
    wanted: cython.int = nearest.shape[0]
    measured: cython.bint = distances.shape[0] > 0
    verdict = cython.declare(Verdict)
    tile: Index
    lane: Index
    with cython.nogil:
        for tile in range((rows.shape[0] + TILE_ROWS - 1) // TILE_ROWS):
            start: Index = tile * TILE_ROWS
            count: Index = min(TILE_ROWS, rows.shape[0] - start)
            cells: cython.pointer[cython.const[Real]] = cython.address(rows[start, 0])
            screen_tile(screen, cells, count, wanted, cython.address(verdict))
            for lane in range(count):
                # A row with nothing known ties every unit, so it has one candidate only
                # where there is one unit.
                if verdict.count[lane] == 1 and not measured and unit_count > 1:
                    nearest[0, start + lane] = verdict.last[lane]
                    continue
                gaps: cython.bint = stage(cells + lane * width, width, kind, cython.address(row))
                share: cython.double = share_known(row, shares) if gaps else 1.0
                ranking = settle(units, row, screen, cython.address(verdict), lane, wanted)
                record(ranking, kind, share, start + lane, nearest, distances)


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
    """`nearest_dense` for sparse rows, whose stored values correct each unit's `at_zero`."""
    width: Index = weights.shape[1]
    units = units_of(weights, unit_count, kind)
    scratch: cython.double[::1] = np.empty(2 * width)
    row = Row(values=cython.address(scratch[0]), known=cython.address(scratch[width]), square=0.0)
    totals = cython.declare(cython.double[LANES])
    unseen = cython.declare(cython.double[LANES])
    at: Index
    entry: Index
    group: Index
    lane: Index
    with cython.nogil:
        for at in range(starts.shape[0] - 1):
            row.square = 0.0
            absent: Index = 0
            share: cython.double = 1.0
            for entry in range(starts[at], starts[at + 1]):
                if values[entry] == values[entry]:
                    row.square += values[entry] * values[entry]
                else:
                    absent += 1
                    share -= shares[columns[entry]]
            ranking = unranked()
            cancels: cython.bint = False
            for group in range(weights.shape[0]):
                for lane in range(LANES):
                    totals[lane] = 0.0
                    unseen[lane] = 0.0
                for entry in range(starts[at], starts[at + 1]):
                    own: cython.p_double = units.weights + (group * width + columns[entry]) * LANES
                    value: cython.double = values[entry]
                    if value != value:
                        for lane in range(LANES):
                            unseen[lane] += zero_term(kind, own[lane])
                    elif kind == EUCLIDEAN:
                        for lane in range(LANES):
                            totals[lane] += value * (value - 2 * own[lane])
                    else:
                        for lane in range(LANES):
                            totals[lane] += term(kind, value, own[lane]) - term(kind, 0, own[lane])
                for lane in range(min(LANES, unit_count - group * LANES)):
                    rest: cython.double = at_zero[group * LANES + lane] - unseen[lane]
                    cancels |= kind == COSINE and rest < 1e-6 * unseen[lane]
                    total: cython.double = totals[lane] if kind == COSINE else totals[lane] + rest
                    scored: cython.double = score(kind, total, row.square, rest)
                    rank(cython.address(ranking), group * LANES + lane, scored)
            # Where the correction cancels nearly all of the start, its digits are lost.
            if cancels or (kind != COSINE and ranking.least < 1e-6 * at_zero[ranking.winner]):
                for entry in range(width):
                    row.values[entry] = 0.0
                for entry in range(starts[at], starts[at + 1]):
                    row.values[columns[entry]] = values[entry]
                stage(row.values, width, kind, cython.address(row))
                ranking = rank_all(units, row, cython.NULL, 0)
            record(ranking, kind, share if absent < width else 0.0, at, nearest, distances)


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
    row = Row(values=cython.address(scratch[0]), known=cython.address(scratch[width]), square=0.0)
    scores = cython.declare(cython.double[LANES])
    at: Index
    group: Index
    lane: Index
    with cython.nogil:
        for at in range(rows.shape[0]):
            has_gaps: cython.bint = stage(
                cython.address(rows[at, 0]), width, kind, cython.address(row)
            )
            share: cython.double = share_known(row, shares) if has_gaps else 1.0
            for group in range(weights.shape[0]):
                score_group(units.weights + group * width * LANES, width, kind, row, scores)
                for lane in range(LANES):
                    found: cython.double = distance_from(kind, scores[lane], share)
                    out[at, group * LANES + lane] = found if share > 0 else NAN


def totals_at_zero(weights: Doubles3, kind: cython.int, totals: cython.double[::1]) -> None:
    """Add up each unit's terms for a row of zeros; under cosine, its squared length."""
    group: Index
    attribute: Index
    lane: Index
    for group in range(weights.shape[0]):
        for attribute in range(weights.shape[1]):
            for lane in range(LANES):
                totals[group * LANES + lane] += zero_term(kind, weights[group, attribute, lane])


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def zero_term(kind: cython.int, weight: cython.double) -> cython.double:
    return weight * weight if kind == COSINE else term(kind, 0, weight)


@cython.cfunc
def units_of(weights: Doubles3, count: Index, kind: cython.int) -> Units:
    start = cython.cast(cython.p_double, cython.address(weights[0, 0, 0]))
    return Units(weights=start, count=count, width=weights.shape[1], kind=kind)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def share_known(row: Row, shares: Doubles) -> cython.double:
    known: cython.double = 0.0
    whole: cython.double = 0.0
    attribute: Index
    for attribute in range(shares.shape[0]):
        known += row.known[attribute] * shares[attribute]
        whole += shares[attribute]
    return known / whole


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def settle(
    units: Units,
    row: Row,
    screen: Screen,
    verdict: cython.pointer[Verdict],
    lane: Index,
    wanted: cython.int,
) -> Ranking:
    count: cython.int = verdict.count[lane]
    if count == 0:
        return rank_all(units, row, cython.NULL, 0)
    if count > wanted:
        return rank_all(units, row, screen.scores + lane, verdict.limit[lane])
    scores = cython.declare(cython.double[LANES])
    ranking = unranked()
    at: cython.int
    for at in range(2 - count, 2):
        unit: Index = verdict.last[lane] if at else verdict.first[lane]
        group: cython.p_double = units.weights + unit // LANES * units.width * LANES
        score_group(group, units.width, units.kind, row, scores)
        rank(cython.address(ranking), unit, scores[unit % LANES])
    return ranking


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def rank_all(units: Units, row: Row, screened: cython.p_float, limit: cython.float) -> Ranking:
    """Rank every unit, or those whose `screened` score is within `limit`."""
    scores = cython.declare(cython.double[LANES])
    ranking = unranked()
    scored_group: Index = -1
    unit: Index
    for unit in range(units.count):
        if screened and screened[unit * TILE_ROWS] > limit:
            continue
        if unit // LANES != scored_group:
            scored_group = unit // LANES
            group: cython.p_double = units.weights + scored_group * units.width * LANES
            score_group(group, units.width, units.kind, row, scores)
        rank(cython.address(ranking), unit, scores[unit % LANES])
    return ranking


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def record(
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
