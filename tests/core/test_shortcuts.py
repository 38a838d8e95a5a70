"""The shortcuts of large tables, each against the slow and obvious way."""

import os
import subprocess
import sys

import numpy as np
import pytest
from helpers.tables import blobs
from sklearn.cluster import KMeans

from competitive_cli import LVQ, SOM, kernels
from competitive_cli.core.clusterer.nearby import Lists, NearLastWinners, in_two_levels
from competitive_cli.core.clusterer.relocation import merged_down, refilled
from competitive_cli.core.clusterer.seeding import seed_rows
from competitive_cli.core.clusterer.subspace import orthonormal_span, subspace_of
from competitive_cli.core.panels import nearest_few
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.search import Search
from competitive_cli.core.tally import Shortcut, tally_block
from competitive_cli.support.blocks import Blocks
from competitive_cli.support.errors import InputError


def sheet(rows, columns, seed=0):
    random = np.random.default_rng(seed)
    curved = np.tanh(random.normal(size=(rows, 4)) @ random.normal(size=(4, columns)) / 2)
    return curved + 0.05 * random.normal(size=curved.shape)


def squares(rows, units):
    return np.stack([((rows - unit) ** 2).sum(axis=1) for unit in units], axis=1)


def error(values, model):
    return ((values - model.cluster_centers_[model.labels_]) ** 2).sum()


def subspace(values, units=20):
    blocks = Blocks.cut(Rows(values), [len(values)], 1000)
    return subspace_of(blocks, Space.plain(values.shape[1], gaps=False), units, 0.01)


@pytest.mark.parametrize("seed", range(12))
def test_a_row_gets_the_nearest_unit_of_its_list(seed):
    random = np.random.default_rng(seed)
    width, size, origin = random.integers(1, 40), 10.0 ** random.integers(-60, 60), 1e6 * (seed % 2)
    rows, units = (size * (origin + random.normal(size=(n, width))) for n in (203, 90))
    listed = [random.permutation(90)[: random.integers(1, 90)] for _ in range(7)]
    starts = np.cumsum([0, *map(len, listed)], dtype=np.int32)
    chosen = random.integers(6, size=203, dtype=np.int32)
    lists = Lists(starts, np.concatenate(listed, dtype=np.int32))
    winners = lists.nearest(rows, chosen, units, 1 / size)
    for apart, winner, number in zip(squares(rows, units), winners, chosen, strict=True):
        assert winner in listed[number]
        assert apart[winner] <= apart[listed[number]].min() + 1e-4 * size**2 * width


@pytest.mark.parametrize("count", [1, 3, 32])
def test_the_nearest_few_are_those_of_a_full_sort(count):
    points, others = sheet(300, 5), sheet(77, 5, seed=1)
    expected = np.sort(np.argsort(squares(points, others))[:, :count])
    assert (nearest_few(points, others, count) == expected).mean() > 0.995


def test_two_levels_and_then_the_neighbours_find_nearly_every_winner():
    rows, units = np.split(sheet(5300, 10), [5000])
    exact = squares(rows, units).argmin(axis=1)
    assert (in_two_levels(units)(rows, 0) == exact).mean() > 0.9
    assert (NearLastWinners(5000, 0.01)(units).winners(rows, 0) == exact).mean() > 0.99


def test_a_shortcut_that_loses_much_gives_way_to_the_exact_search():
    rows = Rows(sheet(500, 3))
    search = Search(rows.values[:9], Space.plain(3, gaps=False))
    useless = Shortcut(lambda values, first_row: np.zeros(len(values), np.int32), 0.01)
    tallies = [tally_block(search, shortcut, rows, 0).sums for shortcut in (useless, None)]
    assert np.array_equal(*tallies)


@pytest.mark.parametrize("form", [np.float32, np.float64])
@pytest.mark.parametrize("gap", [False, True])
def test_the_quick_way_to_the_winners_distance_changes_no_bit(form, gap):
    rows, units = sheet(1003, 13).astype(form), sheet(30, 13, seed=1)
    rows[5, 2] = np.nan if gap else 0
    plain, general = (Search(units, Space.plain(13, gaps=gaps)) for gaps in (False, True))
    assert all(map(np.array_equal, plain.nearest(rows), general.nearest(rows)))


@pytest.mark.parametrize("count", [1, 7, 150])
def test_seeds_fall_one_in_each_distinct_group(count):
    random = np.random.default_rng(count)
    groups = random.permutation(np.arange(3000) % count)
    values = 100 * random.normal(size=(count, 6))[groups] + 1e-3 * random.normal(size=(3000, 6))
    assert len(set(groups[seed_rows(Rows(values), count, RandomStream(0))])) == count


def test_rows_that_weigh_nothing_are_no_seeds():
    weights = np.arange(1000) % 3 == 0
    assert weights[seed_rows(Rows(sheet(1000, 3), 1.0 * weights), 40, RandomStream(0))].all()


def test_merging_joins_the_cheapest_pairs_at_their_means():
    units, masses = np.array([[0.0], [1], [10], [12], [30]]), np.array([1.0, 3, 1, 1, 1])
    merged = merged_down(units, masses, 3, Space.plain(1))
    assert sorted(merged.ravel()) == [0.75, 11, 30]


def test_empty_units_move_to_the_worst_rows_while_any_has_an_error():
    rows, units = (
        Rows(np.array([[0.0, 0], [3, 0], [7, np.nan]])),
        np.array([[0.0, 0], *[[99, 9]] * 3]),
    )
    moved = refilled(units, np.arange(1, 4), rows, Space.plain(2))
    assert moved.tolist() == [[0, 0], [7, 0], [3, 0], [99, 9]]


