"""CSV's refusals, and the options and models that overrule what is found."""

import pytest
from helpers.reading import load, refused, saved


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ('u,v\n1,2\n3,"1,234"\n', 3, "--decimal"),
        ("u;v\n1;2\n3;1.234\n", 3, "--decimal"),
        ("u\tv\n1.5\t2,5\n2.5\t3,5\n3.5\t4\n", 2, "decimal mark"),
        ("u,v\n1,2\n3,*\n5,6\n", 3, "--missing '*'"),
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
        ("u;v\n1,5;-9,99\n-9,990;2\n", {"missing": ["-9,99"]}, [[1.5, None], [None, 2]]),
        ("u;v\n1,5;-9,99\n", {"missing": ["-9.99"]}, [[1.5, None]]),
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
