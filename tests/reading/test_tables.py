"""CSV as people really save it."""

import pytest
from helpers.reading import kinds_of, load, refused, saved

NAMES = ["name", "cost", "visits", "area"]
ROWS = [["Ana", 12.5, 3, "north"], ["Bo", 9.25, None, "south"], ["Cy", -4, 7, "north"]]
HEADER = "name,cost,visits,area\n"
BODY = "Ana,12.5,3,north\nBo,9.25,,south\nCy,-4,7,north\n"

SAME_TABLE = {
    "details above": "Exported:,2024-01-05,,\nRows,3,,\n\n" + HEADER + BODY,
    "title with a comma": "Sales, March\n" + HEADER + BODY,
    "long preamble": "".join(f"# remark {at}, and more\n" for at in range(150)) + HEADER + BODY,
    "comment as wide as the table": "# one, two, three, four\n" + HEADER + BODY,
    "comment among the rows": HEADER + BODY.replace("Bo", "# checked\nBo"),
    "blank lines first": "\n \n" + HEADER + BODY,
    "group names": "who,money,,where\n" + HEADER + BODY,
    "units": HEADER + ",EUR,per day,\n" + BODY,
    "total": HEADER + BODY + "Total,17.75,10,\n",
    "total and source": HEADER + BODY + "Sum,17.75,10,\n\nSource: our books,,,\n",
    "notes": HEADER + BODY + "\nNotes\nprovisional\n",
    "two files joined": HEADER + BODY.replace("Bo", HEADER + "Bo"),
    "code fence": "```csv\n" + HEADER + BODY + "```\n",
    "end-of-file mark": HEADER + BODY + "\x1a",
    "doubled returns": (HEADER + BODY).replace("\n", "\r\r\n"),
    "separator after rows only": HEADER + BODY.replace("\n", ",\n"),
    "separator after header only": HEADER.replace("\n", ",\n") + BODY,
    "single quotes": HEADER + BODY.replace("north", "'north'"),
    "spaces before quotes": HEADER + BODY.replace("north", ' "north" '),
    "no-break padding": HEADER + BODY.replace("12.5", "\xa012.5\xa0"),
    "typographic minus": HEADER + BODY.replace("-4", "−4"),
    "brackets": HEADER + BODY.replace("-4", "($4.00)"),
    "minus last": HEADER + BODY.replace("-4", "4-"),
    "full-width digits": HEADER + BODY.replace("12.5", "１２.５"),
    "spreadsheet error": HEADER + BODY.replace(",,", ",#DIV/0!,"),
    "aligned": (HEADER + BODY).replace(",,", ",NA,").replace(",", "   "),
    "UTF-16, big end": ("\ufeff" + HEADER + BODY).encode("utf-16-be"),
    "UTF-32": (HEADER + BODY).encode("utf-32"),
}


@pytest.mark.parametrize("style", SAME_TABLE)
def test_the_same_table_in_another_style(tmp_path, style):
    found = load(saved(tmp_path, SAME_TABLE[style]))
    assert (found.names, found.rows()) == (NAMES, ROWS)


LAYOUTS = {
    "R's row names": ('"u" "v"\n"a" 1.5 2\n"b" 3 4\n', ["unnamed1", "u", "v"], ["a", 1.5, 2]),
    "numpy's header": ("# u v\n1.5 2\n3 4\n", ["u", "v"], [1.5, 2]),
    "numpy's header, commas": ("# u,v\n1.5,2\n3,4\n", ["u", "v"], [1.5, 2]),
    "a hash for a name": ("#,v\n1,a\n2,b\n", ["#", "v"], [1, "a"]),
    "colours": ("tint,v\n#ff0000,1\n#00ff00,2\n", ["tint", "v"], ["#ff0000", 1]),
    "years": ("land,2019,2020\nA,1.5,2\nB,3,4\n", ["land", "2019", "2020"], ["A", 1.5, 2]),
    "days": ("land,1/22/20\nA,1\nB,3\n", ["land", "1/22/20"], ["A", 1]),
    "pandas' numbers": ("0,1,2\n.5,.1,.7\n.2,.9,.3\n", ["0", "1", "2"], [0.5, 0.1, 0.7]),
    "pandas' series": (",u\n0,1.5\n1,2.5\n", ["unnamed1", "u"], [0, 1.5]),
    "repeated names": ("u,u,u_2\n1,2,3\n", ["u", "u_3", "u_2"], [1, 2, 3]),
    "a name on two lines": ('"net\ncost",v\n1,2\n', ["net cost", "v"], [1, 2]),
    "no header, counting": ("1,2,3\n4,5,7\n", ["column1", "column2", "column3"], [1, 2, 3]),
    "no header, a class": ("5.1,a\n4.9,b\n", ["column1", "column2"], [5.1, "a"]),
    "no header, a gap": ("?,a\n4.9,b\n5,b\n", ["column1", "column2"], [None, "a"]),
    "no header, words": ("y,n\nn,n\ny,y\n", ["column1", "column2"], ["y", "n"]),
    "no header, mixed": (
        "more,a\n2,a\nmore,b\n4,a\n2,b\n4,a\n",
        ["column1", "column2"],
        ["more", "a"],
    ),
    "no header, one row": ("5.1,a\n", ["column1", "column2"], [5.1, "a"]),
    "no header, commas": ("1,5;2,5\n3,5;4\n", ["column1", "column2"], [1.5, 2.5]),
    "only words": ("hue,size\nred,big\nblue,big\n", ["hue", "size"], ["red", "big"]),
    "lists in cells": ("v,tags\n1,a;b\n2,c;d\n", ["v", "tags"], [1, "a;b"]),
    "commas in tabbed cells": ("who\tv\nLee, A\t1\nMo, B\t2\n", ["who", "v"], ["Lee, A", 1]),
    "one column, commas": ("score\n1,5\n2,25\n3\n", ["score"], [1.5]),
    "one column of words": ("home town\nNew York\nRome\nOslo\n", ["home town"], ["New York"]),
    "one column, a gap": ('v\n""\n1\n2\n', ["v"], [None]),
    "inches": ('part,v\n5" disk,1\n3" nail,2\n', ["part", "v"], ['5" disk', 1]),
    "a quote first": ('who,v\n"Big" Joe,1\nAl,2\n', ["who", "v"], ['"Big" Joe', 1]),
    "an apostrophe first": ("who,v\n't Hart,1\nAl,2\n", ["who", "v"], ["'t Hart", 1]),
    "a percent sign first": ("%fat,v\n1,2\n", ["%fat", "v"], [1, 2]),
}


