"""A report's sections cut to what a page can hold, and its headline figures."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markupsafe import escape

from competitive_cli.analysis.report import Report
from competitive_cli.render.sections import ReportTable, Section, Verbatim, percent
from competitive_cli.render.text import shortened

_MOST_COLUMNS = 101
_MOST_GRID_BYTES = 250_000
_MOST_CELL_LETTERS = 300
_MOST_LINE_LETTERS = 5000
_CELL_MARKUP_BYTES = 6
# A section with more cells than this starts folded.
_MOST_OPEN_CELLS = 1500


class PageGrid(NamedTuple):
    grid: ReportTable
    width: int
    note: str  # says what was cut


class PageSection(NamedTuple):
    title: str
    parts: Sequence[str | PageGrid]
    folded: bool


def page_section(section: Section) -> PageSection:
    parts = [
        _page_grid(part) if isinstance(part, ReportTable) else _line(part) for part in section.parts
    ]
    cells = sum(len(part.grid.rows) * part.width for part in parts if isinstance(part, PageGrid))
    return PageSection(
        shortened(section.title, _MOST_CELL_LETTERS), parts, cells > _MOST_OPEN_CELLS
    )


def headlines(report: Report) -> Iterator[tuple[str, str]]:
    """The few figures that a reader looks for first, with their names."""
    if data := report.get("data"):
        used = sum(attribute["role"] == "feature" for attribute in data["attributes"])
        yield "Rows", f"{data['rows']:,}"
        yield "Attributes used", f"{used:,}"
    for key in ("clusters", "prototypes", "runs"):
        if key in report:
            yield key.capitalize(), f"{len(report[key]):,}"
    shares = (
        ("quality", "topographic_error", "Topographic error"),
        ("classes", "purity", "Class purity"),
        ("evaluation", "accuracy", "Accuracy"),
        ("evaluation", "balanced_accuracy", "Balanced accuracy"),
        ("evaluation", "baseline", "Majority baseline"),
    )
    if (error := report.get("quality", {}).get("quantization_error")) is not None:
        yield "Quantization error", f"{error:.4g}"
    for group, key, name in shares:
        if (share := (report.get(group) or {}).get(key)) is not None:
            yield name, percent(share)


def _line(text: str) -> str:
    return text if isinstance(text, Verbatim) else shortened(text, _MOST_LINE_LETTERS)


def _page_grid(grid: ReportTable) -> PageGrid:
    def cut(row: Sequence[str]) -> list[str]:
        return [shortened(cell, _MOST_CELL_LETTERS) for cell in row[:_MOST_COLUMNS]]

    rows, room = [], _MOST_GRID_BYTES
    for row in map(cut, grid.rows):
        room -= len(escape("".join(row)).encode("utf-8", "replace")) + _CELL_MARKUP_BYTES * len(row)
        if room < 0:
            break
        rows.append(row)
    width = max(map(len, (*grid.head, *grid.rows)), default=1)
    shown = [
        f"{kept:,} of {whole:,} {what}"
        for kept, whole, what in (
            (len(rows), len(grid.rows), "lines"),
            (_MOST_COLUMNS - 1, width - 1, "columns"),
        )
        if kept < whole
    ]
    note = f"The first {' and '.join(shown)}; the text report has them all." if shown else ""
    kept = grid._replace(head=list(map(cut, grid.head)), rows=rows)
    return PageGrid(kept, min(width, _MOST_COLUMNS), note)
