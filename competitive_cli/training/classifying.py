"""Training `classify`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from competitive_cli.core.classifier.calibration import calibrate
from competitive_cli.core.classifier.importance import importances
from competitive_cli.core.classifier.prediction import Calibration
from competitive_cli.core.classifier.prototypes import Prototypes
from competitive_cli.core.distances import DISTANCES
from competitive_cli.core.matrices import missing_cells
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows, Space
from competitive_cli.data.classes import ClassColumn, label_settings
from competitive_cli.data.dataset import Dataset
from competitive_cli.data.encoding import Encoding
from competitive_cli.data.roles import Roles
from competitive_cli.data.scaling import fit_encoding, is_bag
from competitive_cli.data.table import Table
from competitive_cli.model.classifier import Classifier, attribute_starts
from competitive_cli.options.classifying import BALANCED, ClassifyOptions
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError
from competitive_cli.support.limits import require_memory
from competitive_cli.support.progress import Progress, no_progress
from competitive_cli.training.classifier_parameters import (
    ClassifierParameters,
    Shape,
    resolve_classifier,
)
from competitive_cli.training.encoding import resolve_encoding, text_columns, with_words_counted
from competitive_cli.training.learning import learn_prototypes
from competitive_cli.training.repeats import counted_rows
from competitive_cli.training.splits import row_groups

# Model files take no larger number, and a column with no value has infinite ends.
_LARGEST_EDGE = 1e150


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
    groups = row_groups(labelled, options)
    rows = Rows(values, labelled.weights, codes)
    if rows.weights is not None and (counted := counted_rows(values, rows.weights)):
        rows = replace(rows[counted[0]], weights=counted[1])
        groups = None if groups is None else groups[counted[0]]
    rows, labels, known = _renumbered(rows)
    masses = np.bincount(labels[rows.classes], rows.masses, len(roles.class_labels))
    weights = _class_weights(options, roles.class_labels, masses)
    rows = replace(
        rows, weights=rows.masses * (weights / weights[labels].max())[labels][rows.classes]
    )
    priors = masses * weights / (masses * weights).sum()

    distance = DISTANCES[encoding_parameters.distance]
    has_words = encoding.has_text or is_bag(table, roles)
    sizes, width = np.bincount(rows.classes), encoding.width
    shape = Shape(sizes, width, has_words, encoding.sparse, distance.is_euclidean)
    parameters = resolve_classifier(options, shape)
    _require_room(parameters, width)
    space = Space.plain(width, distance, bool(missing_cells(rows.values).any()))
    groups = None if groups is None else groups[known]
    learned = learn_prototypes(rows, groups, space, parameters, options, threads, progress)

    # The other algorithms name the class of the nearest prototype, unless told otherwise.
    with_factors = parameters.algorithm == "celvq" or bool(options.class_weight)
    calibration = calibrate(learned.tested, priors[labels], with_factors)
    relied_on = None
    if learned.prototypes.metric is not None:
        rng, starts = RandomStream(options.seed).branch(2**31), attribute_starts(encoding)
        relied_on = importances(learned.prototypes, calibration, rows, starts, has_words, rng)
    prototypes, calibration = _with_labels(learned.prototypes, calibration, labels, priors)
    options = parameters.recorded_in(options.resolved_by(encoding_parameters), learned.stages)
    parts = (prototypes, calibration, relied_on, _extent(table, encoding))
    return Classifier(options, roles, encoding, learned.history, *parts)


def _renumbered(rows: Rows) -> tuple[Rows, Array, Array]:
    """The rows that have a known value, the label of each of their classes, and their numbers.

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
    return Rows(rows.values, rows.masses / rows.masses.max(), numbers[rows.classes]), labels, known


def _with_labels(
    prototypes: Prototypes, calibration: Calibration, labels: Array, priors: Array
) -> tuple[Prototypes, Calibration]:
    """The way back from `_renumbered`, with the prototypes in the order of their labels."""
    classes = labels[prototypes.classes]
    prototypes = prototypes._replace(classes=classes).at(np.argsort(classes, kind="stable"))
    factors = None
    if calibration.factors is not None:
        factors = np.ones(len(priors))
        factors[labels] = calibration.factors
    return prototypes, Calibration(priors, calibration.sharpness, factors)


def _require_room(parameters: ClassifierParameters, width: int) -> None:
    prototypes = int(parameters.candidates.sizes[-1].sum())
    axes = {"gmlvq": parameters.rank, "lgmlvq": prototypes * parameters.rank}
    axes["celvq"] = parameters.rank + prototypes
    size = width * (prototypes + axes.get(parameters.algorithm, 1))
    job = f"training {prototypes:,} prototypes of {width:,} values by {parameters.algorithm}"
    # L-BFGS remembers twenty vectors of that size.
    require_memory(8 * 32 * size, job, "lower --prototypes or --rank")


def _class_weights(options: ClassifyOptions, labels: Sequence[str], masses: Array) -> Array:
    """What --class-weight multiplies each class's rows by; `masses` are the classes' own."""
    if BALANCED in options.class_weight:
        return 1 / np.where(masses > 0, masses, 1)
    weights = np.ones(len(labels))
    for label, weight in label_settings(options.class_weight, labels, "--class-weight").items():
        weights[label] = weight
    return weights


def _extent(table: Table, encoding: Encoding) -> dict[str, tuple[float, float]]:
    """The least and the greatest value of each number that was trained on."""
    ends = zip(table.ranges.low.tolist(), table.ranges.high.tolist(), strict=True)
    by_name = dict(zip(table.names, ends, strict=True))
    names = (each.name for each in encoding.features if each.kind == "numeric")
    return {name: by_name[name] for name in names if max(map(abs, by_name[name])) < _LARGEST_EDGE}
