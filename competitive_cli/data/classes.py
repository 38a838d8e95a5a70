"""The class column of a table, and each row's class."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from competitive_cli.data.dataset import Dataset
from competitive_cli.data.labels import label_numbers, label_places
from competitive_cli.data.roles import Roles, most_classes
from competitive_cli.data.table import Table
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError, suggestion


class ClassColumn(NamedTuple):
    position: int  # -1 in a table that lacks it
    labels: Sequence[str]

    @classmethod
    def as_trained(cls, table: Table | Dataset, roles: Roles) -> ClassColumn:
        """With the labels of training."""
        names, name = table.names, roles.class_name
        return cls(names.index(name) if name in names else -1, roles.class_labels)

    @classmethod
    def as_found(cls, table: Table, roles: Roles) -> ClassColumn:
        """With the table's own labels; none if it has too many."""
        at, trained = cls.as_trained(table, roles)
        if at < 0 or not trained:
            return cls(-1, ())
        return cls(at, table.distinct(at, most_classes(table.attributes[at])) or ())

    @classmethod
    def extended(cls, table: Table, roles: Roles) -> ClassColumn:
        """With the labels of training, followed by any that only the table has."""
        at, trained = cls.as_trained(table, roles)
        if at < 0:
            return cls(at, trained)
        found = table.distinct(at, len(trained) + most_classes(table.attributes[at]))
        if found is None:
            name = roles.class_name
            message = f"the class column {name!r} has many values that training never saw"
            raise InputError(message, table.name)
        places = zip(found, label_places(found, trained), strict=True)
        return cls(at, [*trained, *(label for label, place in places if place < 0)])

    def codes(self, rows: Dataset) -> Array:
        """Each row's place among the labels, or -1."""
        if self.position < 0 or not self.labels:
            return np.full(len(rows), -1)
        return label_numbers(rows, self.position, self.labels)

    def usable(self, rows: Dataset) -> Array:
        """Whether each row has a class and some weight."""
        return (self.codes(rows) >= 0) & (rows.weights is None or rows.weights > 0)

    def labelled(self, rows: Dataset) -> Dataset:
        usable = self.usable(rows)
        return rows if usable.all() else rows[np.flatnonzero(usable)]

    def counts(self, rows: Dataset, groups: Array, count: int) -> Array:
        """[group][class]: the weight of the rows; one of group -1 is in none."""
        if not self.labels:
            return np.zeros((count, 0))
        codes, classes = self.codes(rows), len(self.labels)
        known = (codes >= 0) & (groups >= 0)
        cells = groups[known].astype(np.intp) * classes + codes[known]
        weights = None if rows.weights is None else rows.weights[known]
        return np.bincount(cells, weights, count * classes).reshape(count, classes).astype(float)


def label_settings(settings: Sequence[str], labels: Sequence[str], flag: str) -> dict[int, float]:
    """From texts of the form LABEL=NUMBER, each class's place and its number."""
    found: dict[int, float] = {}
    for label, _, number in (setting.rpartition("=") for setting in settings):
        (place,) = label_places([label], labels)
        if place < 0:
            hint = suggestion(label, labels) or f"; there are {', '.join(labels[:10])}"
            raise InputError(f"{flag}: there is no class {label!r}{hint}")
        if place in found:
            raise InputError(f"{flag} names the class {label!r} twice; keep one")
        found[place] = float(number)
    return found
