"""The differences between two text outputs: ours, WEKA's, or CSV."""

from __future__ import annotations

import csv
import re
from collections import deque
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any

from competitive_cli.checking.differences import Absent, Difference, agree
from competitive_cli.support.json_fields import is_number

Line = tuple[int, str]  # its number from 1, and its text
# A place, and the value that each output has there.
Pair = tuple[str, Any, Any]

# Digits within a word are part of that word.
_NUMBER = re.compile(r"((?<![\w.])[-+]?\d{1,310}(?:\.\d+)?(?:[eE][-+]?\d+)?(?!\w))", re.ASCII)
_RULE_LETTERS = "=-|: \t"  # in text and in Markdown
# The first two lines of the table by cluster and attribute: WEKA's, or ours.
_HEAD = re.compile(r"(?:Attribute|Cluster)((?: +\d+)+)")
_SIZES = re.compile(r"(?:\(rows\))?(?: *\((?:\d+|empty)\))+")
_WEKA_ROW = re.compile(r"(value|min|max|mean|std\. dev\.)(.*)")
# WEKA's cells run together where they are too wide, but none has more than four decimals.
_WEKA_CELL = re.compile(r"-?\d+(?:\.\d{1,4})?(?:e[-+]\d+)?|NaN|\S+")
_WEKA_SIZE = re.compile(r" *(\d+) {6,}\d+ \( *\d+%\)")
# Aligning takes time that can grow with the square of the lines.
_MOST_LINES_ALIGNED = 5000
_MOST_LETTERS_QUOTED = 60


def compare_texts(saved: str, new: str, tolerance: float) -> list[Difference]:
    """Spacing does not count, and numbers count by their value."""
    found = []
    before, after = _csv_rows(saved), _csv_rows(new)
    if before and after and set(before[0]) < set(after[0]):
        # Outputs may gain columns, as reports may gain figures.
        kept = [at for at, name in enumerate(after[0]) if name in before[0]]
        after = [[row[at] for at in kept] for row in after]
    if before and after and before[0] == after[0]:
        if len(before) != len(after):
            found.append(Difference("rows", len(before) - 1, len(after) - 1))
        pairs = _csv_pairs(before, after)
    else:
        pairs = _text_pairs(saved, new)
    return found + [Difference(*pair) for pair in pairs if not agree(*pair[1:], tolerance)]


def _value(cell: str | None) -> Any:
    if cell is None:
        return Absent
    if not _NUMBER.fullmatch(cell):
        return cell
    number = int(cell) if cell.lstrip("+-").isdigit() else float(cell)
    return number if is_number(number) else cell


def _csv_rows(text: str) -> list[list[str]] | None:
    """The header and rows of a CSV output; None for any other text."""
    try:
        rows = list(filter(None, csv.reader(text.splitlines(True), strict=True)))
    except csv.Error:
        return None
    return rows if len(set(map(len, rows))) == 1 and len(rows[0]) > 1 else None


def _csv_pairs(saved: list[list[str]], new: list[list[str]]) -> Iterator[Pair]:
    header = saved[0]
    by_cluster = header[:3] == ["cluster", "size", "attribute"]
    for at, (before, after) in enumerate(zip(saved, new, strict=False)):
        if before != after:
            row = f"cluster {before[0]}, {before[2]}" if by_cluster else f"row {at}"
            for column, saved_cell, new_cell in zip(header, before, after, strict=True):
                yield f"{row}, {column}", _value(saved_cell), _value(new_cell)


def _text_pairs(saved: str, new: str) -> Iterator[Pair]:
    (saved_cells, saved_lines), (new_cells, new_lines) = _parse(saved), _parse(new)
    for place in saved_cells | new_cells:
        yield place, _value(saved_cells.get(place)), _value(new_cells.get(place))
    for before, after in _aligned(saved_lines, new_lines):
        yield from _line_pairs(before, after)


def _parse(text: str) -> tuple[dict[str, str], list[Line]]:
    """The cells of the tables by place, and the other lines, less rules and blank ones."""
    numbered = enumerate(text.splitlines(), 1)
    lines = deque((number, line.rstrip()) for number, line in numbered if line.strip(_RULE_LETTERS))
    cells: dict[str, str] = {}
    others = []
    while lines:
        if not (table := _pop_table(lines)):
            others.append(lines.popleft())
        for place, cell in table:
            # A label may be called "value", and a file may hold several runs.
            while place in cells:
                place += "'"
            cells[place] = cell
    return cells, others


def _pop_table(lines: deque[Line]) -> list[tuple[str, str]]:
    """Remove a table from the start of `lines`, if one is there, and list its places and cells."""

    def peek(ahead: int) -> str:
        return lines[ahead][1] if ahead < len(lines) else ""

    head = _HEAD.fullmatch(peek(0))
    if not head or not _SIZES.fullmatch(peek(1)):
        return []
    clusters, sizes = head[1].split(), re.findall(r"\d+", peek(1).replace("empty", "0"))
    if len(sizes) != len(clusters):
        return []
    rows = [("size", sizes)]
    lines.popleft()
    lines.popleft()
    while peek(1).startswith("  value"):
        attribute = lines.popleft()[1].strip()
        while peek(0).startswith("  ") and (row := _table_row(peek(0).strip(), len(clusters))):
            rows.append((f"{attribute}, {row[0]}", row[1:]))
            lines.popleft()
    return [
        (f"cluster {cluster}, {name}", cell)
        for name, cells in rows
        for cluster, cell in zip(clusters, cells, strict=True)
    ]


def _table_row(line: str, clusters: int) -> list[str] | None:
    """A row's name and cells. Ours are two spaces apart, since labels may hold one."""
    row = re.split(r"  +", line)
    if len(row) != clusters + 1 and (weka := _WEKA_ROW.fullmatch(line)):
        row = [weka[1], *_WEKA_CELL.findall(weka[2])]
    return row if len(row) == clusters + 1 else None


def _aligned(saved: list[Line], new: list[Line]) -> Iterator[tuple[Line | None, Line | None]]:
    """Each line with its counterpart, if it has one."""
    if len(saved) == len(new) or len(saved) + len(new) > _MOST_LINES_ALIGNED:
        yield from zip_longest(saved, new)
        return
    before, after = (["".join(text.split()) for _, text in lines] for lines in (saved, new))
    for _, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        yield from zip_longest(saved[start:end], new[new_start:new_end])


def _line_pairs(saved: Line | None, new: Line | None) -> Iterator[Pair]:
    """The numbers of two lines or, if their words differ, the whole lines."""
    if saved and new and saved[1] == new[1]:
        return
    before, after = (" ".join(line[1].split()) if line else "" for line in (saved, new))
    number, text = saved or new or (0, "")
    pieces, new_pieces = _NUMBER.split(before), _NUMBER.split(after)
    if list(map(str.split, pieces[::2])) != list(map(str.split, new_pieces[::2])):
        yield f"line {number}", before or Absent, after or Absent
        return
    size = _WEKA_SIZE.fullmatch(text)
    quoted = f'"{before[:_MOST_LETTERS_QUOTED]}"'
    place = f"line {number}, {f'cluster {size[1]}, ' if size else ''}{quoted}"
    for saved_number, new_number in zip(pieces[1::2], new_pieces[1::2], strict=True):
        yield place, _value(saved_number), _value(new_number)
