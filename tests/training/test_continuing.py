"""Names, `--start`, `partial_fit` and `--stability`."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import TESTS
from helpers.large import blobs

from competitive_cli import LVQ, SOM, load, read
from competitive_cli.training.stability import best_overlaps

SHAPES = {
    "lvq": ["lvq", "--clusters", 4],
    "small map": ["som", "--width", 2, "--height", 2],
    "merged map": ["som", "--width", 8, "--height", 8, "--clusters", 4],
}


@pytest.fixture
def months(tmp_path, monkeypatch):
    """Four groups, which have all moved a little by February."""
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    for month, shift in ("january", 0), ("february", 0.6):
        groups = random.integers(4, size=600)
        rows = np.array([[0, 0], [8, 0], [0, 8], [8, 8]])[groups] + random.normal(size=(600, 2))
        pd.DataFrame(rows + shift, columns=["u", "v"]).to_csv(f"{month}.csv", index=False)


def centres(report):
    return np.array(
        [[c["value"] for c in each["attributes"].values()] for each in report["clusters"]]
    )


@pytest.mark.filterwarnings("ignore:these columns have drifted")
@pytest.mark.parametrize("shape", SHAPES)
def test_numbers_and_names_last(months, complearn, report, shape):
    before = report(*SHAPES[shape], "january.csv", "--save", "old.json")
    assert complearn("name", "old.json", "0=Loyal", "2=At risk").out == "0 Loyal\n1\n2 At risk\n3\n"
    command = [SHAPES[shape][0], "february.csv", "--start", "old.json"]
    after = report(*command, "--save", "new.json", "--assignments", "rows.csv")
    assert centres(after) - centres(before) == pytest.approx(np.full((4, 2), 0.6), abs=0.35)
    assert [cluster["name"] for cluster in after["clusters"]] == ["Loyal", None, "At risk", None]
    assert after["start"]["kept"] > 0.95
    rows = pd.read_csv("rows.csv")
    assert rows.groupby("cluster_name")["cluster"].unique().to_dict() == {"At risk": 2, "Loyal": 0}
    assert complearn("predict", "new.json", "february.csv").out == Path("rows.csv").read_text()
    # The first month's command can be repeated as it was.
    assert report(*SHAPES[shape], *command[1:])["clusters"] == after["clusters"]

    kind = LVQ if shape == "lvq" else SOM
    february = read("february.csv")
    for model in load("old.json").partial_fit(february), kind(start="old.json").fit(february):
        assert model.report()["clusters"] == after["clusters"]
        assert (model.labels_ == rows["cluster"]).all()


def test_no_epochs_take_the_model_as_it_is(months, report, refusal):
    before = report("lvq", "january.csv", "--save", "old.json")
    after = report(
        "lvq", "february.csv", "--start", "old.json", "--epochs", 0, "--save", "new.json"
    )
    assert (centres(after) == centres(before)).all()
    assert (load("new.json").cluster_centers_ == load("old.json").cluster_centers_).all()
    assert "--start" in refusal("lvq", "january.csv", "--epochs", 0)


def test_what_start_refuses(months, complearn, refusal):
    complearn("lvq", "january.csv", "--save", "old.json")
    start = ["february.csv", "--start", "old.json"]
    assert "--clusters" in refusal("lvq", *start, "--clusters", 3)
    assert "--scale" in refusal("lvq", *start, "--scale", "none")
    assert "trained by lvq" in refusal("som", *start)
    assert "input" in refusal("lvq", *start, "--save", "old.json")
    assert "--start" in refusal("sweep", "lvq", *start, "--seed", "1,2")


def test_check_notices_another_start(months, complearn):
    complearn("lvq", "january.csv", "--save", "old.json")
    complearn("lvq", "february.csv", "--start", "old.json", "-o", "report.json")
    assert complearn("check", "report.json").code == 0
    complearn("lvq", "january.csv", "--clusters", 3, "--save", "old.json")
    assert "data changed" in complearn("check", "report.json").out


def test_naming_changes_nothing_else(complearn, tmp_path):
    for stored in (TESTS / "stored").rglob("*.json"):
        before = json.loads(stored.read_text("utf-8"))
        if before["format"] != "complearn-model" or before["command"] == "classify":
            continue
        path = shutil.copy(stored, tmp_path / "model.json")
        assert complearn("name", path, "0==A1 東京").code == 0
        assert load(path).model_.names[0] == "=A1 東京"
        assert (load(path).cluster_centers_ == load(stored).cluster_centers_).all()


@pytest.mark.parametrize(
    ("pairs", "cause"),
    [
        (["Loyal"], "CLUSTER=NAME"),
        (["2=Loyal"], "0 to 1"),
        (["0=A", "1=A"], "own name"),
        (["0=A", "0=B"], "two names"),
        (["0=\x1b[2J"], "control"),
    ],
)
def test_a_bad_name_leaves_the_model_alone(months, complearn, refusal, tmp_path, pairs, cause):
    complearn("lvq", "january.csv", "--save", "m.json")
    before = (tmp_path / "m.json").read_bytes()
    assert cause in refusal("name", "m.json", *pairs)
    assert (tmp_path / "m.json").read_bytes() == before


def test_names_in_python_can_be_swapped_and_removed():
    model = LVQ(n_clusters=2).fit(blobs(200, 2)).name(["a", "b"]).name({0: "b", 1: "a"})
    assert set(model.assignments(blobs(200, 2))["cluster_name"][model.labels_ == 0]) == {"b"}
    assert "name" not in model.name(["", ""]).report()["clusters"][0]


def test_overlaps_are_jaccards():
    random = np.random.default_rng(0)
    first, second, masses = (
        random.integers(4, size=50),
        random.integers(6, size=50),
        random.random(50),
    )

    def jaccard(one, other):
        return masses[one & other].sum() / masses[one | other].sum()

    expected = [max(jaccard(first == a, second == b) for b in range(6)) for a in range(4)]
    assert best_overlaps(first, second, masses, 5) == pytest.approx([*expected, 0])


@pytest.mark.parametrize("shape", SHAPES)
def test_real_groups_are_stable_and_slices_of_a_ring_are_not(months, report, shape):
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, 600)
    np.save("ring.npy", np.column_stack([np.cos(angles), np.sin(angles)]))
    command = [*SHAPES[shape], "--method", "batch", "--stability", 12]
    groups, ring = (report(*command, data)["clusters"] for data in ("january.csv", "ring.npy"))
    assert min(cluster["stability"] for cluster in groups) > 0.95
    assert np.mean([cluster["stability"] for cluster in ring]) < 0.85
    assert report(*command, "ring.npy", "--threads", 1)["clusters"] == ring
    plain = report(*command[:-2], "ring.npy")["clusters"]
    assert [each["attributes"] for each in plain] == [each["attributes"] for each in ring]


def test_a_start_on_a_broken_month_is_warned_of(months, complearn):
    complearn("lvq", "january.csv", "--clusters", 4, "--save", "old.json")
    complearn("name", "old.json", "0=A", "1=B", "2=C", "3=D")
    rows = pd.read_csv("january.csv")
    rows.assign(u=100 * rows["u"] + 900).to_csv("cents.csv", index=False)
    err = complearn("lvq", "cents.csv", "--start", "old.json").err
    assert "drifted since the earlier model: u\n" in err and "check their names" in err
    with pytest.warns(UserWarning) as warned:
        load("old.json").partial_fit(rows[:3])
    assert "3 rows alone" in str(warned[-1].message)
