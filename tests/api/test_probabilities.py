"""What studies and campaigns ask of a classifier: probabilities, thresholds, AUC and Brier."""

import io

import numpy as np
import pandas as pd
import pytest
from pyarrow.csv import ConvertOptions, read_csv
from sklearn import metrics
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from competitive_cli import LVQClassifier, load, read

EMPTY_IS_MISSING = ConvertOptions(strings_can_be_null=True)


def frame_of(text):
    return read_csv(io.BytesIO(text.encode()), convert_options=EMPTY_IS_MISSING).to_pandas()


@pytest.fixture
def loans(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"loan_id": [f"L{at}" for at in range(600)]})
    frame["rate"], frame["income"] = random.normal(size=(2, 600))
    frame["class"] = np.where(random.logistic(size=600) < 1.5 * frame.rate - 2.5, "bad", "good")
    frame.loc[[3, 599], "class"] = None
    frame.to_csv(path := tmp_path / "loans.csv", index=False)
    return path


@pytest.fixture
def model(complearn, loans, tmp_path):
    complearn("classify", loans, "--cv", 0, "--save", path := tmp_path / "model.json")
    return path


@pytest.mark.parametrize("how", ["--cv 4", "--holdout 0.3", "--cv 3 --repeats 2"])
@pytest.mark.parametrize("name", ["loans", "glass"])
def test_the_figures_are_scikit_learns_of_the_out_of_fold_rows(
    name, how, report, loans, datasets, tmp_path
):
    data, path = loans if name == "loans" else datasets / "glass.arff", tmp_path / "rows.csv"
    found = report("classify", data, *how.split(), "--out-of-fold", path)["evaluation"]
    rows = frame_of(path.read_text())
    assert rows.row.tolist() == [*range(1, len(read(data)) + 1)] * (1 + ("repeats" in how))
    assert rows.true_class.fillna("").tolist()[:200] == [
        label or "" for label in read(data).cells(len(read(data).names) - 1)[:200]
    ]
    rows = rows[rows.fold.notna()]
    assert len(rows) == found["rows"]
    assert found["accuracy"] == pytest.approx((rows["class"] == rows.true_class).mean())
    assert found["confidence"] == pytest.approx(rows.confidence.mean())
    pairs = {
        label: (rows.true_class == label, rows[f"p_{label}"]) for label in set(rows.true_class)
    }
    for key, score in ("auc", metrics.roc_auc_score), ("brier", metrics.brier_score_loss):
        assert found[key] == pytest.approx(np.mean([score(*pair) for pair in pairs.values()]))
    for label, curve in found["roc"].items():
        assert curve["auc"] == pytest.approx(metrics.roc_auc_score(*pairs[label]))
        theirs = np.column_stack(metrics.roc_curve(*pairs[label], drop_intermediate=False)[:2])
        ours = np.column_stack([curve["false_positive_rate"], curve["true_positive_rate"]])
        assert np.abs(ours[:, None] - theirs).sum(axis=2).min(axis=1).max() < 1e-9
        assert ours[[0, -1]].tolist() == [[0, 0], [1, 1]]
    assert list(found["thresholds"]) == ["bad"] * (name == "loans")
    for line in found["thresholds"].get("bad", ()):
        true, flagged = pairs["bad"][0], pairs["bad"][1] >= line["threshold"]
        assert line["recall"] == pytest.approx(metrics.recall_score(true, flagged))
        assert line["precision"] == pytest.approx(metrics.precision_score(true, flagged))
        assert line["flagged"] == pytest.approx(flagged.mean())


def test_weighted_rows_and_the_rivals_match_scikit_learn(loans):
    frame = pd.read_csv(loans).dropna()
    X, y = frame[["rate", "income"]].to_numpy(), (frame["class"] == "good").to_numpy()
    weights = np.arange(len(y)) % 3 + 0.5
    keywords = {"holdout": 200, "order": "file", "scale": "none", "compare": True}
    found = LVQClassifier(**keywords).fit(X, y, weights).report()["evaluation"]
    rivals = {
        "random_forest": RandomForestClassifier(random_state=0),
        "logistic_regression": LogisticRegression(),
        "ours": LVQClassifier(scale="none"),
    }
    for name, rival in rivals.items():
        rival.fit(X[:-200], y[:-200], weights[:-200] / weights[:-200].mean())
        tested = y[-200:], rival.predict_proba(X[-200:])[:, 1]
        scores = found["comparison"].get(name, found)
        for key, score in ("auc", metrics.roc_auc_score), ("brier", metrics.brier_score_loss):
            assert scores[key] == pytest.approx(score(*tested, sample_weight=weights[-200:]), 1e-3)
    assert found["comparison"]["linear_svm"]["brier"] is None