@pytest.mark.parametrize("case", LAYOUTS)
def test_names_and_first_row(tmp_path, case):
    content, names, first = LAYOUTS[case]
    found = load(saved(tmp_path, content))
    assert (found.names, found.rows()[0]) == (names, first)


@pytest.mark.parametrize(
    "last", ["Total,1\nb,2\nTotal,30\n", "b,2\nTotal,1\n", "b,2\nAna Lee,\n", "b,2\nMean,3\n"]
)
def test_a_last_row_of_data_is_kept(tmp_path, last):
    assert len(load(saved(tmp_path, "who,v\na,5\n" + last))) == 1 + last.count("\n")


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


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ('u,v\n1,2\n3,"1,234"\n', 3, "--decimal"),
        ("u;v\n1;2\n3;1.234\n", 3, "--decimal"),
        ("u\tv\n1.5\t2,5\n2.5\t3,5\n3.5\t4\n", 2, "decimal mark"),
        ("u,v\n1,2\n3,-\n5,6\n", 3, "--missing '-'"),
        ("u,v\n1.5,1\nabc,2\n2.5,3\n3.5,4\n", 3, "--nominal 'u'"),
        ("u,v\nabc,2\n" + "1,2\n" * 20, 2, "'abc'"),
        ("who,u,v\nAl,lost,lost\n" + "Bo,1,2\n" * 20, 2, "'lost'"),
        ("1,2,3x\n" + "1,2,3\n" * 20, 1, "'3x'"),
        ("u,v\n1,2\n1e999,2\n", 3, "infinite"),
        ("u,v,w\n1,2,3\n4,5", 3, "expected 3 cells and found 2"),
        ("u,v,w\n1,2\n3,4\n", 2, "expected 3 cells and found 2"),
        ("u,v\n1,2,3\n1,5,6\n", 2, "expected 2 cells and found 3"),
        ("1,2\n1,2,3\n4,5,6\n", 1, "expected 3 cells and found 2"),
        ('u,v\n1,a\n2,"b\n3,c\n', 3, "quote"),
        ('u,v\n1,"a\n2,b\n3,"c"\n', 2, "quote"),
        ('u,v\n1,"a\nb"\n2,c,d\n3,e\n', 4, "found 3"),
        (b"u,v\n1,a\n2,\x81\x8d\n", 3, "--encoding"),
    ],
)
def test_refusal_names_the_line_and_cause(tmp_path, content, line, cause):
    error = refused(saved(tmp_path, content))
    assert error.line == line
    assert cause in error.message


@pytest.mark.parametrize(
    ("content", "given", "rows"),
    [
        ('u,v\n1,"1,234"\n', {"decimal": ","}, [[1, 1.234]]),
        ('u,v\n1,"1,234"\n', {"decimal": "."}, [[1, 1234]]),
        ("u:v\n1:2\n", {"delimiter": ":"}, [[1, 2]]),
        ("u\tv\na,b\tc,d\n", {"delimiter": "tab"}, [["a,b", "c,d"]]),
        ("1,2\n3,4\n", {"header": True}, [[3, 4]]),
        ("a,b\nc,d\n", {"header": False}, [["a", "b"], ["c", "d"]]),
        ("u,v\n1,ř\n".encode("cp1250"), {"encoding": "cp1250"}, [[1, "ř"]]),
        ("u,v\n1,2\n".encode("utf-16-le"), {"encoding": "utf-16-le"}, [[1, 2]]),
        ("u,v\n-999.0,x\n-,a\n", {"missing": ["-999", "-", "x"]}, [[None, None], [None, "a"]]),
        ("u,v\n1.0,1\n1,2\n", {"nominal": "u"}, [["1.0", 1], ["1", 2]]),
        ("u,v\n1.10,1\n1.1,2\n", {"id": "1"}, [["1.10", 1], ["1.1", 2]]),
        ("u,v\n1.5,1\ninf,2\n", {"ignore": "u"}, [["1.5", 1], ["inf", 2]]),
    ],
)
def test_options_overrule(tmp_path, content, given, rows):
    assert load(saved(tmp_path, content), **given).rows() == rows


def test_a_model_s_kinds_decide(tmp_path):
    path = saved(tmp_path, "a,b,c,d,extra\n01,1,NA,007,inf\n")
    kinds = {"a": "nominal", "b": "nominal", "c": "text", "d": "numeric", "absent": "numeric"}
    assert load(path, kinds=kinds).rows() == [["01", "1", "NA", 7, "inf"]]
    error = refused(saved(tmp_path, "a,d\nx,seven\n"), kinds=kinds)
    assert error.line == 2
    assert "'seven'" in error.message


def test_sentences_are_text_unless_they_are_answers(tmp_path):
    assert column(tmp_path, [f"we saw {count} birds today" for count in range(9)])[0] == "text"
    assert (
        column(tmp_path, ["neither agree nor disagree", "do not agree at all"] * 5)[0] == "nominal"
    )
