"""The schedules that train a self-organising map."""

from __future__ import annotations

import math
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from competitive_cli.core.clusterer.arranging import placed_like, put_in_order
from competitive_cli.core.clusterer.batch import (
    Trainer,
    draw_sample,
    geometric,
    in_blocks,
    sample_size,
)
from competitive_cli.core.clusterer.codebook import Fit
from competitive_cli.core.clusterer.initialisation import starting_units
from competitive_cli.core.clusterer.kmeans import (
    Starts,
    best_means,
    coreset,
    finish,
    is_small,
    relocated,
)
from competitive_cli.core.clusterer.lattice import Lattice
from competitive_cli.core.clusterer.neighbourhood import Neighbourhood
from competitive_cli.core.clusterer.online import Phase, fit_with_history, train_online
from competitive_cli.core.clusterer.relocation import has_distant_rows, relocate_unit
from competitive_cli.core.clusterer.sampling import LOSS, QUICK_LOSS, Sample
from competitive_cli.core.clusterer.seeding import best_start
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.tally import errors_of
from competitive_cli.support.arrays import Array
from competitive_cli.support.blocks import Blocks
from competitive_cli.support.progress import Progress, no_progress

# A map this small is a clustering: it ends with the winner alone, unless given a last radius.
MOST_CLUSTERING_UNITS = 25

_HISTORY_POINTS = 15
_START_ROWS = 1000
_ORDERING_EPOCHS = 18
_ORDERING_ROWS = 12_000
# Ordering stops at this many times the last radius, which only the last pass uses. Units then
# fit their rows as closely as after a long stay at that radius, with less topographic error.
_LAST_DROP = 1.5
# Online, the last radius makes each neighbour count for about this many of a unit's own rows.
# The pull on a neighbour, where the winner's is 1, stays within these bounds.
_BORROWED_ROWS = 0.33
_LAST_PULLS = (0.004, 0.085)
# A small map stops sooner than `lvq`: further passes gain little, and each adds topographic error.
_TOLERANCE = 2e-3
# A small map takes the centres of k-means where its units have this many times the squared error.
_MOST_ERROR_RATIO = 1.06
_KMEANS_ROWS, _KMEANS_RESTARTS = 500, 3


class OnlineMap(NamedTuple):
    """Ordering epochs shrink the rate and the radius; convergence epochs keep the last ones."""

    lattice: Lattice
    neighborhood: str
    init: str
    sigma: float  # the neighbourhood's first radius
    final_sigma: float
    ends_with_winner: bool  # whether the last epochs move the winner alone
    order: str  # of the rows in an epoch: "shuffle" or "file"
    learning_rate: float
    final_rate: float
    ordering_epochs: int
    convergence_epochs: int
    keeps_centres: bool  # whether only the empty units of a small map may be moved afterwards
    method: str = "online"  # for `Options.resolved_by`, which records the fields by name


class BatchMap(NamedTuple):
    """Passes with a shrinking radius. The fields mean what they do in `OnlineMap`."""

    lattice: Lattice
    neighborhood: str
    init: str
    sigma: float
    final_sigma: float
    ends_with_winner: bool
    passes: int  # over every row; 0 orders the map on a growing sample instead
    quick: bool = False
    method: str = "batch"


def online_final_sigma(rows: int, units: int) -> float:
    """The fewer rows a unit wins, the more it needs its neighbours' to stay in order."""
    last_pull = min(max(_BORROWED_ROWS * units / rows, _LAST_PULLS[0]), _LAST_PULLS[1])
    return round(math.sqrt(-0.5 / math.log(last_pull)), 3)


def batch_sigmas(lattice: Lattice, shape: str, init: str) -> tuple[float, float]:
    """The first and last radius, which both grow with the map's side."""
    if lattice.units <= MOST_CLUSTERING_UNITS:
        first, last = lattice.radius / 1.75, 0.3
    else:
        # A start that is already in order needs no wide radius.
        first = lattice.radius / (3.3 if init == "pca" and not lattice.toroidal else 1.5)
        last = math.sqrt(lattice.units) / 34
    if shape == "bubble":
        # A bubble around the whole map would put every unit on the mean, for good.
        widest = 0.6 * lattice.span or 1
        first, last = min(widest, 2 * first), min(widest, max(1.0, 2 * last))
    return max(first, last), last


