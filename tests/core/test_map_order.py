"""Maps keep their order, and small ones waste no unit."""

import itertools

import made_up
import numpy as np
import pytest
from helpers.tables import centres, sizes
from sklearn.datasets import load_wine, make_blobs

from competitive_cli import LVQ, SOM
from competitive_cli.core.clusterer.arranging import _swap_changes


@pytest.mark.parametrize("scale", ["auto", "range", "none"])
@pytest.mark.parametrize(("width", "height"), [(4, 3), (5, 5)])
def test_a_small_map_of_rainfall_is_ordered_and_full(width, height, scale):
    found = SOM(width=width, height=height, scale=scale).fit(made_up.rainfall(1)).report()
    assert found["options"]["method"] == "batch"
    assert found["quality"]["topographic_error"] < 0.15 and min(sizes(found)) > 0


@pytest.mark.parametrize("schedule", [[], ["--ordering-epochs", 300, "--convergence-epochs", 100]])
def test_a_small_online_map_leaves_no_unit_empty(report, datasets, schedule):
    found = report("som", "--width", 5, "--height", 5, *schedule, datasets / "iris.arff")
    assert found["options"]["method"] == "online"
    assert found["quality"]["topographic_error"] < 0.15 and min(sizes(found)) > 0


@pytest.mark.parametrize("method", ["online", "batch"])
@pytest.mark.parametrize("seed", range(10))
def test_a_two_by_two_map_is_as_close_as_lvq(method, seed):
    rows = make_blobs(300, 2 + seed % 5, centers=4, random_state=seed)[0]
    models = SOM(method=method), LVQ(n_clusters=4, method="batch")
    ours, least = (model.fit(rows).report()["quality"]["sse"] for model in models)
    assert ours < 1.1 * least


@pytest.mark.parametrize("method", ["online", "batch"])
@pytest.mark.parametrize("side", [2, 4, 7])
def test_a_last_radius_is_honoured_at_every_size(report, datasets, method, side):
    arguments = [
        "som",
        "--width",
        side,
        "--height",
        side,
        "--method",
        method,
        datasets / "iris.arff",
    ]
    errors = [
        report(*arguments, "--final-sigma", radius)["quality"]["quantization_error"]
        for radius in (0.2, 0.7, 1.2)
    ]
    assert 1.1 * errors[0] < errors[1] < errors[2] / 1.1


def test_a_map_can_end_with_its_ordering(report, datasets):
    found = report("som", "--convergence-epochs", 0, datasets / "iris.arff")
    assert found["options"]["convergence_epochs"] == 0
    usual = report("som", datasets / "iris.arff")
    assert np.ptp(centres(found)[:, 2]) < 0.6 * np.ptp(centres(usual)[:, 2])


def test_a_larger_online_map_stays_in_order():
    model = SOM(width=8, height=8, topology="hexagonal", scale="zscore")
    found = model.fit(load_wine().data).report()
    assert found["options"]["method"] == "online"
    assert found["quality"]["topographic_error"] < 0.12
    assert found["quality"]["quantization_error"] < 1.5


def test_the_change_of_a_swap_is_what_recounting_gives():
    flows, costs = (
        (each + each.T) * (1 - np.eye(6)) for each in np.random.default_rng(0).random((2, 6, 6))
    )
    changes = _swap_changes(flows, costs)
    for one, other in itertools.product(range(6), repeat=2):
        places = np.arange(6)
        places[[one, other]] = other, one
        after = (flows * costs[places][:, places]).sum()
        assert changes[one, other] == pytest.approx(after - (flows * costs).sum(), abs=1e-12)
