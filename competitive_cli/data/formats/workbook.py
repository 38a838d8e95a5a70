"""Excel and OpenDocument workbooks, one sheet of which is read whole."""

from __future__ import annotations

import datetime
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

from competitive_cli.data.dataset import LONGEST_WHOLE, Dataset, number_text
from competitive_cli.data.formats.cells import Cells, collect
from competitive_cli.data.formats.detect import not_a_table
from competitive_cli.data.formats.grid import Grid, grid_chunks
from competitive_cli.data.formats.layout import SAMPLE_RECORDS, Record, find_layout, footer_start
from competitive_cli.data.formats.reading import Reading
from competitive_cli.data.formats.sorts import clean
from competitive_cli.data.formats.stream import InputFile
from competitive_cli.errors import InputError, suggestion
from competitive_cli.limits import require_memory

_Row = tuple[int, Sequence[Any]]  # its number on the sheet, and its cells

# What a cell takes in the library's grid and then in Python's lists.
_BYTES_PER_CELL = 80
_FOOTER_ROWS = 100
_PIECE_CELLS = 2**16


def chunks(stream: IO[bytes], file: InputFile, reading: Reading) -> Iterator[Dataset]:
    _require_workbook_that_fits(stream, file)
    try:
        book = CalamineWorkbook.from_filelike(stream)
        name, rows = _sheet(book, reading.options.sheet or _trained_sheet(book, reading), file)
    except PasswordError:
        raise InputError("the workbook has a password; save it without", file.path) from None
    except (CalamineError, OverflowError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"this is no workbook, or a damaged one ({cause})", file.path) from None

    layout = find_layout(_records(rows[:SAMPLE_RECORDS]), reading)
    del rows[: layout.first]
    last = _records(rows[-_FOOTER_ROWS:])
    footer = last[footer_start(last) :]
    del rows[len(rows) - len(footer) :]
    skipped = [*layout.skipped, *(record.line for record in footer)]
    file.found.update(sheet=name, header=bool(layout.header), skipped_lines=skipped)

    # Cells beyond the table's first rows may lie to the right of its last named column.
    names = layout.names
    for line, cells in rows:
        if any(cell != "" for cell in cells[len(names) :]):
            raise InputError(
                f"a cell lies right of the table's {len(names)} columns", file.path, line
            )
    step = min(reading.chunk_rows(len(names)), _PIECE_CELLS // len(names) + 1)
    pieces = (rows[at : at + step] for at in range(0, len(rows) or 1, step))
    yield from grid_chunks(Grid(names, pieces, _cells, lambda *_: None), file, reading)


def _require_workbook_that_fits(stream: IO[bytes], file: InputFile) -> None:
    """The library lays out a sheet's whole rectangle, and cannot be stopped if that is too big."""
    if zipfile.is_zipfile(stream) or stream.seek(0) or stream.read(2) == b"PK":
        with zipfile.ZipFile(stream) as archive:
            names = archive.namelist()
            if "content.xml" not in names and not any(name.startswith("xl/") for name in names):
                raise not_a_table("a document, or an archive of several files", file)
            size = 2 * sum(member.file_size for member in archive.infolist())
            for name in names:
                if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                    with archive.open(name) as sheet:
                        size = max(size, _BYTES_PER_CELL * _declared_cells(sheet.read(4096)))
        require_memory(size, "reading the workbook", "save the sheet as CSV", file.path)
    stream.seek(0)


def _declared_cells(start: bytes) -> int:
    corner = re.search(rb'<dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,7})"', start)
    if not corner:
        return 0
    columns = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1]))
    return columns * int(corner[2])


def _trained_sheet(book: CalamineWorkbook, reading: Reading) -> str | None:
    """The sheet that a saved model was trained on, if this workbook has it too."""
    names, sheet = book.sheet_names, reading.trained.sheet
    return sheet if sheet in (*names, *map(str, range(1, len(names) + 1))) else None


def _sheet(book: CalamineWorkbook, wanted: str | None, file: InputFile) -> tuple[str, list[_Row]]:
    names = book.sheet_names
    if wanted is not None:
        if wanted not in names and wanted in map(str, range(1, len(names) + 1)):
            wanted = names[int(wanted) - 1]
        if wanted not in names:
            hint = suggestion(wanted, names) or f"; it has {', '.join(map(repr, names))}"
            raise InputError(f"the workbook has no sheet {wanted!r}{hint}", file.path)
        names = [wanted]
    else:
        names = [
            each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible
        ]
    # A sheet of notes may come before the data.
    best: tuple[int, str, list[_Row]] = (0, "", [])
    for name in names:
        with warnings.catch_warnings():
            # It asks for an argument that its releases for Python 3.10 do not take.
            warnings.simplefilter("ignore", DeprecationWarning)
            rows = _rows(book.get_sheet_by_name(name))
        if (merit := _merit(rows)) > best[0]:
            best = (merit, name, rows)
        if merit == 3:
            break
    if not best[0]:
        raise InputError("the sheet is empty" if wanted else "the workbook is empty", file.path)
    return best[1:]


def _rows(sheet: Any) -> list[_Row]:
    first = sheet.start[0] + 1 if sheet.start else 1
    return [
        (line, cells)
        for line, cells in enumerate(sheet.to_python(), first)
        if any(type(cell) is not str or cell.strip() for cell in cells)
    ]


def _merit(rows: list[_Row]) -> int:
    """0 for an empty sheet, 1 for notes, 2 for a small table of words, and 3 for a table."""
    wide = [cells for _, cells in islice(rows, SAMPLE_RECORDS) if len(cells) - cells.count("") > 1]
    numbers = sum(any(type(cell) in (int, float) for cell in cells) for cells in wide)
    return 3 if numbers > 1 or len(wide) > 20 else 2 if len(wide) > 1 else int(bool(rows))


def _records(rows: list[_Row]) -> list[Record]:
    before = [line for line, _ in rows[:1] + rows]
    return [
        Record(line, clean([_text(cell) for cell in cells], "\r"), line > previous + 1)
        for (line, cells), previous in zip(rows, before, strict=False)
    ]


def _text(cell: Any) -> str:
    """A cell as the spreadsheet's own CSV would have it."""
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


def _cells(rows: list[_Row], spelt: bytes) -> Cells:
    def typed(cell: Any, as_word: int) -> float | str:
        if type(cell) is float or (type(cell) is int and abs(cell) < LONGEST_WHOLE):
            return _text(cell) if as_word else float(cell)
        return _text(cell)

    pairs = (pair for _, cells in rows for pair in enumerate(map(typed, cells, spelt)))
    return collect(pairs, [line for line, _ in rows], spelt)
