"""What a map or a network predicts for the class and the profile columns."""

import io
import json
import pickle
from collections import Counter
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from helpers import TESTS, references
from helpers.large import LoopbackCluster

from competitive_cli import LVQ, SOM, load, read

BATCH = ["--method", "batch"]
PREDICTED = ["predicted_class", "predicted_z", "spread_z", "predicted_survey"]


def galaxies(rows, seed=0):
    random = np.random.default_rng(seed)
    u, g = random.normal(size=(2, rows))
    columns = {
        "u": u,
        "g": g,
        "z": 1e6 + u + 0.3 * random.normal(size=rows),
        "survey": random.choice(["deep", "wide", "=old"], rows),
        "class": np.where(u + g + random.normal(size=rows) > 0, "spiral", "elliptical"),
    }
    return pd.DataFrame(columns)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def rows_of(complearn):
    def call(*arguments):
        code, out, err = complearn(*arguments)
        assert code == 0, err
        return pd.read_csv(io.StringIO(out))

    return call


def outcomes_in(path):
    with open(path, encoding="utf-8") as file:
        return {outcome["name"]: outcome for outcome in json.load(file).get("outcomes", [])}


@pytest.mark.filterwarnings("ignore:only .* clusters won a row")
@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("topology", ["rectangular", "hexagonal", None])
def test_units_predict_their_rows_and_empty_ones_their_neighbours(topology, seed):
    random = np.random.default_rng(seed)
    table, weights = galaxies(25, seed), random.integers(1, 4, 25)
    table.loc[:3, "z"] = table.loc[2:5, "class"] = np.nan
    units = 2 * random.normal(size=(42, 2))
    given = {"start": units, "epochs": 0, "scale": "none", "profile": ["z", "survey"]}
    if topology:
        cube = units.reshape(7, 6, 2).swapaxes(0, 1)
        model = SOM(**given | {"start": cube}, topology=topology)
    else:
        model = LVQ(**given)
    model.fit(table, sample_weight=weights)
    found = model.assignments(pd.DataFrame(units, columns=["u", "g"]))

    apart = np.linalg.norm(units[:, None] - units, axis=2)
    touching = references.lattice_distances(6, 7, topology == "hexagonal") < 1.5

    def shares(name):
        """For each unit, how much each row counts."""
        known = weights * table[name].notna().to_numpy()
        lines = {unit: known * (model.labels_ == unit) for unit in range(42)}
        filled = {unit: line for unit, line in lines.items() if line.any()}
        if not topology:
            return [filled[min(filled, key=lambda at: apart[unit, at])] for unit in range(42)]
        while len(filled) < 42:
            filled |= {
                unit: np.mean(around, axis=0)
                for unit in lines.keys() - filled.keys()
                if (around := [line for at, line in filled.items() if touching[unit, at]])
            }
        return [filled[unit] for unit in range(42)]

    z = table["z"].fillna(0).to_numpy() - 1e6
    for unit, share in enumerate(shares("z")):
        mean = np.average(z, weights=share)
        assert found["predicted_z"][unit] - 1e6 == pytest.approx(mean, abs=1e-8)
        spread = np.average((z - mean) ** 2, weights=share) ** 0.5
        assert found["spread_z"][unit] == pytest.approx(spread, abs=1e-6)
    for name in "class", "survey":
        overall = pd.Series(weights).groupby(table[name]).sum()
        for unit, share in enumerate(shares(name)):
            counts = pd.Series(share).groupby(table[name]).sum().round(9)
            best = min(counts.index, key=lambda label: (-counts[label], -overall[label], label))
            assert found[f"predicted_{name}"][unit] == best


