from typing import Any

from competitive_cli.cli import parameters
from competitive_cli.cli.training import run_training, training_parameters
from competitive_cli.options.clustering import SomOptions


@parameters.command(
    "Train a self-organising map and report its clusters.", *training_parameters(SomOptions)
)
def command(**values: Any) -> None:
    """\b
    Examples:
      complearn som --width 2 --height 2 iris.arff
      complearn som --size auto --clusters auto customers.xlsx -o report.html
      complearn som --width 20 --height 20 --topology hexagonal cells.parquet --save map.json

    Train a self-organising map on DATA: a file, several files with the same columns, or - for
    standard input. Each unit of the map is a cluster, unless --clusters merges them.
    """
    run_training(SomOptions, values)
