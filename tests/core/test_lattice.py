import itertools

import numpy as np
import pytest
from helpers import references

from competitive_cli.core.clusterer import neighbourhood
from competitive_cli.core.clusterer.lattice import Lattice, shaped_for
from competitive_cli.core.clusterer.neighbourhood import Neighbourhood

LATTICES = [
    Lattice(width, height, hexagonal, toroidal)
    for (width, height), hexagonal, toroidal in itertools.product(
        [(1, 1), (5, 1), (1, 4), (2, 2), (4, 3), (7, 6)], [False, True], [False, True]
    )
    if not (hexagonal and toroidal and height % 2)
]
LATTICES += [lattice._replace(even_shifted=True) for lattice in LATTICES if lattice.hexagonal]


@pytest.mark.parametrize("lattice", LATTICES, ids=str)
def test_every_view_of_the_lattice_has_the_same_distances(lattice):
    expected = references.lattice_distances(*lattice)
    units = np.arange(lattice.units)
    np.testing.assert_allclose(lattice.squared_distances(units[:, None], units), expected**2)
    table, origins, places = lattice.offset_table()
    np.testing.assert_allclose(table[origins[:, None] + places], expected**2)
    assert lattice.neighbours().tolist() == np.argwhere((expected > 0) & (expected < 1.5)).tolist()
    if not lattice.toroidal:
        points = lattice.positions()
        np.testing.assert_allclose(np.linalg.norm(points[:, None] - points, axis=2), expected)


@pytest.mark.parametrize("toroidal", [False, True])
def test_hexagons_have_six_neighbours_at_distance_one(toroidal):
    lattice = Lattice(5, 6, hexagonal=True, toroidal=toroidal)
    units, others = lattice.neighbours().T
    assert (lattice.squared_distances(units, others) == 1).all()
    counts = np.bincount(units).reshape(6, 5)
    assert ((counts if toroidal else counts[1:-1, 1:-1]) == 6).all()


@pytest.mark.parametrize("shape", ["gaussian", "bubble"])
@pytest.mark.parametrize("lattice", LATTICES, ids=str)
def test_smoothing_equals_the_full_matrix_product(lattice, shape, monkeypatch):
    monkeypatch.setattr(neighbourhood, "_STRIP_CELLS", 15)
    sums = np.random.default_rng(0).normal(size=(lattice.units, 37))
    for sigma in (0.4, 1, 2.3):
        expected = references.pulls(references.lattice_distances(*lattice), sigma, shape) @ sums
        smoothed = Neighbourhood(lattice, shape, sigma).smooth(sums)
        np.testing.assert_allclose(smoothed, expected, atol=1e-12)


def test_a_shaped_lattice_has_the_size_and_ratio_asked_for():
    assert shaped_for(200, 2, False, False)[:2] == (20, 10)
    assert shaped_for(1, 4, False, False)[:2] == (1, 1)
    assert shaped_for(60, 2.5, True, True).height % 2 == 0
