"""Workbooks, Parquet and data frames, against the CSV of the same data."""

import datetime
import decimal
import subprocess
import sys

import pandas as pd
import pyarrow as pa
import pytest
from helpers.reading import contents, kinds_of, load, saved
from pyarrow import parquet

from competitive_cli.reading.frames import as_dataset


@pytest.fixture
def frame():
    return pd.DataFrame(
        {
            "size": [1.5, None, -0.1, 1.234],
            "count": pd.array([1, 2, None, 4], "Int64"),
            "hue": ["red", None, " blue", "red"],
            "plan": pd.Categorical(["b", "a", None, "b"]),
            "paid": [True, False, True, True],
            "day": pd.to_datetime(
                ["2021-03-04 05:06", None, "1999-12-31 00:00", "2000-01-01 12:00"]
            ),
            "code": ["007", "010", "123", None],
            "tweet": [2**60 + 1, 2**60 + 2, 5, 6],
            "note": [f"we saw {count} birds today" for count in range(4)],
            "nothing": [None] * 4,
        }
    )


def test_frames_and_parquet_are_what_the_csv_is(tmp_path, frame):
    expected = contents(load(saved(tmp_path, frame.to_csv(index=False))))
    frame.to_parquet(path := tmp_path / "data.parquet")
    assert contents(load(path)) == contents(load(path, chunk_bytes=1)) == expected
    for table in (frame, frame.astype(object), frame.convert_dtypes(), pa.table(frame)):
        assert contents(as_dataset(table)) == expected
    assert as_dataset(pa.table(frame).slice(1)).rows() == expected[2][1:]


def test_a_workbook_is_what_its_csv_is(tmp_path, frame):
    frame = frame.drop(columns="tweet")
    csv = frame.assign(paid=frame.paid.map(str).str.upper()).to_csv(index=False)
    frame.to_excel(path := tmp_path / "data.xlsx", index=False, startrow=2, startcol=1)
    assert contents(load(path)) == contents(load(saved(tmp_path, csv)))


def test_parquet_s_other_types(tmp_path):
    columns = {
        "money": pa.array([decimal.Decimal("0.30"), None]),
        "day": pa.array([datetime.date(2021, 3, 4), None]),
        "list": pa.array([[1], [2]]),
        "wait": pa.array([datetime.timedelta(minutes=1), None]),
        "small": pa.array([255, None], pa.uint8()),
        "late": pa.array([1, 2**62 + 1]),
    }
    parquet.write_table(pa.table(columns), path := tmp_path / "data.parquet")
    assert load(path, chunk_bytes=1, nominal="small").rows() == [
        [0.3, "2021-03-04T00:00:00", None, 60, "255", "1"],
        [None, None, None, None, None, str(2**62 + 1)],
    ]


def test_reading_parquet_does_not_import_pandas(tmp_path, frame):
    frame.to_parquet(path := tmp_path / "data.parquet")
    code = "import sys; from competitive_cli.reading.files import *\n"
    code += "read(sys.argv[1:], ColumnOptions()); print('pandas' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code, path]).strip() == b"False"


def test_arff_takes_the_kinds_that_are_asked_for(tmp_path):
    header = "@relation r\n@attribute u real\n@attribute v {5,0}\n@attribute id real\n@data\n"
    path = saved(tmp_path, header + "{0 2.0,2 9007199254740993}\n{1 0,2 1}\n")
    found = load(path, nominal="u", kinds={"v": "numeric"})
    assert kinds_of(found) == ["nominal", "numeric", "text"]
    assert found.rows() == [["2", 5, "9007199254740993"], ["0", 0, "1"]]
    assert load(path, missing="0").rows() == [[2, "5", "9007199254740993"], [None, None, "1"]]
