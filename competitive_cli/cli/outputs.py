"""The files that a command with a model writes: its report, the model and each row's answer."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import click

from competitive_cli.api.training import Result
from competitive_cli.cli import parameters
from competitive_cli.cli.parameters import file_option
from competitive_cli.cli.results import (
    TABLES,
    chosen_format,
    row_format,
    rows_join_report,
    write_report,
)
from competitive_cli.data.table import Table
from competitive_cli.support.errors import InputError
from competitive_cli.support.limits import require_row_room
from competitive_cli.support.outputs import check_outputs

# The columns that a row's number and answers can take.
_MOST_ANSWERS = 10


def row_parameters() -> list[click.Parameter]:
    return [
        file_option(
            "--assignments",
            help="Write each row's answer here: .csv, .json, .arff, .parquet or .xlsx, which may "
            "be the workbook of --output.",
        ),
        parameters.with_columns_option(),
    ]


def check_result_paths(values: Mapping[str, Any]) -> None:
    chosen_format(values)
    outputs = [values["output"], values.get("save"), _rows_file(values), values.get("out_of_fold")]
    if outputs.count("-") > 1:
        raise InputError("only one result can go to standard output; send the report to -o FILE")
    inputs = [*values["data"], *map(values.get, ("test", "start", "model"))]
    check_outputs(outputs, filter(None, inputs))
    if (values.get("save") or "").lower().endswith(TABLES):
        message = "--save writes the model, as JSON; --assignments writes each row's answer"
        raise InputError(message, values.get("save"))
    for path in filter(None, outputs[2:]):
        row_format(path)
    if values["with_columns"] and not values["assignments"]:
        raise InputError("--with-columns is for the rows that --assignments writes")


def require_room_for_rows(values: Mapping[str, Any], table: Table) -> None:
    """Refuse before training what --assignments would refuse after it."""
    if path := values["assignments"]:
        format = "xlsx" if rows_join_report(values) else row_format(path)
        columns = _MOST_ANSWERS + len(table.attributes) * values["with_columns"]
        sparse = table.schema.sparse and values["with_columns"]
        require_row_room(format, len(table), columns, sparse, path)
    if path := values.get("out_of_fold"):
        rows = len(table) * int(values["repeats"] or 1)
        require_row_room(row_format(path), rows, _MOST_ANSWERS, False, path)


def _rows_file(values: Mapping[str, Any]) -> str | None:
    """The file of --assignments, unless that is the report's."""
    return None if rows_join_report(values) else values["assignments"]


def write_results(result: Result, values: Mapping[str, Any]) -> None:
    """The model, each row's answer and the report, as the command line's `values` ask."""
    if result.model and (values.get("save") or _rows_file(values) or values.get("out_of_fold")):
        # Imported here, since most runs save nothing and would only start more slowly.
        from competitive_cli.cli.saving import save_results

        rows_file = {"assignments": _rows_file(values)}
        save_results(result.model, result.table, result.out_of_fold, {**values, **rows_file})
    write_report(result, values)
