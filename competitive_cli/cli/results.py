"""Where a command's report or rows go, and in which format."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from competitive_cli.api.training import Result
from competitive_cli.cli.parameters import options_from
from competitive_cli.cli.progress import progress_bar
from competitive_cli.data.json_text import write_json
from competitive_cli.options.running import PageOptions
from competitive_cli.render.formats import format_of, render
from competitive_cli.support.errors import InputError
from competitive_cli.support.outputs import is_same_output, is_terminal, write_text, writing

_PICTURES = (".png", ".svg", ".pdf", ".jpg", ".jpeg")
_COMPRESSED = (".gz", ".bz2", ".xz", ".zip")
# None of these is written, so a file under such a name would not be what it says.
_UNSUPPORTED_TABLES = (".xls", ".ods", ".npy", ".tsv")
_ROW_TABLES = (".csv", ".arff", ".xlsx", ".parquet")
TABLES = (*_ROW_TABLES, *_UNSUPPORTED_TABLES)
_BINARY = ("xlsx", "parquet")


def chosen_format(values: Mapping[str, Any]) -> str:
    path = values["output"]
    format = values["format"] or format_of(path)
    if not format and path.lower().endswith(_PICTURES):
        remedy = "write .html for a page, or use --save and then complearn plot"
        raise InputError(f"a report is not a picture; {remedy}", path)
    if not format and path.lower().endswith((*TABLES, *_COMPRESSED)):
        remedy = "use one of those, or --assignments FILE for each row's answer"
        remedy = remedy if "assignments" in values else "use one of those"
        kinds = ".txt, .json, .csv, .md, .html or .xlsx"
        raise InputError(f"a report is written as {kinds}; {remedy}", path)
    format = format or "text"
    options_from(PageOptions, values).require_page(format)
    return _fit_for(path, format)


def row_format(path: str, asked: str | None = None) -> str:
    if asked:
        return _fit_for(path, asked)
    extension = os.path.splitext(path)[1].lower()
    if extension in _UNSUPPORTED_TABLES + _COMPRESSED or format_of(path) in ("markdown", "html"):
        kinds = ".csv, .json, .arff, .xlsx or .parquet"
        raise InputError(f"rows are written as {kinds}; use one of those", path)
    return extension[1:] if extension in (*_ROW_TABLES, ".json") else "csv"


def _fit_for(path: str, format: str) -> str:
    if format in _BINARY and is_terminal(path):
        raise InputError(f"a terminal cannot show {format}; name a file, as in -o result.{format}")
    return format


def rows_join_report(values: Mapping[str, Any]) -> bool:
    """Whether the rows are a sheet of the report's workbook."""
    path = values.get("assignments")
    return bool(path and chosen_format(values) == "xlsx" and is_same_output(path, values["output"]))


def write_report(result: Result, values: Mapping[str, Any]) -> None:
    format, path = chosen_format(values), values["output"]
    if format == "xlsx":
        # Imported here, since other runs would only start more slowly.
        from competitive_cli.cli.workbook import save_workbook

        save_workbook(result, path, rows_join_report(values), values.get("with_columns", False))
        return
    if format == "json":
        with writing(path) as stream:
            write_json(result.report, stream.write)
        return
    page = options_from(PageOptions, values)
    with progress_bar("Writing the report"):
        text = render(result.report, format, result.model, result.table, page.examples, page.full)
    write_text(path, text)
