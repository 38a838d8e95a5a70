"""Workbooks and Parquet, from the commands and from Python."""

import os
import pickle
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from competitive_cli import LVQ, InputError, read
from competitive_cli.api import continuing, training
from competitive_cli.render.layouts import clustering
from competitive_cli.render.sections import ReportTable, Section
from competitive_cli.render.workbook.book import Book
from competitive_cli.support import limits

LVQ_3 = ["lvq", "shop.csv", "--clusters", 3]


@pytest.fixture(autouse=True)
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    random, group = np.random.default_rng(0), np.arange(90) % 3
    frame = pd.DataFrame(
        {
            "id": [f"{at:03}" for at in range(90)],
            "spend": random.normal(1000 * group + 500, 50).round(2),
            "=age": random.integers(20, 30, 90) + 20 * group,
            "plan": np.array(["=1+1", "http://a.example", "基本"])[group],
            "joined": pd.date_range("2020-01-01", periods=90),
        }
    )
    frame.to_csv("shop.csv", index=False)
    yield frame
    assert os.listdir(tmp_path / "scratch") == []


@pytest.fixture
def book(complearn):
    def call(*arguments):
        outcome = complearn(*arguments, "-o", "out.xlsx")
        assert outcome.code == 0, outcome.err
        return openpyxl.load_workbook("out.xlsx")

    return call


def lines(sheet):
    """By their first cell, the others that are filled. Of several, the first."""
    rows = reversed(list(sheet.iter_rows(values_only=True)))
    return {first: [cell for cell in rest if cell is not None] for first, *rest in rows}


def content(path):
    with open(path, "rb") as file:
        return file.read()


def test_one_workbook_holds_the_summary_profile_picture_and_rows(book, report, shop):
    options = [*LVQ_3, "--stability", 2]
    workbook = book(*options, "--assignments", "./out.xlsx", "--with-columns")
    assert workbook.sheetnames == ["Summary", "Profile", "Picture", "Rows"]
    assert len(workbook["Picture"]._images) == 1
    for cluster in report(*options)["clusters"]:
        assert lines(workbook["Summary"])[cluster["id"]] == [30, 0.333, 1, cluster["description"]]

    rows = pd.read_excel("out.xlsx", "Rows", engine="openpyxl", dtype={"id": str})
    assert rows[shop.columns].to_dict("list") == shop.to_dict("list")
    medians = [shop["spend"].median(), *rows.groupby("cluster")["spend"].median()]
    profile = workbook["Profile"]
    assert lines(profile)["spend, median"] == pytest.approx(medians)
    cells = next(row for row in profile.iter_rows() if row[0].value == "spend, median")
    highest = cells[1 + np.argmax(medians)]
    assert highest.fill.fill_type and "↑" in highest.number_format and not cells[1].fill.fill_type
    assert profile.freeze_panes == "B3"


def test_names_stay_text(book, complearn):
    complearn(*LVQ_3, "--save", "model.json")
    complearn("name", "model.json", "0==SUM(A1)", "1=12", "2=http://a.example")
    os.rename("shop.csv", "=shop.csv")
    workbook = book("report", "model.json", "=shop.csv")
    names = [lines(workbook["Summary"])[cluster][0] for cluster in range(3)]
    assert names == ["=SUM(A1)", "12", "http://a.example"]
    cells = [cell for sheet in workbook for row in sheet.iter_rows() for cell in row]
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)


def test_drift_is_in_the_summary(book, complearn, shop):
    complearn(*LVQ_3, "--save", "model.json")
    shop.assign(spend=100 * shop["spend"]).to_csv("cents.csv", index=False)
    summary = lines(book("report", "model.json", "cents.csv")["Summary"])
    assert "Drift" in summary and summary["cluster 0"][1] == 0.333


def test_labels_that_look_like_numbers_stay_text(book, shop):
    shop.assign(grade=np.arange(90) % 3 + 1).to_csv("shop.csv", index=False)
    summary = lines(book(*LVQ_3, "--class", "grade")["Summary"])
    assert sorted(summary["Matched to"]) == ["1", "2", "3"] and sorted(summary["2"]) == [0, 0, 30]
    head = book("inspect", "shop.csv", "--nominal", "grade", "--head", 1).worksheets[-1]
    first = [cell for cell in list(head.values)[-1] if cell is not None]
    assert (first[1], first[2], first[-1]) == ("000", shop["spend"][0], "1")


@pytest.mark.parametrize(
    ("command", "kind"),
    [
        ("som iris.arff --width 10 --height 10 --method batch", "components"),
        ("som iris.arff --width 4 --height 4 --clusters 3", "clusters"),
        ("lvq iris.arff --no-stats", "projection"),
        ("lvq made-up-subjects.csv --text subject", "words"),
    ],
)
def test_each_clustering_has_a_fitting_picture(book, datasets, command, kind):
    name, data, *options = command.split()
    assert book(name, datasets / data, *options).sheetnames[:3] == ["Summary", "Profile", "Picture"]
    assert f"{kind} plot".encode() in zipfile.ZipFile("out.xlsx").read("xl/drawings/drawing1.xml")


