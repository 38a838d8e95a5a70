"""Headers, titles, units and totals, as people really save them."""

import openpyxl
import pandas as pd
import pytest
from helpers.reading import load, refused, saved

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
    "totals at both ends": HEADER + "Total,17.75,10,\n" + BODY + "Total,17.75,10,\n",
    "underlined": HEADER + "----,----,------,----\n" + BODY,
    "dashes for units": HEADER + ",-,-,\n" + BODY,
    "total first": HEADER + "Total,17.75,10,\n" + BODY,
    "total without a label": HEADER + BODY + ",17.75,10,\n",
    "total with an extra cell": HEADER + ",99,99,,Grand total\n" + BODY,
    "questions": HEADER + "Who,What it cost,How often,Where\n" + BODY,
    "types and roles": HEADER + "string,continuous,continuous,discrete\nmeta,,,class\n" + BODY,
    "a second table": HEADER + BODY + "\nBy day\nday,visits\nMon,4\nTue,6\n",
    "a second table as wide": HEADER + BODY + ",,,\nshop,rent,staff,town\nA,1,2,x\nB,3,4,y\n",
    "doubled tabs": (HEADER + BODY)
    .replace(",,", ",NA,")
    .replace(",", "\t")
    .replace("o\t", "o\t\t"),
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
    "years like the values": (
        "id,2018,2019,2020\nA,2007,1990,2044\nB,1950,2010,1980\n",
        ["id", "2018", "2019", "2020"],
        ["A", 2007, 1990, 2044],
    ),
    "no header, years": (
        "A,1950,2010\nB,1931,1999\n",
        ["column1", "column2", "column3"],
        ["A", 1950, 2010],
    ),
    "spanning names": (
        "id,Rate,,Age\n,taste,price,\n1,4,5,30\n2,3,1,41\n",
        ["id", "Rate taste", "Rate price", "Age"],
        [1, 4, 5, 30],
    ),
    "years over groups": (
        ",2019,2019,2020,2020\nland,m,f,m,f\nA,1,2,3,4\nB,5,9,7,8\n",
        ["land", "2019 m", "2019 f", "2020 m", "2020 f"],
        ["A", 1, 2, 3, 4],
    ),
    "two years like the values": (
        "id,2019,2020\nA,2030,2041\nB,2000,1927\n",
        ["id", "2019", "2020"],
        ["A", 2030, 2041],
    ),
    "tick boxes": (
        "id,Fruit,\n,Apple,Pear\n7,Apple,\n8,Apple,Pear\n",
        ["id", "Fruit Apple", "Fruit Pear"],
        [7, "Apple", None],
    ),
    "questions over words": (
        "Q1,Q2\nLike it?,Which?\n{a},{b}\nno,ash\nno,elm\n",
        ["Q1", "Q2"],
        ["no", "ash"],
    ),
    "a grade like a type": (
        "who,what,grade\nAnn Lee,Art History,C\nBo,Law,A\n",
        ["who", "what", "grade"],
        ["Ann Lee", "Art History", "C"],
    ),
    "words, then gaps": (
        ",u,v\nann,oak,big\nbob,,\ncy,elm,big\n",
        ["unnamed1", "u", "v"],
        ["ann", "oak", "big"],
    ),
    "a title of two cells": (
        "By,Ann,,\n,u,v,w\nr,1,2,3\ns,4,5,6\n",
        ["unnamed1", "u", "v", "w"],
        ["r", 1, 2, 3],
    ),
    "limits in the first row": ("w,u,v\nA,<1,<2\nB,3,4\nC,5,6\n", ["w", "u", "v"], ["A", 0.5, 1]),
    "gaps in the second row": (",u,v\nA,1,2\nB,,\nC,5,6\n", ["unnamed1", "u", "v"], ["A", 1, 2]),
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


def as_workbook(folder, text):
    book = openpyxl.Workbook()
    for line in text.splitlines():
        book.active.append([float(c) if c.isdigit() else c or None for c in line.split(",")])
    book.save(folder / "book.xlsx")
    return folder / "book.xlsx"


SALES = pd.DataFrame(
    {
        "shop": [*"aabbccdd"],
        "year": [2019, 2020] * 4,
        "cost": range(3, 11),
        "items": [2, 9, 4, 1] * 2,
    }
)
SUMMARIES = {
    "shop|cost mean|cost sum|items max": SALES.groupby("shop").agg(
        {"cost": ["mean", "sum"], "items": "max"}
    ),
    "shop|cost min|cost max": SALES.groupby("shop").agg({"cost": ["min", "max"]}),
    "shop|year|cost min|cost max": SALES.groupby(["shop", "year"]).agg({"cost": ["min", "max"]}),
    "shop|cost 2019|cost 2020|items 2019|items 2020": SALES.pivot(index="shop", columns="year"),
}


@pytest.mark.parametrize("names", SUMMARIES)
def test_pandas_headers_of_several_rows(tmp_path, names):
    frame = SUMMARIES[names]
    flat = frame.reset_index()
    for text in frame.to_csv(), flat.to_csv(index=False):
        for path in saved(tmp_path, text), as_workbook(tmp_path, text):
            found = load(path)
            assert (found.names, found.rows()) == (names.split("|"), flat.values.tolist())


