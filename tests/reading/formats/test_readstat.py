"""The files of SPSS, Stata and SAS."""

import datetime
import gzip
import sys
from functools import partial

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from helpers.reading import contents, load, refused, saved

from competitive_cli.reading.formats import readstat, readstat_process
from competitive_cli.reading.typed_columns import Column

WRITERS = {
    "sav": pyreadstat.write_sav,
    "zsav": partial(pyreadstat.write_sav, compress=True),
    "por": pyreadstat.write_por,
    "dta": pyreadstat.write_dta,
    "old dta": partial(pyreadstat.write_dta, version=10),
    "xpt": pyreadstat.write_xport,
    "old xpt": partial(pyreadstat.write_xport, file_format_version=5),
}
COLUMNS = {"SIZE": [1.5, None, 3], "WORD": ["a", "", "a"], "DAY": [datetime.date(2021, 3, 4)] * 3}
SCALE = {1: "never", 5: "always", 99: "refused"}


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch):
    """Starting another takes most of a test's time."""
    monkeypatch.setattr(readstat, "read_apart", readstat_process.read)


def written(tmp_path, columns, format="sav", **given):
    WRITERS[format](pd.DataFrame(columns), path := tmp_path / "data", **given)
    return path


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("format", WRITERS)
def test_numbers_words_and_dates(tmp_path, format, pack):
    path = saved(tmp_path, pack(written(tmp_path, COLUMNS, format).read_bytes()))
    day = "2021-03-04T00:00:00"
    assert contents(load(path, chunk_bytes=50))[:3] == (
        list(COLUMNS),
        ["numeric", "nominal", "date"],
        [[1.5, "a", day], [None, None, day], [3, "a", day]],
    )


@pytest.mark.parametrize("format", ["sav", "dta"])
@pytest.mark.parametrize(
    ("codes", "labels", "given", "expected"),
    [
        ([2, 1, 2], {1: "no", 2: "yes"}, {}, ["yes", "no", "yes"]),
        ([1, 2, 3, 4, 7], dict(enumerate("-abcd")), {}, [*"abcd7"]),
        ([1, 2, 5, 99], SCALE, {}, [1, 2, 5, 99]),
        ([1, 2, 5], SCALE | {2: "2"}, {}, [1, 2, 5]),
        ([1, 2, 99], SCALE, {"missing": ["refused"]}, [1, 2, None]),
        ([1, 5, 99], SCALE, {"missing": ["99"]}, ["never", "always", None]),
        ([1, 2], SCALE, {"nominal": ["q"]}, ["never", "2"]),
        ([1, 2], SCALE, {"kinds": {"q": "nominal"}}, ["never", "2"]),
        ([1, 5], SCALE, {"kinds": {"q": "numeric"}}, [1, 5]),
    ],
)
def test_value_labels(tmp_path, format, codes, labels, given, expected):
    path = written(tmp_path, {"q": codes}, format, variable_value_labels={"q": labels})
    assert load(path, **given).cells(0) == expected


def test_strings_have_value_labels_too(tmp_path):
    path = written(tmp_path, {"q": ["m", "f", ""]}, variable_value_labels={"q": {"f": "female"}})
    assert load(path).cells(0) == ["m", "female", None]


def test_user_missing_values_are_missing(tmp_path):
    path = written(tmp_path, {"q": [1, 98, 99]}, missing_ranges={"q": [{"lo": 98, "hi": 99}]})
    assert load(path).cells(0) == [1, None, None]
    path = written(tmp_path, {"q": [1, "a"]}, "dta", missing_user_values={"q": ["a"]})
    assert load(path).cells(0) == [1, None]


@pytest.mark.parametrize(
    ("program", "display", "number", "expected"),
    [
        ("Stata", "%tdDD/NN/CCYY", 3654, 86400),
        ("Stata", "%tc", 3653 * 86400e3 + 500, 0.5),
        ("Stata", "%tq", 41, 90 * 86400),
        ("SAS", "YYMMDDN8", 3654, 86400),
        ("SAS", "DATETIME22.3", 3653 * 86400 + 1, 1),
        ("SAS", "DATEGROUP", 3, None),
        ("SPSS", "TIME8", 90000, None),
    ],
)
def test_display_formats(program, display, number, expected):
    found = readstat.as_dates(Column("numeric", np.array([number, np.nan])), program, display)
    wanted = ("numeric", number) if expected is None else ("date", expected)
    assert (found.kind, found.cells[0], np.isnan(found.cells[1])) == (*wanted, True)


@pytest.mark.parametrize("format", ["sav", "zsav", "dta", "old dta", "xpt"])
def test_a_file_that_is_cut_short(tmp_path, format):
    data = written(tmp_path, {"u": np.arange(999) / 7}, format).read_bytes()
    assert "cut short" in refused(saved(tmp_path, data[:-1001])).message


def test_a_damaged_sas_data_set(tmp_path):
    path = saved(tmp_path, bytes(12) + b"\xc2\xea\x81\x60" + bytes(999))
    assert "SAS file is damaged" in refused(path).message


def test_another_process_answers_refuses_or_crashes(tmp_path, monkeypatch):
    path = written(tmp_path, COLUMNS)
    expected = contents(load(path))
    monkeypatch.undo()
    assert contents(load(path)) == expected
    assert "cut short" in refused(saved(tmp_path, path.read_bytes()[:200])).message
    monkeypatch.setattr(readstat_process, "_START", "import os; os._exit(139)")
    assert "crashed" in refused(path).message


def test_the_refusal_says_what_to_install(tmp_path, monkeypatch):
    path = written(tmp_path, COLUMNS)
    monkeypatch.undo()
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    assert "pip install 'complearn[stats]'" in refused(path).message
