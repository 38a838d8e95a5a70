from typing import Any

from competitive_cli.cli import parameters
from competitive_cli.cli.training import run_training, training_parameters
from competitive_cli.options.clustering import LvqOptions


@parameters.command(
    "Cluster with winner-only competitive learning.", *training_parameters(LvqOptions)
)
def command(**values: Any) -> None:
    """\b
    Examples:
      complearn lvq --clusters 3 iris.arff
      complearn lvq --clusters auto customers.csv --assignments segments.csv
      complearn lvq --clusters 8 --text body tickets.csv

    Cluster DATA with a network in which only the winner learns (WEKA's "LVQ" clusterer). DATA is
    a file, several files with the same columns, or - for standard input. To learn a class, see
    `complearn classify`.
    """
    run_training(LvqOptions, values)
