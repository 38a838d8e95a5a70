"""What `som`, `lvq` and `classify` have in common."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import click

from competitive_cli.backends import open_table
from competitive_cli.cli.parameters import data_argument, flags, options_from, output_parameters
from competitive_cli.cli.progress import progress_bar
from competitive_cli.cli.results import write_report
from competitive_cli.jobs import train_and_report
from competitive_cli.options.running import RunOptions
from competitive_cli.options.training import TrainingOptions
from competitive_cli.outputs import check_outputs
from competitive_cli.render.formats import FORMATS


def training_parameters(options: type[TrainingOptions]) -> list[click.Parameter]:
    return [data_argument(), *flags(options), *output_parameters(FORMATS), *flags(RunOptions)]


def run_training(kind: type[TrainingOptions], values: Mapping[str, Any]) -> None:
    options, running = options_from(kind, values), options_from(RunOptions, values)
    check_outputs([values["output"]], values["data"])
    with open_table(values["data"], options, running) as table:
        with progress_bar("Training") as progress:
            model, report = train_and_report(table, options, progress)
        write_report(report, values, model, table)
