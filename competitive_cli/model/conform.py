"""New data given the column names, kinds and labels of a model's training data."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from competitive_cli.data.columns import find_column, is_numbered, is_unnamed
from competitive_cli.data.dataset import TRUTHS, Attribute, Dataset, Kind
from competitive_cli.data.encoding import Encoding, Feature
from competitive_cli.data.labels import with_known_spellings
from competitive_cli.data.roles import Roles
from competitive_cli.model.base import Model
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.reading.hints import Hints
from competitive_cli.reading.recast import recast
from competitive_cli.support.errors import InputError


def reading_like(
    training: ColumnOptions,
    roles: Roles,
    columns: Sequence[Feature | Attribute],
    typed: ColumnOptions,
) -> tuple[ColumnOptions, Hints]:
    """How to read files whose `columns` must be as they were in `training`.

    A new file need not be laid out like the old, so only the `typed` options are binding.
    """
    names = list(roles.by_name)

    def named(columns: Iterable[str]) -> list[str]:
        """Training's options may give a column by its position in the training file."""
        return [names[find_column(names, column, "the model's options")] for column in columns]

    kinds: dict[str, Kind] = {column.name: column.kind for column in columns}
    kinds.update(dict.fromkeys(named(training.nominal), "nominal"))
    missing, ids = (*training.missing, *typed.missing), (*named(training.id), *typed.id)
    return replace(typed, missing=missing, id=ids), Hints(kinds, _labels(roles, columns), training)


def conform(model: Model, estimator: str, dataset: Dataset) -> Dataset:
    """Rows that are already in memory, as they would have been read for the model."""
    dataset = recast(with_model_names(model, estimator, dataset), model.encoding.kinds)
    return with_known_spellings(dataset, _labels(model.roles, model.encoding.features))


def with_model_names(model: Model, estimator: str, dataset: Dataset) -> Dataset:
    """Columns are matched by name or, where either side has no names, by position."""
    trained = list(model.roles.by_name)
    features = model.roles.named("feature")
    classless = [name for name, role in model.roles.by_name.items() if role != "class"]
    present = dataset.names
    by_name = set(features) <= set(present) or not (is_numbered(present) or is_unnamed(classless))
    if present == trained or (by_name and not is_unnamed(present)):
        return dataset
    for names in (trained, classless, features):
        if len(names) == len(present):
            if names == present:
                return dataset
            renamed = zip(dataset.attributes, names, strict=True)
            dataset = replace(dataset, attributes=tuple(a._replace(name=n) for a, n in renamed))
            _refuse_codes(model.encoding, dataset)
            return dataset
    raise InputError(
        f"X has {len(present)} features, but {estimator} is expecting "
        f"{len(features)} features as input"
    )


def _labels(roles: Roles, columns: Sequence[Feature | Attribute]) -> dict[str, Sequence[str]]:
    """For every column of training; empty but for the class and the nominal features."""
    labels: dict[str, Sequence[str]] = dict.fromkeys(roles.by_name, ())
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
