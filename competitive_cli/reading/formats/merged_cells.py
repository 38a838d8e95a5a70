"""A sheet's merged ranges, whose value is stored only in their first cell."""

from __future__ import annotations

import io
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from typing import Any
from xml.parsers import expat

from competitive_cli.support.errors import InputError

# The row and column of its first cell and of its last, counted from 0.
Range = tuple[tuple[int, int], tuple[int, int]]


def fill(rows: list[tuple[int, list[Any]]], ranges: Iterable[Range], first_column: int) -> None:
    """Copy each range's value to its other cells. A range adds no row and no column."""
    lines, width = [line - 1 for line, _ in rows], len(rows[0][1])
    room = len(rows) * width
    # From the top down, so that a row has what comes from above before it is taken for a title.
    for (top, left), (bottom, right) in sorted(set(ranges)):
        first, end = bisect_left(lines, top), bisect_right(lines, bottom)
        start, stop = left - first_column, min(right - first_column + 1, width)
        if first >= end or lines[first] != top or not 0 <= start < stop:
            continue
        if (room := room - (end - first) * (stop - start)) < 0:
            raise InputError("the sheet's merged cells overlap; save it as CSV")
        cells = rows[first][1]
        values = [cells[start]] * (stop - start)
        # A title or a note must not look like a full row.
        is_alone = stop - start > 1 and cells.count("") == width - 1
        for _, cells in rows[first + is_alone : end] if values[0] != "" else ():
            cells[start:stop] = values


def open_document_ranges(content: bytes, sheet: str) -> list[Range]:
    """Those of an .ods file, which the library does not give; none for another format."""
    if not content.startswith(b"PK"):
        return []
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        xml = archive.read("content.xml") if "content.xml" in archive.namelist() else b""
    if b"-spanned" not in xml:
        return []
    ranges: list[Range] = []
    name, row, next_row, column = None, 0, 0, 0

    def element(tag: str, attributes: dict[str, str]) -> None:
        nonlocal name, row, next_row, column

        def count(what: str) -> int:
            return int(attributes.get(f"table:number-{what}", 1))

        if tag == "table:table":
            name, next_row = attributes.get("table:name"), 0
        elif name != sheet:
            return
        elif tag == "table:table-row":
            row, next_row, column = next_row, next_row + count("rows-repeated"), 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            last = (row + count("rows-spanned") - 1, column + count("columns-spanned") - 1)
            if last != (row, column):
                # A repeated row repeats its ranges, which is the same as one tall range.
                ranges.append(((row, column), (max(last[0], next_row - 1), last[1])))
            column += count("columns-repeated")

    parser = expat.ParserCreate()
    parser.StartElementHandler = element
    try:
        parser.Parse(xml, True)
    except (expat.ExpatError, ValueError) as error:
        raise InputError(f"the workbook is damaged ({error})") from None
    return ranges
