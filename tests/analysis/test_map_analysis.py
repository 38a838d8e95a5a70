"""What the pictures and the page are drawn from, against slow references."""

import itertools
import math
import pickle

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial import distance

from competitive_cli import LVQ, SOM, LVQClassifier
from competitive_cli.analysis import embedding
from competitive_cli.analysis.planes import most_varied, planes_named, planes_of
from competitive_cli.analysis.units import count_units, umatrix
from competitive_cli.core.clusterer.lattice import Lattice
from competitive_cli.core.distances import COSINE, DISTANCES, EUCLIDEAN
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Space
from competitive_cli.data.dataset import Attribute, Dataset
from competitive_cli.data.schema import Schema
from competitive_cli.data.table import Table
from competitive_cli.render import tiling
from competitive_cli.support.blocks import Blocks
from competitive_cli.support.errors import InputError

NEAREST_ROWS = 3
LATTICES = [
    Lattice(width, height, hexagonal, toroidal)
    for width, height in [(2, 2), (5, 4), (6, 1), (1, 4), (3, 6)]
    for hexagonal, toroidal in itertools.product([False, True], repeat=2)
    if not (hexagonal and toroidal and height % 2)
]
MEASURES = {
    "euclidean": distance.euclidean,
    "manhattan": distance.cityblock,
    "cosine": distance.cosine,
}


def steps_from(lattice, unit):
    """Each step to a touching cell, as its (across, down) and the unit there, from a table."""
    y, x = divmod(unit, lattice.width)
    if lattice.hexagonal:
        lean = y % 2
        steps = [(-1, 0), (1, 0), (lean - 1, -1), (lean, -1), (lean - 1, 1), (lean, 1)]
    else:
        steps = [step for step in itertools.product([-1, 0, 1], repeat=2) if any(step)]
    for across, down in steps:
        if lattice.toroidal or (0 <= x + across < lattice.width and 0 <= y + down < lattice.height):
            other = (x + across) % lattice.width + (y + down) % lattice.height * lattice.width
            yield (across, down), other


def place(lattice, x, y):
    return np.array([x + y % 2 / 2, y * math.sqrt(3) / 2] if lattice.hexagonal else [x, y])


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("lattice", LATTICES, ids=str)
def test_umatrix_is_the_mean_distance_to_touching_units(lattice, measure):
    weights = np.random.default_rng(0).normal(size=(lattice.units, 5))
    expected = []
    for unit in range(lattice.units):
        others = {other for _, other in steps_from(lattice, unit)} - {unit}
        expected.append(np.mean([MEASURES[measure](weights[unit], weights[o]) for o in others]))
    assert umatrix(weights, lattice, Space.plain(5, DISTANCES[measure])) == pytest.approx(expected)


@pytest.mark.parametrize("lattice", LATTICES, ids=str)
def test_borders_are_the_sides_that_cells_of_different_groups_share(lattice):
    groups = np.random.default_rng(1).integers(3, size=lattice.units)
    corners = tiling.outline(lattice)

    def side(ends):
        return tuple(sorted(map(tuple, np.round(ends, 6) + 0)))

    expected = set()
    for unit in range(lattice.units):
        y, x = divmod(unit, lattice.width)
        for (across, down), other in steps_from(lattice, unit):
            theirs = corners + place(lattice, x + across, y + down)
            shared = [
                c for c in corners + place(lattice, x, y) if np.isclose(c, theirs).all(1).any()
            ]
            if groups[unit] != groups[other] and len(shared) == 2:
                expected.add(side(shared))
    assert sorted(map(side, tiling.borders(lattice, groups))) == sorted(expected)


def test_every_group_is_labelled_and_a_ring_not_in_its_hole():
    groups = np.zeros((9, 9), int)
    groups[3:6, 3:6], groups[0, 0] = 1, 2
    labelled = tiling.label_units(Lattice(9, 9), groups.ravel())
    assert groups.ravel()[labelled].tolist() == [0, 1, 2]
    assert labelled[1] == 4 * 9 + 4


def in_small_blocks(values, threads=1):
    attributes = tuple(Attribute(f"column{at + 1}", "numeric") for at in range(values.shape[1]))
    rows = Dataset(attributes, values)
    return Table(Schema.of(rows), Blocks.cut(rows, [len(values)], 7, threads))


def test_nearest_rows_are_each_units_own_with_the_earlier_of_equals_first():
    values = np.random.default_rng(2).integers(5, size=(300, 2)).astype(float)
    model = SOM(width=6, height=6, scale="none").fit(values).model_
    values[5] = np.nan
    table = in_small_blocks(values, threads=2)
    # As work that is sent to another process would be.
    total = table.blocks.total
    table.blocks.total = lambda work: total(pickle.loads(pickle.dumps(work)))
    counts, _ = count_units(model, table, NEAREST_ROWS)

    rows = np.delete(np.arange(300), 5)
    apart = distance.cdist(values[rows], model.codebook.weights)
    winners = apart.argmin(axis=1)
    assert counts.hits.tolist() == np.bincount(winners, minlength=36).tolist()
    for unit in range(36):
        own = sorted(zip(apart[winners == unit, unit], rows[winners == unit], strict=True))
        found = counts.nearest.units == unit
        assert counts.nearest.rows[found].tolist() == [row for _, row in own[:NEAREST_ROWS]]
        assert counts.nearest.distances[found] == pytest.approx([d for d, _ in own[:NEAREST_ROWS]])


