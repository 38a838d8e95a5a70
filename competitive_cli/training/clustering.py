"""Training `som` and `lvq`."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from competitive_cli.core.clusterer import kmeans, maps
from competitive_cli.core.clusterer.cluster_count import choose_count
from competitive_cli.core.clusterer.codebook import Codebook, Fit
from competitive_cli.core.clusterer.initialisation import principal_plane
from competitive_cli.core.clusterer.lattice import Lattice, shaped_for
from competitive_cli.core.clusterer.online import Phase
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows
from competitive_cli.core.search import Search
from competitive_cli.core.tally import Errors, add_fields, errors_in, measure
from competitive_cli.data.encoding import Encoding
from competitive_cli.data.roles import Roles
from competitive_cli.data.table import Table
from competitive_cli.model.trained import Model
from competitive_cli.options import clustering as usual
from competitive_cli.options.clustering import ClusterOptions, LvqOptions, SomOptions
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError
from competitive_cli.support.limits import require_memory
from competitive_cli.support.progress import Progress, no_progress, part_of
from competitive_cli.training.grouping import (
    counts_to_try,
    fixed_sample,
    merge_units,
    with_final_score,
)
from competitive_cli.training.prepare import Prepared, prepare, with_usual_encoding

# Rows times units times columns, up to which `--method auto` trains online.
MOST_ONLINE_WORK = 1_000_000
_MOST_SIDE_RATIO = 4
_MOST_AUTO_UNITS = 10_000
# What a report takes for each cluster and attribute, measured with its text.
_BYTES_PER_VALUE, _BYTES_PER_STATISTICS, _BYTES_PER_LABEL = 480, 340, 150
_OUTLIER_DEVIATIONS = 3
# A cluster's own distances count fully only once it has many more rows than this.
_POOLED_ROWS = 3


def train_clusters(
    table: Table,
    roles: Roles,
    options: ClusterOptions,
    progress: Progress = no_progress,
    winners: Array | None = None,
    reported: bool = False,
) -> Model:
    """Train a map or an LVQ network. `winners`, if given, is filled with each row's unit.

    A model that is to be `reported` on is refused now if its report would not fit in memory.
    """
    options = with_usual_encoding(table, roles, options)
    prepared = prepare(table, roles, options)
    rng = RandomStream(options.seed)
    choice = None
    if isinstance(options, SomOptions):
        lattice = _lattice(options, prepared)
        options = _resolve_map(options, lattice, prepared)
        train = partial(_train_map, options, lattice)
        count = options.clusters or lattice.units
    else:
        assert isinstance(options, LvqOptions)
        lattice = None
        if isinstance(options.clusters, str):
            trying, progress = part_of(progress, 0, 0.5), part_of(progress, 0.5, 1)
            counts = counts_to_try(options.clusters, len(table))
            choice = choose_count(fixed_sample(prepared), prepared.space, counts, None, trying)
            options = replace(options, clusters=choice.clusters)
        options = _resolve_network(options, prepared)
        train, count = partial(_train_network, options), options.clusters
    if reported and isinstance(count, int):
        require_report_room(count, prepared.encoding, options)
    fit = train(prepared, rng, progress)
    codebook = Codebook(fit.weights, prepared.space.distance, lattice)
    errors = _measure(fit, prepared, winners)
    if isinstance(options, SomOptions) and options.clusters:
        method = options.merge or "auto"
        (clusters, centres, merged_by), choice = merge_units(
            fit.weights, errors.weight, options.clusters, method, prepared, rng
        )
        options = replace(options, clusters=len(centres), merge=method)
        codebook = codebook._replace(clusters=clusters, merged_centres=centres, merged_by=merged_by)
        errors = Errors(*(np.bincount(clusters, field, len(centres)) for field in errors))
    choice = choice and with_final_score(choice, codebook, prepared)
    limits = _outlier_limits(errors)
    return Model(options, roles, prepared.encoding, codebook, fit.history, limits, choice)


def require_report_room(clusters: int, encoding: Encoding, options: ClusterOptions) -> None:
    tabled = [feature for feature in encoding.features if feature.kind != "text"]
    size = _BYTES_PER_VALUE * len(tabled)
    if not options.no_stats:
        size += sum(_BYTES_PER_LABEL * len(each.labels) or _BYTES_PER_STATISTICS for each in tabled)
    job = f"a report on {clusters:,} clusters of {len(tabled):,} attributes"
    require_memory(clusters * size, job, "ask for fewer with --clusters, or use --no-stats")


def _lattice(options: SomOptions, prepared: Prepared) -> Lattice:
    hexagonal = options.topology == "hexagonal"
    if options.size is None:
        width, height = options.width or usual.SIDE, options.height or usual.SIDE
        return Lattice(width, height, hexagonal, options.toroidal)
    rows = prepared.blocks.rows
    units = options.size
    if isinstance(units, str):
        units = min(_MOST_AUTO_UNITS, rows, math.ceil(5 * math.sqrt(rows)))
    first, second = principal_plane(fixed_sample(prepared), prepared.space)[2]
    ratio = first / max(second, first / _MOST_SIDE_RATIO) if first else 1
    return shaped_for(units, ratio, hexagonal, options.toroidal)


def _is_online(options: ClusterOptions, units: int, prepared: Prepared) -> bool:
    """Choose the method, and refuse a job that would not fit in memory."""
    rows, width = prepared.blocks.rows, prepared.encoding.width
    online = options.method == "online" or options.online_only() is not None
    if options.method == "auto" and not (isinstance(options, SomOptions) and options.epochs):
        online = online or rows * units * width <= MOST_ONLINE_WORK
    # The units, their forms for searching, the tallies under way, and the report's statistics.
    size = 8 * units * width * (16 + 4 * prepared.blocks.threads)
    require_memory(size, f"training {units:,} units of {width:,} values", "ask for fewer units")
    if online:
        size = rows * round(16 * prepared.space.stored_per_row + 20)
        prepared.blocks.require_whole(size, "online training", "use --method batch")
    return online


def _resolve_map(options: SomOptions, lattice: Lattice, prepared: Prepared) -> SomOptions:
    if isinstance(options.clusters, int) and options.clusters > lattice.units:
        raise InputError(
            f"--clusters {options.clusters} is more than the {lattice.units} units of a "
            f"{lattice.width} x {lattice.height} map; set --width and --height, or --size auto"
        )
    online = _is_online(options, lattice.units, prepared)
    init = options.init if options.init != "auto" else "center" if online else "pca"
    if not online:
        sigma, final_sigma = maps.batch_sigmas(lattice, options.neighborhood, init)
    elif _ends_with_winner(options, lattice, online):
        sigma, final_sigma = lattice.radius, 1.0
    else:
        sigma = lattice.radius
        final_sigma = maps.online_final_sigma(prepared.blocks.rows, lattice.units)
    sigma = options.sigma or max(sigma, options.final_sigma or 0)
    if not online and options.neighborhood == "bubble" and 0 < lattice.span <= sigma:
        raise InputError(
            f"a bubble of radius {sigma:g} takes in the whole map, so batch training would put "
            f"every unit on the mean; give a --sigma below {lattice.span:.3g}"
        )
    options = replace(
        options,
        width=lattice.width,
        height=lattice.height,
        method="online" if online else "batch",
        order=(options.order or "shuffle") if online else None,
        init=init,
        sigma=sigma,
        final_sigma=options.final_sigma or min(sigma, final_sigma),
    )
    if not online:
        return options
    rate = options.learning_rate or usual.SOM_RATE
    return replace(
        options,
        learning_rate=rate,
        final_rate=options.final_rate or min(rate, usual.FINAL_RATE),
        ordering_epochs=options.ordering_epochs or usual.ORDERING_EPOCHS,
        convergence_epochs=options.given.get("convergence_epochs", usual.CONVERGENCE_EPOCHS),
    )


def _ends_with_winner(options: SomOptions, lattice: Lattice, online: bool) -> bool:
    """Whether the last epochs move the winner alone: on a small map, and in WEKA's schedule,
    which a map keeps if the user has a hand in it."""
    small = lattice.units <= maps.MOST_CLUSTERING_UNITS
    wekas = online and (options.order == "file" or options.has_own_schedule)
    return "final_sigma" not in options.given and (small or wekas)


def _train_map(
    options: SomOptions, lattice: Lattice, prepared: Prepared, rng: RandomStream, progress: Progress
) -> Fit:
    _, space, blocks = prepared
    assert options.sigma and options.final_sigma
    shape = maps.MapShape(lattice, options.neighborhood, options.sigma, options.final_sigma)
    alone = _ends_with_winner(options, lattice, options.method == "online")
    if options.method == "batch":
        schedule = (options.init, shape, options.epochs, alone)
        return maps.batch_map(blocks, space, *schedule, rng, progress)
    assert options.learning_rate and options.final_rate and options.ordering_epochs
    phases = [Phase(options.ordering_epochs, options.learning_rate, options.final_rate, *shape)]
    if options.convergence_epochs:
        around = () if alone else shape._replace(sigma=shape.final_sigma)
        rates = (options.final_rate, options.final_rate)
        phases.append(Phase(options.convergence_epochs, *rates, *around))
    shuffle = options.order == "shuffle"
    rows = _all(prepared)
    fit = maps.online_map(rows, space, options.init, phases, rng, shuffle, progress)
    # In the file's order the map is WEKA's, whatever its faults.
    small = lattice.units <= maps.MOST_CLUSTERING_UNITS
    if not (small and alone and shuffle and options.convergence_epochs):
        return fit
    return maps.without_wasted_units(fit, rows, lattice, space, rng, options.has_own_schedule)


def _resolve_network(options: LvqOptions, prepared: Prepared) -> LvqOptions:
    assert isinstance(options.clusters, int)
    online = _is_online(options, options.clusters, prepared)
    rows = prepared.blocks.rows
    restarts = kmeans.default_restarts(rows, options.clusters, prepared.space, online)
    if not online and options.init == "pca":
        options.refuse_same_starts("in batch training")
        restarts = 1
    options = replace(
        options,
        method="online" if online else "batch",
        order=(options.order or "shuffle") if online else None,
        init="kmeans++" if options.init == "auto" else options.init,
        restarts=options.restarts or restarts,
    )
    if not online:
        return options
    assert isinstance(options.clusters, int)
    rate = options.learning_rate or usual.LVQ_RATE
    epochs = options.epochs or kmeans.default_epochs(rows, options.clusters, rate)
    return replace(options, learning_rate=rate, epochs=epochs)


def _train_network(
    options: LvqOptions, prepared: Prepared, rng: RandomStream, progress: Progress
) -> Fit:
    _, space, blocks = prepared
    assert isinstance(options.clusters, int) and options.restarts
    starts = kmeans.Starts(options.init, options.clusters, options.restarts)
    if options.method == "batch":
        return kmeans.batch_clusters(blocks, space, starts, options.epochs, rng, progress)
    assert options.epochs and options.learning_rate
    phase = Phase(options.epochs, options.learning_rate, options.learning_rate)
    shuffle = options.order == "shuffle"
    return kmeans.online_clusters(_all(prepared), space, starts, phase, rng, shuffle, progress)


def _all(prepared: Prepared) -> Rows:
    pieces = prepared.blocks.take(np.arange(prepared.blocks.rows))
    return Rows.join(pieces).informative(prepared.space)


def _measure(fit: Fit, prepared: Prepared, winners: Array | None) -> Errors:
    search = Search(fit.weights, prepared.space)
    if winners is None:
        return prepared.blocks.total(partial(errors_in, search))
    errors, by_block = prepared.blocks.total(partial(_measure_block, search))
    np.concatenate(by_block, out=winners)
    return errors


class _Measured(NamedTuple):
    errors: Errors
    winners: list[Array]

    def __add__(self, later: _Measured) -> _Measured:  # type: ignore[override]
        return add_fields(self, later)


def _measure_block(search: Search, rows: Rows, first_row: int) -> _Measured:
    errors, winners = measure(search, rows)
    return _Measured(errors, [winners])


def _outlier_limits(errors: Errors) -> Array:
    """Each cluster's mean distance plus three deviations.

    A cluster of few rows borrows from the distances of all, since its own say too little.
    """
    own = errors.rows / (errors.rows + _POOLED_ROWS)
    weights = np.where(errors.weight > 0, errors.weight, 1)
    mean, square = (
        own * sums / weights + (1 - own) * sums.sum() / errors.weight.sum()
        for sums in (errors.distance, errors.square)
    )
    return mean + _OUTLIER_DEVIATIONS * np.sqrt(np.maximum(square - mean**2, 0)) + 1e-9 * mean
