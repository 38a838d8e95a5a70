"""The manager's table in full, with its figures unrounded."""

from __future__ import annotations

from competitive_cli.analysis.report import Report
from competitive_cli.render.layouts import segments
from competitive_cli.render.layouts.segments import Line
from competitive_cli.render.text import visible
from competitive_cli.render.workbook.book import Style
from competitive_cli.render.workbook.grids import Cell, Grid, text_cell
from competitive_cli.render.workbook.pages import Block

_MOST_LABELS = 50
_MOST_PLACES = 7
# The arrows say the same as the colours, for a page that is printed in grey.
_MARKS: dict[int, tuple[str, Style]] = {
    1: ('"↑ "', {"bg_color": "#fbd9a5"}),
    -1: ('"↓ "', {"bg_color": "#cde3f6"}),
    0: ("", {}),
}


def profile_block(report: Report) -> Block:
    rows = list(map(_row, segments.size_lines(report)))
    notes = ["The report was made with --no-stats, so there are no other figures."]
    if "overall" in report:
        profiled = segments.profile_lines(report)
        features = segments.feature_lines(report, _MOST_LABELS)
        for heading, lines in ("Profile", profiled), ("Trained on", features):
            rows += [[Cell(heading)], *(_row(line, "  ") for line in lines)] if lines else []
        notes = [segments.legend(report)] if profiled or features else []
    head = ["Cluster", "All", *map(visible, segments.titles(report))]
    grid = Grid([head], rows, ["left", *["right"] * (len(head) - 1)])
    return Block("Clusters side by side", [grid, *notes])


def shares_block(report: Report, key: str) -> Block:
    """A row for each file or season and each cluster, as a statistical test takes them."""

    def cell(value: float | None, code: str = "General") -> Cell:
        return Cell("") if value is None else Cell(f"{value:g}", value, {"num_format": code})

    rows = [
        [text_cell(group[key]), cell(at), cell(count), cell(group["total"]), cell(share, "0.00%")]
        for group in report[f"by_{key}"]
        for at, (count, share) in enumerate(zip(group["counts"], group["shares"], strict=True))
    ]
    grid = Grid([[key, "cluster", "count", "total", "share"]], rows, ["left", *["right"] * 4])
    return Block(f"Clusters by {key}", [grid])


def _row(line: Line, indent: str = "") -> list[Cell]:
    places = line.decimals
    if line.style == "share":
        code, spec = "0.0%", ".1%"
    elif places > _MOST_PLACES or any(abs(value or 0) >= 1e15 for value in line.values):
        code, spec = "0.000E+00", ".3e"
    else:
        code, spec = "#,##0" + f".{'0' * places}" * bool(places), f",.{places}f"

    def cell(value: float | None, mark: int) -> Cell:
        if value is None:
            return Cell("")
        arrow, shade = _MARKS[mark]
        # Left to itself, Excel would put a minus sign before the arrow.
        marked = f"{arrow}{code};{arrow}-{code}" if mark else code
        return Cell(arrow.strip('"') + format(value, spec), value, {"num_format": marked, **shade})

    return [text_cell(indent + line.title), *map(cell, line.values, line.marks)]
