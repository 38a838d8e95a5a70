"""A workbook whose sheets are written from the top down, and in which text stays text."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count
from shutil import copyfileobj
from typing import IO, Any

from competitive_cli.render.colours import INK, RULE
from competitive_cli.render.sections import counted
from competitive_cli.render.text import visible
from competitive_cli.support.temporary import scratch_folder, writing_in

Sheet = Any  # XlsxWriter's Worksheet
Style = Mapping[str, Any]  # the properties of its Format

PLAIN: Style = {}
HEAD: Style = {"bold": True, "font_color": "#ffffff", "bg_color": "#24449c", "text_wrap": True}
RULED: Style = {"bottom": 1, "bottom_color": RULE}
LINE_POINTS = 15
# In digits, as the widths of columns are: what fits across a page, upright and on its side.
PAGE_WIDTH, _WIDE_PAGE_WIDTH = 110, 190

_A4 = 9
_MOST_NAME_LETTERS = 31
_CUT_SHORT = -2
# In place of the present, so that every run gives the same bytes.
_CREATED = datetime(2000, 1, 1)


class _Exact(float):
    """XlsxWriter asks for 16 digits, and some numbers need 17 to read back the same."""

    def __format__(self, _: str) -> str:
        return repr(self).removesuffix(".0")


class Book:
    def __init__(self, workbook: Any) -> None:
        self._workbook = workbook
        self._formats: dict[frozenset[Any], Any] = {}
        self.cells_cut = 0

    def format(self, style: Style) -> Any:
        if (key := frozenset(style.items())) not in self._formats:
            usual = {"font_color": INK, "valign": "top"}
            self._formats[key] = self._workbook.add_format({**usual, **style})
        return self._formats[key]

    def add_sheet(self, title: str, width: float) -> Sheet:
        """A sheet that prints its `width` across as few pages as stay legible."""
        sheet = self._workbook.add_worksheet(self._free_name(title))
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
        sheet.set_paper(_A4)
        sheet.set_margins(0.5, 0.5, 0.6, 0.7)
        sheet.set_footer("&L&A&R&P / &N")
        if width > PAGE_WIDTH:
            sheet.set_landscape()
        if width > _WIDE_PAGE_WIDTH:
            sheet.set_print_scale(70)
            sheet.repeat_columns(0)
        else:
            sheet.fit_to_pages(1, 0)
        return sheet

    def _free_name(self, title: str) -> str:
        # Excel counts an emoji as two letters, and keeps the name History for itself.
        name = re.sub(r"[][:*?/\\'\U00010000-\U0010ffff]", " ", visible(title))
        name = " ".join(filter(str.isprintable, name.split())) or "Sheet"
        taken = {"history", *(each.lower() for each in self._workbook.sheetnames)}
        ends = (f" {number}" * (number > 1) for number in count(1))
        names = (name[: _MOST_NAME_LETTERS - len(end)].rstrip() + end for end in ends)
        return next(each for each in names if each.lower() not in taken)

    def write(self, sheet: Sheet, row: int, column: int, value: Any, format: Any) -> None:
        """The one way into a cell. XlsxWriter's `write` would make formulas and links of text."""
        if isinstance(value, float | int):
            sheet.write_number(row, column, _Exact(value + 0), format)
        elif value:
            text = value if value.isascii() else value.encode(errors="replace").decode()
            self.cells_cut += sheet.write_string(row, column, text, format) == _CUT_SHORT
        else:
            sheet.write_blank(row, column, None, format)


@contextmanager
def writing_book(stream: IO[bytes]) -> Iterator[Book]:
    """`stream` is given the workbook once that is whole."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with scratch_folder() as folder:
        path = os.path.join(folder, "book.xlsx")
        workbook = Workbook(path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        workbook.set_properties({"created": _CREATED})
        with writing_in(os.path.dirname(folder)):
            try:
                yield (book := Book(workbook))
                workbook.close()
            except FileCreateError as error:
                raise error.args[0] from None
            finally:
                # Windows removes no open file.
                for sheet in workbook.worksheets():
                    with suppress(OSError):
                        sheet.row_data_fh.close()
        with open(path, "rb") as file:
            copyfileobj(file, stream)
    if book.cells_cut:
        cut = f"{counted(book.cells_cut, 'text')} cut to the 32,767 characters that a cell holds"
        warnings.warn(f"{cut}; .parquet and .csv keep every character", stacklevel=1)
