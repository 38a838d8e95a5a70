"""Workbooks, Parquet, .npy and Python's own tables, against the CSV of the same data."""

import datetime
import decimal
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from helpers.reading import contents, kinds_of, load, refused, saved
from pyarrow import parquet
from scipy import sparse

from competitive_cli.reading.frames import as_dataset
from competitive_cli.support.errors import InputError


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


def workbook(tmp_path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path := tmp_path / "book.xlsx")
    return path


def test_the_sheet_with_the_table_is_found(tmp_path):
    table = [["Sales"], [], ["who", 2020], ["a", 1.234], ["b", "2,5"], ["Total", 3.734]]
    path = workbook(tmp_path, About=[["Read me"], ["By", "us"]], Sales=table, More=[["w"], [7]])
    found = load(path)
    assert (found.names, found.rows()) == (["who", "2020"], [["a", 1.234], ["b", 2.5]])
    assert found.sources[0].found["skipped_lines"] == [1, 6]
    assert load(path, sheet="More").rows() == load(path, sheet="4").rows() == [[7]]
    assert "did you mean 'Sales'" in refused(path, sheet="Sale").message


def test_a_slip_in_a_workbook_names_its_row(tmp_path):
    assert refused(workbook(tmp_path, A=[[], ["u", "v"], *[[1, 2]] * 20, [1, "2o"]])).line == 23


def test_a_sheet_with_a_stray_far_cell_is_refused_before_it_is_laid_out(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(path := tmp_path / "far.xlsx")
    assert "of memory" in refused(path).message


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


@pytest.mark.parametrize("dtype", ["f4", ">f8", "i2", "u8", "?"])
@pytest.mark.parametrize("order", "CF")
def test_npy(tmp_path, dtype, order):
    array = np.arange(12).reshape(4, 3).astype(dtype, order=order)
    np.save(path := tmp_path / "data.npy", array)
    found = load(path, chunk_bytes=50)
    assert found.names == as_dataset(array).names == ["column1", "column2", "column3"]
    assert np.array_equal(found.values, array)
    assert found.values.dtype == (np.float32 if dtype == "f4" else np.float64)


def test_npy_of_one_column_or_of_records(tmp_path):
    np.save(path := tmp_path / "data.npy", np.float32([0.1, 2]))
    assert load(path, nominal="1").rows() == [["0.1"], ["2"]]
    np.save(path, np.array([(1.5, "a")], [("u", "f8"), ("v", "U1")]))
    assert contents(load(path))[:3] == (["u", "v"], ["numeric", "nominal"], [[1.5, "a"]])


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.array([[None]]), "Python objects"),
        (np.zeros((2, 2, 2)), "shape"),
        (np.array([[1, 2], [3, np.inf]]), "row 2, column 'column2'"),
    ],
)
def test_bad_npy(tmp_path, array, cause):
    np.save(path := tmp_path / "data.npy", array)
    assert cause in refused(path).message


def test_arff_takes_the_kinds_that_are_asked_for(tmp_path):
    header = "@relation r\n@attribute u real\n@attribute v {5,0}\n@attribute id real\n@data\n"
    path = saved(tmp_path, header + "{0 2.0,2 9007199254740993}\n{1 0,2 1}\n")
    found = load(path, nominal="u", kinds={"v": "numeric"})
    assert kinds_of(found) == ["nominal", "numeric", "text"]
    assert found.rows() == [["2", 5, "9007199254740993"], ["0", 0, "1"]]
    assert load(path, missing="0").rows() == [[2, "5", "9007199254740993"], [None, None, "1"]]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_an_array_of_floats_is_not_copied(dtype):
    array = np.ones((3, 2), dtype)
    assert as_dataset(array).values is array
    assert as_dataset(pd.DataFrame(array)).values.dtype == dtype


def test_lists_and_sparse_matrices():
    assert contents(as_dataset([[1, "a"], [None, "b"]]))[1:3] == (
        ["numeric", "nominal"],
        [[1, "a"], [None, "b"]],
    )
    repeated = sparse.csr_matrix(([1, 2, 5], [1, 1, 0], [0, 3, 3]), (2, 2))
    assert as_dataset(repeated).rows() == [[5, 3], [0, 0]]
    assert repeated.nnz == 3


@pytest.mark.parametrize(
    ("table", "weights", "cause"),
    [
        ([[1.0], [2.0]], [1, -1], "negative"),
        ([[1.0], [2.0]], [1, np.nan], "finite"),
        ([[1.0], [2.0]], [1], "2 rows"),
        ([[1.0], [np.inf]], None, "infinite"),
        (sparse.csr_array([[0, np.inf]]), None, "column2"),
        ([[1.0], [2.0, 3.0]], None, "differ in length"),
        ([1.0, 2.0], None, "rows by columns"),
    ],
)
def test_bad_tables_and_weights(table, weights, cause):
    with pytest.raises(InputError, match=cause):
        as_dataset(table, weights)
