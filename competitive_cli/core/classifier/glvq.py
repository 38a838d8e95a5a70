"""Generalised LVQ: one cost, for prototypes and any of the four metrics.

A row's margin is (d+ - d-) / (d+ + d-), from its distances to the nearest prototype of its
class and of another (Sato and Yamada 1996). The metrics are those of Hammer and Villmann (2002)
and of Schneider, Biehl and Hammer (2009).
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from competitive_cli.core.classifier.lbfgs import descend
from competitive_cli.core.classifier.learned_distances import Piece, pieces
from competitive_cli.core.classifier.path import Fit, Stage
from competitive_cli.core.classifier.prototypes import Prototypes
from competitive_cli.core.matrices import dot
from competitive_cli.core.rows import Rows
from competitive_cli.support.arrays import Array
from competitive_cli.support.progress import Progress
from competitive_cli.support.threads import in_order

# Two distances that add up to less than this, for rows of unit size, are rounding.
_LEAST_TOTAL = 1e-9
_FIRST_STEP = 0.1  # for each prototype


class GlvqParameters(NamedTuple):
    slope: float  # of the sigmoid that turns a margin into a cost
    regularization: float  # the metric's pull towards its start, in rows' worth of cost
    metric_step: float = 1.0  # how much further the metric moves than the prototypes


class Cost:
    """The mean cost of the rows, plus the pull, as a function of one vector of parameters.

    The vector is the displacement from the start: of the prototypes, then of the metric.
    """

    def __init__(
        self, rows: Rows, start: Prototypes, parameters: GlvqParameters, threads: int = 1
    ) -> None:
        self.start, self.parameters, self.threads = start, parameters, threads
        self.classes = rows.classes
        self.shares = rows.masses / rows.masses.sum()
        self.pull = parameters.regularization * parameters.metric_step**2 / len(rows.classes)
        self.pieces = list(pieces(rows.values, start))
        self.size = start.weights.size + (0 if start.metric is None else start.metric.size)

    def at(self, point: Array) -> Prototypes:
        weights, metric = self.start.weights, self.start.metric
        if metric is not None:
            metric = metric + self._metric_move(point[weights.size :]).reshape(metric.shape)
        weights = weights + point[: weights.size].reshape(weights.shape)
        return self.start._replace(weights=weights, metric=metric)

    def __call__(self, point: Array) -> tuple[float, Array]:
        count = self.start.weights.size
        value, gradient = self.pull * dot(point[count:], point[count:]), np.zeros(self.size)
        work = partial(self._of_piece, self.at(point))
        for cost, by_weights, by_metric in in_order(work, self.pieces, self.threads):
            value += cost
            gradient[:count] += by_weights.ravel()
            gradient[count:] += by_metric.ravel()
        gradient[count:] = self._metric_move(gradient[count:]) + 2 * self.pull * point[count:]
        return value, gradient

    def _metric_move(self, move: Array) -> Array:
        """A symmetric linear map, so it also carries gradients back.

        Local matrices move together at the price of one, as if each were a shared matrix plus a
        local part. So a prototype of few rows borrows from the others.
        """
        metric = self.start.metric
        if metric is not None and metric.ndim == 3:
            local = move.reshape(len(metric), -1)
            move = (local + (math.sqrt(1 + len(metric)) - 1) * local.mean(axis=0)).ravel()
        return self.parameters.metric_step * move

    def _of_piece(self, prototypes: Prototypes, piece: Piece) -> tuple[float, Array, Array]:
        measured = piece.against(prototypes)
        chosen, (right, wrong) = measured.rivals(self.classes[piece.numbers])
        total = right + wrong + _LEAST_TOTAL
        costs, steepness = _sigmoid(self.parameters.slope * (right - wrong) / total)
        shares = self.shares[piece.numbers]
        factors = shares * self.parameters.slope * steepness / (total * total)
        sides = np.array([2 * wrong + _LEAST_TOTAL, -2 * right - _LEAST_TOTAL])
        return dot(shares, costs), *measured.gradients(chosen, factors * sides)


def _sigmoid(values: Array) -> tuple[Array, Array]:
    """The logistic function and its slope.

    `exp` rounds differently from one machine to the next, and descent would magnify that; so
    it is taken as (1 + x / 256) ** 256, by squaring.
    """
    base = 1 + np.abs(values) / 256
    power = base
    for _ in range(8):
        power = power * power
    lower = 1 / (1 + power)
    return np.where(values < 0, lower, 1 - lower), lower * (1 - lower) / base


@dataclass(eq=False, repr=False)
class Glvq:
    """A `Learner`. `start` gives the prototypes and the metric for some rows and counts."""

    rows: Rows
    start: Callable[[Rows, Array], Prototypes]
    slope: float
    threads: int = 1

    def __call__(self, numbers: Array, stage: Stage, last: Fit | None, progress: Progress) -> Fit:
        rows = self.rows.subset(numbers)
        if last and np.array_equal(last.state[0], stage.counts):
            _, start, point = last.state
        else:
            start, point = self.start(rows, stage.counts), None
        # Rows have length 1, so a column's deviation is about 1 over the root of the width.
        metric_step = math.sqrt(rows.values.shape[1])
        parameters = GlvqParameters(self.slope, stage.regularization, metric_step)
        cost = Cost(rows, start, parameters, self.threads)
        point = np.zeros(cost.size) if point is None else point
        first_step = _FIRST_STEP * math.sqrt(len(start.weights))
        point, errors = descend(cost, point, first_step, stage.epochs, progress)
        return Fit(cost.at(point), errors, (stage.counts, start, point))
