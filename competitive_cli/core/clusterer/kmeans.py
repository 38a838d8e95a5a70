"""Winner-only networks, online and in batch: the best of several restarts."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from competitive_cli.core.clusterer.batch import Trainer, draw_sample
from competitive_cli.core.clusterer.codebook import Fit
from competitive_cli.core.clusterer.initialisation import starting_units
from competitive_cli.core.clusterer.lattice import Lattice
from competitive_cli.core.clusterer.online import Phase, fit_with_history, step_cost, train_online
from competitive_cli.core.clusterer.relocation import relocate_unit
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.search import Search
from competitive_cli.core.tally import errors_of
from competitive_cli.support.arrays import Array
from competitive_cli.support.blocks import Blocks
from competitive_cli.support.progress import Progress, no_progress, part_of
from competitive_cli.support.threads import in_order

_HISTORY_POINTS = 5
_WINS_PER_UNIT = 1500
_MOST_RELOCATIONS = 5
# Units have converged when a pass takes away less than this share of the squared error.
_TOLERANCE = 1e-4
MOST_SMALL_ROWS = 10_000
# What all the restarts on a small table may cost. They then take a moment.
SMALL_RESTARTS_WORK = 1.5e8
# With fewer rows than columns, nearly every start ends in a different minimum.
WIDE_RESTARTS = 3  # times as many
_CORESET_ROWS = 3000
_CORESET_ROWS_PER_UNIT = 150


class Starts(NamedTuple):
    init: str
    units: int
    restarts: int

    def draw(self, rows: Rows, space: Space, rng: RandomStream) -> Array:
        return starting_units(self.init, rows, Lattice(self.units, 1), space, rng)


class OnlineNetwork(NamedTuple):
    clusters: int
    init: str
    restarts: int
    order: str
    learning_rate: float
    epochs: int
    method: str = "online"

    def cost(self, rows: int, space: Space) -> float:
        """In the units of `step_cost`. Drawing each unit's start is a pass of its own."""
        starting = self.clusters * (60_000 + rows * (30 + space.width))
        return self.restarts * (
            starting + self.epochs * rows * step_cost(self.clusters, space.width)
        )


class BatchNetwork(NamedTuple):
    clusters: int
    init: str
    restarts: int
    passes: int  # over every row; 0 goes on until the centres converge
    quick: bool = False
    method: str = "batch"


def default_restarts(rows: int, units: int, space: Space, online: bool) -> int:
    """Many while they are cheap, and never too few to escape a poor start."""
    width = space.width
    factor = 1 if rows > width else WIDE_RESTARTS
    if online:
        return max(10, min(30 * factor, round(3e7 / (rows * units * width))))
    budget = SMALL_RESTARTS_WORK if rows <= MOST_SMALL_ROWS else 2e7
    return factor * max(3, min(10, round(budget / _restart_work(rows, units, space))))


def is_small(rows: int, units: int, space: Space) -> bool:
    """Whether a table is trained on in a moment with no shortcut, ten restarts and all."""
    return rows <= MOST_SMALL_ROWS and 10 * _restart_work(rows, units, space) <= SMALL_RESTARTS_WORK


def _restart_work(rows: int, units: int, space: Space) -> float:
    return min(rows, _coreset_rows(units)) * (units + 20) * (space.stored_per_row + 8)


def _coreset_rows(units: int) -> int:
    return max(_CORESET_ROWS, _CORESET_ROWS_PER_UNIT * units)


def default_epochs(rows: int, units: int, rate: float) -> int:
    """Enough for a typical unit to forget its start many times over."""
    return max(5, min(1000, round(_WINS_PER_UNIT * max(0.01 / rate, 0.2) * units / rows)))


def train_online_network(
    rows: Rows, space: Space, parameters: OnlineNetwork, rng: RandomStream, progress: Progress
) -> Fit:
    starts = Starts(parameters.init, parameters.clusters, parameters.restarts)
    phase = Phase(parameters.epochs, parameters.learning_rate, parameters.learning_rate)
    shuffle = parameters.order == "shuffle"

    def run(restart: int) -> list[tuple[int, Array]]:
        stream = rng.branch(restart)
        start = starts.draw(rows, space, stream)
        part = part_of(progress, restart / starts.restarts, (restart + 1) / starts.restarts)
        snapshots = train_online(
            start, rows, [phase], space.distance, stream, shuffle, part, _HISTORY_POINTS
        )
        return [(0, start), *snapshots]

    runs = map(run, range(starts.restarts))
    snapshots = min(runs, key=lambda snapshots: _squared_error(snapshots[-1][1], rows, space))
    return fit_with_history(snapshots, rows, space)


