"""One pass over a table for what a map shows: each unit's rows, classes and nearest rows."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from competitive_cli.analysis.cluster_statistics import Census
from competitive_cli.core.classifier.prediction import prototype_distances
from competitive_cli.core.clusterer.codebook import Codebook
from competitive_cli.core.matrices import missing_cells
from competitive_cli.core.tally import add_fields
from competitive_cli.data.dataset import Dataset
from competitive_cli.data.table import Table
from competitive_cli.model.trained import Model, encoded
from competitive_cli.support.arrays import Array, Matrix


class Nearest(NamedTuple):
    """Each unit's few nearest rows among those it won: by unit, then distance, then row."""

    units: Array
    distances: Array
    rows: Array
    most: int  # for each unit

    @classmethod
    def among(cls, units: Array, distances: Array, rows: Array, most: int) -> Nearest:
        order = np.lexsort((distances, units))
        sorted_units = units[order]
        ranks = np.arange(len(order)) - np.searchsorted(sorted_units, sorted_units)
        kept = order[(ranks < most) & (sorted_units >= 0)]
        return cls(units[kept], distances[kept], rows[kept], most)

    def __add__(self, later: Nearest) -> Nearest:  # type: ignore[override]
        units, distances, rows = map(np.concatenate, zip(self[:3], later[:3], strict=True))
        return self.among(units, distances, rows, self.most)


class UnitCounts(NamedTuple):
    hits: Array
    classes: Array  # [unit][class] weight
    nearest: Nearest

    def __add__(self, other: UnitCounts) -> UnitCounts:  # type: ignore[override]
        return add_fields(self, other)


def unit_noun(model: Model) -> str:
    if model.codebook.lattice:
        return "Unit"
    return "Cluster" if model.codebook.classes is None else "Prototype"


def count_units(model: Model, table: Table, examples: int = 0) -> tuple[UnitCounts, Sequence[str]]:
    """The counts, with each unit's `examples` nearest rows, and the labels of their classes."""
    census = Census(model, table)
    return table.blocks.total(partial(_count_block, census, examples)), census.class_labels


def _count_block(census: Census, examples: int, block: Dataset, first_row: int) -> UnitCounts:
    rows = encoded(census.encoding, block)
    if census.codebook.metric is None:
        (winners,), (distances,) = census.search.nearest(rows.values)
    else:
        winners, distances = _nearest_by_metric(census.codebook, rows.values)
    winners = rows.blanked(winners)
    return UnitCounts(
        np.bincount(winners + 1, minlength=len(census.codebook.weights) + 1)[1:],
        census.class_counts(block, winners),
        Nearest.among(winners, distances, first_row + np.arange(len(block)), examples),
    )


def _nearest_by_metric(codebook: Codebook, values: Matrix) -> tuple[Array, Array]:
    winners, distances = np.empty(values.shape[0], np.int32), np.empty(values.shape[0])
    for rows, found in prototype_distances(codebook, values):
        winners[rows], distances[rows] = found.argmin(axis=1), found.min(axis=1).clip(0)
    winners[missing_cells(values) == values.shape[1]] = -1
    return winners, np.sqrt(distances) if codebook.distance == "euclidean" else distances
