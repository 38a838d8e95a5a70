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
from competitive_cli.data.statistics import LabelSlots, RunningSummary, summarise
from competitive_cli.data.table import Table
from competitive_cli.model.base import Model
from competitive_cli.support.arrays import Array, dense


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


def profiled_columns(model: Model, table: Table) -> list[int]:
    """The columns to describe that were not trained on: the class, and those of --profile."""
    roles, trained = model.roles, model.encoding.kinds
    wanted = [
        name for name in (*roles.named("class"), *roles.named("profile")) if name not in trained
    ]
    places = {name: at for at, name in enumerate(table.names)} if wanted else {}
    found = [places[name] for name in wanted if name in places]
    return [at for at in found if table.attributes[at].kind in ("numeric", "nominal")]


class _UnitProfile(NamedTuple):
    numbers: RunningSummary
    labels: Array

    def __add__(self, other: _UnitProfile) -> _UnitProfile:  # type: ignore[override]
        return add_fields(self, other)


def unit_profiles(model: Model, table: Table, columns: Sequence[int]) -> list[Array]:
    """For each column, [unit][1] means or [unit][label] shares; NaN where a unit has no value."""
    if not columns:
        return []
    attributes = tuple(table.attributes[at] for at in columns)
    slots = LabelSlots(attributes, [at for at, each in enumerate(attributes) if each.labels])
    numbers, labels = table.blocks.total(partial(_profile_block, model, columns, slots))
    summary, counts = numbers.by_group(), slots.split(labels)
    weights = np.where(summary.weight > 0, summary.weight, np.nan)
    means = np.where(summary.weight > 0, summary.mean, np.nan)
    return [
        counts[at] / weights[:, [at]] if at in counts else means[:, [at]]
        for at in range(len(columns))
    ]


def _profile_block(
    model: Model, columns: Sequence[int], slots: LabelSlots, block: Dataset, first_row: int
) -> _UnitProfile:
    rows, units = model.encoding.rows(block), len(model.weights)
    winners = rows.blanked(model.nearest(rows.values)[0])
    values = np.ascontiguousarray(dense(block.values[:, columns]))
    part = Dataset(tuple(block.attributes[at] for at in columns), values, block.weights)
    labels = slots.count(part, winners, units, weighted=True)
    return _UnitProfile(summarise(part, True, winners, units), labels)


def umatrix(weights: Array, lattice: Lattice, space: Space) -> Array:
    """Each unit's mean distance to the units that it touches, by training's own distance."""
    units, others = lattice.neighbours().T
    starts = np.searchsorted(units, np.arange(lattice.units + 1))
    heights = np.zeros(lattice.units)
    for unit in np.unique(units).tolist():
        around = Search(weights[others[starts[unit] : starts[unit + 1]]], space)
        heights[unit] = around.distances(weights[unit : unit + 1]).mean()
    return heights