@pytest.mark.parametrize("weight", [{}, {"class": 2, "z": 1}])
def test_the_command_and_python_agree_and_never_see_the_answer(weight, rows_of):
    galaxies(400).to_csv("old.csv", index=False)
    (new := galaxies(200, 1)).to_csv("new.csv", index=False)
    new[["g", "u"]].to_csv("bare.csv", index=False)
    flags = [f"--weight={name}={value}" for name, value in weight.items()]
    flags += ["--width", 6, "--height", 5, *BATCH, "--profile", "z,survey", "--save", "m.json"]
    trained = rows_of("som", "old.csv", *flags, "-o", "r.txt", "--assignments", "-")
    pd.testing.assert_frame_equal(trained, rows_of("predict", "m.json", "old.csv"))

    bare = rows_of("predict", "m.json", "bare.csv")
    assert list(bare)[-5:] == ["outlier_reason", *PREDICTED]
    assert bare[PREDICTED].equals(rows_of("predict", "m.json", "new.csv")[PREDICTED])
    assert 0.7 < (bare["predicted_class"] == new["class"]).mean() < 0.9
    assert "'=old" in set(bare["predicted_survey"])

    som = SOM(width=6, height=5, method="batch", profile="z,survey", weight=weight)
    som.fit(read("old.csv"))
    for model in pickle.loads(pickle.dumps(som)), som, load("m.json"):
        found = model.assignments(new)
        assert all(found[name] == pytest.approx(bare[name], 1e-14) for name in PREDICTED[1:3])
        assert found["predicted_class"].tolist() == bare["predicted_class"].tolist()


def test_a_weight_on_the_class_separates_what_the_features_alone_would_not():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(1200, 9)), columns=[*"abcdefghi"])
    table["class"] = np.where(table["a"] > 0, "high", "low")
    old, new = table[:600], table[600:]

    def accuracy(**weight):
        som = SOM(width=3, height=2, method="batch", weight=weight).fit(old)
        return np.mean(
            som.assignments(new.drop(columns="class"))["predicted_class"] == new["class"]
        )

    assert accuracy(**{"class": 1}) > accuracy() + 0.15


def test_a_class_of_whole_numbers_is_a_label_and_a_measurement_is_a_mean():
    table = pd.DataFrame({"a": [0, 0.1, 0.2, 5, 5.1, 5.2], "class": [1, 1, 9, 3, 3, 1]})
    found = LVQ().fit(table).assignments(table)
    assert found["predicted_class"].tolist() == [1, 1, 1, 3, 3, 3] and "spread_class" not in found
    found = LVQ().fit(table.assign(**{"class": table["class"] + 0.5})).assignments(table)
    assert found["predicted_class"][0] == pytest.approx(25 / 6) and "spread_class" in found


def test_a_row_with_no_feature_has_no_prediction():
    som = SOM(profile=["z", "survey"], weight={"class": 1}, method="batch").fit(galaxies(50))
    found = som.assignments(galaxies(1).assign(u=np.nan, g=np.nan))
    assert found["predicted_class"][0] is None and np.isnan(found["predicted_z"][0])


def test_a_model_holds_no_ids_and_no_paths(complearn):
    table = galaxies(120).assign(
        who=[f"secret{n}" for n in range(120)],
        customer_id=np.arange(120) + 77_000,
        store_id=["secretA", "secretB", "secretC"] * 40,
        county=[f"county{n % 30}" for n in range(120)],
    )
    table[:60].to_csv("secret1.csv", index=False)
    table[60:].to_csv("secret2.csv", index=False)
    flags = [
        "--use",
        "u,g",
        "--profile",
        "file,who,customer_id,store_id,county",
        "--nominal",
        "who",
    ]
    outcome = complearn("som", "secret1.csv", "secret2.csv", *flags, *BATCH, "--save", "m.json")
    assert outcome.code == 0, outcome.err
    assert list(outcomes_in("m.json")) == ["class", "county"]
    with open("m.json", encoding="utf-8") as file:
        assert "secret" not in file.read()
    noted = [line.split("'")[1] for line in outcome.err.splitlines() if "not predicted" in line]
    assert noted == ["who", "customer_id", "store_id"]
    complearn("som", "secret1.csv", "--use", "u,g", "--class", "store_id", *BATCH, "--save=m.json")
    assert list(outcomes_in("m.json")) == ["store_id"]


