"""One pass over a table that counts all that a clustering's report needs."""

from __future__ import annotations

from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from competitive_cli.analysis.medians import Quantiles, quantiles
from competitive_cli.analysis.units import profiled_columns
from competitive_cli.core.clusterer.silhouette import codebook_silhouettes
from competitive_cli.core.rows import Rows
from competitive_cli.core.tally import Errors, add_fields
from competitive_cli.data.classes import ClassColumn
from competitive_cli.data.dataset import Attribute, Dataset
from competitive_cli.data.selection import FILE_COLUMN
from competitive_cli.data.statistics import LabelSlots, RunningSummary, summarise
from competitive_cli.data.table import Table
from competitive_cli.model.clusterer import Clusterer
from competitive_cli.support.arrays import Array, is_sparse
from competitive_cli.support.progress import Progress


class ClusterTotals(NamedTuple):
    """What the blocks add up to."""

    errors: Errors  # by unit
    topographic_errors: float  # the weight of rows whose two nearest units do not touch
    silhouette: float  # summed by weight
    classes: Array  # [unit][class] weight
    labels: Array  # [cluster][label slot] weight, of the features
    profile_labels: Array  # the same of the other columns that are described
    numbers: RunningSummary  # of the table's columns, by cluster
    transformed: RunningSummary  # the same of the clipped or logged columns, as they were encoded

    def __add__(self, other: ClusterTotals) -> ClusterTotals:  # type: ignore[override]
        return add_fields(self, other)


class ClusterStatistics:
    """A table's rows, counted and summarised by the clusters of a model."""

    def __init__(self, model: Clusterer, table: Table, progress: Progress) -> None:
        self.model, self.table = model, table
        self.columns = model.encoding.columns_in(table.attributes, table.name)  # of the features
        self.profiled = profiled_columns(model, table)
        # A model of one file still describes its clusters by the files of a later report.
        if table.has_file_column and FILE_COLUMN not in model.roles.by_name:
            self.profiled.append(table.names.index(FILE_COLUMN))
        described = [*self.columns, *self.profiled]
        self.numeric = [at for at in described if table.attributes[at].kind == "numeric"]
        self.slots, self.profile_slots = (
            LabelSlots(
                table.attributes, [at for at in among if table.attributes[at].kind == "nominal"]
            )
            for among in (self.columns, self.profiled)
        )
        self.class_column = ClassColumn.as_found(table, model.roles)
        work = partial(_block_totals, model, self.slots, self.profile_slots, self.class_column)
        self.totals = table.blocks.total(work, lambda rows: progress(rows / len(table)))
        self.sizes = model.codebook.by_cluster(self.totals.errors.rows)
        self.masses = model.codebook.by_cluster(self.totals.errors.weight)
        self.overall = self.totals.numbers.pooled()
        self.by_cluster = self.totals.numbers.into_groups()

    @cached_property
    def quantiles(self) -> Quantiles:
        """These take another pass."""
        numeric, summary = np.array(self.numeric, np.intp), self.by_cluster
        # A column that is mostly 0 in every cluster, as a word's count is, needs no sorting.
        known = self.sizes[:, None] - summary.missing[:, numeric]
        zeros = (3 * (summary.nonzero - summary.missing)[:, numeric] < known) | (known == 0)
        zeros = zeros.all(axis=0) & (not self.table.weighted)
        found = quantiles(self.model, self.table, self.sizes, numeric[~zeros].tolist())
        found.medians[:, numeric[zeros]] = np.where(known[:, zeros] > 0, 0, np.nan)
        found.overall[:, numeric[zeros]] = np.where(known[:, zeros].any(axis=0), 0, np.nan)
        return found

    @cached_property
    def two_valued(self) -> Array:
        """Whether each column has just two numbers, and so the greatest variance for its mean."""
        whole = self.overall
        with np.errstate(all="ignore"):
            half_range = whole.high / 2 - whole.low / 2
            share = (whole.mean / 2 - whole.low / 2) / half_range
            return (
                np.abs((whole.deviation / half_range) ** 2 / (4 * share * (1 - share)) - 1) < 1e-9
            )


def _block_totals(
    model: Clusterer,
    slots: LabelSlots,
    profile_slots: LabelSlots,
    class_column: ClassColumn,
    block: Dataset,
    first_row: int,
) -> ClusterTotals:
    codebook, rows = model.codebook, model.encoding.rows(block)
    units, distances = model.search.nearest(rows.values, 2)
    winners = rows.blanked(units[0])
    clusters, count = codebook.clusters_of(winners), len(codebook.centres)
    masses = rows.masses * (winners >= 0)
    apart = ~codebook.lattice.adjacent(winners, units[-1]) if codebook.lattice else False
    silhouettes = codebook_silhouettes(codebook, model.space, rows.values, winners, distances)
    return ClusterTotals(
        Errors.of(winners, distances[0], rows.weights, len(codebook.weights)),
        float((masses * apart).sum()),
        float((silhouettes * masses).sum()),
        class_column.counts(block, winners, len(codebook.weights)),
        slots.count(block, clusters, count, weighted=True),
        profile_slots.count(block, clusters, count, weighted=True),
        summarise(block, True, clusters, count),
        _summarise_encoded(rows, model.encoding.transformed_columns, clusters, count),
    )


def _summarise_encoded(rows: Rows, columns: Array, clusters: Array, count: int) -> RunningSummary:
    if not len(columns):
        return RunningSummary(count, 0)
    values = rows.values[:, columns] if is_sparse(rows.values) else rows.values.take(columns, 1)
    unnamed = (Attribute("", "numeric"),) * len(columns)
    return summarise(Dataset(unnamed, values, rows.weights), True, clusters, count)
