from typing import Any

import click

from competitive_cli.analysis.assignments import Assignments
from competitive_cli.analysis.drift import drift_of
from competitive_cli.api.drift import require_row_summary
from competitive_cli.api.predicting import decision_for, predict_files
from competitive_cli.cli import parameters
from competitive_cli.cli.drift import fail_on_drift_option, warn_of_drift
from competitive_cli.cli.progress import progress_bar
from competitive_cli.cli.restartable import restartable_output
from competitive_cli.cli.results import row_format
from competitive_cli.model.files import load_model
from competitive_cli.options.predicting import DecisionOptions
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.options.running import RunOptions
from competitive_cli.render.rows import ROW_FORMATS, write_rows
from competitive_cli.support.errors import InputError
from competitive_cli.support.outputs import is_stream, print_notes


@parameters.command(
    "Give each row its cluster or class, by a saved model.",
    *parameters.model_parameters(
        parameters.files_argument(),
        *parameters.output_parameters(ROW_FORMATS),
        parameters.with_columns_option(),
        click.Option(
            ["--id"],
            multiple=True,
            metavar="COLUMNS",
            help="Columns to write beside the model's own id columns. Repeatable.",
        ),
        *parameters.flags(DecisionOptions),
        fail_on_drift_option(),
    ),
)
def command(**values: Any) -> int:
    """\b
    Examples:
      complearn predict model.json new-rows.csv
      complearn predict model.json customers.xlsx --with-columns -o segments.csv
      complearn predict loans.json applicants.csv --probabilities --threshold bad=0.1
      zcat events.csv.gz | complearn predict model.json - --format json

    Write one row for each row of DATA, in order: its number and id, and then its cluster, distance
    and outlier flag, or its class and confidence. MODEL is a file that --save wrote. Columns and
    labels are matched by name, so DATA may have another format, order or extra columns. Standard
    error says if the rows have drifted from those of training.
    """
    format = row_format(values["output"], values["format"])
    paths, running = values["data"], parameters.options_from(RunOptions, values)
    if not running.scheduler:
        running.refuse(
            ["memory"], "has no effect: predict holds only a few chunks of rows; drop it"
        )
    parameters.check_model_paths(values)
    model = load_model(values["model"]).model
    decision = decision_for(model, parameters.options_from(DecisionOptions, values))
    if values["fail_on_drift"]:
        require_row_summary(model, values["model"])
    options = parameters.options_from(ColumnOptions, values)
    hold_back = not running.scheduler and not any(map(is_stream, paths))

    written = Assignments([])
    with restartable_output(values["output"], hold_back) as attempt:

        def write(assignments: Assignments) -> None:
            # A reader that stops early ends this block, and is still to be told of drift.
            nonlocal written
            written = assignments
            with attempt() as stream:
                write_rows(assignments, format, stream)

        with_columns = values["with_columns"]
        predict_files(model, paths, options, with_columns, running, write, progress_bar, decision)
        print_notes(written.notes())
    drift = drift_of(model, written.tally) if written.tally else None
    if values["fail_on_drift"] and written.tally and not written.tally.end:
        raise InputError("--fail-on-drift: there are no rows to compare with training's", paths[0])
    return warn_of_drift(model, drift, values["fail_on_drift"])
