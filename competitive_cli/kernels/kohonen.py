"""Kohonen's supervised rules. A rule is a branch of `pulls_of`, and a name in constants.py."""

import cython
import numpy as np

from .constants import LANES, LVQ1, LVQ3, MANHATTAN, OLVQ1
from .declarations import Doubles, Doubles2, Index, Ints
from .distance import Ranking, Row, rank, score_group, stage, unranked

Rule = cython.struct(
    name=cython.int,
    rate=cython.double,
    # Each prototype's own rate, for OLVQ1, which never lets one rise above `rate`.
    rates=cython.p_double,
    # A row is in the window if its least score is above this share of its next.
    window=cython.double,
    epsilon=cython.double,
)
# The share of the way to the row that its two nearest prototypes move; negative is away.
Pulls = cython.struct(winner=cython.double, runner_up=cython.double)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def pulls_of(
    rule: Rule, ranking: Ranking, winner_right: cython.bint, runner_up_right: cython.bint
) -> Pulls:
    sign: cython.double = 1.0 if winner_right else -1.0
    if rule.name == LVQ1:
        return Pulls(winner=sign * rule.rate, runner_up=0.0)
    if rule.name == OLVQ1:
        own: cython.double = rule.rates[ranking.winner]
        divisor: cython.double = 1 + sign * own
        rule.rates[ranking.winner] = own / divisor if own < rule.rate * divisor else rule.rate
        return Pulls(winner=sign * own, runner_up=0.0)
    if winner_right != runner_up_right and ranking.least > rule.window * ranking.next_least:
        return Pulls(winner=sign * rule.rate, runner_up=-sign * rule.rate)
    if rule.name == LVQ3 and winner_right and runner_up_right:
        return Pulls(winner=rule.epsilon * rule.rate, runner_up=rule.epsilon * rule.rate)
    return Pulls(winner=0.0, runner_up=0.0)


def train_kohonen(
    weights: cython.double[:, :, ::1],
    unit_classes: Ints,
    unit_rates: cython.double[::1],
    rows: Doubles2,
    classes: Ints,
    visits: Ints,
    rates: Doubles,
    kind: cython.int,
    name: cython.int,
    window: cython.double,
    epsilon: cython.double,
) -> int:
    """Show `rows[visits]` to the prototypes, each at its rate; count those that were misjudged."""
    width: Index = weights.shape[1]
    units: Index = unit_classes.shape[0]
    scratch: cython.double[::1] = np.empty(2 * width)
    row = Row(values=cython.address(scratch[0]), known=cython.address(scratch[width]), square=0.0)
    scores = cython.declare(cython.double[LANES])
    start: cython.p_double = cython.address(weights[0, 0, 0])
    rule = Rule(
        name=name,
        rate=0.0,
        rates=cython.address(unit_rates[0]),
        # Kohonen's window is a ratio of distances, and the other scores are squares.
        window=window if kind == MANHATTAN else window * window,
        epsilon=epsilon,
    )
    misjudged: Index = 0
    step: Index
    group: Index
    lane: Index
    with cython.nogil:
        for step in range(visits.shape[0]):
            stage(cython.address(rows[visits[step], 0]), width, kind, cython.address(row))
            ranking = unranked()
            for group in range(weights.shape[0]):
                score_group(start + group * width * LANES, width, kind, row, scores)
                for lane in range(min(LANES, units - group * LANES)):
                    rank(cython.address(ranking), group * LANES + lane, scores[lane])
            wanted: cython.int = classes[visits[step]]
            right: cython.bint = unit_classes[ranking.winner] == wanted
            misjudged += not right
            rule.rate = rates[step]
            pulls = pulls_of(rule, ranking, right, unit_classes[ranking.runner_up] == wanted)
            pull_prototype(start, width, ranking.winner, row, pulls.winner)
            pull_prototype(start, width, ranking.runner_up, row, pulls.runner_up)
    return misjudged


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def pull_prototype(
    start: cython.p_double, width: Index, unit: Index, row: Row, pull: cython.double
) -> cython.void:
    own: cython.p_double = start + unit // LANES * width * LANES + unit % LANES
    column: Index
    for column in range(width if pull != 0 else 0):
        weight: cython.double = own[column * LANES]
        weight += pull * ((row.values[column] - weight) * row.known[column])
        # A weight that decays towards zero would become subnormal, which is very slow.
        own[column * LANES] = weight if weight > 1e-140 or weight < -1e-140 else 0.0
