"""Numbers, codes, dates and words, as people really write them."""

import pytest
from helpers.reading import kinds_of, load, saved


def column(tmp_path, cells, **given):
    found = load(saved(tmp_path, "v\tw\n" + "".join(f"{cell}\t1\n" for cell in cells)), **given)
    return kinds_of(found)[0], found.cells(0)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,234,567", "1,234"], [1234567, 1234]),
        (["1.234.567", "1.234"], [1234567, 1234]),
        (["0,125", "1,234"], [0.125, 1.234]),
        (["1.234", "2.500"], [1.234, 2.5]),
        (["1 234,5", "1\u202f000"], [1234.5, 1000]),
        (["1'234.5", "12,34,567"], [1234.5, 1234567]),
        (["-$5", "$-1.5", "R$ 2", "3 €", "USD 4"], [-5, -1.5, 2, 3, 4]),
        (["7%", "1.1 %", "-0.5%"], [0.07, 0.011, -0.005]),
        (["1e3", "1,5E-2"], [1000, 0.015]),
        (["1", "nan", "NULL", "n/a", "None"], [1, None, None, None, None]),
        (["05", "12.5"], [5, 12.5]),
    ],
)
def test_numbers(tmp_path, cells, numbers):
    assert column(tmp_path, cells) == ("numeric", numbers)


@pytest.mark.parametrize(
    "cells",
    [
        ["9007199254740993", "9007199254740992"],
        ["2", "3", "4", "5more"],
        ["None", "Low", "High"],
        ["1.2.10", "1.3.11"],
        ["10.0.0.1", "10.0.0.2"],
        ["May", "June"],
        ["+", "-", "0"],
    ],
)
def test_labels_keep_their_spelling(tmp_path, cells):
    assert column(tmp_path, cells) == ("nominal", cells)


def test_gaps_among_codes_are_missing(tmp_path):
    assert column(tmp_path, ["02134", "NA", "90210"])[1] == ["02134", None, "90210"]


def test_an_accent_has_one_spelling(tmp_path):
    assert column(tmp_path, ["é", "e\u0301", "x"])[1] == ["é", "é", "x"]


@pytest.mark.parametrize(
    "cells",
    [
        ["04/03/2021", "31/12/1999"],
        ["3/4/21", "12/31/99"],
        ["04.03.2021", "31.12.1999"],
        ["2021/03/04", "1999/12/31"],
        ["4 Mar 2021", "31-Dec-99"],
        ["March 4, 2021", "Dec 31, 1999 12:00 AM"],
        ["2021-03-04T01:00:00+01:00", "1999-12-31T00:00:00Z"],
    ],
)
def test_dates(tmp_path, cells):
    expected = ["2021-03-04T00:00:00", "1999-12-31T00:00:00", None]
    assert column(tmp_path, [*cells, "NA"]) == ("date", expected)


@pytest.mark.parametrize("cells", [["01/02/2021", "03/04/2021"], ["10:30", "11:45"]])
def test_dates_that_cannot_be_read_stay_text(tmp_path, cells):
    assert column(tmp_path, cells) == ("text", cells)


def test_sentences_are_text_unless_they_are_answers(tmp_path):
    assert column(tmp_path, [f"we saw {count} birds today" for count in range(9)])[0] == "text"
    assert (
        column(tmp_path, ["neither agree nor disagree", "do not agree at all"] * 5)[0] == "nominal"
    )
