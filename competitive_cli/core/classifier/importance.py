"""What a classifier relies on: how far its answers move when an attribute is shuffled."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from competitive_cli.core.classifier.metric import column_relevances
from competitive_cli.core.classifier.prediction import Calibration, class_probabilities
from competitive_cli.core.classifier.prototypes import Prototypes
from competitive_cli.core.matrices import unit_rows
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.tally import column_variances
from competitive_cli.support.arrays import Array, dense

# The multiplications to spend on shuffled rows, and the rows that are always or ever worth it.
_WORK, _WORK_PER_ROW = 2e7, 2e4
_FEWEST_ROWS, _MOST_ROWS = 48, 1000
_MOST_WORK, _MOST_ATTRIBUTES = 2e9, 200
_CELLS_AT_ONCE = 2**16
_CANDIDATE_ROWS = 4000
# Odds beyond these change no answer, and would let a few rows decide every share.
_LEAST_CHANCE = 1e-3
# A row is drawn by its doubt plus this, since a shuffle can also turn a sure one.
_LEAST_DOUBT = 0.1


def importances(
    prototypes: Prototypes,
    calibration: Calibration,
    rows: Rows,
    starts: Array,
    has_words: bool,
    rng: RandomStream,
) -> Array:
    """For each attribute, whose columns run from one of `starts` to the next.

    It is the symmetric Kullback-Leibler divergence between the probabilities before and after the
    shuffle, or about twice the log loss that the classifier itself expects to lose. Unlike a
    measured loss it has none of the labels' noise, so a few rows suffice.
    """
    (units, width), metric = prototypes.weights.shape, prototypes.metric
    assert metric is not None
    work = (len(starts) - 1) * (metric.size + 4 * units * width + 20 * width)
    if has_words or work * _FEWEST_ROWS > _MOST_WORK or len(starts) > _MOST_ATTRIBUTES:
        return np.add.reduceat(_linear_importances(prototypes, rows), starts[:-1])
    count = int(np.clip((_WORK + _WORK_PER_ROW * len(rows)) / work, _FEWEST_ROWS, _MOST_ROWS))

    def chances(values: Array) -> Array:
        return class_probabilities(prototypes, calibration, values) + _LEAST_CHANCE

    rows = rows[rng.spread(len(rows), _CANDIDATE_ROWS)]
    values = dense(rows.values)
    before = chances(values)
    doubts = 1 - before.max(axis=1) + _LEAST_DOUBT
    picks = rng.even_choices(rows.masses * doubts, count)[0]
    givers = values[rng.even_choices(rows.masses, count)[0][rng.permutation(count)]]
    values, before, masses = values[picks], before[picks], 1 / doubts[picks]

    found, spans = [], list(pairwise(starts.tolist()))
    step = max(1, _CELLS_AT_ONCE // values.size)
    for first in range(0, len(spans), step):
        some = spans[first : first + step]
        shuffled = np.tile(values, (len(some), 1, 1))
        for copy, (start, end) in zip(shuffled, some, strict=True):
            copy[:, start:end] = givers[:, start:end]
        after = chances(shuffled.reshape(-1, width)).reshape(len(some), *before.shape)
        found.append((((after - before) * np.log(after / before)).sum(axis=2) * masses).sum(axis=1))
    # A column that never varies has no metric, and what it seems to move is rounding.
    # Rounded, since logarithms differ in their last bits from one machine to the next.
    return np.concatenate(found).astype(np.float32).astype(float) * np.logical_or.reduceat(
        metric.reshape(-1, width).any(axis=0), starts[:-1]
    )


def _linear_importances(prototypes: Prototypes, rows: Rows) -> Array:
    """For very many columns, such as words. The classes' scores are then nearly linear, and a
    shuffle costs the column's variance times that of its slopes."""
    weights, _, distance, metric, stretches = prototypes
    factors = column_relevances(metric)
    assert factors is not None
    if distance.is_angular:
        # Lengths do not count, so each prototype is taken at length 1 in the learned space.
        lengths = np.sqrt((weights * weights * factors).sum(axis=1, keepdims=True))
        weights = weights / np.where(lengths > 0, lengths, 1)
        rows = Rows(unit_rows(rows.values), rows.weights)
    variances = column_variances(rows, Space.plain(len(factors)))
    if not stretches:
        return (factors * weights).var(axis=0) * variances
    squares = stretches.factors**2
    factors = factors * squares / squares.mean(axis=1, keepdims=True)
    slopes = factors * (weights - stretches.means)
    # Where the prototypes stretch a column differently, its square counts too.
    return (slopes.var(axis=0) + factors.var(axis=0) * variances / 2) * variances
