"""Where a table lies among its titles, notes, units and totals, and what its columns are named."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from competitive_cli.data.columns import positional_name, unique_names
from competitive_cli.reading import cell_types
from competitive_cli.reading.context import ReadContext

SAMPLE_RECORDS = 200
_BODY_RECORDS = 20
_SAMPLE_COLUMNS = 100
_TOTALS = ("total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "totaal", "итого")
_NOTE_STARTS = ("# ", "##", "* ", "(", "```", "\x1a", "--", "©")


class Record(NamedTuple):
    """A row that is not blank."""

    line: int
    cells: list[str]  # cleaned
    after_blank: bool
    quoted: bool = False  # its first cell

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")


class Layout(NamedTuple):
    names: list[str]
    header: list[str]  # its cells; none if there is no header
    first: int  # the index of the first record of data
    skipped: list[int]  # the lines above it, but for the header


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


def find_layout(records: list[Record], context: ReadContext) -> Layout:
    """From the first records of a table, of which there is at least one."""
    sample = _Sample(records, context.options.missing)
    at = sample.header(context.options.header, context.columns.names or list(context.model_kinds))
    first = sample.table_start() if at is None else sample.after_units(at + 1)

    rows = [record.cells for record in records[first:] if len(record.cells) == sample.width]
    used = max(map(_used_width, rows), default=0)
    if at is None:
        header, names = [], [positional_name(column) for column in range(used or sample.width)]
    else:
        header = sample.header_cells(at, first, used)
        names = unique_names(name.replace("\n", " ") for name in header)
    skipped = [record.line for number, record in enumerate(records[:first]) if number != at]
    return Layout(names, header, first, skipped)


def _used_width(cells: list[str]) -> int:
    """How many cells there are, but for the empty ones at the end."""
    used = len(cells)
    while used and not cells[used - 1]:
        used -= 1
    return used


def _sampled(width: int) -> list[int]:
    """The first columns and the last."""
    return [*range(min(width - 1, _SAMPLE_COLUMNS)), width - 1]


class _Sample:
    """The first records, each judged by how it compares with the later ones among them."""

    def __init__(self, records: list[Record], missing: Collection[str]) -> None:
        self.records = records
        self.missing = missing
        later = records[len(records) // 2 :]
        if len(records) < SAMPLE_RECORDS:
            later = later[: footer_start(later)] or later
        recent, overall = (Counter(len(each.cells) for each in part) for part in (later, records))
        self.width = max(recent, key=lambda width: (recent[width], overall[width]))
        self.body = [record for record in later if len(record.cells) == self.width][:_BODY_RECORDS]
        self.filled = max(record.filled for record in self.body)
        self.measured: dict[int, str] = {}  # the type of each column of numbers or dates
        for column in _sampled(self.width):
            types = [self._type(record.cells[column]) for record in self.body]
            commonest = max(("number", "date", "word"), key=types.count)
            if commonest != "word" and commonest in types:
                self.measured[column] = commonest

    def _type(self, text: str) -> str:
        return "" if text in self.missing else broad_type(text)

    def _compare(self, record: Record) -> tuple[list[str], list[str]]:
        """A record's cells in the measured columns: those that fit there, and those that don't."""
        fits: list[str] = []
        misfits: list[str] = []
        for column, commonest in self.measured.items():
            if column < len(record.cells) and (found := self._type(record.cells[column])):
                (fits if found == commonest else misfits).append(record.cells[column])
        return fits, misfits

    def _is_full(self, record: Record) -> bool:
        """Whether a record has enough cells to belong to the table."""
        first = record.cells[0]
        if first.startswith("```") or (first.startswith("#") and len(record.cells) != self.width):
            return False
        alone = record.filled == 1 and bool(first) and self.filled > 1
        return 2 * record.filled >= self.filled and not alone

    def header_cells(self, at: int, first: int, used: int) -> list[str]:
        """The header at `at`, fitted to rows that start at `first` and fill `used` columns."""
        cells = self.records[at].cells.copy()
        # `numpy.savetxt` writes its header as a comment.
        if len(self.measured) == len(_sampled(self.width)) and " of " not in cells[0]:
            cells[0] = cells[0].removeprefix("# ")
        # R leaves out the cell above its row names.
        if len(cells) == self.width - 1 and used == self.width and self._has_row_names(first):
            cells.insert(0, "")
        return cells[: max(_used_width(cells), used, 1)]

    def _has_row_names(self, first: int) -> bool:
        rows = self.records[first:]
        starts = [record.cells[0] for record in rows]
        named = all(record.quoted or self._type(record.cells[0]) == "word" for record in rows)
        counted = len(rows) > 2 and starts == [str(at + 1) for at in range(len(rows))]
        return counted or (named and len(set(starts)) == len(starts))

    def header(self, wanted: bool | None, known: Sequence[str]) -> int | None:
        """The header's record, given --header and the names from a model or an earlier file."""
        if wanted is False:
            return None
        names = set(known)
        for at, record in enumerate(self.records[:_BODY_RECORDS] if names else ()):
            if 2 * len(names.intersection(record.cells)) > len(names):
                return at
        if not wanted and known and re.fullmatch(r"column\d+", known[0]):
            return None
        likeliest = self._likeliest_header()
        return self.table_start() if wanted and likeliest is None else likeliest

    def table_start(self) -> int:
        """The first record that belongs to the table."""
        for at, record in enumerate(self.records):
            fits, misfits = self._compare(record)
            numbers = bool(fits) and not misfits and self._type(record.cells[0]) != "word"
            comment = record.cells[0] != "#" and is_comment(record.cells[0])
            if (self._is_full(record) or numbers) and not comment:
                return at
        return 0

    def _likeliest_header(self) -> int | None:
        """The record that best names the columns, if any does."""
        if not self.measured:
            at = self.table_start()
            return None if self._recurs(at) else at
        ranked = []
        for at, record in enumerate(self.records):
            if not self._is_full(record):
                continue
            fits, misfits = self._compare(record)
            # In a row of numbers, one that begins like a number is a typo rather than a name.
            worded = len(misfits) >= len(fits) or any(cell[0].isalpha() for cell in misfits)
            names = misfits and worded and not self._recurs(at)
            if names or self._is_number_header(at, fits):
                named = len(set(record.cells) - {""})
                rank = (not fits, named, not is_comment(record.cells[0]), record.after_blank)
                ranked.append((rank, -at))
            elif fits and not self._is_metadata(at):
                break
        return -max(ranked)[1] if ranked else None

    def _is_metadata(self, at: int) -> bool:
        """Whether a record is a comment, or a key and value above a blank line and a header."""
        record = self.records[at]
        if record.cells[0].endswith(":") or is_comment(record.cells[0]):
            return True
        for later in self.records[at + 1 : min(_BODY_RECORDS, len(self.records) - 1)]:
            if later.after_blank:
                fits, misfits = self._compare(later)
                return record.filled <= 2 and self._is_full(later) and bool(misfits) and not fits
        return False

    def _is_number_header(self, at: int, fits: list[str]) -> bool:
        """Whether numbers name the columns: years, wavelengths, or pandas' 0, 1, 2."""
        below = [self._compare(record)[0] for record in self.records[at + 1 : at + 6]]
        numbers, *others = ([_value(cell) for cell in cells] for cells in (fits, *below))
        if not (numbers and others and _is_monotonic(numbers)):
            return False
        are_years = all(1900 <= number <= 2100 and number.is_integer() for number in numbers)
        if are_years:
            return not any(1800 < number < 2200 for row in others for number in row)
        steps = {round(after - before, 6) for before, after in pairwise(numbers)}
        if numbers[0] == 0 and steps == {1} and "".join(fits).isdigit():
            rest = [cell for cells in below for cell in cells]
            if len(numbers) > 2 and not any(cell.lstrip("-").isdigit() for cell in rest):
                return True
        fewest = 5 if len(steps) == 1 else 12
        return len(numbers) >= fewest and not any(map(_is_monotonic, others))

    def _recurs(self, at: int) -> bool:
        """Whether most of a record's words come again in their columns, as names would not."""
        cells = self.records[at].cells
        below = [record.cells for record in self.records[at + 1 :]]
        if self.measured:
            # Files that were joined end to end repeat their header.
            below = [row for row in below if row != cells]
        words = [column for column in _sampled(len(cells)) if self._type(cells[column]) == "word"]
        again = [any(row[at : at + 1] == [cells[at]] for row in below) for at in words]
        return 2 * sum(again) > len(words)

    def after_units(self, at: int) -> int:
        """The first record from `at` that is not a row of units."""
        while at < len(self.records) and self._is_units(self.records[at]):
            at += 1
        return at

    def _is_units(self, record: Record) -> bool:
        """Words among numbers could be typos, unless the rest of their row marks them out."""
        fits, misfits = self._compare(record)
        if fits or not misfits or len(record.cells) > self.width:
            return False
        others = [at for at in _sampled(len(record.cells)) if at not in self.measured]
        alone = not any(record.cells[at].strip("-") for at in others)
        return (alone and len(misfits) + len(others) > 1) or misfits[0][0] in "(["


