"""Which files `check` takes for a saved report's data."""

import os
import shutil
from pathlib import Path

import pytest
from helpers.checking import edit, replace_in

SECRET = "ada@example.org"


@pytest.fixture(autouse=True)
def project(tmp_path, datasets, monkeypatch, complearn):
    """A project with a baseline beside its data, and a private file outside it."""
    (tmp_path / "project" / "base").mkdir(parents=True)
    (tmp_path / "private.csv").write_text("x,who\n" + f"1,{SECRET}\n2,b\n3,b\n" * 9)
    for folder in (tmp_path, tmp_path / "project" / "base"):
        shutil.copy(datasets / "iris.arff", folder)
    monkeypatch.chdir(tmp_path / "project" / "base")
    assert complearn("lvq", "iris.arff", "-o", "saved.json").code == 0
    monkeypatch.chdir("..")


SAVED = Path("base/saved.json")


def refuses_and_keeps_the_secret(complearn):
    before = SAVED.read_bytes()
    code, out, err = complearn("check", "base", "--update", "--junit", "check.xml")
    assert (code, SAVED.read_bytes()) == (2, before)
    assert "name its folder with --data" in err
    assert SECRET not in out + err + Path("check.xml").read_text()


@pytest.mark.parametrize("hashed", [True, False])
@pytest.mark.parametrize("way", ["relative", "absolute", "link"])
def test_an_edited_path_does_not_lead_out_of_the_project(way, hashed, complearn):
    path = {"relative": "../private.csv", "absolute": os.path.abspath("../private.csv")}.get(way)
    if not path:
        os.symlink("../private.csv", path := "link.csv")
    edit(SAVED, "data", "files", 0, to=lambda file: (file if hashed else {}) | {"path": path})
    refuses_and_keeps_the_secret(complearn)


def test_nor_does_the_path_of_a_test_file(complearn):
    complearn("classify", "base/iris.arff", "--test", "base/iris.arff", "-o", SAVED)
    edit(SAVED, "given", "test", to="../private.csv")
    refuses_and_keeps_the_secret(complearn)


def test_data_outside_is_used_while_it_is_unchanged_or_its_folder_is_named(complearn, refusal):
    complearn("lvq", "../iris.arff", "-o", "outside.json")
    assert complearn("check", "outside.json").code == 0
    replace_in("../iris.arff", "5.1,3.5", "7.1,3.5")
    assert "../iris.arff lies outside" in refusal("check", "outside.json")
    assert "../iris.arff lies outside" in refusal("check", "outside.json", "--data", "base")
    assert "data changed" in complearn("check", "outside.json", "--data", "..").out
    assert complearn("check", "outside.json", "--data", "..", "--update").code == 0
    assert complearn("check", "outside.json").code == 0


def test_paths_also_start_from_a_named_folder(complearn, refusal):
    os.remove("base/iris.arff")
    assert "there is no file iris.arff" in refusal("check", "base")
    assert complearn("check", "base", "--data", "..").code == 0
    assert "must be a folder" in refusal("check", "base", "--data", "../iris.arff")
    assert "runs nothing" in refusal("check", SAVED, "--against", SAVED, "--data", "..")


def test_the_file_with_the_saved_hash_wins_over_a_namesake(complearn, datasets):
    shutil.copy(datasets / "glass.arff", "iris.arff")
    before = SAVED.read_bytes()
    assert complearn("check", "base", "--update") == (0, f"{SAVED}: ok\n", "")
    assert SAVED.read_bytes() == before


def test_between_two_changed_namesakes_the_user_chooses(complearn, refusal, datasets):
    shutil.copy(datasets / "glass.arff", "iris.arff")
    replace_in("base/iris.arff", "5.1,3.5", "7.1,3.5")
    before = SAVED.read_bytes()
    assert complearn("check", "base").code == 1
    assert "may be iris.arff or base" in refusal("check", "base", "--update")
    assert SAVED.read_bytes() == before
    assert complearn("check", "base", "--update", "--data", "base").code == 0
    assert "sepallength" in SAVED.read_text()


def test_a_sweep_knows_its_test_file_by_its_hash(complearn, refusal):
    test = ["--test", "../iris.arff"]
    complearn("sweep", "classify", "base/iris.arff", "--seed", "0,1", *test, "-o", SAVED)
    assert complearn("check", SAVED) == (0, f"{SAVED}: ok\n", "")
    replace_in("../iris.arff", "5.1,3.5", "5.1,3.4")
    assert "../iris.arff lies outside" in refusal("check", SAVED)
    assert "data changed" in complearn("check", SAVED, "--data", "..").out
