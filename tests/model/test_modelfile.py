"""Model files: exact, repeatable, never half written, and never trusted."""

import copy
import csv
import io
import json
import random
import signal
import subprocess
import sys

import numpy as np
import pytest
from helpers import TESTS

from competitive_cli.model.files import MODEL_VERSION, load_model, save_model
from competitive_cli.support.json_fields import Fields, matrix_rows

STORED = sorted((TESTS / "stored").glob("v*/*.json"))
QUICK = ["--ordering-epochs", 20, "--convergence-epochs", 10]
TRAININGS = {
    "map": ["som", "iris.arff", *QUICK],
    "merged": ["som", "labor.arff", "--width", 3, "--clusters", 3, *QUICK],
    "torus": ["som", "vote.arff", "--topology", "hexagonal", "--toroidal", "--epochs", 3],
    "sized": ["som", "glass.arff", "--size", "auto", "--clusters", "auto", "--method", "batch"],
    "network": ["lvq", "labor.arff", "--clusters", "auto", "--distance", "manhattan"],
    "bare": ["lvq", "cpu.arff", "--scale", "zscore", "--no-stats", "--ignore", 2, "--nominal", 5],
}


def saved_again(path):
    """The text of a model file once it has been loaded and saved."""
    save_model(load_model(path).model, again := path.with_name("again.json"))
    return again.read_text("utf-8")


@pytest.fixture
def trained(report, datasets, tmp_path):
    def train(name, *more):
        command, file, *flags = TRAININGS[name]
        path = tmp_path / "model.json"
        return (
            path,
            datasets / file,
            report(command, datasets / file, *flags, *more, "--save", path),
        )

    return train


@pytest.mark.parametrize("name", TRAININGS)
def test_a_saved_model_reports_what_training_did(name, trained, report):
    path, data, training = trained(name)
    again = report("report", path, data)
    assert again.pop("model") == {"path": str(path), "sha256": load_model(path).sha256, "given": {}}
    assert again == training


@pytest.mark.parametrize("name", TRAININGS)
def test_the_bytes_survive_loading_and_do_not_depend_on_threads(name, trained):
    first = trained(name, "--threads", 1)[0].read_text("utf-8")
    path, data, _ = trained(name, "--threads", 2)
    assert path.read_text("utf-8") == first == saved_again(path)
    assert data.name not in first


def test_a_classifier_does_not_record_how_it_was_judged(report, datasets, tmp_path):
    iris, paths = datasets / "iris.arff", [tmp_path / "tested.json", tmp_path / "plain.json"]
    tested = report("classify", iris, "--test", iris, "--save", paths[0])
    report("classify", iris, "--cv", 0, "--save", paths[1])
    assert paths[0].read_bytes() == paths[1].read_bytes()
    again = report("report", paths[0], iris)
    assert again["evaluation"]["confusion"] == tested["evaluation"]["confusion"]


@pytest.mark.parametrize("command", ["som", "lvq", "classify"])
@pytest.mark.parametrize(
    ("size", "scale"), [(1e139, "none"), (1e307, "range"), (1e-300, "zscore"), (0, "range")]
)
def test_extreme_numbers_are_saved_and_loaded(command, size, scale, complearn, tmp_path):
    data, path = tmp_path / "data.csv", tmp_path / "model.json"
    data.write_text("a,b,class\n" + "".join(f"{n * size},{-n * size},c{n % 2}\n" for n in range(8)))
    quick = {"som": QUICK, "lvq": [], "classify": ["--cv", 0]}[command]
    assert complearn(command, data, "--scale", scale, *quick, "--save", path).code == 0
    assert saved_again(path) == path.read_text()


