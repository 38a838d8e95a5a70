"""From encoded rows to prototypes, with what the options leave open chosen on held-out rows."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from competitive_cli.core.classifier.calibration import Tested
from competitive_cli.core.classifier.celvq import Celvq
from competitive_cli.core.classifier.glvq import Glvq
from competitive_cli.core.classifier.kohonen import KohonenParameters, train_kohonen
from competitive_cli.core.classifier.metric import project, starting_relevances
from competitive_cli.core.classifier.path import (
    Candidates,
    Choice,
    Fit,
    Learner,
    Stage,
    choose_stages,
    follow,
)
from competitive_cli.core.classifier.prediction import class_distances
from competitive_cli.core.classifier.prototypes import (
    Prototypes,
    class_means,
    class_prototypes,
    discriminant_axes,
)
from competitive_cli.core.matrices import squared_lengths, unit_rows
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.tally import column_means, column_variances
from competitive_cli.data.dataset import Attribute, Dataset
from competitive_cli.data.statistics import summarise
from competitive_cli.options.classifying import ALGORITHMS_TAKING, ClassifyOptions
from competitive_cli.support.arrays import Array, Matrix, dense, is_sparse
from competitive_cli.support.errors import InputError
from competitive_cli.support.progress import Progress, part_of
from competitive_cli.training.classifier_parameters import ClassifierParameters
from competitive_cli.training.repeats import copy_groups
from competitive_cli.training.splits import inner_folds

# Up to this size, the upkeep of a sparse matrix costs more than its zeros would.
_MOST_DENSE_CELLS = 2**14


class Learned(NamedTuple):
    prototypes: Prototypes
    history: list[tuple[int, float]]
    stages: list[Stage]
    tested: Tested  # rows that classifiers like this one did not learn from


def learn_prototypes(
    rows: Rows,
    groups: Array | None,
    space: Space,
    parameters: ClassifierParameters,
    options: ClassifyOptions,
    threads: int,
    progress: Progress,
) -> Learned:
    rng = RandomStream(options.seed)
    # Under cosine even a constant column would turn the rows, and so be given a relevance.
    levels = _constant_levels(rows.values)
    varies = np.isnan(levels)
    masks = parameters.algorithm in ALGORITHMS_TAKING["regularization"] and 0 < varies.mean() < 1
    values = project(rows.values, 1.0 * varies) if masks else rows.values
    values = dense(values) if len(rows) * space.width <= _MOST_DENSE_CELLS else values
    rows, centre, size = _standardised(replace(rows, values=values), space)
    rows, groups = _sampled(rows, groups, parameters.most_class_rows, rng.branch(2))

    learner = _learner(rows, space, parameters, rng, threads)
    groups = copy_groups(rows.values) if groups is None else groups
    folds = inner_folds(rows.classes, groups, space.width, options.seed)
    choice = _validated_stages(
        learner, rows, folds, parameters, options.epochs, part_of(progress, 0, 0.7)
    )
    stages = choice.stages if choice else _only_stages(parameters.candidates, options.epochs)
    prototypes, errors = follow(learner, len(rows), stages, part_of(progress, 0.7, 1))
    if choice:
        tested = choice.tested
    else:
        distances = class_distances(prototypes, len(stages[-1].counts), rows.values)
        tested = Tested(distances, rows.classes, rows.masses)

    prototypes = _in_units(prototypes, centre, size)
    if masks:
        weights = np.where(varies, prototypes.weights, levels)
        prototypes = prototypes._replace(weights=weights, metric=prototypes.metric * varies)
    return Learned(prototypes, list(enumerate(errors, 1 if parameters.rule else 0)), stages, tested)


def _validated_stages(
    learner: Learner,
    rows: Rows,
    folds: list[Array],
    parameters: ClassifierParameters,
    epochs: int | None,
    progress: Progress,
) -> Choice | None:
    """The stages to follow, and how they did on the folds.

    If the user set the epochs, the rest is chosen as usual, and the folds are trained anew.
    """
    candidates = parameters.candidates
    if not folds:
        return None
    if not epochs:
        return choose_stages(learner, rows, folds, candidates, progress)
    stage = _only_stages(candidates, epochs)[0]
    if len(candidates.sizes) > 1 or len(set(candidates.penalties)) > 1:
        choice = choose_stages(learner, rows, folds, candidates, part_of(progress, 0, 0.5))
        stage = choice.stages[-1]
    only = Candidates([stage.counts], [stage.regularization], epochs)
    return choose_stages(learner, rows, folds, only, part_of(progress, 0.5, 1))


def _only_stages(candidates: Candidates, epochs: int | None) -> list[Stage]:
    """The stiffest and smallest."""
    return [Stage(candidates.sizes[0], candidates.penalties[0], epochs or candidates.first_epochs)]


def _learner(
    rows: Rows, space: Space, parameters: ClassifierParameters, rng: RandomStream, threads: int
) -> Learner:
    start = partial(_start, space, parameters, rng)
    if not rows.classes.any():
        return lambda numbers, stage, *_: Fit(start(rows, stage.counts), [])
    if parameters.rule:
        return partial(_by_kohonen, rows, space, parameters.rule, rng)
    if parameters.has_words:
        masses = rows.masses / np.sqrt(np.bincount(rows.classes, rows.masses))[rows.classes]
        rows = replace(rows, weights=masses)
    if parameters.algorithm == "celvq":
        return Celvq(rows, parameters.rank > 0, rng.branch(0), threads)
    return Glvq(rows, start, parameters.slope, threads)


def _start(
    space: Space, parameters: ClassifierParameters, rng: RandomStream, rows: Rows, counts: Array
) -> Prototypes:
    sizes = np.bincount(rows.classes)
    start = class_prototypes(rows, np.minimum(counts, sizes), space, rng.branch(0))
    (count, width), rank, metric = start.weights.shape, parameters.rank, None
    if rank:
        full = rank == width
        metric = np.eye(width) if full else discriminant_axes(rows, start, rank, rng.branch(1))
        metric = np.tile(metric, (count, 1, 1)) if parameters.algorithm == "lgmlvq" else metric
    elif parameters.algorithm in ALGORITHMS_TAKING["regularization"]:
        masses = np.bincount(rows.classes, rows.masses)
        means = class_means(rows, len(sizes), space)
        metric = starting_relevances(means, masses, column_variances(rows, space))
        metric /= math.sqrt(np.square(metric).mean())
    return start._replace(metric=metric)


def _by_kohonen(
    rows: Rows,
    space: Space,
    rule: KohonenParameters,
    rng: RandomStream,
    numbers: Array,
    stage: Stage,
    last: Fit | None,
    progress: Progress,
) -> Fit:
    rows = rows.subset(numbers)
    counts = np.minimum(stage.counts, np.bincount(rows.classes))
    start = class_prototypes(rows, counts, space, rng.branch(0))
    trained, errors = train_kohonen(rows, start, rule, rng.branch(1), progress)
    # A prototype may start far out, on a row of little weight.
    if not np.abs(trained.weights).max() < 1e6 * max(1, np.abs(start.weights).max()):
        raise InputError(f"{rule.algorithm} diverged; lower --learning-rate or --epochs")
    return Fit(trained, errors)


def _constant_levels(values: Matrix) -> Array:
    """The one value of each column that never varies, and NaN for the others."""
    plain = Dataset((Attribute("", "numeric"),) * values.shape[1], values)
    ranges = summarise(plain, moments=False).pooled()
    return np.where(ranges.low < ranges.high, np.nan, np.where(ranges.weight > 0, ranges.low, 0))


def _standardised(rows: Rows, space: Space) -> tuple[Rows, Array, float]:
    """The rows at about 1 from their mean, so that steps suit any units; and the way back."""
    values, centre = rows.values, np.zeros(space.width)
    shares = rows.masses / rows.masses.sum()
    if space.distance.is_angular:
        size = float((np.sqrt(squared_lengths(values)) * shares).sum())
        return replace(rows, values=unit_rows(values)), centre, size or 1
    mean = column_means(rows, space)
    if is_sparse(values):
        variance = (squared_lengths(values) * shares).sum() - (mean * mean).sum()
    else:
        values, centre = values - mean, mean
        variance = (squared_lengths(values) * shares).sum()
    size = math.sqrt(max(0, variance)) or 1
    return replace(rows, values=values / size), centre, size


def _in_units(prototypes: Prototypes, centre: Array, size: float) -> Prototypes:
    """The way back from `_standardised`. Only floors make the size of a metric matter."""
    prototypes = prototypes._replace(weights=prototypes.weights * size + centre)
    if not (stretches := prototypes.stretches) or prototypes.metric is None:
        return prototypes
    stretches = stretches._replace(
        means=stretches.means * size + centre, ends=stretches.ends * size + centre
    )
    return prototypes._replace(metric=prototypes.metric / size, stretches=stretches)


def _sampled(
    rows: Rows, groups: Array | None, most: int, rng: RandomStream
) -> tuple[Rows, Array | None]:
    """At most so many rows of each class, weighted to stand for all of it; and their groups."""
    classes, sizes = rows.classes, np.bincount(rows.classes)
    if sizes.max() <= most:
        return rows, groups
    by_class = np.split(np.argsort(classes, kind="stable"), np.cumsum(sizes)[:-1])
    kept = np.sort(
        np.concatenate([members[rng.spread(len(members), most)] for members in by_class])
    )
    rows = replace(rows, weights=rows.masses * np.maximum(1, sizes / most)[classes])
    return rows[kept], None if groups is None else groups[kept]
