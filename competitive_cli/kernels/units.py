"""One row against units that are stored [group][attribute][LANES]: scoring, ranking and moving.

A missing value adds nothing to a score, and moves no weight.
"""

import cython
from cython.cimports.libc.math import INFINITY

from .constants import COSINE, EUCLIDEAN, LANES, LEAST_WEIGHT, WEKA
from .declarations import Doubles3, Index, IntPointer, Real
from .decorators import c_inline
from .distance import score, term

Units = cython.struct(weights=cython.p_double, count=Index, width=Index, kind=cython.int)
# Where a value is missing, both `values` and `known` have 0. `square` is only for the cosine.
Row = cython.struct(values=cython.p_double, known=cython.p_double, square=cython.double)
# The two nearest units so far, and their scores.
Ranking = cython.struct(
    winner=Index, runner_up=Index, least=cython.double, next_least=cython.double
)


@cython.cfunc
def units_of(weights: Doubles3, count: Index, kind: cython.int) -> Units:
    start = cython.cast(cython.p_double, cython.address(weights[0, 0, 0]))
    return Units(weights=start, count=count, width=weights.shape[1], kind=kind)


@c_inline
def aligned(start: cython.p_double) -> cython.p_double:
    """The first cache line at or after `start`."""
    return start + (64 - cython.cast(cython.size_t, start) % 64) % 64 // 8


@c_inline
def empty_row(scratch: cython.p_double, width: Index) -> Row:
    """A row that is kept in the first `2 * width` numbers of `scratch`."""
    return Row(values=scratch, known=scratch + width, square=0.0)


@c_inline
def load_cell(cell: cython.double, value: cython.p_double, known: cython.p_double) -> cython.void:
    known[0] = 1.0 if cell == cell else 0.0
    value[0] = cell if cell == cell else 0.0


@c_inline
def load_row(
    cells: cython.pointer[cython.const[Real]],
    width: Index,
    kind: cython.int,
    row: cython.pointer[Row],
) -> cython.bint:
    """Fill `row` from its cells, and say whether any is missing."""
    missing: cython.longlong = 0
    values: cython.p_double = row.values
    known: cython.p_double = row.known
    for attribute in range(width):
        cell: cython.double = cells[attribute]
        load_cell(cell, values + attribute, known + attribute)
        missing |= cell != cell
    if kind == COSINE:
        row.square = 0.0
        for attribute in range(width):
            row.square += values[attribute] * values[attribute]
    return missing != 0


@c_inline
def sweep_group(
    weights: cython.p_double,
    width: Index,
    kind: cython.int,
    truncated: IntPointer,
    gaps: cython.bint,
    row: Row,
    scores: cython.p_double,
    moves: cython.bint,
    last: Row,
    pulls: cython.p_double,
) -> cython.void:
    """Score one group of units against `row`; if it `moves`, pull it towards `last` first.

    Callers pass constants for the switches, so each gets a loop without them. `gaps` says that
    values may be missing, and `truncated` marks the nominal attributes of WEKA's distance.
    """
    totals = cython.declare(cython.double[LANES])
    squares = cython.declare(cython.double[LANES])
    pull = cython.declare(cython.double[LANES])
    for lane in range(LANES):
        totals[lane] = 0.0
        squares[lane] = 0.0
        pull[lane] = pulls[lane] if moves else 0.0
    for attribute in range(width):
        value: cython.double = row.values[attribute]
        known: cython.double = row.known[attribute] if gaps and kind != WEKA else 1.0
        target: cython.double = last.values[attribute] if moves else 0.0
        target_known: cython.double = last.known[attribute] if moves and gaps else 1.0
        term_kind: cython.int = EUCLIDEAN if kind == WEKA and not truncated[attribute] else kind
        for lane in range(LANES):
            weight: cython.double = weights[attribute * LANES + lane]
            if moves:
                weight += pull[lane] * ((target - weight) * target_known)
                weights[attribute * LANES + lane] = weight
            totals[lane] += term(term_kind, value, weight) * known
            if kind == COSINE:
                squares[lane] += weight * weight * known
    for lane in range(LANES):
        scores[lane] = score(kind, totals[lane], row.square, squares[lane])


@c_inline
def score_group(units: Units, group: Index, row: Row, scores: cython.p_double) -> cython.void:
    """Score one group of units against a row, under any distance but WEKA's."""
    width: Index = units.width
    kind: cython.int = units.kind
    weights: cython.p_double = units.weights + group * width * LANES
    # A constant distance makes the loop faster. The last call serves any distance.
    if kind == EUCLIDEAN:
        sweep_group(weights, width, EUCLIDEAN, cython.NULL, True, row, scores, False, row, scores)
    elif kind != WEKA:
        sweep_group(weights, width, kind, cython.NULL, True, row, scores, False, row, scores)


@c_inline
def unranked() -> Ranking:
    return Ranking(winner=0, runner_up=0, least=INFINITY, next_least=INFINITY)


@c_inline
def rank(ranking: cython.pointer[Ranking], unit: Index, scored: cython.double) -> cython.void:
    """Enter a unit. Units are entered in rising order, so the first of equals wins."""
    wins: cython.bint = scored < ranking.least
    beaten: cython.double = ranking.least if wins else scored
    beaten_unit: Index = ranking.winner if wins else unit
    ranking.runner_up = beaten_unit if beaten < ranking.next_least else ranking.runner_up
    ranking.next_least = beaten if beaten < ranking.next_least else ranking.next_least
    ranking.winner = unit if wins else ranking.winner
    ranking.least = scored if wins else ranking.least


@c_inline
def rank_all(units: Units, row: Row) -> Ranking:
    scores = cython.declare(cython.double[LANES])
    ranking = unranked()
    for group in range((units.count + LANES - 1) // LANES):
        score_group(units, group, row, scores)
        for lane in range(min(LANES, units.count - group * LANES)):
            rank(cython.address(ranking), group * LANES + lane, scores[lane])
    return ranking


@c_inline
def move_unit(
    weights: cython.p_double,
    width: Index,
    unit: Index,
    row: Row,
    pull: cython.double,
    gaps: cython.bint,
    flush: cython.bint,
) -> cython.void:
    """Move a unit `pull` of the way to `row`. With `flush`, tiny weights become 0."""
    weights += unit // LANES * width * LANES + unit % LANES
    for attribute in range(width):
        known: cython.double = row.known[attribute] if gaps else 1.0
        weight: cython.double = weights[attribute * LANES]
        weight += pull * ((row.values[attribute] - weight) * known)
        kept: cython.bint = not flush or weight > LEAST_WEIGHT or weight < -LEAST_WEIGHT
        weights[attribute * LANES] = weight if kept else 0.0
