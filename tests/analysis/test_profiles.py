"""Medians, the whole table's figures, profiles and descriptions, against pandas."""

import io

import numpy as np
import pandas as pd
import pytest
from helpers.large import customers

from competitive_cli import LVQ, SOM
from competitive_cli.analysis import medians


@pytest.fixture
def frame():
    frame, random = customers(3000), np.random.default_rng(1)
    frame["revenue"] = random.lognormal(3 + frame["x"] / 4).round(2)
    frame.loc[::17, "revenue"] = np.nan
    frame["left"] = (random.random(3000) < 0.2 + 0.3 * (frame["x"] > 1)).astype(int)
    frame["season"] = random.choice(["winter", "spring", "summer"], 3000)
    return frame


PROFILE = ["--profile", "revenue,left,season"]


def test_every_figure_is_that_of_pandas(frame, report, tmp_path):
    frame.to_csv(path := tmp_path / "t.csv", index=False)
    found = report("lvq", path, "--clusters", 4, *PROFILE, "--assignments", tmp_path / "a.csv")
    groups = frame.groupby(pd.read_csv(tmp_path / "a.csv")["cluster"])
    pairs = [(found["overall"], frame), *((found["clusters"][at], rows) for at, rows in groups)]
    for group, rows in pairs:
        cells = group["attributes"]
        for name in "x", "y", "revenue", "left":
            for key in "min", "max", "mean", "std", "median":
                assert cells[name][key] == pytest.approx(rows[name].agg(key), rel=1e-9)
        assert cells["revenue"]["sum"] == pytest.approx(rows["revenue"].sum(), rel=1e-12)
        assert cells["left"]["sum"] == rows["left"].sum()
        for name in "season", "class":
            counts = {label: count for label, count in cells[name]["counts"].items() if count}
            assert counts == rows[name].value_counts().to_dict()
        assert not any("value" in cells[name] for name in ("revenue", "left", "season", "class"))
    terciles = np.nanquantile(frame["y"], [1 / 3, 2 / 3], method="averaged_inverted_cdf")
    assert found["overall"]["attributes"]["y"]["terciles"] == pytest.approx(terciles)


def test_profile_columns_change_no_cluster(frame):
    plain = LVQ(n_clusters=4).fit(frame.drop(columns=["revenue", "left", "season"]))
    profiled = LVQ(n_clusters=4, profile=["revenue", "left", "season"]).fit(frame)
    assert (plain.labels_ == profiled.labels_).all()


def test_a_weight_counts_as_repeats_in_a_median():
    random = np.random.default_rng(0)
    for _ in range(40):
        rows = random.integers(9, size=(random.integers(4, 30), 2)).astype(float)
        rows[random.random(len(rows)) < 0.2, 1] = np.nan
        weights = random.integers(4, size=len(rows)) + (np.arange(len(rows)) < 2)
        model = LVQ(n_clusters=2, method="batch").fit(rows, sample_weight=weights)
        repeated = pd.DataFrame(rows.repeat(weights, 0)).groupby(model.labels_.repeat(weights))
        clusters = model.report()["clusters"]
        for cluster, expected in repeated.median().iterrows():
            found = [cell["median"] for cell in clusters[cluster]["attributes"].values()]
            assert np.array_equal(np.array(found, float), expected, equal_nan=True)


def test_a_large_table_is_sampled_and_a_small_cluster_is_not(monkeypatch):
    monkeypatch.setattr(medians, "MOST_EXACT_ROWS", 4000)
    rows = np.random.default_rng(0).normal(size=(60_000, 2))
    rows[::2, 0] += 20
    rows[:9] += 500
    reports = [LVQ(n_clusters=3, scale="none", n_jobs=jobs).fit(rows).report() for jobs in (1, 2)]
    assert reports[0] == reports[1] and not reports[0]["overall"]["exact_medians"]
    assert "from a sample" in repr(reports[0])
    small, *large = sorted(reports[0]["clusters"], key=lambda cluster: cluster["size"])
    assert small["attributes"]["column2"]["median"] == np.median(rows[:9, 1])
    middles = sorted(cluster["attributes"]["column1"]["median"] for cluster in large)
    assert middles == pytest.approx([0, 20], abs=0.1)


def test_the_table_for_a_manager_leads_with_rates(frame, complearn, tmp_path):
    frame.to_csv(path := tmp_path / "t.csv", index=False)
    out = complearn("lvq", path, "--clusters", 3, *PROFILE, "--assignments", tmp_path / "a.csv").out
    groups = frame.groupby(pd.read_csv(tmp_path / "a.csv")["cluster"])
    table, weka = out.split("Clusters side by side")[1].split("Attributes by cluster")

    def figures(title):
        [line] = [line for line in table.splitlines() if line.strip().startswith(title)]
        return [word for word in line.strip().removeprefix(title).split() if word not in "↑↓"]

    rates = [frame["left"].mean(), *groups["left"].mean()]
    assert figures("left = 1") == [f"{rate:.1%}" for rate in rates]
    shares = [1, *groups["revenue"].sum() / frame["revenue"].sum()]
    assert figures("revenue, share of total") == [f"{share:.1%}" for share in shares]
    assert table.index("class = ") < table.index("left = 1") < table.index("x, median")
    assert "↑" in table and "revenue" not in weka and "runs from" in weka


