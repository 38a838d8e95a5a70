"""The schedules that train a self-organising map."""

from __future__ import annotations

import math
from itertools import chain
from typing import NamedTuple

import numpy as np

from competitive_cli.core.clusterer.arranging import placed_like, put_in_order
from competitive_cli.core.clusterer.batch import (
    Neighbourhood,
    Trainer,
    draw_sample,
    geometric,
    in_blocks,
    sample_size,
)
from competitive_cli.core.clusterer.codebook import Fit
from competitive_cli.core.clusterer.initialisation import starting_units
from competitive_cli.core.clusterer.kmeans import Starts, best_means, coreset, finish
from competitive_cli.core.clusterer.lattice import Lattice
from competitive_cli.core.clusterer.online import Phase, fit_along, train_online
from competitive_cli.core.clusterer.relocation import relocate_unit
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.search import Search
from competitive_cli.core.tally import errors_in
from competitive_cli.support.arrays import Array
from competitive_cli.support.blocks import Blocks
from competitive_cli.support.progress import Progress

# A map this small is a clustering: it ends with the winner alone, unless given a last radius.
MOST_CLUSTERING_UNITS = 25

_HISTORY_POINTS = 15
_START_ROWS = 1000
_ORDERING_EPOCHS = 18
_ORDERING_ROWS = 12_000
# Ordering stops at this many times the last radius, which only the last pass uses. Units then
# fit their rows as closely as after a long stay at that radius, and the map is less torn.
_LAST_DROP = 1.5
# Online, each neighbour of a unit ends up lending it about this many rows, within these pulls.
_BORROWED_ROWS = 0.33
_LAST_PULLS = (0.004, 0.085)
# A small map stops sooner than `lvq`: further passes gain little, and each tears it more.
_AT_REST = 2e-3
# A small map takes the centres of k-means where its own have this many times the squared error.
_MOST_ERROR_RATIO = 1.06
_RIVAL_ROWS, _RIVAL_RESTARTS = 500, 3


class MapShape(NamedTuple):
    lattice: Lattice
    neighbourhood: str
    sigma: float
    final_sigma: float


def online_final_sigma(rows: int, units: int) -> float:
    """The fewer rows a unit has of its own, the more it needs its neighbours' to stay in order."""
    last_pull = min(max(_BORROWED_ROWS * units / rows, _LAST_PULLS[0]), _LAST_PULLS[1])
    return round(math.sqrt(-0.5 / math.log(last_pull)), 3)


def batch_sigmas(lattice: Lattice, shape: str, init: str) -> tuple[float, float]:
    """The first and last radius, which both go with the map's side."""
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


def online_map(
    rows: Rows,
    space: Space,
    init: str,
    phases: list[Phase],
    rng: RandomStream,
    shuffle: bool,
    progress: Progress,
) -> Fit:
    assert phases[0].lattice
    start = starting_units(init, rows, phases[0].lattice, space, rng)
    stops = train_online(
        start, rows, phases, space.distance, rng, shuffle, progress, _HISTORY_POINTS
    )
    return fit_along(chain([(0, start)], stops), rows, space)


def without_wasted_units(
    fit: Fit, rows: Rows, lattice: Lattice, space: Space, rng: RandomStream, keep_centres: bool
) -> Fit:
    """A small online map with no unit wasted. To `keep_centres` is to move only the empty ones."""
    weights = fit.weights
    if keep_centres:
        weights = _filled(weights, rows, space, rng)
    elif (rival := _better_centres(weights, rows, space, rng)) is not None:
        trainer = Trainer(rival, space)
        finish(trainer, rows, in_blocks(rows), None, rng, _AT_REST)
        weights = trainer.weights
    last = (fit.history[-1][0], errors_in(Search(weights, space), rows).mean_distance)
    return Fit(put_in_order(weights, rows, lattice, space), [*fit.history[:-1], last])


