"""The schedules that train a self-organising map."""

from __future__ import annotations

import math
from itertools import chain
from typing import NamedTuple

import numpy as np

from competitive_cli.blocks import Blocks
from competitive_cli.core.batch import (
    Neighbourhood,
    Trainer,
    draw_sample,
    geometric,
    in_blocks,
    sample_size,
)
from competitive_cli.core.chance import Chance
from competitive_cli.core.codebook import Fit
from competitive_cli.core.kmeans import finish
from competitive_cli.core.lattice import Lattice
from competitive_cli.core.online import Phase, fit_along, train_online
from competitive_cli.core.rows import Progress, Rows, Space
from competitive_cli.core.seeding import starting_units

# A map this small is a clustering: it ends with the winner alone, whichever method runs.
MOST_CLUSTERING_UNITS = 25

_HISTORY_POINTS = 15
_START_ROWS = 1000
_ORDERING_EPOCHS = 18
_ORDERING_ROWS = 12_000
# Ordering stops at this many times the last radius, which only the last pass uses. Units then
# fit their rows as closely as after a long stay at that radius, and the map is less torn.
_LAST_DROP = 1.5


class MapShape(NamedTuple):
    lattice: Lattice
    neighbourhood: str
    sigma: float
    final_sigma: float


def usual_sigmas(lattice: Lattice, shape: str, batch: bool, init: str) -> tuple[float, float]:
    """The first and last radius. In batch both go with the map's side."""
    if not batch:
        return lattice.radius, 1.0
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
    chance: Chance,
    shuffle: bool,
    progress: Progress,
) -> Fit:
    assert phases[0].lattice
    start = starting_units(init, rows, phases[0].lattice, space, chance)
    stops = train_online(
        start, rows, phases, space.distance, chance, shuffle, progress, _HISTORY_POINTS
    )
    return fit_along(chain([(0, start)], stops), rows, space)


def batch_map(
    blocks: Blocks[Rows],
    space: Space,
    init: str,
    shape: MapShape,
    epochs: int | None,
    chance: Chance,
    progress: Progress,
) -> Fit:
    """`epochs` passes over every row or, without it, ordering on a growing sample."""
    lattice = shape.lattice
    clustering = lattice.units <= MOST_CLUSTERING_UNITS
    if epochs:
        sizes = [blocks.rows] * (epochs // 2 if clustering else epochs)
        size = _ORDERING_ROWS if clustering else max(_START_ROWS, lattice.units)
        size = sample_size(size, _START_ROWS, space.stored_per_row)
        sample = draw_sample(blocks, size, space, chance)
    else:
        sizes = _growing_sizes(blocks.rows, lattice.units, space)
        sample = draw_sample(blocks, sizes[-1], space, chance)
        sizes += [] if clustering else [blocks.rows]
    first_rows = sample if init == "sample" else sample[:_START_ROWS]
    start = starting_units(init, first_rows, lattice, space, chance)
    settling = (epochs - len(sizes) if epochs else 3) if clustering else 0
    trainer = Trainer(start, space, progress, sum(sizes) + settling * blocks.rows)
    for size, sigma in zip(sizes, _sigmas(shape, len(sizes), clustering), strict=True):
        rows = blocks if size == blocks.rows else in_blocks(sample[:size], blocks.threads)
        trainer.run_epoch(rows, Neighbourhood(lattice, shape.neighbourhood, sigma))
    if clustering:
        finish(trainer, sample, blocks, settling if epochs else None, chance, on_map=True)
    return trainer.fit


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
