"""Excel and OpenDocument workbooks, one sheet of which is read whole."""

from __future__ import annotations

import datetime
import zipfile
from collections.abc import Iterator
from typing import IO, Any

from competitive_cli.data.dataset import LONGEST_WHOLE, Dataset, number_text
from competitive_cli.reading.cell_types import clean
from competitive_cli.reading.cells import Cells, collect
from competitive_cli.reading.context import ReadContext
from competitive_cli.reading.detect import not_a_table
from competitive_cli.reading.formats.sheets import Row, read_sheet
from competitive_cli.reading.layout import SAMPLE_RECORDS, Record, find_layout, footer_start
from competitive_cli.reading.untyped_columns import RawTable, table_chunks
from competitive_cli.support.errors import InputError
from competitive_cli.support.limits import require_memory

_FOOTER_ROWS = 100
_BATCH_CELLS = 2**16


def chunks(stream: IO[bytes], context: ReadContext) -> Iterator[Dataset]:
    _require_workbook_that_fits(stream)
    wanted, preferred = context.options.sheet, context.training_options.sheet
    name, rows = read_sheet(stream.read(), wanted, preferred)

    layout = find_layout(_records(rows[:SAMPLE_RECORDS]), context)
    del rows[: layout.first]
    last = _records(rows[-_FOOTER_ROWS:])
    footer = last[footer_start(last) :]
    del rows[len(rows) - len(footer) :]
    skipped = [*layout.skipped, *(record.line for record in footer)]
    context.file.found.update(sheet=name, header=bool(layout.header), skipped_lines=skipped)

    # Cells beyond the table's first rows may lie to the right of its last named column.
    names = layout.names
    for line, cells in rows:
        if any(cell != "" for cell in cells[len(names) :]):
            raise InputError(f"a cell lies right of the table's {len(names)} columns", line=line)
    step = min(context.chunk_rows(len(names)), _BATCH_CELLS // len(names) + 1)
    batches = (rows[at : at + step] for at in range(0, len(rows) or 1, step))
    yield from table_chunks(RawTable(names, batches, _cells, lambda *_: None), context)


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
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(cell)


def _cells(rows: list[Row], verbatim: bytes) -> Cells:
    def typed(cell: Any, as_word: int) -> float | str:
        if type(cell) is float or (type(cell) is int and abs(cell) < LONGEST_WHOLE):
            return _text(cell) if as_word else float(cell)
        return _text(cell)

    pairs = (pair for _, cells in rows for pair in enumerate(map(typed, cells, verbatim)))
    return collect(pairs, [line for line, _ in rows], verbatim)
