"""What Python passes as `y`, as the class column of a `Dataset`, and what that says of `X`."""

from __future__ import annotations

import warnings
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import column_or_1d

from competitive_cli.data.columns import unique_names
from competitive_cli.data.dataset import Attribute, Dataset
from competitive_cli.data.labels import label_numbers
from competitive_cli.data.roles import CLASS_NAMES, Roles, assign_roles
from competitive_cli.data.table import Table
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.reading.typed_columns import label_text
from competitive_cli.support.arrays import Array, is_sparse
from competitive_cli.support.errors import InputError


class Target(NamedTuple):
    name: str | None
    classes: Array  # the distinct values, sorted
    codes: Array  # each row's place among them, or -1 where it has none

    @property
    def labels(self) -> list[str]:
        return [str(label_text(value)) for value in self.classes.tolist()]


def target_of(y: Any, rows: int) -> Target:
    name = getattr(y, "name", None)
    values = column_or_1d(np.asarray(y), warn=True)
    if len(values) != rows:
        raise InputError(f"X has {rows} rows, but y has {len(values)}")
    known = np.ones(rows, bool)
    if values.dtype.kind == "f":
        known = ~np.isnan(values)
    elif values.dtype.kind == "O":
        known = np.array([label_text(value) is not None for value in values.tolist()], bool)
    codes = np.full(rows, -1)
    try:
        classes, codes[known] = np.unique(values[known], return_inverse=True)
    except TypeError:
        raise InputError("y mixes labels of different types; make them all text") from None
    if not all(value.is_integer() for value in classes.tolist() if isinstance(value, float)):
        raise InputError("Unknown label type: y is continuous, and must hold classes")
    return Target(name if isinstance(name, str) else None, classes, codes)


def class_name_for(rows: Dataset, target: Target, options: ColumnOptions) -> str:
    """A free name for the class; or, if `y` was taken from a column that the rows still have,
    that column's, so that it is not learned from."""
    options.refuse(["class"], "and y both give the class; drop one")
    names = rows.names
    for at, name in enumerate(names):
        declared = at == len(names) - 1 and rows.attributes[at].kind == "nominal"
        likely = declared or name == target.name or name.casefold() in CLASS_NAMES
        if likely and np.array_equal(label_numbers(rows, at, target.labels), target.codes):
            return name
    return unique_names([*names, target.name or "class"])[-1]


def with_class(rows: Dataset, name: str, target: Target) -> Dataset:
    """The rows with `target` as their last column, in place of any other of its name."""
    kept = [at for at, attribute in enumerate(rows.attributes) if attribute.name != name]
    values = rows.values if len(kept) == len(rows.attributes) else rows.values[:, kept]
    cells = np.where(target.codes < 0, np.nan, target.codes).astype(values.dtype)[:, None]
    if is_sparse(values):
        from scipy import sparse

        values = sparse.hstack([values, sparse.csr_array(cells)], format="csr")
    else:
        values = np.ascontiguousarray(np.hstack([values, cells]))
    attributes = (*(rows.attributes[at] for at in kept), Attribute(name, "nominal", target.labels))
    return replace(rows, attributes=attributes, values=values)


def with_chosen_features(table: Table, roles: Roles, options: ColumnOptions) -> Roles:
    """Whoever passes `y` has chosen the features, so no column of numbers or labels is guessed
    away. One that is named as the class stays out, and so, with a warning, do those that
    nothing can be learned from."""
    unguessed = assign_roles(table, options, guess=False).by_name
    by_name, reasons = dict(roles.by_name), dict(roles.reasons)
    for name, kind, _ in table.attributes:
        named_class = by_name[name] == "class" and name.casefold() in CLASS_NAMES
        if by_name[name] == "feature" or unguessed[name] != "feature" or named_class:
            continue
        if kind in ("numeric", "nominal"):
            by_name[name] = "feature"
            del reasons[name]
        else:
            why = reasons[name].partition(";")[0]
            warnings.warn(f"the column {name!r} is not trained on, since {why}", stacklevel=3)
    labels = roles.class_labels if "class" in by_name.values() else ()
    also = frozenset(name for name in roles.also_trained if by_name[name] != "feature")
    return roles._replace(by_name=by_name, reasons=reasons, class_labels=labels, also_trained=also)
