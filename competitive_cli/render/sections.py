"""A report laid out for reading: headings, sentences and tables, which each format draws."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from competitive_cli import kernels

_MOST_NAMES_LISTED = 40


class ReportTable(NamedTuple):
    """Cells of text. The first column names the rows, and is repeated where a table is continued.

    A row of one cell is a heading within the table.
    """

    head: Sequence[Sequence[str]]
    rows: Sequence[Sequence[str]]
    # These are set flush left like the first; all others hold numbers.
    text_columns: Sequence[int] = ()
    # Whether each line shares out one count among the columns, so that a page can shade it.
    shaded: bool = False

    def alignments(self, count: int) -> list[str]:
        """Of each of its `count` columns, in tabulate's words."""
        return ["left" if at in (0, *self.text_columns) else "right" for at in range(count)]


class Verbatim(str):
    """A line to be copied, such as a command: it is never wrapped or marked up."""


class Label(str):
    """The data's own text in a column of figures: it is never taken for a number."""


class Section(NamedTuple):
    title: str
    parts: Sequence[str | ReportTable]


def number(value: float | None) -> str:
    """Four decimals, or four digits where that would hide a small number; "-" for none."""
    if not value:
        return "-" if value is None else "0"
    if 0.01 <= abs(value) < 1e15:
        return f"{value:.4f}".rstrip("0").rstrip(".")
    return f"{value:.4g}"


def numbers(values: list[Any]) -> list[str]:
    """`number` of each, for the tables that can hold millions."""
    return kernels.format_figures(values, number)


def percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.1f}%"


def counted(count: float, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMES_LISTED
    return ", ".join(names[:_MOST_NAMES_LISTED]) + (f" and {more:,} more" if more > 0 else "")
