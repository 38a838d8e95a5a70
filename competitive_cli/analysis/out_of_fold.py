"""Each row's answer from the classifier that was tested on it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from competitive_cli.analysis.assignments import Assigner
from competitive_cli.data.classes import ClassColumn
from competitive_cli.data.dataset import Attribute, Dataset
from competitive_cli.data.table import Table
from competitive_cli.model.classifier import Classifier
from competitive_cli.support.arrays import Array

_CHUNK_ROWS = 2**14


class FoldAnswers(NamedTuple):
    repeat: int
    fold: int
    places: Array  # of the tested rows, among those that have a class
    chances: Array  # [row][class]


def out_of_fold_rows(
    model: Classifier, table: Table, folds: Sequence[FoldAnswers]
) -> Iterator[Dataset]:
    """Every row of the table, once for each repeat. One that was not tested has empty cells."""
    labels, assigner = model.roles.class_labels, Assigner(model, ())
    column = ClassColumn.as_trained(table, model.roles)
    for repeat, members in groupby(folds, lambda fold: fold.repeat):
        tested = list(members)
        # A last line stands for the rows that were not tested.
        lines = np.full((2 + max(fold.places[-1] for fold in tested), 1 + len(labels)), np.nan)
        for fold in tested:
            lines[fold.places, 0], lines[fold.places, 1:] = fold.fold + 1, fold.chances
        labelled = 0
        for first in range(0, len(table), _CHUNK_ROWS):
            block = table.take(np.arange(first, min(first + _CHUNK_ROWS, len(table))))
            codes, usable = column.codes(block), column.usable(block)
            places = np.minimum(labelled + usable.cumsum() - 1, len(lines) - 1)
            labelled += int(usable.sum())
            numbers, chances = np.hsplit(lines[np.where(usable, places, -1)], [1])
            named = np.where(np.isnan(numbers[:, 0]), np.nan, chances.argmax(axis=1))
            answers = [
                (Attribute("class", "nominal", labels), named),
                (Attribute("confidence", "numeric"), chances.max(axis=1)),
                *zip(model.probability_columns, chances.T, strict=True),
                (Attribute("true_class", "nominal", labels), np.where(codes < 0, np.nan, codes)),
                (Attribute("fold", "numeric"), numbers[:, 0]),
            ]
            if folds[-1].repeat:
                answers.append((Attribute("repeat", "numeric"), np.full(len(block), repeat + 1)))
            yield assigner.with_answers(block, first, answers)[0]
