"""A report as a workbook: which sheets it has, and what goes on each."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from typing import IO

from competitive_cli.analysis.report import Report
from competitive_cli.data.dataset import Dataset
from competitive_cli.data.table import Table
from competitive_cli.model.base import Model
from competitive_cli.render.formats import sections_of
from competitive_cli.render.held_rows import holding
from competitive_cli.render.sections import ReportTable, Section
from competitive_cli.render.workbook.book import writing_book
from competitive_cli.render.workbook.grids import grid_of
from competitive_cli.render.workbook.pages import Block, add_page, column_widths
from competitive_cli.render.workbook.picture import add_picture
from competitive_cli.render.workbook.profile import profile_block, shares_block
from competitive_cli.render.workbook.rows import add_rows

# The profile and the picture stand in for these, if the report has statistics.
_REPLACED = ("Clusters side by side", "Attributes by cluster", "Map")
_TIDIED = ("Clusters by file", "Clusters by season")
# A wider section would stretch the summary, so it has a sheet to itself.
_WIDEST_IN_SUMMARY = 170


def write_workbook(
    stream: IO[bytes],
    report: Report,
    model: Model | None = None,
    table: Table | None = None,
    rows: Iterable[Dataset] | None = None,
) -> None:
    """A clustering's `model` and `table` give it a picture, and `rows` fill the last sheet."""
    summary: list[Block] = []
    apart: list[Block] = []
    for title, parts in _findings_first(report, sections_of(report, "xlsx")):
        if not ("overall" in report and title in _REPLACED) and title not in _TIDIED:
            typed = [grid_of(part) if isinstance(part, ReportTable) else part for part in parts]
            block = Block(title, typed)
            (summary if sum(column_widths([block])) <= _WIDEST_IN_SUMMARY else apart).append(block)

    with (
        nullcontext() if rows is None else holding(rows, "xlsx") as held,
        writing_book(stream) as book,
    ):
        add_page(book, "Summary", summary)
        if "clusters" in report:
            add_page(book, "Profile", [profile_block(report)], frozen=True)
            if model and table is not None:
                add_picture(book, model, table)
        for key in "file", "season":
            if f"by_{key}" in report:
                add_page(book, f"By {key}", [shares_block(report, key)], frozen=True)
        for block in apart:
            add_page(book, block.title.partition(":")[0], [block], frozen=True)
        if held:
            add_rows(book, held)


def _findings_first(report: Report, sections: Sequence[Section]) -> Sequence[Section]:
    """Whoever is sent a clustering wants the clusters; how they were found comes last."""
    if "clusters" not in report:
        return sections
    (title, parts), *rest = sections
    kept = [part for part in parts if str(part).startswith(("Data:", "Drift:"))]
    method = [part for part in parts if part not in kept]
    return [Section(title, kept), *rest, Section("Method", method)]
