"""What moved between two text outputs: ours, WEKA's, or CSV."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any

from competitive_cli.checking.differences import Absent, Difference, agree, is_number
from competitive_cli.checking.tables import Line, csv_rows, parse_text

# Digits within a word are part of that word.
_NUMBER = re.compile(r"((?<![\w.])[-+]?\d{1,310}(?:\.\d+)?(?:[eE][-+]?\d+)?(?!\w))", re.ASCII)
_WEKA_SIZE = re.compile(r" *(\d+) {6,}\d+ \( *\d+%\)")
# Aligning takes time that can grow with the square of the lines.
_MOST_LINES_ALIGNED = 5000
_MOST_LETTERS_QUOTED = 60


def compare_texts(saved: str, new: str, tolerance: float) -> list[Difference]:
    """Spacing does not count, and numbers count by their value."""
    saved_rows, new_rows = csv_rows(saved), csv_rows(new)
    if saved_rows and new_rows and saved_rows[0] == new_rows[0]:
        return list(_in_rows(saved_rows, new_rows, tolerance))
    before, after = parse_text(saved), parse_text(new)
    found = []
    for place in before.cells | after.cells:
        cells = _value(before.cells.get(place)), _value(after.cells.get(place))
        if not agree(*cells, tolerance):
            found.append(Difference(place, *cells))
    for pair in _paired(before.lines, after.lines):
        found += _in_line(*pair, tolerance)
    return found


def _value(cell: str | None) -> Any:
    if cell is None:
        return Absent
    if not _NUMBER.fullmatch(cell):
        return cell
    number = int(cell) if cell.lstrip("+-").isdigit() else float(cell)
    return number if is_number(number) else cell


def _in_rows(
    saved: list[list[str]], new: list[list[str]], tolerance: float
) -> Iterator[Difference]:
    header = saved[0]
    by_cluster = header[:3] == ["cluster", "size", "attribute"]
    if len(saved) != len(new):
        yield Difference("rows", len(saved) - 1, len(new) - 1)
    for at, (before, after) in enumerate(zip(saved, new, strict=False)):
        if before == after:
            continue
        row = f"cluster {before[0]}, {before[2]}" if by_cluster else f"row {at}"
        for column, *cells in zip(header, map(_value, before), map(_value, after), strict=True):
            if not agree(cells[0], cells[1], tolerance):
                yield Difference(f"{row}, {column}", *cells)


def _paired(
    saved: Sequence[Line], new: Sequence[Line]
) -> Iterator[tuple[Line | None, Line | None]]:
    """Each line with its counterpart, if it has one."""
    if len(saved) == len(new) or len(saved) + len(new) > _MOST_LINES_ALIGNED:
        yield from zip_longest(saved, new)
        return
    before, after = (["".join(text.split()) for _, text in lines] for lines in (saved, new))
    for _, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        yield from zip_longest(saved[start:end], new[new_start:new_end])


def _in_line(saved: Line | None, new: Line | None, tolerance: float) -> Iterator[Difference]:
    if saved and new and saved[1] == new[1]:
        return
    before, after = (" ".join(line[1].split()) if line else "" for line in (saved, new))
    number, text = saved or new or (0, "")
    pieces, new_pieces = _NUMBER.split(before), _NUMBER.split(after)
    if list(map(str.split, pieces[::2])) != list(map(str.split, new_pieces[::2])):
        yield Difference(f"line {number}", before or Absent, after or Absent)
        return
    size = _WEKA_SIZE.fullmatch(text)
    quoted = f'"{before[:_MOST_LETTERS_QUOTED]}"'
    place = f"line {number}, {f'cluster {size[1]}, ' if size else ''}{quoted}"
    for values in zip(map(_value, pieces[1::2]), map(_value, new_pieces[1::2]), strict=True):
        if not agree(*values, tolerance):
            yield Difference(place, *values)
