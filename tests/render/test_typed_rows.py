"""Rows as a sheet and as Parquet."""

import io
import tracemalloc
import zipfile
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pyarrow.parquet as pq
import pytest
from scipy import sparse

from competitive_cli import InputError, read
from competitive_cli.data.dataset import Attribute, Dataset, with_used_labels
from competitive_cli.reading.formats.sheets import read_sheet
from competitive_cli.render import parquet
from competitive_cli.render.rows import write_rows
from competitive_cli.support import limits

FORMATS = pytest.mark.parametrize("format", ["xlsx", "parquet"])
NAN = np.nan
TABLE = Dataset(
    (
        Attribute("id", "text", ["007", "010", "1e5"]),
        Attribute("count", "numeric"),
        Attribute("Count", "numeric"),
        Attribute("distance", "numeric"),
        Attribute("plan", "nominal", ["unused", "基本", "gold"]),
        Attribute("day", "date"),
        Attribute("moment", "date"),
    ),
    np.array(
        [
            [0, 1, 0.1 + 0.2, 0, 2, 1_600_041_600, 1_600_000_000],
            [1, NAN, -2, 1, NAN, NAN, 86_399],
            [2, 3, NAN, 2, 1, 0, NAN],
        ]
    ),
)
AWKWARD = [
    "=1+1",
    "{=A1}",
    "@SUM(A1)",
    "+1",
    "http://a.example",
    "mailto:a@a.example",
    "12",
    "#N/A",
]
AWKWARD += ["<r><t>x</t></r>", "a\x00b\x1b", "_x0041_", " padded ", "two\nlines", "TRUE", "😀"]


def written(chunks, format):
    write_rows(chunks, format, stream := io.BytesIO())
    return stream.getvalue()


def sheet_of(dataset):
    return openpyxl.load_workbook(io.BytesIO(written([dataset], "xlsx")))["Rows"]


def column_of(cells, kind="numeric", name="x"):
    if kind == "text":
        return Dataset((Attribute(name, kind, cells),), np.arange(len(cells), dtype=float)[:, None])
    return Dataset((Attribute(name, kind),), np.array(cells, float)[:, None])


@FORMATS
def test_rows_read_back_the_same(tmp_path, format):
    (path := tmp_path / f"rows.{format}").write_bytes(written([TABLE], format))
    back = read(path, id="id")
    assert (back.names, back.rows()) == (TABLE.names, TABLE.rows())


def test_parquet_keeps_the_kinds():
    content = written([TABLE], "parquet")
    types = list(map(str, pq.read_schema(io.BytesIO(content)).types))
    assert types[:4] == ["string", "int64", "double", "double"]
    assert types[4].startswith("dictionary") and types[5:] == ["timestamp[us]"] * 2
    frame = pd.read_parquet(io.BytesIO(content))
    assert frame["id"].tolist() == ["007", "010", "1e5"]
    assert frame["day"][0] == datetime(2020, 9, 14)
    assert frame.isna().to_numpy().tolist() == np.isnan(TABLE.values).tolist()


def test_a_sheet_keeps_the_kinds_and_is_ready_to_use():
    sheet = sheet_of(TABLE)
    moments = [datetime(2020, 9, 14), datetime(2020, 9, 13, 12, 26, 40)]
    assert [cell.value for cell in sheet[2]] == ["007", 1, 0.1 + 0.2, 0, "gold", *moments]
    assert [sheet[place].number_format for place in ("B2", "F2")] == ["0", "yyyy-mm-dd"]
    assert (sheet["B3"].value, sheet.freeze_panes, sheet.auto_filter.ref) == (None, "B2", "A1:G4")
    assert sheet.column_dimensions["G"].width > len("2020-09-13 12:26:40")
    frame = pd.read_excel(
        io.BytesIO(written([TABLE], "xlsx")), engine="openpyxl", dtype={"id": str}
    )
    assert frame.isna().to_numpy().tolist() == np.isnan(TABLE.values).tolist()


def test_what_excel_would_spoil_is_written_as_text():
    assert sheet_of(column_of([4111111111111111]))["A2"].value == "4111111111111111"
    assert sheet_of(column_of([-86400 * 36524], "date"))["A2"].value == "1870-01-01"


def test_text_stays_text():
    dataset = column_of(AWKWARD, "text", "=name")
    content = written([dataset], "xlsx")
    _, rows = read_sheet(content, None, None)
    assert [text for _, (text,) in rows] == ["=name", *AWKWARD]
    xml = zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")
    assert b"<f" not in xml and b"hyperlink" not in xml
    assert pq.read_table(io.BytesIO(written([dataset], "parquet")))[0].to_pylist() == AWKWARD


@FORMATS
def test_half_a_character_is_replaced(format):
    file = io.BytesIO(written([column_of(["a\udc80"], "text", "b\udc80")], format))
    frame = pd.read_excel(file, engine="openpyxl") if format == "xlsx" else pd.read_parquet(file)
    assert frame.to_dict("list") == {"b?": ["a?"]}


def test_a_text_too_long_for_a_cell_is_cut_with_a_warning():
    with pytest.warns(UserWarning, match="1 text cut to the 32,767"):
        assert len(sheet_of(column_of(["a" * 40_000], "text"))["A2"].value) == 32_767


@FORMATS
def test_the_bytes_do_not_depend_on_the_chunks(monkeypatch, format):
    monkeypatch.setattr(parquet, "_GROUP_ROWS", 7)
    table = TABLE[np.random.default_rng(0).integers(3, size=40)]
    for step in 1, 7, 16:
        chunks = [with_used_labels(table[at : at + step], [0, 4]) for at in range(0, 40, step)]
        chunks[0] = Dataset(chunks[0].attributes, sparse.csr_array(chunks[0].values))
        assert written([table[:0], *chunks], format) == written([table], format)


def test_a_table_with_no_rows_keeps_its_names():
    assert [cell.value for cell in sheet_of(TABLE[:0])[1]] == TABLE.names
    assert pq.read_table(io.BytesIO(written([TABLE[:0]], "parquet"))).column_names == TABLE.names


def sparse_table(rows, columns):
    attributes = tuple(Attribute(f"w{at}", "numeric") for at in range(columns))
    return Dataset(attributes, sparse.eye_array(rows, columns, format="csr"))


def test_a_sparse_table_is_never_dense_as_a_whole(monkeypatch):
    monkeypatch.setattr(parquet, "_GROUP_BYTES", 2**23)
    table = sparse_table(100_000, 200)
    tracemalloc.start()
    content = written([table], "parquet")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 100_000 * 200 / 3 and len(content) < 10**6


@FORMATS
def test_a_sparse_table_that_would_swell_is_refused(format):
    with pytest.raises(InputError, match=r"sparse.*\.arff"):
        written([sparse_table(30_000, 16_000)], format)


def test_rows_beyond_a_sheet_are_refused_as_soon_as_they_come(monkeypatch):
    monkeypatch.setattr(limits, "MAX_SHEET_ROWS", 7)
    written([TABLE] * 2, "xlsx")
    chunks = iter([TABLE] * 4)
    with pytest.raises(InputError, match=r"holds 6 rows.*\.parquet or \.csv"):
        written(chunks, "xlsx")
    assert len(list(chunks)) == 1
