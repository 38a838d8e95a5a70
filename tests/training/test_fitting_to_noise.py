"""What a classifier chooses by held-out rows: its size, its probabilities and its relevances."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.inspection import permutation_importance

from competitive_cli import LVQClassifier, load
from competitive_cli.training.splits import Splits, inner_folds


def noisy(rows=600, width=20, seed=0, offset=0.0):
    """Two columns tell the class, and not surely. It also gives the true probabilities."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, width))
    chances = 1 / (1 + np.exp(offset - 1.5 * X[:, 0] + X[:, 1]))
    return X, (random.random(rows) < chances).astype(int), chances


def checkerboard(rows=1500):
    X = np.random.default_rng(0).random((rows, 2))
    return X, (3 * X).astype(int).sum(axis=1) % 2


def test_noise_gets_a_small_stiff_model_and_clean_detail_a_large_one():
    stiff = LVQClassifier().fit(*noisy()[:2]).model_.options
    X, y = checkerboard()
    supple = LVQClassifier().fit(X[:1000], y[:1000])
    assert stiff.prototypes == 1 and stiff.regularization >= 1
    assert supple.model_.options.prototypes > 3 and supple.model_.options.regularization < 1
    assert supple.score(X[1000:], y[1000:]) > 0.93


@pytest.mark.parametrize("algorithm", ["auto", "gmlvq"])
@pytest.mark.parametrize(
    "given",
    [{"prototypes": 3}, {"regularization": 0.0}, {"regularization": 50.0}, {"epochs": 7}],
)
def test_what_the_user_sets_is_never_overruled(given, algorithm):
    fitted = LVQClassifier(algorithm=algorithm, **given).fit(*noisy(200, 4)[:2])
    assert given.items() <= fitted.model_.options.as_dict().items()
    assert fitted.n_iter_ == given.get("epochs", fitted.n_iter_)
    assert (
        len(fitted.prototypes_) == 2 * fitted.model_.options.prototypes or "prototypes" not in given
    )


@pytest.mark.parametrize("offset", [0, 4])
def test_probabilities_are_near_the_true_ones(offset):
    X, y, _ = noisy(3000, offset=offset)
    new, _, chances = noisy(3000, seed=1, offset=offset)
    found = LVQClassifier().fit(X, y).predict_proba(new)[:, 1]
    assert np.abs(found - chances).mean() < 0.05
    assert found.mean() == pytest.approx(chances.mean(), rel=0.25)


@pytest.mark.parametrize("algorithm", ["auto", "lvq1", "gmlvq", "lgmlvq"])
def test_a_model_that_overfits_is_not_overconfident(algorithm):
    (X, y, _), (new, true, _) = noisy(300, 40), noisy(3000, 40, seed=1)
    fitted = LVQClassifier(algorithm=algorithm, prototypes=8, epochs=40).fit(X, y)
    assert fitted.predict_proba(new).max(axis=1).mean() < fitted.score(new, true) + 0.06


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_labels_score_at_chance(seed):
    X, y, _ = noisy(400, 60, seed)
    found = LVQClassifier(cv=4).fit(X, np.random.default_rng(9).permutation(y)).report()
    assert found["evaluation"]["auc"] == pytest.approx(0.5, abs=0.09)
    assert found["evaluation"]["confidence"] < 0.6


@pytest.mark.parametrize("algorithm", ["auto", "grlvq", "gmlvq", "lgmlvq"])
def test_noise_gets_little_relevance(algorithm):
    X, y, _ = noisy(1000)
    shares = list(LVQClassifier(algorithm=algorithm).fit(X, y).relevances_.values())
    assert sum(shares) == pytest.approx(1) and shares[0] > shares[1] and sum(shares[2:]) < 0.15


def test_among_very_many_columns_the_useful_lead():
    X, y, _ = noisy(600, 300)
    shares = list(LVQClassifier().fit(X, y).relevances_.values())
    assert np.argsort(shares)[-2:].tolist() == [1, 0]


def test_relevances_agree_with_scikit_learns_shuffling():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(3000, 3)), columns=["strong", "curved", "idle"])
    frame["plan"], frame["phone"] = random.choice([*"abcd"], 3000), random.choice([*"yn"], 3000)
    logits = 2 * frame.strong + frame.curved**2 - 1.5 * frame.plan.isin(["a", "b"])
    y = random.logistic(size=3000) < logits
    fitted = LVQClassifier().fit(frame[:1500], y[:1500])
    losses = permutation_importance(
        fitted, frame[1500:], y[1500:], scoring="neg_log_loss", n_repeats=3, random_state=0
    ).importances_mean
    assert list(fitted.relevances_) == list(frame)
    assert list(fitted.relevances_.values()) == pytest.approx(losses / losses.sum(), abs=0.06)


