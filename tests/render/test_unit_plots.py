"""The kinds `tree`, `heatmap`, `sammon` and `labels`."""

import os
import subprocess
import sys

import numpy as np
import pandas
import pytest
from helpers import references
from helpers.awkward import write_awkward
from matplotlib.text import Text
from scipy.spatial.distance import pdist

from competitive_cli import LVQ, SOM, InputError, read

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")

KINDS = ["tree", "heatmap", "sammon", "labels"]


@pytest.fixture(scope="module")
def frame():
    random, groups = np.random.default_rng(0), np.arange(60) % 3
    return pandas.DataFrame(
        {
            "id": [f"name{row}" for row in range(60)],
            "colour": np.array(["red", "green", "blue"])[(groups + (np.arange(60) < 9)) % 3],
            "flag": random.integers(0, 2, 60),
            "a": random.normal(3 * groups + 2),
            "b": np.where(np.arange(60) % 7, random.normal(20 + 9 * groups), np.nan),
        }
    )


@pytest.fixture(scope="module")
def som(frame):
    return SOM(width=4, height=3, n_clusters=3, method="batch").fit(frame)


def winners(estimator, frame):
    """Each row's unit and its distance to it."""
    distances = estimator.transform(frame)
    return np.asarray(distances).argmin(axis=1), np.asarray(distances).min(axis=1)


def words(figure):
    return " ".join(" ".join(text.get_text() for text in figure.findobj(Text)).split())


def circles(collection):
    boxes = [path.get_extents() for path in collection.get_paths()]
    centres = [(box.p0 + box.p1) / 2 for box in boxes]
    return np.array(centres), np.array([box.width / 2 for box in boxes])


def test_stars_are_apart_sized_by_rows_and_ringed_by_cluster(som):
    _, halos, discs, *_ = som.plot("tree").axes[0].collections
    hits, clusters = (np.ravel(som.report()["map"][key]) for key in ("hits", "clusters"))
    centres, radii = circles(halos)
    assert (pdist(centres) >= pdist(radii[:, None], lambda a, b: a[0] + b[0])).all()
    areas = circles(discs)[1][hits > 0] ** 2
    assert areas == pytest.approx(0.25 + 0.75 * hits[hits > 0] / hits.max())
    assert ((pdist(halos.get_facecolors()) == 0) == (pdist(clusters[:, None]) == 0)).all()


def test_a_petal_runs_from_the_lowest_unit_to_the_highest(som):
    _, _, discs, petals = som.plot("tree", attributes=["a"]).axes[0].collections
    filled = np.ravel(som.report()["map"]["hits"]) > 0
    values = som.model_.weights[:, som.model_.encoding.column_names().index("a")]
    heights = (values - values.min()) / np.ptp(values)
    assert circles(petals)[1] / circles(discs)[1][filled] == pytest.approx(heights[filled])


def test_the_heatmap_has_medians_shares_and_sizes(som, frame):
    figure = som.plot("heatmap", attributes=["a", "b", "colour=red", "flag"])
    axes, _, bars = figure.axes
    cells = np.reshape([text.get_text() for text in axes.texts], (3, 4))
    for line, name, bar in zip(cells, axes.get_yticklabels(), bars.patches, strict=True):
        rows = frame[som.labels_ == int(name.get_text())]
        assert line[:3].tolist() == [
            f"{rows.a.median():.1f}",
            f"{rows.b.median():.0f}",
            f"{(rows.colour == 'red').mean():.0%}",
        ]
        assert float(line[3]) == pytest.approx(rows.flag.mean(), abs=0.006)
        assert bar.get_width() == pytest.approx(len(rows) / 60)


def test_the_heatmap_has_profile_columns_and_leaves_empty_clusters_last(frame):
    lvq = LVQ(n_clusters=3, profile=["b", "colour"]).fit(frame)
    rows = frame[lvq.labels_ == 2]
    axes = lvq.plot("heatmap", rows, attributes=["b"]).axes[0]
    assert [name.get_text() for name in axes.get_yticklabels()] == ["2", "0", "1"]
    assert [text.get_text() for text in axes.texts] == [f"{rows.b.median():.0f}"]
    heads = [head.get_text() for head in lvq.plot("heatmap").axes[0].get_xticklabels()]
    assert sorted(heads) == ["a", "b", "colour=blue", "colour=green", "colour=red", "flag"]


