"""Range, mean and deviation of every column within groups of rows, and counts of labels."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import deepcopy
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from competitive_cli import kernels
from competitive_cli.data.dataset import Attribute, Dataset
from competitive_cli.kernels.constants import HIGH, LANES, LOW, SUMMARY_ROWS, WEIGHT
from competitive_cli.support.arrays import (
    NO_INDICES,
    Array,
    is_sparse,
    kernel_weights,
    sparse_parts,
)


class Summary(NamedTuple):
    """By column, or [group][column]. With no known value, `low` is inf and `high` is -inf."""

    weight: Array  # of the known values
    low: Array
    high: Array
    missing: Array  # rows
    nonzero: Array  # rows, the missing among them
    mean: Array
    deviation: Array  # the population's


class RunningSummary:
    """The summaries of some groups of rows, in the kernels' layout, which more can be added to."""

    def __init__(self, groups: int, width: int) -> None:
        self.width = width
        empty = np.zeros((SUMMARY_ROWS, LANES))
        empty[LOW], empty[HIGH] = np.inf, -np.inf
        self.cells = np.tile(empty, (groups, -(-width // LANES), 1, 1))

    def __iadd__(self, other: RunningSummary) -> RunningSummary:
        kernels.merge_summaries(_strips(self.cells), _strips(other.cells))
        return self

    def by_group(self) -> Summary:
        return deepcopy(self).into_groups()

    def into_groups(self) -> Summary:
        """`by_group` in this summary's own memory, which ends its use."""
        groups, strips, _, _ = self.cells.shape
        fields = self.cells.reshape(groups, SUMMARY_ROWS, strips * LANES)
        for at, group in enumerate(self.cells):
            fields[at] = group.swapaxes(0, 1).reshape(fields.shape[1:]).copy()
        del self.cells
        return Summary(*fields.swapaxes(0, 1)[:, :, : self.width])

    def pooled(self) -> Summary:
        """All the groups as one."""
        whole = RunningSummary(1, self.width)
        for group in self.cells:
            kernels.merge_summaries(whole.cells[0], group)
        return Summary(*(field[0] for field in whole.into_groups()))


def summarise(
    block: Dataset, moments: bool, groups: Array | None = None, count: int = 1
) -> RunningSummary:
    """Summarise the rows in each of `count` groups; a row of group -1 is in none.

    Without `moments`, the means and deviations mean nothing.
    """
    summary = RunningSummary(count, len(block.attributes))
    sparse = is_sparse(block.values)
    kernel: Callable[..., None] = kernels.summarise_sparse if sparse else kernels.summarise_dense
    values = sparse_parts(block.values) if sparse else (block.values,)
    rows = (*values, kernel_weights(block.weights), NO_INDICES if groups is None else groups)
    kernel(*rows, False, summary.cells)
    if moments:
        kernel(*rows, True, summary.cells)
        kernels.finish_moments(_strips(summary.cells))
    if sparse:
        summary += _unstored_zeros(block, groups, count)
    return summary


def _strips(cells: Array) -> Array:
    return cells.reshape(-1, SUMMARY_ROWS, LANES)


def _unstored_zeros(block: Dataset, groups: Array | None, count: int) -> RunningSummary:
    zeros = RunningSummary(count, len(block.attributes))
    padded = zeros.cells.shape[1] * LANES
    groups = np.zeros(len(block), np.intp) if groups is None else groups
    weights = np.ones(len(block)) if block.weights is None else block.weights
    starts, columns, _ = sparse_parts(block.values)
    rows = np.repeat(np.arange(len(block)), np.diff(starts))
    # Group -1 is counted in a line of its own, and dropped.
    cells = (groups[rows].astype(np.intp) + 1) * padded + columns
    stored = np.bincount(cells, weights[rows], (count + 1) * padded).reshape(count + 1, -1, LANES)
    weight = (np.bincount(groups + 1, weights, count + 1)[:, None, None] - stored)[1:]
    zeros.cells[:, :, WEIGHT] = weight
    zeros.cells[:, :, LOW][weight > 0] = zeros.cells[:, :, HIGH][weight > 0] = 0
    return zeros


class LabelSlots:
    """The labels of several nominal columns, numbered in one run."""

    def __init__(self, attributes: Sequence[Attribute], columns: Sequence[int]) -> None:
        self.columns = np.array(columns, np.intp)
        self.starts = np.cumsum([0, *(len(attributes[column].labels) for column in columns)])

    def count(
        self, block: Dataset, groups: Array | None = None, count: int = 1, weighted: bool = False
    ) -> Array:
        """The rows, or their weight, with each label in each group: [group][slot]."""
        slots = int(self.starts[-1])
        if not slots:
            return np.zeros((count, 0))
        groups = np.zeros(len(block), np.intp) if groups is None else groups.astype(np.intp)
        weights = block.weights if weighted and block.weights is not None else np.ones(len(block))
        cells = block.values[:, self.columns]

        def add_up(rows: Array, cell_slots: Array) -> Array:
            # Missing cells are counted in a last slot and group -1 in a first line, and dropped.
            cell_slots[np.isnan(cell_slots)] = slots
            bins = cell_slots.astype(np.intp)
            bins += (groups[rows] + 1) * (slots + 1)
            cell_weights = np.broadcast_to(weights[rows], bins.shape).ravel()
            sums = np.bincount(bins.ravel(), cell_weights, (count + 1) * (slots + 1))
            return sums.astype(float).reshape(count + 1, -1)

        if not is_sparse(cells):
            return add_up(np.arange(len(block))[:, None], self.starts[:-1] + cells)[1:, :-1]
        # A cell that is not stored has its column's first label.
        stored = cells.tocoo()
        firsts = self.starts[stored.col]
        counts = add_up(stored.row, firsts + stored.data) - add_up(stored.row, firsts)
        counts[:, self.starts[:-1]] += np.bincount(groups + 1, weights, count + 1)[:, None]
        return counts[1:, :-1]

    def split(self, counts: Array) -> dict[int, Array]:
        """`count`'s result by column."""
        bounds = zip(self.columns.tolist(), pairwise(self.starts.tolist()), strict=True)
        return {column: counts[..., start:end] for column, (start, end) in bounds}