@pytest.mark.parametrize("path", STORED, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_files_of_every_version_still_give_their_answers(path, complearn):
    """The stored files are users' old models: add to them, and never write them again."""
    rows = path.parent.parent / "rows.csv"
    found = list(csv.reader(io.StringIO(complearn("predict", path, rows).out)))
    header, *expected = csv.reader(io.StringIO(path.with_suffix(".csv").read_text()))
    measured = header.index("distance" if "distance" in header else "confidence")
    for row, old in zip(found[1:], expected, strict=True):
        row = [row[found[0].index(name)] for name in header]
        assert float(row.pop(measured)) == pytest.approx(float(old.pop(measured)))
        assert row == old
    assert complearn("report", path, rows).code == 0


def test_every_version_has_stored_files():
    assert {path.parent.name for path in STORED} == {f"v{n + 1}" for n in range(MODEL_VERSION)}


def test_mostly_empty_rows_are_stored_compactly_and_exactly():
    matrix = np.zeros((2, 100))
    matrix[0, [3, 99]] = 5e-324, -1 / 3
    matrix[1] = np.random.default_rng(0).normal(size=100)
    rows = json.loads(json.dumps(matrix_rows(matrix)))
    assert rows[0]["columns"] == [3, 99]
    assert (Fields({"rows": rows}).matrix("rows", 2, 100) == matrix).all()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_reformatted_file_is_the_same_model(encoding, trained):
    path = trained("merged")[0]
    text = path.read_text("utf-8")
    like_jq = json.loads(text, parse_float=lambda x: int(float(x)) if x[-2:] == ".0" else float(x))
    path.write_text(json.dumps(like_jq, indent=1, sort_keys=True), encoding, newline="\r\n")
    assert saved_again(path) == text


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda text: "", "is empty"),
        (lambda text: text[: len(text) // 2], "damaged: it is cut short"),
        (lambda text: "a,b\n1,2\n", "MODEL comes before DATA"),
        (lambda text: '{"name": "x"}', "JSON of another kind"),
        (lambda text: '{"a":' + "[" * 100_000, "damaged"),
        (lambda text: text.replace("complearn-model", "complearn-report"), "is a report"),
        (lambda text: text.replace('"version": 4', f'"version": {MODEL_VERSION + 1}'), "upgrade"),
        (lambda text: text.replace('"offset": 6.1', '"offset": 6.2'), "checksum"),
        (lambda text: text.replace('"offset": 6.1', '"offset": NaN'), "features[0].offset must"),
        (lambda text: text.replace('"weights"', '"wights"'), "codebook.weights is missing"),
        (lambda text: text.replace('"width": 2', '"width": 3'), "weights must be 6 rows"),
    ],
)
def test_each_wrong_file_gets_its_own_message(change, expected, trained, refusal):
    path, data, _ = trained("map")
    path.write_text(change(path.read_text()))
    message = refusal("predict", path, data)
    assert expected in message and str(path) in message


def places_in(value):
    members = value.items() if isinstance(value, dict) else enumerate(value[:3])
    for key, member in members:
        yield value, key
        if isinstance(member, dict | list):
            yield from places_in(member)


@pytest.mark.parametrize("stored", STORED, ids=lambda path: path.stem)
def test_no_edit_to_a_file_without_a_checksum_is_a_bug(stored, complearn, tmp_path):
    path, data = tmp_path / "model.json", stored.parent.parent / "rows.csv"
    whole = json.loads(stored.read_text())
    del whole["checksum"]
    rng = random.Random(0)
    oddities = [None, True, -1, 0, 0.5, 7, 1e300, 1e-320, 10**400, "", "auto", [], [[]], {}]
    codes = set()
    for _ in range(40):
        document = copy.deepcopy(whole)
        holder, key = rng.choice(list(places_in(document)))
        holder[key] = rng.choice(oddities)
        if rng.random() < 0.2:
            del holder[key]
        path.write_text(json.dumps(document))
        codes.add(complearn(rng.choice(["predict", "report"]), path, data).code)
    assert codes == {0, 2}


@pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals and limits")
@pytest.mark.parametrize(
    ("mishap", "killed"),
    [
        ("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))", False),
        ("import os; os.fsync = lambda _: os.kill(os.getpid(), 9)", True),
    ],
)
def test_a_write_that_fails_leaves_the_old_model(mishap, killed, trained):
    path, data, _ = trained("map")
    old = path.read_bytes()
    program = f"{mishap}; from competitive_cli.__main__ import main; main()"
    command = [sys.executable, "-B", "-c", program, "lvq", data, "--save", path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == (-signal.SIGKILL if killed else 2)
    assert path.read_bytes() == old
    if not killed:
        assert "cannot be written" in done.stderr and list(path.parent.iterdir()) == [path]
