"""Online training: the units follow one row at a time."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from competitive_cli import kernels
from competitive_cli.core.clusterer.codebook import Fit
from competitive_cli.core.clusterer.lattice import Lattice
from competitive_cli.core.clusterer.neighbourhood import exp, pull
from competitive_cli.core.distances import Distance
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.search import grouped, ungrouped
from competitive_cli.core.tally import errors_of
from competitive_cli.kernels.constants import LANES, WEKA, WEKA_CEILING, WEKA_PLAIN
from competitive_cli.support.arrays import Array, dense, is_sparse
from competitive_cli.support.progress import Progress, no_progress

# A kernel call does about this many multiplications, so that Ctrl-C and progress get a turn.
_WORK_PER_CALL = 2**27
_CELLS_PER_CALL = 2**16
_MOST_DENSE_CELLS = 2**23

# As in `Lattice.offset_table`.
OffsetTable = tuple[Array, Array, Array]


class Phase(NamedTuple):
    """Epochs over which the rate, and the radius if the neighbours move, decay exponentially.

    Each reaches its final value in the last epoch. Without a lattice only the winner moves.
    """

    epochs: int
    rate: float
    final_rate: float
    lattice: Lattice | None = None
    shape: str = "gaussian"  # of the neighbourhood
    sigma: float = 1.0
    final_sigma: float = 1.0

    def strengths(self, epochs: Array, squared_distances: Array) -> Array:
        """[epoch][lattice distance]: the share of the way to a row that a unit moves."""

        def decayed(first: float, last: float) -> Array:
            return first * exp(-epochs[:, None] * math.log(first / last) / self.epochs)

        rates = decayed(self.rate, self.final_rate)
        if self.lattice is None:
            return rates
        return rates * pull(self.shape, squared_distances, decayed(self.sigma, self.final_sigma))


class WekaDistance(NamedTuple):
    """The distance that `complearn weka` trains by, with its quirks."""

    nominal: Array  # for each column, whether its values are compared after truncation
    stand_ins: Array  # for each column, what a missing value counts as


def step_cost(units: int, width: int) -> float:
    """About the nanoseconds that one row takes. It is a formula, so that choices made by it are
    the same on every machine."""
    return 12 + 0.1 * math.ceil(units / LANES) * LANES * (width + 4)


def train_online(
    start: Array,
    rows: Rows,
    phases: list[Phase],
    distance: Distance | WekaDistance,
    rng: RandomStream,
    shuffle: bool,
    progress: Progress = no_progress,
    snapshots: int = 1,
) -> Iterator[tuple[int, Array]]:
    """Train from the units `start`, and yield about so many `snapshots`: an epoch and its units.

    The last is the result. A step shows one row, and a call of the kernel takes several whole
    epochs or, if there are many rows, a part of one.
    """
    network = _Network(start, rows, distance)
    total = sum(phase.epochs for phase in phases)
    interval = -(-total // snapshots)
    steps_per_call = max(1, min(_WORK_PER_CALL // start.size, network.most_steps))
    done = 0
    for phase in phases:
        squared_distances, table = _lattice_distances(phase.lattice, len(start))
        epochs_per_call = max(
            1, min(steps_per_call // len(rows), _CELLS_PER_CALL // len(squared_distances))
        )
        epoch = 0
        while epoch < phase.epochs:
            count = min(epochs_per_call, phase.epochs - epoch, interval - done % interval)
            strengths = phase.strengths(np.arange(epoch + 1, epoch + count + 1), squared_distances)
            visits = visiting_order(rows, count, rng, shuffle)
            for step in range(0, len(rows), steps_per_call):
                network.learn(visits[:, step : step + steps_per_call], strengths, table)
                progress((done + count * min(1, (step + steps_per_call) / len(rows))) / total)
            epoch += count
            done += count
            if done % interval == 0 or done == total:
                yield done, ungrouped(network.groups, len(start))


def fit_with_history(snapshots: Iterable[tuple[int, Array]], rows: Rows, space: Space) -> Fit:
    """The units of the last snapshot, with the quantization error at each."""
    history = []
    for epoch, weights in snapshots:
        history.append((epoch, errors_of(weights, rows, space).mean_distance))
    return Fit(weights, history)


def _lattice_distances(lattice: Lattice | None, units: int) -> tuple[Array, OffsetTable]:
    """The distinct squared distances, and the table of which one each pair of units has."""
    if lattice is None:
        return np.zeros(1), (np.zeros(units, np.int32),) * 3
    table, origins, places = lattice.offset_table()
    squared, levels = np.unique(table, return_inverse=True)
    return squared, (levels.astype(np.int32), origins, places)


def visiting_order(rows: Rows, epochs: int, rng: RandomStream, shuffle: bool) -> Array:
    """The rows of each epoch. A heavy row comes more often, which keeps every step small."""
    visits = np.empty((epochs, len(rows)), np.int32)
    if rows.weights is None:
        visits[:] = np.arange(len(rows), dtype=np.int32)
    else:
        visits[:] = rng.even_choices(rows.weights, len(rows), epochs)
    if shuffle:
        rng.shuffle(visits)
    return visits


class _Network:
    """The units and rows as the kernel takes them."""

    def __init__(self, start: Array, rows: Rows, distance: Distance | WekaDistance) -> None:
        self.groups = grouped(start)
        values = rows.values
        width = values.shape[1]
        self.gaps = bool(np.isnan(values.data if is_sparse(values) else values).any())
        if len(rows) * width <= _MOST_DENSE_CELLS:
            values = dense(values).astype(float, copy=False)
        self.values = values
        # Large sparse or float32 rows are converted a few at a time.
        self.direct = not is_sparse(values) and values.dtype == float
        self.most_steps = _CELLS_PER_CALL if self.direct else _MOST_DENSE_CELLS // 8 // width
        if isinstance(distance, Distance):
            self.distance = (distance.code, np.zeros(1, np.int32), np.zeros(1))
        else:
            # Units stay within the range of the rows and their start. A gap makes this NaN.
            reach = (np.ptp([values.min(0), values.max(0), *start], axis=0) ** 2).sum()
            kind = WEKA_PLAIN if 2 * reach < WEKA_CEILING and not distance.nominal.any() else WEKA
            self.distance = (kind, distance.nominal.astype(np.int32), distance.stand_ins)

    def learn(self, visits: Array, strengths: Array, table: OffsetTable) -> None:
        """Move the units towards the rows in `visits`, which is [epoch][step]."""
        values = self.values
        if not self.direct:
            values = dense(values[visits.ravel()]).astype(float, copy=False)
            visits = np.arange(visits.size, dtype=np.int32).reshape(visits.shape)
        visits = np.ascontiguousarray(visits)
        kernels.train_online(
            self.groups, values, self.gaps, visits, strengths, *table, *self.distance
        )
