"""Rows of text as the search for a table's layout sees them."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from competitive_cli.reading import cell_types

SAMPLE_RECORDS = 200
_SAMPLE_COLUMNS = 100


class Record(NamedTuple):
    """A row that is not blank."""

    line: int
    cells: list[str]  # cleaned
    after_blank: bool
    quoted: bool = False  # its first cell

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def used(self) -> int:
        return used_width(self.cells)


def used_width(cells: list[str]) -> int:
    """How many cells there are, but for the empty ones at the end."""
    used = len(cells)
    while used and not cells[used - 1]:
        used -= 1
    return used


def sampled_columns(width: int) -> list[int]:
    """The first columns and the last."""
    return [*range(min(width - 1, _SAMPLE_COLUMNS)), width - 1]


@lru_cache(maxsize=4096)
def broad_type(text: str) -> str:
    """One of number, date and word under either decimal mark, or "" if it is missing."""
    found = cell_types.cell_type(text[:100], ".")[0]
    if found in (cell_types.BLANK, cell_types.MISSING_WORD):
        return ""
    if found in cell_types.NUMBERS or found == cell_types.WRONG_MARK:
        return "number"
    return "date" if found in cell_types.DATES else "word"


def is_comment(first_cell: str) -> bool:
    return first_cell.startswith(("# ", "##")) or first_cell == "#"


def is_year(text: str) -> bool:
    return len(text) == 4 and text.isascii() and text.isdigit() and "1800" <= text <= "2100"


def is_tags(record: Record) -> bool:
    """Whether every cell is a JSON object, as in the last row of some surveys' headers."""
    return {cell[:1] for cell in record.cells[: record.used]} == {"{"}
