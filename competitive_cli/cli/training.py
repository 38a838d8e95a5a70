"""What `som`, `lvq` and `classify` have in common."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import click

from competitive_cli.api.training import Result, train_on_files
from competitive_cli.cli.parameters import (
    data_argument,
    file_option,
    flags,
    options_from,
    output_parameters,
    with_columns_option,
)
from competitive_cli.cli.progress import progress_bar
from competitive_cli.cli.results import UNWRITTEN_TABLES, chosen_format, row_format, write_report
from competitive_cli.options.running import PageOptions, RunOptions
from competitive_cli.options.training import TrainingOptions
from competitive_cli.render.formats import FORMATS
from competitive_cli.support.errors import InputError
from competitive_cli.support.outputs import check_outputs


def training_parameters(options: type[TrainingOptions]) -> list[click.Parameter]:
    return [
        data_argument(),
        *flags(options),
        *output_parameters(FORMATS),
        *flags(PageOptions),
        file_option("--save", help="Write the model here, for predict, report and plot."),
        file_option("--assignments", help="Write each row's answer here: .csv, .json or .arff."),
        with_columns_option(),
        *flags(RunOptions),
    ]


def run_training(kind: type[TrainingOptions], values: Mapping[str, Any]) -> None:
    options, running = options_from(kind, values), options_from(RunOptions, values)
    check_training_outputs(values)
    with train_on_files(values["data"], options, running, progress_bar) as result:
        write_results(result, values)


def check_training_outputs(values: Mapping[str, Any]) -> None:
    chosen_format(values)
    outputs = [values["output"], values["save"], values["assignments"]]
    if outputs.count("-") > 1:
        raise InputError("only one result can go to standard output; send the report to -o FILE")
    check_outputs(outputs, [*values["data"], *filter(None, [values.get("test")])])
    if (values["save"] or "").lower().endswith((*UNWRITTEN_TABLES, ".csv", ".arff")):
        message = "--save writes the model, as JSON; --assignments writes each row's answer"
        raise InputError(message, values["save"])
    if values["assignments"]:
        row_format(values["assignments"])
    elif values["with_columns"]:
        raise InputError("--with-columns is for the rows that --assignments writes")


def write_results(result: Result, values: Mapping[str, Any]) -> None:
    if result.model and (values["save"] or values["assignments"]):
        # Imported here, since most runs keep nothing and would only start more slowly.
        from competitive_cli.cli.keeping import keep

        keep(result.model, result.table, values)
    write_report(result, values)
