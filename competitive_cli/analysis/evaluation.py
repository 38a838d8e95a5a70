"""How well a classifier does on rows that it did not learn from."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from competitive_cli.core.classifier.prediction import likeliest
from competitive_cli.data.dataset import plain_number
from competitive_cli.data.roles import Roles
from competitive_cli.model.trained import Model
from competitive_cli.options.classifying import ClassifyOptions
from competitive_cli.support.arrays import Array
from competitive_cli.support.limits import require_memory
from competitive_cli.support.progress import Progress, no_progress
from competitive_cli.training.classifying import Examples, train_classifier

OURS = "lvq"
MAJORITY = "majority"


class Outcome(NamedTuple):
    rows: int
    # By classifier, the weight of the tested rows as [true class][predicted class].
    confusions: dict[str, Array]


class Fold(NamedTuple):
    """The work on one split, from scaling to scoring. It can be pickled, and uses one thread."""

    examples: Examples
    roles: Roles
    options: ClassifyOptions  # with no automatic choice made

    def __call__(self, tested: Array, progress: Progress = no_progress) -> Outcome:
        training = self.examples.take(np.flatnonzero(~tested))
        model = train_classifier(training, self.roles, self.options, 1, progress)
        # Folds share one baseline: each one's own majority would flip to the class it tests least.
        known = self.examples if self.options.cv else training
        majority = int(np.bincount(known.classes, known.masses).argmax())
        test = self.examples.take(np.flatnonzero(tested))
        return try_on(model, training, test, len(self.roles.class_labels), majority)


def require_room_to_count(tests: int, classes: int, remedy: str) -> None:
    """Refuse tests whose confusion matrices would not fit; before any training, which is slow."""
    matrices = "a confusion matrix" if tests == 1 else f"{tests:,} confusion matrices"
    job = f"counting {matrices} of {classes:,} classes"
    require_memory(8 * 6 * tests * classes**2, job, remedy)


def try_on(
    model: Model, training: Examples, test: Examples, classes: int, majority: int
) -> Outcome:
    values = model.encoding.encode(test.rows)
    answers: dict[str, Array | int] = {
        OURS: likeliest(model.codebook, values)[0],
        MAJORITY: majority,
    }
    assert isinstance(model.options, ClassifyOptions)
    if model.options.compare:
        from competitive_cli.analysis.comparison import rival_answers

        answers |= rival_answers(model, training, values)
    confusions = {
        name: confusion(test.classes, found, test.rows.weights, classes)
        for name, found in answers.items()
    }
    return Outcome(len(test.rows), confusions)


def confusion(true: Array, predicted: Array | int, weights: Array | None, classes: int) -> Array:
    cells = np.bincount(true * classes + predicted, weights, classes * classes)
    return cells.reshape(classes, classes).astype(float)


def evaluation_figures(outcomes: Sequence[Outcome], labels: Sequence[str]) -> dict[str, Any]:
    """The report's `evaluation`. Counts are added over folds and repeats."""
    splits = [outcome.confusions for outcome in outcomes]
    matrix = np.sum([split[OURS] for split in splits], axis=0)
    figures = _scores([split[OURS] for split in splits], labels)
    per_class = figures.pop("per_class")
    figures |= {
        "baseline": _accuracy(sum(split[MAJORITY] for split in splits)),
        "rows": sum(outcome.rows for outcome in outcomes),
        "fold_accuracies": [_accuracy(split[OURS]) for split in splits],
        "labels": list(labels),
        "confusion": [_plain(line) for line in matrix.tolist()],
        "per_class": per_class,
    }
    if rivals := [name for name in splits[0] if name not in (OURS, MAJORITY)]:
        figures["comparison"] = {
            name: _scores([split[name] for split in splits], labels) for name in rivals
        }
    return figures


def _scores(matrices: Sequence[Array], labels: Sequence[str]) -> dict[str, Any]:
    matrix = np.sum(matrices, axis=0)
    counts = (matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0))
    per_class = {
        label: _class_scores(*own)
        for label, *own in zip(labels, *(count.tolist() for count in counts), strict=True)
    }
    tested = [scores for scores in per_class.values() if scores["support"]]
    accuracy = _accuracy(matrix)
    if len(matrices) > 1:
        spread = float(np.std([_accuracy(own) for own in matrices], ddof=1))
    else:
        # What the deviation between test sets of this size would be.
        spread = math.sqrt(max(0, accuracy * (1 - accuracy)) / max(1, matrix.sum()))
    return {
        "accuracy": accuracy,
        "accuracy_std": spread,
        "balanced_accuracy": math.fsum(scores["recall"] for scores in tested) / len(tested),
        "macro_f1": math.fsum(scores["f1"] for scores in tested) / len(tested),
        "per_class": per_class,
    }


def _class_scores(right: float, true: float, predicted: float) -> dict[str, Any]:
    """A share of nothing is 0, as in scikit-learn."""
    return {
        "precision": right / (predicted or 1),
        "recall": right / (true or 1),
        "f1": 2 * right / (true + predicted or 1),
        "support": plain_number(true),
    }


def _accuracy(matrix: Any) -> float:
    return float(matrix.trace() / matrix.sum())


def _plain(counts: Iterable[float]) -> list[float | int | None]:
    return [plain_number(count) for count in counts]
