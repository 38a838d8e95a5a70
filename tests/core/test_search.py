import numpy as np
import pytest
from helpers import references
from helpers.tables import with_gaps
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from competitive_cli.core.distances import DISTANCES
from competitive_cli.core.rows import Space
from competitive_cli.core.search import Search

KINDS = ["euclidean", "manhattan", "cosine"]


def searching(units, kind="euclidean"):
    return Search(units, Space.plain(units.shape[1], DISTANCES[kind]))


@settings(max_examples=150)
@given(
    seed=st.integers(0, 10**6),
    shape=st.tuples(st.integers(1, 150), st.integers(1, 40), st.integers(1, 70)),
    kind=st.sampled_from(KINDS),
    gaps=st.sampled_from([0, 0.3]),
    form=st.sampled_from([np.asarray, np.float32, sparse.csr_array]),
    size=st.sampled_from([1e-30, 1, 1e30]),
)
def test_finds_the_two_nearest_units(seed, shape, kind, gaps, form, size):
    rows, width, count = shape
    random = np.random.default_rng(seed)
    values = size * random.normal(size=(rows, width)) * (random.random((rows, width)) < 0.7)
    values = with_gaps(values.astype(np.float32).astype(float), gaps, seed)
    units = size * random.normal(size=(count, width))
    expected = references.distances(values, units, kind)
    search = searching(units, kind)
    found, distances = search.nearest(form(values), 2)
    known = ~np.isnan(values).all(axis=1)
    close = {"rtol": 1e-8, "atol": 1e-12 * (1 if kind == "cosine" else size)}
    np.testing.assert_allclose(distances.T, np.sort(expected)[:, :2], **close)
    np.testing.assert_allclose(np.take_along_axis(expected, found.T, 1), distances.T, **close)
    np.testing.assert_allclose(search.distances(form(values)), expected, **close)
    assert (found[:, ~known] == -1).all()
    assert (search.winners(form(values)) == found[0]).all()


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("width", [3, 300])
def test_ties_that_float32_cannot_see_are_settled_exactly(width, kind, gaps):
    random = np.random.default_rng(width)
    units = np.repeat(random.normal(size=(8, width)), 5, axis=0)
    units += 10.0 ** random.integers(-9, -4, size=(40, 1)) * random.normal(size=units.shape)
    rows = with_gaps(random.normal(size=(2000, width)), gaps)
    rows = rows[(~np.isnan(rows)).sum(axis=1) > 1]
    search = searching(units, kind)
    exact = np.argsort(search.distances(rows), axis=1, kind="stable")
    assert (search.winners(rows) == exact[:, 0]).all()
    assert (search.nearest(rows, 2)[0] == exact[:, :2].T).all()


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_rows_far_from_the_origin_keep_their_differences(form):
    random = np.random.default_rng(0)
    rows, units = (
        1e8 + 1e-3 * random.normal(size=(500, 6)),
        1e8 + 1e-3 * random.normal(size=(30, 6)),
    )
    expected = references.distances(rows, units).argmin(axis=1)
    assert (searching(units).winners(form(rows)) == expected).all()


def test_a_distant_unit_or_row_does_not_blind_the_screen():
    random = np.random.default_rng(0)
    rows, units = random.normal(size=(300, 4)), random.normal(size=(20, 4))
    units[3], rows[7], rows[9] = 1e12, 2e12, 1e60
    expected = references.distances(rows, units).argmin(axis=1)
    assert (searching(units).winners(rows) == expected).all()


def test_the_first_of_equal_units_wins():
    units = np.tile([[5.0, 5.0], [1.0, 1.0]], (10, 1))
    found, _ = searching(units).nearest(np.zeros((70, 2)), 2)
    assert found.T.tolist() == [[1, 3]] * 70


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_search_in_several_calls_gives_the_same_bits(form, monkeypatch):
    random = np.random.default_rng(0)
    rows = form(with_gaps(random.normal(size=(700, 5)), 0.2, 0))
    search = searching(random.normal(size=(30, 5)))
    whole = [search.winners(rows), *search.nearest(rows, 2)]
    monkeypatch.setattr("competitive_cli.core.search._MOST_WORK_AT_ONCE", 1)
    np.testing.assert_equal([search.winners(rows), *search.nearest(rows, 2)], whole)


@pytest.mark.parametrize("units", [2, 30])
def test_more_than_two_nearest_units_come_in_order(units, monkeypatch):
    monkeypatch.setattr("competitive_cli.core.search._MOST_DISTANCES_AT_ONCE", 64)
    random = np.random.default_rng(0)
    rows, weights = random.normal(size=(75, 5)), random.normal(size=(units, 5))
    found, distances = searching(weights).nearest(rows, 4)
    expected = references.distances(rows, weights, "euclidean")
    np.testing.assert_equal(found, np.argsort(expected)[:, :4].T)
    np.testing.assert_allclose(distances, np.sort(expected)[:, :4].T)


def test_a_sparse_row_that_lacks_a_dominant_column_keeps_its_angles():
    units = np.array([[1.7e9, 1, 2], [1.7e9, 0, 3], [1.7e9, 4, 0]])
    rows = np.array([[np.nan, 1, 0], [np.nan, 0, 2]])
    found = searching(units, "cosine").distances(sparse.csr_array(rows))
    np.testing.assert_allclose(found, references.distances(rows, units, "cosine"), atol=1e-12)
