"""scikit-learn's usual classifiers on the rows that ours learned from, for `--compare`."""

from __future__ import annotations

from typing import Any

import numpy as np
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

from competitive_cli.core.blas import one_blas_thread
from competitive_cli.core.matrices import filled, unit_rows
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.tally import column_means
from competitive_cli.data.classes import ClassColumn
from competitive_cli.data.dataset import Dataset
from competitive_cli.model.classifier import Classifier
from competitive_cli.support.arrays import Array, Matrix, is_sparse

BASELINES = ("naive_bayes", "knn", "linear_svm")
_NEIGHBOURS = 5


@one_blas_thread()
def baseline_answers(model: Classifier, training: Dataset, tested: Matrix) -> dict[str, Any]:
    """By baseline, the class of each encoded row in `tested`. Gaps are filled with means."""
    classes, weights = (
        ClassColumn.as_trained(training, model.roles).codes(training),
        training.weights,
    )
    if not np.ptp(classes):
        return dict.fromkeys(BASELINES, classes[0])
    # The SVM's penalty is set against the weights, and its solver stalls on tiny ones.
    weights = None if weights is None else weights / weights.mean()
    learned = model.encoding.encode(training)
    means = column_means(Rows(learned, weights), Space.plain(model.encoding.width))
    learned, tested = _filled(learned, means), _filled(tested, means)
    if is_sparse(learned):
        # Smoothing by 1 is meant for counts, and would drown tf-idf weights.
        bayes = MultinomialNB().fit(learned > 0, classes, weights).predict(tested > 0)
    else:
        bayes = _gaussian_bayes(learned, classes, weights, tested)
    if model.distance.is_angular:
        learned, tested = unit_rows(learned), unit_rows(tested)
    nearest = KNeighborsClassifier(min(_NEIGHBOURS, len(classes))).fit(learned, classes)
    # The primal solver draws no random numbers; the dual's are shared between threads.
    machine = LinearSVC(dual=False, max_iter=10**5).fit(learned, classes, weights)
    return dict(
        zip(BASELINES, (bayes, nearest.predict(tested), machine.predict(tested)), strict=True)
    )


def _gaussian_bayes(learned: Array, classes: Array, weights: Array | None, tested: Array) -> Any:
    if not np.ptp(learned, axis=0).any():
        return np.bincount(classes, weights).argmax()
    # Without a floor on the variance, a label that one class lacks would rule that class out.
    return GaussianNB(var_smoothing=0.01).fit(learned, classes, weights).predict(tested)


def _filled(values: Matrix, means: Array) -> Matrix:
    values = filled(values, means)
    if is_sparse(values):
        # scikit-learn's SVM takes no other type of index.
        values.indices, values.indptr = values.indices.astype("i"), values.indptr.astype("i")
    return values
