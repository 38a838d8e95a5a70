"""A report's tables as typed cells."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from competitive_cli.render.sections import Label, ReportTable
from competitive_cli.render.text import visible
from competitive_cli.render.workbook.book import PLAIN, Style

_FIGURE = re.compile(r"([-+]?)(0|[1-9]\d*|[1-9]\d{0,2}(?:,\d{3})+)(\.\d+)?(e[-+]\d+|%)?", re.ASCII)
_MOST_DIGITS = 15
# Over a first column of whole numbers, these say that it counts the lines.
_COUNTERS = ("Cluster", "Rank", "Row", "#")


class Cell(NamedTuple):
    shown: str  # as the reader will see it
    number: float | None = None
    style: Style = PLAIN


class Grid(NamedTuple):
    """As in a `ReportTable`, a row of one cell is a heading."""

    head: Sequence[Sequence[str]]
    rows: Sequence[Sequence[Cell]]
    alignments: Sequence[str]


def grid_of(table: ReportTable) -> Grid:
    """Figures become the numbers that they show. Labels and the columns of text stay text."""
    alignments = table.alignments(max(map(len, (*table.head, *table.rows))))
    figures = [alignment == "right" for alignment in alignments]
    if table.head and table.head[0][0] in _COUNTERS:
        figures[0] = all(row[0].isdigit() for row in table.rows)
    rows = [
        [
            _figure_cell(text) if figure and not isinstance(text, Label) else text_cell(text)
            for text, figure in zip(row, figures, strict=False)
        ]
        for row in table.rows
    ]
    return Grid([list(map(visible, row)) for row in table.head], rows, alignments)


def text_cell(text: str) -> Cell:
    if text.startswith("  "):
        return Cell(visible(text[2:]), style={"indent": 1})
    return Cell(visible(text))


@lru_cache(2**12)
def _figure_cell(text: str) -> Cell:
    if not (match := _FIGURE.fullmatch(text)):
        return text_cell(text)
    sign, whole, fraction, end = match.groups("")
    number = float(text.replace(",", "").replace("%", "e-2"))
    if len(whole.replace(",", "")) > _MOST_DIGITS or not math.isfinite(number):
        return text_cell(text)
    code = "#,##0" if "," in whole else "0"
    code += re.sub(r"\d", "0", fraction) + ("E+00" if end.startswith("e") else end)
    return Cell(text, number, {"num_format": f"+{code}" if sign == "+" else code})
