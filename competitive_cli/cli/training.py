"""The commands that train: `som`, `lvq` and `classify`."""

from __future__ import annotations

from functools import partial
from typing import Any

import click

from competitive_cli.api.training import train_on_files
from competitive_cli.cli import parameters
from competitive_cli.cli.outputs import (
    check_result_paths,
    require_room_for_rows,
    row_parameters,
    write_results,
)
from competitive_cli.cli.parameters import file_option, flags, options_from
from competitive_cli.cli.progress import progress_bar
from competitive_cli.options.commands import TRAINING_OPTIONS
from competitive_cli.options.running import PageOptions, RunOptions
from competitive_cli.options.training import TrainingOptions
from competitive_cli.render.formats import FORMATS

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
_OUT_OF_FOLD = file_option(
    "--out-of-fold", help="Write each row's class and probabilities, from the fold that tested it."
)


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
        *row_parameters(),
        *[_OUT_OF_FOLD] * options.supervised,
        *flags(RunOptions),
    ]


def _run(options_type: type[TrainingOptions], **values: Any) -> None:
    options = options_from(options_type, values)
    running = options_from(RunOptions, values)
    check_result_paths(values)
    check = partial(require_room_for_rows, values)
    paths, out_of_fold = values["data"], bool(values.get("out_of_fold"))
    with train_on_files(paths, options, running, progress_bar, check, out_of_fold) as result:
        write_results(result, values)
