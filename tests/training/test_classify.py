"""`complearn classify`: its choices, its evaluation and its report."""

import csv
import io
import json
import os
import pickle
import subprocess
import sys
import tracemalloc
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from competitive_cli import LVQClassifier, kernels, load, read
from competitive_cli.api import classifying as api
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows
from competitive_cli.data.roles import assign_roles
from competitive_cli.data.table import Table
from competitive_cli.model.files import save_model
from competitive_cli.options.classifying import KOHONEN_RATES, ClassifyOptions
from competitive_cli.support import limits
from competitive_cli.support.progress import no_progress
from competitive_cli.training import classifier_parameters, classifying, learning
from competitive_cli.training.splits import resolve_splits

ALGORITHMS = [*KOHONEN_RATES, "glvq", "grlvq", "gmlvq", "lgmlvq"]


@pytest.fixture
def iris(datasets):
    return datasets / "iris.arff"


@pytest.fixture
def written(tmp_path):
    def write(text, name="rows.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def as_csv(dataset, rows=slice(None)):
    cells = zip(*map(dataset[rows].cells, range(len(dataset.names))), strict=True)
    text = io.StringIO()
    csv.writer(text).writerows([dataset.names, *cells])
    return text.getvalue()


@pytest.mark.parametrize("distance", ["euclidean", "manhattan", "cosine"])
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm_learns_from_labels_and_gaps(algorithm, distance, report, datasets):
    arguments = ["--algorithm", algorithm, "--distance", distance, "--cv", 2, "--epochs", 10]
    found = report("classify", datasets / "vote.arff", *arguments)
    assert found["evaluation"]["accuracy"] > 0.88
    assert (found["relevances"] is not None) == (algorithm in ("grlvq", "gmlvq", "lgmlvq"))


@pytest.mark.parametrize(("name", "least"), [("iris", 0.94), ("ionosphere", 0.9), ("glass", 0.65)])
def test_accuracy_with_default_options(name, least, report, datasets):
    assert (
        report("classify", datasets / f"{name}.arff", "--cv", 5)["evaluation"]["accuracy"] > least
    )


def test_the_model_can_be_read(report, iris):
    found = report("classify", iris, "--algorithm", "gmlvq", "--prototypes", 1, "--cv", 0)
    assert found["evaluation"] is None
    setosa = found["prototypes"][0]
    assert setosa["class"] == "Iris-setosa"
    assert setosa["attributes"]["petallength"]["value"] == pytest.approx(1.46, abs=0.3)
    shares = found["relevances"]
    assert sum(shares.values()) == pytest.approx(1)
    assert shares["petallength"] + shares["petalwidth"] > 0.6


def test_the_figures_match_scikit_learns(report, datasets):
    train, test = (datasets / f"segment-{name}.arff" for name in ("challenge", "test"))
    found = report("classify", train, "--test", test, "--algorithm", "lvq1")["evaluation"]
    true = read(test).cells(19)
    predicted = LVQClassifier(algorithm="lvq1").fit(read(train)).predict(read(test))
    labels = found["labels"]
    assert found["confusion"] == metrics.confusion_matrix(true, predicted, labels=labels).tolist()
    assert found["accuracy"] == pytest.approx(metrics.accuracy_score(true, predicted))
    assert found["balanced_accuracy"] == pytest.approx(
        metrics.balanced_accuracy_score(true, predicted)
    )
    ours = [list(found["per_class"][label].values()) for label in labels]
    theirs = metrics.precision_recall_fscore_support(true, predicted, labels=labels, average=None)
    assert np.transpose(ours) == pytest.approx(np.array(theirs))
    assert found["baseline"] == true.count("path") / len(true)


def test_repeats_add_up(report, datasets):
    arguments = ["--cv", 3, "--repeats", 2, "--algorithm", "glvq"]
    found = report("classify", datasets / "diabetes.arff", *arguments)["evaluation"]
    folds = found["fold_accuracies"]
    assert np.sum(found["confusion"]) == found["rows"] == 2 * 768 and folds[:3] != folds[3:]
    assert found["accuracy_std"] == pytest.approx(np.std(folds, ddof=1))
    assert found["baseline"] == 500 / 768


@given(st.lists(st.integers(0, 4), min_size=8, max_size=60), st.integers(2, 8), st.integers(0, 9))
def test_splits_are_stratified(classes, folds, seed):
    classes = np.array(classes)
    sizes = np.bincount(classes)

    def splits(**given):
        found = resolve_splits(ClassifyOptions.of(given | {"seed": seed}), len(classes))
        return [found.tested_rows(classes, number) for number in range(found.total)]

    tested = splits(cv=folds)
    assert (np.sum(tested, axis=0) == 1).all()
    assert (
        np.ptp([np.bincount(classes[t], minlength=len(sizes)) for t in tested], axis=0).max() <= 1
    )
    (held,) = splits(holdout=folds - 1 if folds > 2 else 0.25)
    assert held.sum() == (folds - 1 if folds > 2 else round(len(classes) / 4))
    assert (abs(np.bincount(classes[held], minlength=len(sizes)) - sizes * held.mean()) <= 1).all()


def test_a_holdout_in_file_order_is_a_test_file_of_the_last_rows(report, written, datasets):
    rows = read(datasets / "diabetes.arff")
    whole = written(as_csv(rows))
    first, last = (
        written(as_csv(rows, slice(600)), "a.csv"),
        written(as_csv(rows, slice(600, None)), "b.csv"),
    )
    held = report("classify", whole, "--holdout", 168, "--order", "file")["evaluation"]
    tested = report("classify", first, "--test", last)["evaluation"]
    assert held | {"method": "test"} == tested


def test_shuffled_labels_fall_to_chance(report, written, datasets):
    random = np.random.default_rng(0)
    lines = read(datasets / "made-up-subjects.csv").cells(0)
    noise = [",".join(map(str, row)) for row in random.normal(size=(80, 300)).round(2)]
    names = ",".join(f"x{at}" for at in range(300))
    for header, rows in (("subject", [f'"{line}"' for line in lines]), (names, noise)):
        accuracies = []
        for _ in range(5):
            labels = random.permutation(["a", "b"] * 40)
            body = "".join(f"{row},{label}\n" for row, label in zip(rows, labels, strict=True))
            found = report("classify", written(f"{header},class\n{body}"), "--cv", 4)
            accuracies.append(found["evaluation"]["accuracy"])
        assert np.mean(accuracies) == pytest.approx(0.5, abs=0.08)


def test_a_fold_can_be_pickled(datasets):
    options = ClassifyOptions.of({})
    table = Table.of(read(datasets / "made-up-subjects.csv"))
    roles = assign_roles(table, options, supervised=True)
    experiment = api._for_training(roles, ClassifyOptions.of({"cv": 4}), table)
    fold = partial(api._validate, 0, False, experiment, 1, no_progress)
    here, there = fold().outcome, pickle.loads(pickle.dumps(fold))().outcome
    assert np.array_equal(here.matrices["lvq"], there.matrices["lvq"]) and there.rows == 20


@pytest.mark.parametrize("name", ["labor.arff", "made-up-subjects.csv"])
def test_compare_adds_rivals_and_changes_nothing_else(name, report, datasets):
    alone = report("classify", datasets / name, "--cv", 3)["evaluation"]
    found = report("classify", datasets / name, "--cv", 3, "--compare")["evaluation"]
    rivals = found.pop("comparison")
    assert found == alone and list(rivals) == [
        "naive_bayes",
        "knn",
        "linear_svm",
        "random_forest",
        "logistic_regression",
    ]
    assert all(scores["accuracy"] > 0.75 for scores in rivals.values())


def test_the_same_bytes_on_any_threads_and_build(complearn, datasets):
    for algorithm in ("auto", "lvq3", "gmlvq", "lgmlvq"):
        arguments = ["classify", datasets / "glass.arff", "--cv", "3", "--format", "json"]
        arguments += ["--algorithm", algorithm]
        expected = complearn(*arguments, "--threads", 1).out
        assert complearn(*arguments, "--threads", 2).out == expected
        for build in set(kernels.usable_builds()) - {kernels.BUILD}:
            command = [sys.executable, "-m", "competitive_cli", *arguments]
            found = subprocess.check_output(command, env=os.environ | {"COMPLEARN_KERNELS": build})
            assert found.decode() == expected


def test_arff_and_csv_give_the_same_numbers(report, written, datasets):
    path = datasets / "glass.arff"
    arff, table = (report("classify", p, "--cv", 3) for p in (path, written(as_csv(read(path)))))
    assert arff["evaluation"]["fold_accuracies"] == table["evaluation"]["fold_accuracies"]
    assert arff["relevances"] == pytest.approx(table["relevances"], rel=1e-12)


@pytest.mark.parametrize("algorithm", ["auto", "lvq3", "grlvq", "gmlvq"])
@pytest.mark.parametrize(
    "text",
    [
        "x,class\n1,a\n5,b\n",
        "x,y,class\n1,1,a\n1,1,b\n1,1,a\n1,1,b\n",
        "x,c,class\n1,,a\n2,,a\n3,u,a\n,,a\n9,,b\n4,,\n",
        "x,y,class\n1e200,1e-200,a\n2e200,3e-200,a\n8e200,2e-200,b\n9e200,1e-200,b\n",
    ],
    ids=["a row a class", "equal rows", "gaps", "extreme sizes"],
)
def test_awkward_tables(text, algorithm, report, written):
    arguments = ["--algorithm", algorithm, "--prototypes", 3, "--compare"]
    found = report("classify", written(text), *arguments)
    assert {prototype["class"] for prototype in found["prototypes"]} == {"a", "b"}
    assert found["evaluation"]["rows"] + found["data"]["unlabelled"] == text.count("\n") - 1


def test_unscaled_rows_far_from_the_origin(iris):
    rows = read(iris).values
    X, y = rows[:, :4], rows[:, 4]
    near, far = (LVQClassifier(scale="none", algorithm="gmlvq").fit(X + s, y) for s in (0, 1e8))
    assert np.array_equal(near.predict(X), far.predict(X + 1e8))


@pytest.mark.parametrize("algorithm", ["lvq1", "glvq"])
def test_heavy_rows_decide(algorithm, report, written):
    body = "".join(f"{x},a\n{x + 0.01},b,{{{weight}}}\n" for x, weight in [(0, 9), (1, 9), (2, 9)])
    body += "10,a,{30}\n11,a,{0}\n"
    header = "@relation r\n@attribute x numeric\n@attribute class {a,b}\n@data\n"
    path = written(header + body, "weighted.arff")
    found = report("classify", path, "--test", path, "--algorithm", algorithm, "--prototypes", 1)
    assert found["evaluation"]["confusion"] == [[30, 3], [0, 27]]
    assert found["data"]["unlabelled"] == 1


@pytest.mark.parametrize(
    ("class_rows", "width", "given", "expected"),
    [
        ([50] * 3, 4, {}, ("celvq", [1, 2, 6], 4)),
        ([1000] * 10, 784, {}, ("celvq", [1, 6, 19], 0)),
        ([40, 40], 5000, {}, ("celvq", [1], 0)),
        ([1000] * 10, 784, {"algorithm": "gmlvq"}, ("gmlvq", [1, 14], 32)),
        ([50] * 3, 4, {"rank": 2}, ("gmlvq", [1, 4], 2)),
        ([50] * 3, 4, {"prototypes": 7}, ("celvq", [7], 4)),
        ([50] * 3, 4, {"learning_rate": 0.1}, ("lvq3", [4], 0)),
    ],
)
def test_the_candidates(class_rows, width, given, expected):
    shape = classifier_parameters.Shape(np.array(class_rows), width, has_words=False)
    found = classifier_parameters.resolve_classifier(ClassifyOptions.of(given), shape)
    assert (
        found.algorithm,
        [size.max() for size in found.candidates.sizes],
        found.rank,
    ) == expected


def test_many_classes_get_a_list_of_mistakes(complearn, written):
    train = written("x,class\n" + "".join(f"{at + 0.5},k{at}\n" for at in range(70)))
    test = written(train.read_text() + "69.5,k0\n" * 2, "test.csv")
    out = complearn("classify", train, "--test", test, "--algorithm", "lvq1").out
    assert "Confusion matrix" not in out
    assert ["k0", "k69", "2"] in [line.split() for line in out.splitlines()]


def test_a_large_class_is_sampled_but_keeps_its_weight():
    rows = Rows(np.zeros((100, 1)), classes=(np.arange(100) < 10).astype(int))
    kept, groups = learning._sampled(rows, rows.classes, 30, RandomStream(0))
    assert np.array_equal(groups, kept.classes)
    assert np.bincount(kept.classes).tolist() == [30, 10]
    assert np.bincount(kept.classes, kept.masses).tolist() == [90, 10]


def test_save_predict_report_and_check_agree(complearn, report, iris, tmp_path):
    model, saved, answers = (tmp_path / name for name in ("m.json", "r.json", "a.csv"))
    complearn(
        "classify", iris, "--test", iris, "--save", model, "-o", saved, "--assignments", answers
    )
    assert complearn("predict", model, iris).out == answers.read_text()
    assert answers.read_text().startswith("row,class,confidence\n1,Iris-setosa,0.9")
    trained, again = json.loads(saved.read_text()), report("report", model, iris)
    assert again["evaluation"] | {"method": "test"} == trained["evaluation"]
    assert again["prototypes"] == trained["prototypes"]
    assert complearn("check", saved).code == 0


def test_new_classes_count_as_errors_and_empty_rows_get_no_answer(complearn, report, written):
    train = written("x,y,class\n1,1,a\n2,1,a\n8,2,b\n9,2,b\n9,3,b\n")
    test = written("class,y,x\na,1,1\nc,2,9\nb,,\n", "test.csv")
    model = train.with_name("model.json")
    found = report("classify", train, "--test", test, "--save", model)["evaluation"]
    assert found["labels"] == ["a", "b", "c"]
    assert found["confusion"] == [[1, 0, 0], [0, 1, 0], [0, 1, 0]]
    assert complearn("predict", model, test).out.endswith("\n3,,\n")


@pytest.mark.parametrize("form", ["text", "markdown", "csv", "html"])
def test_every_format_has_the_figures(form, complearn, iris):
    out = complearn("classify", iris, "--cv", 2, "--compare", "--format", form).out.lower()
    assert all(word in out for word in ("baseline", "confusion", "relevances", "svm", "petalwidth"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--cv 1", "2 or more"),
        ("--cv 151", "more folds than the 150 rows"),
        ("--holdout 149", "fewer than 2"),
        ("--holdout 2.5", "whole number of rows"),
        ("--holdout 0.2 --cv 5", "replaces the folds"),
        ("--holdout 0.2 --test x.csv", "does not go with --test"),
        ("--cv 0 --compare", "needs rows to test on"),
        ("--cv 0 --order file", "--order has no effect"),
        ("--cv 0 --order shuffle --algorithm glvq", "--order has no effect"),
        ("--repeats 2 --order file", "the same rows each time"),
        ("--algorithm glvq --learning-rate 0.1", "does not go with --algorithm glvq"),
        ("--rank 2 --window 0.2", "does not go with --window"),
        ("--class sepallength", "is a measurement"),
        ("--test absent.csv", "absent.csv"),
    ],
)
def test_refused_options(arguments, message, refusal, iris):
    assert message in refusal("classify", iris, *arguments.split())


def test_refused_files(refusal, written):
    assert "only one class, 'a'" in refusal("classify", written("x,class\n1,a\n2,a\n"))
    train, test = written("x,class\n1,a\n5,b\n"), written("x,z\n1,2\n", "test.csv")
    assert "no row has a class" in refusal("classify", train, "--test", test)
    assert "is also an input" in refusal("classify", train, "--test", test, "-o", test)
    assert "needs a column 'x'" in refusal(
        "classify", train, "--test", written("z,class\n1,a\n", "z.csv")
    )


def test_the_rivals_do_not_mind_the_size_of_the_weights(report, tmp_path):
    def compared(weight):
        path = tmp_path / "weighted.arff"
        rows = "".join(f"{row * 1.5},{'ab'[row > 9]},{{{weight}}}\n" for row in range(20))
        path.write_text("@relation r\n@attribute x real\n@attribute class {a,b}\n@data\n" + rows)
        scores = report("classify", path, "--cv", 2, "--compare")["evaluation"]["comparison"]
        return [score["accuracy"] for score in scores.values()]

    assert compared(1e-300) == pytest.approx(compared(2))


@pytest.fixture
def many_classes(written):
    labels = [f"k{at}" for at in range(2000)]
    header = f"@relation r\n@attribute x real\n@attribute class {{{','.join(labels)}}}\n@data\n"
    return written(header + "".join(f"{at}.5,k{at}\n" for at in range(2000)), "many.arff")


@pytest.mark.parametrize("arguments", ["--cv 10", "--holdout 0.2", "--test FILE"])
def test_too_many_classes_are_refused_before_training(
    arguments, many_classes, refusal, monkeypatch
):
    monkeypatch.setattr(limits, "available_memory", lambda: 10**8)
    monkeypatch.setattr(classifying, "learn_prototypes", lambda *_: pytest.fail("it trained"))
    flags = [many_classes if word == "FILE" else word for word in arguments.split()]
    assert "of 2,000 classes needs" in refusal("classify", many_classes, *flags)


def test_many_classes_can_be_predicted_where_they_cannot_be_counted(
    many_classes, refusal, monkeypatch, tmp_path
):
    fitted = LVQClassifier(algorithm="lvq1", epochs=1, n_jobs=1).fit(read(many_classes))
    tracemalloc.start()
    found = fitted.predict(np.arange(10_000.0)[:, None] % 2000 + 0.5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.tolist() == [f"k{at}" for at in range(2000)] * 5 and peak < 10**8
    fitted.save(tmp_path / "model.json")
    monkeypatch.setattr(limits, "available_memory", lambda: 10**8)
    assert "of 2,000 classes needs" in refusal("report", tmp_path / "model.json", many_classes)


def test_order_is_taken_only_where_it_changes_something(complearn, refusal, report, iris):
    assert "--order has no effect" in refusal("classify", iris, "--test", iris, "--order", "file")
    for arguments, part in ("--cv 5", "evaluation"), ("--cv 0 --algorithm lvq1", "prototypes"):
        command = ["classify", iris, *arguments.split()]
        assert report(*command)[part] != report(*command, "--order", "file")[part]
    out = complearn("classify", iris, "--cv", 2, "--order", "file").out
    assert "folds, dealt in file order" in out and "rows in file order" not in out


def test_a_model_saved_with_an_idle_order_still_opens(iris, tmp_path):
    model = LVQClassifier(cv=0).fit(read(iris)).model_
    idle = replace(model.options, order="file", given={"cv": 0, "order": "file"})
    save_model(replace(model, options=idle), path := tmp_path / "model.json")
    assert load(path).score(read(iris)) > 0.95


def test_the_report_names_its_target_and_what_was_capped(complearn, written):
    path = written("x,y,kind\n1,1,a\n2,1,a\n8,2,b\n9,2,b\n9,3,b\n")
    out = complearn("classify", path, "--cv", 0, "--rank", 9, "--prototypes", 3).out
    assert out.startswith("LVQ classifier for kind: 2 classes")
    assert "Capped: rank 9 is cut to 2, the number of encoded columns" in out
    assert "Capped: 3 prototypes are cut to one for each row in the class 'a'\n" in out
    assert "Capped" not in complearn("classify", path, "--rank", 2, "--prototypes", 2).out


def test_divergence_is_refused(refusal, iris, monkeypatch):
    def run_away(rows, start, *_):
        return start._replace(weights=start.weights * 1e9), []

    monkeypatch.setattr(learning, "train_kohonen", run_away)
    assert "lvq1 diverged; lower --learning" in refusal("classify", iris, "--algorithm", "lvq1")


def test_a_prototype_that_starts_far_out_has_not_diverged():
    X, y = [[1.0], [2.0], [1e10], [8.0], [9.0]], list("aaabb")
    fitted = LVQClassifier(algorithm="glvq", scale="none", prototypes=2)
    assert fitted.fit(X, y, [1, 1, 1e-15, 1, 1]).predict(X).tolist() == y


@pytest.mark.parametrize(
    ("flags", "train", "test"),
    [
        (["--decimal", ","], "x\tclass\n1,5\ta\n1200,5\tb\n", "x\tclass\n2\ta\n1.234\tb\n"),
        (["--encoding", "utf-16-le"], "x,class\n1,a\n9,b\n", "x,class\n2,a\n8,b\n"),
    ],
)
def test_reading_options_reach_the_test_file(flags, train, test, report, tmp_path):
    paths = tmp_path / "train.csv", tmp_path / "test.csv"
    for path, text in zip(paths, (train, test), strict=True):
        path.write_text(text, flags[1] if flags[0] == "--encoding" else "utf-8")
    assert report("classify", paths[0], "--test", paths[1], *flags)["evaluation"]["accuracy"] == 1


def test_reading_options_may_be_for_the_test_file_alone(report, refusal, tmp_path):
    train, test = tmp_path / "train.arff", tmp_path / "test.csv"
    train.write_text("@relation r\n@attribute x real\n@attribute class {a,b}\n@data\n1,a\n1200,b\n")
    test.write_text("x\tclass\n2\ta\n1.234\tb\n")
    both = "classify", train, "--test", test
    assert report(*both, "--decimal", ",")["evaluation"]["accuracy"] == 1
    assert "--sheet does not apply to ARFF or CSV" in refusal(*both, "--sheet", 1, "--decimal", ",")


def test_a_test_file_of_another_format_passes_over_them(report, written, iris):
    train = written(as_csv(read(iris)))
    found = report("classify", train, "--test", iris, "--delimiter", ",", "--decimal", ".")
    assert found["evaluation"]["accuracy"] > 0.95
