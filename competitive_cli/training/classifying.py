"""Training `classify`."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from competitive_cli.core.classifier import glvq, kohonen
from competitive_cli.core.classifier.metric import project
from competitive_cli.core.classifier.prediction import fit_sharpness
from competitive_cli.core.classifier.prototypes import (
    Labelled,
    Prototypes,
    class_prototypes,
    telling_axes,
)
from competitive_cli.core.clusterer.codebook import Codebook
from competitive_cli.core.matrices import missing_cells, squared_lengths, unit_rows
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.tally import column_means
from competitive_cli.data.dataset import Attribute, Dataset, label_numbers
from competitive_cli.data.roles import Roles
from competitive_cli.data.scaling import fit_encoding
from competitive_cli.data.statistics import summarise
from competitive_cli.data.table import Table
from competitive_cli.model.trained import Model
from competitive_cli.options.classifying import ALGORITHMS_TAKING, KOHONEN_RATES, ClassifyOptions
from competitive_cli.support.arrays import Array, Matrix, dense, is_sparse
from competitive_cli.support.errors import InputError
from competitive_cli.support.limits import require_memory
from competitive_cli.support.progress import Progress, no_progress
from competitive_cli.training import choosing

_CALIBRATION_ROWS = 2000
# Up to this size, the upkeep of a sparse matrix costs more than its zeros would.
_MOST_DENSE_CELLS = 2**14


class Examples(NamedTuple):
    """Rows in memory that have a class and some weight."""

    rows: Dataset
    classes: Array  # each row's place among the class labels

    @property
    def masses(self) -> Array:
        return np.ones(len(self.rows)) if self.rows.weights is None else self.rows.weights

    def take(self, rows: Array) -> Examples:
        return Examples(self.rows[rows], self.classes[rows])


def examples_in(
    table: Table, roles: Roles, options: ClassifyOptions, labels: list[str] | None = None
) -> Examples:
    """The rows to learn from or test on. `labels` are the class's, if not those of `roles`."""
    size = 8 * float(table.ranges.nonzero.sum()) * (4 + 4 * table.blocks.threads)
    table.blocks.require_whole(size, "classifying", "use fewer rows, or --threads 1", table.name)
    rows = replace(table.take(np.arange(len(table))), sources=())
    if any(attribute.kind == "text" for attribute in rows.attributes):
        from competitive_cli.data.text import with_counted_texts

        rows = with_counted_texts(rows, roles.named("feature"), options)
    assert roles.class_name is not None
    column = rows.names.index(roles.class_name)
    examples = Examples(rows, label_numbers(rows, column, labels or roles.class_labels))
    usable = (examples.classes >= 0) & (examples.masses > 0)
    return examples if usable.all() else examples.take(np.flatnonzero(usable))


def training_examples(table: Table, roles: Roles, options: ClassifyOptions) -> Examples:
    examples = examples_in(table, roles, options)
    if len(present := np.unique(examples.classes)) < 2:
        found = (
            f"only one class, {roles.class_labels[present[0]]!r}" if len(present) else "no class"
        )
        raise InputError(
            f"the rows to learn from have {found}, in the column {roles.class_name!r}; "
            "add rows of another, or name another column with --class",
            table.name,
        )
    return examples


def train_classifier(
    examples: Examples,
    roles: Roles,
    options: ClassifyOptions,
    threads: int = 1,
    progress: Progress = no_progress,
) -> Model:
    """Fit all that depends on the data: the encoding, the automatic choices and the prototypes."""
    table = Table.of(examples.rows, threads)
    options, words = choosing.with_encoding(table, roles, options)
    encoding = fit_encoding(table, roles, options)[0]
    values = encoding.encode(examples.rows).astype(float, copy=False)
    rows, labels = _numbered(Labelled(values, examples.classes, examples.masses))
    gappy = float(np.mean(missing_cells(rows.values) > 0))
    shape = choosing.Shape(np.bincount(rows.classes), encoding.width, words, gappy)
    options = choosing.with_algorithm(options, shape)
    counts = choosing.prototype_counts(options, shape)
    _require_room(options, int(counts.sum()), encoding.width)
    rng = RandomStream(options.seed)
    levels = _constant_levels(rows.values)
    varies = np.isnan(levels)
    # Under cosine even a constant would turn the rows, and so be given a relevance.
    learns_metric = options.algorithm in ALGORITHMS_TAKING["regularization"]
    idle = learns_metric and varies.any() and not varies.all()
    learned = rows._replace(values=project(rows.values, 1.0 * varies)) if idle else rows
    prototypes, history = _learn(learned, counts, options, shape, rng, threads, progress)
    if idle:
        weights = np.where(varies, prototypes.weights, levels)
        prototypes = prototypes._replace(weights=weights, metric=prototypes.metric * varies)

    assert options.distance
    order = np.argsort(labels[prototypes.classes], kind="stable")
    metric = prototypes.metric
    priors = np.bincount(labels[rows.classes], rows.masses, len(roles.class_labels))
    codebook = Codebook(
        prototypes.weights[order],
        options.distance,
        classes=labels[prototypes.classes][order],
        priors=priors / rows.masses.sum(),
        metric=metric[order] if metric is not None and metric.ndim == 3 else metric,
    )
    some = rng.branch(2**31).spread(len(rows.classes), _CALIBRATION_ROWS)
    sample = Labelled(rows.values[some], labels[rows.classes[some]], rows.masses[some])
    codebook = codebook._replace(sharpness=fit_sharpness(codebook, sample))
    return Model(options, roles, encoding, codebook, history)


