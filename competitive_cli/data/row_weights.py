"""A column of a table as the weights of its rows."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from competitive_cli.data.dataset import Dataset
from competitive_cli.data.table import Table
from competitive_cli.support.errors import InputError


def with_row_weights(table: Table, name: str | None) -> Table:
    """The table weighted by the column of this name, if it has one."""
    if name is None or name not in table.names:
        return table
    refuse_second_weights(table.weighted, table.name)
    blocks = table.blocks.derive(partial(weighted_by, table.names.index(name)))
    table = replace(table, schema=table.schema._replace(weighted=True), blocks=blocks)
    table.require_usable_weights()
    return table


def weighted_by(column: int, rows: Dataset) -> Dataset:
    """The weights are checked by `Table.require_usable_weights`, since predicting needs none."""
    return replace(rows, weights=rows.column(column).astype(float))


def refuse_second_weights(weighted: bool, file: str | None = None) -> None:
    if weighted:
        message = "the rows have weights of their own, and a --row-weight column too; drop one"
        raise InputError(message, file)