def test_predict_gives_probabilities_thresholds_and_rejections(complearn, loans, model):
    def predicted(*flags):
        return frame_of(complearn("predict", model, loans, *flags).out)

    plain, fitted = predicted("--probabilities"), load(model)
    assert list(plain) == ["row", "loan_id", "class", "confidence", "p_good", "p_bad"]
    assert np.array_equal(plain[["p_bad", "p_good"]], fitted.predict_proba(read(loans)))
    for least in 0.1, 0.6:
        rows = predicted("--threshold", f"bad={least}")
        assert rows["class"].tolist() == np.where(plain.p_bad >= least, "bad", "good").tolist()
        assert np.array_equal(
            rows.confidence, plain.p_bad.where(plain.p_bad >= least, plain.p_good)
        )
        assert fitted.predict(read(loans), threshold={"bad": least}).tolist() == [*rows["class"]]
    rows = predicted("--reject", 0.8)
    assert rows["class"].equals(plain["class"].where(plain.confidence >= 0.8))
    assert rows.confidence.equals(plain.confidence) and 0 < rows["class"].isna().sum() < 300
    assert (pd.isna(fitted.predict(read(loans), reject=0.8)) == rows["class"].isna()).all()
    both = predicted("--threshold", "bad=0.7", "--threshold", "good=0.7")
    assert both["class"].equals(plain["class"].where(plain.confidence >= 0.7))
    assert np.array_equal(fitted.assignments(read(loans), probabilities=True)["p_bad"], plain.p_bad)


def test_a_threshold_is_no_drift(complearn, loans, model):
    assert (
        complearn("predict", model, loans, "--threshold", "bad=0.01", "--fail-on-drift").code == 0
    )


def test_python_gives_the_commands_out_of_fold_rows(complearn, loans, tmp_path):
    complearn("classify", loans, "--cv", 3, "--out-of-fold", path := tmp_path / "rows.csv")
    found = pd.DataFrame(LVQClassifier(cv=3).fit(read(loans)).out_of_fold())
    assert found.p_bad.equals(frame_of(path.read_text()).p_bad)


def test_a_rare_class_leads_the_report(complearn, loans, datasets):
    out = complearn("classify", loans, "--cv", 3).out
    assert out.index("AUC") < out.index("Recall of bad") < out.index("Accuracy")
    assert "Thresholds for bad" in out
    out = complearn("classify", datasets / "iris.arff", "--cv", 3).out
    assert out.index("Accuracy") < out.index("AUC") and "Thresholds" not in out


def test_the_spread_of_the_relevances_is_over_the_folds(report, loans):
    found = report("classify", loans, "--cv", 4)
    assert list(found["relevance_spread"]) == list(found["relevances"]) == ["rate", "income"]
    assert 0 < found["relevance_spread"]["rate"] < 0.1
    assert report("classify", loans, "--cv", 0)["relevance_spread"] is None


def test_a_prototype_beyond_the_data_is_shown_at_its_edge(complearn, report, tmp_path):
    path = tmp_path / "charges.csv"
    path.write_text("charge,class\n" + "".join(f"{at}.5,{'ab'[at > 19]}\n" for at in range(40)))
    arguments = ["classify", path, "--algorithm", "lvq2.1", "--prototypes", 1, "--cv", 0]
    path.write_text(path.read_text() + "".join(f"{at}.5,{'ba'[at > 19]}\n" for at in range(12, 28)))
    arguments += ["--learning-rate", 0.2, "--window", 0.9]
    low, high = (each["attributes"]["charge"] for each in report(*arguments)["prototypes"])
    assert low["value"] < low["edge"] == 0.5 and high["value"] > high["edge"] == 39.5
    assert ["value", "<0.5", ">39.5"] in map(str.split, complearn(*arguments).out.splitlines())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("classify DATA --class-weight bda=2", "there is no class 'bda'"),
        ("classify DATA --class-weight bad=0", "balanced or LABEL=VALUE"),
        ("classify DATA --class-weight bad=2 --class-weight balanced", "give it alone"),
        ("classify DATA --class-weight bad=2 --class-weight bad=3", "twice"),
        ("classify DATA --group lone_id", "--group: there is no column"),
        ("classify DATA --group class --class class", "both name"),
        ("classify DATA --group class", "would be the class"),
        ("sweep classify DATA --prototypes 1,2 --out-of-fold OUT", "--out-of-fold"),
        ("classify DATA --cv 0 --out-of-fold OUT", "needs folds or a holdout"),
        ("classify DATA --out-of-fold DATA", "is also an input"),
        ("classify DATA --algorithm celvq --distance cosine", "celvq is Euclidean"),
        ("predict MODEL DATA --threshold 0.2", "LABEL=VALUE"),
        ("predict MODEL DATA --threshold bad=20", "a probability"),
        ("predict MODEL DATA --threshold ugly=0.2", "there is no class 'ugly'"),
        ("predict MODEL DATA --reject 80", "at most 1"),
    ],
)
def test_refusals(arguments, message, refusal, loans, model):
    words = {"DATA": loans, "MODEL": model, "OUT": model.with_name("rows.csv")}
    assert message in refusal(*(words.get(word, word) for word in arguments.split()))
    assert not words["OUT"].exists()


def test_a_clustering_has_no_probabilities(complearn, refusal, loans, tmp_path):
    complearn("lvq", loans, "--save", path := tmp_path / "clusters.json")
    assert "is for a classifier" in refusal("predict", path, loans, "--probabilities")
