"""Generalised LVQ: one cost, for prototypes and any of the four metrics.

A row's margin is (d+ - d-) / (d+ + d-), from its distances to the nearest prototype of its own
class and of another (Sato and Yamada 1996). The metrics are those of Hammer and Villmann (2002)
and of Schneider, Biehl and Hammer (2009).
"""

from __future__ import annotations

import math
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from competitive_cli.arrays import Array
from competitive_cli.blocks import in_order
from competitive_cli.core.descent import descend
from competitive_cli.core.labelled import Labelled, Prototypes
from competitive_cli.core.metric import Measure, measures
from competitive_cli.core.products import dot
from competitive_cli.core.rows import Progress, no_progress

# Two distances that add up to less than this, for rows of unit size, are rounding.
_LEAST_TOTAL = 1e-9


class Settings(NamedTuple):
    steps: int
    slope: float  # of the sigmoid that turns a margin into a cost
    pull: float  # of the metric towards its start, in rows' worth of cost
    metric_step: float = 1.0  # how much further the metric moves than the prototypes
    anchor: float = 0.0


class Cost:
    """The mean cost of the rows, plus the pull, as a function of one vector of parameters.

    The vector is the way gone from the start: in prototypes, then in the metric.
    """

    def __init__(
        self,
        rows: Labelled,
        start: Prototypes,
        distance: str,
        settings: Settings,
        threads: int = 1,
    ) -> None:
        self.start, self.settings, self.threads = start, settings, threads
        self.classes = rows.classes
        self.shares = rows.masses / rows.masses.sum()
        self.pull = settings.pull / len(rows.classes)
        self.anchor = settings.anchor / len(rows.classes)
        self.pieces = list(measures(rows.values, len(start.weights), start.metric, distance))
        self.size = start.weights.size + (0 if start.metric is None else start.metric.size)
        # [class][prototype]; a class with fewer than the others repeats its last.
        counts = np.bincount(start.classes)
        places = np.minimum(np.arange(counts.max()), counts[:, None] - 1)
        self.own_units = (np.cumsum(counts) - counts)[:, None] + places

    def at(self, point: Array) -> Prototypes:
        weights, _, metric = self.start
        if metric is not None:
            metric = metric + self.settings.metric_step * point[weights.size :].reshape(
                metric.shape
            )
        weights = weights + point[: weights.size].reshape(weights.shape)
        return self.start._replace(weights=weights, metric=metric)

    def __call__(self, point: Array) -> tuple[float, Array]:
        count = self.start.weights.size
        step = self.settings.metric_step
        moved = step * point[count:]
        value = self.pull * dot(moved, moved) + self.anchor * dot(point[:count], point[:count])
        slope = np.concatenate([2 * self.anchor * point[:count], 2 * self.pull * moved])
        work = partial(self._of_piece, self.at(point))
        for own, by_weights, by_metric in in_order(work, self.pieces, self.threads):
            value += own
            slope[:count] += by_weights.ravel()
            slope[count:] += by_metric.ravel()
        slope[count:] *= step
        return value, slope

    def _of_piece(
        self, prototypes: Prototypes, piece: tuple[Array, Measure]
    ) -> tuple[float, Array, Array]:
        numbers, measure = piece
        distances, slopes = measure(prototypes.weights, prototypes.metric)
        rows = np.arange(len(numbers))
        chosen = _rivals(distances, self.own_units[self.classes[numbers]])
        right, wrong = np.maximum(distances[rows, chosen], 0)
        total = right + wrong + _LEAST_TOTAL
        costs, steepness = _sigmoid(self.settings.slope * (right - wrong) / total)
        shares = self.shares[numbers]
        factors = shares * self.settings.slope * steepness / total**2
        sides = np.array([2 * wrong + _LEAST_TOTAL, -2 * right - _LEAST_TOTAL])
        return dot(shares, costs), *slopes(chosen, factors * sides)


def _rivals(distances: Array, own_units: Array) -> Array:
    """[2][row]: the nearest of each row's own prototypes, and the nearest of the others."""
    rows = np.arange(len(distances))
    cells = distances.reshape(-1)
    places = own_units + rows[:, None] * distances.shape[1]
    own = cells[places]
    cells[places] = np.inf
    wrong = distances.argmin(axis=1)
    cells[places] = own
    return np.array([own_units[rows, own.argmin(axis=1)], wrong])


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


def train_glvq(
    rows: Labelled,
    start: Prototypes,
    distance: str,
    settings: Settings,
    threads: int = 1,
    progress: Progress = no_progress,
) -> tuple[Prototypes, list[tuple[int, float]]]:
    """The trained prototypes and metric, and the cost after each step."""
    cost = Cost(rows, start, distance, settings, threads)
    history = []
    point = np.zeros(cost.size)
    steps = descend(cost, point, 0.1 * math.sqrt(len(start.weights)))
    for step, (reached, value) in enumerate(islice(steps, settings.steps + 1)):
        point = reached
        history.append((step, value))
        progress(step / settings.steps)
    return cost.at(point), history
