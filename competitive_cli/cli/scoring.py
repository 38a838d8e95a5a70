"""What the commands that take a saved model have in common."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import click

from competitive_cli.backends import open_table
from competitive_cli.cli.parameters import data_argument, flags, given_in, options_from
from competitive_cli.cli.progress import reading_bar
from competitive_cli.data.columns import find_column
from competitive_cli.data.dataset import Kind
from competitive_cli.data.table import Table
from competitive_cli.model.files import SavedModel, load_model
from competitive_cli.model.trained import Model
from competitive_cli.options.reading import ColumnOptions, FileOptions
from competitive_cli.options.running import RunOptions
from competitive_cli.reading.hints import Hints
from competitive_cli.support.errors import InputError
from competitive_cli.support.outputs import check_outputs


def scoring_parameters(*own: click.Parameter) -> list[click.Parameter]:
    model = click.Argument(["model"], type=click.Path(readable=False))
    return [model, data_argument(), *own, *flags(FileOptions), *flags(RunOptions)]


def saved_model(values: Mapping[str, Any]) -> SavedModel:
    """The command's model, once it is known that its output can be written."""
    if values["model"] == "-" and "-" in values["data"]:
        raise InputError("the model and the data cannot both come from standard input")
    check_outputs([values["output"]], [values["model"], *values["data"]])
    return load_model(values["model"])


@contextmanager
def table_for(model: Model, paths: Sequence[str], values: Mapping[str, Any]) -> Iterator[Table]:
    """Files read so that their columns mean what they meant in training."""
    options, running = reading_options(model, values), options_from(RunOptions, values)
    with open_table(paths, options, running, expected_kinds(model), reading_bar) as table:
        model.encoding.columns_in(table.attributes, table.sources[0].path)
        yield table


def reading_options(model: Model, values: Mapping[str, Any]) -> ColumnOptions:
    """A new file need not be laid out like the old, so training's options only settle doubts."""
    typed = ColumnOptions.of(given_in(ColumnOptions, values))
    return replace(
        typed,
        missing=(*model.options.missing, *typed.missing),
        id=(*_named(model, model.options.id), *typed.id),
    )


def expected_kinds(model: Model) -> Hints:
    told: dict[str, Kind] = dict.fromkeys(_named(model, model.options.nominal), "nominal")
    return Hints(model.encoding.kinds | told, model.labels, model.options)


def _named(model: Model, columns: tuple[str, ...]) -> list[str]:
    """Training's options may give a column by its position in the training file."""
    names = list(model.roles.by_name)
    return [names[find_column(names, column, "the model's options")] for column in columns]
