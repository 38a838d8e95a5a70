"""Numbers with limits, flags and units, durations and multiple choices, in files and frames."""

import datetime
import random

import openpyxl
import pandas as pd
import pytest
from helpers.reading import contents, kinds_of, load, refused, saved

from competitive_cli import LVQ, read
from competitive_cli.support.errors import ReadingWarning


def table(cells, name="v"):
    return f"{name}\tw\n" + "".join(f"{cell}\t{at}\n" for at, cell in enumerate(cells))


NUMBERS = [
    (["..", "..", "..", "4.5", ":", ".", "-", "–", "—", "---"], [None] * 3 + [4.5] + [None] * 6),
    (["<0.01", "< 2", ">500", "≥7", "<=1", "<-4", "3"], [0.005, 1, 500, 7, 0.5, -4, 3]),
    (["89.4 p", "55.2 bep", ": c", "60.1", "7*", "8 (e)"], [89.4, 55.2, None, 60.1, 7, 8]),
    (["89.4 p", "55.2 e"], [89.4, 55.2]),
    (["1 234.5 p", ": m", "7"], [1234.5, None, 7]),
    (["1h 30m", "5m3s", "−0:00:05"], [5400, 303, -5]),
    (["36:59:30", "0:01:00.13", "-0:00:05", "8:00:00"], [133170, 60.13, -5, 28800]),
    (["00:02:14", "00:04:12", "<00:00:01"], [134, 252, 0.5]),
    (["59:30", "1:02:10", "4:05.5"], [3570, 3730, 245.5]),
    (["0 days 08:00:00", "1 day, 0:00:01", "-1 days +23:00:00"], [28800, 86401, -3600]),
]
UNITS = [
    (["12 kg", "7.5kg", "<1 kg", "NA"], [12, 7.5, 0.5, None]),
    (["12 kg", "14"], [12, 14]),
    (["1 year", "2 years"], [1, 2]),
    (["20 °C", "-3 °C"], [20, -3]),
    (["12 m", "3 m"], [12, 3]),
    (["12 500 km", "800 km"], [12500, 800]),
    (["2 mg/kg/day", "3 mg/kg/day"], [2, 3]),
]


@pytest.mark.parametrize(("cells", "numbers"), UNITS)
def test_numbers_with_one_unit(tmp_path, cells, numbers):
    assert load(saved(tmp_path, table(cells))).cells(0) == numbers


def test_two_parts_are_hours_and_minutes_where_the_name_says_so(tmp_path):
    path = saved(tmp_path, "hours_worked,lap\n37:30,37:30\n7:15,7:15\n")
    assert load(path).rows() == [[135000, 2250], [26100, 435]]
    model = LVQ(n_clusters=1, method="batch", scale="none").fit(pd.read_csv(path))
    assert model.cluster_centers_[0] == pytest.approx([80550, 1342.5])


@pytest.mark.parametrize(("cells", "numbers"), NUMBERS)
def test_numbers_in_a_file_and_in_a_frame(tmp_path, cells, numbers):
    assert load(saved(tmp_path, table(cells))).cells(0) == pytest.approx(numbers)
    frame = pd.DataFrame({"v": cells, "w": range(len(cells))})
    same = frame.assign(v=pd.Series(numbers, dtype=float))
    assert (
        LVQ(n_clusters=2).fit(frame).cluster_centers_
        == LVQ(n_clusters=2).fit(same).cluster_centers_
    ).all()