def test_a_span_is_orthonormal_and_drops_what_adds_nothing():
    random = np.random.default_rng(0)
    vectors = random.normal(size=(12, 5)) @ random.normal(size=(5, 80))
    axes = orthonormal_span(vectors)
    np.testing.assert_allclose(axes @ axes.T, np.eye(5), atol=1e-9)
    np.testing.assert_allclose(vectors @ axes.T @ axes, vectors, atol=1e-9)


def test_the_span_of_few_rows_keeps_their_distances():
    values = 50 + np.random.default_rng(0).normal(size=(40, 900))
    places = subspace(values).project(values).astype(float)
    kept, true = squares(places, places), squares(values, values)
    assert places.shape[1] <= 64
    np.testing.assert_allclose(kept / kept.mean(), true / true.mean(), atol=1e-4)


def test_principal_axes_serve_a_sheet_but_not_noise():
    assert subspace(sheet(3000, 150)).space.width == 32
    assert subspace(np.random.default_rng(0).normal(size=(3000, 150))) is None


@pytest.mark.parametrize(
    ("rows", "columns", "clusters"), [(30_000, 6, 150), (12_000, 120, 12), (120, 4000, 5)]
)
def test_large_tables_are_clustered_as_well_as_by_k_means(rows, columns, clusters):
    values = sheet(rows, columns)
    best = KMeans(clusters, random_state=0).fit(values).inertia_
    for quick, allowed in (False, 1.01), (True, 1.07):
        model = LVQ(n_clusters=clusters, scale="none", quick=quick).fit(values)
        assert error(values, model) <= allowed * best
        exact = squares(values[:500], model.cluster_centers_).argmin(axis=1)
        assert (model.labels_[:500] == exact).all()


@pytest.mark.parametrize("quick", [False, True])
def test_a_map_with_shortcuts_fits_as_well_as_one_without(quick):
    values = sheet(15_000, 100)
    models = SOM(width=14, height=14, quick=quick), SOM(width=14, height=14, epochs=15)
    fast, slow = (model.fit(values).report()["quality"] for model in models)
    assert fast["quantization_error"] < 1.03 * slow["quantization_error"]
    assert fast["topographic_error"] < slow["topographic_error"] + (0.08 if quick else 0.02)


@pytest.mark.parametrize(
    "model",
    [
        SOM(width=4, height=4),
        LVQ(n_clusters=12),
        LVQ(n_clusters=130),
        LVQ(n_clusters=12, quick=True),
    ],
)
def test_a_rare_cluster_off_the_principal_axes_is_found(model):
    values, random = sheet(30_000, 100), np.random.default_rng(1)
    values[-30:] = 5 * random.normal(size=100) + 0.05 * random.normal(size=(30, 100))
    labels = model.set_params(scale="none").fit_predict(values)
    assert set(labels[-30:]).isdisjoint(labels[:-30])


def test_a_value_beyond_float32s_reach_spoils_no_other_cluster():
    values = sheet(1500, 100)
    model = LVQ(n_clusters=140, scale="none")
    usual = error(values, model.fit(values))
    values[5] = 1e30
    assert error(values, model.fit(values)) < 1.05 * usual


_DIGESTS = """
import sys, hashlib, numpy as np
from competitive_cli import LVQ, SOM
for columns in 7, 100:
    values = np.load(sys.argv[1])[:, :columns].copy()
    for model in LVQ(n_clusters=130), LVQ(n_clusters=130, quick=True), SOM(width=12, height=12):
        centres = model.set_params(n_jobs=int(sys.argv[2])).fit(values).cluster_centers_
        print(hashlib.sha1(centres.tobytes()).hexdigest())
"""


def test_every_build_and_any_threads_give_the_same_bytes(tmp_path):
    np.save(path := tmp_path / "rows.npy", sheet(11_000, 100))
    builds = kernels.usable_builds()
    digests = {
        subprocess.check_output(
            [sys.executable, "-c", _DIGESTS, path, str(threads)],
            env=os.environ | {"COMPLEARN_KERNELS": build},
        )
        for build, threads in zip(builds * 3, (1, 2, 5), strict=False)
    }
    assert len(digests) == 1


@pytest.mark.parametrize("kind", [SOM, LVQ])
@pytest.mark.parametrize(
    "given", [{"method": "online"}, {"learning_rate": 0.1}, {"epochs": 3}, {"order": "file"}]
)
def test_quick_is_refused_where_it_would_change_nothing(kind, given):
    with pytest.raises(InputError, match="quick"):
        kind(quick=True, **given).fit(blobs(3)[0])


def test_quick_trains_in_batch_and_keeps_given_options():
    options = LVQ(n_clusters=3, quick=True, restarts=4).fit(blobs(3)[0]).model_.options
    assert (options.method, options.restarts) == ("batch", 4)


def test_online_epochs_shrink_as_a_table_grows_unless_they_were_asked_for():
    def schedule(rows, **given):
        options = SOM(**given).fit(sheet(rows, 1)).model_.options
        return options.method, options.ordering_epochs, options.convergence_epochs

    assert schedule(150) == schedule(4000, method="online") == ("online", 2000, 1000)
    assert schedule(50_000, ordering_epochs=3, convergence_epochs=2) == ("online", 3, 2)
    _, ordering, convergence = schedule(10_000)
    assert 200 < ordering < 1000 and convergence == pytest.approx(ordering / 2, abs=1)
    assert schedule(50_000)[0] == LVQ().fit(sheet(100_000, 1)).model_.options.method == "batch"
