"""Training `som` and `lvq`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from competitive_cli.core.clusterer import kmeans, large_kmeans, maps
from competitive_cli.core.clusterer.cluster_count import CountChoice, choose_count
from competitive_cli.core.clusterer.codebook import Codebook, Fit
from competitive_cli.core.clusterer.lattice import Lattice
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.search import Search
from competitive_cli.core.tally import Errors, add_fields, errors_in, measure
from competitive_cli.data.encoding import Encoding
from competitive_cli.data.roles import Roles
from competitive_cli.data.table import Table
from competitive_cli.model.clusterer import Clusterer
from competitive_cli.options.clustering import ClusterOptions, LvqOptions, SomOptions
from competitive_cli.options.declare import declared
from competitive_cli.support.arrays import Array
from competitive_cli.support.blocks import Blocks
from competitive_cli.support.progress import Progress, no_progress, part_of
from competitive_cli.training import grouping
from competitive_cli.training.cluster_parameters import resolve_map, resolve_network
from competitive_cli.training.encoding import encode_table, resolve_encoding
from competitive_cli.training.stability import stability

_OUTLIER_DEVIATIONS = 3
# A cluster's own distances count fully only once it has many more rows than this.
_POOLED_ROWS = 3
_SHAPE_KEYS = ("method", "clusters", "width", "height", "size")

Parameters = maps.OnlineMap | maps.BatchMap | kmeans.OnlineNetwork | kmeans.BatchNetwork


def train_clusterer(
    table: Table,
    roles: Roles,
    options: ClusterOptions,
    progress: Progress = no_progress,
    winners: Array | None = None,
    require_room: Callable[[Encoding, int], None] | None = None,
) -> Clusterer:
    """Train a map or a winner-only network. `winners`, if given, is filled with each row's unit.

    `require_room` may refuse the number of clusters before any time is spent on them.
    """
    encoding_parameters = resolve_encoding(table, roles, options)
    encoding, space, blocks = encode_table(table, roles, encoding_parameters)
    # The model records each option as it was settled, so `options` is filled in along the way.
    options = options.resolved_by(encoding_parameters)
    training, resampling = split_progress(progress, options)
    room = partial(require_room, encoding) if require_room else None
    rng = RandomStream(options.seed)
    trained = _train_codebook(blocks, space, options, rng, training, winners, room)
    return clusterer_of(trained, roles, encoding, blocks, space, resampling)


def clusterer_of(
    trained: Trained,
    roles: Roles,
    encoding: Encoding,
    blocks: Blocks[Rows],
    space: Space,
    resampling: Progress,
) -> Clusterer:
    resolved, codebook, history, errors, choice = trained
    choice = choice and grouping.with_final_score(choice, codebook, blocks, space)
    limits = outlier_limits(codebook, errors)
    model = Clusterer(resolved, roles, encoding, history, codebook, limits, choice)
    return with_stability(model, blocks, space, resampling)


def split_progress(progress: Progress, options: ClusterOptions) -> tuple[Progress, Progress]:
    """The parts for training and for --stability."""
    share = 0.2 if options.stability else 1
    return part_of(progress, 0, share), part_of(progress, share, 1)


def with_stability(
    model: Clusterer, blocks: Blocks[Rows], space: Space, progress: Progress
) -> Clusterer:
    """The model with what --stability asks for. Each resample has its shape and its method."""
    options = model.options
    if not options.stability:
        return model
    resolved = options.as_dict() | {"size": None}
    fixed: dict[str, Any] = {
        key: resolved[key] for key in _SHAPE_KEYS if key in declared(type(options))
    }
    alike = replace(options.unchecked(options.given), **fixed)

    def refit(rows: Blocks[Rows], rng: RandomStream) -> Codebook:
        return _train_codebook(rows, space, alike, rng, no_progress).codebook

    rng = RandomStream(options.seed).branch(2**31)
    found = stability(model.codebook, blocks, space, refit, options.stability, rng, progress)
    return replace(model, stability=found)


class Trained(NamedTuple):
    options: ClusterOptions  # as resolved
    codebook: Codebook
    history: list[tuple[int, float]]
    errors: Errors  # by unit
    count_choice: CountChoice | None


def _train_codebook(
    blocks: Blocks[Rows],
    space: Space,
    options: ClusterOptions,
    rng: RandomStream,
    progress: Progress,
    winners: Array | None = None,
    require_room: Callable[[int], None] | None = None,
) -> Trained:
    parameters: Parameters
    lattice, count_choice = None, None
    if isinstance(options, SomOptions):
        parameters = resolve_map(options, blocks, space)
        lattice = parameters.lattice
        clusters = options.clusters or lattice.units
        options = replace(options, width=lattice.width, height=lattice.height)
    else:
        assert isinstance(options, LvqOptions)
        clusters = options.clusters
        if isinstance(clusters, str):
            choosing, progress = part_of(progress, 0, 0.5), part_of(progress, 0.5, 1)
            counts = grouping.counts_to_try(clusters, blocks.rows)
            sample = grouping.fixed_sample(blocks, space)
            count_choice = choose_count(sample, space, counts, None, choosing)
            clusters = count_choice.clusters
        parameters = resolve_network(options, clusters, blocks, space)
    options = options.resolved_by(parameters)
    if require_room and isinstance(clusters, int):
        require_room(clusters)

    fit = _fit(blocks, space, parameters, rng, progress)
    trained = with_clusters(options, fit, lattice, blocks, space, rng, winners)
    return trained._replace(count_choice=count_choice) if count_choice else trained


def with_clusters(
    options: ClusterOptions,
    fit: Fit,
    lattice: Lattice | None,
    blocks: Blocks[Rows],
    space: Space,
    rng: RandomStream,
    winners: Array | None,
) -> Trained:
    """The units measured on every row, and merged if a map's --clusters asks for that."""
    errors = errors_by_unit(Search(fit.weights, space), blocks, winners)
    codebook, count_choice = Codebook(fit.weights, space.distance, lattice), None
    if isinstance(options, SomOptions) and options.clusters:
        units, method = Rows(fit.weights, errors.weight), options.merge or "auto"
        merged, count_choice = grouping.merge_units(
            units, options.clusters, method, blocks, space, rng
        )
        options = replace(options, clusters=len(merged.centres), merge=method)
        codebook = codebook._replace(merged=merged)
    return Trained(options, codebook, fit.history, errors, count_choice)


