"""Every distance goes through every path that uses it, against NumPy."""

import numpy as np
import pytest
from helpers import references
from scipy import sparse

from competitive_cli import kernels
from competitive_cli.core.distances import DISTANCES
from competitive_cli.core.rows import Space
from competitive_cli.core.search import Search, grouped, ungrouped
from competitive_cli.kernels.constants import LVQ1

pytestmark = pytest.mark.parametrize("distance", DISTANCES)
ROWS, UNITS, WIDTH, RATE = 70, 11, 6, 0.1
VISITS = np.arange(ROWS, dtype=np.int32)


@pytest.fixture(params=["complete", "gaps"])
def rows(request):
    random = np.random.default_rng(0)
    rows = random.normal(size=(ROWS, WIDTH))
    rows[:, 3:] *= random.random((ROWS, WIDTH - 3)) < 0.5
    if request.param == "gaps":
        rows[:, 2:][random.random((ROWS, WIDTH - 2)) < 0.2] = np.nan
    return rows


@pytest.fixture
def units():
    return np.random.default_rng(1).normal(size=(UNITS, WIDTH))


def trained_plainly(units, rows, distance, pull_of):
    units = units.copy()
    for at, row in enumerate(rows):
        winner = references.distances(row[None], units, distance).argmin()
        units[winner] += pull_of(at, winner) * np.nan_to_num(row - units[winner])
    return units


@pytest.mark.parametrize("stored", [np.asarray, sparse.csr_array])
def test_search(rows, units, distance, stored):
    search = Search(units, Space.plain(WIDTH, DISTANCES[distance]))
    expected = references.distances(rows, units, distance)
    assert search.distances(stored(rows)) == pytest.approx(expected)
    assert np.array_equal(search.winners(stored(rows)), expected.argmin(axis=1))
    assert pytest.approx(np.sort(expected)[:, :2]) == search.nearest(stored(rows), 2)[1].T


def test_online_training(rows, units, distance):
    groups, gaps = grouped(units), np.isnan(rows).any()
    no_lattice = [np.zeros(UNITS, np.int32)] * 3
    measure = (DISTANCES[distance].code, np.zeros(1, np.int32), np.zeros(1))
    rates = np.array([[RATE]])
    kernels.train_online(groups, rows, gaps, VISITS[None], rates, *no_lattice, *measure)
    expected = trained_plainly(units, rows, distance, lambda *_: RATE)
    assert ungrouped(groups, UNITS) == pytest.approx(expected)


def test_lvq1(rows, units, distance):
    groups, classes, rates = grouped(units), VISITS % 2, np.full(ROWS, RATE)
    prototypes = (groups, classes[:UNITS], rates[:UNITS])
    rule = (DISTANCES[distance].code, LVQ1, 0, 0)
    kernels.train_kohonen(*prototypes, rows, classes, VISITS, rates, *rule)
    expected = trained_plainly(units, rows, distance, lambda at, unit: RATE * (-1) ** (at + unit))
    assert ungrouped(groups, UNITS) == pytest.approx(expected)


def test_the_slopes_under_a_matrix_are_those_of_the_distance(rows, units, distance):
    random = np.random.default_rng(2)
    maps, factors = random.normal(size=(1, 4, WIDTH)), random.normal(size=(1, ROWS))
    chosen, kind = VISITS[None] % UNITS, DISTANCES[distance].code

    def total(units, maps):
        found = np.empty((ROWS, UNITS))
        kernels.mapped_distances(rows, units, maps, False, kind, found)
        return (found[VISITS, chosen] * factors).sum()

    by_units, by_maps = np.zeros_like(units), np.zeros_like(maps)
    kernels.mapped_gradients(rows, units, maps, False, kind, chosen, factors, by_units, by_maps)
    unit_step, map_step = (1e-7 * random.normal(size=part.shape) for part in (units, maps))
    rise = total(units + unit_step, maps + map_step) - total(units - unit_step, maps - map_step)
    expected = (by_units * unit_step).sum() + (by_maps * map_step).sum()
    assert rise / 2 == pytest.approx(expected, rel=1e-5)
