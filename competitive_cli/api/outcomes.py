"""Giving a map or a network what each of its units predicts."""

from __future__ import annotations

from dataclasses import replace

from competitive_cli.analysis.outcomes import measure_outcomes, unpredicted_notes
from competitive_cli.api.reading import warn
from competitive_cli.data.table import Table
from competitive_cli.model.base import Model
from competitive_cli.model.clusterer import Clusterer


def with_outcomes(model: Model, table: Table) -> Model:
    """A model that has just been trained on this table, ready to predict. Any other stays as is."""
    if isinstance(model, Clusterer) and model.outcomes is None:
        model = replace(model, outcomes=measure_outcomes(model, table))
        warn(unpredicted_notes(model, table))
    return model


def with_renewed_outcomes(model: Clusterer, start: Clusterer, table: Table) -> Clusterer:
    """A model that went on from `start`. A column that the table lacks keeps its predictions."""
    renewed = measure_outcomes(model, table) if model.history else []
    by_name = {outcome.name: outcome for outcome in (*(start.outcomes or ()), *renewed)}
    return replace(model, outcomes=list(by_name.values()))
