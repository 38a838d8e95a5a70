"""Training `classify`."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from competitive_cli.core.classifier.glvq import GlvqParameters, train_glvq
from competitive_cli.core.classifier.kohonen import train_kohonen
from competitive_cli.core.classifier.metric import project
from competitive_cli.core.classifier.prediction import calibrate
from competitive_cli.core.classifier.prototypes import (
    Prototypes,
    class_prototypes,
    discriminant_axes,
)
from competitive_cli.core.distances import DISTANCES
from competitive_cli.core.matrices import missing_cells, squared_lengths, unit_rows
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.tally import column_means
from competitive_cli.data.classes import ClassColumn
from competitive_cli.data.dataset import Attribute, Dataset
from competitive_cli.data.roles import Roles
from competitive_cli.data.scaling import fit_encoding, is_bag
from competitive_cli.data.statistics import summarise
from competitive_cli.data.table import Table
from competitive_cli.model.classifier import Classifier
from competitive_cli.options.classifying import ALGORITHMS_TAKING, KOHONEN_RATES, ClassifyOptions
from competitive_cli.support.arrays import Array, Matrix, dense, is_sparse
from competitive_cli.support.errors import InputError
from competitive_cli.support.limits import require_memory
from competitive_cli.support.progress import Progress, no_progress
from competitive_cli.training.classifier_parameters import (
    ClassifierParameters,
    Shape,
    resolve_classifier,
)
from competitive_cli.training.encoding import resolve_encoding, text_columns, with_words_counted

_CALIBRATION_ROWS = 2000
# Up to this size, the upkeep of a sparse matrix costs more than its zeros would.
_MOST_DENSE_CELLS = 2**14


def gather_rows(table: Table, roles: Roles, options: ClassifyOptions) -> Dataset:
    """Every row, in memory, with the words of its texts counted."""
    size = 8 * float(table.ranges.nonzero.sum()) * (4 + 4 * table.blocks.threads)
    table.blocks.require_whole(size, "classifying", "use fewer rows, or --threads 1", table.name)
    rows = replace(table.take(np.arange(len(table))), sources=())
    return with_words_counted(text_columns(table, roles), options, rows)


def training_rows(table: Table, roles: Roles, options: ClassifyOptions) -> Dataset:
    """The rows that have a class and some weight, which must be of two classes or more."""
    column = ClassColumn.as_trained(table, roles)
    rows = column.labelled(gather_rows(table, roles, options))
    if len(present := np.unique(column.codes(rows))) < 2:
        found = f"only one class, {column.labels[present[0]]!r}" if len(present) else "no class"
        raise InputError(
            f"the rows to learn from have {found}, in the column {roles.class_name!r}; "
            "add rows of another, or name another column with --class",
            table.name,
        )
    return rows


def train_classifier(
    labelled: Dataset,
    roles: Roles,
    options: ClassifyOptions,
    threads: int = 1,
    progress: Progress = no_progress,
) -> Classifier:
    """Fit all that depends on the data: the encoding, the automatic choices and the prototypes."""
    table = Table.of(labelled, threads)
    encoding_parameters = resolve_encoding(table, roles, options)
    encoding = fit_encoding(table, roles, encoding_parameters)[0]
    values = encoding.encode(labelled).astype(float, copy=False)
    codes = ClassColumn.as_trained(table, roles).codes(labelled)
    rows, labels = _renumbered(Rows(values, labelled.weights, codes))

    incomplete = float(np.mean(missing_cells(rows.values) > 0))
    has_words = encoding.has_text or is_bag(table, roles)
    shape = Shape(np.bincount(rows.classes), encoding.width, has_words, incomplete)
    parameters = resolve_classifier(options, shape)
    _require_room(parameters, encoding.width)

    rng = RandomStream(options.seed)
    space = Space.plain(encoding.width, DISTANCES[encoding_parameters.distance], incomplete > 0)
    prototypes, history = _learn_from_varying(rows, space, parameters, rng, threads, progress)
    prototypes = _with_labels(prototypes, labels)

    rows = replace(rows, classes=labels[rows.classes])
    priors = np.bincount(rows.classes, rows.masses, len(roles.class_labels)) / rows.masses.sum()
    sample = rows[rng.branch(2**31).spread(len(rows), _CALIBRATION_ROWS)]
    calibration = calibrate(prototypes, priors, sample)
    options = parameters.recorded_in(options.resolved_by(encoding_parameters))
    return Classifier(options, roles, encoding, history, prototypes, calibration)


def _renumbered(rows: Rows) -> tuple[Rows, Array]:
    """The rows that have a known value, and the label that each of their classes stands for.

    Classes are numbered as they first appear, so that their names cannot change a result.
    """
    known = np.flatnonzero(missing_cells(rows.values) < rows.values.shape[1])
    if not len(known):
        raise InputError("no row has a class, a known value and a weight above 0")
    if len(known) < len(rows):
        rows = rows[known]
    labels = rows.classes[np.sort(np.unique(rows.classes, return_index=True)[1])]
    numbers = np.zeros(labels.max() + 1, np.intp)
    numbers[labels] = np.arange(len(labels))
    return Rows(rows.values, rows.masses / rows.masses.max(), numbers[rows.classes]), labels


def _with_labels(prototypes: Prototypes, labels: Array) -> Prototypes:
    """The way back from `_renumbered`, with the prototypes in the order of their labels."""
    weights, classes, distance, metric = prototypes
    order = np.argsort(labels[classes], kind="stable")
    if metric is not None and metric.ndim == 3:
        metric = metric[order]
    return Prototypes(weights[order], labels[classes][order], distance, metric)


def _require_room(parameters: ClassifierParameters, width: int) -> None:
    prototypes = int(parameters.counts.sum())
    axes = {"gmlvq": parameters.rank, "lgmlvq": prototypes * parameters.rank}
    size = width * (prototypes + axes.get(parameters.algorithm, 1))
    job = f"training {prototypes:,} prototypes of {width:,} values by {parameters.algorithm}"
    # L-BFGS remembers twenty vectors of that size.
    require_memory(8 * 32 * size, job, "lower --prototypes or --rank")


def _learn_from_varying(
    rows: Rows,
    space: Space,
    parameters: ClassifierParameters,
    rng: RandomStream,
    threads: int,
    progress: Progress,
) -> tuple[Prototypes, list[tuple[int, float]]]:
    """Under cosine even a constant column would turn the rows, and so be given a relevance."""
    levels = _constant_levels(rows.values)
    varies = np.isnan(levels)
    learns_metric = parameters.algorithm in ALGORITHMS_TAKING["regularization"]
    if not learns_metric or varies.all() or not varies.any():
        return _learn(rows, space, parameters, rng, threads, progress)
    rows = replace(rows, values=project(rows.values, 1.0 * varies))
    learned, history = _learn(rows, space, parameters, rng, threads, progress)
    weights = np.where(varies, learned.weights, levels)
    return learned._replace(weights=weights, metric=learned.metric * varies), history


def _constant_levels(values: Matrix) -> Array:
    """The one value of each column that never varies, and NaN for the others."""
    plain = Dataset((Attribute("", "numeric"),) * values.shape[1], values)
    ranges = summarise(plain, moments=False).pooled()
    return np.where(ranges.low < ranges.high, np.nan, np.where(ranges.weight > 0, ranges.low, 0))


def _learn(
    rows: Rows,
    space: Space,
    parameters: ClassifierParameters,
    rng: RandomStream,
    threads: int,
    progress: Progress,
) -> tuple[Prototypes, list[tuple[int, float]]]:
    if len(rows) * space.width <= _MOST_DENSE_CELLS:
        rows = replace(rows, values=dense(rows.values))
    rows, centre, size = _standardised(rows, space)
    start = class_prototypes(rows, parameters.counts, space, rng.branch(0))
    start = start._replace(metric=_starting_metric(rows, start, parameters, rng.branch(1)))

    history: list[tuple[int, float]]
    if len(parameters.counts) == 1:
        trained, history = start, []
    elif isinstance(parameters.rule, GlvqParameters):
        rows = _cost_rows(rows, parameters, rng.branch(2))
        trained, history = train_glvq(rows, start, parameters.rule, threads, progress)
    else:
        trained, history = train_kohonen(rows, start, parameters.rule, rng.branch(1), progress)
    # A prototype may start far out, on a row of little weight.
    if not np.abs(trained.weights).max() < 1e6 * max(1, np.abs(start.weights).max()):
        rate = "--learning-rate or " * (parameters.algorithm in KOHONEN_RATES)
        raise InputError(f"{parameters.algorithm} diverged; lower {rate}--epochs")
    return trained._replace(weights=trained.weights * size + centre), history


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


def _starting_metric(
    rows: Rows, start: Prototypes, parameters: ClassifierParameters, rng: RandomStream
) -> Array | None:
    count, width = start.weights.shape
    if parameters.algorithm not in ALGORITHMS_TAKING["rank"]:
        return np.ones(width) if parameters.algorithm == "grlvq" else None
    rank = parameters.rank
    matrix = np.eye(width) if rank == width else discriminant_axes(rows, start, rank, rng)
    return np.tile(matrix, (count, 1, 1)) if parameters.algorithm == "lgmlvq" else matrix


def _cost_rows(rows: Rows, parameters: ClassifierParameters, rng: RandomStream) -> Rows:
    """The rows that the GLVQ cost is taken over, weighted by what each counts for."""
    classes, masses = rows.classes, rows.masses
    if parameters.balances_classes:
        masses = masses / np.sqrt(np.bincount(classes, masses))[classes]
    sizes, most = np.bincount(classes), parameters.most_class_rows
    if sizes.max() <= most:
        return replace(rows, weights=masses)
    by_class = np.split(np.argsort(classes, kind="stable"), np.cumsum(sizes)[:-1])
    kept = np.concatenate([members[rng.spread(len(members), most)] for members in by_class])
    return replace(rows, weights=masses * np.maximum(1, sizes / most)[classes])[kept]
