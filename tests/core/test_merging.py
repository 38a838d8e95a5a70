"""Merging a map's units, and choosing how many clusters there are."""

import made_up
import numpy as np
import pandas as pd
import pytest
from helpers.tables import blobs, write_numbers
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

from competitive_cli import LVQ, SOM, load
from competitive_cli.core.clusterer import linkage

SHAPES = {
    "rings": make_circles(1500, noise=0.04, factor=0.5, random_state=0),
    "moons": make_moons(1500, noise=0.06, random_state=0),
    "rare": make_blobs([3000, 60], centers=[[0, 0, 0], [8, 0, 0]], random_state=0),
}


def quick_map(**keywords):
    return SOM(size="auto", method="batch", **keywords)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("method", ["average", "ward"])
def test_linkages_are_scipys(seed, method):
    random = np.random.default_rng(seed)
    points = random.normal(size=(40, 3))
    sizes = random.integers(1, 4, 40) if method == "ward" else np.ones(40, int)
    apart = cdist(points, points)
    pairs, rule = {
        "average": (-apart, linkage.average_linkage),
        "ward": (apart**2 * np.outer(sizes, sizes), linkage.ward_linkage),
    }[method]
    steps = linkage.agglomerate(pairs, sizes * 1.0, rule)
    tree = hierarchy.linkage(np.repeat(points, sizes, axis=0), method)
    for count in 1, 2, 5, 17, 40:
        found = np.repeat(linkage.cut_tree(steps, count), sizes)
        assert set(found) == set(range(count))
        assert adjusted_rand_score(found, hierarchy.fcluster(tree, count, "maxclust")) == 1


@pytest.mark.parametrize("count", [2, "auto"])
@pytest.mark.parametrize("name", SHAPES)
def test_shapes_and_rare_groups_are_found(name, count):
    rows, truth = SHAPES[name]
    assert adjusted_rand_score(truth, quick_map(n_clusters=count).fit(rows).labels_) > 0.95


def test_each_method_is_the_one_named():
    rows, truth = SHAPES["rings"]
    scores = {}
    for merge in "kmeans", "average", "ward", "graph":
        model = quick_map(n_clusters=2, merge=merge).fit(rows)
        assert model.report()["merged_by"] == merge
        scores[merge] = adjusted_rand_score(truth, model.labels_)
    assert scores["graph"] > 0.97 and scores["kmeans"] < 0.1


def test_populations_of_very_unequal_size_are_found():
    rows, truth = made_up.populations(3)
    assert (
        adjusted_rand_score(truth, SOM(width=10, height=10, n_clusters=6).fit(rows).labels_) > 0.95
    )


def test_a_map_of_many_units_is_pooled_first():
    rows, truth = make_moons(20_000, noise=0.06, random_state=1)
    model = SOM(width=45, height=40, n_clusters=2).fit(rows)
    assert adjusted_rand_score(truth, model.labels_) > 0.97


def test_overlapping_groups_lose_nothing_to_k_means():
    scores = []
    for seed in range(8):
        rows, truth = make_blobs(600, 3, centers=5, cluster_std=2.5, random_state=seed)
        models = (quick_map(n_clusters=5, merge=merge).fit(rows) for merge in ("auto", "kmeans"))
        scores.append([adjusted_rand_score(truth, model.labels_) for model in models])
    ours, theirs = np.mean(scores, axis=0)
    assert ours > theirs - 0.01


@pytest.mark.parametrize("name", ["rings", "rare"])
@pytest.mark.parametrize("kind", ["som", "lvq"])
def test_the_chosen_score_is_that_of_the_model(name, kind, tmp_path):
    rows = SHAPES[name][0]
    model = (quick_map if kind == "som" else LVQ)(n_clusters="auto").fit(rows)
    found = model.report()
    scores = {score["clusters"]: score["silhouette"] for score in found["cluster_scores"]}
    assert scores[len(found["clusters"])] == pytest.approx(found["quality"]["silhouette"])
    model.save(tmp_path / "model.json")
    assert load(tmp_path / "model.json").report(rows) == found


def test_rings_have_no_silhouette_to_speak_of():
    found = quick_map(n_clusters=2).fit(SHAPES["rings"][0]).report()
    assert abs(found["quality"]["silhouette"]) < 0.05