def best_means(
    rows: Rows,
    space: Space,
    starts: Starts,
    rng: RandomStream,
    tolerance: float = 0.0,
    threads: int = 1,
    progress: Progress = no_progress,
) -> Array:
    """Batch k-means on rows in memory."""
    blocks = Blocks.cut(rows, [len(rows)], len(rows))

    def run(restart: int) -> Array:
        trainer = Trainer(starts.draw(rows, space, rng.branch(restart)), space)
        trainer.settle(blocks, 100, tolerance)
        return trainer.weights

    return best_of(run, starts.restarts, rows, space, threads, progress)


def best_of(
    run: Callable[[int], Array],
    restarts: int,
    rows: Rows,
    space: Space,
    threads: int,
    progress: Progress,
) -> Array:
    """The units of the restart with the least squared error."""

    def judged(restart: int) -> tuple[float, Array]:
        weights = run(restart)
        return _squared_error(weights, rows, space) if restarts > 1 else 0.0, weights

    runs = []
    for result in in_order(judged, range(restarts), threads):
        runs.append(result)
        progress(len(runs) / restarts)
    return min(runs, key=lambda run: run[0])[1]


def train_small_network(
    blocks: Blocks[Rows],
    space: Space,
    parameters: BatchNetwork,
    rng: RandomStream,
    progress: Progress,
) -> Fit:
    """Restart on a small weighted summary of the rows, and finish the best on all of them."""
    units, epochs = parameters.clusters, parameters.passes
    starts = Starts(parameters.init, units, parameters.restarts)
    sample = draw_sample(blocks, blocks.rows, space, rng)
    summary = coreset(sample, space, units, _coreset_rows(units), rng)
    restarting = part_of(progress, 0, 0.5)
    start = best_means(summary, space, starts, rng, 1e-3, blocks.threads, restarting)
    trainer = Trainer(start, space, part_of(progress, 0.5, 1), (epochs or 5) * blocks.rows)
    finish(trainer, sample, blocks, epochs, rng)
    return trainer.fit


def coreset(sample: Rows, space: Space, units: int, count: int, rng: RandomStream) -> Rows:
    """About `count` weighted rows with nearly the squared error of `sample`, for any units.

    Rows far from the rest are drawn more often and weigh less, so a rare cluster is not lost.
    """
    if len(sample) <= 2 * count:
        return sample
    rough = Starts("sample", 2 * units, 1).draw(sample[: 2 * units], space, rng)
    squares = Search(rough, space).nearest(sample.values)[1][0] ** 2
    masses = sample.masses
    chances = masses * (squares + ((squares * masses).sum() / masses.sum() or 1))
    picks, draws = np.unique(rng.even_choices(chances, count), return_counts=True)
    return Rows(sample[picks].values, masses[picks] * draws / chances[picks] * chances.mean())


def finish(
    trainer: Trainer,
    sample: Rows,
    blocks: Blocks[Rows],
    epochs: int,
    rng: RandomStream,
    tolerance: float = _TOLERANCE,
) -> None:
    """End with the winner alone: for `epochs` full passes or, if 0, until the units converge."""
    trainer.weights = relocated(trainer.weights, sample, trainer.space, rng)
    if epochs:
        for _ in range(epochs):
            trainer.run_epoch(blocks)
    elif blocks.rows <= 2 * _CORESET_ROWS:
        trainer.settle(blocks, 100, 0.0)
    else:
        trainer.settle(blocks, 30, tolerance)


def relocated(weights: Array, rows: Rows, space: Space, rng: RandomStream) -> Array:
    for _ in range(_MOST_RELOCATIONS):
        if (moved := relocate_unit(weights, rows, space, rng)) is None:
            break
        weights = moved
    return weights


def _squared_error(weights: Array, rows: Rows, space: Space) -> float:
    return float(errors_of(weights, rows, space).square.sum())
