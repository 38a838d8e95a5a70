"""What was done to each column before training, and the values that lie far from the rest."""

from __future__ import annotations

from collections import Counter, defaultdict
from functools import partial
from typing import Any

import numpy as np

from competitive_cli.data.dataset import Dataset, plain_number
from competitive_cli.data.encoding import Encoding
from competitive_cli.data.table import Table

_MOST_NAMED = 5
# Of a block's far values in one column, only the commonest are kept by value.
_MOST_KEPT = 50


def describe_scaling(encoding: Encoding, table: Table) -> dict[str, dict[str, Any]]:
    """By name, the keys that a column gains in a report."""
    found: dict[str, dict[str, Any]] = defaultdict(dict)
    for feature in encoding.features:
        if feature.weight or feature.asked:
            found[feature.name] |= feature.asked_for()
        if feature.downweighted:
            found[feature.name]["downweighted"] = feature.downweighted
        if feature.transform and feature.downweighted != "constant":
            found[feature.name] |= feature.transform.as_dict()
    for at, (rows, counts) in _far_values(encoding, table).items():
        commonest = sorted(counts, key=lambda value: (-counts[value], -abs(value), value))
        values: list[Any] = list(map(plain_number, commonest[:_MOST_NAMED]))
        codes = [value for value in values if _is_code(value, counts[value])]
        found[encoding.features[at].name]["far"] = {"rows": rows, "values": values, "codes": codes}
    return found


def _is_code(value: float, rows: int) -> bool:
    """Whether a far value may stand for no value: it is repeated, or written with one digit."""
    digits = f"{abs(value):.15g}".replace(".", "")
    return rows >= 3 or (len(digits) > 1 and len(set(digits)) == 1)


def _far_values(encoding: Encoding, table: Table) -> dict[int, tuple[int, Counter[float]]]:
    """By feature, the number of far cells and how often the commonest values occur."""
    columns = encoding.columns_in(table.attributes, table.name)
    ends = zip(table.ranges.low[columns].tolist(), table.ranges.high[columns].tolist(), strict=True)
    if not any(
        feature.limits and (low < feature.limits[0] or high > feature.limits[1])
        for feature, (low, high) in zip(encoding.features, ends, strict=True)
    ):
        return {}
    found: dict[int, tuple[int, Counter[float]]] = {}
    for block in table.blocks.each(partial(_far_in_block, encoding)):
        for at, (cells, counts) in block.items():
            before, values = found.get(at, (0, Counter()))
            values.update(counts)
            found[at] = before + cells, Counter(dict(values.most_common(_MOST_KEPT)))
    return found


def _far_in_block(
    encoding: Encoding, block: Dataset, first_row: int
) -> dict[int, tuple[int, dict[float, int]]]:
    _, features, values = encoding.far_cells(block)
    order = np.argsort(features, kind="stable")
    numbers, starts = np.unique(features[order], return_index=True)
    found = {}
    for at, cells in zip(numbers.tolist(), np.split(values[order], starts[1:]), strict=False):
        distinct, counts = np.unique(cells, return_counts=True)
        kept = np.lexsort((-np.abs(distinct), -counts))[:_MOST_KEPT]
        commonest = zip(distinct[kept].tolist(), counts[kept].tolist(), strict=True)
        found[at] = len(cells), dict(commonest)
    return found
