from typing import Any

from competitive_cli.cli import parameters
from competitive_cli.cli.training import run_training, training_parameters
from competitive_cli.options.classifying import ClassifyOptions


@parameters.command(
    "Train and evaluate a supervised LVQ classifier.", *training_parameters(ClassifyOptions)
)
def command(**values: Any) -> None:
    """\b
    Examples:
      complearn classify iris.arff
      complearn classify mail.csv --text subject --class folder --compare --save mail.json
      complearn classify train.arff --test test.arff --algorithm lvq1 --prototypes 3

    Learn prototypes for the classes of DATA: a file, several files with the same columns, or -
    for standard input. The classifier is judged by cross-validation, a holdout or a test file;
    the one that is shown and saved is trained on all of DATA.
    """
    run_training(ClassifyOptions, values)
