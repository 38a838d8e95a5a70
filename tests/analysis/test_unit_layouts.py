from itertools import combinations

import numpy as np
import pytest
from helpers import references
from scipy.optimize import minimize
from scipy.spatial.distance import pdist

from competitive_cli.analysis.sammon import aligned, sammon, unit_distances
from competitive_cli.analysis.spanning_tree import crossings, patch_hubs, spanning_tree, tree_layout
from competitive_cli.core.distances import DISTANCES
from competitive_cli.core.rows import Space


def random_units(count=14, width=4):
    return np.random.default_rng(0).normal(size=(count, width))


def plain_distances(units, name):
    distances = references.distances(units, units, name)
    distances = np.sqrt(2 * distances.clip(0)) if name == "cosine" else distances
    return distances / distances.max()


def prim(distances):
    reached, edges = {0}, []
    while len(reached) < len(distances):
        outside = set(range(len(distances))) - reached
        edges.append(min(((a, b) for a in reached for b in outside), key=distances.__getitem__))
        reached.add(edges[-1][1])
    return edges


def sammon_stress(places, distances):
    pairs = list(combinations(range(len(distances)), 2))
    errors = [
        (np.hypot(*(places[a] - places[b])) - distances[a, b]) ** 2 / distances[a, b]
        for a, b in pairs
    ]
    return sum(errors) / sum(distances[pair] for pair in pairs)


@pytest.mark.parametrize("name", DISTANCES)
def test_the_tree_is_prims(name):
    units = random_units(30)
    edges = spanning_tree(unit_distances(units, Space.plain(4, DISTANCES[name])))
    expected = prim(references.distances(units, units, name))
    assert set(map(frozenset, edges.tolist())) == set(map(frozenset, expected))


def test_coincident_units_are_joined():
    distances = unit_distances(random_units(4).repeat(3, axis=0), Space.plain(4))
    lengths = distances[tuple(spanning_tree(distances).T)]
    assert sorted(lengths) == sorted(distances[edge] for edge in prim(distances))


@pytest.mark.parametrize("shape", ["chain", "hub", "bush"])
def test_discs_never_overlap_and_stay_near_their_neighbours(shape):
    random, nodes = np.random.default_rng(1), np.arange(1, 60)
    parents = {"chain": nodes - 1, "hub": 0 * nodes, "bush": random.integers(0, nodes)}[shape]
    edges, radii = np.column_stack([parents, nodes]), random.uniform(0.3, 1, 60)
    places = tree_layout(edges, np.zeros(59), radii)
    for a, b in combinations(range(60), 2):
        assert np.hypot(*(places[a] - places[b])) >= radii[a] + radii[b] - 1e-9
    assert np.median(np.hypot(*(places[parents] - places[nodes]).T)) < (6 if shape == "hub" else 3)


def test_edges_that_only_meet_do_not_cross():
    square = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])
    assert crossings(square, np.array([[0, 1], [1, 2], [2, 3]])) == 0
    assert crossings(square, np.array([[0, 2], [2, 1], [1, 3]])) == 1


def test_each_stretch_of_a_cluster_has_its_largest_unit_as_hub():
    chain = np.array([[0, 1], [1, 2], [2, 3], [3, 4]])
    hubs = patch_hubs(chain, np.array([0, 0, 1, 0, 0]), np.array([1, 5, 0, 2, 2]))
    assert sorted(hubs) == [1, 2, 3]


@pytest.mark.parametrize("name", DISTANCES)
def test_sammon_gives_a_minimum_of_the_stress(name):
    units = random_units(10)
    distances = plain_distances(units, name)
    places, stress = sammon(units, Space.plain(4, DISTANCES[name]))
    assert stress == pytest.approx(sammon_stress(places, distances))
    polished = minimize(lambda flat: sammon_stress(flat.reshape(-1, 2), distances), places.ravel())
    assert stress == pytest.approx(polished.fun, rel=1e-3)


@pytest.mark.parametrize("size", [1e-200, 1, 1e200])
def test_sammon_keeps_a_plane_whole_with_its_coincident_units(size):
    flat = random_units(9, 2)[[0, 0, *range(9)]]
    turn = np.linalg.qr(random_units(4, 2))[0]
    places, stress = sammon(size * np.einsum("ij,kj->ik", flat, turn), Space.plain(4))
    assert stress < 1e-9 and (places[0] == places[1]).all()
    assert pdist(places) == pytest.approx(pdist(flat) / pdist(flat).max(), abs=1e-5)


@pytest.mark.parametrize("turn", [[[0.6, 0.8], [-0.8, 0.6]], [[0, 1], [1, 0]]])
def test_aligning_undoes_a_turn_or_a_mirror(turn):
    guide = random_units(6, 2)
    assert aligned(guide @ turn, guide) == pytest.approx(guide - guide.mean(axis=0))
