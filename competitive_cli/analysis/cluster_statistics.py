"""One pass over a table that counts all that a clustering's report needs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from competitive_cli.core.clusterer.silhouette import Silhouettes
from competitive_cli.core.rows import Rows
from competitive_cli.core.tally import Errors, add_fields
from competitive_cli.data.dataset import Attribute, Dataset, label_numbers
from competitive_cli.data.roles import MOST_NUMERIC_CLASSES, MOST_TEXT_CLASSES
from competitive_cli.data.statistics import LabelSlots, Summing, summarise
from competitive_cli.data.table import Table
from competitive_cli.model.trained import Model, encoded
from competitive_cli.support.arrays import Array, is_sparse
from competitive_cli.support.progress import Progress


class Counts(NamedTuple):
    errors: Errors  # by unit
    torn: float  # the weight of rows whose two nearest units do not touch
    silhouette: float  # summed by weight
    classes: Array  # [unit][class] weight
    labels: Array  # [cluster][label slot] weight
    summing: Summing  # by cluster
    transformed: Summing  # the same of the tamed columns, as they were encoded

    def __add__(self, other: Counts) -> Counts:  # type: ignore[override]
        return add_fields(self, other)


class Census:
    """The work on one block, with what it needs to know of the model and the table."""

    def __init__(self, model: Model, table: Table) -> None:
        self.encoding, self.codebook = model.encoding, model.codebook
        self.search = model.search()
        self.silhouettes = Silhouettes(self.codebook, model.space)
        self.columns = model.encoding.columns_in(table.attributes, table.name)
        nominal = [at for at in self.columns if table.attributes[at].kind == "nominal"]
        self.slots = LabelSlots(table.attributes, nominal)
        self.class_column, self.class_labels = _class_in(model, table)

    def take(self, table: Table, progress: Progress) -> Counts:
        return table.blocks.total(self, lambda rows: progress(rows / len(table)))

    def __call__(self, block: Dataset, first_row: int) -> Counts:
        rows = encoded(self.encoding, block)
        units, distances = self.search.nearest(rows.values, 2)
        winners = rows.blanked(units[0])
        clusters = self.codebook.clusters_of(winners)
        count = len(self.codebook.centres)
        masses = rows.masses() * (winners >= 0)
        lattice = self.codebook.lattice
        torn = (masses * ~lattice.adjacent(winners, units[-1])).sum() if lattice else 0.0
        return Counts(
            Errors.of(winners, distances[0], rows.weights, len(self.codebook.weights)),
            float(torn),
            float((self.silhouettes(rows.values, winners, distances) * masses).sum()),
            self.class_counts(block, winners),
            self.slots.count(block, clusters, count, weighted=True),
            summarise(block, True, clusters, count),
            self._summarise_tamed(rows, clusters, count),
        )

    def _summarise_tamed(self, rows: Rows, clusters: Array, count: int) -> Summing:
        columns = self.encoding.transformed_columns
        if not len(columns):
            return Summing(count, 0)
        values = rows.values[:, columns] if is_sparse(rows.values) else rows.values.take(columns, 1)
        unnamed = (Attribute("", "numeric"),) * len(columns)
        return summarise(Dataset(unnamed, values, rows.weights), True, clusters, count)

    def class_counts(self, block: Dataset, winners: Array) -> Array:
        units, classes = len(self.codebook.weights), len(self.class_labels)
        if not classes:
            return np.zeros((units, 0))
        codes = label_numbers(block, self.class_column, self.class_labels)
        known = (codes >= 0) & (winners >= 0)
        cells = winners[known].astype(np.intp) * classes + codes[known]
        weights = None if block.weights is None else block.weights[known]
        return np.bincount(cells, weights, units * classes).reshape(units, classes).astype(float)


def _class_in(model: Model, table: Table) -> tuple[int, Sequence[str]]:
    names = [attribute.name for attribute in table.attributes]
    if not model.roles.class_labels or model.roles.class_name not in names:
        return -1, ()
    column = names.index(model.roles.class_name)
    numeric = table.attributes[column].kind == "numeric"
    labels = table.distinct(column, MOST_NUMERIC_CLASSES if numeric else MOST_TEXT_CLASSES)
    return column, labels or ()
