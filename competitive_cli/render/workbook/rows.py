"""Rows as a sheet, with a frozen header and a filter."""

from __future__ import annotations

from collections.abc import Iterable
from typing import IO, Any

from competitive_cli.data.dataset import Dataset
from competitive_cli.data.dates import SECONDS_PER_DAY, date_text
from competitive_cli.render.held_rows import HeldRows, holding
from competitive_cli.render.workbook.book import HEAD, LINE_POINTS, Book, Style, writing_book
from competitive_cli.render.workbook.sizes import PADDING, line_count, text_width

_BATCH_ROWS, _BATCH_BYTES = 2**12, 2**21
_WIDEST, _WIDEST_NAME = 60, 30
# Indents keep the names clear of the filter's buttons, and take this many digits.
_LEFT: Style = {"align": "left", "indent": 1}
_RIGHT: Style = {"align": "right", "indent": 2}
_INDENT = 3
_MOST_HEAD_LINES = 8
# Excel keeps 15 digits, so it would spoil the end of a longer id.
_LARGEST_WHOLE = 1e15
# Excel's number for 1 January 1970, and those of its first and last true days.
_DAY_OF_1970, _FIRST_DAY, _LAST_DAY = 25_569, 61, 2_958_465


def write_xlsx(chunks: Iterable[Dataset], stream: IO[bytes]) -> None:
    with holding(chunks, "xlsx") as held, writing_book(stream) as book:
        add_rows(book, held)


def add_rows(book: Book, held: HeldRows) -> None:
    names = [column.name for column in held.attributes]
    first = next(held.batches(_BATCH_ROWS, _BATCH_BYTES), None)
    styles, widths = [], []
    for at, name in enumerate(names):
        style, width = _look(held, at, first)
        styles.append(style)
        widths.append(max(width, min(1.1 * text_width(name), _WIDEST_NAME)) + _INDENT + PADDING)
    sides = [_RIGHT if "num_format" in style else _LEFT for style in styles]

    sheet = book.add_sheet("Rows", sum(widths))
    sheet.freeze_panes(1, 1)
    sheet.repeat_rows(0)
    sheet.autofilter(0, 0, held.count, len(names) - 1)
    lines = max(map(line_count, names, [(width - _INDENT) / 1.1 for width in widths]))
    sheet.set_row(0, LINE_POINTS * min(lines, _MOST_HEAD_LINES) + 3)
    for at, (name, side, width) in enumerate(zip(names, sides, widths, strict=True)):
        sheet.set_column(at, at, width)
        book.write(sheet, 0, at, name, book.format({**HEAD, **side, "quote_prefix": True}))

    formats = [book.format({**style, **side}) for style, side in zip(styles, sides, strict=True)]
    row = 0
    for rows in held.batches(_BATCH_ROWS, _BATCH_BYTES):
        for cells in zip(*(_cells(held, rows, at) for at in range(len(names))), strict=True):
            row += 1
            for at, cell in enumerate(cells):
                if cell is not None:
                    book.write(sheet, row, at, cell, formats[at])


def _look(held: HeldRows, at: int, first: Dataset | None) -> tuple[Style, float]:
    """A column's style, and the width of its widest cell."""
    kind, largest, whole = held.attributes[at].kind, held.largest[at], held.whole[at]
    if kind == "date":
        code = "yyyy-mm-dd" if whole else "yyyy-mm-dd hh:mm:ss"
        return {"num_format": code}, len(code)
    if kind != "numeric" or _are_long_ids(held, at):
        # The first rows show how wide the letters are.
        texts = set(filter(None, _cells(held, first, at))) if first else ()
        widths = (text_width(text[: _WIDEST + 1]) for text in texts)
        width = max([*widths, 0 if kind == "numeric" else largest])
        # The quote keeps a cell as text when someone edits it.
        return {"quote_prefix": True, "text_wrap": width > _WIDEST}, min(width, _WIDEST)
    if whole:
        # With no commas, since ids and years are among these.
        return {"num_format": "0"}, len(f"{-largest:.0f}")
    if largest >= _LARGEST_WHOLE or 0 < largest < 0.01:
        return {"num_format": "0.000E+00"}, 11
    places = 2 if held.in_cents[at] or largest >= 1000 else 4
    return {"num_format": "#,##0." + "0" * places}, len(f"{-largest:,.{places}f}")


def _are_long_ids(held: HeldRows, at: int) -> bool:
    return bool(held.whole[at] and held.largest[at] >= _LARGEST_WHOLE)


def _cells(held: HeldRows, rows: Dataset, at: int) -> list[Any]:
    kind = rows.attributes[at].kind
    if kind not in ("numeric", "date"):
        return rows.cells(at)
    cell = _date if kind == "date" else "{:.0f}".format if _are_long_ids(held, at) else float
    return [cell(number) if number == number else None for number in rows.column(at).tolist()]


def _date(seconds: float) -> float | str:
    day = seconds / SECONDS_PER_DAY + _DAY_OF_1970
    if _FIRST_DAY <= day < _LAST_DAY + 1:
        return day
    return date_text(seconds).removesuffix("T00:00:00")
