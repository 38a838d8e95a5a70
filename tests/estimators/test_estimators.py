"""`SOM`, `LVQ`, `read` and `load`."""

import inspect
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from competitive_cli import LVQ, SOM, InputError, load, read

QUICK = {"ordering_epochs": 20, "convergence_epochs": 10}
QUICK_FLAGS = ["--ordering-epochs", 20, "--convergence-epochs", 10]
UNLIKE_REPEATS = "the start and the order of rows are drawn by row, as in scikit-learn's KMeans"
EXCEPTIONS = {
    "check_sample_weight_equivalence_on_dense_data": UNLIKE_REPEATS,
    "check_sample_weight_equivalence_on_sparse_data": UNLIKE_REPEATS,
}


@pytest.fixture
def iris(datasets):
    return read(datasets / "iris.arff")


@pytest.fixture
def X(iris):
    return iris.values[:, :4].copy()


def frame_of(dataset):
    return pd.DataFrame({name: dataset.cells(at) for at, name in enumerate(dataset.names)})


@parametrize_with_checks(
    [SOM(**QUICK), LVQ(epochs=20, restarts=2)], expected_failed_checks=lambda _: EXCEPTIONS
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("estimator", "arguments"),
    [
        (SOM(width=3, n_clusters=2, **QUICK), ["som", "--width", 3, "--clusters", 2, *QUICK_FLAGS]),
        (SOM(size="auto", method="batch"), ["som", "--size", "auto", "--method", "batch"]),
        (LVQ(random_state=4, class_column="none"), ["lvq", "--seed", 4, "--class", "none"]),
        (LVQ(ignore=["pension"], nominal=1), ["lvq", "--ignore", "pension", "--nominal", 1]),
    ],
)
def test_python_gives_the_commands_model(estimator, arguments, report, datasets, tmp_path):
    path = datasets / "labor.arff"
    expected = report(*arguments, path, "--save", tmp_path / "command.json")
    data = read(path)
    estimator.fit(data).save(tmp_path / "python.json")
    assert (tmp_path / "python.json").read_bytes() == (tmp_path / "command.json").read_bytes()
    assert estimator.report() == expected

    loaded = load(tmp_path / "command.json")
    assert type(loaded) is type(estimator)
    assert (loaded.cluster_centers_ == estimator.cluster_centers_).all()
    assert (loaded.predict(data) == estimator.labels_).all()
    frame = frame_of(data)
    assert (loaded.predict(frame[frame.columns[::-1]]) == estimator.labels_).all()
    assert (clone(loaded).fit(frame).cluster_centers_ == estimator.cluster_centers_).all()


def test_methods_match_a_plain_reference(X):
    som = SOM(width=3, scale="none", **QUICK).fit(X)
    apart = np.linalg.norm(X[:, None] - som.cluster_centers_, axis=2)
    assert som.transform(X) == pytest.approx(apart)
    assert (som.predict(X) == apart.argmin(axis=1)).all() and (som.predict(X) == som.labels_).all()
    weights = np.arange(150)
    assert som.score(X, None, weights) == pytest.approx(
        -np.average(apart.min(axis=1), None, weights)
    )


def test_centres_are_in_the_datas_units_and_follow_the_weights(X):
    weights = np.arange(150.0)
    centres = LVQ(n_clusters=1, method="batch").fit(X, sample_weight=weights).cluster_centers_
    assert centres[0] == pytest.approx(np.average(X, 0, weights))


def test_a_merged_map_has_units_and_clusters(X):
    som = SOM(width=4, height=3, n_clusters=2, **QUICK).fit(X)
    assert som.cluster_centers_.shape == (12, 4) and set(som.labels_) == {0, 1}
    assert (som.winners(X) == som.transform(X).argmin(axis=1)).all()


def test_assignments_are_the_commands_rows(iris, complearn, datasets, tmp_path):
    som = SOM(**QUICK).fit(iris)
    som.save(tmp_path / "map.json")
    complearn("predict", tmp_path / "map.json", datasets / "iris.arff", "-o", tmp_path / "a.csv")
    expected = pd.read_csv(tmp_path / "a.csv")
    pd.testing.assert_frame_equal(pd.DataFrame(som.assignments(iris)), expected)


def test_every_column_of_an_array_is_a_feature_but_a_frame_has_roles(X):
    counted = np.column_stack([np.arange(150), X, np.full(150, np.nan)])
    assert LVQ().fit(counted).cluster_centers_.shape == (2, 6)
    assert LVQ().fit(pd.DataFrame(counted)).cluster_centers_.shape == (2, 6)
    assert LVQ(ignore=1, class_column="last").fit(counted).cluster_centers_.shape == (2, 4)
    frame = pd.DataFrame(counted, columns=["id", *"abcd", "empty"])
    assert LVQ().fit(frame).cluster_centers_.shape == (2, 4)