@pytest.mark.parametrize("toroidal", [False, True])
@pytest.mark.parametrize("topology", ["rectangular", "hexagonal"])
def test_sammon_links_the_units_that_share_a_side(topology, toroidal):
    rows = np.random.default_rng(0).normal(size=(200, 3))
    som = SOM(width=5, height=4, topology=topology, toroidal=toroidal, method="batch").fit(rows)
    dots, *lines = som.plot("sammon").axes[0].collections
    units = {tuple(place): unit for unit, place in enumerate(dots.get_offsets().tolist())}
    ends = [link.tolist() for each in lines for link in each.get_segments()]
    apart = references.lattice_distances(5, 4, topology == "hexagonal", toroidal)
    expected = np.argwhere(np.triu(np.isclose(apart, 1))).tolist()
    assert sorted([units[tuple(a)], units[tuple(b)]] for a, b in ends) == expected


@pytest.mark.parametrize("top", [2, 60])
def test_a_unit_names_its_nearest_rows_and_counts_the_rest(frame, top):
    som = SOM(width=4, height=3, method="batch").fit(frame)
    units, distances = winners(som, frame)
    expected = {}
    for unit in set(units):
        names = [frame.id[row] for row in np.argsort(distances) if units[row] == unit]
        rest = [f"+{len(names) - top}", "more"] * (len(names) > top)
        expected[unit % 4, unit // 4] = names[:top] + rest
    texts = som.plot("labels", top=top).axes[0].texts
    assert {t.get_position(): t.get_text().replace(",", "").split() for t in texts} == expected


@pytest.mark.parametrize("topology", ["rectangular", "hexagonal"])
def test_names_stay_text_and_apart(tmp_path, topology):
    som = SOM(width=3, height=3, topology=topology, id=["id"])
    figure = som.fit(read(write_awkward(tmp_path / "awkward.csv"))).plot("labels", top=40)
    boxes = [text.get_window_extent() for text in figure.axes[0].texts]
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)
    assert "</script><!--39" in words(figure) and b"</script>" not in figure.as_bytes("svg")


def test_rows_without_an_id_are_numbered_and_a_large_table_names_fewer():
    rows = np.arange(3000.0)[:, None]
    lvq = LVQ(n_clusters=1).fit(rows[:3])
    assert lvq.plot("labels").axes[0].texts[0].get_text().startswith("2, ")
    som = SOM(width=8, height=1, method="batch").fit(rows)
    assert "names at most 3," in words(som.plot("labels"))


@pytest.mark.parametrize("kind", ["sammon", "labels"])
def test_one_attribute_colours_the_units(som, kind):
    colours = som.plot(kind, attributes=["a"]).axes[0].collections[0].get_facecolors()
    filled = np.ravel(som.report()["map"]["hits"]) > 0
    values = som.model_.weights[filled, som.model_.encoding.column_names().index("a")]
    assert (np.diff((colours[filled, :3] @ (0.299, 0.587, 0.114))[values.argsort()]) >= 0).all()
    with pytest.raises(InputError, match=r"one number, label or word.*colour="):
        som.plot(kind, attributes=["colour"])


@pytest.mark.parametrize(
    "estimator",
    [
        SOM(width=1, height=1),
        SOM(width=1, height=7, distance="cosine", toroidal=True, n_clusters=2),
        SOM(width=5, height=2, distance="manhattan", topology="hexagonal", toroidal=True),
        LVQ(n_clusters=4, distance="cosine"),
    ],
    ids=["one unit", "ring", "torus", "lvq"],
)
def test_odd_maps_draw(estimator, frame):
    estimator.fit(frame[:6])
    for kind in KINDS:
        assert estimator.plot(kind).as_bytes("svg").startswith(b"<?xml")


@pytest.mark.parametrize("kind", KINDS)
def test_rows_with_nothing_known_are_refused(kind):
    with pytest.raises(InputError, match="no row has a known value"):
        LVQ(n_clusters=2).fit([[1, 2], [3, 4]]).plot(kind, [[np.nan, np.nan]])


def test_limits_are_named():
    rows = np.random.default_rng(0).normal(size=(20, 33))
    large = SOM(width=51, height=50, method="batch", epochs=1).fit(rows[:, :2])
    for kind, limit in zip(KINDS, ["1,024 units", "100 cl", "2,500 units", "50 un"], strict=True):
        with pytest.raises(InputError, match=f"at most {limit}"):
            large.plot(kind)
    with pytest.raises(InputError, match="at most 32 petals"):
        LVQ(n_clusters=2).fit(rows).plot("tree", top=33)


def test_bytes_are_the_same_in_another_process_with_other_threads(som, frame, tmp_path):
    som.save(tmp_path / "map.json")
    frame.to_csv(tmp_path / "rows.csv", index=False)
    script = (
        "from competitive_cli.__main__ import run\n"
        f"for kind in {KINDS}:\n"
        "    run(f'plot map.json rows.csv --threads 3 --kind {kind} -o {kind}.svg'.split())"
    )
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "3", "PYTHONHASHSEED": "7"}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)
    for kind in KINDS:
        assert som.plot(kind).as_bytes("svg") == (tmp_path / f"{kind}.svg").read_bytes()
