"""Numbers as Java's `Double.parseDouble` reads them."""

import math

import pytest

from competitive_cli.reading.formats.java import java_number


@pytest.mark.parametrize(
    ("text", "number"), [(" 0.5f", 0.5), ("2.d", 2), ("-.5E1", -5), ("-Infinity", -math.inf)]
)
def test_numbers(text, number):
    assert java_number(text) == number


@pytest.mark.parametrize("text", ["", "f", ".", "1_0", "１", "1e", "nan", "inf", "NaNf"])
def test_what_java_refuses(text):
    assert java_number(text) is None


def test_python_s_spellings_if_lenient():
    assert math.isnan(java_number("nan", lenient=True))
    assert java_number("inf", lenient=True) == math.inf
