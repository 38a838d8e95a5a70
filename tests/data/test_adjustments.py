"""--weight, --transform and --row-weight, against data that was changed by hand."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone

from competitive_cli import LVQ, SOM, LVQClassifier, kernels, load
from competitive_cli.data.transforms import Transform, transformed, untransformed
from competitive_cli.estimators.inputs import dataset_of
from competitive_cli.model.conform import conform


@pytest.fixture
def frame(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(
        {
            "a": rng.lognormal(3, 1, 120).round(2),
            "b": rng.normal(20, 100, 120).round(2),
            "n": rng.geometric(0.1, 120) - 1,
            "colour": rng.choice(["red", "green", "blue"], 120),
            "class": rng.choice(["p", "q"], 120),
            "w": rng.integers(0, 5, 120),
        }
    )
    frame.to_csv("rows.csv", index=False)
    return frame


def encoded(fitted, X):
    values = fitted.model_.encoding.encode(conform(fitted.model_, "", dataset_of(X)))
    return values.toarray() if sparse.issparse(values) else values


def reloaded(fitted):
    fitted.save("saved.json")
    return load("saved.json")


@pytest.mark.parametrize("kind", [LVQ, LVQClassifier])
@pytest.mark.parametrize("distance", ["euclidean", "manhattan", "cosine"])
def test_a_weight_multiplies_the_scaled_values(frame, kind, distance):
    plain = kind(distance=distance).fit(frame)
    weighted = kind(distance=distance, weight={"a..colour": 3, "b": 0.5}).fit(frame)
    expected = encoded(plain, frame) * [3, 0.5, 3, 3, 3, 3, 1]
    np.testing.assert_allclose(encoded(reloaded(weighted), frame), expected, atol=1e-12)
    assert weighted.model_.history != plain.model_.history


def test_a_weight_on_text_and_on_sparse_columns(frame):
    frame = frame[["b"]].assign(note=frame.colour + " door")
    plain, weighted = (LVQ(text="note", weight=each).fit(frame) for each in ({}, {"note": 4}))
    expected = encoded(plain, frame) * [1, 4, 4, 4, 4]
    np.testing.assert_allclose(encoded(weighted, frame), expected)
    np.testing.assert_array_equal(reloaded(weighted).cluster_centers_, weighted.cluster_centers_)

    X = sparse.random(80, 70, 0.1, "csr", random_state=0) * 50
    fitted = LVQ(scale="none", weight={"1..10": 2}, transforms={"*": "asinh:3"}).fit(X)
    assert fitted.model_.encoding.sparse
    expected = np.arcsinh(X.toarray() / 3) * np.repeat([2, 1], [10, 60])
    np.testing.assert_allclose(encoded(reloaded(fitted), X), expected, atol=1e-12)


@pytest.mark.parametrize("distance", ["euclidean", "cosine"])
@pytest.mark.parametrize("scale", ["auto", "range", "zscore", "none"])
def test_a_transform_is_that_of_the_data(frame, scale, distance):
    by_hand = frame.assign(a=np.log(frame.a), b=np.arcsinh(frame.b / 5), n=np.log1p(frame.n))
    shared = {"scale": scale, "distance": distance}
    plain = LVQ(transforms={"a..n": "none"} if scale == "auto" else {}, **shared).fit(by_hand)
    fitted = reloaded(LVQ(transforms={"a,n": "log", "b": "asinh"}, **shared).fit(frame))
    np.testing.assert_allclose(encoded(fitted, frame), encoded(plain, by_hand), atol=1e-10)
    a, b, n = plain.cluster_centers_.T[:3]
    expected = [np.exp(a), 5 * np.sinh(b), np.expm1(n)]
    np.testing.assert_allclose(fitted.cluster_centers_.T[:3], expected, rtol=1e-8)


def test_a_logarithm_takes_any_new_number(frame):
    fitted = LVQ(use="a", transforms={"a": "log"}).fit(frame)
    values = encoded(fitted, pd.DataFrame({"a": [-1e300, -5, 0, 1e-9, 1, 1e300]}))[:, 0]
    assert np.isfinite(values).all() and (np.diff(values) > 0).all()


def test_small_numbers_with_zeros_get_a_smaller_unit(frame):
    fitted = LVQ(use="n", transforms={"n": "log"}).fit(frame.assign(n=frame.n / 1e4))
    assert "Transformed: n (log of 1 + x/0.001)" in str(fitted.report())


def test_arcsinh_has_the_same_bits_on_every_build():
    sizes = np.geomspace(1e-3, 1e300, 500)
    rows = np.tile(np.r_[-sizes, 0, np.nan, sizes][:, None], (1, 19))
    lines = np.array([Transform(cofactor=2, arcsinh=at % 3 > 0) for at in range(19)], float)
    expected = transformed(rows, lines)
    np.testing.assert_allclose(expected[:, 1], np.arcsinh(rows[:, 1] / 2), rtol=1e-12)
    np.testing.assert_allclose(untransformed(expected, lines), rows, rtol=1e-11)
    for build in kernels.usable_builds():
        out, run = np.empty(rows.shape), np.array([[0, 0, 19]])
        kernels.load(build).transform_columns(rows, run, lines, np.zeros(19), np.ones(19), out)
        np.testing.assert_array_equal(out, expected)


def test_python_gives_the_commands_numbers_and_can_be_cloned(frame, report, complearn):
    options = [
        "--weight",
        "a,b=2",
        "--transform",
        "a=LOG",
        "--transform",
        "b=asinh",
        "--row-weight",
        "w",
    ]
    keywords = {"weight": {"a,b": 2.0}, "transforms": {"a": "log", "b": "asinh:5"}}
    estimator = clone(SOM(row_weight="w", **keywords))
    assert estimator.get_params().items() >= keywords.items()
    found, expected = estimator.fit(frame).report(), report("som", "rows.csv", *options)
    assert (found["given"], found["clusters"]) == (expected["given"], expected["clusters"])
    assert clone(reloaded(estimator)).fit(frame).report()["clusters"] == expected["clusters"]
    text = complearn("som", "rows.csv", *options).out
    assert "Weights: a, b (times 2)\nTransformed: a (log of x); b (asinh of x/5)\n" in text
    assert "Rows weighted by: w\n" in text


@pytest.mark.parametrize(("name", "role"), [("b", "profile"), ("class", "class")])
def test_a_weighted_outcome_is_trained_on_and_may_be_absent(frame, report, complearn, name, role):
    options = ("--weight", f"{name}=2", "--class")
    found = report("lvq", "rows.csv", *options, "class", "--profile", name, "--save", "m.json")
    (column,) = (each for each in found["data"]["attributes"] if each["name"] == name)
    assert (column["role"], column["trained"], column["weight"]) == (role, True, 2)
    as_feature = report("lvq", "rows.csv", *options, "none" if role == "class" else "class")
    assert found["quality"] == as_feature["quality"]

    absent, blank = frame.drop(columns=name), frame.assign(**{name: np.nan})
    absent.to_csv("absent.csv", index=False)
    blank.to_csv("blank.csv", index=False)
    first, second = (complearn("predict", "m.json", f"{each}.csv") for each in ("absent", "blank"))
    assert first == second and first.code == 0
    first, second = (report("report", "m.json", f"{each}.csv") for each in ("absent", "blank"))
    assert first["quality"] == second["quality"] == load("m.json").report(absent)["quality"]


def test_a_glob_over_features_trains_on_no_outcome(frame):
    assert not LVQ(profile="b", weight={"*": 2}).fit(frame).model_.roles.also_trained
    assert LVQ(profile="a,b", weight={"a..b": 2}).fit(frame).model_.roles.also_trained == {"a", "b"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("lvq --weight a", "COLUMNS=VALUE"),
        ("lvq --weight a=0", "from 0.000001"),
        ("lvq --weight a=nan", "from 0.000001"),
        ("lvq --weight a=2 --weight 1=3", "both name the column 'a'"),
        ("lvq --weight a=2 --ignore a", "'a' is not trained on"),
        ("classify --weight class=2", "'class' is not trained on"),
        ("classify --weight *=2", "changes nothing"),
        ("lvq --transform a=asinh:0", "above 0"),
        ("lvq --transform colour=log", "as a number"),
        ("lvq --transform a=none --scale range", "transforms nothing"),
        ("lvq --row-weight b", "has the weight -"),
        ("lvq --row-weight colour", "is not a number"),
        ("lvq --row-weight w --nominal w", "both name"),
        ("inspect --weight a=2", "--weight"),
    ],
)
def test_refusals(frame, refusal, line, message):
    assert message in refusal(*line.split(), "rows.csv")


def write_arff(frame):
    head = "@relation r\n@attribute a real\n@attribute b real\n@attribute n real\n"
    head += f"@attribute colour {{{','.join(frame.colour.unique())}}}\n"
    head += f"@attribute class {{{','.join(frame['class'].unique())}}}\n@data\n"
    rows = ("{},{},{},{},{},{{{}}}\n".format(*row) for row in frame.itertuples(index=False))
    with open("rows.arff", "w") as file:
        file.write(head + "".join(rows))


@pytest.mark.parametrize(
    ("command", "kind", "key"),
    [("som", SOM, "clusters"), ("classify", LVQClassifier, "evaluation")],
)
def test_row_weights_are_those_of_arff_and_sample_weight(frame, report, command, kind, key):
    write_arff(frame)
    expected = report(command, "rows.arff", "--save", "arff.json")[key]
    assert report(command, "rows.csv", "--row-weight", "w", "--save", "m.json")[key] == expected
    assert kind(row_weight="w").fit(frame).report()[key] == expected
    assert kind().fit(frame.drop(columns="w"), sample_weight=frame.w).report()[key] == expected
    later = report("report", "arff.json", "rows.arff")[key]
    assert report("report", "m.json", "rows.csv")[key] == later
    assert load("m.json").report(frame)[key] == later


def test_a_test_file_is_weighted_too(frame, report):
    write_arff(frame)
    found = report("classify", "rows.csv", "--row-weight", "w", "--test", "rows.csv")
    expected = report("classify", "rows.arff", "--test", "rows.arff")
    assert found["evaluation"] == expected["evaluation"]


def test_only_a_report_needs_good_row_weights(frame, complearn, report, refusal):
    complearn("lvq", "rows.csv", "--row-weight", "w", "--save", "m.json")
    gaps = frame.assign(w=frame.w.mask(frame.index == 4))
    gaps.to_csv("gaps.csv", index=False)
    frame.drop(columns="w").to_csv("none.csv", index=False)
    assert complearn("predict", "m.json", "gaps.csv") == complearn("predict", "m.json", "none.csv")
    assert "weight" not in report("report", "m.json", "none.csv")["clusters"][0]
    assert "gaps.csv: row 5 has no weight" in refusal("report", "m.json", "rows.csv", "gaps.csv")
    assert len(load("m.json").predict(gaps)) == len(gaps)
    for attempt in load("m.json").report, LVQClassifier(row_weight="w").fit:
        with pytest.raises(ValueError, match="row 5 has no weight"):
            attempt(gaps)
    with pytest.raises(ValueError, match="drop one"):
        LVQ(row_weight="w").fit(frame, sample_weight=frame.w)


def test_a_weighted_outcome_that_new_rows_lack_is_no_drift(complearn, datasets, tmp_path):
    model, months = tmp_path / "m.json", datasets / "made-up-%s.csv"
    complearn("lvq", str(months) % "january", "--weight", "churned=2", "--save", model)
    for command in "predict", "report":
        assert complearn(command, model, str(months) % "february", "--fail-on-drift")[::2] == (
            0,
            "",
        )


def test_row_weights_make_no_drift_and_a_transform_hides_no_outlier(complearn, datasets, tmp_path):
    model, january = tmp_path / "m.json", datasets / "made-up-january.csv"
    complearn(
        "lvq", january, "--row-weight", "orders", "--transform", "basket=log", "--save", model
    )
    assert complearn("predict", model, january, "--fail-on-drift")[::2] == (0, "")
    pd.read_csv(january)[:1].assign(basket=9e6).to_csv(tmp_path / "far.csv", index=False)
    assert "basket is 9000000" in complearn("predict", model, tmp_path / "far.csv").out
