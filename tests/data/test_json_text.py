"""The compiled JSON writer against Python's."""

import json
import math
from types import MappingProxyType

import pytest
from hypothesis import given
from hypothesis import strategies as st

from competitive_cli.data.json_text import as_json

SCALARS = st.none() | st.booleans() | st.integers() | st.text()
SCALARS |= st.floats(allow_nan=False, allow_infinity=False) | st.floats(-1e6, 1e6)
VALUES = st.recursive(SCALARS, lambda each: st.lists(each) | st.dictionaries(st.text(), each))


def reference(value, newline="\n"):
    members = value.values() if isinstance(value, dict) else value
    if not isinstance(value, dict | list) or not any(isinstance(m, dict | list) for m in members):
        return json.dumps(value, ensure_ascii=False)
    keyed, inner = isinstance(value, dict), newline + "  "
    keys = [f"{reference(key)}: " if keyed else "" for key in value]
    lines = [inner + key + reference(each, inner) for key, each in zip(keys, members, strict=True)]
    return "[{"[keyed] + ",".join(lines) + newline + "]}"[keyed]


@given(VALUES)
def test_it_spells_as_python_does(value):
    assert as_json(value) == reference(value) + "\n"


def test_values_longer_than_its_buffer():
    value = {"a": ["x" * size for size in (65_400, 65_535, 200_000)], "b": [0.1, -0.0] * 50_000}
    assert as_json(value) == reference(value) + "\n"


def test_any_mapping_is_an_object_and_a_tuple_a_list():
    assert as_json([MappingProxyType({1: 2.0}), (3,)]) == '[\n  {"1": 2.0},\n  [3]\n]\n'


@pytest.mark.parametrize("number", [math.nan, math.inf])
def test_what_json_cannot_hold_is_refused(number):
    with pytest.raises(ValueError, match="Out of range"):
        as_json([number])
