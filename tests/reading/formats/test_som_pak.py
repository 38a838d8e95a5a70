"""The data files and codebooks of SOM_PAK and the SOM Toolbox."""

import pytest
from helpers.reading import contents, load, refused, saved

from competitive_cli.reading.formats import som_pak

FULL = """# made up
3
#n temp flow load
#l state site
1.5 2 3 ok north weight=2
4 x 6e1 fixed=1,2

# a comment 1 2
x x x "x
7\t8  NaN 10 x late
"""


@pytest.mark.parametrize("chunk_bytes", [None, 1])
def test_names_labels_gaps_and_weights(tmp_path, chunk_bytes):
    found = load(saved(tmp_path, FULL + "# ...\n" * 1000), chunk_bytes=chunk_bytes)
    assert contents(found) == (
        ["temp", "flow", "load", "state", "site", "label3"],
        ["numeric"] * 3 + ["nominal"] * 3,
        [
            [1.5, 2, 3, "ok", "north", None],
            [4, None, 60, None, None, None],
            [None, None, None, '"x', None, None],
            [7, 8, None, "10", "x", "late"],
        ],
        [2, 1, 1, 1],
    )
    assert found.sources[0].found["roles"] == {
        "state": "class",
        "site": "unused",
        "label3": "unused",
    }


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("2\n1 2\n3 4\n", ["column1", "column2"]),
        ("2\n1 2 7\n3 4 8\n", ["column1", "column2", "label"]),
        ("2 hexa 2 1 bubble\n1 2\n3 4 A\n", ["column1", "column2", "label"]),
        ("#n u v\n1 2 a\n3 4 b\n", ["u", "v", "label"]),
        ("1\n#n u\n1\n2\n", ["u"]),
        ("9000\n" + ("0.5 " * 9000 + "\n") * 2, [f"column{n + 1}" for n in range(9000)]),
    ],
    ids=["bare", "numeric labels", "codebook", "names only", "one component", "wide"],
)
def test_headers(tmp_path, content, names):
    found = load(saved(tmp_path, content))
    assert (found.sources[0].found["format"], found.names, len(found)) == ("SOM_PAK", names, 2)


def test_a_count_of_rows_is_no_dimension():
    assert not som_pak.recognises([b"2", b"1 2 3 4 5", b"6 7 8 9 10"])


def test_a_first_label_far_down(tmp_path):
    path = saved(tmp_path, "2\n" + "1 2\n" * 30000 + "3 4 late weight=0.5\n")
    found = load(path, chunk_bytes=5000)
    assert (found.rows()[-1], found.weights[-2:].tolist()) == ([3, 4, "late"], [1, 0.5])


def test_a_second_file_may_lack_labels(tmp_path):
    found = load(saved(tmp_path, "2\n1 2 a\n"), saved(tmp_path, "2\n3 4\n", "other"))
    assert found.rows() == [[1, 2, "a"], [3, 4, None]]


@pytest.mark.parametrize(
    ("content", "cause", "line"),
    [
        ("2\n1 2\n\n3\n", "expected 2 components and found 1", 4),
        ("2\n1 2\n3 4 weight=-1\n", "weight '-1'", 3),
        ("2\n" + "1.5 2\n" * 20 + "# note\n1.o 2\n", "'1.o' is not a number", 23),
        ("2\n#n u\n1 2\n", "#n gives 1 names", None),
        ("99999999 rect 1 1 bubble\n1 2\n", "limit", None),
    ],
)
def test_bad_files(tmp_path, content, cause, line):
    error = refused(saved(tmp_path, content))
    assert (cause in error.message, error.line) == (True, line)
