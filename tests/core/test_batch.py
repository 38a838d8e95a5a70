import numpy as np
import pytest
from helpers import references
from helpers.tables import blobs, with_gaps
from scipy import sparse
from sklearn.cluster import KMeans

from competitive_cli import LVQ, SOM
from competitive_cli.core.clusterer.batch import Trainer
from competitive_cli.core.clusterer.initialisation import principal_plane
from competitive_cli.core.clusterer.lattice import Lattice
from competitive_cli.core.clusterer.neighbourhood import Neighbourhood
from competitive_cli.core.distances import DISTANCES
from competitive_cli.core.rows import Rows, Space
from competitive_cli.support.blocks import Blocks


def sheet(rows, columns, seed=0):
    random = np.random.default_rng(seed)
    flat = random.uniform(-1, 1, (rows, 2)) @ random.normal(size=(2, columns))
    return np.tanh(flat) + 0.02 * random.normal(size=flat.shape)


@pytest.mark.parametrize("form", [np.asarray, np.float32, sparse.csr_array])
@pytest.mark.parametrize("gaps", [0, 0.25])
@pytest.mark.parametrize("kind", ["euclidean", "manhattan", "cosine"])
@pytest.mark.parametrize("sigma", [None, 1.3])
def test_an_epoch_equals_the_reference(sigma, kind, gaps, form):
    random = np.random.default_rng(0)
    values = with_gaps(random.normal(size=(500, 9)).astype(np.float32).astype(float), gaps)
    values[17] = np.nan if gaps else values[17]
    weights, start = random.uniform(0, 3, 500), random.normal(size=(20, 9))
    start[5] = 100
    lattice = Lattice(5, 4, hexagonal=True)
    pull = references.pulls(references.lattice_distances(*lattice), sigma) if sigma else np.eye(20)
    trainer = Trainer(start, Space.plain(9, DISTANCES[kind], gaps > 0))
    blocks = Blocks.cut(Rows(form(values), weights), [130, 370], 20, threads=2)
    trainer.run_epoch(blocks, sigma and Neighbourhood(lattice, "gaussian", sigma))
    expected = references.batch_epoch(start, values, weights, pull, kind)
    np.testing.assert_allclose(trainer.weights, expected, atol=1e-11)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_the_principal_plane_is_the_singular_vectors(form):
    values = 3 + np.random.default_rng(0).normal(size=(400, 6)) * [1, 8, 0.5, 4, 1, 1]
    means, axes, deviations = principal_plane(Rows(form(values)), Space.plain(6))
    _, singular, vectors = np.linalg.svd(values - means, full_matrices=False)
    np.testing.assert_allclose(np.abs(axes @ vectors[:2].T), np.eye(2), atol=1e-6)
    np.testing.assert_allclose(deviations, singular[:2] / 20)


@pytest.mark.parametrize("estimator", [SOM(width=8, height=7), SOM(width=3), LVQ(n_clusters=9)])
def test_threads_change_no_bit(estimator):
    values = with_gaps(sheet(70_000, 6), 0.05)
    one, two, five = (
        estimator.set_params(n_jobs=threads).fit(values).cluster_centers_ for threads in (1, 2, 5)
    )
    assert one.tobytes() == two.tobytes() == five.tobytes()


@pytest.mark.parametrize("epochs", [None, 10])
@pytest.mark.parametrize("init", ["pca", "random", "sample"])
def test_a_map_unfolds_on_a_sheet(init, epochs):
    values = sheet(20_000, 5)
    som = SOM(width=12, height=12, init=init, epochs=epochs, scale="none").fit(values)
    quality = som.report(values)["quality"]
    assert quality["topographic_error"] < 0.15
    assert quality["quantization_error"] < 0.15


def test_a_small_map_ends_on_the_means_of_its_rows():
    values, _ = blobs(6, rows=500)
    som = SOM(width=3, height=2, method="batch").fit(values)
    for unit in np.unique(som.labels_):
        np.testing.assert_allclose(som.cluster_centers_[unit], values[som.labels_ == unit].mean(0))


@pytest.mark.parametrize(
    "estimator", [SOM(width=4, height=4), SOM(width=10, height=10), LVQ(n_clusters=12)]
)
def test_one_row_in_a_thousand_at_the_end_of_the_file_is_found(estimator):
    values = sheet(200_000, 8)
    values[-200:] = 4 + 0.05 * np.random.default_rng(0).normal(size=(200, 8))
    estimator.set_params(scale="none").fit(values)
    assert set(estimator.labels_[-200:]).isdisjoint(estimator.labels_[:-200])
    assert np.abs(estimator.cluster_centers_ - 4).max(axis=1).min() < 0.5


def test_batch_clusters_are_as_good_as_k_means():
    values = sheet(40_000, 10)
    ours = LVQ(n_clusters=15, scale="none").fit(values)
    error = ((values - ours.cluster_centers_[ours.labels_]) ** 2).sum()
    assert error <= 1.01 * KMeans(15, random_state=0).fit(values).inertia_


@pytest.mark.parametrize("estimator", [SOM(width=6, height=6), SOM(), LVQ(n_clusters=5)])
def test_epochs_are_passes_over_every_row(estimator, monkeypatch):
    passes = []
    run_epoch = Trainer.run_epoch

    def counting(trainer, blocks, around=None):
        passes.append(blocks.rows)
        return run_epoch(trainer, blocks, around)

    monkeypatch.setattr(Trainer, "run_epoch", counting)
    estimator.set_params(epochs=7, method="batch").fit(sheet(50_000, 3))
    assert passes.count(50_000) == 7


def test_sparse_rows_stay_sparse_and_give_the_dense_result(monkeypatch):
    values = sparse.csr_array(sparse.random(3000, 400, density=0.02, random_state=0))
    expected = SOM(width=6, height=5).fit(values.toarray()).cluster_centers_
    to_array = sparse.csr_array.toarray

    def only_a_few_rows(matrix, *arguments):
        assert matrix.shape[0] * matrix.shape[1] <= 30 * 400
        return to_array(matrix, *arguments)

    monkeypatch.setattr(sparse.csr_array, "toarray", only_a_few_rows)
    np.testing.assert_allclose(SOM(width=6, height=5).fit(values).cluster_centers_, expected)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("estimator", "common", "reach"),
    [(SOM(), 3, 25), (SOM(width=5, height=5), 10, 25), (LVQ(n_clusters=11), 10, 5)],
)
def test_a_rare_cluster_gets_a_unit_that_common_ones_can_spare(estimator, common, reach, seed):
    random = np.random.default_rng(seed)
    centres = 6 * random.normal(size=(common, 8))
    rare = centres[centres.sum(axis=1).argmax()] + reach
    values = np.vstack([np.repeat(centres, 99_900 // common, axis=0), np.tile(rare, (100, 1))])
    labels = estimator.set_params(scale="none").fit_predict(
        values + random.normal(size=values.shape)
    )
    assert (labels == labels[-1]).sum() == 100


@pytest.mark.parametrize("sides", [(2, 1), (2, 2), (6, 6), (10, 10), (30, 2), (40, 1)])
def test_a_bubble_on_a_torus_does_not_collapse(sides):
    values, _ = blobs(3)
    som = SOM(width=sides[0], height=sides[1], toroidal=True, neighborhood="bubble", method="batch")
    assert len(np.unique(som.fit_predict(values))) >= min(3, sides[0] * sides[1])
