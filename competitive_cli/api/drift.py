"""Giving a model the summary of its training rows, and comparing other rows with it."""

from __future__ import annotations

from dataclasses import replace

from competitive_cli.analysis.drift import drift_of
from competitive_cli.analysis.report import Report
from competitive_cli.analysis.row_summary import summary_of, tally_table
from competitive_cli.data.table import Table
from competitive_cli.model.base import Model
from competitive_cli.support.errors import InputError


def with_row_summary(model: Model, table: Table) -> Model:
    """The model of this table, ready to be saved. Training leaves it out, as it takes a pass."""
    return replace(model, row_summary=summary_of(tally_table(model, table), model.encoding))


def drift_part(model: Model, table: Table) -> Report:
    """What a report gains: nothing on the training rows, and null from a model with no summary."""
    if model.row_summary is None:
        return {"drift": None}
    drift = drift_of(model, tally_table(model, table))
    return {"drift": drift} if drift else {}


def require_row_summary(model: Model, path: str | None = None) -> None:
    if model.row_summary is None:
        raise InputError(
            "this older model holds nothing to measure drift by; train and save it again",
            path,
        )
