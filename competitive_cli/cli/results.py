"""Where a command's report or rows go, and in which format."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from competitive_cli.api.training import Result
from competitive_cli.cli.parameters import options_from
from competitive_cli.cli.progress import progress_bar
from competitive_cli.options.running import PageOptions
from competitive_cli.render.formats import format_of, render
from competitive_cli.support.errors import InputError
from competitive_cli.support.outputs import write_text

_PICTURES = (".png", ".svg", ".pdf", ".jpg", ".jpeg")
# None of these is written, so a file under such a name would not be what it says.
UNSUPPORTED_TABLES = (".xlsx", ".xls", ".ods", ".parquet", ".npy", ".tsv")
_COMPRESSED = (".gz", ".bz2", ".xz", ".zip")


def chosen_format(values: Mapping[str, Any]) -> str:
    path = values["output"]
    if not values["format"] and path.lower().endswith(_PICTURES):
        remedy = "write .html for a page, or use --save and then complearn plot"
        raise InputError(f"a report is not a picture; {remedy}", path)
    if not values["format"] and path.lower().endswith((*UNSUPPORTED_TABLES, *_COMPRESSED, ".arff")):
        remedy = "use one of those, or --assignments FILE.csv for each row's answer"
        remedy = remedy if "assignments" in values else "use one of those"
        raise InputError(f"a report is written as .txt, .json, .csv, .md or .html; {remedy}", path)
    format = values["format"] or format_of(path) or "text"
    options_from(PageOptions, values).require_page(format)
    return format


def row_format(path: str) -> str:
    extension = os.path.splitext(path)[1].lower()
    if extension in UNSUPPORTED_TABLES + _COMPRESSED or format_of(path) in ("markdown", "html"):
        raise InputError("rows are written as .csv, .json or .arff; use one of those", path)
    return extension[1:] if extension in (".json", ".arff") else "csv"


def write_report(result: Result, values: Mapping[str, Any]) -> None:
    examples = options_from(PageOptions, values).examples
    with progress_bar("Writing the report"):
        text = render(result.report, chosen_format(values), result.model, result.table, examples)
    write_text(values["output"], text)
