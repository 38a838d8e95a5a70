"""The schedules that train a self-organising map."""

from __future__ import annotations

from typing import NamedTuple

from competitive_cli.blocks import Blocks
from competitive_cli.core.batch import (
    SAMPLE_ROWS,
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
from competitive_cli.core.online import Phase, train_online
from competitive_cli.core.rows import Progress, Rows, Space
from competitive_cli.core.search import Search
from competitive_cli.core.seeding import starting_units
from competitive_cli.core.tally import errors_in

# A map this small is a clustering: it ends with the winner alone, whichever method runs.
MOST_CLUSTERING_UNITS = 25

_HISTORY_POINTS = 30
_START_ROWS = 1000
_ORDERING_EPOCHS = 16
_FULL_EPOCHS = 2


class MapShape(NamedTuple):
    lattice: Lattice
    neighbourhood: str
    sigma: float
    final_sigma: float


def usual_sigmas(lattice: Lattice, batch: bool, ordered_start: bool) -> tuple[float, float]:
    """The first and last radius. A start that is already in order needs no wide one."""
    if not batch:
        return lattice.radius, 1.0
    last = 1.0
    return max(last, lattice.radius / (3 if ordered_start and not lattice.toroidal else 1)), last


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
    weights = starting_units(init, rows, phases[0].lattice, space, chance)
    history = [(0, errors_in(Search(weights, space), rows).mean_distance)]
    for epoch, weights in train_online(  # noqa: B020
        weights, rows, phases, space.distance, chance, shuffle, progress, _HISTORY_POINTS
    ):
        history.append((epoch, errors_in(Search(weights, space), rows).mean_distance))
    return Fit(weights, history)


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
    least = max(_START_ROWS, 4 * lattice.units)
    if epochs:
        most = max(_START_ROWS, lattice.units)
        sizes = [blocks.rows] * (epochs // 2 if clustering else epochs)
    else:
        wanted = max(SAMPLE_ROWS, 16 * lattice.units)
        most = min(blocks.rows, sample_size(wanted, 2 * least, space.stored_per_row))
        sizes = [round(size) for size in geometric(min(least, most), most, _ORDERING_EPOCHS)]
        sizes += [] if clustering else [blocks.rows] * _FULL_EPOCHS
    sample = draw_sample(blocks, most, space, chance)
    first_rows = sample if init == "sample" else sample[:_START_ROWS]
    start = starting_units(init, first_rows, lattice, space, chance)
    settling = (epochs - len(sizes) if epochs else 3) if clustering else 0
    trainer = Trainer(start, space, progress, sum(sizes) + settling * blocks.rows)
    shrinking = len(sizes) if epochs else _ORDERING_EPOCHS
    sigmas = geometric(shape.sigma, shape.final_sigma, shrinking)
    sigmas += [shape.final_sigma] * (len(sizes) - shrinking)
    for size, sigma in zip(sizes, sigmas, strict=True):
        rows = blocks if size == blocks.rows else in_blocks(sample[:size], blocks.threads)
        trainer.run_epoch(rows, Neighbourhood(lattice, shape.neighbourhood, sigma))
    if clustering:
        finish(trainer, sample, blocks, settling if epochs else None)
    return trainer.fit
