"""What the estimators make of frames and arrays that could be read in more than one way."""

import pickle
import threading
from functools import partial
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from helpers.tables import labels_of
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_info, threadpool_limits

from competitive_cli import LVQ, SOM, InputError, LVQClassifier, __version__, load, read
from competitive_cli.backends.dask.worker import run_task
from competitive_cli.core.blas import one_blas_thread

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture
def X(datasets):
    return read(datasets / "iris.arff").values[:, :4].copy()


@pytest.fixture
def y():
    return np.repeat([0, 1, 2], 50)


@pytest.fixture
def flags(X):
    """Two numbers and a last, boolean column, as `get_dummies` makes it."""
    frame = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "long": np.where(X[:, 2] > 3, "yes", "no")})
    return pd.get_dummies(frame, drop_first=True)


def reloaded(fitted, folder):
    fitted.save(folder / "model.json")
    return load(folder / "model.json")


@pytest.mark.parametrize("order", [[0, 1, 2, 3], [2, 0, 3, 1]])
def test_numbered_columns_are_matched_by_name(order, X, tmp_path):
    frame = pd.DataFrame(X)
    fitted = LVQ(n_clusters=3).fit(frame[order])
    for model in fitted, reloaded(fitted, tmp_path):
        for rows in frame, frame[[3, 1, 0, 2]], frame[order].rename(columns=str), X[:, order]:
            assert np.array_equal(model.predict(rows), fitted.labels_)


def test_a_frame_made_of_an_array_still_fits_any_model_by_position(X):
    for rows in X, pd.DataFrame(X, columns=list("abcd")):
        fitted = LVQ().fit(rows)
        assert np.array_equal(fitted.predict(pd.DataFrame(X)), fitted.labels_)
    assert not hasattr(LVQ().fit(pd.DataFrame(X)), "feature_names_in_")


@pytest.mark.parametrize(
    "form", [pd.DataFrame, pd.DataFrame.convert_dtypes, pa.table, lambda f: f.astype(object)]
)
def test_booleans_are_0_and_1(form, flags):
    numbers = flags.astype(float)
    fitted, expected = LVQ(scale="none").fit(form(flags)), LVQ(scale="none").fit(numbers)
    assert np.array_equal(fitted.cluster_centers_, expected.cluster_centers_)
    assert np.array_equal(fitted.transform(numbers), expected.transform(form(flags)))


def test_a_model_of_the_words_true_and_false_takes_0_and_1(flags):
    fitted = LVQ(nominal="long_yes", class_column="none").fit(flags)
    assert set(labels_of(fitted.model_, "long_yes")) == {"True", "False"}
    for rows in flags.astype(float), flags.to_numpy(float):
        assert np.array_equal(fitted.transform(rows), fitted.transform(flags))


def test_a_boolean_class_is_the_same_class_as_0_and_1(flags):
    numbers = flags.astype({"long_yes": int})
    for trained in LVQClassifier().fit(flags), LVQClassifier(nominal="long_yes").fit(flags):
        assert trained.score(numbers) == trained.score(flags) > 0.95
        assert len(trained.report(numbers)["evaluation"]["labels"]) == 2


def test_numbers_held_as_strings_are_numbers(X):
    X[3, 1] = np.nan
    expected = LVQ().fit(X)
    strings = X.astype(str)
    for rows in strings, strings.astype(bytes), strings.tolist(), pd.DataFrame(strings):
        fitted = LVQ().fit(rows)
        assert np.array_equal(fitted.cluster_centers_, expected.cluster_centers_)
        assert np.array_equal(fitted.predict(rows), expected.labels_)


def test_codes_categories_and_told_columns_stay_labels():
    frame = pd.DataFrame(
        {
            "code": ["007", "010", "007", "123"],
            "category": pd.Categorical(["1", "2", "3", "1"]),
            "version": ["1.1", "1.10", "1.1", "2"],
            "size": ["1.5", "2", "3", "4"],
        }
    )
    model = LVQ(nominal="version").fit(frame).model_
    assert list(model.encoding.kinds.values()) == ["nominal"] * 3 + ["numeric"]
    assert set(labels_of(model, "version")) == {"1.1", "1.10", "2"}


