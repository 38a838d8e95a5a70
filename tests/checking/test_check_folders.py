"""`check` on reports whose data is a folder."""

import os
import sys
from pathlib import Path

import pytest
from helpers.checking import edit
from helpers.reading import write_folder

PARTS = {"k=a/1.csv": "u,v\n1,2\n2,3\n", "k=b/1.csv": "u,v\n7,8\n9,9\n"}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch, complearn):
    write_folder(tmp_path / "outside", PARTS)
    monkeypatch.chdir(write_folder(tmp_path / "project" / "data", PARTS).parent)
    assert complearn("lvq", "data", "-o", "saved.json").code == 0


@pytest.mark.parametrize(
    "change",
    [
        lambda: Path("data/k=a/1.csv").write_text("u,v\n1,2\n2,4\n"),
        lambda: Path("data/k=a/2.csv").write_text("u,v\n1,2\n"),
        lambda: os.remove("data/k=a/1.csv"),
        lambda: os.rename("data/k=b", "data/k=c"),
    ],
)
def test_a_changed_added_removed_or_renamed_file_is_noticed(complearn, change):
    Path("data/_SUCCESS").touch()
    assert complearn("check", "saved.json") == (0, "saved.json: ok\n", "")
    change()
    code, out, _ = complearn("check", "saved.json")
    assert code == 1 and "data is not the folder that it was saved from" in out
    assert complearn("check", "saved.json", "--update").code == 0
    assert complearn("check", "saved.json").code == 0


def test_a_folder_outside_is_used_only_while_it_is_unchanged(complearn, refusal):
    edit(Path("saved.json"), "data", "files", 0, "path", to="../outside")
    assert complearn("check", "saved.json").code == 0
    write_folder("../outside", {"k=a/2.csv": "u,v\n1,2\n"})
    assert "../outside lies outside" in refusal("check", "saved.json")
    assert complearn("check", "saved.json", "--data", "../outside").code == 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs links")
@pytest.mark.parametrize("target", ["k=a", "k=a/1.csv", "absent"])
def test_a_link_within_the_folder_does_not_lead_out(refusal, target):
    os.symlink(f"../../outside/{target}", "data/link")
    assert "lies outside" in refusal("check", "saved.json", "--update")


def test_a_verdict_is_not_written_among_the_data(refusal):
    assert "part of the data" in refusal("check", "saved.json", "--junit", "data/check.xml")