@pytest.mark.parametrize("algorithm", ["grlvq", "gmlvq", "lgmlvq"])
def test_a_classifiers_rows_go_to_the_prototype_that_predicts_them(algorithm):
    random = np.random.default_rng(3)
    values = random.normal(size=(120, 3))
    classes = (values[:, 0] + 0.4 * random.normal(size=120) > 0).astype(int)
    classifier = LVQClassifier(algorithm=algorithm, prototypes=2).fit(values, classes)
    counts, _ = count_units(classifier.model_, in_small_blocks(values), NEAREST_ROWS)
    predicted, owners = classifier.predict(values), classifier.model_.prototypes.classes
    assert np.bincount(owners, counts.hits).tolist() == np.bincount(predicted).tolist()
    assert predicted[counts.nearest.rows].tolist() == owners[counts.nearest.units].tolist()


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_components_are_those_of_the_first_matrix(form):
    random = np.random.default_rng(4)
    first = random.normal(size=(80, 4)) * [5, 3, 0.5, 0.2] + 2
    second = random.normal(size=(9, 4)) * [0, 0, 50, 50]
    _, lengths, axes = np.linalg.svd(first - first.mean(axis=0))
    found = embedding.by_components([form(first), second])
    for places, rows in zip(found.places, [first, second], strict=True):
        assert np.abs(places) == pytest.approx(np.abs((rows - first.mean(axis=0)) @ axes[:2].T))
    assert found.shares == pytest.approx(lengths[:2] ** 2 / (lengths**2).sum())


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_gaps_take_the_first_matrixs_means_and_cosine_drops_lengths(form):
    first, second = np.array([[1, np.nan], [3, 4.0], [0, 0]]), np.array([[np.nan, 1]])
    filled = embedding.imputed([form(first), second], EUCLIDEAN)
    assert sparse.csr_array(filled[0]).toarray().tolist() == [[1, 2], [3, 4], [0, 0]]
    assert filled[1] == pytest.approx(np.array([[4 / 3, 1]]))
    turned = sparse.csr_array(embedding.imputed([form(first)], COSINE)[0]).toarray()
    assert turned[1:].tolist() == [[0.6, 0.8], [0, 0]]
    assert np.isnan(first[0, 1])


def test_tsne_puts_test_rows_and_prototypes_by_their_training_rows():
    random = np.random.default_rng(5)
    centres = 20 * np.eye(3)
    train, test = (centres.repeat(n, axis=0) + random.normal(size=(3 * n, 3)) for n in (15, 4))
    places = embedding.by_tsne([train, test, centres], EUCLIDEAN, 0).places
    for own, each in zip(places[1:], (4, 1), strict=True):
        nearest = distance.cdist(own, places[0]).argmin(axis=1)
        assert (nearest // 15).tolist() == np.arange(3).repeat(each).tolist()


def test_a_sample_spans_a_sorted_table():
    values = np.arange(1000.0)[:, None]
    model = LVQ(scale="none").fit(values).model_
    sample = embedding.sample_of(model, in_small_blocks(values), 10, RandomStream(0))
    assert (sample.values[:, 0] // 100).tolist() == list(range(10))


def test_planes_are_in_the_datas_units_and_found_by_name(datasets):
    from competitive_cli import read

    som = SOM(width=1, height=1, method="batch").fit(read(datasets / "weather.numeric.arff"))
    model = som.model_
    planes = {plane.name: plane for plane in planes_of(model)}
    assert list(planes) == ["outlook", "temperature", "humidity", "windy=TRUE", "play=no"]
    assert planes["temperature"].values(model)[0] == pytest.approx([1030 / 14])
    assert planes["windy=TRUE"].values(model)[0] == pytest.approx([6 / 14])
    sunny, windy = planes_named(model, ["outlook=sunny", "windy", "windy=TRUE"])
    assert sunny.values(model)[0] == pytest.approx([5 / 14]) and windy == planes["windy=TRUE"]
    with pytest.raises(InputError, match="did you mean 'humidity'"):
        planes_named(model, ["humid"])


def test_the_most_varied_planes_keep_their_order():
    values = np.random.default_rng(6).normal(size=(200, 4)) * [3, 0.1, 0.2, 9]
    model = SOM(width=3, height=3, scale="none").fit(values).model_
    assert [plane.name for plane in most_varied(model, planes_of(model), 2)] == [
        "column1",
        "column4",
    ]