def test_with_y_no_feature_is_taken_for_an_id():
    frame = pd.DataFrame({"dose": range(1, 41), "noise": np.random.default_rng(0).random(40)})
    frame["order_number"] = 7 * frame.dose
    y = frame.dose > 20
    fitted = LVQClassifier().fit(frame, y)
    assert list(fitted.relevances_) == list(frame) and fitted.score(frame, y) > 0.9
    assert LVQ().fit(frame, y).cluster_centers_.shape == (2, 3)
    assert list(LVQClassifier(id="dose", ignore=3).fit(frame, y).relevances_) == ["noise"]
    frame["day"] = pd.date_range("2020-01-01", periods=40)
    with pytest.warns(UserWarning, match="'day' is not trained on, since it holds dates"):
        LVQClassifier().fit(frame, y)


@pytest.mark.parametrize("last", [{"town": ["Rome", "Oslo"] * 20}, {"churn": [0, 1] * 20}])
def test_with_y_no_last_feature_is_taken_for_the_class(last, tmp_path):
    frame, y = pd.DataFrame({"x": np.random.default_rng(0).random(40)} | last), np.arange(40) % 3
    assert LVQ().fit(frame).model_.roles.class_name in last
    LVQ().fit(frame, y).save(tmp_path / "model.json")
    assert load(tmp_path / "model.json").model_.roles.named("feature") == list(frame)
    assert LVQ().fit(frame.assign(label=y), y).model_.roles.class_name == "label"


def test_any_part_of_what_was_read_is_matched_to_the_models_spellings(tmp_path):
    (tmp_path / "old.csv").write_text("town,x\n" + "Paris,1\nLondon,1\nRome,2\n" * 4)
    (tmp_path / "new.csv").write_text("town,x\n" + "PARIS,1\nlondon,1\n" * 4)
    fitted, rows = LVQ(n_clusters=3).fit(read(tmp_path / "old.csv")), read(tmp_path / "new.csv")
    for part in slice(3), np.array([5, 0]):
        assert np.array_equal(fitted.transform(rows[part]), fitted.transform(rows)[part])


def test_the_options_of_read_reach_the_test_file(tmp_path):
    (tmp_path / "train.csv").write_text("x\tclass\n1,5\ta\n1200,5\tb\n")
    (tmp_path / "test.csv").write_text("x\tclass\n2\ta\n1.234\tb\n")
    rows = read(tmp_path / "train.csv", decimal=",")
    fitted = LVQClassifier(test=str(tmp_path / "test.csv")).fit(rows)
    assert fitted.report()["evaluation"]["accuracy"] == 1


@pytest.mark.parametrize(
    "estimator",
    [LVQ(n_clusters=5), LVQ(n_clusters=5, method="batch"), SOM(size=9, n_clusters=5, epochs=5)],
)
def test_more_clusters_than_distinct_rows_gives_a_warning(estimator):
    with pytest.warns(ConvergenceWarning, match="of the 5 clusters won a row"):
        estimator.fit([[0.0], [1.0], [5.0]] * 4)


def test_a_class_of_no_weight_is_not_a_class(X, y, tmp_path):
    fitted = LVQClassifier().fit(X, y, y != 1)
    loaded = reloaded(fitted, tmp_path)
    assert fitted.classes_.tolist() == loaded.classes_.tolist() == [0, 2]
    assert np.array_equal(fitted.predict_proba(X), loaded.predict_proba(X))


@pytest.mark.parametrize(
    ("estimator", "name"), [(SOM(epochs=2), "cluster_centers_"), (LVQClassifier(), "prototypes_")]
)
def test_centres_cannot_be_changed_to_no_effect(estimator, name, X, y):
    assert not hasattr(estimator, name)
    for fitted in estimator.fit(X, y), pickle.loads(pickle.dumps(estimator)):
        with pytest.raises(AttributeError, match="cannot be set"):
            setattr(fitted, name, getattr(fitted, name) + 1)
        with pytest.raises(ValueError, match="read-only"):
            getattr(fitted, name)[0] = 0


@pytest.mark.parametrize("estimator", [LVQ(), LVQClassifier(rank=2)])
def test_feature_names_are_the_frames_own(estimator, X, y):
    frame = pd.DataFrame(X, columns=[" a", "b ", "", "b"])
    pipeline = make_pipeline(StandardScaler(), estimator).set_output(transform="pandas")
    assert len(pipeline.fit(frame, y).get_feature_names_out()) == 2
    assert estimator.feature_names_in_.tolist() == list(frame)


