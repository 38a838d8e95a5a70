"""Turning distances into probabilities that come true as often as they say."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from competitive_cli.core.classifier.prediction import Calibration, nearness
from competitive_cli.support.arrays import Array

_SHARPNESS_RANGE = (0.01, 1000.0)
_FIRST_SHARPNESS = 6.0
_MOST_STEPS = 30
_LEAST_NEARNESS = 1e-6
_FACTOR_ROUNDS = 10
_SLACK_ROWS = 3


class Tested(NamedTuple):
    """Rows that a classifier did not learn from."""

    distances: Array  # [row][class]
    classes: Array
    masses: Array


def calibrate(tested: Tested, priors: Array, with_factors: bool = False) -> Calibration:
    """The calibration under which the rows' classes are likeliest.

    Factors make each class as likely, on average, as the rows' masses say. Without them,
    the likeliest class is that of the nearest prototype.
    """
    logs, shifts = _log_nearness(tested), np.zeros((len(priors), 1))
    sharpness, chances = _best_sharpness(logs, shifts, tested)
    if not with_factors:
        return Calibration(priors, _rounded(sharpness))
    due = np.bincount(tested.classes, tested.masses, len(priors))
    for _ in range(_FACTOR_ROUNDS):
        # A few rows on each side bound the factor of a class that is seldom tested or expected.
        slack = _SLACK_ROWS * tested.masses.min()
        expected = (chances * tested.masses).sum(axis=1)
        shifts[:, 0] += np.where(due > 0, np.log((due + slack) / (expected + slack)), 0)
        sharpness, chances = _best_sharpness(logs, shifts, tested)
    factors = np.exp(np.maximum(shifts[:, 0] - shifts.max(), -100))
    return Calibration(priors, _rounded(sharpness), np.array(list(map(_rounded, factors))))


def brier_score(tested: Tested) -> float:
    """At the best sharpness, the mean squared distance from the probabilities to the truth."""
    _, errors = _best_sharpness(_log_nearness(tested), np.zeros((1, 1)), tested)
    errors[tested.classes, np.arange(len(tested.classes))] -= 1
    return float(((errors * errors).sum(axis=0) * tested.masses).sum() / tested.masses.sum())


def _log_nearness(tested: Tested) -> Array:
    """[class][row], which NumPy sums over classes far faster."""
    return np.log(np.maximum(nearness(tested.distances.T.copy().T).T, _LEAST_NEARNESS))


def _best_sharpness(logs: Array, shifts: Array, tested: Tested) -> tuple[float, Array]:
    """By Newton's method; and the [class][row] probabilities at it.

    Much as in Platt's scaling, each of n rows is taken to be of its rival class 1 / (n + 2) of
    the time, so that rows that are all right do not make the classifier certain.
    """
    own = (tested.classes, np.arange(len(tested.classes)))
    others = logs.copy()
    others[own] = np.log(_LEAST_NEARNESS)
    shares = tested.masses / tested.masses.sum()
    wanted = (shares * (logs[own] + (others.max(axis=0) - logs[own]) / (len(shares) + 2))).sum()
    (low, high), sharpness = _SHARPNESS_RANGE, _FIRST_SHARPNESS
    for _ in range(_MOST_STEPS):
        odds = np.exp(np.maximum(sharpness * logs + shifts, -300))
        chances = odds / odds.sum(axis=0)
        terms = chances * logs
        means = terms.sum(axis=0)
        excess = float((shares * means).sum() - wanted)
        slope = float((shares * ((terms * logs).sum(axis=0) - means * means)).sum())
        low, high = (sharpness, high) if excess < 0 else (low, sharpness)
        step = sharpness - excess / slope if slope > 0 else low
        step = step if low < step < high else (low * high) ** 0.5
        if abs(step - sharpness) < 2e-3 * sharpness:
            break
        sharpness = step
    return sharpness, chances


def _rounded(value: float) -> float:
    """Logarithms differ in their last bits from one machine to the next."""
    return float(f"{value:.3g}")
