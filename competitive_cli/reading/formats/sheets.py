"""The cells of one sheet of a workbook, read in a separate process.

The library lays out the whole rectangle round a sheet's cells, and aborts its process if there is
no room. Only reading the sheet tells how large that is: the size that a file declares may be
absent, too small or far too large.
"""

from __future__ import annotations

import io
import os
import pickle
import re
import subprocess
import sys
from contextlib import suppress
from itertools import islice
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

from competitive_cli.reading.formats.merged_cells import Range, fill, open_document_ranges
from competitive_cli.support.errors import InputError, suggestion
from competitive_cli.support.limits import available_memory, describe_size, require_memory

Row = tuple[int, list[Any]]  # its number on the sheet, and its cells

_JOB = "reading the workbook"
_REMEDY = "delete any stray cell far from the table, or save the sheet as CSV"
# What a cell of the rectangle takes in Python's lists, here and then in the caller.
_BYTES_PER_CELL = 48
_ROWS_JUDGED = 200


def read_sheet(content: bytes, wanted: str | None, preferred: str | None) -> tuple[str, list[Row]]:
    """A sheet's name, and its rows that are not blank. Only the `wanted` sheet must exist."""
    done = subprocess.run(
        [sys.executable, "-m", __name__],
        input=pickle.dumps((content, wanted, preferred)),
        capture_output=True,
        # Python imports from its current folder, so that must not be one of the user's.
        cwd=os.path.dirname(sys.executable),
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
    )
    if done.returncode:
        raise InputError(_crash_message(done.stderr.decode(errors="replace")))
    found = pickle.loads(done.stdout)
    if isinstance(found, InputError):
        raise found
    return found


def _crash_message(stderr: str) -> str:
    if asked := re.search(r"memory allocation of (\d+) bytes failed", stderr):
        size = describe_size(int(asked[1]))
        return f"{_JOB} needs another {size} of memory, which is not free; {_REMEDY}"
    last = stderr.strip().rpartition("\n")[2]
    if not last or "MemoryError" in last:
        return f"{_JOB} ran out of memory; {_REMEDY}"
    return f"the workbook cannot be read ({last}); save the sheet as CSV"


def _sheet_or_error(
    content: bytes, wanted: str | None, preferred: str | None
) -> tuple[str, list[Row]] | InputError:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheet, rows = _best_sheet(book, _candidates(book, wanted, preferred))
        fill(rows, _merged_ranges(sheet, content), sheet.start[1])
        return sheet.name, rows
    except InputError as error:
        return error
    except PasswordError:
        return InputError("the workbook has a password; save it without")
    except (CalamineError, OverflowError) as error:
        cause = str(error).partition("\n")[0]
        # Its newer releases have a limit too.
        if cells := re.search(r"(\d+) cells requested", cause):
            size = describe_size(_BYTES_PER_CELL * int(cells[1]))
            return InputError(f"{_JOB} needs {size} of memory, which is too much; {_REMEDY}")
        return InputError(f"this is no workbook, or a damaged one ({cause})")


def _candidates(book: CalamineWorkbook, wanted: str | None, preferred: str | None) -> list[str]:
    names = book.sheet_names
    known = {str(at): name for at, name in enumerate(names, 1)} | {name: name for name in names}
    if wanted and wanted not in known:
        hint = suggestion(wanted, names) or f"; it has {', '.join(map(repr, names))}"
        raise InputError(f"the workbook has no sheet {wanted!r}{hint}")
    if chosen := known.get(wanted or preferred or ""):
        return [chosen]
    return [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]


def _best_sheet(book: CalamineWorkbook, names: list[str]) -> tuple[Any, list[Row]]:
    """A sheet of notes may come before the data."""
    best: tuple[int, Any, list[Row]] = (0, None, [])
    for name in names:
        rows = _rows(sheet := _sheet(book, name))
        if (score := _score(rows)) > best[0]:
            best = (score, sheet, rows)
        if score == 3:
            break
    if not best[0]:
        whole = len(names) == len(book.sheet_names)
        raise InputError("the workbook is empty" if whole else "the sheet is empty")
    return best[1:]


def _sheet(book: Any, name: str) -> Any:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    # The library has no such keyword before 0.12, and refuses it for .ods.
    except (TypeError, CalamineError):
        return book.get_sheet_by_name(name)


def _merged_ranges(sheet: Any, content: bytes) -> list[Range]:
    with suppress(CalamineError):
        if (ranges := sheet.merged_cell_ranges) is not None:
            return ranges
    return open_document_ranges(content, sheet.name)


def _rows(sheet: Any) -> list[Row]:
    require_memory(_BYTES_PER_CELL * sheet.height * sheet.width, _JOB, _REMEDY)
    first = sheet.start[0] + 1 if sheet.start else 1
    return [
        (line, cells)
        for line, cells in enumerate(sheet.to_python(), first)
        if cells.count("") < len(cells)
        and any(type(cell) is not str or cell.strip() for cell in cells)
    ]


def _score(rows: list[Row]) -> int:
    """0 for an empty sheet, 1 for notes, 2 for a small table of words, and 3 for a table."""
    wide = [cells for _, cells in islice(rows, _ROWS_JUDGED) if len(cells) - cells.count("") > 1]
    numbers = sum(any(type(cell) in (int, float) for cell in cells) for cells in wide)
    return 3 if numbers > 1 or len(wide) > 20 else 2 if len(wide) > 1 else int(bool(rows))


def _cap_memory() -> None:
    """Linux promises memory that it lacks, and then kills whichever process it chooses."""
    if sys.platform == "linux":
        import resource

        import psutil

        cap = psutil.Process().memory_info().vms + available_memory()
        highest = resource.getrlimit(resource.RLIMIT_AS)[1]
        resource.setrlimit(resource.RLIMIT_AS, (cap if highest < 0 else min(cap, highest), highest))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


if __name__ == "__main__":
    _cap_memory()
    pickle.dump(_sheet_or_error(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
