"""`--scale auto`: long tails, far values, labels and constants, and what is said of them."""

import csv
import io
import json
import math

import made_up
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.stats import chi2_contingency
from sklearn.metrics import adjusted_rand_score

from competitive_cli import LVQ, SOM, LVQClassifier, load, read
from competitive_cli.data.association import strongest_association
from competitive_cli.data.transforms import Transform, transformed, untransformed
from competitive_cli.support.arrays import dense


def columns_of(found):
    return {column["name"]: column for column in found["data"]["attributes"]}


def encoded(model):
    table = model._trained_on
    return dense(model.model_.encoding.encode(table.take(np.arange(len(table)))))


def write(frame, path):
    frame.to_csv(path, index=False)
    return path


@pytest.fixture
def random():
    return np.random.default_rng(5)


@given(st.floats(-1e100, 1e100), st.floats(-1e3, 1e3), st.floats(1e-6, 1e6))
def test_the_logarithm_is_the_c_librarys_and_can_be_undone(value, origin, cofactor):
    transforms = np.array([Transform(origin=origin, cofactor=cofactor)])
    moved = (value - origin) / cofactor
    found = transformed(np.array([value, np.nan])[:, None], transforms)
    expected = math.copysign(math.log1p(abs(moved)), moved)
    assert found[0, 0] == pytest.approx(expected, rel=1e-14, abs=1e-15)
    assert np.isnan(found[1, 0])
    assert untransformed(found, transforms)[0, 0] == pytest.approx(value, rel=1e-11, abs=1e-8)


@pytest.mark.parametrize("seed", range(20))
def test_plain_columns_are_scaled_as_ever(seed):
    random = np.random.default_rng(seed)
    count = int(random.integers(100, 3000))
    bump = 8 * (random.random(count) < 0.1) + random.normal(size=count)
    rows = np.column_stack(
        [random.normal(size=count), random.random(count), random.integers(1, 6, count), bump]
    )
    auto, ranged = (LVQ(scale=scale, method="batch").fit(rows) for scale in ("auto", "range"))
    assert (auto.cluster_centers_ == ranged.cluster_centers_).all()


def test_a_classifier_keeps_z_scores_for_plain_columns(report, datasets):
    auto, scored = (
        report("classify", datasets / "iris.arff", "--cv", 0, "--scale", scale)
        for scale in ("auto", "zscore")
    )
    assert auto["prototypes"] == scored["prototypes"]


@pytest.mark.parametrize("kind", ["amount", "debt", "zeros", "both ends"])
@pytest.mark.parametrize("size", [1e-200, 1, 1e200])
def test_a_long_tail_counts_as_much_as_a_plain_column(random, kind, size):
    amount = np.exp(1.5 * random.normal(size=2000))
    tail = {
        "amount": amount,
        "debt": -amount,
        "zeros": amount * (random.random(2000) < 0.5),
        "both ends": random.standard_cauchy(2000),
    }[kind]
    model = LVQ(method="batch").fit(np.column_stack([size * tail, random.normal(size=2000)]))
    deviations = encoded(model).std(axis=0)
    assert 0.9 < deviations[0] / deviations[1] < 1.8
    assert "log" in columns_of(model.report())["column1"]


@pytest.mark.parametrize("seed", [1, 4, 11, 12])
def test_segments_in_amounts_are_found_beside_unrelated_labels(seed):
    frame, truth = made_up.customers(seed)
    model = LVQ(n_clusters=truth.max() + 1, class_column="none", method="batch").fit(frame)
    assert adjusted_rand_score(truth, model.labels_) > 0.9
    for name, column in columns_of(model.report()).items():
        assert (column.get("downweighted") == "unrelated") == name.startswith("label")


