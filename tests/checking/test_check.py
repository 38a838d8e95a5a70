"""`complearn check` on saved reports, which it runs again."""

import json
import os
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import TESTS
from helpers.checking import edit, move_a_mean, replace_in

STORED = TESTS / "stored"
QUICK_SOM = ("som", "iris.arff", "--ordering-epochs", 20, "--convergence-epochs", 10)


@pytest.fixture(autouse=True)
def folder(tmp_path, datasets, monkeypatch):
    shutil.copy(datasets / "iris.arff", tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def save(complearn):
    def call(*command, to="saved.json"):
        outcome = complearn(*(command or QUICK_SOM), "-o", to)
        assert outcome.code == 0, outcome.err
        return Path(to)

    return call


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "som iris.arff --width 3 --height 1 --seed 7 --ignore sepalwidth --class none --toroidal",
        "som iris.arff iris.arff --size auto --method batch --clusters auto",
        "lvq iris.arff --clusters 3 --scale zscore --no-stats",
        "classify iris.arff --cv 2 --algorithm lvq1",
        "classify iris.arff --test iris.arff",
        "sweep lvq iris.arff --clusters 2,3 --learning-rate 0.1 --restarts 1 --rank-by purity",
        "sweep som iris.arff --method batch --toroidal false,true --ignore sepalwidth",
        "inspect iris.arff --head 2 --class none",
    ],
)
def test_an_unchanged_run_passes_and_updates_to_the_same_bytes(command, save, complearn):
    saved = save(*command.split())
    original = saved.read_bytes()
    assert complearn("check", saved) == (0, "saved.json: ok\n", "")
    edit(saved, "data", "rows", to=1)
    assert complearn("check", saved).code == 1
    assert complearn("check", saved, "--update").code == 0
    assert saved.read_bytes() == original


def test_a_report_of_the_first_version_still_checks(complearn):
    assert complearn("check", STORED / "report-v1.json").code == 0


def test_says_what_moved_and_by_how_much(save, complearn):
    saved = save("som", "iris.arff", "--width", 3, "--height", 1, "--order", "file")
    edit(saved, "clusters", 0, "attributes", "sepallength", "max", to=5.0)
    edit(saved, "classes", "counts", 1, 2, to=0)
    edit(saved, "data", "attributes", 4, "role", to="feature")
    assert complearn("check", saved)[:2] == (
        1,
        "saved.json: results changed (3 differences)\n"
        '  data, attribute class, role: "feature" -> "class"\n'
        "  cluster 0, sepallength, max: 5.0 -> 5.8 (+0.8, +16%)\n"
        "  classes, counts[1][2]: 0 -> 9 (+9)\n",
    )


@pytest.mark.parametrize(
    ("factor", "options", "code"),
    [
        (1 + 1e-7, [], 0),
        (1 + 1e-5, [], 1),
        (1.01, ["--tolerance", 0.02], 0),
        (1 + 1e-15, ["--tolerance", 0], 1),
    ],
)
def test_the_tolerance_is_relative(factor, options, code, save, complearn):
    move_a_mean(save(), factor)
    assert complearn("check", "saved.json", *options).code == code


@pytest.mark.parametrize(("size", "saved_mean", "code"), [(1, 3e-17, 0), (1e-20, 3e-21, 1)])
def test_a_rounded_zero_is_zero_but_tiny_data_still_counts(size, saved_mean, code, save, complearn):
    Path("centred.csv").write_text(f"x\n{-size}\n0\n{size}\n")
    saved = save("lvq", "centred.csv", "--clusters", 1)
    edit(saved, "clusters", 0, "attributes", "x", "mean", to=saved_mean)
    assert complearn("check", saved).code == code


def test_keys_that_the_saved_report_lacks_are_ignored(save, complearn):
    saved = save()
    edit(saved, "quality", to=lambda quality: {"sse": quality["sse"]})
    edit(saved, "clusters", to=lambda clusters: [{"size": each["size"]} for each in clusters])
    edit(saved, "data", to=lambda data: {"files": [{"path": "iris.arff"}]})
    assert complearn("check", saved).code == 0


