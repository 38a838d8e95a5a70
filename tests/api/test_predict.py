"""`predict`, `--assignments`, and `report` on data other than training's."""

import csv
import io
import json
import random
import subprocess
import sys
from collections import Counter

import arff
import numpy as np
import pytest

from competitive_cli import read

QUICK = ["--ordering-epochs", 30, "--convergence-epochs", 30]
SHOP = """name,age,spend,region
007,21,10.5,north
=1+1,22,11.5,north
ann,23,12,south
bob,61,90.25,south
cy,62,91,east
di,63,92,east
"""


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def predict(complearn):
    def call(*arguments):
        outcome = complearn("predict", "model.json", *arguments)
        assert outcome.code == 0, outcome.err
        return list(csv.DictReader(io.StringIO(outcome.out)))

    return call


@pytest.fixture
def shop(report):
    write("shop.csv", SHOP)
    return report("lvq", "shop.csv", "--id", 1, "--class", "none", "--save", "model.json")


def write(name, text, encoding="utf-8"):
    with open(name, "w", encoding=encoding, newline="") as file:
        file.write(text)
    return name


def text_of(name):
    with open(name, encoding="utf-8") as file:
        return file.read()


def column(rows, name):
    return [row[name] for row in rows]


@pytest.mark.parametrize("form", ["csv", "json", "arff"])
def test_predict_writes_what_training_wrote(form, complearn, datasets):
    data = datasets / "labor.arff"
    complearn("som", data, *QUICK, "--save", "model.json", "--assignments", f"a.{form}")
    assert complearn("predict", "model.json", data, "-o", f"b.{form}") == (0, "", "")
    text = text_of(f"b.{form}")
    assert text == text_of(f"a.{form}")
    rows = {
        "csv": lambda: list(csv.reader(io.StringIO(text)))[1:],
        "json": lambda: [list(row.values()) for row in json.loads(text)],
        "arff": lambda: arff.loads(text)["data"],
    }[form]()
    assert [int(row[0]) for row in rows] == list(range(1, 58))


@pytest.mark.parametrize(
    "training",
    [
        ["som", "labor.arff", "--width", 3, "--clusters", 4, *QUICK],
        ["som", "credit-g.arff", "--topology", "hexagonal", "--toroidal", "--epochs", 4],
        ["lvq", "vote.arff", "--clusters", 3, "--distance", "cosine"],
    ],
)
def test_columns_and_labels_are_matched_by_name(training, report, predict, datasets):
    command, file, *flags = training
    trained = report(command, datasets / file, *flags, "--save", "model.json")
    expected = predict(datasets / file)
    sizes = Counter(column(expected, "cluster"))
    assert all(sizes[str(cluster["id"])] == cluster["size"] for cluster in trained["clusters"])

    data = read(datasets / file)
    columns = [[name, *data.cells(at)] for at, name in enumerate(data.names[:-1])]
    columns.append(["extra", *(["n/a", 1.5] * len(data))[: len(data)]])
    random.Random(0).shuffle(columns)
    header, *rows = zip(*columns, strict=True)
    with open("shuffled.csv", "w", newline="") as out:
        csv.writer(out).writerows([header, *reversed(rows)])
    found = predict("shuffled.csv")[::-1]
    assert [row | {"row": 0} for row in found] == [row | {"row": 0} for row in expected]


