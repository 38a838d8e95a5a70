"""The commands that train: `som`, `lvq` and `classify`."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

import click

from competitive_cli.api.training import Result, train_on_files
from competitive_cli.cli import parameters
from competitive_cli.cli.parameters import file_option, flags, options_from
from competitive_cli.cli.progress import progress_bar
from competitive_cli.cli.results import (
    TABLES,
    chosen_format,
    row_format,
    rows_join_report,
    write_report,
)
from competitive_cli.data.table import Table
from competitive_cli.options.commands import TRAINING_OPTIONS
from competitive_cli.options.running import PageOptions, RunOptions
from competitive_cli.options.training import TrainingOptions
from competitive_cli.render.formats import FORMATS
from competitive_cli.support.errors import InputError
from competitive_cli.support.limits import require_row_room
from competitive_cli.support.outputs import check_outputs

# The columns that a row's number and answers can take.
_MOST_ANSWERS = 10
_SUMMARIES = {
    "som": "Train a self-organising map and report its clusters.",
    "lvq": "Cluster with winner-only competitive learning.",
    "classify": "Train and evaluate a supervised LVQ classifier.",
}
_HELP = {
    "som": """\b
    Examples:
      complearn som --width 2 --height 2 iris.arff
      complearn som --size auto --clusters auto customers.xlsx -o report.html
      complearn som --width 20 --height 20 --topology hexagonal cells.parquet --save map.json

    Train a self-organising map on DATA: a file, a folder or several files with the same columns,
    or - for standard input. Each unit of the map is a cluster, unless --clusters merges them.
    """,
    "lvq": """\b
    Examples:
      complearn lvq --clusters 3 iris.arff
      complearn lvq --clusters auto customers.csv --assignments segments.csv
      complearn lvq --clusters 8 --text body tickets.csv

    Cluster DATA with a network in which only the winner learns (WEKA's "LVQ" clusterer). DATA is
    a file, a folder or several files with the same columns, or - for standard input. To learn a
    class, see `complearn classify`.
    """,
    "classify": """\b
    Examples:
      complearn classify iris.arff
      complearn classify mail.csv --text subject --class folder --compare --save mail.json
      complearn classify train.arff --test test.arff --algorithm lvq1 --prototypes 3

    Learn prototypes for the classes of DATA: a file, a folder or several files with the same
    columns, or - for standard input. The classifier is judged by cross-validation, a holdout or a
    test file; the one that is shown and saved is trained on all of DATA.
    """,
}


def command_named(name: str) -> click.Command:
    options_type = TRAINING_OPTIONS[name]
    return parameters.Command(
        name,
        params=training_parameters(options_type),
        callback=partial(_run, options_type),
        help=_HELP[name],
        short_help=_SUMMARIES[name],
    )


def training_parameters(options: type[TrainingOptions]) -> list[click.Parameter]:
    return [
        parameters.files_argument(),
        *flags(options),
        *parameters.output_parameters(FORMATS),
        *flags(PageOptions),
        file_option("--save", help="Write the model here, for predict, report and plot."),
        file_option(
            "--assignments",
            help="Write each row's answer here: .csv, .json, .arff, .parquet or .xlsx, which may "
            "be the workbook of --output.",
        ),
        parameters.with_columns_option(),
        *flags(RunOptions),
    ]


def _run(options_type: type[TrainingOptions], **values: Any) -> None:
    options = options_from(options_type, values)
    running = options_from(RunOptions, values)
    check_training_outputs(values)
    check = partial(require_room_for_rows, values)
    with train_on_files(values["data"], options, running, progress_bar, check) as result:
        write_results(result, values)


def check_training_outputs(values: Mapping[str, Any]) -> None:
    chosen_format(values)
    outputs = [values["output"], values["save"], _rows_file(values)]
    if outputs.count("-") > 1:
        raise InputError("only one result can go to standard output; send the report to -o FILE")
    inputs = [*values["data"], values.get("test"), values.get("start")]
    check_outputs(outputs, filter(None, inputs))
    if (values["save"] or "").lower().endswith(TABLES):
        message = "--save writes the model, as JSON; --assignments writes each row's answer"
        raise InputError(message, values["save"])
    if path := _rows_file(values):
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


def _rows_file(values: Mapping[str, Any]) -> str | None:
    """The file of --assignments, unless that is the report's."""
    return None if rows_join_report(values) else values["assignments"]


def write_results(result: Result, values: Mapping[str, Any]) -> None:
    """The model, each row's answer and the report, as the command line's `values` ask."""
    if result.model and (values["save"] or _rows_file(values)):
        # Imported here, since most runs save nothing and would only start more slowly.
        from competitive_cli.cli.saving import save_results

        save_results(result.model, result.table, {**values, "assignments": _rows_file(values)})
    write_report(result, values)
