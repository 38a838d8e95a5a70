"""A report's tables as text and as Markdown."""

import re
import subprocess
import sys

import pytest
from wcwidth import wcswidth

from competitive_cli.render import markdown, text
from competitive_cli.render.sections import ReportTable, Section

WIDE_LETTERS = ["東京", "🙂", "e\u0301te\u0301", "👨\u200d👩\u200d👧", "❤\ufe0f", "plain"]
LIKE_NUMBERS = ["007", "1.50", "1e5", "1,000", "+3", "nan", "True", "0x10"]


def text_lines(table):
    return text.as_text([Section("Title", [table])]).splitlines()[2:]


def markdown_lines(table):
    return markdown.as_markdown([Section("Title", [table])]).splitlines()[2:]


def test_text_has_wekas_look():
    head = [["Cluster", "0", "1"], ["(rows)", "(29)", "(5)"]]
    rows = [["a heading that is wider than the table"], ["  value", "6.9605", "7"]]
    assert text_lines(ReportTable(head, rows)) == [
        "Cluster       0    1",
        "(rows)     (29)  (5)",
        "--------------------",
        "a heading that is wider than the table",
        "  value  6.9605    7",
    ]


def test_markdown_has_a_head_alignments_and_bold_headings():
    table = ReportTable([["a", "b", "c"]], [["x"], ["  y", "1", "z"]], text_columns=[2])
    assert markdown_lines(table) == [
        "| a     |   b | c   |",
        "|:------|----:|:----|",
        "| **x** |     |     |",
        "| y     |   1 | z   |",
    ]


@pytest.mark.parametrize("lines_of", [text_lines, markdown_lines])
def test_wide_letters_are_aligned(lines_of):
    table = ReportTable([["名前", "値"]], [[word, word] for word in WIDE_LETTERS])
    assert len(set(map(wcswidth, lines_of(table)))) == 1


@pytest.mark.parametrize("lines_of", [text_lines, markdown_lines])
@pytest.mark.parametrize("cell", LIKE_NUMBERS)
def test_cells_are_never_read_as_numbers(lines_of, cell):
    line = lines_of(ReportTable([["a", "b"]], [[cell, cell]]))[-1]
    assert line.replace("|", " ").split() == [cell, cell]


@pytest.mark.parametrize("lines_of", [text_lines, markdown_lines])
def test_control_characters_are_shown_and_not_obeyed(lines_of):
    # To tabulate, a cell of \x01 alone asks for a rule.
    cells = ["\x1b[31mred\x1b[0m", "two\nlines", "\x01", "a\tb", "a\u2028b"]
    lines = lines_of(ReportTable([["a", "b"]], [[cell, cell] for cell in cells]))
    assert len(lines) == 2 + len(cells)
    assert all(map(str.isprintable, lines))
    assert len(set(map(len, lines))) == 1


def test_a_wide_table_is_cut_into_panels_that_fit():
    cells = [f"東京{at}" for at in range(40)]
    lines = text_lines(ReportTable([["head", *cells]], [["heading"], ["row", *cells]]))
    assert max(map(wcswidth, lines)) <= text.WIDTH
    assert lines.count("heading") == 4
    assert [cell for line in lines if line.startswith("row") for cell in line.split()[1:]] == cells


@pytest.mark.parametrize("text_columns", [(), (2, 30)])
def test_a_large_table_is_written_as_tabulate_would(text_columns, monkeypatch):
    words = [*WIDE_LETTERS, *LIKE_NUMBERS, "", "%s", "two\nlines"]
    rows = [[f"  {word}", *(word * (at % 3) for at in range(30))] for word in words]
    table = ReportTable(rows[-2:], [["heading"], *rows], text_columns)
    by_tabulate = text_lines(table), markdown_lines(table)
    for module in text, markdown:
        monkeypatch.setattr(module, "MOST_CELLS_TABULATED", 0)
    assert text_lines(table) == by_tabulate[0]
    unpadded, padded = (
        [re.sub("-+", "-", line.replace(" ", "")) for line in lines]
        for lines in (markdown_lines(table), by_tabulate[1])
    )
    assert unpadded == padded


def test_a_last_column_of_text_wraps_under_itself():
    lines = text_lines(ReportTable([], [["name", "1", "word " * 30]], text_columns=[2]))
    assert [line.index("word") for line in lines] == [9, 9]


def test_a_table_may_have_no_rows_or_one_column():
    assert text_lines(ReportTable([["a", "b"]], [])) == ["a  b"]
    assert text_lines(ReportTable([["a"]], [["bc"]])) == ["a", "--", "bc"]
    assert len(markdown_lines(ReportTable([["a", "b"]], []))) == 2


@pytest.mark.parametrize("format", ["json", "csv"])
def test_formats_without_tables_do_not_load_tabulate(format, datasets):
    command = [sys.executable, "-X", "importtime", "-m", "competitive_cli", "lvq"]
    done = subprocess.run(
        [*command, datasets / "iris.arff", "--format", format], capture_output=True, check=True
    )
    assert b"numpy" in done.stderr
    assert b"tabulate" not in done.stderr and b"wcwidth" not in done.stderr


def test_a_sentence_of_wide_letters_wraps_by_its_width():
    sentence = " ".join(["東京都の顧客"] * 14)
    lines = text.as_text([Section("T", [sentence])]).splitlines()[2:]
    assert max(map(wcswidth, lines)) <= 100 and " ".join(map(str.strip, lines)) == sentence
