"""Writing what --save and --assignments ask for."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from competitive_cli.api.drift import with_row_summary
from competitive_cli.api.outcomes import with_outcomes
from competitive_cli.api.predicting import assign
from competitive_cli.cli.progress import progress_bar
from competitive_cli.cli.results import row_format
from competitive_cli.data.dataset import Dataset
from competitive_cli.data.table import Table
from competitive_cli.model.base import Model
from competitive_cli.model.files import save_model
from competitive_cli.render.rows import write_rows
from competitive_cli.support.outputs import print_notes, writing


def save_results(
    model: Model, table: Table, out_of_fold: Iterable[Dataset], values: Mapping[str, Any]
) -> None:
    model = with_outcomes(model, table)
    if values.get("save"):
        save_model(with_row_summary(model, table), values["save"])
    if path := values["assignments"]:
        assignments = assign(model, table, values["with_columns"], progress_bar)
        with writing(path) as stream:
            write_rows(assignments, row_format(path), stream)
            print_notes(assignments.notes())
    if path := values.get("out_of_fold"):
        with writing(path) as stream:
            write_rows(out_of_fold, row_format(path), stream)
