"""Where a command's report goes, and in which format."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from competitive_cli.analysis.report import Report
from competitive_cli.cli.parameters import options_from
from competitive_cli.cli.progress import progress_bar
from competitive_cli.data.table import Table
from competitive_cli.model.trained import Model
from competitive_cli.options.running import PageOptions
from competitive_cli.render.formats import format_of, render
from competitive_cli.support.errors import InputError
from competitive_cli.support.outputs import write_text

_PICTURES = (".png", ".svg", ".pdf", ".jpg", ".jpeg")
# None of these is written, so a file under such a name would not be what it says.
UNWRITTEN_TABLES = (".xlsx", ".xls", ".ods", ".parquet", ".npy", ".tsv")
PACKED = (".gz", ".bz2", ".xz", ".zip")


def chosen_format(values: Mapping[str, Any]) -> str:
    path = values["output"]
    if not values["form"] and path.lower().endswith(_PICTURES):
        remedy = "write .html for a page, or use --save and then complearn plot"
        raise InputError(f"a report is not a picture; {remedy}", path)
    if not values["form"] and path.lower().endswith((*UNWRITTEN_TABLES, *PACKED, ".arff")):
        remedy = "use one of those, or --assignments FILE.csv for each row's answer"
        remedy = remedy if "assignments" in values else "use one of those"
        raise InputError(f"a report is written as .txt, .json, .csv, .md or .html; {remedy}", path)
    form = values["form"] or format_of(path) or "text"
    options_from(PageOptions, values).require_page(form)
    return form


def write_report(
    report: Report,
    values: Mapping[str, Any],
    model: Model | None = None,
    table: Table | None = None,
) -> None:
    """Given the model and its table, which must still be open, a page has a map to explore."""
    examples = options_from(PageOptions, values).examples
    with progress_bar("Writing the report"):
        text = render(report, chosen_format(values), model, table, examples)
    write_text(values["output"], text)