def train_online_map(
    rows: Rows, space: Space, parameters: OnlineMap, rng: RandomStream, progress: Progress
) -> Fit:
    """Kohonen's online algorithm. A map small enough to be a clustering is then repaired."""
    lattice, shuffle = parameters.lattice, parameters.order == "shuffle"
    start = starting_units(parameters.init, rows, lattice, space, rng)
    snapshots = train_online(
        start, rows, _phases(parameters), space.distance, rng, shuffle, progress, _HISTORY_POINTS
    )
    fit = fit_with_history(chain([(0, start)], snapshots), rows, space)
    is_clustering = parameters.ends_with_winner and lattice.units <= MOST_CLUSTERING_UNITS
    # In the file's order the map is WEKA's, whatever its faults.
    if is_clustering and shuffle and parameters.convergence_epochs:
        return _repaired(fit, rows, space, parameters, rng)
    return fit


def _phases(parameters: OnlineMap) -> list[Phase]:
    ordering = Phase(
        parameters.ordering_epochs,
        parameters.learning_rate,
        parameters.final_rate,
        parameters.lattice,
        parameters.neighborhood,
        parameters.sigma,
        parameters.final_sigma,
    )
    convergence = ordering._replace(
        epochs=parameters.convergence_epochs,
        rate=parameters.final_rate,
        lattice=None if parameters.ends_with_winner else parameters.lattice,
        sigma=parameters.final_sigma,
    )
    return [ordering, convergence] if convergence.epochs else [ordering]


def _repaired(fit: Fit, rows: Rows, space: Space, parameters: OnlineMap, rng: RandomStream) -> Fit:
    """A small map with its wasted units put to use, and its centres rearranged into order."""
    weights = fit.weights
    if parameters.keeps_centres:
        weights = _without_empty_units(weights, rows, space, rng)
    elif (centres := _kmeans_if_better(weights, rows, space, rng)) is not None:
        trainer = Trainer(centres, space)
        finish(trainer, rows, in_blocks(rows), 0, rng, _TOLERANCE)
        weights = trainer.weights
    last = (fit.history[-1][0], errors_of(weights, rows, space).mean_distance)
    return Fit(put_in_order(weights, rows, parameters.lattice, space), [*fit.history[:-1], last])


def _without_empty_units(weights: Array, rows: Rows, space: Space, rng: RandomStream) -> Array:
    for _ in range(2 * len(weights)):
        if errors_of(weights, rows, space).rows.all():
            break
        moved = relocate_unit(weights, rows, space, rng)
        weights = weights if moved is None else moved
    return weights


def train_batch_map(
    blocks: Blocks[Rows], space: Space, parameters: BatchMap, rng: RandomStream, progress: Progress
) -> Fit:
    """Kohonen's batch algorithm. A map that is a clustering then goes on as k-means does."""
    if parameters.passes:
        return _train_on_every_row(blocks, space, parameters, rng, progress)
    lattice, quick, clustering = parameters.lattice, parameters.quick, parameters.ends_with_winner
    exact = not quick and is_small(blocks.rows, lattice.units, space)
    loss = 0 if exact else QUICK_LOSS if quick else LOSS
    sizes_in = partial(_growing_sizes, blocks.rows, parameters)
    sample = Sample(blocks, space, lattice.units, lambda inner: sizes_in(inner)[-1], rng, loss)
    rows, space, sizes = sample.rows, sample.space, sizes_in(sample.space)
    start = _start(rows, space, parameters, rng)
    trainer = Trainer(start, space, progress, sum(sizes) + blocks.rows)
    arounds = _neighbourhoods(parameters, len(sizes) + (not clustering))
    for size, around in zip(sizes, arounds, strict=False):
        sample.run_epoch(trainer, 0, size, around)
    if clustering:
        _mend_waste(trainer, rows, rng)
        if exact or has_distant_rows(trainer.weights, rows, space):
            trainer.weights = relocated(trainer.weights, rows, space, rng)
        trainer.settle(in_blocks(rows, blocks.threads), 100, 0.0 if exact else _TOLERANCE)
        trainer.weights = put_in_order(trainer.weights, rows, lattice, space)
    sample.leave(trainer, quick, None if clustering else arounds[-1])
    return trainer.fit


