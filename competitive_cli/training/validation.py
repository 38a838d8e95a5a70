"""Trying a classifier on rows that it did not learn from."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from competitive_cli.core.classifier.roc import Scores
from competitive_cli.data.classes import ClassColumn
from competitive_cli.data.dataset import Dataset
from competitive_cli.model.classifier import Classifier
from competitive_cli.support.arrays import Array
from competitive_cli.support.limits import require_memory

OURS = "lvq"
MAJORITY = "majority"
# With more, every class's probability for every row would cost more than all else.
MOST_SCORED_CLASSES = 250


class Outcome(NamedTuple):
    """Of one test."""

    rows: int
    # By classifier, the weight of the tested rows as [true class][predicted class].
    matrices: dict[str, Array]
    scores: dict[str, Scores]  # by classifier; none if the classes are too many
    confidence: float  # ours, summed by weight

    def __add__(self, other: Outcome) -> Outcome:  # type: ignore[override]
        matrices = {name: matrix + other.matrices[name] for name, matrix in self.matrices.items()}
        scores = {name: Scores.join([own, other.scores[name]]) for name, own in self.scores.items()}
        return Outcome(self.rows + other.rows, matrices, scores, self.confidence + other.confidence)


def outcome_on(
    model: Classifier,
    test: Dataset,
    column: ClassColumn,
    majority: int,
    training: Dataset | None = None,
) -> Outcome:
    """For rows that all have a class. Under --compare, the baselines learn from `training`."""
    values, true, classes = model.encoding.encode(test), column.codes(test), len(column.labels)
    masses = np.ones(len(test)) if test.weights is None else test.weights
    chances = {}
    if classes <= MOST_SCORED_CLASSES:
        ours = chances[OURS] = model.probabilities(values)
        answers, confidences = {OURS: ours.argmax(axis=1)}, ours.max(axis=1)
    else:
        named, confidences = model.likeliest(values)
        answers = {OURS: named}
    answers[MAJORITY] = np.full(len(test), majority)
    if training is not None and model.options.compare:
        from competitive_cli.training.baselines import baseline_answers

        for name, (named, scores) in baseline_answers(model, training, values).items():
            answers[name] = named
            chances |= {name: scores} if chances else {}

    matrices = {
        name: np.bincount(true * classes + predicted, masses, classes**2).reshape(classes, classes)
        for name, predicted in answers.items()
    }
    # A class that training never saw has no chance.
    padding = ((0, 0), (0, classes - len(model.roles.class_labels)))
    scored = {
        name: Scores.of(np.pad(each, padding), true, masses) for name, each in chances.items()
    }
    return Outcome(len(test), matrices, scored, float((confidences * masses).sum()))


def require_room_to_count(tests: int, classes: int, remedy: str) -> None:
    """Refuse tests whose confusion matrices would not fit; before any training, which is slow."""
    matrices = "a confusion matrix" if tests == 1 else f"{tests:,} confusion matrices"
    job = f"counting {matrices} of {classes:,} classes"
    require_memory(8 * 8 * tests * classes**2, job, remedy)
