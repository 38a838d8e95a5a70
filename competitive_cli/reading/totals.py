"""Rows of totals. One is set aside for its label, and is data after all unless it has the sums."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from competitive_cli.reading.cell_types import NUMBERS, cell_type
from competitive_cli.reading.notations import WRITTEN_TYPES, read_notation
from competitive_cli.reading.records import Record, broad_type, sampled_columns
from competitive_cli.support.arrays import Array

_LABELS = {"total", "totals", "sum", "all", "overall", "summe", "gesamt", "insgesamt", "totale"}
_LABELS |= {"totaal", "totaux", "totalt", "suma", "razem", "итого", "всего", "合计", "合計"}
# Nothing else is called so.
_SURE_LABELS = ("grand total", "gesamtergebnis", "gesamtsumme", "total général", "总计", "総計")
# Parts are rounded before they are printed.
_TOLERANCE = 0.01
# Fewer rows can add up to the next by chance.
_FEWEST_ROWS = 5


class Total(NamedTuple):
    line: int
    # Whether its label alone is proof enough, is a total's, only has such a word, or is empty.
    label: Literal["sure", "whole", "partial", "none"]
    cells: Mapping[int, str] = {}  # by column, the numbers that could be sums


def as_total(record: Record, rows: Sequence[Record]) -> Total | None:
    """The record as a total of a table, if it may be one. `rows` are some of the others."""
    # Some tables have their totals both above and below.
    if not (rows := [row for row in rows if row.cells != record.cells]):
        return None
    width = max(row.used for row in rows)
    columns = sampled_columns(min(record.used, width) or 1)
    numbers = [at for at in columns if _values(record.cells[at])]
    words = [at for at in columns if at not in numbers and broad_type(record.cells[at]) == "word"]
    if not numbers:
        return None
    if record.used > width and _is_label(record.cells[record.used - 1]):
        return Total(record.line, "sure")

    def column(at: int) -> list[str]:
        return [row.cells[at] for row in rows if at < len(row.cells)]

    label = record.cells[words[0]] if words else ""
    if _is_label(label) and label not in column(words[0]):
        if _plain(label) in _SURE_LABELS:
            return Total(record.line, "sure")
        total = Total(record.line, "whole" if _plain(label) in _LABELS else "partial")
    elif not record.cells[0] and all(column(0)):
        total = Total(record.line, "none")
    else:
        return None

    def is_telling(at: int) -> bool:
        """The sum of a few parts could well be one more value like them."""
        parts = list(filter(None, map(_values, column(at))))
        fewest = 2 if total.label == "whole" else min(len(parts), _FEWEST_ROWS)
        return sum(map(any, parts)) >= max(2, fewest) and record.cells[at] not in column(at)

    # A column of both signs has a small sum, which any row might pass.
    signed = [at for at in numbers if any(cell.startswith("-") for cell in column(at))]
    numbers = [at for at in numbers if at not in signed or total.label == "whole"]
    cells = {at: record.cells[at] for at in numbers if is_telling(at)}
    return total._replace(cells=cells) if cells else None


def _values(text: str) -> list[float]:
    """Under either decimal mark, since a workbook's numbers have a point whatever its text has."""
    found = []
    for mark in ".,":
        written, value = cell_type(text[:100], mark)
        noted = written in WRITTEN_TYPES and read_notation(text[:100], mark)
        found.append(noted[1] if noted else value if written in NUMBERS else math.nan)
    return [value for value in found if not math.isnan(value)]


def _is_label(text: str) -> bool:
    """Such as Total, Total: or All regions."""
    words = _plain(text).split()
    return _plain(text) in _SURE_LABELS or not _LABELS.isdisjoint(words[:1] + words[-1:])


def _plain(label: str) -> str:
    return label.casefold().strip(":* ")


class ColumnSums:
    def __init__(self, width: int) -> None:
        self._sums = np.zeros(width)
        self._rows = 0

    def add(self, values: Array) -> None:
        with np.errstate(over="ignore", invalid="ignore"):
            sums = np.einsum("ij->j", values)
            if (gapped := np.isnan(sums)).any():
                sums[gapped] = np.nansum(values[:, gapped], axis=0)
            self._sums += sums
        self._rows += len(values)

    def confirm(self, total: Total) -> bool:
        """One sum is enough, since the other cells may be averages or counts of distinct things."""
        sums = dict(enumerate(self._sums.tolist()))
        pairs = [(_values(text), sums.get(at, 0)) for at, text in total.cells.items()]
        right = sum(
            any(abs(v - part) < _TOLERANCE * abs(part) for v in values) for values, part in pairs
        )
        if total.label == "sure" or self._rows < _FEWEST_ROWS:
            return total.label == "sure" or right > len(pairs) / 3
        # Below the top few of a longer list stand the totals of it all.
        larger = sum(min(values) > part > 0 for values, part in pairs)
        return right > 0 or (total.label == "none" and larger >= max(2, len(pairs) / 2))
