"""Titles, sentences and tables down a sheet, in columns and rows that have room for them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from competitive_cli.render.text import visible
from competitive_cli.render.workbook.book import HEAD, LINE_POINTS, PLAIN, RULED, Book, Style
from competitive_cli.render.workbook.grids import Cell, Grid
from competitive_cli.render.workbook.sizes import PADDING, line_count, text_width
from competitive_cli.support.limits import MAX_SHEET_COLUMNS, MAX_SHEET_ROWS

_NARROWEST, _WIDEST, _WIDEST_HEAD = 8, 44, 16
# Sentences run across this much, and a table's last column of text has at least the second.
_TEXT_WIDTH, _LAST_TEXT_WIDTH = 100, 55
_INDENT = 2
_MOST_ROW_POINTS = 409
_TITLE: Style = {"bold": True, "font_size": 14, "font_color": HEAD["bg_color"]}
_HEADING: Style = {"bold": True, "bg_color": "#f0f2f5"}
_ROWS_FOR_TEXT = 1000


class Block(NamedTuple):
    """A `Section`, with typed tables."""

    title: str
    parts: Sequence[str | Grid]


def add_page(book: Book, name: str, blocks: Sequence[Block], frozen: bool = False) -> None:
    """With `frozen`, the first table's head and first column stay in view."""
    widths = column_widths(blocks)
    if frozen:
        # Every printed page repeats the first column, with the title in it.
        widths[0] = max(widths[0], min(1.4 * text_width(blocks[0].title) + PADDING, _WIDEST))
    page = _Page(book, name, widths)
    for title, parts in blocks:
        page.sentence(title, _TITLE)
        for at, part in enumerate(parts):
            if at and Grid in (type(part), type(parts[at - 1])):
                page.row += 1
            if isinstance(part, Grid):
                if frozen and part.head:
                    page.freeze(len(part.head))
                    frozen = False
                page.table(part)
            else:
                page.sentence(part)
        page.row += 1


def column_widths(blocks: Sequence[Block]) -> list[float]:
    """The tables share their columns, and a spare one at the end makes room for text."""
    grids = [part for block in blocks for part in block.parts if isinstance(part, Grid)]
    needs = [list(_needs(grid)) for grid in grids]
    widths = [max(column) for column in zip_longest(*needs, fillvalue=0)]
    texts = [
        sum(widths[: len(need)]) + _LAST_TEXT_WIDTH
        for grid, need in zip(grids, needs, strict=True)
        if _ends_in_text(grid)
    ]
    spare = max([_TEXT_WIDTH, *texts]) - sum(widths)
    return [*widths, *[spare] * (spare > 0)][:MAX_SHEET_COLUMNS]


def _ends_in_text(grid: Grid) -> bool:
    return len(grid.alignments) > 1 and grid.alignments[-1] == "left"


def _needs(grid: Grid) -> Iterator[float]:
    """A last column of text has no width of its own: it runs on to the edge of the page."""
    rows = [row for row in grid.rows if len(row) > 1]
    for at in range(len(grid.alignments) - _ends_in_text(grid)):
        head = [row[at] for row in grid.head]
        # A head wraps sooner than the cells do, but between its words.
        widths = [min(1.1 * text_width(text), _WIDEST_HEAD) for text in head]
        widths += [1.1 * text_width(word) for text in head for word in text.split()]
        widths += [_width(row[at]) for row in rows]
        indent = _INDENT if at and grid.alignments[at] == "left" else 0
        yield min(max([_NARROWEST, *widths]), _WIDEST) + indent + PADDING


def _width(cell: Cell) -> float:
    return text_width(cell.shown) + _INDENT * cell.style.get("indent", 0)


class _Page:
    def __init__(self, book: Book, name: str, widths: list[float]) -> None:
        self._book, self._widths, self.row = book, widths, 0
        self._sheet = book.add_sheet(name, sum(widths))
        self._sheet.hide_gridlines(2)
        for at, width in enumerate(widths):
            self._sheet.set_column(at, at, width)
        # The columns that a sentence runs across: on a wide sheet, only those in view.
        self._across = next(
            (at for at in range(len(widths)) if sum(widths[:at]) > 1.3 * _TEXT_WIDTH), len(widths)
        )

    def freeze(self, rows: int) -> None:
        self._sheet.freeze_panes(self.row + rows, 1)
        self._sheet.repeat_rows(self.row, self.row + rows - 1)

    def sentence(self, text: str, style: Style = PLAIN) -> None:
        self._line([Cell(visible(text))], [style], self._across)

    def table(self, grid: Grid) -> None:
        end = len(self._widths) if _ends_in_text(grid) else len(grid.alignments)
        sides: list[Style] = [{"align": alignment} for alignment in grid.alignments]
        for at in range(1, len(sides)):
            # Text would otherwise touch the number before it.
            if grid.alignments[at] == "left":
                sides[at] = {**sides[at], "indent": 1}
        for names in grid.head:
            self._line(list(map(Cell, names)), [{**HEAD, **side} for side in sides], end)
        styles = [{**RULED, **side} for side in sides]
        room = MAX_SHEET_ROWS - _ROWS_FOR_TEXT - self.row
        for cells in grid.rows[:room]:
            self._line(cells, styles if len(cells) > 1 else [_HEADING], end)
        if len(grid.rows) > room or end > MAX_SHEET_COLUMNS:
            self.sentence("The sheet has no room for the rest; --format csv has it all.")

    def _line(self, cells: Sequence[Cell], styles: Sequence[Style], end: int) -> None:
        """A row whose last cell runs on to the column before `end`."""
        cells, end, points = cells[: len(self._widths)], min(end, len(self._widths)), 0.0
        for at, (cell, style) in enumerate(zip(cells, styles, strict=False)):
            stop = end if at == len(cells) - 1 else at + 1
            style = {**style, **cell.style}
            if cell.number is None:
                style |= {"text_wrap": True, "quote_prefix": True}
                scale = style.get("font_size", 11) / 11
                room = sum(self._widths[at:stop]) - _INDENT * style.get("indent", 0)
                lines = line_count(cell.shown, room / scale / (1.1 if "bold" in style else 1))
                points = max(points, lines * scale * LINE_POINTS)
            format = self._book.format(style)
            if stop > at + 1:
                self._sheet.merge_range(self.row, at, self.row, stop - 1, "", format)
            value = cell.shown if cell.number is None else cell.number
            self._book.write(self._sheet, self.row, at, value, format)
        # Excel does not fit a row to its merged cells.
        self._sheet.set_row(self.row, min(max(points, LINE_POINTS) + 2, _MOST_ROW_POINTS))
        self.row += 1
