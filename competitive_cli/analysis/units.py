"""What a map shows of each unit: its rows, their classes, and how far its neighbours are."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from competitive_cli.core.clusterer.lattice import Lattice
from competitive_cli.core.rows import Space
from competitive_cli.core.search import Search
from competitive_cli.core.tally import add_fields
from competitive_cli.data.classes import ClassColumn
from competitive_cli.data.dataset import Dataset
from competitive_cli.data.table import Table
from competitive_cli.model.base import Model
from competitive_cli.support.arrays import Array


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


def count_units(model: Model, table: Table, examples: int = 0) -> tuple[UnitCounts, Sequence[str]]:
    """The counts, with each unit's `examples` nearest rows, and the labels of their classes."""
    column = ClassColumn.as_found(table, model.roles)
    return table.blocks.total(partial(_count_block, model, column, examples)), column.labels


def _count_block(
    model: Model, class_column: ClassColumn, examples: int, block: Dataset, first_row: int
) -> UnitCounts:
    rows, units = model.encoding.rows(block), len(model.weights)
    winners, distances = model.nearest(rows.values)
    winners = rows.blanked(winners)
    return UnitCounts(
        np.bincount(winners + 1, minlength=units + 1)[1:],
        class_column.counts(block, winners, units),
        Nearest.among(winners, distances, first_row + np.arange(len(block)), examples),
    )


def umatrix(weights: Array, lattice: Lattice, space: Space) -> Array:
    """Each unit's mean distance to the units that it touches, by training's own distance."""
    units, others = lattice.neighbours().T
    starts = np.searchsorted(units, np.arange(lattice.units + 1))
    heights = np.zeros(lattice.units)
    for unit in np.unique(units).tolist():
        around = Search(weights[others[starts[unit] : starts[unit + 1]]], space)
        heights[unit] = around.distances(weights[unit : unit + 1]).mean()
    return heights