def test_the_class_column_is_no_feature_name_without_y(X, y):
    frame = pd.DataFrame({" a": X[:, 0], "class ": y, "b": X[:, 2]})
    assert LVQClassifier().fit(frame).feature_names_in_.tolist() == [" a", "b"]


def test_threads_leave_the_hosts_settings_as_they_were(X, y):
    fitted = LVQClassifier(rank=2, cv=2, compare=True).fit(X, y)
    fitted.plot("training")
    results = []

    def use():
        for _ in range(30):
            fitted.transform(X)
        fitted.report()
        results.append(fitted.plot("projection").as_bytes("svg"))

    with threadpool_limits(2), matplotlib.rc_context({"font.size": 30}):
        threads = [threading.Thread(target=use) for _ in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        assert {pool["num_threads"] for pool in threadpool_info()} == {2}
        assert matplotlib.rcParams["font.size"] == 30
    assert len(results) == 4 and len(set(results)) == 1


def test_tasks_that_overlap_on_dasks_threads_leave_blas_as_it_was():
    entered, left = threading.Event(), threading.Event()
    attempt = partial(run_task, __version__)
    second = threading.Thread(target=attempt, args=[lambda: (entered.set(), left.wait())])
    with threadpool_limits(2):
        attempt(lambda: (second.start(), entered.wait()))
        left.set()
        second.join()
        assert {pool["num_threads"] for pool in threadpool_info()} == {2}


def test_callers_do_not_wait_for_each_other_where_blas_has_one_thread_already():
    def use():
        with one_blas_thread():
            pass

    other = threading.Thread(target=use)
    with threadpool_limits(1), one_blas_thread():
        other.start()
        other.join(5)
        assert not other.is_alive()


@pytest.mark.parametrize("writer", ["to_csv", "to_excel", "to_parquet"])
def test_the_command_reads_booleans_for_a_model_of_numbers(writer, flags, complearn, tmp_path):
    fitted = LVQ(n_clusters=4).fit(flags.astype(float))
    fitted.save(tmp_path / "model.json")
    path = tmp_path / f"rows.{writer[3:].replace('excel', 'xlsx')}"
    getattr(flags.assign(spare=flags.long_yes), writer)(path, index=False)
    answers = tmp_path / "answers.csv"
    outcome = complearn("predict", tmp_path / "model.json", path, "--with-columns", "-o", answers)
    assert outcome == (0, "", "")
    found = pd.read_csv(answers)
    assert np.array_equal(found.cluster, fitted.labels_) and found.spare.dtype == bool


def test_an_npy_file_of_strings_holds_numbers(X, report, tmp_path):
    np.save(tmp_path / "strings.npy", X.astype(str))
    np.save(tmp_path / "numbers.npy", X)
    strings, numbers = (report("lvq", tmp_path / f"{name}.npy") for name in ("strings", "numbers"))
    assert strings["clusters"] == numbers["clusters"]


def test_a_dask_frame_has_the_kinds_of_the_frame(flags):
    dd = pytest.importorskip("dask.dataframe")
    frame = flags.astype({"a": str})
    found = LVQ(method="batch").fit(dd.from_pandas(frame, npartitions=4))
    expected = LVQ(method="batch").fit(flags.astype(float))
    assert np.array_equal(found.cluster_centers_, expected.cluster_centers_)


def test_a_files_last_column_of_booleans_is_not_taken_for_the_class(flags, report, tmp_path):
    flags.to_parquet(tmp_path / "rows.parquet")
    columns = report("lvq", tmp_path / "rows.parquet")["data"]["attributes"]
    assert [column["role"] for column in columns] == ["feature"] * 3


def test_score_refuses_the_weights_that_fit_refuses(X):
    with pytest.raises(ValueError, match="weights add up to more than"):
        LVQ().fit(X).score(X, sample_weight=np.full(len(X), 1e308))


@pytest.mark.parametrize("path", ["rows.csv", Path("rows.csv")], ids=repr)
@pytest.mark.parametrize("kind", [SOM, LVQ, LVQClassifier])
def test_a_path_in_place_of_data_is_pointed_to_read(kind, path, X):
    fitted = kind(epochs=2).fit(X, np.arange(len(X)) // 50)
    for method in (kind().fit, fitted.predict, fitted.report):
        with pytest.raises(InputError, match=r"not a path; pass read\('rows.csv'\)"):
            method(path)
