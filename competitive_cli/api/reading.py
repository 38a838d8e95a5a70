"""Files as a table: to train on, or for a model."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from competitive_cli.analysis.doubts import column_doubts, file_doubts
from competitive_cli.backends import open_table
from competitive_cli.data.dataset import Dataset
from competitive_cli.data.labels import dataset_with_merged_spellings
from competitive_cli.data.row_weights import with_row_weights
from competitive_cli.data.table import Table
from competitive_cli.model.base import Model
from competitive_cli.model.conform import completed_table, reading_like
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.options.running import RunOptions
from competitive_cli.reading import files
from competitive_cli.support.errors import ReadingWarning
from competitive_cli.support.progress import Bar


@contextmanager
def read_table(
    paths: Sequence[str], options: ColumnOptions, running: RunOptions, bar: Bar
) -> Iterator[Table]:
    """Files as their own content and the options say. `running` says where the rows are kept."""
    with open_table(paths, options, running, bar=partial(bar, may_wait=True)) as table:
        warn(file_doubts(table.sources) + column_doubts(table, options))
        weights = (table.names[at] for at in table.selection(options).under("--row-weight"))
        yield with_row_weights(table, next(weights, None))


@contextmanager
def read_for(
    model: Model,
    paths: Sequence[str],
    typed: ColumnOptions,
    running: RunOptions,
    bar: Bar,
    measuring: bool = True,
) -> Iterator[Table]:
    """Files read so that their columns mean what they meant in training.

    `typed` are the options of this command, as opposed to those that the model records.
    Without `measuring`, the table has only what it takes to predict.
    """
    features = model.encoding.features
    options, hints = reading_like(model.options, model.roles, features, typed, measuring)
    with open_table(paths, options, running, hints, partial(bar, may_wait=True)) as table:
        warn(file_doubts(table.sources))
        model.encoding.columns_in(table.attributes, paths[0])
        yield completed_table(model, table) if measuring else table


def read_dataset(paths: Sequence[str], options: ColumnOptions) -> Dataset:
    """Every row in memory, with a note of the options that the files were read by."""
    dataset = replace(files.read(paths, options), read_with=options.given_for_files)
    warn(file_doubts(dataset.sources) + column_doubts(Table.of(dataset), options))
    return dataset_with_merged_spellings(dataset, options)


def warn(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(note, ReadingWarning, stacklevel=4)
