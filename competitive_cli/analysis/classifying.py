"""The report of a classifier: its evaluation, its prototypes and its relevances."""

from __future__ import annotations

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
from competitive_cli.model.classifier import Classifier
from competitive_cli.support.errors import InputError
from competitive_cli.support.progress import Progress, no_progress
from competitive_cli.training.validation import Confusions, confusions_on, require_room_to_count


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
    work = partial(_confusions_in_block, model, column)
    test = table.blocks.total(work, lambda rows: progress(rows / len(table)))
    evaluation = evaluation_figures("data", [test], column.labels) if test.rows else None
    return evaluated_report(model, table, test.rows, evaluation)


def _confusions_in_block(
    model: Classifier, column: ClassColumn, block: Dataset, first_row: int
) -> Confusions:
    return confusions_on(model, column.labelled(block), column, model.commonest_class)


def evaluated_report(
    model: Classifier, table: Table, labelled: int, evaluation: dict[str, Any] | None
) -> Report:
    """`labelled` is how many of the table's rows have a class."""
    report = model_report_head(model, table)
    report["data"]["unlabelled"] = len(table) - labelled
    report["data"]["words"] = len(word_columns(model))
    report["evaluation"] = evaluation
    report["prototypes"] = _prototypes(model)
    report["relevances"] = relevances(model)
    return report


def _prototypes(model: Classifier) -> list[dict[str, Any]]:
    classes = model.prototypes.classes
    profiles = centre_profiles(model.encoding, model.weights)
    words = distinctive_words(model, model.weights, classes, 1 / np.bincount(classes)[classes])
    return [
        {"id": number, "class": label}
        | ({"words": words[number]} if words else {})
        | {"attributes": profiles[number]}
        for number, label in enumerate(model.prototype_labels)
    ]


def relevances(model: Classifier) -> dict[str, float] | None:
    """Each attribute's share of a learned metric. A text's words are attributes of their own."""
    by_column = column_relevances(model.metric)
    if by_column is None:
        return None
    words = word_columns(model)
    cells, starts = by_column.tolist(), model.encoding.starts.tolist()
    found: dict[str, float] = {}
    for feature, start, end in zip(model.encoding.features, starts, starts[1:], strict=False):
        if feature.kind == "text":
            found.update((words[column], cells[column]) for column in range(start, end))
        else:
            found[feature.name] = sum(cells[start:end]) / (end - start)
    total = float(np.sum([*found.values()]))
    return {name: relevance / total for name, relevance in found.items()}