@pytest.mark.parametrize("sentinel", [999, -999, 9.97e36, 1.7e308])
@pytest.mark.parametrize("share", [0.002, 0.15])
@pytest.mark.parametrize("kind", ["normal", "rating", "amount"])
def test_a_sentinel_leaves_the_scale_of_the_other_values(random, sentinel, share, kind):
    values = {
        "normal": random.normal(size=1000),
        "rating": random.integers(1, 6, 1000) * 1.0,
        "amount": np.exp(0.6 * random.normal(size=1000)),
    }[kind]
    rows = np.column_stack([values, random.normal(size=1000)])
    count = round(1000 * share)
    rows[:count, 0] = sentinel
    clean, dirty = (LVQ(method="batch").fit(each) for each in (rows[count:], rows))
    spans = np.ptp(encoded(clean)[:, 0]), np.ptp(encoded(dirty)[count:, 0])
    assert spans[1] == pytest.approx(spans[0], rel=0.1)
    assert np.abs(encoded(dirty)).max() < 2.5
    assert (
        columns_of(dirty.report())["column1"]["far"].items()
        >= {"rows": count, "values": [sentinel]}.items()
    )
    assert dirty.assignments(rows)["outlier"][:count].all()


@pytest.mark.parametrize(
    ("sentinel", "count"), [(99_999, 1), (99_999, 5), (9999, 20), (12_000, 20)]
)
def test_a_sentinel_in_an_amount_is_named_and_keeps_its_log(random, sentinel, count):
    rows = np.column_stack([np.exp(5 + random.normal(size=2000)), random.normal(size=2000)])
    rows[:count, 0] = sentinel
    column = columns_of(LVQ(method="batch").fit(rows).report())["column1"]
    assert "log" in column and column["far"]["codes"] == [sentinel]
    assert column["clip"]["high"] < sentinel


def test_slips_of_many_sizes_do_not_hide_each_other(random):
    rows = random.normal(size=(2000, 2)) * [9000, 1] + 52_000
    rows[:8, 0] = 1.5e5, 2e5, 2.6e5, 4e5, 666_666, 999_999, 2.1e6, 5.2e6
    assert columns_of(LVQ(method="batch").fit(rows).report())["column1"]["far"]["rows"] == 8


@pytest.mark.parametrize(("code", "count"), [(9, 20), (-9, 20), (99, 330), (-999, 400)])
def test_a_survey_code_is_named(random, code, count):
    rows = random.integers(1, 7, (1000, 3)) * 1.0
    rows[:count, 0] = code
    column = columns_of(LVQ(method="batch").fit(rows).report())["column1"]
    assert "log" not in column and column["far"]["codes"] == [code]


def test_a_small_count_is_left_plain(random):
    rows = np.column_stack([random.geometric(0.55, 2000).clip(max=7) - 1, random.normal(size=2000)])
    assert not len(LVQ(method="batch").fit(rows).model_.encoding.transformed_columns)


@pytest.mark.parametrize("command", [["lvq"], ["som", "--size", "auto"]])
def test_a_long_tail_of_subnormal_numbers_is_clustered(report, tmp_path, random, command):
    frame = pd.DataFrame(1e-310 * np.exp(random.normal(size=(200, 2))), columns=["a", "b"])
    clusters = report(*command, write(frame, tmp_path / "t.csv"))["clusters"]
    assert min(cluster["attributes"]["a"]["value"] for cluster in clusters) > 0


def test_one_row_of_999s_does_not_spoil_a_classifier(complearn, report, datasets, tmp_path):
    path = tmp_path / "iris.arff"
    path.write_text((datasets / "iris.arff").read_text() + "\n999,999,999,999,Iris-setosa\n")
    assert report("classify", path)["evaluation"]["accuracy"] > 0.94
    text = complearn("classify", path, "--cv", 0).out
    assert "Far from the rest in sepallength: 999 (1 row, clipped at 8.8)" in text
    assert "--missing 999" in text
    assert "Far from" not in complearn("classify", path, "--cv", 0, "--missing", 999).out


def test_a_slip_outside_the_sample_of_a_large_table_is_found(random):
    rows = random.normal(size=(60_000, 3))
    rows[12_345, 1] = 5000
    model = LVQ(n_clusters=3).fit(rows)
    assert 5000 not in model._trained_on.sample.values
    assert columns_of(model.report())["column2"]["far"] == {
        "rows": 1,
        "values": [5000],
        "codes": [],
    }
    assert np.bincount(model.labels_).min() > 10_000


