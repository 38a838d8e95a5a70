"""`--start` and `partial_fit`: a trained model's units moved to fit other rows."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from competitive_cli.core.clusterer.batch import Trainer, geometric
from competitive_cli.core.clusterer.codebook import Codebook, Fit
from competitive_cli.core.clusterer.maps import MOST_CLUSTERING_UNITS
from competitive_cli.core.clusterer.neighbourhood import Neighbourhood
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.search import Search
from competitive_cli.core.tally import means_of, sum_by_unit
from competitive_cli.data.table import Table
from competitive_cli.model.base import Model
from competitive_cli.model.clusterer import Clusterer
from competitive_cli.options.clustering import ClusterOptions, SomOptions
from competitive_cli.options.declare import declared, flag
from competitive_cli.options.reading import FileOptions
from competitive_cli.support.arrays import Array
from competitive_cli.support.blocks import Blocks
from competitive_cli.support.errors import InputError
from competitive_cli.support.progress import Progress, no_progress
from competitive_cli.training.clustering import (
    errors_by_unit,
    outlier_limits,
    split_progress,
    with_stability,
)

# The options that a model leaves open. Any other may only be repeated as it was.
_REPORTING_KEYS = ("seed", "stability", "no_stats")
_FREE_KEYS = ("start", "epochs", *_REPORTING_KEYS, *declared(FileOptions))
_MOST_EPOCHS = 100
_TOLERANCE = 1e-4
_MAP_EPOCHS = 5
_ORDERING_EPOCHS = 20


def require_continuable(start: Model, options: ClusterOptions) -> Clusterer:
    if not isinstance(start, Clusterer) or start.options.command != options.command:
        message = f"the model of --start was trained by {start.options.command}"
        raise InputError(f"{message}, so {options.command} cannot go on from it")
    trained = start.options.as_dict()
    for key, value in options.given.items():
        if key not in _FREE_KEYS and value not in (trained[key], start.options.given.get(key)):
            raise InputError(f"{flag(key)} differs from that of the model to go on from; drop it")
    return start


def continue_clusterer(
    start: Clusterer,
    table: Table,
    options: ClusterOptions,
    progress: Progress = no_progress,
    winners: Array | None = None,
) -> Clusterer:
    """Batch passes like those that ended the model's training, in which no unit changes place."""
    table.require_usable_weights()
    encoding, space = start.encoding, start.space
    if not table.ranges.weight[encoding.columns_in(table.attributes, table.name)].any():
        raise InputError("no row has both a known value and a weight above 0", table.name)
    blocks = table.blocks.derive(encoding.rows, keep=encoding.sparse)
    training, resampling = split_progress(progress, options)
    epochs, around = options.given.get("epochs"), _last_neighbourhood(start)
    fit = move_units(start.weights, blocks, space, epochs, around, training)
    errors = errors_by_unit(Search(fit.weights, space), blocks, winners)

    codebook, limits = start.codebook._replace(weights=fit.weights), start.outlier_limits
    if epochs != 0:
        codebook = _with_merged_centres(codebook, errors.weight, space)
        limits = outlier_limits(codebook, errors)
    free = {key: getattr(options, key) for key in _REPORTING_KEYS}
    free |= {"epochs": len(fit.history), "start": "model"}
    resolved = replace(start.options, **free)
    model = Clusterer(resolved, start.roles, encoding, fit.history, codebook, limits)
    return with_stability(replace(model, names=start.names), blocks, space, resampling)


def move_units(
    weights: Array,
    blocks: Blocks[Rows],
    space: Space,
    epochs: int | None,
    around: Neighbourhood | None,
    progress: Progress,
    first_sigma: float | None = None,
) -> Fit:
    """Batch passes at the radius of `around`, or that shrink to it from `first_sigma`."""
    settles = epochs is None and not around
    if epochs is None:
        epochs = _ORDERING_EPOCHS if first_sigma else _MAP_EPOCHS
    trainer = Trainer(weights, space, progress, max(1, epochs) * blocks.rows)
    if settles:
        trainer.settle(blocks, _MOST_EPOCHS, _TOLERANCE)
    else:
        last = around.sigma if around else 1
        for sigma in geometric(first_sigma or last, last, epochs):
            trainer.run_epoch(blocks, around and around._replace(sigma=sigma))
    return trainer.fit


def _last_neighbourhood(model: Clusterer) -> Neighbourhood | None:
    """None where training ended with the winner alone."""
    options, lattice = model.options, model.lattice
    if not (isinstance(options, SomOptions) and lattice and options.final_sigma):
        return None
    like_weka = options.order == "file" or options.has_own_schedule
    if "final_sigma" not in options.given and (like_weka or lattice.units <= MOST_CLUSTERING_UNITS):
        return None
    return Neighbourhood(lattice, options.neighborhood, options.final_sigma)


def _with_merged_centres(codebook: Codebook, masses: Array, space: Space) -> Codebook:
    """Each unit stays in its cluster, whose centre follows."""
    if not (merged := codebook.merged):
        return codebook
    units = Rows(codebook.weights, masses)
    sums = sum_by_unit(
        units, merged.clusters.astype(np.int32), len(merged.centres), space._replace(gaps=False)
    )
    return codebook._replace(merged=merged._replace(centres=means_of(sums, merged.centres)))


def overlaps(start: Clusterer, model: Clusterer, table: Table) -> tuple[float, Array]:
    """On a sample, the share of the rows that are in the same cluster under both models, and
    each cluster's Jaccard overlap with its old self, which is 1 if it is empty under both."""
    rows, count = model.encoding.rows(table.sample), len(model.codebook.centres)
    before, after = (
        each.codebook.clusters_of(rows.blanked(each.search.winners(rows.values)))
        for each in (start, model)
    )
    was, now, both = (
        np.bincount(clusters + 1, minlength=count + 1)[1:]
        for clusters in (before, after, after[before == after])
    )
    either = was + now - both
    return float(np.mean(before == after)), np.where(either, both / np.maximum(either, 1), 1)