@pytest.mark.parametrize(
    "cells",
    [
        ["<=50K", ">50K"],
        ["<=50", ">50"],
        ["<30", "30-40", ">40"],
        ["12 kg", "300 g"],
        ["1.2 M", "500", "3.4 M"],
        ["1 a", "2 b", "3 c"],
        ["4G", "5G"],
        ["1st", "2nd"],
        ["5 May", "6 May"],
        ["1 year", "2 years", "10+ years"],
        ["-", "red", "blue"],
        ["1.5 eur", "2.5 usd", "3.5 gbp"],
        ["12.5 N", "13.5 S"],
        ["32 L", "34 S", "36"],
        ["5", "5 lakh", "7 lakh"],
        ["5 mg", "10 mg"] * 3,
        ["-05:00", "+01:00"],
    ],
)
def test_labels_that_only_look_like_numbers(tmp_path, cells):
    assert load(saved(tmp_path, table(cells))).cells(0) == cells


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("time", ["09:15:00", "14:30:10", "02:00:00"], "text"),
        ("start", ["01:15:00", "02:30:10"], "text"),
        ("time", ["01:15:00", "02:30:10"], "numeric"),
        ("duration", ["09:15:00", "14:30:10"], "numeric"),
        ("length", ["3:45", "4:10"], "numeric"),
        ("hour", ["23:00", "24:00"], "text"),
    ],
)
def test_a_time_of_day_is_no_duration(tmp_path, name, cells, kind):
    assert kinds_of(load(saved(tmp_path, table(cells, name))))[0] == kind


def test_the_decimal_mark_holds_inside_a_notation(tmp_path):
    found = load(saved(tmp_path, "u;v\n12,5 kg;<0,5\n1.250,5 kg;2\n"))
    assert found.rows() == [[12.5, 0.25], [1250.5, 2]]


@pytest.mark.parametrize("odd", ["7l", "12k", "3 M"])
def test_a_slip_among_plain_numbers_is_still_refused(tmp_path, odd):
    error = refused(saved(tmp_path, table([*range(30), odd])))
    assert error.line == 32 and odd in error.message


def test_a_word_among_limits_is_named_and_the_limits_are_not(tmp_path):
    path = saved(tmp_path, table(["<0.1", *["1.5"] * 20, "ND"]))
    assert "'ND'" in refused(path).message
    assert load(path, missing=["ND"]).cells(0) == [0.05, *[1.5] * 20, None]


def test_a_model_takes_a_lone_limit_but_not_two_units(tmp_path):
    kinds = {"v": "numeric"}
    assert load(saved(tmp_path, table(["<4"])), kinds=kinds).cells(0) == [2]
    assert "12 kg" in refused(saved(tmp_path, table(["12 kg", "300 g"])), kinds=kinds).message


def test_a_model_holds_new_rows_to_its_unit(complearn, refusal, tmp_path):
    model = tmp_path / "model.json"
    complearn("lvq", saved(tmp_path, table([f"{at} kg" for at in range(5, 25)])), "--save", model)
    assert complearn("predict", model, saved(tmp_path, table(["12 kg", "13"]))).code == 0
    for cell in "12000 g", "12 st":
        assert "in kg" in refusal("predict", model, saved(tmp_path, table([cell])))
    complearn("lvq", saved(tmp_path, table(range(5, 25))), "--id", "w", "--save", model)
    for cell in "3 million", "12 months", "7l", "12:30":
        assert cell in refusal("predict", model, saved(tmp_path, table([cell])))


def test_notations_do_not_depend_on_the_chunks(tmp_path):
    rng = random.Random(0)
    for _ in range(60):
        first, late = (
            rng.choice(NUMBERS + UNITS)[0] + rng.choice([[], [], ["x"]]) for _ in range(2)
        )
        path = saved(tmp_path, table(rng.choices(first, k=900) + rng.choices(late, k=200)))
        outcomes = []
        for size in None, 500:
            try:
                outcomes.append(contents(load(path, chunk_bytes=size)))
            except ValueError as error:
                outcomes.append(str(error))
        assert outcomes[0] == outcomes[1], (first, late)


def test_durations_in_a_workbook_and_as_objects(tmp_path):
    spans = [datetime.timedelta(hours=9, seconds=0.25), datetime.timedelta(hours=-1)]
    book = openpyxl.Workbook()
    for row in ["v", "w"], [spans[0], datetime.time(0, 2, 14)], [spans[1], datetime.time(0, 3)]:
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    assert load(tmp_path / "book.xlsx").rows() == [[32400.25, 134], [-3600, 180]]
    frame = pd.DataFrame({"v": pd.Series(spans, dtype=object)})
    assert sorted(LVQ(n_clusters=2).fit(frame).cluster_centers_[:, 0]) == pytest.approx(
        [-3600, 32400.25]
    )


