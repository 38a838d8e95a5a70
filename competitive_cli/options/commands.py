"""The options of each command that trains, by the name that saved files give it."""

from __future__ import annotations

from competitive_cli.options.classifying import ClassifyOptions
from competitive_cli.options.clustering import LvqOptions, SomOptions
from competitive_cli.options.training import TrainingOptions

TRAINING_OPTIONS: dict[str, type[TrainingOptions]] = {
    options.command: options for options in (SomOptions, LvqOptions, ClassifyOptions)
}
