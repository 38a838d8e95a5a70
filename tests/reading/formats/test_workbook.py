"""Workbooks: which sheet is read, merged cells, each format, and their refusals."""

from datetime import datetime

import openpyxl
import pytest
import python_calamine
from helpers.reading import INPUT, kinds_of, load, refused
from helpers.workbooks import ods_cell, ods_row, write_ods, write_xlsb
from openpyxl.styles import Font
from openpyxl.worksheet.cell_range import CellRange

TREES = [
    [],
    [None, "Trees by the river"],
    [None, "kind", "length", "girth", "planted", "alive"],
    [None, "oak", 1.5, 2, datetime(2021, 3, 4), True],
    [None, None, 2.5, None, datetime(2021, 3, 5, 12), False],
    [None, None, 3.5, 4, datetime(1999, 12, 31), True],
    [None, "élm", 7, None, datetime(2020, 2, 29), False],
    [None, None, -1, 0.25, datetime(2020, 3, 1), True],
    [],
    [None, "Source: the survey of the river"],
]
MERGED = ["B2:F2", "B4:B6", "B7:B8", "C7:D7", "B10:F10"]
SHEETS = {"About": [["Read me"]], "Trees": TREES, "More": [["w"], [7]]}


def workbook(tmp_path, merged=(), **sheets):
    """The `merged` ranges are on the sheet with the most rows."""
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    sheet = book[max(sheets, key=lambda name: len(sheets[name]))]
    # Unlike `merge_cells`, this makes no object for each cell.
    sheet.merged_cells.ranges.update(map(CellRange, merged))
    sheet["XFD1048576"].font = Font(bold=True)
    sheet.row_dimensions[900_000].font = sheet.column_dimensions["ZZ"].font = Font(bold=True)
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


def trees(tmp_path, extension):
    """Every one has formatting far from the table."""
    if extension == "xlsx":
        return workbook(tmp_path, MERGED, **SHEETS)
    if extension != "xlsb":
        # LibreOffice saved these from the same cells.
        return INPUT / "workbooks" / f"trees.{extension}"
    bounds = (CellRange(each).bounds for each in MERGED)
    merged = [(top - 1, bottom - 1, left - 1, right - 1) for left, top, right, bottom in bounds]
    sheets = {name: (rows, merged * (rows is TREES)) for name, rows in SHEETS.items()}
    return write_xlsb(tmp_path / "trees.xlsb", **sheets)


every_format = pytest.mark.parametrize("extension", ["xlsx", "xls", "xlsb", "ods"])


@every_format
def test_values_dates_booleans_and_sheets(tmp_path, extension):
    found = load(path := trees(tmp_path, extension))
    assert found.names == TREES[2][1:]
    assert kinds_of(found) == ["nominal", "numeric", "numeric", "date", "nominal"]
    assert found.cells(1) == [1.5, 2.5, 3.5, 7, -1]
    assert found.cells(3) == [row[4].isoformat() for row in TREES[3:8]]
    assert found.cells(4) == ["TRUE", "FALSE", "TRUE", "FALSE", "TRUE"]
    assert load(path, sheet="More").rows() == [[7]]


@every_format
def test_a_merged_range_has_its_value_in_every_cell_unless_it_is_a_title(tmp_path, extension):
    if extension == "xlsb" and not hasattr(python_calamine, "MergedCellsNotLoaded"):
        pytest.skip("this python-calamine gives no merged ranges for .xlsb")
    found = load(trees(tmp_path, extension))
    assert found.cells(0) == ["oak", "oak", "oak", "élm", "élm"]
    assert found.cells(2) == [2, None, 4, 7, 0.25]
    assert found.sources[0].found["skipped_lines"] == [2, 10]


def test_a_vast_range_adds_no_row_or_column(tmp_path):
    rows = [["u", "v"], [1, "a"], [2], [3]]
    path = workbook(tmp_path, ["B2:XFD1048575", "A9:A99"], A=rows)
    assert load(path).rows() == [[1, "a"], [2, "a"], [3, "a"]]


def test_ranges_that_overlap_again_and_again_are_refused(tmp_path):
    path = workbook(tmp_path, [f"A2:B{end}" for end in range(9, 19)], A=[["u", "v"], *[[1, 2]] * 9])
    assert "overlap" in refused(path).message


def test_repeats_in_an_open_document(tmp_path):
    covered, rest = ods_cell(tag="covered-table-cell"), ods_cell(columns_repeated=16000)
    rows = [
        ods_row(rest, repeated=3),
        ods_row(ods_cell(columns_repeated=2), "u", "v", "w", rest),
        ods_row(
            ods_cell(columns_repeated=2), ods_cell(5, columns_spanned=2), covered, "a", repeated=2
        ),
        ods_row(ods_cell(columns_repeated=2), 1, 2, ods_cell("b", rows_spanned=10**6), rest),
        ods_row(ods_cell(columns_repeated=2), 3, 4, covered, rest),
        ods_row(rest, repeated=10**6),
        ods_row(rest),
    ]
    notes = ods_row(ods_cell("Read me", rows_spanned=9, columns_spanned=9))
    found = load(write_ods(tmp_path / "book.ods", About=notes, Data="".join(rows)))
    assert found.rows() == [[5, 5, "a"], [5, 5, "a"], [1, 2, "b"], [3, 4, "b"]]