def _fit(
    blocks: Blocks[Rows],
    space: Space,
    parameters: Parameters,
    rng: RandomStream,
    progress: Progress,
) -> Fit:
    if isinstance(parameters, maps.BatchMap):
        return maps.train_batch_map(blocks, space, parameters, rng, progress)
    if isinstance(parameters, kmeans.BatchNetwork):
        if parameters.quick or not kmeans.is_small(blocks.rows, parameters.clusters, space):
            return large_kmeans.train_large_network(blocks, space, parameters, rng, progress)
        return kmeans.train_small_network(blocks, space, parameters, rng, progress)
    # Online training needs all the rows at hand.
    rows = Rows.join(blocks.take(np.arange(blocks.rows))).informative(space)
    if isinstance(parameters, maps.OnlineMap):
        return maps.train_online_map(rows, space, parameters, rng, progress)
    return kmeans.train_online_network(rows, space, parameters, rng, progress)


def errors_by_unit(search: Search, blocks: Blocks[Rows], winners: Array | None) -> Errors:
    """One pass over the rows, which also fills `winners` if it is given."""
    if winners is None:
        return blocks.total(partial(errors_in, search))
    errors, by_block = blocks.total(partial(_errors_and_winners, search))
    np.concatenate(by_block, out=winners)
    return errors


class _Measured(NamedTuple):
    errors: Errors
    winners: list[Array]  # of each block

    def __add__(self, later: _Measured) -> _Measured:  # type: ignore[override]
        return add_fields(self, later)


def _errors_and_winners(search: Search, rows: Rows, first_row: int) -> _Measured:
    errors, winners = measure(search, rows)
    return _Measured(errors, [winners])


def outlier_limits(codebook: Codebook, by_unit: Errors) -> Array:
    """Each cluster's mean distance plus three deviations.

    A cluster of few rows borrows from the distances of all, since its own say too little.
    """
    errors = Errors(*map(codebook.by_cluster, by_unit))
    own_share = errors.rows / (errors.rows + _POOLED_ROWS)
    weights = np.where(errors.weight > 0, errors.weight, 1)
    mean, square = (
        own_share * sums / weights + (1 - own_share) * sums.sum() / errors.weight.sum()
        for sums in (errors.distance, errors.square)
    )
    return mean + _OUTLIER_DEVIATIONS * np.sqrt(np.maximum(square - mean**2, 0)) + 1e-9 * mean
