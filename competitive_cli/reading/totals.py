"""Rows of totals. One is set aside for its label, and is data after all unless it has the sums."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from competitive_cli.reading.cell_types import cell_type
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
    # By column, the numbers that could be sums. Without any, the label alone is proof enough.
    cells: dict[int, str]


def as_total(record: Record, rows: Sequence[Record]) -> Total | None:
    """The record as a total of a table, if it may be one. `rows` are some of the others."""
    if len(rows) < 2:
        return None
    width = max(row.used for row in rows)
    columns = sampled_columns(min(record.used, width) or 1)
    numbers = [at for at in columns if broad_type(record.cells[at]) == "number"]
    words = [record.cells[at] for at in columns if broad_type(record.cells[at]) == "word"]
    if not numbers:
        return None

    def is_new(at: int) -> bool:
        return all(row.cells[at : at + 1] != [record.cells[at]] for row in rows)

    if words and (record.cells[0] or _is_label(words[0])):
        likely = _is_label(words[0]) and is_new(record.cells.index(words[0]))
        sure = likely and _plain(words[0]) in _SURE_LABELS
    else:
        sure, likely = False, not record.cells[0] and all(row.cells[0] for row in rows)
    if sure or (record.used > width and _is_label(record.cells[record.used - 1])):
        return Total(record.line, {})
    cells = {at: record.cells[at] for at in numbers if likely and is_new(at)}
    return Total(record.line, cells) if cells else None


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
        sums = self._sums.tolist()
        right = sum(
            any(
                abs(cell_type(text, mark)[1] - sums[at]) < _TOLERANCE * abs(sums[at])
                for mark in ".,"
            )
            for at, text in total.cells.items()
            if at < len(sums)
        )
        return not total.cells or right > (
            0 if self._rows >= _FEWEST_ROWS else len(total.cells) / 3
        )
