"""Range, mean and deviation of every column within groups of rows, as tallies that add up."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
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


class Summing:
    """Summaries on their way through a pass, in the kernels' layout."""

    def __init__(self, groups: int, width: int) -> None:
        self.width = width
        nothing = np.zeros((SUMMARY_ROWS, LANES))
        nothing[LOW], nothing[HIGH] = np.inf, -np.inf
        self.cells = np.tile(nothing, (groups, -(-width // LANES), 1, 1))

    def __iadd__(self, other: Summing) -> Summing:
        kernels.merge_summaries(_strips(self.cells), _strips(other.cells))
        return self

    def by_group(self) -> Summary:
        fields = self.cells.transpose(2, 0, 1, 3).reshape(SUMMARY_ROWS, len(self.cells), -1)
        return Summary(*fields[:, :, : self.width])

    def pooled(self) -> Summary:
        """All the groups as one."""
        whole = Summing(1, self.width)
        for group in self.cells:
            kernels.merge_summaries(whole.cells[0], group)
        return Summary(*(field[0] for field in whole.by_group()))


def summarise(
    block: Dataset, moments: bool, groups: Array | None = None, count: int = 1
) -> Summing:
    """Summarise the rows in each of `count` groups; a row of group -1 is in none.

    Without `moments`, the means and deviations mean nothing.
    """
    summing = Summing(count, len(block.attributes))
    sparse = is_sparse(block.values)
    kernel: Callable[..., None]
    if sparse:
        kernel = partial(kernels.summarise_sparse, *sparse_parts(block.values))
    else:
        kernel = partial(kernels.summarise_dense, block.values)
    numbers = NO_INDICES if groups is None else groups
    kernel(kernel_weights(block.weights), numbers, False, summing.cells)
    if moments:
        kernel(kernel_weights(block.weights), numbers, True, summing.cells)
        kernels.finish_moments(_strips(summing.cells))
    if sparse:
        summing += _unstored_zeros(block, groups, count)
    return summing


def _strips(cells: Array) -> Array:
    return cells.reshape(-1, SUMMARY_ROWS, LANES)


def _unstored_zeros(block: Dataset, groups: Array | None, count: int) -> Summing:
    zeros = Summing(count, len(block.attributes))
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
        if is_sparse(cells):
            cells = cells.tocoo()
            rows, places, codes = cells.row, cells.col, cells.data
        else:
            rows, places, codes = np.arange(len(block))[:, None], slice(-1), cells
        # Missing cells are counted in a last slot and group -1 in a first line, and dropped.
        lines = (groups[rows] + 1) * (slots + 1)
        found = lines + np.where(np.isnan(codes), slots, self.starts[places] + codes).astype(
            np.intp
        )
        cell_weights = np.broadcast_to(weights[rows], found.shape).ravel()
        size = (count + 1) * (slots + 1)
        counts = np.bincount(found.ravel(), cell_weights, size).astype(float)
        if is_sparse(cells):
            counts -= np.bincount(lines + self.starts[places], cell_weights, size)
        counts = counts.reshape(count + 1, -1)
        if is_sparse(cells):
            # A cell that is not stored has the first label.
            counts[:, self.starts[:-1]] += np.bincount(groups + 1, weights, count + 1)[:, None]
        return counts[1:, :-1]

    def split(self, counts: Array) -> dict[int, Array]:
        """`count`'s result by column."""
        bounds = self.starts.tolist()
        return {
            column: counts[..., bounds[at] : bounds[at + 1]]
            for at, column in enumerate(self.columns.tolist())
        }
