"""A classifier's accuracy and other scores, from the confusion matrices of its tests."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from competitive_cli.data.dataset import plain_number
from competitive_cli.support.arrays import Array
from competitive_cli.training.validation import MAJORITY, OURS, Confusions


def evaluation_figures(
    method: str, tests: Sequence[Confusions], labels: Sequence[str]
) -> dict[str, Any]:
    """The report's `evaluation`. Counts are added over folds and repeats."""
    splits = [test.matrices for test in tests]
    matrix = np.sum([split[OURS] for split in splits], axis=0)
    figures = {"method": method} | _scores([split[OURS] for split in splits], labels)
    per_class = figures.pop("per_class")
    figures |= {
        "baseline": _accuracy(sum(split[MAJORITY] for split in splits)),
        "rows": sum(test.rows for test in tests),
        "fold_accuracies": [_accuracy(split[OURS]) for split in splits],
        "labels": list(labels),
        "confusion": [list(map(plain_number, line)) for line in matrix.tolist()],
        "per_class": per_class,
    }
    if baselines := [name for name in splits[0] if name not in (OURS, MAJORITY)]:
        figures["comparison"] = {
            name: _scores([split[name] for split in splits], labels) for name in baselines
        }
    return figures


def _scores(matrices: Sequence[Array], labels: Sequence[str]) -> dict[str, Any]:
    matrix = np.sum(matrices, axis=0)
    counts = (matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0))
    per_class = {
        label: _class_scores(*cells)
        for label, *cells in zip(labels, *(count.tolist() for count in counts), strict=True)
    }
    tested = [scores for scores in per_class.values() if scores["support"]]
    accuracy = _accuracy(matrix)
    if len(matrices) > 1:
        spread = float(np.std(list(map(_accuracy, matrices)), ddof=1))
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