def test_a_figure_or_a_cluster_that_is_gone_is_a_difference(save, complearn):
    saved = save()
    edit(saved, "quality", "entropy", to=0.5)
    edit(saved, "clusters", to=lambda clusters: clusters[:3])
    code, out, _ = complearn("check", saved)
    assert code == 1
    assert "quality, entropy: 0.5 is gone" in out
    assert "clusters, count: 3 -> 4" in out


def test_rewording_is_not_a_difference(save, complearn):
    edit(save(), "clusters", 0, "description", to="small flowers")
    assert complearn("check", "saved.json").code == 0


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("5.1,3.5,1.4,0.2", "7.1,3.5,1.4,0.2", "sepallength, mean"),
        ("% 1. Title", "% 1. Name", "the results are the same"),
        ("5.1,3.5,1.4,0.2", "5.1,3.5", "it cannot be run again: iris.arff, line"),
    ],
)
def test_tells_changed_data_from_changed_results(old, new, words, save, complearn):
    save()
    replace_in("iris.arff", old, new)
    code, out, _ = complearn("check", "saved.json")
    assert code == 1
    assert out.startswith("saved.json: data changed")
    assert "iris.arff is not the file" in out
    assert words in out


def test_looks_in_the_current_folder_and_in_the_saved_files(save, complearn, monkeypatch):
    shutil.copy("iris.arff", "test.arff")
    save("classify", "iris.arff", "--test", "test.arff")
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert complearn("check", "../saved.json", "-o", "verdict.txt").code == 0
    assert os.listdir() == ["verdict.txt"]
    for name in ("iris.arff", "test.arff"):
        shutil.move(f"../{name}", name)
    replace_in("test.arff", "5.1,3.5", "5.2,3.5")
    assert "  test.arff is not the file" in complearn("check", "../saved.json").out


def test_runs_a_report_by_a_saved_model_again(save, complearn):
    save(*QUICK_SOM, "--save", "model.json")
    save("report", "model.json", "iris.arff")
    assert complearn("check", "saved.json").code == 0
    complearn(*QUICK_SOM, "--seed", 1, "--save", "model.json")
    assert "model.json is not the file" in complearn("check", "saved.json").out
    assert complearn("check", "saved.json", "--update").code == 0
    assert complearn("check", "saved.json").out == "saved.json: ok\n"


@pytest.mark.parametrize(
    ("steps", "value", "words"),
    [
        (["format"], "other", "JSON of another kind"),
        (["version"], 2, "upgrade complearn"),
        (["version"], "one", "version must be a number"),
        (["command"], "predict", "command must be one of"),
        (["given"], None, "given must be an object"),
        (["given", "width"], -3, "--width must be"),
        (["given", "width"], {"a": 1}, "--width must be"),
        (["data"], None, "data must be an object"),
        (["data", "files"], "iris.arff", "data.files must be a list"),
        (["data", "files"], [], "came from Python"),
        (["data", "files", 0, "path"], 5, "path must be text"),
        (["data", "files", 0, "path"], "-", "came from standard input"),
        (["data", "files", 0, "path"], "absent.arff", "there is no file absent.arff"),
        (["data", "files", 0, "path"], os.devnull, "there is no file"),
    ],
)
def test_a_report_that_cannot_be_run_is_refused(steps, value, words, save, refusal):
    edit(save(), *steps, to=value)
    line = refusal("check", "saved.json")
    assert line.startswith("complearn: saved.json: ")
    assert words in line


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "empty"),
        (b'{"format": "complearn-report", "vers', "damaged"),
        (b"[" * 100_000, "damaged"),
        (b"[1, 2]", "JSON of another kind"),
        (b'{"format": "complearn-model"}', "a model"),
        (b"Self-organising map", "--against"),
    ],
    ids=range(6),
)
def test_a_damaged_file_is_refused_and_never_updated(content, words, refusal):
    Path("saved.json").write_bytes(content)
    assert words in refusal("check", "saved.json", "--update")
    assert Path("saved.json").read_bytes() == content