def _constant_levels(values: Matrix) -> Array:
    """The one value of each column that never varies, and NaN for the others."""
    plain = Dataset((Attribute("", "numeric"),) * values.shape[1], values)
    ranges = summarise(plain, moments=False).pooled()
    return np.where(ranges.low < ranges.high, np.nan, np.where(ranges.weight > 0, ranges.low, 0))


def _numbered(rows: Labelled) -> tuple[Labelled, Array]:
    """The rows that have a known value, and the label that each of their classes stands for.

    Classes are numbered as they first appear, so that their names cannot change a result.
    """
    known = np.flatnonzero(missing_cells(rows.values) < rows.values.shape[1])
    if not len(known):
        raise InputError("no row has a class, a known value and a weight above 0")
    if len(known) < len(rows.classes):
        rows = Labelled(*(field[known] for field in rows))
    labels = rows.classes[np.sort(np.unique(rows.classes, return_index=True)[1])]
    numbers = np.zeros(labels.max() + 1, np.intp)
    numbers[labels] = np.arange(len(labels))
    masses = rows.masses / rows.masses.max()
    return Labelled(rows.values, numbers[rows.classes], masses), labels


def _require_room(options: ClassifyOptions, prototypes: int, width: int) -> None:
    matrices = prototypes if options.algorithm == "lgmlvq" else 1
    parameters = width * (prototypes + matrices * (options.rank or 1))
    job = f"training {prototypes:,} prototypes of {width:,} values by {options.algorithm}"
    # L-BFGS remembers twenty vectors of them.
    require_memory(8 * 32 * parameters, job, "lower --prototypes or --rank")


def _learn(
    rows: Labelled,
    counts: Array,
    options: ClassifyOptions,
    shape: choosing.Shape,
    rng: RandomStream,
    threads: int,
    progress: Progress,
) -> tuple[Prototypes, list[tuple[int, float]]]:
    assert options.distance and options.epochs
    distance = options.distance
    space = Space.plain(shape.width, distance, shape.gappy > 0)
    if rows.values.shape[0] * shape.width <= _MOST_DENSE_CELLS:
        rows = rows._replace(values=dense(rows.values))
    rows, centre, size = _standardised(rows, space)
    start = class_prototypes(rows, counts, space, rng.branch(0))
    history: list[tuple[int, float]] = []
    if len(counts) == 1:
        trained = start._replace(metric=_starting_metric(rows, start, options, rng.branch(1)))
    elif options.algorithm in KOHONEN_RATES:
        schedule = choosing.schedule(options)
        trained, history = kohonen.train_kohonen(
            rows, start, distance, schedule, rng.branch(1), progress
        )
    else:
        start = start._replace(metric=_starting_metric(rows, start, options, rng.branch(1)))
        rows = choosing.cost_rows(rows, options, shape, rng.branch(2))
        settings = choosing.settings(options, shape)
        trained, history = glvq.train_glvq(rows, start, distance, settings, threads, progress)
    # A prototype may start far out, on a row of little weight.
    if not np.abs(trained.weights).max() < 1e6 * max(1, np.abs(start.weights).max()):
        rate = "--learning-rate or " * (options.algorithm in KOHONEN_RATES)
        raise InputError(f"{options.algorithm} diverged; lower {rate}--epochs")
    return trained._replace(weights=trained.weights * size + centre), history


def _standardised(rows: Labelled, space: Space) -> tuple[Labelled, Array, float]:
    """The rows at about 1 from their mean, so that steps suit any units; and the way back."""
    values, centre = rows.values, np.zeros(len(space.shares))
    shares = rows.masses / rows.masses.sum()
    if space.distance == "cosine":
        size = float((np.sqrt(squared_lengths(values)) * shares).sum())
        return rows._replace(values=unit_rows(values)), centre, size or 1
    mean = column_means(Rows(values, rows.masses), space)
    if is_sparse(values):
        variance = (squared_lengths(values) * shares).sum() - (mean * mean).sum()
    else:
        values, centre = values - mean, mean
        variance = (squared_lengths(values) * shares).sum()
    size = math.sqrt(max(0, variance)) or 1
    return rows._replace(values=values / size), centre, size


def _starting_metric(
    rows: Labelled, start: Prototypes, options: ClassifyOptions, rng: RandomStream
) -> Array | None:
    width = start.weights.shape[1]
    if options.rank is None:
        return np.ones(width) if options.algorithm == "grlvq" else None
    whole = options.rank == width
    matrix = np.eye(width) if whole else telling_axes(rows, start, options.rank, rng)
    return np.tile(matrix, (len(start.weights), 1, 1)) if options.algorithm == "lgmlvq" else matrix
