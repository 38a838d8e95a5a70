"""The .lrn files of the ESOM tools."""

import pytest
from helpers.reading import contents, load, refused, saved

HEADER = "# made up\n% 2\n% 4\n% 9\t1\t0\t3\t\n% Key\tleaf size\tnote\tCls\t\n"


def test_names_and_roles(tmp_path):
    found = load(saved(tmp_path, HEADER + "1\t-4.5E+001\ta b\t2\t\n# later\n2\tNaN\t\t1\n"))
    assert contents(found)[:3] == (
        ["Key", "leaf size", "note", "Cls"],
        ["numeric", "numeric", "nominal", "numeric"],
        [[1, -45, "a b", 2], [2, None, None, 1]],
    )
    assert found.sources[0].found["roles"] == {"Key": "id", "note": "unused", "Cls": "class"}


@pytest.mark.parametrize(
    ("names", "expected"), [("%Key u\n", ["Key", "u"]), ("", ["column1", "column2"])]
)
def test_spaces_and_no_names(tmp_path, names, expected):
    found = load(saved(tmp_path, f"%2\n%2\n%9 1\n{names}1  0.5\n2 1.5\n"))
    assert (found.names, found.rows()) == (expected, [[1, 0.5], [2, 1.5]])


def test_a_long_header_is_no_arff_comment(tmp_path):
    ones = "\t".join("1" * 20000)
    assert load(saved(tmp_path, f"% 1\n% 20000\n% {ones}\n{ones}\n")).shape == (1, 20000)


@pytest.mark.parametrize(
    ("content", "cause", "line"),
    [
        (HEADER + "1\t2\t3\t4\n2\t3\n", "expected 4 cells", 7),
        ("% 1\n% 2\n% 9 1\n% Key u v\n1 2\n", "2 column types and 3 names", 4),
    ],
)
def test_bad_files(tmp_path, content, cause, line):
    error = refused(saved(tmp_path, content))
    assert (cause in error.message, error.line) == (True, line)
