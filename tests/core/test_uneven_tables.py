"""Large tables on which a few rows matter most, which shortcuts must not pass over."""

import numpy as np
import pytest
from sklearn.cluster import KMeans

from competitive_cli import LVQ, SOM


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", ["lvq", "som"])
def test_rare_clusters_of_a_wide_table_stay_apart(kind, seed):
    random = np.random.default_rng(0)
    groups = np.append(np.arange(29_820) % 5, 5 + np.arange(180) % 6)
    X = 3 * random.normal(size=(11, 128))[groups] + random.normal(size=(30_000, 128))
    estimator = LVQ(n_clusters=11) if kind == "lvq" else SOM(width=4, height=4)
    labels = estimator.set_params(scale="none", random_state=seed).fit(X).labels_
    assert len(set(labels[groups >= 5])) >= 6


@pytest.mark.parametrize("seed", range(3))
def test_skewed_weights_cost_little_error(seed):
    random = np.random.default_rng(0)
    X = 5 * random.normal(size=(20, 4))[np.arange(40_000) % 20] + random.normal(size=(40_000, 4))
    weights = np.exp(4 * random.normal(size=len(X)))
    ours = LVQ(n_clusters=20, scale="none", random_state=seed).fit(X, sample_weight=weights)
    error = weights @ np.square(X - ours.cluster_centers_[ours.labels_]).sum(axis=1)
    assert error < 1.1 * KMeans(20, n_init=3, random_state=0).fit(X, sample_weight=weights).inertia_


@pytest.mark.filterwarnings("ignore:only 250")
def test_spare_units_go_to_distinct_rows():
    random = np.random.default_rng(0)
    shares = 1 / np.arange(1, 251)
    rows = np.append(np.arange(250), random.choice(250, 30_000, p=shares / shares.sum()))
    X = random.normal(size=(250, 4))[rows]
    assert len(set(LVQ(n_clusters=300, scale="none").fit(X).labels_)) == 250


@pytest.mark.parametrize("seed", range(3))
def test_groups_far_from_the_others_are_still_told_apart(seed):
    random = np.random.default_rng(0)
    groups = np.arange(30_000) % 50
    X = 20 * random.normal(size=(50, 4))[groups] + random.normal(size=(30_000, 4))
    X[groups >= 25] += 1e9
    fitted = LVQ(n_clusters=50, scale="none", random_state=seed).fit(X)
    assert np.square(X - fitted.cluster_centers_[fitted.labels_]).sum(axis=1).mean() < 6
