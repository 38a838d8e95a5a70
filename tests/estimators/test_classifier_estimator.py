"""`LVQClassifier`."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.utils.estimator_checks import parametrize_with_checks

from competitive_cli import InputError, LVQClassifier, load, read

UNLIKE_REPEATS = "the check sets cv to a list of splits; prototypes and starts also go by rows"
EXCEPTIONS = {
    "check_sample_weight_equivalence_on_dense_data": UNLIKE_REPEATS,
    "check_sample_weight_equivalence_on_sparse_data": UNLIKE_REPEATS,
}


@pytest.fixture
def iris(datasets):
    return read(datasets / "iris.arff")


@pytest.fixture
def X(iris):
    return iris.values[:, :4]


@pytest.fixture
def y(iris):
    return np.array(iris.cells(4))


def frame_of(dataset):
    return pd.DataFrame({name: dataset.cells(at) for at, name in enumerate(dataset.names)})


@parametrize_with_checks([LVQClassifier(epochs=10)], expected_failed_checks=lambda _: EXCEPTIONS)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", ["labor.arff", "made-up-subjects.csv"])
def test_python_gives_the_commands_numbers(name, report, datasets):
    expected = report("classify", datasets / name, "--cv", 3, "--seed", 4)
    rows = read(datasets / name)
    found = LVQClassifier(cv=3, random_state=4).fit(rows).report()
    assert json.loads(found.render("json")) == expected
    frame = frame_of(rows)
    apart = LVQClassifier(random_state=4).fit(frame.drop(columns="class"), frame["class"])
    assert apart.relevances_ == pytest.approx(expected["relevances"], rel=1e-12)


def test_a_class_column_that_y_repeats_is_not_learned_from(iris, y):
    for rows in (iris, frame_of(iris)):
        assert list(LVQClassifier().fit(rows, y).relevances_) == iris.names[:4]
    with pytest.raises(InputError, match="`class_column` and y"):
        LVQClassifier(class_column="last").fit(iris, y)


@pytest.mark.parametrize(
    "labels", [[10, 2, -1], [1.0, 2.0, 0.0], ["b", "10", "a"], [True, False, True]]
)
def test_a_loaded_model_gives_the_same_answers(labels, X, tmp_path):
    y = np.repeat(labels, 50)
    fitted = LVQClassifier().fit(X, y)
    fitted.save(tmp_path / "model.json")
    loaded = load(tmp_path / "model.json")
    assert loaded.classes_.tolist() == fitted.classes_.tolist() == sorted(set(labels))
    assert np.array_equal(loaded.predict(X), fitted.predict(X))
    assert np.array_equal(loaded.predict_proba(X), fitted.predict_proba(X))
    assert loaded.report(X, y)["evaluation"]["accuracy"] == fitted.score(X, y) > 0.95


def test_probabilities_mean_what_they_say(datasets):
    rows = read(datasets / "ionosphere.arff").values
    X, y = rows[:, :-1], rows[:, -1]
    shares = cross_val_predict(LVQClassifier(), X, y, cv=3, method="predict_proba")
    right, confidence = shares.argmax(axis=1) == y, shares.max(axis=1)
    assert confidence.mean() == pytest.approx(right.mean(), abs=0.05)
    assert confidence[right].mean() > confidence[~right].mean() + 0.05
    unknown = LVQClassifier().fit(X, y).predict_proba(np.full((1, 34), np.nan))
    assert unknown[0] == pytest.approx([1 - y.mean(), y.mean()])


@pytest.mark.parametrize(
    ("keywords", "axes"),
    [
        ({"rank": 2}, 2),
        ({"algorithm": "gmlvq"}, 4),
        ({"algorithm": "grlvq", "distance": "cosine"}, 4),
    ],
)
def test_the_nearest_prototype_in_the_learned_space_gives_the_class(keywords, axes, X, y):
    fitted = LVQClassifier(**keywords).fit(X, y)
    rows, units = fitted.transform(X), fitted.transform(fitted.prototypes_)
    assert rows.shape == (150, axes) and len(fitted.get_feature_names_out()) == axes
    nearest = np.linalg.norm(rows[:, None] - units, axis=2).argmin(axis=1)
    assert np.array_equal(fitted.prototype_classes_[nearest], fitted.predict(X))


def test_sparse_rows_give_the_dense_answers(X, y):
    stored = sparse.csr_array(X)
    expected = LVQClassifier().fit(X, y).predict(X)
    assert np.array_equal(LVQClassifier().fit(stored, y).predict(stored), expected)


def test_a_grid_search_and_scores_against_the_class_column(iris, X, y):
    search = GridSearchCV(LVQClassifier(), {"algorithm": ["lvq1", "gmlvq"]}, cv=3).fit(X, y)
    assert search.best_score_ > 0.93
    fitted = LVQClassifier().fit(iris)
    assert fitted.score(iris) == fitted.score(X, y)
    assert fitted.predict(iris[:0]).shape == (0,)