def test_answers_match_a_plain_reference(report, predict, datasets):
    iris = datasets / "iris.arff"
    flags = ["--width", 3, "--clusters", 2, "--scale", "none", *QUICK]
    report("som", iris, *flags, "--save", "model.json")
    saved = json.loads(text_of("model.json"))
    apart = np.linalg.norm(read(iris).values[:, None, :4] - saved["codebook"]["weights"], axis=2)
    rows = predict(iris)
    columns = ["row", "cluster", "distance", "x", "y", "unit", "outlier", "outlier_reason"]
    assert list(rows[0]) == [*columns, "predicted_class"]
    for row, distances in zip(rows, apart, strict=True):
        unit = distances.argmin()
        cluster = saved["codebook"]["clusters"][unit]
        expected = [cluster, unit % 3, unit // 3, unit]
        assert [int(row[key]) for key in ("cluster", "x", "y", "unit")] == expected
        assert float(row["distance"]) == pytest.approx(distances[unit])
        assert int(row["outlier"]) == (distances[unit] > saved["outlier_limits"][cluster])


def test_many_blocks_keep_their_order_whatever_the_threads(complearn):
    values = np.random.default_rng(0).normal(size=(40_000, 2))
    np.save("tall.npy", values)
    complearn("lvq", "tall.npy", "--method", "batch", "--epochs", 1, "--save", "model.json")
    one, two = (complearn("predict", "model.json", "tall.npy", "--threads", n) for n in (1, 2))
    assert one == two
    assert [line.split(",")[0] for line in one.out.splitlines()[1:]] == list(
        map(str, range(1, 40_001))
    )


def test_a_far_row_is_an_outlier_and_an_unknown_row_has_no_cluster(shop, predict):
    rows = predict(write("new.csv", "name,age,spend,region\na,22,11,north\nb,22,900,east\nc,,,\n"))
    assert column(rows, "outlier") == ["0", "1", ""]
    assert list(rows[2].values()) == ["3", "c", "", "", "", ""]


@pytest.mark.parametrize("command", ["predict", "report"])
def test_an_unseen_label_is_missing_and_is_counted(command, shop, complearn):
    write("new.csv", "age,spend,region\n22,11,west\n60,90,west\n30,20,north\n")
    unseen = complearn(command, "model.json", "new.csv")
    assert unseen.err == "complearn: 2 unseen labels in the column 'region': treated as missing\n"
    write("new.csv", "age,spend,region\n22,11,\n60,90,\n30,20,north\n")
    if command == "predict":
        assert complearn(command, "model.json", "new.csv") == (0, unseen.out, "")


def test_a_report_leaves_unseen_labels_out_of_distances(shop, report):
    figures = [
        report("report", "model.json", write("new.csv", f"age,spend,region\n{rows}"))
        for rows in (
            "22,11,west\n60,90,west\n30,20,north\n61,80,east\n",
            "22,11,\n60,90,\n30,20,north\n61,80,east\n",
        )
    ]
    assert figures[0]["quality"]["sse"] == figures[1]["quality"]["sse"]


def test_labels_that_a_spreadsheet_respelt_are_recognised(report, complearn):
    write("old.csv", "windy,code,v\nTRUE,01,1\nFALSE,02,1.0\nTRUE,10,2\nFALSE,10,3\n")
    flags = ["--nominal", "code", "--nominal", "v", "--class", "none"]
    report("lvq", "old.csv", *flags, "--save", "model.json")
    write("new.csv", "windy,code,v\nTrue,1,1\nfalse,2.0,1.0\nTrue,10.0,2.0\nFalse,10,3\n")
    old, new = (complearn("predict", "model.json", name) for name in ("old.csv", "new.csv"))
    assert new == old and not new.err
    doubtful = write("doubtful.csv", "windy,code,v\nTRUE,01,1.00\n")
    assert "1 unseen label in the column 'v'" in complearn("predict", "model.json", doubtful).err


def test_ids_keep_their_spelling_and_never_become_formulas(shop, predict):
    assert column(predict("shop.csv"), "name")[:3] == ["007", "'=1+1", "ann"]
    new = write("new.csv", "age,spend,region,name\n22,11,north,1.10\n23,11,north,1.20\n")
    assert column(predict(new), "name") == ["1.10", "1.20"]


def test_ids_may_be_absent_or_added(shop, predict, refusal):
    new = write("new.csv", "code,age,spend,region\n01,22,11,north\n")
    assert list(predict(new)[0]) == ["row", "cluster", "distance", "outlier", "outlier_reason"]
    assert predict(new, "--id", "code")[0]["code"] == predict(new, "--id", 1)[0]["code"] == "01"
    assert "did you mean 'code'" in refusal("predict", "model.json", new, "--id", "cod")


def test_the_datas_columns_give_way_to_ours(complearn):
    write("xy.csv", "row,x,y,input_x\n" + "".join(f"r{n},{n},{n % 3},5\n" for n in range(12)))
    outcome = complearn("som", "xy.csv", *QUICK, "--with-columns", "--assignments", "a.csv")
    header = (
        "row,input_row,cluster,distance,x,y,unit,outlier,outlier_reason,input_x_2,input_y,input_x"
    )
    assert text_of("a.csv").split()[0] == header
    assert "'y' is written as 'input_y'" in outcome.err


def test_sparse_weighted_rows_come_back_with_their_columns(complearn):
    header = "".join(f"@attribute w{at} numeric\n" for at in range(80))
    rows = "".join(f"{{{at} 1, 79 {at + 2}}}, {{2}}\n" for at in range(79))
    write("bag.arff", f"@relation bag\n{header}@data\n{rows}")
    complearn("lvq", "bag.arff", "--save", "model.json")
    complearn("predict", "model.json", "bag.arff", "--with-columns", "-o", "out.arff")
    before, after = read("bag.arff"), read("out.arff")
    assert after.names[5:] == before.names and (after.weights == 2).all()
    assert all((after.column(at + 5) == before.column(at)).all() for at in range(80))


def test_a_file_of_no_rows_gives_a_header(shop, complearn):
    outcome = complearn("predict", "model.json", write("none.csv", "name,age,spend,region\n"))
    assert outcome == (0, "row,name,cluster,distance,outlier,outlier_reason\n", "")


def test_training_file_options_settle_doubts_but_do_not_bind(report, predict):
    old = "size~town\n1,250~Омск\n1,300~Омск\n9,100~Тула\n-1~Тула\n"
    flags = ["--delimiter", "~", "--decimal", ",", "--encoding", "cp1251", "--missing", "-1"]
    write("old.txt", old, "cp1251")
    trained = report("lvq", "old.txt", *flags, "--class", "none", "--save", "model.json")
    assert report("report", "model.json", "old.txt")["clusters"] == trained["clusters"]
    new = write("new.csv", "size,town\n1.250,Омск\n1.300,Омск\n9.100,Тула\n-1,Тула\n")
    assert predict(new) == predict("old.txt")


def test_the_training_sheet_is_used_where_a_workbook_has_it(report, predict):
    from openpyxl import Workbook

    book = Workbook()
    for sheet, rows in ((book.active, 3), (book.create_sheet("Q2"), 5)):
        for row in [("a", "b"), *((n / 2, n % 2) for n in range(rows))]:
            sheet.append(row)
    book.save("both.xlsx")
    del book["Q2"]
    book.save("one.xlsx")
    report("lvq", "both.xlsx", "--sheet", "Q2", "--save", "model.json")
    assert (len(predict("both.xlsx")), len(predict("one.xlsx"))) == (5, 3)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("predict model.json less.csv", "less.csv: the model needs a column 'spend'"),
        ("predict model.json typo.csv", "typo.csv, line 3"),
        ("predict model.json shop.csv -o model.json", "is also an input"),
        ("report model.json shop.csv -o shop.csv", "is also an input"),
        ("predict model.json shop.csv -o rows.ods", ".xlsx or .parquet"),
        ("predict absent.json shop.csv", "absent.json"),
        ("predict - -", "cannot both"),
        ("lvq shop.csv --save shop.csv", "is also an input"),
        ("lvq shop.csv --save a.json --assignments a.json", "another output"),
        ("lvq shop.csv --save a.json --assignments no/a.csv", "folder does not exist"),
        ("lvq shop.csv --save a.json --assignments a.html", ".xlsx or .parquet"),
        ("lvq shop.csv --assignments -", "standard output"),
        ("lvq shop.csv --with-columns", "--assignments"),
    ],
)
def test_refusals_write_nothing(arguments, expected, shop, refusal, tmp_path):
    write("less.csv", "age,region\n22,north\n")
    write("typo.csv", "age,spend,region\n22,11,north\n2x,11,north\n")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert expected in refusal(*arguments.split())
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_predict_works_in_a_pipe_without_scikit_learn(shop, complearn):
    command = [sys.executable, "-X", "importtime", "-m", "competitive_cli"]
    done = subprocess.run(
        [*command, "predict", "model.json", "-"], input=SHOP, capture_output=True, text=True
    )
    assert done.stdout == complearn("predict", "model.json", "shop.csv").out
    assert "numpy" in done.stderr and "sklearn" not in done.stderr
