import numpy as np
import pytest
from helpers import references
from helpers.tables import with_gaps
from scipy import sparse

from competitive_cli.core.clusterer import online
from competitive_cli.core.clusterer.lattice import Lattice
from competitive_cli.core.clusterer.online import Phase, train_online
from competitive_cli.core.distances import DISTANCES
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows

RANDOM = np.random.default_rng(0)
ROWS = RANDOM.normal(size=(30, 5))


def trained(start, rows, lattice, kind="euclidean", shape="gaussian", shuffle=False, snapshots=1):
    phases = [Phase(6, 0.7, 0.02, lattice, shape, 2.5, 0.6), Phase(3, 0.02, 0.02)]
    *_, (epoch, units) = train_online(
        start, rows, phases, DISTANCES[kind], RandomStream(0), shuffle, snapshots=snapshots
    )
    assert epoch == 9
    return units


@pytest.mark.parametrize("gaps", [0, 0.15])
@pytest.mark.parametrize("kind", ["euclidean", "manhattan", "cosine"])
@pytest.mark.parametrize(
    ("lattice", "shape"),
    [
        (Lattice(1, 1), "gaussian"),
        (Lattice(3, 2), "gaussian"),
        (Lattice(4, 3, hexagonal=True), "gaussian"),
        (Lattice(5, 4, hexagonal=True, toroidal=True), "bubble"),
        (Lattice(7, 5, toroidal=True), "gaussian"),
    ],
)
def test_agrees_with_the_reference(lattice, shape, kind, gaps):
    rows = with_gaps(ROWS, gaps)
    start = np.random.default_rng(1).normal(size=(lattice.units, 5))
    apart = references.lattice_distances(*lattice)
    expected = references.online_map(
        start, rows, apart, (6, 3), (0.7, 0.02), (2.5, 0.6), kind, shape
    )
    np.testing.assert_allclose(
        trained(start, Rows(rows), lattice, kind, shape), expected, atol=1e-11
    )


def test_a_map_too_large_to_keep_every_winners_pulls_agrees_too():
    lattice = Lattice(30, 25)
    start = RANDOM.normal(size=(lattice.units, 5))
    apart = references.lattice_distances(*lattice)
    expected = references.online_map(start, ROWS, apart, (6, 3), (0.7, 0.02), (2.5, 0.6))
    np.testing.assert_allclose(trained(start, Rows(ROWS), lattice), expected, atol=1e-11)


@pytest.mark.parametrize("form", [np.asarray, np.float32, sparse.csr_array])
def test_cutting_the_work_into_calls_changes_nothing(monkeypatch, form):
    rows = ROWS.astype(np.float32).astype(float)
    start, lattice = ROWS[:12], Lattice(4, 3)
    whole = trained(start, Rows(rows), lattice, shuffle=True)
    monkeypatch.setattr(online, "_WORK_PER_CALL", 7 * start.size)
    monkeypatch.setattr(online, "_MOST_DENSE_CELLS", 100)
    assert (trained(start, Rows(form(rows)), lattice, shuffle=True, snapshots=4) == whole).all()


def test_each_epoch_has_a_fair_order_of_its_own():
    orders = np.tile(np.arange(4, dtype=np.int32), (24_000, 1))
    RandomStream(3).shuffle(orders)
    distinct, counts = np.unique(orders, axis=0, return_counts=True)
    assert len(distinct) == 24
    assert 880 < counts.min() <= counts.max() < 1120


def test_the_random_stream_is_the_one_that_saved_outputs_rely_on():
    assert RandomStream(0).permutation(8).tolist() == [3, 0, 1, 2, 6, 7, 4, 5]
