"""Kohonen's supervised rules. A rule is a branch of `pulls_of`, and a name in constants.py."""

import cython
import numpy as np

from .constants import LVQ1, LVQ3, OLVQ1
from .declarations import Doubles, Doubles2, Index, Ints
from .decorators import c_inline
from .distance import score_is_square
from .units import Ranking, empty_row, load_row, move_unit, rank_all, units_of

Rule = cython.struct(
    code=cython.int,
    rate=cython.double,
    # Each prototype's rate, for OLVQ1, which never lets one rise above `rate`.
    rates=cython.p_double,
    # A row is in the window if its least score is above this share of its next.
    window=cython.double,
    epsilon=cython.double,
)
# The share of the way to the row that its two nearest prototypes move; negative is away.
Pulls = cython.struct(winner=cython.double, runner_up=cython.double)


@c_inline
def pulls_of(
    rule: Rule, ranking: Ranking, winner_right: cython.bint, runner_up_right: cython.bint
) -> Pulls:
    sign: cython.double = 1.0 if winner_right else -1.0
    if rule.code == LVQ1:
        return Pulls(winner=sign * rule.rate, runner_up=0.0)
    if rule.code == OLVQ1:
        rate: cython.double = rule.rates[ranking.winner]
        divisor: cython.double = 1 + sign * rate
        rule.rates[ranking.winner] = rate / divisor if rate < rule.rate * divisor else rule.rate
        return Pulls(winner=sign * rate, runner_up=0.0)
    if winner_right != runner_up_right and ranking.least > rule.window * ranking.next_least:
        return Pulls(winner=sign * rule.rate, runner_up=-sign * rule.rate)
    if rule.code == LVQ3 and winner_right and runner_up_right:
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
    rule_code: cython.int,
    window: cython.double,
    epsilon: cython.double,
) -> int:
    """Show `rows[visits]` to the prototypes, each at its rate; count the misclassified."""
    width: Index = weights.shape[1]
    units = units_of(weights, unit_classes.shape[0], kind)
    scratch: cython.double[::1] = np.empty(2 * width)
    row = empty_row(cython.address(scratch[0]), width)
    rule = Rule(
        code=rule_code,
        rate=0.0,
        rates=cython.address(unit_rates[0]),
        # Kohonen's window is a ratio of lengths.
        window=window * window if score_is_square(kind) else window,
        epsilon=epsilon,
    )
    errors: Index = 0
    with cython.nogil:
        for step in range(visits.shape[0]):
            load_row(cython.address(rows[visits[step], 0]), width, kind, cython.address(row))
            ranking = rank_all(units, row)
            wanted: cython.int = classes[visits[step]]
            right: cython.bint = unit_classes[ranking.winner] == wanted
            errors += not right
            rule.rate = rates[step]
            pulls = pulls_of(rule, ranking, right, unit_classes[ranking.runner_up] == wanted)
            if pulls.winner != 0:
                move_unit(units.weights, width, ranking.winner, row, pulls.winner, True, True)
            if pulls.runner_up != 0:
                move_unit(units.weights, width, ranking.runner_up, row, pulls.runner_up, True, True)
    return errors
