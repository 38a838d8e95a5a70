"""What each unit predicts for the class and the profile columns, from the rows that it wins."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from competitive_cli.core.clusterer.borrowing import with_borrowed
from competitive_cli.core.tally import add_fields
from competitive_cli.data.classes import ClassColumn
from competitive_cli.data.columns import says_id, suggests_id
from competitive_cli.data.dataset import Dataset
from competitive_cli.data.role_guesses import guessed_roles
from competitive_cli.data.roles import Roles
from competitive_cli.data.selection import FILE_COLUMN
from competitive_cli.data.statistics import RunningSummary, Summary, summarise
from competitive_cli.data.table import Table
from competitive_cli.model.clusterer import Clusterer, Outcome
from competitive_cli.support.arrays import Array, dense

# Larger numbers have no square, and no place in a model file.
_LARGEST = 1e140


class _Sums(NamedTuple):
    """By unit."""

    numbers: RunningSummary
    labels: Array  # the weight of each label of each column in turn

    def __add__(self, other: _Sums) -> _Sums:  # type: ignore[override]
        return add_fields(self, other)


def measure_outcomes(model: Clusterer, table: Table) -> list[Outcome]:
    """One for each column to predict of which the table has a value."""
    columns = list(_columns_to_predict(model.roles, table))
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


def unpredicted_notes(model: Clusterer, table: Table) -> list[str]:
    """Why a profile column gets no prediction. Nobody expects one of a row's own file."""
    roles, predicted = model.roles, {outcome.name for outcome in model.outcomes or ()}
    profiled = [name for name in roles.named("profile") if name in table.names]
    lacking = [name for name in profiled if name not in predicted and not _is_file(name, roles)]
    filled = dict(zip(table.names, table.ranges.weight.tolist(), strict=True))
    private = _private([name for name in lacking if filled[name]], roles, table)
    why = "it may hold ids or contact details, which a model does not keep; --class predicts it"
    return [
        f"{name!r} is not predicted, as {why if name in private else 'it has no usable values'}"
        for name in lacking
    ]


def _columns_to_predict(roles: Roles, table: Table) -> Iterator[ClassColumn]:
    """The class, then the profile columns. A measurement has no labels."""
    places = {name: at for at, name in enumerate(table.names)}
    profiled = [name for name in roles.named("profile") if name in places]
    private = _private(profiled, roles, table)
    if (classes := ClassColumn.as_found(table, roles)).labels:
        yield classes
    elif roles.class_name in places and not roles.class_labels:
        profiled.insert(0, roles.class_name)
    for name in profiled:
        _, kind, labels = table.attributes[at := places[name]]
        is_label = kind == "nominal" and name != roles.class_name
        size = max(-table.ranges.low[at], table.ranges.high[at])
        if name not in private and (is_label or (kind == "numeric" and size < _LARGEST)):
            yield ClassColumn(at, labels)


def _private(profiled: Sequence[str], roles: Roles, table: Table) -> set[str]:
    """The columns that may hold ids or paths, which a unit of one row would put in the model."""
    held = {column.name for column in roles.profiled if column.labels} | roles.also_trained
    if not (doubtful := set(profiled) - held):
        return set()
    no_features = guessed_roles(table, False, set())
    return {
        name
        for at, name in enumerate(table.names)
        if name in doubtful
        and (at in no_features or _is_named_as_id(table, at) or _is_file(name, roles))
    }


def _is_named_as_id(table: Table, at: int) -> bool:
    """Numbers with fractions are measurements under any name, such as ID50."""
    name, _, labels = table.attributes[at]
    if labels:
        return suggests_id(name)
    return says_id(name) and not (table.head.column(at) % 1 > 0).any()


def _is_file(name: str, roles: Roles) -> bool:
    return roles.file_column and name == FILE_COLUMN


def _sum_block(
    model: Clusterer, columns: Sequence[ClassColumn], block: Dataset, first_row: int
) -> _Sums:
    winners, units = model.winners(block), len(model.weights)
    places = [column.position for column in columns]
    values = np.ascontiguousarray(dense(block.values[:, places]))
    part = replace(block, attributes=tuple(block.attributes[at] for at in places), values=values)
    counts = [column.counts(block, winners, units) for column in columns]
    return _Sums(summarise(part, True, winners, units), np.hstack(counts))


def _commonest(model: Clusterer, name: str, labels: Sequence[str], counts: Array) -> Outcome:
    """A tie goes to the label that is commoner in the table, and then to the first by name."""
    totals = counts.sum(axis=0).tolist()
    order = sorted(range(len(labels)), key=lambda at: (-totals[at], labels[at]))
    counts = with_borrowed(counts[:, order], model.codebook, model.space)
    # Borrowed counts are rounded, and a tie must stay one.
    commonest = (counts >= counts.max(axis=1, keepdims=True) * (1 - 1e-12)).argmax(axis=1)
    used, places = np.unique(commonest, return_inverse=True)
    return Outcome(name, places.astype(float), tuple(labels[order[at]] for at in used))


def _as_numbers(outcome: Outcome) -> Outcome:
    numbers = np.array(outcome.labels, float)
    return Outcome(outcome.name, numbers[outcome.values.astype(np.intp)])


def _mean(model: Clusterer, name: str, summary: Summary) -> Outcome:
    filled = summary.weight > 0
    # Sums are taken about one of the means, so that a large offset does not drown the spread.
    origin = summary.mean[filled][0]
    gaps = summary.mean - origin
    moments = np.column_stack([np.ones(len(gaps)), gaps, gaps**2 + summary.deviation**2])
    shares = summary.weight[:, None] / summary.weight.max()
    sums = np.where(filled[:, None], shares * moments, 0)
    weight, total, square = with_borrowed(sums, model.codebook, model.space).T
    spreads = np.sqrt(np.maximum(square / weight - (total / weight) ** 2, 0))
    means = np.where(filled, summary.mean, origin + total / weight)
    return Outcome(name, means, spreads=np.where(filled, summary.deviation, spreads))
