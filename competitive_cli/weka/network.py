"""WEKA's scaling, training schedule and choice of winner."""

from __future__ import annotations

import numpy as np

from competitive_cli.core.clusterer.lattice import Lattice
from competitive_cli.core.clusterer.online import Phase, WekaDistance, train_online
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows
from competitive_cli.data.dataset import Dataset
from competitive_cli.kernels.constants import WEKA_CEILING
from competitive_cli.support.arrays import Array
from competitive_cli.support.progress import Progress
from competitive_cli.weka.flags import LVQ, Job

_CONVERGENCE_RATE = 0.01
# Below every label's index, scaled or not, so a missing label matches no unit.
_NO_LABEL = -2.0
_BLOCK_CELLS = 2**16


class Scale:
    """WEKA's normalisation by each column's training range, which is NaN if it has no values."""

    def __init__(self, values: Array, applies: bool) -> None:
        self.low, self.high = np.fmin.reduce(values), np.fmax.reduce(values)
        self.applies = applies
        self.middle = np.zeros_like(self.low) if applies else (self.high + self.low) / 2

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


class Network:
    """A network trained on `data`. Its `weights` are [unit][column], and scaled."""

    def __init__(self, job: Job, data: Dataset, progress: Progress) -> None:
        self.scale = Scale(data.values, job.scaled)
        nominal = np.array([attribute.kind == "nominal" for attribute in data.attributes])
        self.distance = WekaDistance(nominal, np.where(nominal, _NO_LABEL, self.scale.middle))
        start = np.tile(self.scale.middle, (job.units, 1))
        rows = Rows(np.ascontiguousarray(self.scale.forward(data.values)))
        [(_, self.weights)] = train_online(
            start, rows, _phases(job), self.distance, RandomStream(0), False, progress
        )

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


def _phases(job: Job) -> list[Phase]:
    if job.scheme == LVQ:
        return [Phase(job.convergence_epochs, job.rate, job.rate)]
    lattice = Lattice(job.width, job.height)
    return [
        Phase(job.ordering_epochs, job.rate, _CONVERGENCE_RATE, lattice, sigma=lattice.radius),
        Phase(job.convergence_epochs, _CONVERGENCE_RATE, _CONVERGENCE_RATE),
    ]