@pytest.mark.parametrize("skewed", [False, True])
def test_a_wild_income_is_an_outlier_among_many_labels(random, skewed):
    noise = random.normal(size=2000)
    frame = pd.DataFrame({"income": 52_000 * np.exp(0.3 * noise) if skewed else 52e3 + 2e4 * noise})
    kinds = random.integers(4, size=2000)
    for at in range(25):
        frame[f"q{at}"] = np.array(list("abcd"))[(kinds + (random.random(2000) < 0.5) * at) % 4]
    wild = frame.copy()
    wild.loc[7, "income"] = 666_666
    for trained_on in frame, wild:
        model = LVQ(n_clusters=4, class_column="none", method="batch").fit(trained_on)
        flagged = model.assignments(wild)["outlier"]
        assert flagged[7] and flagged.mean() < 0.03


@pytest.mark.parametrize("spread", [0.5, 1, 2])
def test_an_honest_long_tail_holds_no_outliers(random, spread):
    rows = random.normal(size=(20_000, 3))
    rows[:, 0] = np.exp(spread * rows[:, 0])
    model = LVQ(n_clusters=4).fit(rows)
    assert model.assignments(rows)["outlier"][np.argsort(rows[:, 0])[-100:]].mean() < 0.1
    assert "far" not in columns_of(model.report())["column1"]


def test_a_related_label_counts_like_a_number_however_it_is_written(random):
    side = random.integers(2, size=600)
    frame = pd.DataFrame({"a": random.normal(size=600) + side, "b": random.normal(size=600)})
    found = []
    for spelt in side + 1, np.array(["no", "yes"])[side]:
        model = LVQ(class_column="none", method="batch").fit(frame.assign(channel=spelt))
        deviations = encoded(model).std(axis=0)
        assert deviations[2] == pytest.approx(deviations[:2].mean(), rel=0.01)
        found.append(
            sorted(one["description"].split("; ")[0] for one in model.report()["clusters"])
        )
    assert found == [
        ["channel always 1", "channel always 2"],
        ["channel always no", "channel always yes"],
    ]


@pytest.mark.parametrize("seed", range(10))
def test_association_is_cramers_v_less_what_chance_gives(seed):
    random = np.random.default_rng(seed)
    own = random.integers(-1, 3, 400)
    others = (
        own[:, None] * (random.random((400, 3)) < 0.6) + random.integers(2, size=(400, 3))
    ) % 4
    others[random.random(others.shape) < 0.1] = -1
    expected = []
    for other in others.T:
        both = (own >= 0) & (other >= 0)
        table = pd.crosstab(own[both], other[both])
        squares, _, freedom, _ = chi2_contingency(table, correction=False)
        beyond = squares - freedom - 3 * math.sqrt(2 * freedom)
        expected.append(math.sqrt(max(0, beyond) / both.sum() / (min(table.shape) - 1)))
    assert strongest_association(own, others) == pytest.approx(max(expected))


@pytest.mark.parametrize("command", ["som", "lvq", "classify"])
def test_a_column_that_varies_by_rounding_is_constant(complearn, report, tmp_path, random, command):
    frame = pd.DataFrame({"a": random.normal(size=80), "level": 0.3})
    frame["class"] = np.where(frame["a"] > 0, "up", "down")
    exact = report(command, write(frame, tmp_path / "t.csv"))
    frame.loc[::2, "level"] = 0.1 + 0.2
    rounded = report(command, write(frame, tmp_path / "t.csv"))
    for key in ("quality", "classes", "relevances"):
        assert rounded.get(key) == exact.get(key)
    assert "Constant: level" in complearn(command, tmp_path / "t.csv").out


def test_a_report_is_in_the_datas_units(complearn, report, tmp_path, random):
    spend = np.exp(np.repeat([3, 6], [800, 200]) + 0.7 * random.normal(size=1000))
    path = write(pd.DataFrame({"spend": spend}), tmp_path / "t.csv")
    big = min(report("lvq", path)["clusters"], key=lambda cluster: cluster["size"])
    cell = big["attributes"]["spend"]
    assert cell["max"] == pytest.approx(spend.max()) and cell["min"] < cell["value"] < cell["mean"]
    assert big["description"] == "spend about 330, against 25 overall"
    assert "On a log scale, for their long tails: spend" in complearn("lvq", path).out


