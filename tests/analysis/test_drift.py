"""Drift: its figures against pandas, what raises it and what does not, and where rows are kept."""

import json
import pickle
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from helpers import TESTS
from helpers.large import LoopbackCluster, write_sparse_arff
from scipy import sparse

from competitive_cli import LVQ, SOM, DriftError, InputError, LVQClassifier, load, read
from competitive_cli.analysis.drift import has_moved

QUICK = ["--clusters", 3, "--method", "batch", "--epochs", 3]
NUMBERS = ["age", "amount", "refunds", "visits"]


def month(rows, seed):
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "customer_id": [f"c{seed}-{number}" for number in range(rows)],
            "age": np.where(
                random.random(rows) < 0.03, np.nan, random.normal(45, 12, rows)
            ).round(),
            "amount": random.lognormal(7, 1.5, rows).round(2),
            "refunds": (random.lognormal(3, 1, rows) * (random.random(rows) < 0.04)).round(2),
            "visits": random.poisson(2, rows),
            "region": random.choice(["north", "south", "east"], rows, p=[0.5, 0.3, 0.2]),
        }
    )


def fitted(rows, weights=None):
    return LVQ(n_clusters=3, method="batch", class_column="none").fit(rows, sample_weight=weights)


@pytest.fixture(scope="module")
def model():
    return fitted(month(2000, 0))