def _filled(weights: Array, rows: Rows, space: Space, rng: RandomStream) -> Array:
    for _ in range(2 * len(weights)):
        if errors_in(Search(weights, space), rows).rows.all():
            break
        moved = relocate_unit(weights, rows, space, rng)
        weights = weights if moved is None else moved
    return weights


def batch_map(
    blocks: Blocks[Rows],
    space: Space,
    init: str,
    shape: MapShape,
    epochs: int | None,
    clustering: bool,
    rng: RandomStream,
    progress: Progress,
) -> Fit:
    """`epochs` passes over every row or, without it, ordering on a growing sample."""
    lattice = shape.lattice
    if epochs:
        sizes = [blocks.rows] * (epochs // 2 if clustering else epochs)
        size = _ORDERING_ROWS if clustering else max(_START_ROWS, lattice.units)
        size = sample_size(size, _START_ROWS, space.stored_per_row)
        sample = draw_sample(blocks, size, space, rng)
    else:
        sizes = _growing_sizes(blocks.rows, lattice.units, space)
        sample = draw_sample(blocks, sizes[-1], space, rng)
        sizes += [] if clustering else [blocks.rows]
    first_rows = sample if init == "sample" else sample[:_START_ROWS]
    start = starting_units(init, first_rows, lattice, space, rng)
    settling = (epochs - len(sizes) if epochs else 3) if clustering else 0
    trainer = Trainer(start, space, progress, sum(sizes) + settling * blocks.rows)
    for size, sigma in zip(sizes, _sigmas(shape, len(sizes), clustering), strict=True):
        rows = blocks if size == blocks.rows else in_blocks(sample[:size], blocks.threads)
        trainer.run_epoch(rows, Neighbourhood(lattice, shape.neighbourhood, sigma))
    if not clustering:
        return trainer.fit
    rival = _better_centres(trainer.weights, sample, space, rng, settles=True)
    trainer.weights = trainer.weights if rival is None else rival
    finish(trainer, sample, blocks, settling if epochs else None, rng, _AT_REST)
    return Fit(put_in_order(trainer.weights, sample, lattice, space), trainer.history)


def _better_centres(
    weights: Array, rows: Rows, space: Space, rng: RandomStream, settles: bool = False
) -> Array | None:
    """The centres of k-means in the map's order, if the map has wasted some of its units.

    Neighbours hold a unit between two groups, where it wins nothing, or two units in one group.
    A map that `settles` afterwards is judged by where it would come to rest.
    """
    units = len(weights)
    few = coreset(rows, space, units, max(_RIVAL_ROWS, 40 * units), rng)
    rival = best_means(few, space, Starts("kmeans++", units, _RIVAL_RESTARTS), rng, _AT_REST)
    own = Trainer(weights, space)
    own.settle(in_blocks(few), 100 * settles, _AT_REST)
    ours, theirs = (errors_in(Search(each, space), rows) for each in (own.weights, rival))
    fuller = np.count_nonzero(theirs.rows) > np.count_nonzero(ours.rows)
    if fuller or ours.square.sum() > _MOST_ERROR_RATIO * theirs.square.sum():
        return placed_like(rival, weights, space)
    return None


def _growing_sizes(rows: int, units: int, space: Space) -> list[int]:
    least = min(rows, max(_START_ROWS, 2 * units))
    most = sample_size(max(_ORDERING_ROWS, 12 * units), 2 * least, space.stored_per_row)
    # A wide radius averages over many units, so the early passes need the fewest rows.
    growth = np.linspace(0, 1, _ORDERING_EPOCHS) ** 2
    return np.rint(least * (min(rows, most) / least) ** growth).astype(int).tolist()


def _sigmas(shape: MapShape, epochs: int, clustering: bool) -> list[float]:
    if clustering:
        return geometric(shape.sigma, shape.final_sigma, epochs)
    ordered = min(shape.sigma, _LAST_DROP * shape.final_sigma)
    return [*geometric(shape.sigma, ordered, epochs - 1), shape.final_sigma]