def _train_on_every_row(
    blocks: Blocks[Rows], space: Space, parameters: BatchMap, rng: RandomStream, progress: Progress
) -> Fit:
    """The given number of exact passes, of which a clustering gives half to the winner alone."""
    lattice, epochs, clustering = parameters.lattice, parameters.passes, parameters.ends_with_winner
    size = _ORDERING_ROWS if clustering else max(_START_ROWS, lattice.units)
    sample = draw_sample(blocks, sample_size(size, _START_ROWS, space.stored_per_row), space, rng)
    trainer = Trainer(_start(sample, space, parameters, rng), space, progress, epochs * blocks.rows)
    ordering = epochs // 2 if clustering else epochs
    for around in _neighbourhoods(parameters, ordering):
        trainer.run_epoch(blocks, around)
    if clustering:
        _mend_waste(trainer, sample, rng)
        finish(trainer, sample, blocks, epochs - ordering, rng)
        trainer.weights = put_in_order(trainer.weights, sample, lattice, space)
    return trainer.fit


def _start(sample: Rows, space: Space, parameters: BatchMap, rng: RandomStream) -> Array:
    rows = sample if parameters.init == "sample" else sample[:_START_ROWS]
    return starting_units(parameters.init, rows, parameters.lattice, space, rng)


def _mend_waste(trainer: Trainer, rows: Rows, rng: RandomStream) -> None:
    centres = _kmeans_if_better(trainer.weights, rows, trainer.space, rng, settles=True)
    trainer.weights = trainer.weights if centres is None else centres


def _kmeans_if_better(
    weights: Array, rows: Rows, space: Space, rng: RandomStream, settles: bool = False
) -> Array | None:
    """The centres of k-means in the map's order, if the map has wasted some of its units.

    Neighbours hold a unit between two groups, where it wins nothing, or two units in one group.
    A map that `settles` afterwards is judged by where it would converge.
    """
    units = len(weights)
    summary = coreset(rows, space, units, max(_KMEANS_ROWS, 40 * units), rng)
    if settles and len(summary) < len(rows):
        starts = Starts("kmeans++", units, 2)
        centres = best_start(summary, space, starts, len(summary), rng, 1, no_progress)
    else:
        starts = Starts("kmeans++", units, _KMEANS_RESTARTS)
        centres = best_means(summary, space, starts, rng, _TOLERANCE)
    settled = Trainer(weights, space)
    settled.settle(in_blocks(summary), 100 if settles else 0, _TOLERANCE)
    of_map, of_kmeans = errors_of(settled.weights, rows, space), errors_of(centres, rows, space)
    fuller = np.count_nonzero(of_kmeans.rows) > np.count_nonzero(of_map.rows)
    if fuller or of_map.square.sum() > _MOST_ERROR_RATIO * of_kmeans.square.sum():
        return placed_like(centres, weights, space)
    return None


def _growing_sizes(rows: int, parameters: BatchMap, space: Space) -> list[int]:
    """The rows of the sample that each ordering pass sees."""
    # Units that share their rows through a wide last radius need fewer each.
    units = round(parameters.lattice.units / max(1, parameters.final_sigma))
    least = min(rows, max(_START_ROWS, 2 * units))
    most = sample_size(max(_ORDERING_ROWS, 12 * units), 2 * least, space.stored_per_row)
    # A wide radius averages over many units, so the early passes need the fewest rows.
    growth = np.linspace(0, 1, _ORDERING_EPOCHS // (2 if parameters.quick else 1)) ** 2
    return np.rint(least * (min(rows, most) / least) ** growth).astype(int).tolist()


def _neighbourhoods(parameters: BatchMap, epochs: int) -> list[Neighbourhood]:
    first, last = parameters.sigma, parameters.final_sigma
    if parameters.ends_with_winner:
        sigmas = geometric(first, last, epochs)
    else:
        sigmas = [*geometric(first, min(first, _LAST_DROP * last), epochs - 1), last]
    return [Neighbourhood(parameters.lattice, parameters.neighborhood, sigma) for sigma in sigmas]
