import json

import pytest
from helpers.reading import INPUT, saved

EXPECTED = json.loads((INPUT / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", [name for name in EXPECTED if "refused" not in EXPECTED[name]])
def test_sample_is_read_as_expected(report, name):
    expected = EXPECTED[name]
    found = report("inspect", INPUT / name, "--head", 1000)
    columns = found["data"]["attributes"]
    for (title, kind), column in zip(expected["attributes"], columns, strict=True):
        assert title in (None, column["name"])
        words = name.startswith("table/") and (kind, column["kind"]) == ("text", "nominal")
        assert words or kind in (None, column["kind"])
    assert found["head"] == expected["rows"]
    assert found.get("weights") == expected.get("weights")
    if "roles" in expected:
        assert [column["role"] for column in columns] == expected["roles"]


@pytest.mark.parametrize("name", [name for name in EXPECTED if "refused" in EXPECTED[name]])
def test_bad_sample_is_refused(refusal, name):
    expected = EXPECTED[name]["refused"]
    line = f", line {expected['line']}:" if "line" in expected else ""
    start, _, cause = refusal("inspect", INPUT / name).partition(f"{INPUT / name}{line}")
    assert start == "complearn: " and cause
    assert expected.get("mentions", "") in cause


def test_text_shows_what_was_found(complearn, tmp_path):
    content = "Umsätze\n\nStadt;Preis\nKöln;1.250,5\nBonn;3,25\nKöln;\nköln;2\n".encode("cp1252")
    lines = complearn("inspect", saved(tmp_path, content), "--head", 1).out.splitlines()
    for fact in (
        "Encoding: cp1252",
        "Separator: semicolon",
        "Decimal mark: comma",
        "Skipped lines: 1",
    ):
        assert fact in lines
    words = [" ".join(line.split()) for line in lines]
    assert "1 Stadt nominal feature 0 Köln (3), Bonn (1)" in words
    assert "2 Preis numeric feature 1 2 to 1250.5" in words
    assert "Spellings merged in Stadt: Köln (also köln)" in words
    assert words[-1] == "1 Köln 1250.5"


@pytest.mark.parametrize("format", ["text", "csv", "markdown", "html"])
@pytest.mark.parametrize("name", ["no-rows", "relational", "sparse-weights", "date-default"])
def test_every_format_lists_the_columns(complearn, format, name):
    outcome = complearn("inspect", INPUT / "arff" / f"{name}.arff", "--format", format)
    assert outcome.code == 0
    assert all(kind in outcome.out for _, kind in EXPECTED[f"arff/{name}.arff"]["attributes"])


def test_a_very_wide_table_is_cut_short(complearn, tmp_path):
    rows = [[f"x{at}" for at in range(999)] + ["class"], ["1"] * 1000, ["2"] * 1000]
    text = complearn("inspect", saved(tmp_path, "\n".join(map(",".join, rows)))).out
    assert "And 799 more columns" in text
    assert "Left out: class" in text