def test_the_csv_report_has_medians_and_profile_rows(frame, complearn, tmp_path):
    frame.to_csv(path := tmp_path / "t.csv", index=False)
    rows = pd.read_csv(io.StringIO(complearn("lvq", path, *PROFILE, "--format", "csv").out))
    revenue = rows[rows["attribute"] == "revenue"]
    assert revenue["sum"].sum() == pytest.approx(frame["revenue"].sum())
    assert revenue["value"].isna().all() and revenue["median"].notna().all()


def described(**columns):
    frame = pd.DataFrame({"side": [0.0, 0.1] * 30 + [9.0, 9.1] * 70} | columns)
    model = LVQ(n_clusters=2, class_column="none", use="side,v", weight={"side": 100}).fit(frame)
    return model.report()["clusters"][model.labels_[0]]["description"]


@pytest.mark.parametrize(
    ("cells", "trait"),
    [
        ([1200, 1210, 1190] * 20 + [290, 300] * 70, "v about 1,200, against 300 overall"),
        ([0] * 60 + list(range(1, 141)), "no v, which 70% have overall"),
        (["a", "b"] * 30 + ["a", "b", "c", "c"] * 35, "v never c"),
        ([np.nan] * 60 + list(range(140)), "v always missing"),
        ([2001, 2002, 2003] * 20 + [2008, 2009] * 70, "v about 2,002, against 2,008 overall"),
    ],
)
def test_descriptions_are_in_the_datas_units_and_say_what_is_lacking(cells, trait):
    assert trait in described(v=cells).split("; ")


def test_a_long_text_report_leaves_its_long_tables_to_full(complearn, refusal, datasets):
    command = ["som", datasets / "ionosphere.arff", "--width", 6, "--height", 6, "--epochs", 2]
    short, full = complearn(*command).out, complearn(*command, "--full").out
    assert short.count("\n") <= 500 < 1000 < full.count("\n")
    assert "--full" in short and "--full" not in full
    assert {line for line in short.splitlines() if "--full" not in line} <= set(full.splitlines())
    assert "--full" in refusal(*command, "--full", "--format", "json")


def test_profile_columns_colour_the_map(frame):
    som = SOM(width=12, height=12, epochs=3, profile=["revenue", "left", "season"]).fit(frame[:300])
    titles = [
        axes.get_title("left") for axes in som.plot("components").axes if axes.get_title("left")
    ]
    assert titles[0].startswith("class=") and titles[1:5] == ["revenue", "left", "season", "x"]
    only = som.plot("components", attributes=["class"])
    assert [axes.get_title("left")[:6] for axes in only.axes if axes.get_title("left")] == [
        "class="
    ]


def test_gaps_in_a_profile_are_shown_and_a_refund_hides_no_share(frame):
    frame.loc[frame["x"] > 2, "revenue"], frame.loc[frame["x"].idxmin(), "revenue"] = np.nan, -5
    text = repr(LVQ(n_clusters=3, use="x,y", profile="*").fit(frame).report())
    assert "revenue, missing" in text and "revenue, share of total" in text


def test_a_weighted_outcome_is_listed_as_trained_on(frame):
    model = LVQ(use="x,y", profile="left,season", weight={"left": 2}).fit(frame)
    profile, trained = repr(model.report()).split("side by side")[1].split("Trained on")
    assert "left = 1" in trained and "left = 1" not in profile


def test_clusters_that_share_their_strongest_traits_are_told_apart():
    rare = np.repeat([1.0, 1, 0, 0], [30, 30, 270, 270])
    frame = pd.DataFrame(
        {"a": rare, "b": rare, "c": rare, "age": np.repeat([20, 70] * 2, [30, 30, 270, 270])}
    )
    clusters = LVQ(n_clusters=4, scale="range").fit(frame).report()["clusters"]
    assert len({cluster["description"] for cluster in clusters}) == 4


def test_a_model_holds_no_id_even_of_a_profile_and_few_values_of_a_tiny_table(frame, tmp_path):
    frame["customer_id"] = [f"K{at % 15:04}" for at in range(len(frame))]
    LVQ(use="x,y", profile="customer_id").fit(frame).save(tmp_path / "m.json")
    assert "K00" not in (tmp_path / "m.json").read_text()
    LVQ(n_clusters=1).fit([[101.25], [202.75], [404.125]]).save(tmp_path / "m.json")
    assert "404.125" not in (tmp_path / "m.json").read_text()