@pytest.mark.parametrize("kind", [quick_map, LVQ])
def test_auto_gives_the_same_groups_under_any_seed(kind):
    frame, truth = made_up.customers(7)
    found = [
        kind(n_clusters="auto", class_column="none", random_state=seed).fit(frame).labels_
        for seed in range(3)
    ]
    assert [labels.max() for labels in found] == [truth.max()] * 3
    assert min(adjusted_rand_score(found[0], labels) for labels in found) > 0.9


@pytest.mark.parametrize("kind", [quick_map, LVQ])
def test_auto_settles_neither_for_halves_nor_for_labels(kind):
    random = np.random.default_rng(0)
    centres = [[0, 0], [0, 7], [20, 0], [20, 7], [27, 3]]
    rows, truth = make_blobs(1500, centers=centres, random_state=0)
    frame = pd.DataFrame(rows, columns=["a", "b"])
    for name in "sex", "region", "member":
        frame[name] = random.choice(["x", "y"], 1500)
    assert adjusted_rand_score(truth, kind(n_clusters="auto").fit(frame).labels_) > 0.95


@pytest.mark.parametrize("command", [["lvq"], ["som", "--size", "auto", "--method", "batch"]])
def test_a_table_without_groups_is_said_to_have_none(complearn, tmp_path, command):
    cloud = write_numbers(tmp_path / "cloud.arff", np.random.default_rng(0).normal(size=(1500, 3)))
    groups = write_numbers(tmp_path / "groups.arff", blobs(4, rows=100)[0])
    said = [complearn(*command, "--clusters", "auto", path).out for path in (cloud, groups)]
    assert "no distinct groups" in said[0]
    assert "no distinct groups" not in said[1] and "The choice is close" not in said[1]


@pytest.mark.parametrize("kind", [quick_map, LVQ])
def test_two_groups_are_two_beside_a_label_that_matches_them(kind):
    rows, truth = make_blobs(600, centers=[[0, 0], [8, 8]], random_state=0)
    frame = pd.DataFrame(rows, columns=["a", "b"]).assign(member=np.array(["no", "yes"])[truth])
    model = kind(n_clusters="auto", class_column="none").fit(frame)
    assert adjusted_rand_score(truth, model.labels_) == 1


def test_the_steps_of_a_whole_number_are_no_gaps():
    random = np.random.default_rng(0)
    rows = np.column_stack([random.integers(1, 11, 3000), random.normal(size=3000)])
    assert quick_map(n_clusters="auto").fit(rows).report()["merged_by"] == "kmeans"


def test_a_close_choice_names_its_rivals(complearn, tmp_path):
    path = write_numbers(tmp_path / "line.arff", np.linspace(0, 1, 3000)[:, None])
    assert "The choice is close: " in complearn("lvq", "--clusters", "auto", path).out


def test_a_stray_row_that_the_sample_missed_is_no_cluster():
    rows, truth = make_moons(30_000, noise=0.06, random_state=3)
    model = SOM(size="auto", n_clusters=2, random_state=3).fit(rows)
    assert adjusted_rand_score(truth, model.labels_) > 0.99


@pytest.mark.parametrize("command", [["lvq"], ["som", "--size", 100, "--method", "batch"]])
@pytest.mark.parametrize(("span", "allowed"), [("3..8", {5}), ("2..3", {2, 3}), ("7..7", {7})])
def test_a_range_bounds_the_choice(report, tmp_path, command, span, allowed):
    path = write_numbers(tmp_path / "t.arff", blobs(5, rows=40, seed=5)[0])
    found = report(*command, "--clusters", span, path)
    low, high = map(int, span.split(".."))
    assert len(found["clusters"]) in allowed and found["given"]["clusters"] == span
    assert all(low <= score["clusters"] <= high for score in found["cluster_scores"])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("som --merge ward", "give --clusters"),
        ("som --clusters 8..3", "a range such as"),
        ("lvq --clusters 1..3", "a range such as"),
        ("som --clusters 5..8", "the 4 possible"),
        ("som --width 20 --height 20 --epochs 2 --clusters 200 --merge graph", "--merge kmeans"),
    ],
)
def test_merging_that_cannot_be_done_is_refused(refusal, datasets, arguments, words):
    assert words in refusal(*arguments.split(), datasets / "iris.arff")
