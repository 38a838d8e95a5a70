"""Labels typed in several ways are one label in CSV files and workbooks, and nowhere else."""

import json

import pandas as pd
import pytest
from helpers.reading import saved
from helpers.tables import labels_of

from competitive_cli import LVQ, read

REGIONS = ["North", "South", "East"]


def customers(messy, rows=60):
    def typed(label, n):
        ways = {7: label.lower(), 8: f"{label.upper()} ", 9: f"{label}."} if messy else {}
        return ways.get(n % 10, label)

    return "spend,region,member,class\n" + "".join(
        f"{n * 7 % 23},{typed(REGIONS[n % 3], n)},{typed(['Yes', 'No'][n % 4 > 1], n + 1)},"
        f"{typed(['Gold', 'Plain'][n % 3 > 0], n + 2)}\n"
        for n in range(rows)
    )


@pytest.fixture
def clean(tmp_path):
    return saved(tmp_path, customers(False), "clean.csv")


@pytest.fixture
def messy(tmp_path):
    return saved(tmp_path, customers(True), "messy.csv")


@pytest.mark.parametrize(
    ("typed", "labels"),
    [
        ("north|North|North|NORTH|north.|South", "North|South"),
        ("New York|new york|New  York|New\xa0York", "New York"),
        ("Köln|KÖLN|Ko\u0308ln", "Köln"),
        ("PayPal|Paypal|PAYPAL|Card", "PayPal|Card"),
        ("South|\uff33outh|East", "South|East"),
        ("Y|y|N|n", "Y|N"),
        ("M|F|m", "M|F"),
        ("No|no|Yes", "No|Yes"),
        ("UK|uk|France|france", "UK|France"),
        ("a|A|b|B", None),
        ("Aa|aa|AA", None),
        ("AABB|AaBb|aabb", None),
        ("mW|MW|kW", None),
        ("mWh|MWh", None),
        ("Co|CO|Ni", None),
        ("AAA|Aaa", None),
        ("Mb|MB|mW|MW|other|Other", "Mb|MB|mW|MW|other"),
    ],
)
def test_spellings_merge_only_where_that_is_clearly_meant(tmp_path, typed, labels):
    rows = "".join(f"{n}.5,{label}\n" for n, label in enumerate(typed.split("|") * 3))
    found = read(saved(tmp_path, "size,kind\n" + rows)).attributes[1].labels
    assert list(found) == (labels or typed).split("|")


def test_ids_and_columns_named_nominal_keep_their_spelling(tmp_path):
    rows = "abc,abc,abc,abc\nABC,ABC,ABC,ABC\n" + "".join(f"{c}xy,abc,abc,abc\n" for c in "defgh")
    data = read(saved(tmp_path, "token,user_id,told,plain\n" + rows), nominal="told")
    assert data.rows()[1] == ["ABC", "ABC", "ABC", "abc"]


@pytest.mark.parametrize("command", [["som", "--epochs", 3], ["classify", "--cv", 2]])
def test_a_messy_file_gives_the_clean_ones_model(complearn, clean, messy, tmp_path, command):
    header, *rows = customers(True).splitlines(keepends=True)
    # Alone, the first part would keep other spellings.
    parts = [
        saved(tmp_path, header + "".join(own), f"{len(own)}.csv") for own in (rows[:9], rows[9:])
    ]
    written = []
    for files in [clean], [messy], parts:
        model, answers = tmp_path / "model.json", tmp_path / "answers.csv"
        options = ["--save", model, "--assignments", answers, "--with-columns"]
        assert complearn(*command, *files, *options).code == 0
        assert complearn("predict", model, messy, "--with-columns")[:2] == (0, answers.read_text())
        written.append(model.read_text())
    assert written[0] == written[1]
    assert json.loads(written[0])["features"][1:] == json.loads(written[2])["features"][1:]


def test_reports_say_what_was_merged(complearn, report, messy, tmp_path):
    model = tmp_path / "model.json"
    trained = report("lvq", messy, "--save", model)
    assert trained["data"]["attributes"][2]["respelt"]["YES"] == "Yes"
    again = report("report", model, messy)
    assert all(again[key] == trained[key] for key in ("data", "clusters", "classes"))
    assert "Spellings merged in member: No (also NO, No., no)" in complearn("lvq", messy).out


def test_new_rows_take_the_models_spelling_not_their_commonest(report, clean, tmp_path):
    header, rows = customers(False).split("\n", 1)
    lower = saved(tmp_path, f"{header}\n{rows.lower()}", "lower.csv")
    tested = [report("classify", clean, "--test", path)["evaluation"] for path in (clean, lower)]
    assert tested[0] == tested[1]
    network = LVQ(n_clusters=3).fit(read(clean))
    assert network.predict(read(lower)).tolist() == network.labels_.tolist()


def test_a_header_in_other_letter_case_fits_the_model(complearn, clean, tmp_path):
    loud = saved(tmp_path, customers(False).upper(), "loud.csv")
    complearn("lvq", clean, "--id", "spend", "--save", model := tmp_path / "model.json")
    assert complearn("predict", model, loud) == complearn("predict", model, clean)


def test_declared_labels_stay_exact(complearn, report, clean, tmp_path):
    frame = pd.DataFrame({"spend": [1, 2, 3, 4], "region": ["North", "north"] * 2})
    frame = frame.assign(member="Yes")
    frame.to_parquet(parquet := tmp_path / "t.parquet")
    header = "@relation t\n@attribute spend real\n@attribute region {North,north}\n"
    rows = frame.to_csv(index=False, header=False)
    arff = saved(tmp_path, f"{header}@attribute member {{Yes}}\n@data\n{rows}", "t.arff")
    complearn("lvq", clean, "--save", model := tmp_path / "model.json")
    for path in arff, parquet:
        assert report("inspect", path)["data"]["attributes"][1]["alike"] == [["North", "north"]]
        assert "2 unseen labels in the column 'region'" in complearn("predict", model, path).err
    assert labels_of(LVQ().fit(frame).model_, "region") == ("North", "north")
