"""The classifier's distances against a plain search, where some numbers are far from the rest."""

import numpy as np
import pytest
from helpers import references
from scipy import sparse

from competitive_cli import LVQClassifier, read
from competitive_cli.core.classifier.prediction import class_distances
from competitive_cli.core.classifier.prototypes import Prototypes
from competitive_cli.core.distances import DISTANCES

METRIC_SHAPES = {"none": None, "diagonal": (4,), "matrix": (4, 4), "local": (5, 4, 4)}


def plain_distance(row, unit, matrix, distance):
    known = ~np.isnan(row)
    row, unit, matrix = row[known], unit[known], matrix[:, known]
    if distance == "euclidean":
        return ((matrix @ (row - unit)) ** 2).sum()
    if distance == "manhattan":
        return np.abs(matrix @ (row - unit)).sum()
    return references.distances((matrix @ row)[None], (matrix @ unit)[None], distance).item()


@pytest.mark.parametrize("far", [1e10, 1e13])
def test_one_far_cell_does_not_hide_the_nearest_prototype(far, datasets):
    iris = read(datasets / "iris.arff")
    X, y = iris.values[:, :4].copy(), iris.cells(4)
    X[0, 0] = far
    fitted = LVQClassifier(scale="none", algorithm="lvq1").fit(X, y)
    nearest = ((X[:, None] - fitted.prototypes_) ** 2).sum(axis=2).argmin(axis=1)
    assert np.array_equal(fitted.predict(X), fitted.prototype_classes_[nearest])


@pytest.mark.parametrize("far_units", [1, 2, 4])
@pytest.mark.parametrize("stored", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("distance", DISTANCES)
@pytest.mark.parametrize("kind", METRIC_SHAPES)
def test_distances_keep_their_digits(kind, distance, stored, far_units):
    random = np.random.default_rng(0)
    units, rows = random.normal(size=(5, 4)), random.normal(size=(40, 4))
    units[:far_units, 0] += 1e15
    rows[:10, 0] += 1e15
    rows[10:20, 0] = np.nan
    shape = METRIC_SHAPES[kind]
    metric = shape and random.normal(size=shape)
    shared = np.eye(4) if metric is None else np.diag(metric) if metric.ndim == 1 else metric
    pairs = list(zip(units, np.broadcast_to(shared, (5, 4, 4)), strict=True))
    expected = [[plain_distance(row, *pair, distance) for pair in pairs] for row in rows]
    prototypes = Prototypes(units, np.arange(5), DISTANCES[distance], metric)
    found = class_distances(prototypes, 5, stored(rows))
    assert found == pytest.approx(np.array(expected), rel=1e-8, abs=1e-9)
