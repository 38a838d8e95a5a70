"""What each unit predicts for the class and the profile columns, from the rows that it wins."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from competitive_cli.core.clusterer.borrowing import lenders
from competitive_cli.core.tally import add_fields
from competitive_cli.data.classes import ClassColumn
from competitive_cli.data.columns import suggests_id
from competitive_cli.data.dataset import Dataset
from competitive_cli.data.role_guesses import guessed_roles
from competitive_cli.data.selection import FILE_COLUMN
from competitive_cli.data.statistics import RunningSummary, Summary, summarise
from competitive_cli.data.table import Table
from competitive_cli.model.clusterer import Clusterer, Outcome
from competitive_cli.support.arrays import Array, dense

# What a model file can hold.
_LARGEST = 1e149


class _Sums(NamedTuple):
    """By unit."""

    numbers: RunningSummary
    labels: Array  # the weight of each label of each column in turn

    def __add__(self, other: _Sums) -> _Sums:  # type: ignore[override]
        return add_fields(self, other)


def measure_outcomes(model: Clusterer, table: Table) -> list[Outcome]:
    """For each column to predict of which the table has a value, in the order of training."""
    columns = _columns_to_predict(model, table)
    if not columns:
        return []
    numbers, labels = table.blocks.total(partial(_sum_block, model, columns))
    by_column = np.split(labels, np.cumsum([len(column.labels) for column in columns]), axis=1)
    summary, outcomes = numbers.by_group(), []
    for at, column in enumerate(columns):
        name, kind, _ = table.attributes[column.position]
        if by_column[at].any():
            outcome = _commonest(model, name, column.labels, by_column[at])
            outcomes.append(_as_numbers(outcome) if kind == "numeric" else outcome)
        elif not column.labels and summary.weight[:, at].any():
            outcomes.append(_mean(model, name, Summary(*(field[:, at] for field in summary))))
    return outcomes


def _columns_to_predict(model: Clusterer, table: Table) -> list[ClassColumn]:
    """With no labels where the column is a measurement."""
    roles, places = model.roles, {name: at for at, name in enumerate(table.names)}
    wanted = [name for name, role in roles.by_name.items() if role in ("class", "profile")]
    # A model holds no ids and no paths, and a unit that wins one row would give that row's away.
    held = {column.name for column in roles.profiled if column.labels} | roles.also_trained
    doubtful = {name for name in roles.named("profile") if name in places} - held
    odd = guessed_roles(table, False, set()) if doubtful else {}
    columns = []
    for name in filter(places.__contains__, wanted):
        _, kind, labels = table.attributes[at := places[name]]
        is_file = roles.file_column and name == FILE_COLUMN
        if name in doubtful and (at in odd or is_file or (labels and suggests_id(name))):
            continue
        size = max(-table.ranges.low[at], table.ranges.high[at])
        if name == roles.class_name and roles.class_labels:
            columns.append(ClassColumn.as_found(table, roles))
        elif kind == "nominal" or (kind == "numeric" and size < _LARGEST):
            columns.append(ClassColumn(at, labels))
    return [column for column in columns if column.position >= 0]


def _sum_block(
    model: Clusterer, columns: Sequence[ClassColumn], block: Dataset, first_row: int
) -> _Sums:
    winners, units = model.blind_winners(block), len(model.weights)
    places = [column.position for column in columns]
    values = np.ascontiguousarray(dense(block.values[:, places]))
    part = replace(block, attributes=tuple(block.attributes[at] for at in places), values=values)
    counts = [column.counts(block, winners, units) for column in columns]
    return _Sums(summarise(part, True, winners, units), np.hstack(counts))


def _commonest(model: Clusterer, name: str, labels: Sequence[str], counts: Array) -> Outcome:
    """A tie goes to the label that is commoner in the table, and then to the first by name."""
    totals = counts.sum(axis=0).tolist()
    order = sorted(range(len(labels)), key=lambda at: (-totals[at], labels[at]))
    commonest = counts[:, order].argmax(axis=1)
    sources = lenders(model.codebook, model.space, counts.sum(axis=1) > 0)
    used, places = np.unique(commonest[sources], return_inverse=True)
    return Outcome(name, places.astype(float), tuple(labels[order[at]] for at in used))


def _as_numbers(outcome: Outcome) -> Outcome:
    numbers = np.array(outcome.labels, float)
    return Outcome(outcome.name, numbers[outcome.values.astype(np.intp)])


def _mean(model: Clusterer, name: str, summary: Summary) -> Outcome:
    sources = lenders(model.codebook, model.space, summary.weight > 0)
    return Outcome(name, summary.mean[sources], spreads=summary.deviation[sources])
