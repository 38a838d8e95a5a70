"""A report in each output format."""

from __future__ import annotations

import csv
import io
import os
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

from competitive_cli.analysis.report import Report
from competitive_cli.data.json_text import as_json
from competitive_cli.data.table import Table
from competitive_cli.model.base import Model
from competitive_cli.render.layouts.drift import with_drift
from competitive_cli.render.markdown import as_markdown
from competitive_cli.render.sections import Section
from competitive_cli.render.text import MOST_LINES, as_text, escape_formula

FORMATS = ("text", "json", "csv", "markdown", "html", "xlsx")
_BY_EXTENSION = {".json": "json", ".csv": "csv", ".md": "markdown", ".markdown": "markdown"}
_BY_EXTENSION |= {".html": "html", ".htm": "html", ".txt": "text", ".xlsx": "xlsx"}

# Each command's module in layouts/. Like the command itself, it is loaded only when it is used.
_LAYOUTS = {
    "som": "clustering",
    "lvq": "clustering",
    "classify": "classifying",
    "sweep": "sweeping",
    "inspect": "inspecting",
}


def format_of(path: str) -> str | None:
    return _BY_EXTENSION.get(os.path.splitext(path)[1].lower())


def layout_of(report: Report) -> ModuleType:
    return import_module(f"{__package__}.layouts.{_LAYOUTS[report['command']]}")


def sections_of(report: Report, format: str) -> list[Section]:
    return with_drift(report, layout_of(report).sections(report), keep_title=format != "text")


def render(
    report: Report,
    format: str,
    model: Model | None = None,
    table: Table | None = None,
    examples: int = 0,
    full: bool = False,
) -> str:
    """`model` and the `table` that was reported on give the HTML page its map, and
    `examples` is how many of the rows it holds for each unit."""
    if format == "json":
        return as_json(report)
    if format == "csv":
        return _as_csv(layout_of(report).records(report))
    sections = sections_of(report, format)
    if format == "html":
        from competitive_cli.render.page import as_html

        return as_html(report, sections, model, table, examples)
    if format == "markdown":
        return as_markdown(sections)
    # The tables of `sweep` and `inspect` are all that was asked for.
    whole = full or report["command"] in ("sweep", "inspect")
    return as_text(sections) if whole else as_text(sections, MOST_LINES)


def _as_csv(records: list[list[Any]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    # A wide table's names come once for each cluster.
    escaped = cache(escape_formula)
    for record in records:
        writer.writerow([escaped(cell) if isinstance(cell, str) else cell for cell in record])
    return text.getvalue()
