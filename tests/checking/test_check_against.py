"""`complearn check --against`, which compares two outputs."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import TESTS

from competitive_cli.checking.texts import compare_texts

WEKA = TESTS / "weka"
FIGURE = (WEKA / "expected" / "figure4.txt").read_text()
QUICK = ("--ordering-epochs", 20, "--convergence-epochs", 10)


@pytest.fixture
def against(complearn, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(saved, new, *options):
        Path("saved").write_text(saved, "utf-8")
        Path("new").write_text(new, "utf-8")
        return complearn("check", "saved", "--against", "new", *options)

    return call


def moved(saved, new, tolerance=1e-6):
    return [difference.describe() for difference in compare_texts(saved, new, tolerance)]


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("5.7791", "5.8", "cluster 1, sepallength, value: 5.7791 -> 5.8 (+0.0209, +0.362%)"),
        ("0.312", "NaN", 'cluster 2, petalwidth, std. dev.: 0.312 -> "NaN"'),
        ("(49)", "(48)", "cluster 1, size: 49 -> 48 (-1, -2.04%)"),
        ("2       51", "2       52", 'line 48, cluster 2, "2 51 ( 34%)": 51 -> 52 (+1, +1.96%)'),
        (" 41 ", " 40 ", 'line 56, "0 41 9 | Iris-versicolor": 41 -> 40 (-1, -2.44%)'),
        ("Cluster 1 <-- Iris-versicolor\n", "", 'line 60: "Cluster 1 <-- Iris-versicolor" is gone'),
        (": class", ": kind", 'line 51: "Class attribute: class" -> "Class attribute: kind"'),
    ],
)
def test_names_what_moved_in_wekas_output(old, new, line, against):
    assert against(FIGURE, FIGURE.replace(old, new))[:2] == (
        1,
        f"saved: results changed (1 difference)\n  {line}\n",
    )


def test_numbers_in_text_have_the_tolerance(against):
    new = FIGURE.replace("5.7791", "5.7792").replace("11.3333", "11.3334")
    assert against(FIGURE, new).code == 1
    assert against(FIGURE, new, "--tolerance", 1e-4).code == 0


def test_spacing_line_ends_and_the_spelling_of_numbers_do_not_count():
    new = FIGURE.replace("\n", " \r\n").replace("   6.701", "     6.7010").replace("( 33", "(33")
    assert moved(FIGURE, new.replace("17.0", "17") + "\n\n") == []


def test_wekas_cells_are_told_apart_where_they_run_together():
    head = "Attribute  0 1 2\n (2)(1)(1)\n=====\nx\n"
    assert moved(f"{head}  value  6.031810.9999-3", f"{head}  value  6.0318NaN-3") == [
        'cluster 1, x, value: 10.9999 -> "NaN"'
    ]


@pytest.mark.parametrize("path", sorted(WEKA.glob("expected/lvq-[gil]*.txt")), ids=lambda p: p.stem)
def test_no_changed_digit_goes_unseen(path):
    saved = path.read_text()
    digits = [at for at, letter in enumerate(saved) if letter.isdigit()]
    for at in digits[:: len(digits) // 20]:
        new = saved[:at] + str((int(saved[at]) + 1) % 10) + saved[at + 1 :]
        assert moved(saved, new), saved[at - 20 : at + 20]


def test_names_what_moved_in_our_table_wherever_it_is_continued(complearn, datasets, monkeypatch):
    command = ("som", datasets / "labor.arff", "--width", 5, "--height", 3, *QUICK)

    def table():
        return complearn(*command).out.partition("Attributes by cluster")[2].partition("\nMap")[0]

    saved = table()
    monkeypatch.setattr("competitive_cli.render.text.WIDTH", 300)
    assert saved.count("(rows)") > table().count("(rows)") == 1
    assert moved(saved, table()) == []
    last = complearn(*command, "--format", "json").out
    count = json.loads(last)["clusters"][14]["attributes"]["vacation"]["counts"]["generous"]
    start, label, rest = saved.rpartition("  generous")
    line, _, rest = rest.partition("\n")
    new = f"{start}{label}{line.removesuffix(str(count))}99\n{rest}"
    [difference] = compare_texts(saved, new, 1e-6)
    assert difference == ("cluster 14, vacation, generous", count, 99)


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_tables_that_are_spaced_otherwise_are_the_same(format, complearn, datasets):
    new = complearn("lvq", datasets / "weather.numeric.arff", "--format", format).out
    saved = re.sub(r"(?<=[\w|]) +(?=[\d|])", "     ", new)
    assert saved != new and moved(saved, new) == []
    assert moved(saved, new.replace(" 85", " 86"))


def test_csv_cells_are_named_by_row_and_column(complearn, datasets):
    saved = complearn("lvq", datasets / "iris.arff", "--clusters", 1, "--format", "csv").out
    assert moved(saved, saved.replace(",7.9,", ",8,")) == [
        "cluster 0, sepallength, max: 7.9 -> 8 (+0.1, +1.27%)"
    ]
    rows = "row,cluster,distance\n1,0,0.5\n2,1,0.25\n"
    assert moved(rows, "row,cluster,distance\n1,2,0.5000000001\n") == [
        "rows: 2 -> 1 (-1, -50%)",
        "row 1, cluster: 0 -> 2 (+2)",
    ]


def test_reports_are_compared_wherever_their_data_lay(against, complearn, datasets):
    def lvq(path, *options):
        return complearn("lvq", path, "--format", "json", *options).out

    saved = lvq(datasets / "iris.arff", "--seed", 0)
    shutil.copy(datasets / "iris.arff", "copy.arff")
    assert against(saved, lvq("copy.arff")).out == "saved: ok\n"
    assert against(saved, lvq("copy.arff", "--clusters", 3)).out.startswith("saved: results")
    with open("copy.arff", "a") as file:
        file.write("\n5,3,1,0.2,Iris-setosa\n")
    assert against(saved, lvq("copy.arff")).out.startswith("saved: data changed")


def test_any_json_is_compared(against):
    code, out, _ = against('[{"row": 1, "cluster": 0}]', '[{"row": 1, "cluster": 2, "more": 1}]')
    assert (code, out.splitlines()[1:]) == (1, ["  [0], cluster: 0 -> 2 (+2)"])


def test_no_tolerance_covers_a_missing_item(against):
    code, out, _ = against(json.dumps([0] * 100), json.dumps([0] * 99), "--tolerance", 0.02)
    assert (code, out.splitlines()[1:]) == (1, ["  count: 100 -> 99 (-1, -1%)"])


@pytest.mark.parametrize(
    ("saved", "new", "words"),
    [
        (FIGURE, "", "new: it is empty"),
        ("", FIGURE, "saved: it is empty"),
        ("{}", FIGURE, "the same --format"),
        ('{"a": 1}', '{"a": ', "new: the file is damaged"),
    ],
    ids=range(4),
)
def test_never_updates_from_an_output_that_cannot_be_compared(saved, new, words, against):
    code, out, err = against(saved, new, "--update")
    assert (code, out) == (2, "")
    assert words in err
    assert Path("saved").read_text() == saved


def test_update_takes_the_new_bytes(against):
    new = FIGURE.replace("5.7791", "5.8")
    assert against(FIGURE, new, "--update").code == 0
    assert Path("saved").read_text() == new


def test_folders_are_compared_file_by_file(complearn, tmp_path):
    new = shutil.copytree(WEKA / "expected", tmp_path / "new")
    (new / "figure4.txt").write_text(FIGURE.replace("5.7791", "5.8"))
    code, out, _ = complearn("check", WEKA / "expected", "--against", new)
    assert code == 1
    assert out.endswith("28 saved outputs: 27 ok, 1 results changed\n")
    (new / "cpu.txt").unlink()
    assert complearn("check", WEKA / "expected", "--against", new).code == 2


def test_takes_the_new_output_from_a_pipe():
    command = [sys.executable, "-m", "competitive_cli", "check", WEKA / "expected" / "figure4.txt"]
    new = FIGURE.replace("5.7791", "5.8")
    done = subprocess.run([*command, "--against", "-"], input=new, capture_output=True, text=True)
    assert done.returncode == 1
    assert "cluster 1, sepallength, value" in done.stdout