def test_other_commands_have_their_figures_as_numbers(book, report, datasets):
    classify = ["classify", datasets / "iris.arff", "--algorithm", "glvq"]
    accuracy = lines(book(*classify)["Summary"])["Accuracy"][0]
    assert accuracy == pytest.approx(report(*classify)["evaluation"]["accuracy"], abs=5e-4)
    swept = book("sweep", "lvq", "shop.csv", "--clusters", "2,3", "--assignments", "out.xlsx")
    assert swept.sheetnames == ["Summary", "Rows"] and lines(swept["Summary"])[1][0] == 3


def test_a_new_section_appears_and_a_wide_one_has_its_own_sheet(book, monkeypatch):
    wide = ReportTable([["a"] * 40], [["b", *["1,200"] * 39]])
    added = [Section("News", [ReportTable([], [["now", "-2.5%"]])])]
    added += [Section(title, [wide]) for title in ("'[a/b]?" + "x" * 40, "PROFILE")]
    sections = clustering.sections
    monkeypatch.setattr(clustering, "sections", lambda *given: [*sections(*given), *added])
    workbook = book(*LVQ_3)
    assert lines(workbook["Summary"])["now"] == [-0.025]
    assert workbook.sheetnames[3:] == ["a b " + "x" * 27, "PROFILE 2"]
    assert lines(workbook["PROFILE 2"])["b"] == [1200] * 39


@pytest.mark.parametrize("format", ["xlsx", "parquet"])
@pytest.mark.parametrize(
    "where", ["--threads 1", pytest.param("--scheduler local", marks=pytest.mark.dask)]
)
def test_the_rows_are_the_same_bytes_by_every_way(complearn, format, where):
    first, second = f"first.{format}", f"second.{format}"
    complearn(*LVQ_3, "--save", "model.json", "--assignments", first, "--with-columns")
    complearn("predict", "model.json", "shop.csv", "--with-columns", "-o", second, *where.split())
    assert content(first) == content(second)
    complearn("predict", "model.json", "shop.csv", "--with-columns", "-o", "rows.arff")
    assert read(first, id="id").rows() == read("rows.arff", id="id").rows()


def test_python_writes_the_same_workbook(book):
    book(*LVQ_3, "--assignments", "out.xlsx", "--with-columns")
    report = LVQ(n_clusters=3).fit(read("shop.csv")).report()
    report.to_excel("python.xlsx", assignments=True, with_columns=True)
    assert content("python.xlsx") == content("out.xlsx")

    pickled = pickle.loads(pickle.dumps(report))
    pickled.to_excel("python.xlsx")
    assert openpyxl.load_workbook("python.xlsx").sheetnames == ["Summary", "Profile"]
    with pytest.raises(InputError, match="needs the rows"):
        pickled.to_excel("python.xlsx", assignments=True)
    with pytest.raises(InputError, match="is for the rows"):
        report.to_excel("python.xlsx", with_columns=True)
    with pytest.raises(InputError, match="to_excel"):
        report.render("xlsx")


@pytest.mark.parametrize("limit", ["MAX_SHEET_ROWS", "MAX_SHEET_COLUMNS"])
def test_a_table_beyond_a_sheet_is_refused_before_training(complearn, refusal, monkeypatch, limit):
    complearn(*LVQ_3, "--save", "model.json")
    monkeypatch.setattr(limits, limit, 6)
    monkeypatch.setattr(training, "train_clusterer", None)
    monkeypatch.setattr(continuing, "continue_clusterer", None)
    for command in (
        [*LVQ_3, "--assignments"],
        [*LVQ_3, "-o", "out.xlsx", "--assignments"],
        ["sweep", "lvq", "shop.csv", "--clusters", "2,3", "--assignments"],
        ["lvq", "shop.csv", "--start", "model.json", "--assignments"],
        ["predict", "model.json", "shop.csv", "-o"],
    ):
        assert ".parquet or .csv" in refusal(*command, "out.xlsx", "--with-columns")
    assert sorted(os.listdir()) == ["model.json", "scratch", "shop.csv"]


def test_a_terminal_is_refused(complearn, refusal, monkeypatch):
    complearn(*LVQ_3, "--save", "model.json")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "-o result.xlsx" in refusal(*LVQ_3, "--format", "xlsx")
    assert "terminal" in refusal("predict", "model.json", "shop.csv", "--format", "parquet")


def test_only_a_workbook_shares_its_file(refusal):
    both = ["-o", "out.xlsx", "--assignments", "out.xlsx"]
    assert "another output" in refusal(*LVQ_3, *both, "--format", "json")


def test_an_interruption_leaves_nothing(complearn, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Book, "write", interrupt)
    assert complearn(*LVQ_3, "-o", "out.xlsx", "--assignments", "out.xlsx").code == 130
    assert sorted(os.listdir()) == ["scratch", "shop.csv"]
