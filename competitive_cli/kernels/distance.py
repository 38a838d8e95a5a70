"""The exact distances, in float64. Training, search and prediction all end here."""

import cython
from cython.cimports.libc.math import INFINITY, fabs, sqrt, trunc

from .constants import COSINE, EUCLIDEAN, LANES, MANHATTAN, WEKA
from .declarations import Index, Real


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def term(kind: cython.int, value: cython.double, weight: cython.double) -> cython.double:
    """What one attribute adds to the total."""
    if kind == MANHATTAN:
        return fabs(value - weight)
    if kind == COSINE:
        return value * weight
    if kind == WEKA:
        return 1.0 if trunc(value) != trunc(weight) else 0.0
    return (value - weight) * (value - weight)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def score(
    kind: cython.int, total: cython.double, row_square: cython.double, unit_square: cython.double
) -> cython.double:
    """What units are ranked by: never negative, and least for the nearest."""
    if kind != COSINE:
        return total
    lengths: cython.double = sqrt(row_square) * sqrt(unit_square)
    apart: cython.double = 1.0 - total / lengths if lengths > 0 else 1.0
    return apart if apart > 0 else 0.0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def distance_from(kind: cython.int, scored: cython.double, share: cython.double) -> cython.double:
    """The distance behind a score that saw only `share` of the attributes."""
    if kind == COSINE:
        return scored
    if kind == MANHATTAN:
        return scored / share
    return sqrt(scored / share)


# A row made ready for `sweep_group`: a missing value is 0 in `known`, and a number in `values`.
Row = cython.struct(values=cython.p_double, known=cython.p_double, square=cython.double)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def stage(
    cells: cython.pointer[cython.const[Real]],
    width: Index,
    kind: cython.int,
    row: cython.pointer[Row],
) -> cython.bint:
    """Fill `row` from its cells, and say whether any is missing."""
    absent: cython.longlong = 0
    values: cython.p_double = row.values
    known: cython.p_double = row.known
    attribute: Index
    for attribute in range(width):
        cell: cython.double = cells[attribute]
        known[attribute] = 1.0 if cell == cell else 0.0
        values[attribute] = cell if cell == cell else 0.0
        absent |= cell != cell
    if kind == COSINE:
        row.square = 0.0
        for attribute in range(width):
            row.square += values[attribute] * values[attribute]
    return absent != 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def sweep_group(
    weights: cython.p_double,
    width: Index,
    kind: cython.int,
    truncated: cython.p_int,
    gaps: cython.bint,
    row: Row,
    scores: cython.p_double,
    moves: cython.bint,
    last: Row,
    pulls: cython.p_double,
) -> cython.void:
    """Score one group of units against `row`; if it `moves`, pull it towards `last` first.

    Callers pass constants for the switches, so each gets a loop without them.
    """
    totals = cython.declare(cython.double[LANES])
    squares = cython.declare(cython.double[LANES])
    pull = cython.declare(cython.double[LANES])
    lane: Index
    attribute: Index
    for lane in range(LANES):
        totals[lane] = 0.0
        squares[lane] = 0.0
        pull[lane] = pulls[lane] if moves else 0.0
    for attribute in range(width):
        value: cython.double = row.values[attribute]
        counts: cython.double = row.known[attribute] if gaps and kind != WEKA else 1.0
        target: cython.double = last.values[attribute] if moves else 0.0
        pulled: cython.double = last.known[attribute] if moves and gaps else 1.0
        rule: cython.int = EUCLIDEAN if kind == WEKA and not truncated[attribute] else kind
        for lane in range(LANES):
            weight: cython.double = weights[attribute * LANES + lane]
            if moves:
                weight += pull[lane] * ((target - weight) * pulled)
                weights[attribute * LANES + lane] = weight
            totals[lane] += term(rule, value, weight) * counts
            if kind == COSINE:
                squares[lane] += weight * weight * counts
    for lane in range(LANES):
        scores[lane] = score(kind, totals[lane], row.square, squares[lane])


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def score_group(
    weights: cython.p_double, width: Index, kind: cython.int, row: Row, scores: cython.p_double
) -> cython.void:
    """Score one group of units against a staged row."""
    if kind == EUCLIDEAN:
        sweep_group(weights, width, EUCLIDEAN, cython.NULL, True, row, scores, False, row, scores)
    elif kind != WEKA:
        sweep_group(weights, width, kind, cython.NULL, True, row, scores, False, row, scores)


# The two nearest units so far, and their scores.
Ranking = cython.struct(
    winner=Index, runner_up=Index, least=cython.double, next_least=cython.double
)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def unranked() -> Ranking:
    return Ranking(winner=0, runner_up=0, least=INFINITY, next_least=INFINITY)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def rank(ranking: cython.pointer[Ranking], unit: Index, scored: cython.double) -> cython.void:
    """Enter a unit. Units are entered in rising order, so the first of equals wins."""
    wins: cython.bint = scored < ranking.least
    beaten: cython.double = ranking.least if wins else scored
    beaten_unit: Index = ranking.winner if wins else unit
    ranking.runner_up = beaten_unit if beaten < ranking.next_least else ranking.runner_up
    ranking.next_least = beaten if beaten < ranking.next_least else ranking.next_least
    ranking.winner = unit if wins else ranking.winner
    ranking.least = scored if wins else ranking.least
