from collections.abc import Sequence
from typing import Any

import click

from competitive_cli.analysis.assignments import Assigner
from competitive_cli.cli import parameters
from competitive_cli.cli.rows import assigned_blocks, row_format, write_assignments
from competitive_cli.cli.scoring import (
    expected_kinds,
    reading_options,
    saved_model,
    scoring_parameters,
    table_for,
)
from competitive_cli.cli.streaming import stream_answers
from competitive_cli.data.columns import find_column
from competitive_cli.data.dataset import Attribute
from competitive_cli.options.running import RunOptions
from competitive_cli.render.rows import ROW_FORMATS
from competitive_cli.support.outputs import tell


@parameters.command(
    "Give each row its cluster or class, by a saved model.",
    *scoring_parameters(
        *parameters.output_parameters(ROW_FORMATS),
        parameters.with_columns_option(),
        click.Option(
            ["--id"],
            multiple=True,
            metavar="COLUMN",
            help="A column to write beside the model's own id columns. Repeatable.",
        ),
    ),
)
def command(**values: Any) -> None:
    """\b
    Examples:
      complearn predict model.json new-rows.csv
      complearn predict model.json customers.xlsx --with-columns -o segments.csv
      zcat events.csv.gz | complearn predict model.json - --format json

    Write one row for each row of DATA, in order: its number and id, and then its cluster, distance
    and outlier flag, or its class and confidence. MODEL is a file that --save wrote. Columns and
    labels are matched by name, so DATA may have another format, order or extra columns.
    """
    form = values["form"] or row_format(values["output"])
    paths, running = values["data"], parameters.options_from(RunOptions, values)
    if not running.scheduler:
        running.refuse(
            ["memory"], "has no effect: predict holds only a few chunks of rows; drop it"
        )
    model = saved_model(values).model

    def assigner_for(attributes: Sequence[Attribute]) -> Assigner:
        model.encoding.columns_in(attributes, paths[0])
        names = [attribute.name for attribute in attributes]
        ids = [names[find_column(names, column, "--id", paths[0])] for column in values["id"]]
        return Assigner(model, [*model.roles.named("id"), *ids], values["with_columns"])

    if running.scheduler:
        with table_for(model, paths, values) as table:
            blocks = assigned_blocks(assigner_for(table.attributes), table)
            write_assignments(blocks, values["output"], form)
        return
    options, kinds = reading_options(model, values), expected_kinds(model)
    tell(stream_answers(paths, options, running, kinds, assigner_for, values["output"], form))
