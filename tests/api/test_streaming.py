"""`predict` answers a chunk at a time."""

import io
import os
import subprocess
import sys
from threading import Thread

import pytest
from helpers.large import COMPLEARN, ENVIRONMENT, customers

from competitive_cli.__main__ import run


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("streaming")
    customers(60_000).to_csv(folder / "rows.csv", index=False)
    kept = ["--save", "model.json", "--assignments", "answers.csv", "-o", "report.txt"]
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        assert run(["som", "rows.csv", "--width", "4", *kept]) == 0
    return folder


@pytest.fixture
def piped(complearn, folder, monkeypatch):
    def call(data, *arguments):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return complearn("predict", folder / "model.json", "-", *arguments)

    return call


def test_the_answers_are_those_of_training(complearn, piped, folder):
    answers = (0, (folder / "answers.csv").read_text(), "")
    assert complearn("predict", folder / "model.json", folder / "rows.csv") == answers
    assert piped((folder / "rows.csv").read_bytes()) == answers


def test_output_starts_before_the_input_ends(folder):
    lines = (folder / "rows.csv").read_bytes().splitlines(keepends=True)[:12_000]
    command = [*COMPLEARN, "predict", folder / "model.json", "-"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=ENVIRONMENT, **pipes) as process:
        first = []
        reader = Thread(target=lambda: first.extend(next(process.stdout) for _ in range(100)))
        reader.start()
        writer = Thread(target=process.stdin.writelines, args=[lines])
        writer.start()
        reader.join(30)
        early = len(first)
        Thread(target=lambda: (writer.join(), process.stdin.close())).start()
        reader.join()
        assert (early, 100 + len(process.stdout.readlines())) == (100, len(lines))


@pytest.mark.parametrize("form", ["csv", "json", "arff"])
def test_a_late_change_of_encoding_repeats_no_answer(complearn, piped, folder, tmp_path, form):
    path = tmp_path / "late.csv"
    path.write_bytes((folder / "rows.csv").read_bytes() + "Zoë,1,2,3,red,low\n".encode("cp1252"))
    command = ["predict", folder / "model.json", path, "--format", form]
    expected = complearn(*command, "--encoding", "cp1252")
    assert "Zoë" in expected.out
    assert complearn(*command)[:2] == piped(path.read_bytes(), "--format", form)[:2] == expected[:2]


def test_answers_that_a_late_row_overturns(complearn, piped, folder, tmp_path):
    rows = "name,x,y,z,colour\n" + 'c1,"1,500",2,3,red\n' * 70_000 + 'c2,"1,5","2,25",3,red\n'
    path, output = tmp_path / "marks.csv", tmp_path / "answers.csv"
    path.write_text(rows)
    expected = complearn("predict", folder / "model.json", path, "--decimal", ",")
    assert complearn("predict", folder / "model.json", path) == expected
    assert piped(rows.encode(), "-o", output).code == 0
    assert output.read_text() == expected.out
    code, _, error = piped(rows.encode())
    assert code == 2
    assert "already written are void" in error


def test_a_late_bad_row_leaves_no_output(refusal, folder, tmp_path):
    path = tmp_path / "bad.csv"
    path.write_text((folder / "rows.csv").read_text() + "c1,one,2,3,red,low\n")
    command = ["predict", folder / "model.json", folder / "rows.csv", path]
    assert "bad.csv, line 60002" in refusal(*command)
    assert "bad.csv, line 60002" in refusal(*command, "-o", tmp_path / "answers.csv")
    assert os.listdir(tmp_path) == ["bad.csv"]
