from typing import Any

import click

from competitive_cli.cli import parameters
from competitive_cli.model.files import load_model
from competitive_cli.render.codebook import CODEBOOK_FORMATS, write_codebook
from competitive_cli.support.outputs import check_outputs


@parameters.command(
    "Write a saved model's codebook, in the data's units.",
    click.Argument(["model"], type=parameters.PATH),
    *parameters.output_parameters(CODEBOOK_FORMATS),
)
def command(**values: Any) -> None:
    """\b
    Examples:
      complearn export map.json -o codebook.csv
      complearn export map.json -o codebook.npy
      complearn export map.json -o map.cod

    Write a row for each unit of MODEL, in the order of their numbers, as CSV, a NumPy array or a
    SOM_PAK file. A label's column holds its share. --start reads all three.
    """
    check_outputs([values["output"]], [values["model"]])
    write_codebook(load_model(values["model"]).model, values["output"], values["format"])
