"""Workbooks: which sheet is read, and their refusals."""

import openpyxl
from helpers.reading import load, refused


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
