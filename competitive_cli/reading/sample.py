"""A table's first records: which of them is its header, and where its rows begin."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise

from competitive_cli.reading import cell_types
from competitive_cli.reading.footer import notes_start
from competitive_cli.reading.notations import is_flag, read_notation
from competitive_cli.reading.records import (
    SAMPLE_RECORDS,
    Record,
    broad_type,
    is_comment,
    is_tags,
    is_year,
    sampled_columns,
    used_width,
)

_BODY_RECORDS = 20
_MOST_YEARS_APART = 10
_YEAR_ROWS_SHARE = 0.9


class Sample:
    """The first records, each judged by how it compares with the later ones among them."""

    def __init__(self, records: list[Record], missing: Collection[str]) -> None:
        self.records = records
        self.missing = missing
        later = records[len(records) // 2 :]
        if len(records) < SAMPLE_RECORDS:
            later = later[: notes_start(later)] or later
        recent, overall = (Counter(len(each.cells) for each in part) for part in (later, records))
        self.width = max(recent, key=lambda width: (recent[width], overall[width]))
        self.body = [record for record in later if len(record.cells) == self.width][:_BODY_RECORDS]
        self.filled = max(record.filled for record in self.body)
        self.measured: dict[int, str] = {}  # the type of each column of numbers or dates
        for column in sampled_columns(self.width):
            types = [self._type(record.cells[column]) for record in self.body]
            commonest = max(("number", "date", "word"), key=types.count)
            if commonest != "word" and commonest in types:
                self.measured[column] = commonest

    def _type(self, text: str) -> str:
        if text in self.missing:
            return ""
        found = broad_type(text)
        # Such as <0.01 prove nothing. With a unit, as in 400 nm, a number may be a name.
        noted = found == "word" and read_notation(text[:100], ".")
        return "" if noted and (noted[0].form or is_flag(noted[0].suffix)) else found

    def compare(self, record: Record) -> tuple[list[str], list[str]]:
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

    def fitted(self, header: list[str], first: int, used: int) -> list[str]:
        """A header's cells, fitted to rows that start at `first` and fill `used` columns."""
        cells = header.copy()
        # `numpy.savetxt` writes its header as a comment.
        if len(self.measured) == len(sampled_columns(self.width)) and " of " not in cells[0]:
            cells[0] = cells[0].removeprefix("# ")
        # R leaves out the cell above its row names.
        if len(cells) == self.width - 1 and used == self.width and self._has_row_names(first):
            cells.insert(0, "")
        return cells[: max(used_width(cells), used, 1)]

    def _has_row_names(self, first: int) -> bool:
        rows = self.records[first:]
        starts = [record.cells[0] for record in rows]
        named = all(record.quoted or self._type(record.cells[0]) == "word" for record in rows)
        counted = len(rows) > 2 and starts == [str(at + 1) for at in range(len(rows))]
        return counted or (named and len(set(starts)) == len(starts))

    def header(self, wanted: bool | None, known: Sequence[str], at_top: bool) -> int | None:
        """The header's record, given --header and the names from a model or an earlier file.

        `at_top` says that nothing but a title can come before it.
        """
        if wanted is False:
            return None
        if (at := record_naming(known, self.records)) is not None:
            return at
        if not wanted and known and re.fullmatch(r"column\d+", known[0]):
            return None
        start = self.table_start()
        likeliest = self._likeliest_header(self.records[: start + 1] if at_top else self.records)
        return start if wanted and likeliest is None else likeliest

    def table_start(self) -> int:
        """The first record that belongs to the table."""
        for at, record in enumerate(self.records):
            fits, misfits = self.compare(record)
            numbers = bool(fits) and not misfits and self._type(record.cells[0]) != "word"
            comment = record.cells[0] != "#" and is_comment(record.cells[0])
            if (self._is_full(record) or numbers) and not comment:
                return at
        return 0

    def _likeliest_header(self, among: list[Record]) -> int | None:
        """The record that best names the columns, if any does."""
        if not self.measured:
            at = self.table_start()
            return None if self.recurs(at) else at
        ranked = []
        for at, record in enumerate(among):
            if not self._is_full(record) or is_tags(record):
                continue
            fits, misfits = self.compare(record)
            # In a row of numbers, one that begins like a number is a typo rather than a name.
            worded = len(misfits) >= len(fits) or any(cell[0].isalpha() for cell in misfits)
            names = misfits and worded and not self.recurs(at)
            if names or self.is_number_header(at, fits):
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
                fits, misfits = self.compare(later)
                return record.filled <= 2 and self._is_full(later) and bool(misfits) and not fits
        return False

    def is_number_header(self, at: int, fits: list[str]) -> bool:
        """Whether numbers name the columns: years, wavelengths, or pandas' 0, 1, 2."""
        are_years = all(map(is_year, fits))
        count = _BODY_RECORDS if are_years else 5
        below = [self.compare(record)[0] for record in self.records[at + 1 : at + 1 + count]]
        numbers, *others = ([_value(cell) for cell in cells] for cells in (fits, *below))
        if numbers and others and are_years:
            return _are_year_names(numbers, others)
        if not (numbers and others and _is_monotonic(numbers)):
            return False
        steps = _steps(numbers)
        if numbers[0] == 0 and steps == {1} and "".join(fits).isdigit():
            rest = [cell for cells in below for cell in cells]
            if len(numbers) > 2 and not any(cell.lstrip("-").isdigit() for cell in rest):
                return True
        fewest = 5 if len(steps) == 1 else 12
        return len(numbers) >= fewest and not any(map(_is_monotonic, others))

    def recurs(self, at: int) -> bool:
        """Whether most of a record's words come again in their columns, as names would not."""
        cells = self.records[at].cells
        below = [record.cells for record in self.records[at + 1 :]]
        if self.measured:
            # Files that were joined end to end repeat their header.
            below = [row for row in below if row != cells]
        words = [
            column for column in sampled_columns(len(cells)) if self._type(cells[column]) == "word"
        ]
        again = [any(row[at : at + 1] == [cells[at]] for row in below) for at in words]
        return 2 * sum(again) > len(words)


