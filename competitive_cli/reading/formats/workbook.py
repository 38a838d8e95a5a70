"""Excel and OpenDocument workbooks, one sheet of which is read whole."""

from __future__ import annotations

import datetime
import math
import zipfile
from collections.abc import Iterator
from typing import IO, Any

from competitive_cli.data.dataset import LONGEST_WHOLE, Dataset, number_text
from competitive_cli.reading.cell_types import clean
from competitive_cli.reading.cells import Cells, collect
from competitive_cli.reading.context import ReadContext
from competitive_cli.reading.foreign import not_a_table
from competitive_cli.reading.formats.sheets import Row, read_sheet
from competitive_cli.reading.layout import Layout
from competitive_cli.reading.records import SAMPLE_RECORDS, Record
from competitive_cli.reading.untyped_columns import RawTable, table_chunks
from competitive_cli.support.errors import InputError
from competitive_cli.support.limits import require_memory

_FOOTER_ROWS = 100
_TITLE_ROWS = 10
_BATCH_CELLS = 2**16


def chunks(stream: IO[bytes], context: ReadContext) -> Iterator[Dataset]:
    _require_workbook_that_fits(stream)
    wanted, preferred = context.options.sheet, context.training_options.sheet
    name, rows = read_sheet(stream.read(), wanted, preferred)

    skip = context.options.skip or 0
    if not (rows := [row for row in rows if row[0] > skip]):
        raise InputError(f"--skip {skip} leaves no rows")

    layout = Layout(_records(rows[:SAMPLE_RECORDS]), context)
    layout.skipped.update(range(1, skip + 1))
    layout.end_line = layout.end_line or _next_table(rows, layout)
    rows = [row for row in rows[layout.first :] if row[0] < (layout.end_line or math.inf)]
    last = _records(rows[-_FOOTER_ROWS:])
    del rows[len(rows) - len(last) + layout.footer_start(last) :]
    context.file.found["sheet"] = name
    layout.describe()

    # Cells beyond the table's first rows may lie to the right of its last named column.
    names = layout.names
    for line, cells in rows:
        if any(cell != "" for cell in cells[len(names) :]):
            raise InputError(f"a cell lies right of the table's {len(names)} columns", line=line)
    step = min(context.chunk_rows(len(names)), _BATCH_CELLS // len(names) + 1)
    batches = (rows[at : at + step] for at in range(0, len(rows) or 1, step))
    table = RawTable(names, batches, _cells, lambda *_: None, totals=layout.totals, may_list=True)
    yield from table_chunks(table, context)


def _next_table(rows: list[Row], layout: Layout) -> int | None:
    """Where a second table begins, beyond the rows that gave the layout."""
    for at in range(SAMPLE_RECORDS - _TITLE_ROWS, len(rows)):
        line, cells = rows[at]
        numbers = (type(cell) is float and not 1900 <= cell <= 2100 for cell in cells)
        if line == rows[at - 1][0] + 1 or any(numbers):
            continue
        if start := layout.next_table(_records(rows[at - 1 : at + _TITLE_ROWS])):
            return start
    return None


def _require_workbook_that_fits(stream: IO[bytes]) -> None:
    """A packed file counts at its unpacked size."""
    if zipfile.is_zipfile(stream) or stream.seek(0) or stream.read(2) == b"PK":
        with zipfile.ZipFile(stream) as archive:
            names = archive.namelist()
            if "content.xml" not in names and not any(name.startswith("xl/") for name in names):
                raise not_a_table("a document, or an archive of several files")
            size = 2 * sum(member.file_size for member in archive.infolist())
        require_memory(size, "reading the workbook", "save the sheet as CSV")
    stream.seek(0)


def _records(rows: list[Row]) -> list[Record]:
    before = [line for line, _ in rows[:1] + rows]
    return [
        Record(line, clean([_text(cell) for cell in cells]), line > previous + 1)
        for (line, cells), previous in zip(rows, before, strict=False)
    ]


def _text(cell: Any) -> str:
    """A cell as the spreadsheet's CSV would have it."""
    if isinstance(cell, str):
        return cell.replace("\r\n", "\n").replace("\r", "\n")
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return number_text(cell)
    # Past a day, a cell that is formatted as a time comes as a date in the calendar's first month.
    if isinstance(cell, datetime.datetime) and (cell.year, cell.month) == (1900, 1):
        cell -= datetime.datetime(1899, 12, 31)
    if isinstance(cell, datetime.timedelta):
        # The days say that it is no time of day.
        return str(cell) if cell.days else f"0 days, {cell}"
    return str(cell)


def _cells(rows: list[Row], verbatim: bytes) -> Cells:
    def typed(cell: Any, as_word: int) -> float | str:
        if type(cell) is float or (type(cell) is int and abs(cell) < LONGEST_WHOLE):
            return _text(cell) if as_word else float(cell)
        return _text(cell)

    pairs = (pair for _, cells in rows for pair in enumerate(map(typed, cells, verbatim)))
    return collect(pairs, [line for line, _ in rows], verbatim)
