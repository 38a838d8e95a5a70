"""Customer lists, mail and slips on the command line, as people bring them."""

import csv
import io

import numpy as np
import pytest
from helpers.reading import saved

from competitive_cli import LVQ, read


def table(tmp_path, columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return saved(tmp_path, "".join(",".join(map(str, row)) + "\n" for row in rows))


@pytest.mark.parametrize(
    ("name", "cell", "role"),
    [
        ("Postcode", lambda n: 10115 + n % 30, "unused"),
        ("Billing ZIP code", lambda n: f"0{2134 + n % 5}", "unused"),
        ("Telefonnummer", lambda n: 4915100000 + n % 7, "unused"),
        ("Phone no", lambda n: 5550100 + n % 60, "unused"),
        ("First name", lambda n: f"Ann{n % 30}", "unused"),
        ("Customer No", lambda n: 1000 + n % 60, "unused"),
        ("Member since", lambda n: 44_000 + n, "unused"),
        ("phone", lambda n: n % 3, "feature"),
        ("phone", lambda n: ["yes", "no"][n % 2], "feature"),
        ("phone bill", lambda n: 200_000 + n, "feature"),
        ("Plan name", lambda n: f"plan{n % 4}", "feature"),
        ("Atomic number", lambda n: 1 + n % 60, "feature"),
    ],
)
def test_contact_details_never_steer_the_clusters(report, tmp_path, name, cell, role):
    rows = range(120)
    path = table(tmp_path, {"spend": [n / 7 for n in rows], name: map(cell, rows), "age": rows})
    assert report("inspect", path)["data"]["attributes"][1]["role"] == role
    told = report("inspect", path, "--nominal", name)
    assert told["data"]["attributes"][1]["role"] == "feature"


def test_short_subjects_are_text_beside_other_columns(report, tmp_path):
    subjects = [f"{['free prize', 'team lunch'][n % 2]} {n}" for n in range(20)]
    path = table(tmp_path, {"subject": subjects, "size": [3, 5, 8, 9] * 5, "label": "ab" * 10})
    assert "subject:prize" in report("classify", path, "--cv", 0)["relevances"]


def test_auto_does_not_make_a_cluster_of_each_combination_of_labels(report, tmp_path):
    random = np.random.default_rng(0)
    columns = {name: random.choice(["red", "blue", "grey"], 300) for name in "abc"}
    found = report("lvq", table(tmp_path, columns), "--clusters", "auto", "--method", "batch")
    assert len(found["clusters"]) <= 12


@pytest.mark.parametrize("algorithm", ["grlvq", "gmlvq", "lgmlvq"])
@pytest.mark.parametrize("options", [[], ["--distance", "cosine"], ["--scale", "none"]])
def test_a_constant_column_has_no_relevance(report, tmp_path, algorithm, options):
    columns = {"x": [n % 2 + n / 30 for n in range(20)], "y": [1, 2, 4, 3, 2] * 4}
    columns |= {"nine": [9] * 19 + [""], "same": ["yes"] * 20, "class": "ab" * 10}
    found = report("classify", table(tmp_path, columns), "--algorithm", algorithm, *options)
    shares = found["relevances"]
    assert shares["nine"] == shares["same"] == 0
    assert shares["x"] + shares["y"] == pytest.approx(1)
    assert found["prototypes"][0]["attributes"]["nine"]["value"] == pytest.approx(9)


@pytest.mark.parametrize("sizes", [None, [1, 2, 3, 4, "", "", 5]])
def test_a_row_without_text_or_any_other_value_has_no_answer(complearn, report, tmp_path, sizes):
    texts = ["free prize", "free cash", "team lunch", "team plan", "", "?", ""]
    columns = {"id": range(1, 8), "note": texts} | ({"size": sizes} if sizes else {})
    path, model = table(tmp_path, columns | {"class": "aabbaba"}), tmp_path / "model.json"
    blank = [False] * 4 + [True, True, not sizes]
    assert report("lvq", path, "--text", "note")["data"]["unclustered"] == sum(blank)
    for command, column in (["lvq"], "cluster"), (["classify", "--cv", 0], "class"):
        report(*command, path, "--text", "note", "--save", model)
        answers = csv.DictReader(io.StringIO(complearn("predict", model, path).out))
        assert [row[column] == "" for row in answers] == blank
    network = LVQ(text="note").fit(read(path))
    assert (network.labels_ < 0).tolist() == (network.predict(read(path)) < 0).tolist() == blank


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("som DATA --method batch --order shuffle", "is for online training"),
        ("lvq DATA --init pca --order file --restarts 3", "repeats one run"),
        ("lvq DATA --nominal 1 --text 1", "both name the column"),
        ("lvq DATA -o segments.parquet", "--assignments"),
        ("lvq DATA --save segments.csv", "--assignments"),
        ("inspect DATA --head 2 --format csv", "--head"),
        ("sweep classify DATA --prototypes 1,2 --compare", "--format json"),
        ("predict MODEL DATA --sheet 2", "does not apply to ARFF"),
        ("report MODEL DATA --no-header", "does not apply to ARFF"),
        ("plot MODEL --delimiter ; -o map.png", "needs DATA"),
    ],
)
def test_what_would_be_ignored_is_refused(
    complearn, refusal, datasets, tmp_path, monkeypatch, command, cause
):
    monkeypatch.chdir(tmp_path)
    data = datasets / "weather.numeric.arff"
    complearn("som", data, "--epochs", 1, "--save", "MODEL")
    assert cause in refusal(*(data if word == "DATA" else word for word in command.split()))


def test_wekas_launcher_may_stay_in_a_script(complearn, datasets):
    flags = [".LVQ", "-t", datasets / "weather.numeric.arff"]
    assert complearn("weka", "weka.Run", *flags) == complearn("weka", *flags)


def test_rows_with_no_text_leave_the_outlier_limits_alone(complearn, tmp_path):
    texts = ["red apple pie", "green apple tart", "red apple", "fast blue car", "slow blue bus"]
    texts += ["blue car door", "", "", ""]
    path = table(tmp_path, {"key": [f"x{row}" for row in range(9)], "note": texts})
    saved_by_command, saved_by_python = tmp_path / "command.json", tmp_path / "python.json"
    assert (
        complearn("lvq", path, "--text", "note", "--id", "key", "--save", saved_by_command).code
        == 0
    )
    roles = {"text": "note", "id": "key"}
    LVQ(**roles).fit(read(path, **roles)).save(saved_by_python)
    assert saved_by_command.read_bytes() == saved_by_python.read_bytes()
