"""Headers, titles, units and totals, as people really save them."""

import pytest
from helpers.reading import load, saved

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
