"""Small files with the traits of real exports, through the command."""

import json

import pytest
from helpers.reading import INPUT

EXPORTS = INPUT / "exports"
EXPECTED = json.loads((EXPORTS / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", EXPECTED)
def test_an_export_is_read_rightly(complearn, name):
    expected = EXPECTED[name]
    code, out, err = complearn("lvq", EXPORTS / name, "--format", "json")
    if code and "or_refused" in expected:
        assert code == 2 and expected["or_refused"] in err
        return
    assert code == 0, err
    data = json.loads(out)["data"]
    columns = data["attributes"]
    features = [column for column in columns if column["role"] == "feature"]
    numeric = {column["name"] for column in features if column["kind"] == "numeric"}

    assert data["rows"] == expected["rows"]
    wanted = expected["numeric"]
    assert len(numeric) >= wanted if isinstance(wanted, int) else numeric >= set(wanted)
    assert numeric.isdisjoint(expected.get("not_numeric", ()))
    assert {column["name"] for column in columns} >= set(expected.get("has", ()))
    assert len(features) == expected.get("features", len(features))
    assert expected.get("says", "") in err
    if "class_known" in expected:
        [target] = [column for column in columns if column["role"] == "class"]
        assert data["rows"] - target["missing"] == expected["class_known"]
