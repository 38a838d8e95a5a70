"""scikit-learn's usual classifiers on the rows that ours learned from, for `--compare`."""

from __future__ import annotations

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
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
from competitive_cli.support.limits import require_memory

BASELINES = ("naive_bayes", "knn", "linear_svm", "random_forest", "logistic_regression")
_NEIGHBOURS = 5
# A forest has about this many nodes for each row, and each keeps a number for every class.
_NODES_PER_ROW = 130


@one_blas_thread()
def baseline_answers(
    model: Classifier, training: Dataset, tested: Matrix
) -> dict[str, tuple[Array, Array]]:
    """By baseline, the class of each encoded row in `tested`, and its [row][class] probabilities
    or, for the SVM, margins. Gaps are filled with means."""
    classes, priors = ClassColumn.as_trained(training, model.roles).codes(training), model.priors
    weights = training.weights
    if model.options.class_weight:
        masses = np.ones(len(training)) if weights is None else weights
        weights = masses * priors[classes] / np.bincount(classes, masses)[classes]
    # The penalties are set against the weights, and the SVM's solver stalls on tiny ones.
    weights = None if weights is None else weights / weights.mean()
    learned = model.encoding.encode(training)
    means = column_means(Rows(learned, weights), Space.plain(model.encoding.width))
    learned, tested = _filled(learned, means), _filled(tested, means)
    count, present = tested.shape[0], np.unique(classes)
    if len(present) == 1 or not (is_sparse(learned) or np.ptp(learned, axis=0).any()):
        return dict.fromkeys(
            BASELINES, (np.full(count, priors.argmax()), np.tile(priors, (count, 1)))
        )
    size = 8 * _NODES_PER_ROW * len(classes) * (len(present) + 8)
    require_memory(size, "the random forest of --compare", "drop --compare, or use fewer rows")

    if is_sparse(learned):
        # Smoothing by 1 is meant for counts, and would drown tf-idf weights.
        bayes = MultinomialNB().fit(learned > 0, classes, weights).predict_proba(tested > 0)
    else:
        # Without a floor on the variance, a label that one class lacks would rule that class out.
        bayes = GaussianNB(var_smoothing=0.01).fit(learned, classes, weights).predict_proba(tested)
    if model.distance.is_angular:
        learned, tested = unit_rows(learned), unit_rows(tested)
    nearest = KNeighborsClassifier(min(_NEIGHBOURS, len(classes))).fit(learned, classes)
    # The primal solver draws no random numbers; the dual's are shared between threads.
    machine = LinearSVC(dual=False, max_iter=10**5).fit(learned, classes, weights)
    margins = machine.decision_function(tested)
    forest = RandomForestClassifier(random_state=model.options.seed % 2**32)
    regression = LogisticRegression(max_iter=10**4)
    found = (
        bayes,
        nearest.predict_proba(tested),
        np.column_stack([-margins, margins]) if margins.ndim == 1 else margins,
        forest.fit(_single(learned), classes, weights).predict_proba(_single(tested)),
        regression.fit(learned, classes, weights).predict_proba(tested),
    )
    answers = {}
    for name, scores in zip(BASELINES, found, strict=True):
        every = np.full((count, len(priors)), min(0.0, scores.min()))
        every[:, present] = scores
        answers[name] = present[scores.argmax(axis=1)], every
    return answers


def _single(values: Matrix) -> Matrix:
    """Trees work in float32, and refuse what overflows it."""
    return values if is_sparse(values) else values.clip(-1e30, 1e30)


def _filled(values: Matrix, means: Array) -> Matrix:
    values = filled(values, means)
    if is_sparse(values):
        # scikit-learn's SVM takes no other type of index.
        values.indices, values.indptr = values.indices.astype("i"), values.indptr.astype("i")
    return values