def test_a_measurement_is_predicted_under_a_name_like_an_ids():
    table = pd.DataFrame({"a": [0, 0.1, 5, 5.1], "ID50": [0.5, 1.5, 7, 9], "gap": np.nan})
    with pytest.warns(UserWarning, match="'gap' is not predicted, as it has no usable values"):
        found = LVQ(profile="ID50,gap").fit(table).assignments(table)
    assert found["predicted_ID50"].tolist() == [1, 1, 8, 8]


def test_going_on_renews_what_the_new_rows_have_and_keeps_the_rest(complearn):
    galaxies(300).to_csv("old.csv", index=False)
    galaxies(300, 1).drop(columns="class").eval("z = z + 50").to_csv("new.csv", index=False)
    complearn("lvq", "old.csv", "--clusters", 4, "--profile", "z,survey", "--save", "old.json")
    complearn("lvq", "new.csv", "--start", "old.json", "--save", "new.json")
    complearn("lvq", "new.csv", "--start", "old.json", "--epochs", 0, "--save", "same.json")
    old, new = outcomes_in("old.json"), outcomes_in("new.json")
    assert list(new) == list(old) and new["class"] == old["class"]
    assert new["z"]["values"] == pytest.approx(np.add(old["z"]["values"], 50), abs=1)
    assert outcomes_in("same.json") == old


def test_an_older_model_predicts_nothing_new(rows_of):
    model, rows = TESTS / "stored/v3/lvq-profile.json", TESTS / "stored/rows.csv"
    reported = rows_of("report", model, rows, "-o", "r.txt", "--assignments", "-")
    expected = list(pd.read_csv(model.with_suffix(".csv")))
    assert list(rows_of("predict", model, rows)) == list(reported) == expected


def test_the_rows_of_a_workbook_have_the_predictions(complearn, datasets):
    complearn("lvq", datasets / "iris.arff", "-o", "all.xlsx", "--assignments", "all.xlsx")
    assert read("all.xlsx", sheet="Rows").names[-1] == "predicted_class"


def test_text_predicts_its_class(datasets):
    mail = read(datasets / "made-up-subjects.csv", text="subject")
    found = LVQ(n_clusters=8, text="subject", weight={"class": 1}).fit(mail).assignments(mail)
    right = Counter(found["predicted_class"] == np.array(mail.cells(1)))
    assert right[True] > 3 * right[False]


@pytest.mark.parametrize("place", ["disk", pytest.param("dask", marks=pytest.mark.dask)])
def test_a_predicting_map_from_a_codebook_has_the_same_bytes_anywhere(place, complearn, tmp_path):
    galaxies(150_000).to_csv("big.csv", index=False)
    np.save("start.npy", np.random.default_rng(0).normal(size=(6, 5, 3)))
    command = ["som", "big.csv", "--start", "start.npy", "--epochs", 2, "--weight", "class=1"]

    def outputs(*flags):
        outcome = complearn(*command, "--profile", "z,survey", "--save", "m.json", *flags)
        assert outcome.code == 0, outcome.err
        return outcome, (tmp_path / "m.json").read_bytes()

    expected = outputs("--threads", 1)
    if place == "disk":
        assert outputs("--threads", 2) == outputs("--memory", "10MB") == expected
        return
    with closing(LoopbackCluster(tmp_path)) as cluster:
        assert outputs("--scheduler", cluster.resize(2)) == expected


def test_changing_an_array_after_fit_changes_no_prediction():
    X = np.array([[0, 1.5], [0.1, 2.5], [5, 7], [5.1, 9]])
    fitted = LVQ(profile="2").fit(X)
    X[:, 1] = 0
    assert fitted.assignments(X)["predicted_column2"].tolist() == [2, 2, 8, 8]
