"""ARFF beyond the sample files. The dates and the oddities are as WEKA 3.9 reads them."""

import pytest
from helpers.reading import load, refused, saved

from competitive_cli.support.arrays import is_sparse

HEADER = "@relation r\n@attribute a numeric\n@attribute c {x,y}\n"


@pytest.mark.parametrize(
    ("pattern", "cell", "moment"),
    [
        ("yyyy-MM-dd", "2021-3-4 and more", "2021-03-04T00:00:00"),
        ("dd-MMM-yy", "04-Mar-21", "2021-03-04T00:00:00"),
        ("MMMM d, yyyy", "March 4, 2021", "2021-03-04T00:00:00"),
        ("yyyyMMddHHmm", "202103040506", "2021-03-04T05:06:00"),
        ("yyyy-MM-dd'T'HH:mm:ssZ", "2021-03-04T05:06:07+0200", "2021-03-04T03:06:07"),
        ("EEE MMM dd HH:mm zzz yyyy", "Thu Mar 04 05:06 PST 2021", "2021-03-04T13:06:00"),
        ("hh:mm:ss.SSS a", "12:30:00.5 AM", "1970-01-01T00:30:00.005000"),
        ("h 'o''clock'", "5 o'clock", "1970-01-01T05:00:00"),
        ("yyyy-ww", "2021-10", "2021-02-28T00:00:00"),
    ],
)
def test_date_patterns(tmp_path, pattern, cell, moment):
    text = f'@relation r\n@attribute d date "{pattern}"\n@data\n"{cell}"\n'
    assert load(saved(tmp_path, text)).rows() == [[moment]]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        (HEADER + "@data 1f,x\n2.d,y", [[1, "x"], [2, "y"]]),
        ("@relation r\n@attribute a real 'cm\n@data\n1\n", [[1]]),
        ("@relation r\n@attribute a real {0.5}\n@attribute c {} {2}\n@data\n1,?\n", [[1, None]]),
        ("@relation r\n@attribute s string\n@data\n'\\101\\q\\%'\n", [["Aq%"]]),
    ],
)
def test_oddities(tmp_path, text, rows):
    assert load(saved(tmp_path, text)).rows() == rows


def test_sparse_rows_stay_sparse_and_an_omitted_string_is_empty(tmp_path):
    found = load(saved(tmp_path, HEADER + "@attribute s string\n@data\n{0 0,2 hi}\n{1 y}\n"))
    assert is_sparse(found.values) and found.values.nnz == 2
    assert found.rows() == [[0, "x", "hi"], [0, "y", ""]]


@pytest.mark.parametrize(
    ("rest", "line", "cause"),
    [
        ("@data\n1,x,{-2}\n", 5, "weight '-2'"),
        ("@data\n1,x,{NaN}\n", 5, "weight 'NaN'"),
        ("@data\n1,x\nInfinity,x\n", 6, "column 'a': 'Infinity' is infinite"),
        ("@data\n1,X\n", 5, "did you mean 'x'"),
        ("@data\n{0 1\n", 5, "sparse row"),
        ("@attribute d date 'yyyy-qq'\n@data\n", 4, "unknown letter 'q'"),
        ("@attribute d date yyyy-MM-dd\n@data\n1,x,2021-02-30\n", 6, "2021-02-30"),
        ("@attribute e {p,q\n@data\n", 4, "closing }"),
    ],
)
def test_refusal_names_the_line_and_cause(tmp_path, rest, line, cause):
    error = refused(saved(tmp_path, HEADER + rest))
    assert error.line == line
    assert cause in error.message