@pytest.fixture
def files(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model.save("model.json")
    month(2000, 0).to_csv("training.csv", index=False)
    month(1000, 1).to_csv("same.csv", index=False)
    month(1000, 1).eval("amount = amount * 100").assign(region=None).to_csv("bad.csv", index=False)


@pytest.mark.filterwarnings("ignore:.*unseen label")
@pytest.mark.parametrize("weighted", [False, True])
def test_the_figures_agree_with_pandas(weighted):
    tables = month(900, 0), month(501, 1)
    tables[1].loc[:40, "region"], tables[1].loc[41:50, "region"] = "west", None
    weights = [np.arange(len(each)) % 4 if weighted else np.ones(len(each), int) for each in tables]
    model = fitted(tables[0], weights[0])
    drift = model.report(tables[1], weights[1])["drift"]
    old, new = tables
    for prefix, rows in ("training_", old), ("", new):
        for name in NUMBERS:
            cells, found = rows[name].dropna(), drift["features"][name]
            assert found[f"{prefix}missing"] == pytest.approx(rows[name].isna().mean())
            assert found[f"{prefix}median"] == pytest.approx(cells.median())
            assert found[f"{prefix}zeros"] == pytest.approx((cells == 0).mean())
            assert found[f"{prefix}nonzero_median"] == pytest.approx(cells[cells != 0].median())
        answers = pd.DataFrame(model.assignments(rows))
        shares = answers["cluster"].value_counts(normalize=True).sort_index().tolist()
        assert [each[f"{prefix}share"] for each in drift["shares"]] == pytest.approx(shares)
        assert drift["outliers"][f"{prefix}share"] == pytest.approx(answers["outlier"].mean())
    before, after = (rows["region"].value_counts(normalize=True) for rows in (old, new))
    region = drift["features"]["region"]
    assert region["unseen"] == pytest.approx(after["west"])
    assert region["shift"] == pytest.approx(after.sub(before, fill_value=0).abs().sum() / 2)
    cliffs_delta = np.sign(np.subtract.outer(new["amount"].values, old["amount"].values)).mean()
    assert drift["features"]["amount"]["shift"] == pytest.approx(cliffs_delta, abs=0.01)


@pytest.mark.filterwarnings("ignore:.*unseen label")
@pytest.mark.parametrize(
    ("name", "change", "line"),
    [
        ("amount", lambda x: 100 * x, r"amount: median 1\d\d,\d\d\d, against 1,\d\d\d in training"),
        ("refunds", lambda x: 100 * x, r"refunds: median without zeros \d,\d\d\d, against \d\d\."),
        ("refunds", lambda x: x + 1, r"refunds: 0% zeros, against 9\d"),
        ("age", lambda x: x + 6, r"age: median 5\d, against 4\d"),
        ("age", lambda x: 3 * x - 90, r"age: \d\d.*%.* (above|below) \d"),
        ("visits", lambda x: x * np.nan, "visits: 100% missing, against 0%"),
        (
            "region",
            lambda x: x.replace("east", "E"),
            r"region: \d\d.*% with a new label, against 0%",
        ),
        ("region", lambda x: x.replace("east", "south"), r"region: .*% (east|south), against"),
    ],
)
def test_a_broken_column_is_the_only_one_named(name, change, line, model):
    rows = month(500, 1)
    rows[name] = change(rows[name])
    assert model.report(rows)["drift"]["drifted"] == [name]
    for method in model.report, model.assignments:
        with pytest.raises(DriftError, match=line) as raised:
            method(rows, fail_on_drift=True)
        assert pickle.loads(pickle.dumps(raised.value)).drift == model.report(rows)["drift"]


def test_shares_can_move_while_no_column_does():
    random = np.random.default_rng(0)
    corners = np.array([[0, 0], [9, 9], [0, 9], [9, 0]]) + 20

    def rows(*shares):
        return corners[random.choice(4, 2000, p=shares)] + random.normal(size=(2000, 2))

    drift = LVQ(n_clusters=4).fit(rows(*[0.25] * 4)).report(rows(0.4, 0.4, 0.1, 0.1))["drift"]
    assert drift["shares_moved"] and not drift["drifted"]
    drift = LVQ(n_clusters=2).fit(rows(0.5, 0.5, 0, 0)).report(rows(*[0.25] * 4))["drift"]
    assert drift["outliers"]["moved"] and not drift["drifted"] and has_moved(drift)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("file", ["credit-g", "cpu", "vote", "segment-test"])
def test_random_parts_of_one_table_do_not_raise_it(file, datasets):
    table, alarms = read(datasets / f"{file}.arff"), 0
    for seed in range(12):
        rows = table[np.random.default_rng(seed).permutation(len(table))]
        kind = SOM(width=10, height=10, method="batch") if seed % 2 else LVQ(method="batch")
        half = len(rows) // 2
        model = kind.fit(rows[:half])
        alarms += sum(has_moved(model.report(rows[half:][:n])["drift"]) for n in (1, 5, 30, half))
    assert not alarms


@pytest.mark.filterwarnings("ignore:.*unseen label")
def test_what_matters_little_or_is_to_be_expected_is_no_drift():
    def rows(seed, count):
        towns = np.random.default_rng(seed).zipf(1.3, count) % 900
        return month(count, seed).assign(town=[f"t{n}" for n in towns], rate=0.1)

    model = LVQ(method="batch", class_column="none", nominal=["town"]).fit(rows(0, 600))
    new = rows(1, 30_000).astype({"rate": "f4"})
    drift = model.report(new)["drift"]
    assert drift["features"]["town"]["unseen"] > 0.1 and not has_moved(drift)
    larger = fitted(month(30_000, 0))
    assert not has_moved(larger.report(month(30_000, 1).eval("age = age + 1"))["drift"])


def test_a_text_is_watched_by_its_length():
    def rows(seed, words):
        random = np.random.default_rng(seed)
        known = ["invoice", "late", "refund", "parcel", "thanks", "broken", "order"]
        texts = [" ".join(random.choice(known, random.integers(1, words))) for _ in range(300)]
        return pd.DataFrame({"body": texts})

    model = LVQ(text=["body"], method="batch").fit(rows(0, 20))
    model.report(rows(1, 20), fail_on_drift=True)
    with pytest.raises(DriftError, match="body's length: median"):
        model.report(rows(1, 4), fail_on_drift=True)


def test_a_classifier_watches_its_features_and_predicted_classes():
    old, new = month(1000, 0), month(500, 1).eval("age = age + 15")
    model = LVQClassifier(cv=0).fit(old[NUMBERS], np.where(old["age"] > 45, "old", "young"))
    drift = model.report(new[NUMBERS])["drift"]
    assert drift["drifted"] == ["age"] and drift["shares_moved"] and "outliers" not in drift
    assert drift["shares"][0]["share"] == pytest.approx(
        (model.predict(new[NUMBERS]) == "old").mean()
    )


def test_the_commands_write_their_results_and_then_fail(files, model, complearn, report):
    assert "drift" not in report("report", "model.json", "training.csv", "--fail-on-drift")
    found = report("report", "model.json", "same.csv", "--fail-on-drift")["drift"]
    assert found == model.report(month(1000, 1))["drift"] and found["drifted"] == []
    assert complearn("predict", "model.json", "same.csv", "--fail-on-drift")[::2] == (0, "")

    warned = complearn("predict", "model.json", "bad.csv")
    assert (
        warned.code == 0 and "drift in region: 100% missing, against 0% in training" in warned.err
    )
    assert complearn("predict", "model.json", "bad.csv", "--fail-on-drift") == (1, *warned[1:])
    told = complearn("report", "model.json", "bad.csv")
    assert told.code == 0 and told.out.startswith("Drift\n=====\n2 of 5 columns")
    assert complearn("report", "model.json", "bad.csv", "--fail-on-drift") == (
        1,
        told.out,
        warned.err,
    )
    for format in "markdown", "html":
        shown = complearn("report", "model.json", "bad.csv", "--format", format).out
        assert shown.index("LVQ clustering") < shown.index("100% missing, against")


def test_an_older_model_says_that_it_cannot_tell(complearn, report, refusal):
    old = TESTS / "stored/v1/lvq.json", TESTS / "stored/rows.csv"
    assert report("report", *old)["drift"] is None
    for command in "report", "predict":
        assert "nothing to measure drift by" in complearn(command, *old).err
        assert "nothing to measure drift by" in refusal(command, *old, "--fail-on-drift")
    with pytest.raises(InputError, match="nothing to measure drift by"):
        load(old[0]).assignments(read(old[1]), fail_on_drift=True)


def test_the_summary_outlives_the_rows_and_holds_no_id(files, tmp_path):
    assert "c0-" not in (tmp_path / "model.json").read_text()
    unpickled = pickle.loads(pickle.dumps(fitted(month(2000, 0))))
    assert (
        unpickled.report(month(50, 1))["drift"] == load("model.json").report(month(50, 1))["drift"]
    )


@pytest.mark.parametrize("bag", [False, True])
def test_a_wide_model_grows_little(bag, tmp_path):
    rows = sparse.random_array((60, 3000), density=0.02 if bag else 1, rng=0).tocsr()
    LVQ(n_clusters=3, method="batch").fit(rows.ceil() if bag else rows.toarray()).save(
        path := tmp_path / "model.json"
    )
    assert len(json.dumps(json.loads(path.read_text())["row_summary"])) < path.stat().st_size / 5


def test_no_edit_to_the_summary_is_a_bug(files, complearn, tmp_path):
    whole = json.loads((tmp_path / "model.json").read_text())
    del whole["checksum"]
    summary = whole["row_summary"]
    for key, value in summary.items():
        for odd in None, -1, 0, 1e-320, 1e140, 1e300, "x", []:
            changed = [[odd, *value[0][1:]], *value[1:]] if isinstance(value, list) else odd
            edited = whole | {"row_summary": summary | {key: changed}}
            (tmp_path / "edited.json").write_text(json.dumps(edited))
            code, _, err = complearn("report", "edited.json", "same.csv", "--format", "json")
            assert (code, err) == (0, "") or (code == 2 and "damaged: row_summary." in err)


@pytest.mark.parametrize("place", ["disk", pytest.param("dask", marks=pytest.mark.dask)])
def test_a_sampled_table_gives_the_same_bytes_anywhere(place, complearn, tmp_path):
    old, new, path = tmp_path / "old.csv", tmp_path / "new.csv", tmp_path / "model.json"
    month(170_000, 0).to_csv(old, index=False)
    (rows := month(170_000, 1).eval("amount = amount * 2")).to_csv(new, index=False)
    bag = write_sparse_arff(tmp_path / "bag.arff", 60_000)

    def outputs(*flags):
        found = []
        for training, other in (bag, bag), (old, new):
            complearn("lvq", training, "--class", "none", *QUICK, "--save", path, *flags)
            found += [
                path.read_bytes(),
                complearn("report", path, other, "--format", "json", *flags),
            ]
        return [*found, complearn("predict", path, new, *flags[:2] * (place == "dask"))]

    expected = outputs("--threads", 1)
    assert "drift" not in json.loads(expected[1].out)
    median = json.loads(expected[3].out)["drift"]["features"]["amount"]["median"]
    assert median == pytest.approx(rows["amount"].median(), rel=0.02)
    assert f"amount: median {median:,.0f}" in expected[4].err
    if place == "disk":
        assert outputs("--memory", "10MB") == expected
        return
    with closing(LoopbackCluster(tmp_path)) as cluster:
        assert outputs("--scheduler", cluster.resize(2)) == expected


@pytest.mark.dask
def test_a_model_fitted_on_a_cluster_is_saved_after_it_has_gone(tmp_path):
    import dask.array
    from distributed import Client

    rows = np.random.default_rng(0).normal(size=(3000, 3))
    with closing(LoopbackCluster(tmp_path)) as cluster, Client(cluster.resize(1)):
        model = LVQ(method="batch").fit(dask.array.from_array(rows))
    model.save(tmp_path / "model.json")
    assert "drift" not in load(tmp_path / "model.json").report(rows)