@pytest.mark.parametrize("key", ["save", "output", "assignments", "scheduler", "update"])
def test_a_saved_file_cannot_ask_for_side_effects(key, save, refusal, folder):
    edit(save(), "given", key, to="written.json")
    before = contents(folder)
    assert f"no option '{key}'" in refusal("check", "saved.json")
    assert contents(folder) == before


def test_writes_only_under_update_and_only_what_differs(save, complearn, folder):
    original = save().read_bytes()
    move_a_mean(Path("saved.json"))
    move_a_mean(save(to="near.json"), 1 + 1e-9)
    before = contents(folder)
    assert complearn("check", ".").code == 1
    assert contents(folder) == before
    assert complearn("check", ".", "--update").code == 0
    assert contents(folder) == before | {folder / "saved.json": original}


def test_update_fails_if_the_new_data_cannot_be_read(save, refusal):
    save()
    replace_in("iris.arff", "5.1,3.5,1.4,0.2", "5.1")
    assert "cannot be run again" in refusal("check", "saved.json", "--update")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_reads_a_report_that_a_windows_shell_saved(encoding, save, complearn):
    saved = save()
    saved.write_text(saved.read_text(), encoding, newline="\r\n")
    assert complearn("check", saved).code == 0


@pytest.fixture
def baselines(save):
    Path("baselines/deep").mkdir(parents=True)
    save(*QUICK_SOM, "--save", "baselines/model.json", to="baselines/a.json")
    move_a_mean(save(to="baselines/deep/<b>.json"))
    Path("baselines/other.json").write_text("[1]")
    Path("baselines/notes.txt").write_text("notes")
    return Path("baselines")


def test_a_folder_is_searched_for_reports(baselines, complearn):
    code, out, err = complearn("check", baselines)
    assert (code, err) == (1, "")
    assert out.endswith("2 saved outputs: 1 ok, 1 results changed\n")


def test_a_damaged_file_does_not_stop_the_others(baselines, complearn):
    (baselines / "0-cut.json").write_text('{"format": "compl')
    code, out, err = complearn("check", baselines, "--junit", "check.xml")
    assert code == 2
    assert out.endswith("3 saved outputs: 1 error, 1 ok, 1 results changed\n")
    assert "0-cut.json: the file is damaged" in err
    suite = ElementTree.parse("check.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert [[fault.tag for fault in case] for case in suite] == [["error"], [], ["failure"]]
    assert suite[2].get("name").endswith("<b>.json")
    assert "cluster 1, petalwidth, mean" in suite[2][0].text


def test_junit_is_sound_xml_and_every_fault_has_its_text(save, complearn):
    edit(save(), "data", "attributes", 0, "name", to="odd\uffff\ufffe\ud800\0")
    complearn("check", "saved.json", "absent.json", "--junit", "check.xml")
    [[failure], [error]] = ElementTree.parse("check.xml").find("testsuite")
    assert r"odd\uffff\ufffe\ud800" in failure.text
    assert error.text.startswith("it cannot be read")


def test_text_lists_some_differences_and_json_all(save, complearn):
    edit(save(), "given", "width", to=3)
    text = complearn("check", "saved.json").out.splitlines()
    [check] = json.loads(complearn("check", "saved.json", "--format", "json").out)["checks"]
    assert check["differences"][0] == {"place": "options, width", "saved": 2, "new": 3}
    assert len(text) == 27
    assert f"and {len(check['differences']) - 25} more" in text[-1]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("absent.json", "absent.json: it cannot be read"),
        ("empty", "no saved report"),
        ("-", "name the saved file"),
        ("saved.json --tolerance -1", "--tolerance must be"),
        ("saved.json --junit saved.json", "also an input"),
        ("saved.json -o iris.arff", "also an input"),
        ("saved.json --junit -", "--format junit"),
        ("saved.json saved.json --against saved.json", "one saved file"),
        ("saved.json --against saved.json --threads 1", "runs nothing"),
    ],
)
def test_refuses_bad_usage(arguments, words, save, refusal, folder):
    save()
    Path("empty").mkdir()
    before = contents(folder)
    assert words in refusal("check", *arguments.split())
    assert contents(folder) == before
