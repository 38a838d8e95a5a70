"""One pass over a table for what a map shows: each unit's rows, classes and nearest rows."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from competitive_cli.analysis.census import Census
from competitive_cli.arrays import Array
from competitive_cli.core.tally import add_fields
from competitive_cli.data.dataset import Dataset
from competitive_cli.data.table import Table
from competitive_cli.model import Model

NEAREST_ROWS = 3


class Nearest(NamedTuple):
    """Each unit's few nearest rows among those it won: by unit, then distance, then row."""

    units: Array
    distances: Array
    rows: Array

    @classmethod
    def among(cls, units: Array, distances: Array, rows: Array) -> Nearest:
        order = np.lexsort((distances, units))
        sorted_units = units[order]
        ranks = np.arange(len(order)) - np.searchsorted(sorted_units, sorted_units)
        kept = order[(ranks < NEAREST_ROWS) & (sorted_units >= 0)]
        return cls(units[kept], distances[kept], rows[kept])

    def __add__(self, later: Nearest) -> Nearest:  # type: ignore[override]
        return self.among(*map(np.concatenate, zip(self, later, strict=True)))


class UnitCounts(NamedTuple):
    hits: Array
    classes: Array  # [unit][class] weight
    nearest: Nearest

    def __add__(self, other: UnitCounts) -> UnitCounts:  # type: ignore[override]
        return add_fields(self, other)


def count_units(model: Model, table: Table) -> tuple[UnitCounts, Sequence[str]]:
    """The counts, and the labels of their classes."""
    census = Census(model, table)
    return table.blocks.total(partial(_count_block, census)), census.class_labels


def _count_block(census: Census, block: Dataset, first_row: int) -> UnitCounts:
    (winners,), (distances,) = census.search.nearest(census.encoding.encode(block))
    return UnitCounts(
        np.bincount(winners + 1, minlength=len(census.codebook.weights) + 1)[1:],
        census.class_counts(block, winners),
        Nearest.among(winners, distances, first_row + np.arange(len(block))),
    )