CHOICES = 'age,Q\n33,"1,4"\n40,3\n29,"4,11"\n'


def test_a_multiple_choice_is_no_number_unless_the_file_settles_it(tmp_path):
    for more in "", '5,"4,1"\n', '5,"0,1"\n', '5,"1,99"\n', "5,2\n" * 500:
        assert "--decimal" in refused(saved(tmp_path, CHOICES + more)).message
    assert load(saved(tmp_path, CHOICES), decimal=",").cells(1) == [1.4, 3, 4.11]
    assert load(saved(tmp_path, CHOICES + '5,"2,05"\n')).cells(1) == [1.4, 3, 4.11, 2.05]
    assert load(saved(tmp_path, CHOICES + '"5,05",3\n"0,5",1\n')).cells(1)[0] == 1.4
    for settling in "5.5,2\n", '5,"1,2,6"\n':
        assert load(saved(tmp_path, CHOICES + settling)).cells(1)[:3] == ["1,4", "3", "4,11"]


def test_the_report_says_how_numbers_were_read(complearn, report, tmp_path):
    path = saved(tmp_path, "a,b,c\n<0.2,3 kg,0:01:00\n1.5,4 kg,0:02:00\n>9,5 kg,0:03:00\n")
    other = saved(tmp_path, path.read_text().replace(" kg", ".5 kg"), "other.csv")
    columns = report("lvq", path, other)["data"]["attributes"]
    assert [column["notations"] for column in columns] == [
        {"above": 2, "below": 2},
        {"unit": "kg"},
        {"duration": 6},
    ]
    text = complearn("lvq", path).out
    assert "half the limit: a (1)" in text and "units: b (kg)" in text and "seconds: c (3)" in text


@pytest.mark.parametrize(
    ("cells", "role", "cause"),
    [
        ([f"{at}.5" for at in range(12)] + ["ND"] * 12, "unused", "'ND'"),
        ([f"{at}.5 {'kg' if at % 2 else 'lb'}" for at in range(24)], "unused", "'0.5 lb'"),
        ([*range(1, 23), "X", "Y", "MT"] * 2, "feature", "'X'"),
        ([f"{at:02}" for at in range(20)] * 2, "feature", "'00'"),
    ],
)
def test_many_numbers_never_become_labels_in_silence(
    complearn, report, tmp_path, cells, role, cause
):
    path = saved(tmp_path, table(cells).replace("\n", "\t1\n").replace("w\t1", "w\tz"))
    assert cause in complearn("lvq", path).err
    assert report("lvq", path)["data"]["attributes"][0]["role"] == role
    assert complearn("lvq", path, "--nominal", "v").err == ""
    with pytest.warns(ReadingWarning, match=cause):
        read(path)


def test_a_guessed_encoding_is_said_with_a_word(complearn, tmp_path):
    path = saved(tmp_path, "u,v\n1,Тверь\n2,Омск\n3,Омск\n".encode("cp1251"))
    model = tmp_path / "model.json"
    for command in ["lvq", path, "--save", model], ["predict", model, path], ["inspect", path]:
        code, _, err = complearn(*command)
        assert code == 0 and err.count("\n") == 1
        assert "Windows-1252" in err and "'Òâåðü'" in err and "--encoding" in err
    assert complearn("lvq", path, "--encoding", "cp1252").err == ""


def test_a_column_of_very_many_words_keeps_its_later_cells_as_written(tmp_path):
    cells = [f"{at} High Street" for at in range(100_000)] + ["12 kg", "<5", "1:02:03"]
    assert load(saved(tmp_path, table(cells))).cells(0) == cells
