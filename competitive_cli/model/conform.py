"""New data given the column names, kinds and labels of a model's training data."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from competitive_cli.data.columns import is_numbered, is_unnamed
from competitive_cli.data.dataset import TRUTHS, Attribute, Dataset, Kind
from competitive_cli.data.encoding import Encoding, Feature
from competitive_cli.data.labels import with_known_spellings
from competitive_cli.data.roles import Roles
from competitive_cli.data.row_weights import weighted_by, with_row_weights
from competitive_cli.data.selection import FILE_COLUMN, ColumnFinder
from competitive_cli.data.table import Table
from competitive_cli.model.base import Model
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.reading.hints import Hints
from competitive_cli.reading.recast import recast
from competitive_cli.support.errors import InputError, ReadingWarning


def reading_like(
    training: ColumnOptions,
    roles: Roles,
    columns: Sequence[Feature | Attribute],
    typed: ColumnOptions,
    measuring: bool = False,
) -> tuple[ColumnOptions, Hints]:
    """How to read files whose `columns` must be as they were in `training`.

    A new file need not be laid out like the old, so only the `typed` options are binding.
    `measuring` also reads the profile columns and the row weights, which predicting does not need.
    """
    # Training's positions and globs are about the columns of training.
    finder = ColumnFinder(list(roles.by_name))
    kinds: dict[str, Kind] = dict.fromkeys(
        finder.names_of(training.nominal, "--nominal"), "nominal"
    )
    kinds.update((column.name, column.kind) for column in columns)
    optional = _measured_kinds(roles)
    for name in optional.keys() | roles.also_trained:
        if kind := kinds.pop(name, None):
            optional.setdefault(name, kind)
    if not measuring:
        optional = {name: optional[name] for name in roles.also_trained}
    file_column = roles.file_column and FILE_COLUMN in optional
    ids = given_ids(training, roles)
    labels = _labels(roles, columns)
    hints = Hints(kinds, labels, training, optional, ids, file_column, roles.units, roles.metadata)
    return replace(typed, missing=(*training.missing, *typed.missing)), hints


def given_ids(training: ColumnOptions, roles: Roles) -> set[str]:
    """The columns that --id named in training, as opposed to those that were guessed."""
    named = ColumnFinder(list(roles.by_name)).names_of(training.id, "--id")
    return {name for name in named if roles.by_name[name] == "id"}


def conform(model: Model, estimator: str, dataset: Dataset) -> Dataset:
    """Rows that are already in memory, as they would have been read for the model."""
    roles, encoding = model.roles, model.encoding
    for doubt in dataset.metadata.doubts(roles.metadata):
        warnings.warn(f"X: {doubt}", ReadingWarning, stacklevel=4)
    dataset = with_model_names(model, estimator, dataset)
    dataset = encoding.completed(recast(dataset, _measured_kinds(roles) | encoding.kinds))
    if dataset.weights is None and (name := roles.row_weight) and name in dataset.names:
        dataset = weighted_by(dataset.names.index(name), dataset)
    return with_known_spellings(dataset, _labels(roles, encoding.features))


def completed_table(model: Model, table: Table) -> Table:
    """The table with its row weights, and with an empty column for each that it may lack."""
    if absent := model.encoding.absent_from(table.attributes):
        schema = table.schema._replace(attributes=(*table.attributes, *absent))
        table = replace(table, schema=schema, blocks=table.blocks.derive(model.encoding.completed))
    return with_row_weights(table, model.roles.row_weight)


def _measured_kinds(roles: Roles) -> dict[str, Kind]:
    """Of the columns that a report uses if they are there."""
    kinds: dict[str, Kind] = dict.fromkeys(roles.named("weight"), "numeric")
    return kinds | {column.name: column.kind for column in roles.profiled}


def with_model_names(model: Model, estimator: str, dataset: Dataset) -> Dataset:
    """Columns are matched by name or, where either side has no names, by position."""
    trained, field = list(model.roles.by_name), model.roles.field
    if grid := dataset.metadata.field:
        fitted = grid.fitted_to(field)
        if fitted.axes != grid.axes:
            dataset = _renamed(dataset, dict(zip(grid.cells, fitted.cells, strict=True)))
    features = model.roles.named("feature")
    classless = [name for name, role in model.roles.by_name.items() if role != "class"]
    present = dataset.names
    by_name = set(features) <= set(present) or not (is_numbered(present) or is_unnamed(classless))
    if present == trained or (by_name and not is_unnamed(present)):
        return dataset
    cells = list(field.cells if field else ())
    for names in (trained, classless, list(model.encoding.kinds), features, cells):
        if len(names) == len(present):
            if names == present:
                return dataset
            dataset = _renamed(dataset, dict(zip(present, names, strict=True)))
            _refuse_codes(model.encoding, model.encoding.completed(dataset))
            return dataset
    raise InputError(
        f"X has {len(present)} features, but {estimator} is expecting "
        f"{len(features)} features as input"
    )


def _renamed(dataset: Dataset, names: Mapping[str, str]) -> Dataset:
    attributes = tuple(a._replace(name=names.get(a.name, a.name)) for a in dataset.attributes)
    return replace(dataset, attributes=attributes)


def _labels(roles: Roles, columns: Sequence[Feature | Attribute]) -> dict[str, Sequence[str]]:
    """For every column of training; empty but for the class and the nominal columns in use."""
    labels: dict[str, Sequence[str]] = dict.fromkeys(roles.by_name, ())
    columns = [*roles.profiled, *columns]
    labels.update((column.name, column.labels) for column in columns if column.kind == "nominal")
    return labels | dict.fromkeys(roles.named("class"), roles.class_labels)


def _refuse_codes(encoding: Encoding, dataset: Dataset) -> None:
    """Nothing says which label a number in a bare matrix stands for."""
    for feature, at in zip(encoding.features, encoding.columns_in(dataset.attributes), strict=True):
        labels = {label.lower() for label in feature.labels}
        # Numbers can be matched to labels that are booleans, or that end in digits.
        if labels <= TRUTHS.keys() or any(label[-1:].isdigit() for label in labels):
            continue
        if dataset.attributes[at].kind == "numeric" and not np.isnan(dataset.column(at)).all():
            raise InputError(
                f"the model's column {feature.name!r} holds labels, and X has numbers there; "
                "pass a data frame or what read() returns"
            )
