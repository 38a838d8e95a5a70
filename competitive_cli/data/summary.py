"""Range, mean and deviation of every column within groups of rows, as tallies that add up."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from competitive_cli import kernels
from competitive_cli.arrays import NO_INDICES, Array, is_sparse, kernel_weights, sparse_parts
from competitive_cli.data.dataset import Attribute, Dataset
from competitive_cli.kernels.constants import HIGH, LANES, LOW, SUMMARY_ROWS


class Summary(NamedTuple):
    """Each field is [group][column]. With no known value, `low` is inf and `high` is -inf."""

    weight: Array  # of the known values
    low: Array
    high: Array
    missing: Array  # rows
    nonzero: Array  # rows, the missing among them
    mean: Array | None = None
    deviation: Array | None = None  # the population's

    def __add__(self, other: Summary) -> Summary:  # type: ignore[override]
        weight = self.weight + other.weight
        low, high = np.minimum(self.low, other.low), np.maximum(self.high, other.high)
        both = Summary(
            weight, low, high, self.missing + other.missing, self.nonzero + other.nonzero
        )
        if self.mean is None or other.mean is None:
            return both
        with np.errstate(all="ignore"):
            share = np.where(weight > 0, other.weight / weight, 0)
            # In half ranges, so that squares stay finite.
            unit = np.where(high > low, high / 2 - low / 2, 1)
            gap = (other.mean / 2 - self.mean / 2) / unit * 2
            variance = (1 - share) * (self.deviation / unit) ** 2
            variance += share * (other.deviation / unit) ** 2
            variance += np.where((share > 0) & (share < 1), share * (1 - share) * gap**2, 0)
            mean = np.where(high == low, low, (1 - share) * self.mean + share * other.mean)
            return both._replace(mean=mean, deviation=np.sqrt(variance) * unit)

    def pooled(self) -> Summary:
        """All the groups as one, with each field by column."""
        summary = self
        while (count := len(summary.weight)) > 1:
            pairs = summary.groups(slice(count // 2)) + summary.groups(slice(-(count // 2), None))
            odd = summary.groups(slice(count // 2, -(count // 2)))
            fields = zip(pairs._fields_in_use(), odd._fields_in_use(), strict=True)
            summary = Summary(*map(np.vstack, fields))
        return summary.groups(0)

    def groups(self, which: slice | int | Array) -> Summary:
        return Summary(*(field[which] for field in self._fields_in_use()))

    def _fields_in_use(self) -> list[Array]:
        return [field for field in self if field is not None]


def summarise(
    block: Dataset, moments: bool, groups: Array | None = None, count: int = 1
) -> Summary:
    """Summarise the rows in each of `count` groups; a row of group -1 is in none."""
    width = len(block.attributes)
    cells = np.zeros((count, -(-width // LANES), SUMMARY_ROWS, LANES))
    cells[:, :, LOW], cells[:, :, HIGH] = np.inf, -np.inf
    sparse = is_sparse(block.values)
    kernel = kernels.summarise_sparse if sparse else kernels.summarise_dense
    rows = sparse_parts(block.values) if sparse else (block.values,)
    numbers = NO_INDICES if groups is None else groups
    for second_pass in (False, True)[: 1 + moments]:
        kernel(*rows, kernel_weights(block.weights), numbers, second_pass, cells)
    fields = cells.transpose(2, 0, 1, 3).reshape(SUMMARY_ROWS, count, -1)[:, :, :width]
    summary = Summary(*fields) if moments else Summary(*fields[:-2])
    if moments:
        summary = _from_sums(summary)
    return summary + _unstored_zeros(block, summary, groups) if sparse else summary


def _from_sums(sums: Summary) -> Summary:
    known = sums.weight > 0
    low, high = np.where(known, sums.low, 0) / 2, np.where(known, sums.high, 0) / 2
    with np.errstate(all="ignore"):
        weight = np.where(known, sums.weight, 1)
        moved = sums.mean / weight
        variance = np.maximum(sums.deviation / weight - moved**2, 0)
        return sums._replace(
            mean=low + high + moved * (high - low), deviation=np.sqrt(variance) * (high - low)
        )


def _unstored_zeros(block: Dataset, stored: Summary, groups: Array | None) -> Summary:
    count, width = stored.weight.shape
    groups = np.zeros(len(block), np.intp) if groups is None else groups
    weights = np.ones(len(block)) if block.weights is None else block.weights
    starts, columns, _ = sparse_parts(block.values)
    rows = np.repeat(np.arange(len(block)), np.diff(starts))
    # Group -1 is counted in a line of its own, and dropped.
    cells = (groups[rows].astype(np.intp) + 1) * width + columns
    taken = np.bincount(cells, weights[rows], (count + 1) * width).reshape(-1, width)
    weight = (np.bincount(groups + 1, weights, count + 1)[:, None] - taken)[1:]
    low, nothing = np.where(weight > 0, 0, np.inf), np.zeros_like(weight)
    moments = () if stored.mean is None else (nothing, nothing)
    return Summary(weight, low, 0 - low, nothing, nothing, *moments)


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
