"""Kohonen's supervised rules against a row-by-row reference."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from competitive_cli.core.classifier import kohonen
from competitive_cli.core.classifier.kohonen import RULES, KohonenParameters, train_kohonen
from competitive_cli.core.classifier.prototypes import Prototypes
from competitive_cli.core.distances import DISTANCES
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows


def apart(row, weights, distance):
    known = ~np.isnan(row)
    x, w = row[known], weights[:, known]
    if distance == "cosine":
        return np.sqrt(1 - w @ x / np.linalg.norm(w, axis=1) / np.linalg.norm(x))
    return np.linalg.norm(w - x, 1 if distance == "manhattan" else 2, axis=1)


def reference(values, classes, start, distance, schedule):
    rule, epochs, first_rate, _, window, epsilon = schedule
    weights, rates = start.weights.copy(), np.full(len(start.weights), first_rate)
    steps = epochs * len(values)
    for step in range(steps):
        row, wanted = values[step % len(values)], classes[step % len(values)]
        distances = apart(row, weights, distance)
        first, second = np.argsort(distances)[:2]
        signs = np.where(start.classes == wanted, 1, -1)
        rate, pulls = first_rate * (1 - step / steps), {}
        if rule == "lvq1":
            pulls = {first: signs[first] * rate}
        elif rule == "olvq1":
            pulls = {first: signs[first] * rates[first]}
            rates[first] = min(first_rate, rates[first] / (1 + pulls[first]))
        elif signs[first] != signs[second]:
            if distances[first] / distances[second] > (1 - window) / (1 + window):
                pulls = {unit: signs[unit] * rate for unit in (first, second)}
        elif rule == "lvq3" and signs[first] > 0:
            pulls = dict.fromkeys((first, second), epsilon * rate)
        for unit, pull in pulls.items():
            weights[unit] += pull * np.nan_to_num(row - weights[unit])
    return weights


def problem(distance="euclidean"):
    random = np.random.default_rng(0)
    classes = np.arange(60) % 3
    values = random.normal(size=(60, 4)) + classes[:, None]
    values[::7, 1] = np.nan
    unit_classes = np.repeat(np.arange(3), 4)
    start = Prototypes(
        random.normal(size=(12, 4)) + unit_classes[:, None], unit_classes, DISTANCES[distance]
    )
    return Rows(values, classes=classes), start


@pytest.mark.parametrize("distance", ["euclidean", "manhattan", "cosine"])
@pytest.mark.parametrize("rule", RULES)
def test_each_rule_matches_the_reference(rule, distance):
    rows, start = problem(distance)
    schedule = KohonenParameters(rule, 3, 0.1, "file", 0.3, 0.2)
    trained, history = train_kohonen(rows, start, schedule, RandomStream(0))
    expected = reference(rows.values, rows.classes, start, distance, schedule)
    assert trained.weights == pytest.approx(expected)
    assert len(history) == 3


def test_sparse_rows_shown_a_few_at_a_time_give_the_same_bits(monkeypatch):
    rows, start = problem()
    given = (start, KohonenParameters("olvq1", 3, 0.2))
    whole, history = train_kohonen(rows, *given, RandomStream(0))
    monkeypatch.setattr(kohonen, "_CELLS_PER_CALL", 50)
    stored = replace(rows, values=sparse.csr_array(rows.values))
    in_parts, same_history = train_kohonen(stored, *given, RandomStream(0))
    assert np.array_equal(whole.weights, in_parts.weights) and history == same_history
    assert not np.array_equal(
        whole.weights, train_kohonen(rows, *given, RandomStream(1))[0].weights
    )