def test_a_header_declares_roles_and_labels(report, tmp_path):
    path = saved(
        tmp_path, "k\tu\tv\tw\nd\tc\td\ts\nclass\t\t\tmeta\n" + "1\t2.5\t1\tx\n2\t3\t2\ty\n" * 3
    )
    columns = report("inspect", path)["data"]["attributes"]
    assert [column["role"] for column in columns] == ["class", "feature", "feature", "unused"]
    assert columns[2]["kind"] == "nominal"


def long_table(rows):
    return "who,u,v\n" + "".join(f"p{at},{at % 7},{at % 5 - 2}\n" for at in range(rows))


@pytest.mark.parametrize("rows", [6, 3000])
@pytest.mark.parametrize("label", ["Total", ""])
@pytest.mark.parametrize("excess", [0, 9000])
def test_a_total_is_data_unless_it_has_the_sums(tmp_path, rows, label, excess):
    header, body = long_table(rows).split("\n", 1)
    total = f"{label},{sum(at % 7 for at in range(rows)) + excess},1\n"
    for text in f"{header}\n{body}{total}", f"{header}\n{total}{body}":
        assert len(load(saved(tmp_path, text), chunk_bytes=2000)) == rows + bool(excess)


@pytest.mark.parametrize("label", ["Total Recall", ""])
def test_a_small_count_that_equals_the_sum_makes_no_total(tmp_path, label):
    rows = "".join(f"f{at},{int(at < 3)},{90 + at}\n" for at in range(10))
    assert len(load(saved(tmp_path, f"film,prizes,minutes\n{rows}{label},3,113\n"))) == 11


def test_totals_of_durations_and_of_a_longer_list(tmp_path):
    rows = "".join(f"p{at},0:0{at}:00,{at}\n" for at in range(1, 9))
    for total in "Total,0:36:00,", ",9:00:00,900":
        assert len(load(saved(tmp_path, f"page,duration,views\n{rows}{total}\n"))) == 8


def test_words_in_a_first_row_of_data_are_refused_and_not_skipped(tmp_path):
    rows = "".join(f"p{at}x,{at},{at}.5\n" for at in range(30))
    assert refused(saved(tmp_path, "who,age,pay\nAnn Lee,unknown,refused\n" + rows)).line == 2


@pytest.mark.parametrize("rows", [30, 198, 3000])
@pytest.mark.parametrize(
    "second", ["day,visits\n" + "Mon,4\n" * 400, "Notes\nwho,x,y\n" + "a,1,2\n" * 9]
)
def test_a_second_table_is_left_out_wherever_it_begins(tmp_path, rows, second):
    text = long_table(rows) + "\n" + second
    for path in saved(tmp_path, text), as_workbook(tmp_path, text):
        found = load(path, chunk_bytes=2000)
        assert (found.names, len(found)) == (["who", "u", "v"], rows)
        assert found.sources[0].found["next_table"] == rows + 3
        assert (
            len(load(path, skip=rows + 2))
            == second.count(",") // second.splitlines()[-1].count(",") - 1
        )


def test_blank_lines_alone_end_no_table(tmp_path):
    text = long_table(40)
    assert len(load(saved(tmp_path, text.replace("\n", "\n\n")))) == 40
    assert len(load(saved(tmp_path, text + "\n" + text))) == 80
    assert refused(saved(tmp_path, text + "\np1,none!,2\np2,1,2\n")).line == 43


def test_settings_above_a_larger_table_are_not_the_table(tmp_path):
    path = saved(tmp_path, "setting,value\ngain,5\nrate,100\nheat,20\n\n" + long_table(40))
    assert len(load(path)) == 40
    assert load(path, skip=0).names == ["setting", "value"]


def test_a_late_doubled_tab_is_one_unless_cells_can_be_empty(tmp_path):
    text = long_table(3000).replace(",", "\t") + "q\t\t1\t2\n"
    assert load(saved(tmp_path, text)).rows()[-1] == ["q", 1, 2]
    assert refused(saved(tmp_path, text.replace("p3\t3", "p3\t"))).line == 3002


def test_skip_and_what_the_report_says_of_it(complearn, refusal, report, tmp_path):
    path = saved(tmp_path, '1,2,3\n"open\n' + "4,5,6\n" * 20_000 + long_table(9) + "\nSource: us\n")
    assert report("lvq", path, "--skip", 20_002)["data"]["rows"] == 9
    assert "Skipped lines: 1-20002, 20014\n" in complearn("lvq", path, "--skip", 20_002).out
    assert "leaves no lines" in refusal("lvq", path, "--skip", 10**9)


@pytest.mark.parametrize("preamble", ["2", '{"unit": "mm"}', "% 9"])
def test_skipped_lines_name_no_format(tmp_path, preamble):
    assert load(saved(tmp_path, f"{preamble}\n1 2 a\n3 4 b\n"), skip=1).rows()[0] == [1, 2, "a"]
