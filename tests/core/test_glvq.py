"""The GLVQ cost against a plain reference, its gradient, and the descent."""

from itertools import islice

import numpy as np
import pytest
from scipy import sparse

from competitive_cli.core.classifier import learned_distances
from competitive_cli.core.classifier.glvq import Cost, Glvq, GlvqParameters
from competitive_cli.core.classifier.lbfgs import lbfgs_steps
from competitive_cli.core.classifier.path import Stage, follow
from competitive_cli.core.classifier.prototypes import Prototypes, discriminant_axes
from competitive_cli.core.distances import DISTANCES, EUCLIDEAN
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows

ROWS, WIDTH, UNIT_CLASSES = 45, 5, np.array([0, 0, 1, 2, 2])
METRICS = {
    "none": None,
    "diagonal": (WIDTH,),
    "matrix": (WIDTH, WIDTH),
    "limited": (2, WIDTH),
    "local": (len(UNIT_CLASSES), 3, WIDTH),
}
SETTINGS = GlvqParameters(slope=3, regularization=0.5, metric_step=2)


def problem(metric, form, distance="euclidean"):
    random = np.random.default_rng(1)
    values = random.normal(size=(ROWS, WIDTH))
    values[:, 2:] *= random.random((ROWS, WIDTH - 2)) < 0.6
    if "gaps" in form:
        values[:, 2:][random.random((ROWS, WIDTH - 2)) < 0.2] = np.nan
    stored = sparse.csr_array(values) if "sparse" in form else values
    rows = Rows(stored, random.random(ROWS) + 0.1, np.arange(ROWS) % 3)
    shape = METRICS[metric]
    weights = random.normal(size=(len(UNIT_CLASSES), WIDTH))
    return (
        values,
        rows,
        Prototypes(weights, UNIT_CLASSES, DISTANCES[distance], shape and random.normal(size=shape)),
    )


def reference_distance(row, prototypes, unit, distance):
    metric = prototypes.metric
    if metric is None or metric.ndim == 1:
        metric = np.diag(np.ones(WIDTH) if metric is None else metric)
    known = ~np.isnan(row)
    matrix = (metric[unit] if metric.ndim == 3 else metric)[:, known]
    x, w = matrix @ row[known], matrix @ prototypes.weights[unit][known]
    if distance == "cosine":
        return 1 - x @ w / np.linalg.norm(x) / np.linalg.norm(w)
    return np.abs(x - w).sum() if distance == "manhattan" else ((x - w) ** 2).sum()


@pytest.mark.parametrize("form", ["dense", "dense gaps", "sparse", "sparse gaps"])
@pytest.mark.parametrize("distance", ["euclidean", "cosine", "manhattan"])
@pytest.mark.parametrize("metric", METRICS)
def test_the_cost_matches_its_formula_and_its_gradient(metric, distance, form):
    values, rows, start = problem(metric, form, distance)
    units = range(len(UNIT_CLASSES))
    apart = np.array([[reference_distance(x, start, u, distance) for u in units] for x in values])
    for piece in learned_distances.pieces(rows.values, start):
        assert piece.against(start).distances() == pytest.approx(apart[piece.numbers])

    own = rows.classes[:, None] == UNIT_CLASSES
    right, wrong = np.where(own, apart, np.inf).min(1), np.where(own, np.inf, apart).min(1)
    costs = 1 / (1 + np.exp(-SETTINGS.slope * (right - wrong) / (right + wrong)))
    cost = Cost(rows, start, SETTINGS)
    assert cost(np.zeros(cost.size))[0] == pytest.approx(
        np.average(costs, weights=rows.masses), abs=1e-3
    )

    point, *directions = np.random.default_rng(2).normal(size=(5, cost.size)) / 20
    slope = cost(point)[1]
    for direction in directions:
        rise = cost(point + 1e-6 * direction)[0] - cost(point - 1e-6 * direction)[0]
        assert slope @ direction == pytest.approx(rise / 2e-6, rel=1e-4, abs=1e-9)


@pytest.mark.parametrize("metric", METRICS)
def test_training_lowers_the_cost_alike_on_any_threads(metric, monkeypatch):
    monkeypatch.setattr(learned_distances, "_MOST_PIECE_ROWS", 16)
    _, rows, start = problem(metric, "dense gaps")
    learners = (Glvq(rows, lambda *_: start, SETTINGS.slope, threads) for threads in (1, 2))
    stages = [Stage(np.bincount(UNIT_CLASSES), 0.5, epochs) for epochs in (4, 6)]
    (one, costs), (two, _) = (follow(learner, ROWS, stages) for learner in learners)
    assert len(costs) == 11
    assert (np.diff(costs) < 0).all()
    assert np.array_equal(one.weights, two.weights) and np.array_equal(one.metric, two.metric)


def test_descent_finds_the_bottom_of_rosenbrocks_valley():
    from scipy.optimize import rosen, rosen_der

    *_, (point, value) = islice(
        lbfgs_steps(lambda x: (rosen(x), rosen_der(x)), np.zeros(4), 0.1), 200
    )
    assert point == pytest.approx(np.ones(4)) and value < 1e-12


def test_limited_axes_are_orthonormal_and_part_the_classes():
    classes = np.arange(200) % 2
    values = np.random.default_rng(0).normal(size=(200, 30))
    values[:, 7] += 3 * classes
    means = np.array([values[classes == own].mean(axis=0) for own in (0, 1)])
    rows = Rows(values, classes=classes)
    axes = discriminant_axes(rows, Prototypes(means, np.arange(2), EUCLIDEAN), 3, RandomStream(0))
    assert axes @ axes.T == pytest.approx(np.eye(3))
    assert abs(axes[0, 7]) > 0.9
