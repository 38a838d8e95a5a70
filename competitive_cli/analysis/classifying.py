"""The report of a classifier: its evaluation, its prototypes and its relevances."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from competitive_cli.analysis.evaluation import evaluation_figures
from competitive_cli.analysis.profiles import centre_profiles
from competitive_cli.analysis.report import Report, model_report_head
from competitive_cli.analysis.words import distinctive_words, word_columns
from competitive_cli.core.classifier.metric import column_relevances
from competitive_cli.data.classes import ClassColumn
from competitive_cli.data.dataset import Dataset
from competitive_cli.data.table import Table
from competitive_cli.model.classifier import Classifier, attribute_starts
from competitive_cli.support.errors import InputError
from competitive_cli.support.progress import Progress, no_progress
from competitive_cli.training.validation import Outcome, outcome_on, require_room_to_count


def classifier_report(model: Classifier, table: Table, progress: Progress = no_progress) -> Report:
    """With an evaluation on the table's rows, if they have classes."""
    if not len(table):
        raise InputError("there are no rows to report on", table.name)
    model.encoding.columns_in(table.attributes, table.name)
    column = ClassColumn.extended(table, model.roles)
    if column.position < 0:
        return evaluated_report(model, table, 0, None)
    # Each thread has a block's matrices under way.
    at_once = min(table.blocks.threads, len(table.blocks.starts))
    require_room_to_count(at_once, len(column.labels), "use complearn predict")
    work = partial(_outcome_in_block, model, column)
    test = table.blocks.total(work, lambda rows: progress(rows / len(table)))
    evaluation = evaluation_figures("data", [test], column.labels) if test.rows else None
    return evaluated_report(model, table, test.rows, evaluation)


def _outcome_in_block(
    model: Classifier, column: ClassColumn, block: Dataset, first_row: int
) -> Outcome:
    return outcome_on(model, column.labelled(block), column, model.commonest_class)


def evaluated_report(
    model: Classifier,
    table: Table,
    labelled: int,
    evaluation: dict[str, Any] | None,
    spread: dict[str, float] | None = None,
) -> Report:
    """`labelled` is how many of the table's rows have a class; `spread` is the relevances'."""
    report = model_report_head(model, table)
    report["data"]["unlabelled"] = len(table) - labelled
    report["data"]["words"] = len(word_columns(model))
    report["evaluation"] = evaluation
    report["prototypes"] = _prototypes(model)
    report["relevances"] = relevances(model)
    report["relevance_spread"] = spread
    report["relevance_method"] = relevance_method(model)
    return report


def _prototypes(model: Classifier) -> list[dict[str, Any]]:
    classes = model.prototypes.classes
    profiles = centre_profiles(model.encoding, model.weights)
    for feature in model.encoding.features:
        if feature.name in model.extent:
            cells = [profile[feature.name] for profile in profiles]
            edges = model.within_data(feature, np.array([cell["value"] for cell in cells]))
            for cell, edge in zip(cells, edges.tolist(), strict=True):
                if edge != cell["value"]:
                    cell["edge"] = edge
    words = distinctive_words(model, model.weights, classes, 1 / np.bincount(classes)[classes])
    return [
        {"id": number, "class": label}
        | ({"words": words[number]} if words else {})
        | {"attributes": profiles[number]}
        for number, label in enumerate(model.prototype_labels)
    ]


def relevance_method(model: Classifier) -> str | None:
    """`shuffling`; or `metric` for an older model, and for one that no shuffle moves."""
    if model.metric is None:
        return None
    return "shuffling" if model.importances is not None and model.importances.any() else "metric"


def relevance_spread(
    model: Classifier, folds: Sequence[Mapping[str, float] | None]
) -> dict[str, float] | None:
    """The standard deviation of each share between the folds. A word that a fold lacks has 0."""
    shares = relevances(model)
    if shares is None or len(folds) < 2:
        return None
    table = np.array([[(fold or {}).get(name, 0.0) for name in shares] for fold in folds])
    return dict(zip(shares, table.std(axis=0, ddof=1).tolist(), strict=True))


def relevances(model: Classifier) -> dict[str, float] | None:
    """Each attribute's share of what the classifier relies on. Each word of a text is one."""
    by_column = column_relevances(model.metric)
    if by_column is None:
        return None
    encoding, starts = model.encoding, attribute_starts(model.encoding)
    amounts = model.importances
    if amounts is None or relevance_method(model) == "metric":
        amounts = np.add.reduceat(by_column, starts[:-1]) / np.diff(starts)
    names = dict(zip(encoding.starts.tolist(), encoding.kinds, strict=False)) | word_columns(model)
    shares = (amounts / amounts.sum()).tolist()
    return {names[start]: share for start, share in zip(starts.tolist(), shares, strict=False)}