@pytest.mark.parametrize("algorithm", ["auto", "lvq1", "glvq", "gmlvq"])
def test_class_weights_shift_the_decision_and_are_saved(algorithm, tmp_path):
    (X, y, _), (new, true, _) = noisy(2000, 4, offset=3.5), noisy(4000, 4, seed=1, offset=3.5)
    recalls = []
    for weights in None, {1: 4}, "balanced":
        fitted = LVQClassifier(algorithm=algorithm, class_weight=weights).fit(X, y)
        named = fitted.predict(new)
        assert np.array_equal(named, fitted.predict_proba(new).argmax(axis=1))
        recalls.append(named[true == 1].mean())
    assert recalls[0] + 0.05 < recalls[1] < recalls[2] - 0.1 and recalls[2] > 0.7
    fitted.save(tmp_path / "model.json")
    again = load(tmp_path / "model.json")
    assert np.array_equal(again.predict_proba(new), fitted.predict_proba(new))
    assert again.relevances_ == fitted.relevances_


def test_groups_keep_a_patient_from_giving_away_the_class():
    random = np.random.default_rng(0)
    patients = np.repeat(np.arange(40), 8)
    frame = pd.DataFrame(
        random.normal(size=(40, 12))[patients] + random.normal(size=(320, 12)) / 20
    )
    frame = frame.add_prefix("x").assign(patient=patients, label=np.array([*"ab"])[patients % 2])
    leaky = LVQClassifier(ignore="patient", cv=4).fit(frame).report()["evaluation"]
    fitted = LVQClassifier(group="patient", cv=4).fit(frame)
    honest = fitted.report()["evaluation"]
    assert leaky["accuracy"] > 0.95 and honest["accuracy"] < 0.7 and honest["confidence"] < 0.75
    assert "patient" not in fitted.relevances_
    assert (pd.DataFrame(fitted.out_of_fold()).groupby("patient").fold.nunique() == 1).all()
    assert len(fitted.predict(frame.drop(columns=["patient", "label"]))) == 320


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 9)), min_size=2, max_size=60))
def test_folds_never_split_a_group_nor_take_a_whole_class(pairs):
    classes, groups = (np.unique(each, return_inverse=True)[1] for each in zip(*pairs, strict=True))
    for held in inner_folds(classes, groups, 3, 0):
        assert set(classes[~held]) == set(classes)
    if folds := min(3, groups.max() + 1) * (groups.max() > 0):
        tests = [Splits(folds, repeats=1).tested_rows(classes, at, groups) for at in range(folds)]
        assert (np.sum(tests, axis=0) == 1).all()
        assert all(test.any() and not set(groups[test]) & set(groups[~test]) for test in tests)


@pytest.mark.parametrize("copies", [(2, 2), (1, 4)])
def test_copies_of_rows_do_not_reward_memorising(copies):
    (X, y, _), (new, _, chances) = noisy(300, 8, offset=1), noisy(2000, 8, seed=1, offset=1)
    rows = np.repeat(np.arange(len(y)), np.array(copies)[y])
    fitted = LVQClassifier().fit(X[rows], y[rows])
    odds = chances / (1 - chances) * copies[1] / copies[0]
    assert np.abs(fitted.predict_proba(new)[:, 1] - odds / (1 + odds)).mean() < 0.11


@pytest.mark.parametrize("as_weights", [False, True])
def test_a_table_of_frequencies_gives_its_rates(as_weights):
    cells = pd.DataFrame({"plan": [*"aabbcc"], "sex": [*"fmfmfm"]})
    rates = np.array([0.9, 0.3, 0.2, 0.7, 0.5, 0.1])
    X, y = pd.concat([cells, cells]), np.repeat([1, 0], 6)
    counts = (200 * np.append(rates, 1 - rates)).round().astype(int)
    rows = np.repeat(np.arange(12), counts)
    fitted = LVQClassifier().fit(*((X, y, counts) if as_weights else (X.iloc[rows], y[rows])))
    assert fitted.predict_proba(cells)[:, 1] == pytest.approx(rates, abs=0.07)


def test_a_value_beyond_the_data_counts_as_its_edge():
    X, y, _ = noisy(500, 2)
    fitted = LVQClassifier(scale="zscore").fit(X, y)
    edge, far = fitted.predict_proba([[X[:, 0].max(), 0], [1000, 0]])[:, 1]
    assert far == pytest.approx(edge) and edge > 0.75


def test_a_holdout_of_groups_comes_near_its_size():
    groups = np.append(np.zeros(200, int), np.arange(100) // 2 + 1)
    for repeat in range(5):
        tested = Splits(held_out=60, repeats=5).tested_rows(np.arange(300) % 2, repeat, groups)
        assert tested.sum() == 60 and not set(groups[tested]) & set(groups[~tested])
    last = Splits(held_out=9, shuffle=False).tested_rows(np.arange(300) % 2, 0, groups)
    assert np.flatnonzero(last).tolist() == [*range(292, 300)]


def test_out_of_fold_classes_are_of_the_type_given():
    X, y, _ = noisy(200, 3)
    found = LVQClassifier(cv=3).fit(X, y + 5).out_of_fold()
    assert (found["true_class"] == y + 5).all() and (found["class"] == y + 5).mean() > 0.65