def _value(text: str) -> float:
    found, value = cell_types.cell_type(text, ".")
    return cell_types.cell_type(text, ",")[1] if found == cell_types.WRONG_MARK else value


def _is_monotonic(numbers: list[float]) -> bool:
    rising = all(before < after for before, after in pairwise(numbers))
    return rising or all(before > after for before, after in pairwise(numbers))


def footer_start(records: list[Record]) -> int:
    """Among the last records of a table, where its totals and closing notes begin."""
    end = len(records)
    wide = any(record.filled > 1 for record in records)
    for at in range(len(records) - 1, 0, -1):
        record, first = records[at], records[at].cells[0]
        comment = is_comment(first) and len(record.cells) != len(records[0].cells)
        lone = wide and record.filled == 1 and broad_type(first) == "word"
        if not (lone or comment or first in ("```", "\x1a")):
            break
        sentence = len(record.cells) == 1 and first.count(" ") > 1
        note = sentence or ": " in first or first.startswith(_NOTE_STARTS)
        if comment or note or record.after_blank:
            end = at
    return end - 1 if end > 2 and _is_total(records[end - 1], records[: end - 1]) else end


def _is_total(record: Record, above: list[Record]) -> bool:
    """A row labelled as a total, unlike any above it, with a number large enough to be one."""
    column, label = next((at, cell) for at, cell in enumerate([*record.cells, "?"]) if cell)
    if label.casefold().rstrip(": ") not in _TOTALS:
        return False
    rows = [other.cells for other in above if len(other.cells) == len(record.cells)]
    if any(cells[column] == label for cells in rows):
        return False
    for at in _sampled(len(record.cells)):
        if broad_type(record.cells[at]) == "number":
            parts = [_value(cells[at]) for cells in rows if broad_type(cells[at]) == "number"]
            if abs(_value(record.cells[at])) >= 0.99 * abs(sum(parts)):
                return True
    return False
