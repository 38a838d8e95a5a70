"""A classifier's accuracy, AUC and other scores, from the outcomes of its tests."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from competitive_cli.core.classifier.roc import Curve, Scores
from competitive_cli.data.dataset import plain_number
from competitive_cli.support.arrays import Array
from competitive_cli.training.validation import MAJORITY, OURS, Outcome

_MOST_CURVES = 30
_CURVE_POINTS = 81
# Beside a class of more than this share, accuracy says little, and the others count as rare.
_DOMINANT_SHARE = 2 / 3
_MOST_RARE_CLASSES = 3
_THRESHOLDS = (0.9, 0.7, 0.5, 0.4, 0.3, 0.2, 0.15, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001)
_WITHOUT_PROBABILITIES = ("linear_svm",)


def evaluation_figures(
    method: str, tests: Sequence[Outcome], labels: Sequence[str]
) -> dict[str, Any]:
    """The report's `evaluation`. Rows are pooled over folds and repeats."""
    splits = [test.matrices for test in tests]
    matrix = np.sum([split[OURS] for split in splits], axis=0)
    figures: dict[str, Any] = {"method": method} | _scores(
        [split[OURS] for split in splits], labels
    )
    per_class = figures.pop("per_class")
    figures |= {
        "baseline": _accuracy(sum(split[MAJORITY] for split in splits)),
        "rows": sum(test.rows for test in tests),
        "fold_accuracies": [_accuracy(split[OURS]) for split in splits],
        "labels": list(labels),
        "confusion": [list(map(plain_number, line)) for line in matrix.tolist()],
        "per_class": per_class,
    }
    supports = matrix.sum(axis=1)
    if baselines := [name for name in splits[0] if name not in (OURS, MAJORITY)]:
        figures["comparison"] = {
            name: _scores([split[name] for split in splits], labels)
            | _ranking(name, tests, supports)[0]
            for name in baselines
        }
    ranking, curves = _ranking(OURS, tests, supports)
    figures |= ranking | {"confidence": sum(test.confidence for test in tests) / supports.sum()}
    commonest = sorted(curves, key=lambda at: -supports[at])
    figures["roc"] = {labels[at]: _points(curves[at]) for at in sorted(commonest[:_MOST_CURVES])}
    rare = commonest[1:] if supports.max() > _DOMINANT_SHARE * supports.sum() else []
    figures["thresholds"] = {labels[at]: _yields(curves[at]) for at in rare[:_MOST_RARE_CLASSES]}
    return figures


def _ranking(
    name: str, tests: Sequence[Outcome], supports: Array
) -> tuple[dict[str, float | None], dict[int, Curve]]:
    """The AUC and the Brier score, as means over the tested classes; and those classes' curves."""
    if name not in tests[0].scores:
        return {"auc": None, "brier": None}, {}
    scores, tested = Scores.join([test.scores[name] for test in tests]), np.flatnonzero(supports)
    curves = {at: scores.curve(at) for at in tested.tolist()} if len(tested) > 1 else {}
    areas = [curve.area or 0.0 for curve in curves.values()]
    brier = float(scores.squared_errors[tested].mean() / supports.sum())
    auc = math.fsum(areas) / len(areas) if areas else None
    return {"auc": auc, "brier": None if name in _WITHOUT_PROBABILITIES else brier}, curves


def _points(curve: Curve) -> dict[str, Any]:
    false, true = curve.rates(_CURVE_POINTS)
    rates = {"false_positive_rate": false.tolist(), "true_positive_rate": true.tolist()}
    return {"auc": curve.area} | rates


def _yields(curve: Curve) -> list[dict[str, Any]]:
    """What naming the class from each threshold up would catch, until that is nearly all of it."""
    found: list[dict[str, Any]] = []
    whole, rows = float(curve.caught[-1]), float(curve.caught[-1] + curve.false_alarms[-1])
    for threshold in _THRESHOLDS:
        caught, false_alarms = curve.at(threshold)
        flagged = caught + false_alarms
        if flagged or threshold == 0.5:
            shares = {"recall": caught / whole, "precision": caught / (flagged or 1)}
            counts = {"caught": plain_number(caught), "false_alarms": plain_number(false_alarms)}
            found.append({"threshold": threshold, "flagged": flagged / rows} | shares | counts)
        if threshold <= 0.5 and caught >= 0.95 * whole:
            break
    return found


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