def test_columns_without_names_are_matched_by_position(iris, X):
    named, bare = LVQ().fit(iris), LVQ().fit(X)
    assert (named.predict(X) == named.labels_).all()
    assert (bare.predict(frame_of(iris).iloc[:, :4]) == named.labels_).all()
    with pytest.raises(ValueError, match="X has 3 features, but LVQ is expecting 4"):
        named.predict(X[:, :3])
    with pytest.raises(InputError, match="needs a column 'petalwidth'"):
        named.predict(frame_of(iris).drop(columns="petalwidth"))


def test_a_bare_matrix_may_hold_words_but_not_codes_for_them(datasets):
    data = read(datasets / "labor.arff")
    lvq, cells = LVQ().fit(data), frame_of(data).to_numpy()
    assert (lvq.predict(cells) == lvq.labels_).all()
    assert (LVQ().fit(cells[:, :-1].tolist()).labels_ == lvq.labels_).all()
    with pytest.raises(InputError, match="holds labels"):
        lvq.predict(data.values)


def test_gaps_and_unseen_labels():
    frame = pd.DataFrame({"a": [0, 1, None, 9, 10], "b": pd.Categorical(list("xxyyy"))})
    lvq = LVQ(class_column="none").fit(frame)
    assert list(lvq.labels_ == lvq.labels_[0]) == [True, True, False, False, False]
    with pytest.warns(UserWarning, match="2 unseen labels in the column 'b'"):
        found = lvq.predict(pd.DataFrame({"a": [0, None], "b": ["z", "z"]}))
    assert list(found) == [lvq.labels_[0], -1]


def test_sparse_and_dense_give_the_same_model():
    matrix = sparse.random(200, 100, 0.05, "csr", random_state=0)
    thin, full = (LVQ(method="batch").fit(X) for X in (matrix, matrix.toarray()))
    assert (thin.cluster_centers_ == full.cluster_centers_).all()
    assert thin.transform(matrix) == pytest.approx(full.transform(matrix.toarray()))


def test_a_matrix_of_the_features_alone_will_do():
    matrix = sparse.eye(4, 5000, format="csr")
    lvq = LVQ(ignore=1, method="batch", restarts=1).fit(matrix)
    assert (lvq.predict(matrix[:, 1:]) == lvq.labels_).all()


def test_infinity_is_refused(X):
    lvq = LVQ().fit(X)
    X[7, 2] = np.inf
    for method in (lvq.predict, lvq.fit):
        with pytest.raises(InputError, match="infinit"):
            method(X)


def test_fit_does_not_copy_a_float32_array():
    X = np.random.default_rng(0).random((200_000, 32), np.float32)
    X.flags.writeable = False
    tracemalloc.start()
    SOM(epochs=1, scale="none", n_jobs=1).fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 2


def test_pipelines_and_grid_searches(iris, X):
    y = iris.cells(4)
    pipeline = make_pipeline(StandardScaler(), SOM(height=1, **QUICK), LogisticRegression())
    search = GridSearchCV(pipeline.set_output(transform="pandas"), {"som__width": [1, 3]}, cv=3)
    assert search.fit(X, y).best_params_ == {"som__width": 3}
    alone = GridSearchCV(LVQ(), {"n_clusters": np.array([1, 3])}, cv=3, error_score="raise")
    assert alone.fit(iris).best_params_ == {"n_clusters": 3}


def test_a_report_shows_as_text_and_a_pickle_holds_no_rows(iris, complearn, datasets):
    lvq = LVQ().fit(iris)
    assert repr(lvq.report()) == complearn("lvq", datasets / "iris.arff").out
    restored = pickle.loads(pickle.dumps(lvq))
    assert restored.report(iris) == lvq.report()
    with pytest.raises(InputError, match="pass X"):
        restored.report()
    with pytest.raises(NotFittedError):
        LVQ().report()


def test_keywords_are_declared_documented_and_named_in_errors(X, datasets):
    keywords = inspect.signature(SOM).parameters
    assert {"width", "n_clusters", "random_state", "n_jobs", "class_column"} <= keywords.keys()
    assert all(f"\n{keyword} : " in SOM.__doc__ for keyword in keywords)
    assert "--" not in SOM.__doc__.replace("---", "").replace("\n-\n", "")
    with pytest.raises(TypeError, match="widht"):
        SOM(widht=3)
    with pytest.raises(ValueError, match="`n_clusters` must be a whole number"):
        SOM(n_clusters=0).fit(X)
    with pytest.raises(TypeError, match="did you mean 'delimiter'"):
        read(datasets / "iris.arff", delimeter=";")


def test_scikit_learns_spellings_of_seeds_and_cores(X):
    first, second = (LVQ(random_state=np.random.RandomState(1), n_jobs=-1).fit(X) for _ in "ab")
    assert first.model_.options.seed == second.model_.options.seed != 0
    assert LVQ(random_state=None).fit(X).model_.options.seed == 0
