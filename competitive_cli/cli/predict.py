from typing import Any

import click

from competitive_cli.analysis.assignments import Assigner
from competitive_cli.cli import parameters
from competitive_cli.cli.rows import assigned_blocks, row_format, write_assignments
from competitive_cli.cli.scoring import saved_model, scoring_parameters, table_for
from competitive_cli.data.columns import find_column
from competitive_cli.render.rows import ROW_FORMATS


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
    model = saved_model(values).model
    with table_for(model, values["data"], values) as table:
        names = [attribute.name for attribute in table.attributes]
        ids = [names[find_column(names, column, "--id", table.name)] for column in values["id"]]
        assigner = Assigner(model, [*model.roles.named("id"), *ids], values["with_columns"])
        write_assignments(assigned_blocks(assigner, table), values["output"], form)