def test_sparse_rows_are_tamed_as_dense_ones_are(random):
    rows = np.exp(2 * random.normal(size=(500, 70))) * (random.random((500, 70)) < 0.1)
    rows[:, 0] = 50 + random.normal(size=500)
    rows[:3, 0] = 0
    model = LVQ(n_clusters=3, method="batch").fit(sparse.csr_array(rows))
    encoding = model.model_.encoding
    assert encoding.sparse and len(encoding.transformed_columns) > 50
    expected = (transformed(rows, encoding.transforms) - encoding.offsets) / encoding.spreads
    np.testing.assert_allclose(encoded(model), expected, atol=1e-12)
    for form in rows, sparse.csr_array(rows):
        assert columns_of(model.report(form))["column1"]["far"] == {
            "rows": 3,
            "values": [0],
            "codes": [0],
        }


def test_each_fold_is_scaled_by_its_own_rows(random):
    rows = np.exp(random.normal(size=(300, 2)))
    half, whole = (LVQClassifier().fit(each, each[:, 0] > 1) for each in (rows[:150], rows))
    transforms = [model.model_.encoding.features[0].transform for model in (half, whole)]
    assert transforms[0].cofactor and transforms[0] != transforms[1]


def test_a_table_on_disk_gives_the_same_bytes(complearn, tmp_path):
    frame = pd.concat([made_up.customers(1)[0]] * 300)
    arguments = ["som", write(frame, tmp_path / "t.csv"), "--size", 60, "--clusters", "auto"]
    in_memory = complearn(*arguments, "--format", "json", "--threads", 2)
    assert in_memory.code == 0
    assert (
        complearn(*arguments, "--format", "json", "--memory", "16MB", "--threads", 1) == in_memory
    )


def test_a_tamed_model_is_version_2_and_can_be_applied_by_hand(complearn, datasets, tmp_path):
    frame = made_up.customers(1)[0].select_dtypes("number")
    data, path = write(frame, tmp_path / "t.csv"), tmp_path / "model.json"
    complearn("lvq", data, "--clusters", 4, "--save", path)
    model = json.loads(path.read_text())
    assert model["version"] == 2
    rows = frame.to_numpy(copy=True)
    for column, feature in zip(rows.T, model["features"], strict=True):
        clip = feature.get("clip", {})
        column[:] = np.clip(column, clip.get("low", -np.inf), clip.get("high", np.inf))
        if log := feature.get("log"):
            moved = (column - log["origin"]) / log["cofactor"]
            column[:] = np.sign(moved) * np.log1p(np.abs(moved))
        column[:] = (column - feature["offset"]) / feature["spread"]
    distances = np.linalg.norm(rows[:, None] - model["codebook"]["weights"], axis=2)
    answers = list(csv.DictReader(io.StringIO(complearn("predict", path, data).out)))
    assert [int(row["cluster"]) for row in answers] == distances.argmin(axis=1).tolist()
    assert [float(row["distance"]) for row in answers] == pytest.approx(distances.min(axis=1))
    assert (load(path).predict(read(data)) == distances.argmin(axis=1)).all()

    complearn("lvq", datasets / "iris.arff", "--class", "none", "--save", path)
    assert json.loads(path.read_text())["version"] == 1


def test_the_plane_of_an_amount_is_not_one_dark_field(random):
    rows = np.column_stack([np.exp(2 * random.normal(size=3000)), random.normal(size=3000)])
    figure = SOM(width=12, height=12).fit(rows).plot("components", attributes=["column1"])
    colours = next(
        shapes.get_facecolor()
        for axes in figure.axes
        for shapes in axes.collections
        if len(shapes.get_facecolor()) == 144
    )
    assert 0.35 < np.median(colours[:, 1]) < 0.7
