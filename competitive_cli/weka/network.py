"""WEKA's scaling, training schedule and choice of winner."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from competitive_cli.core.clusterer.lattice import Lattice
from competitive_cli.core.clusterer.online import Phase, WekaDistance, train_online
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows
from competitive_cli.kernels.constants import WEKA_CEILING
from competitive_cli.support.arrays import Array
from competitive_cli.support.progress import Progress
from competitive_cli.weka.flags import LVQ, Job

_CONVERGENCE_RATE = 0.01
# Below every label's index, scaled or not, so a missing label matches no unit.
_NO_LABEL = -2.0
_BLOCK_CELLS = 2**16


class Scale(NamedTuple):
    """The training range of each column; NaN for one with no values."""

    low: Array
    high: Array
    applies: bool

    @classmethod
    def of(cls, values: Array, applies: bool) -> Scale:
        return cls(np.fmin.reduce(values), np.fmax.reduce(values), applies)

    @property
    def middle(self) -> Array:
        return np.zeros_like(self.low) if self.applies else (self.high + self.low) / 2

    def forward(self, values: Array) -> Array:
        """To -1..1, with the range widened for a value outside it. A constant stays as it is."""
        if not self.applies:
            return values
        low, high = np.minimum(self.low, values), np.maximum(self.high, values)
        return np.where(high > low, -1 + 2 * (values - low) / (high - low), values)

    def back(self, values: Array) -> Array:
        if not self.applies:
            return values
        return (values * (self.high - self.low) + (self.high + self.low)) / 2


class Network(NamedTuple):
    weights: Array  # [unit][column], scaled
    scale: Scale
    distance: WekaDistance

    def assign(self, values: Array) -> Array:
        """The winner of each unscaled row."""
        step = max(1, _BLOCK_CELLS // len(self.weights))
        winners = np.zeros(len(values), np.intp)
        for start in range(0, len(values), step):
            distances = self._distances(self.scale.forward(values[start : start + step]))
            # Where no unit is nearer than the ceiling they all tie, and the first wins.
            winners[start : start + step] = np.fmin(distances, WEKA_CEILING).argmin(axis=1)
        return winners

    def _distances(self, rows: Array) -> Array:
        """[row][unit], summed in attribute order."""
        filled = np.where(np.isnan(rows), self.distance.stand_ins, rows)
        totals = np.zeros((len(rows), len(self.weights)))
        for cells, weights, nominal in zip(
            filled.T[:, :, None], self.weights.T, self.distance.nominal, strict=True
        ):
            totals += np.trunc(cells) != np.trunc(weights) if nominal else (cells - weights) ** 2
        return totals


def train(job: Job, values: Array, nominal: Array, progress: Progress) -> Network:
    scale = Scale.of(values, job.scaled)
    distance = WekaDistance(nominal, np.where(nominal, _NO_LABEL, scale.middle))
    start = np.tile(scale.middle, (job.units, 1))
    rows = Rows(np.ascontiguousarray(scale.forward(values)))
    *_, (_, weights) = train_online(
        start, rows, _phases(job), distance, RandomStream(0), False, progress
    )
    return Network(weights, scale, distance)


def _phases(job: Job) -> list[Phase]:
    if job.scheme == LVQ:
        return [Phase(job.convergence_epochs, job.rate, job.rate)]
    lattice = Lattice(job.width, job.height)
    return [
        Phase(job.ordering_epochs, job.rate, _CONVERGENCE_RATE, lattice, sigma=lattice.radius),
        Phase(job.convergence_epochs, _CONVERGENCE_RATE, _CONVERGENCE_RATE),
    ]
