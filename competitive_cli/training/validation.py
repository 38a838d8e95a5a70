"""Trying a classifier on rows that it did not learn from."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from competitive_cli.data.classes import ClassColumn
from competitive_cli.data.dataset import Dataset
from competitive_cli.data.roles import Roles
from competitive_cli.model.classifier import Classifier
from competitive_cli.options.classifying import ClassifyOptions
from competitive_cli.support.arrays import Array
from competitive_cli.support.limits import require_memory
from competitive_cli.support.progress import Progress
from competitive_cli.training.classifying import train_classifier
from competitive_cli.training.splits import Splits

OURS = "lvq"
MAJORITY = "majority"


class Confusions(NamedTuple):
    """The outcome of one test."""

    rows: int
    # By classifier, the weight of the tested rows as [true class][predicted class].
    matrices: dict[str, Array]

    def __add__(self, other: Confusions) -> Confusions:  # type: ignore[override]
        matrices = {name: matrix + other.matrices[name] for name, matrix in self.matrices.items()}
        return Confusions(self.rows + other.rows, matrices)


def validate_split(
    rows: Dataset,
    roles: Roles,
    options: ClassifyOptions,
    splits: Splits,
    number: int,
    threads: int,
    progress: Progress,
) -> Confusions:
    """All the work on one split, from scaling to scoring."""
    column = ClassColumn.as_trained(rows, roles)
    tested = splits.tested_rows(column.codes(rows), number)
    training, test = rows[np.flatnonzero(~tested)], rows[np.flatnonzero(tested)]
    model = train_classifier(training, roles, options, threads, progress)
    # Folds share one baseline: each one's own majority would flip to the class it tests least.
    known = rows if splits.folds else training
    majority = int(np.bincount(column.codes(known), known.weights).argmax())
    return confusions_on(model, test, column, majority, training)


def confusions_on(
    model: Classifier,
    test: Dataset,
    column: ClassColumn,
    majority: int,
    training: Dataset | None = None,
) -> Confusions:
    """For rows that all have a class. Under --compare, the baselines learn from `training`."""
    values = model.encoding.encode(test)
    answers = {OURS: model.likeliest(values)[0], MAJORITY: majority}
    if training is not None and model.options.compare:
        from competitive_cli.training.baselines import baseline_answers

        answers |= baseline_answers(model, training, values)
    true, classes = column.codes(test), len(column.labels)
    matrices = {
        name: np.bincount(true * classes + predicted, test.weights, classes**2)
        .reshape(classes, classes)
        .astype(float)
        for name, predicted in answers.items()
    }
    return Confusions(len(test), matrices)


def require_room_to_count(tests: int, classes: int, remedy: str) -> None:
    """Refuse tests whose confusion matrices would not fit; before any training, which is slow."""
    matrices = "a confusion matrix" if tests == 1 else f"{tests:,} confusion matrices"
    job = f"counting {matrices} of {classes:,} classes"
    require_memory(8 * 6 * tests * classes**2, job, remedy)
