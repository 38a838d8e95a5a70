"""Cross-entropy LVQ against its formula, and the path that chooses its stages."""

import numpy as np
import pytest
from scipy import sparse

from competitive_cli.core.classifier import celvq, roc
from competitive_cli.core.classifier.calibration import Tested as HeldOut
from competitive_cli.core.classifier.calibration import calibrate
from competitive_cli.core.classifier.path import Candidates, Stage, choose_stages, follow
from competitive_cli.core.classifier.prediction import class_distances
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows

ROWS, WIDTH, COUNTS = 70, 6, np.array([2, 1, 3])


def problem(form, with_matrix, threads=1):
    random = np.random.default_rng(0)
    values = random.normal(size=(ROWS, WIDTH)) / 2
    values[:, 2:] *= random.random((ROWS, WIDTH - 2)) < 0.4
    if "gaps" in form:
        values[:, 1:][random.random((ROWS, WIDTH - 1)) < 0.1] = np.nan
    stored = sparse.csr_array(values) if "sparse" in form else values.copy()
    rows = Rows(stored, random.random(ROWS) + 0.1, np.arange(ROWS) % 3)
    return values, rows, celvq.Celvq(rows, with_matrix, RandomStream(0), threads)


def reference_distances(values, prototypes):
    factors, floors, means, _ = prototypes.stretches
    metric = prototypes.metric if prototypes.metric.ndim == 2 else np.diag(prototypes.metric)
    distances = np.full((len(values), 3), np.inf)
    for at, row in enumerate(np.where(np.isnan(values), means, values)):
        for unit, label in enumerate(prototypes.classes):
            gaps = factors[unit] * (metric @ (row - prototypes.weights[unit]))
            distances[at, label] = min(distances[at, label], gaps @ gaps + floors[unit])
    return distances


@pytest.mark.parametrize("with_matrix", [False, True])
@pytest.mark.parametrize("form", ["dense", "dense gaps", "sparse", "sparse gaps"])
def test_the_cost_matches_its_formula_and_its_gradient(form, with_matrix):
    values, rows, learner = problem(form, with_matrix)
    numbers = np.arange(5, ROWS)
    start = learner._start(numbers, COUNTS, None)
    cost = celvq.CrossEntropy(learner, numbers, start, 0.3)
    # The axes that pad the matrix stay at 0, as they do in training.
    moving = cost(np.zeros(len(cost.steps)))[1] != 0
    point, *directions = np.random.default_rng(1).normal(size=(5, len(moving))) * moving / 30

    prototypes = cost.prototypes(point)
    distances = reference_distances(values, prototypes)
    assert class_distances(prototypes, 3, rows.values) == pytest.approx(distances)
    chances = (distances**-8.0 / (distances**-8.0).sum(axis=1, keepdims=True))[
        np.arange(ROWS), rows.classes
    ]
    mean = np.average(4 * (1 - chances**0.25)[numbers], weights=rows.masses[numbers])
    value, slope = cost(point)
    assert value == pytest.approx(mean + cost.pulls @ point**2, rel=1e-5)
    for direction in directions:
        rise = cost(point + 3e-3 * direction)[0] - cost(point - 3e-3 * direction)[0]
        assert slope @ direction == pytest.approx(rise / 6e-3, rel=0.02, abs=2e-4)


def test_training_is_alike_on_any_threads(monkeypatch):
    monkeypatch.setattr(celvq, "_PIECE_ROWS", 16)
    stages = [Stage(np.ones(3, int), 1, 5), Stage(COUNTS, 0.1, 5)]
    (one, costs), (two, _) = (follow(problem("dense", True, n)[2], ROWS, stages) for n in (1, 2))
    assert len(costs) == 11 and costs[-1] < costs[0] and len(one.weights) == 6
    assert np.array_equal(one.weights, two.weights) and np.array_equal(one.metric, two.metric)


def test_no_fold_learns_from_the_rows_that_test_it():
    _, rows, learner = problem("dense", True)
    held_out, seen = [np.arange(ROWS) % 4 == fold for fold in range(4)], []

    def watched(numbers, *others):
        seen.append(numbers)
        return learner(numbers, *others)

    candidates = Candidates([np.ones(3, int), COUNTS], [1, 0.1], 5, 5)
    choice = choose_stages(watched, rows, held_out, candidates)
    assert len(seen) >= 8 and len(choice.tested.classes) == ROWS
    assert not any(held_out[at % 4][numbers].any() for at, numbers in enumerate(seen))


@pytest.mark.parametrize("sharpness", [0.5, 3, 40])
def test_calibration_finds_the_sharpness_and_factors_that_made_the_classes(sharpness):
    random = np.random.default_rng(0)
    distances = np.exp(random.normal(size=(20_000, 3)) * 1.5 / sharpness)
    for factors in np.ones(3), np.array([1, 0.2, 0.5]):
        odds = factors * distances**-sharpness
        classes = (odds.cumsum(1) < random.random((len(odds), 1)) * odds.sum(1)[:, None]).sum(1)
        held_out = HeldOut(distances, classes, np.ones(len(classes)))
        found = calibrate(held_out, np.full(3, 1 / 3), with_factors=factors.min() < 1)
        assert found.sharpness == pytest.approx(sharpness, rel=0.05)
        assert found.factors is None or found.factors == pytest.approx(factors, rel=0.1)


def test_very_many_scores_are_merged_and_keep_their_area(monkeypatch):
    random = np.random.default_rng(0)
    chances = random.random(40_000)
    classes = (random.random(len(chances)) < chances).astype(int)
    values, masses = np.column_stack([1 - chances, chances]), random.random(len(chances))
    exact = roc.Scores.of(values, classes, masses)
    monkeypatch.setattr(roc, "_MOST_SCORES", 4000)
    merged = roc.Scores.of(values[:1], classes[:1], masses[:1])
    for rows in np.array_split(np.arange(1, len(classes)), 30):
        merged = roc.Scores.join([merged, roc.Scores.of(values[rows], classes[rows], masses[rows])])
    assert merged.values.size <= 4000
    assert merged.curve(1).area == pytest.approx(exact.curve(1).area, abs=2e-3)
    assert merged.squared_errors == pytest.approx(exact.squared_errors)