def record_naming(known: Sequence[str], records: list[Record]) -> int | None:
    """The first record that has most of these names."""
    names = set(known)
    for at, record in enumerate(records if names else ()):
        if 2 * len(names.intersection(record.cells)) > len(names):
            return at
    return None


def _are_year_names(years: list[float], below: list[list[float]]) -> bool:
    """Values of the same size are told from years by being out of order, or oddly spaced."""
    distinct = list(dict.fromkeys(years))
    steps = _steps(distinct)
    if not _is_monotonic(distinct) or (len(distinct) == 1 < len(years)):
        return False
    rows = list(filter(None, below))
    if len(distinct) > 2 and len(steps) == 1:
        return not any(len(row) > 2 and _steps(row) == steps for row in rows)
    usual = all(abs(step) <= _MOST_YEARS_APART or not step % 10 for step in steps)
    if not (steps and (usual or len(distinct) > 3)):
        return not any(1800 < number < 2200 for row in rows for number in row)

    def could_be_years(row: list[float]) -> bool:
        whole = all(1800 < number < 2200 and number.is_integer() for number in row)
        return whole and sorted(row, reverse=years[0] > years[-1]) == row

    return sum(map(could_be_years, rows)) < _YEAR_ROWS_SHARE * len(rows) or not rows


def _steps(numbers: list[float]) -> set[float]:
    return {round(after - before, 6) for before, after in pairwise(numbers)}


def _value(text: str) -> float:
    found, value = cell_types.cell_type(text, ".")
    return cell_types.cell_type(text, ",")[1] if found == cell_types.WRONG_MARK else value


def _is_monotonic(numbers: list[float]) -> bool:
    rising = all(before < after for before, after in pairwise(numbers))
    return rising or all(before > after for before, after in pairwise(numbers))
