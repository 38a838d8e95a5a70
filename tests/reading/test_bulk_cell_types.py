"""Cells typed in bulk, against the same cells typed one by one."""

import random
import re
from datetime import datetime, timezone

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from competitive_cli import read
from competitive_cli.data.packed_texts import PackedTexts
from competitive_cli.reading import cell_types
from competitive_cli.reading.bulk_cell_types import by_shape, cell_types_of, cleaned
from competitive_cli.reading.notations import read_notation, read_notations

# Each 9 stands for any digit, and each 1 for a small one.
SHAPES = """
2019-19-19|2019-19-19 19:99|9999-19-19T19:19:99.999Z|2019-19-19t19:19:19,999999999+19:99
1119-11-11 11:11-19|19/19/9999|9/9/99 9:19 PM|19.19.99|9.9.99|19-19/2019|19 19 2019|999-99-9999
19 Feb 2019|March 19th, 2019 19:19 am UTC|19-Sept-99|19-Mal-99|M/9/99|abc def 99|2019-19|1999-19
19:99|9:99:99pmz|19:19 gmt+1|2019-Jan-19|Jan.9.99|9.999.999|99.99.9999|９9/19/2019|9–9–2019
999|9.999|9,999|99,999.99|9.999,99|9,99,999|9 999,9|9'999.9|.99|99.|-$9.99|($9,999)|99.9-|+9.9%
€99,99|99.99 EUR|USD 99|US$9.9|R$ 9,99|99 zł|999 Kč|kr. 99|99kr|９9.9|9.9²|−99.9|9e9|9.9E-99|9ｅ9
9999999999999999|99999999.9999999|9.99999999999999%|-1.1|CHF 9'999|9.9e9 EUR|ＥUR 99
9e9e9|9a99|9dec9|9e9 e|1st Dec 2019t19:19z|9EUR9|$9e9|9z9
ORD-9999|u999@x.org|9f9a99be|999-999-9999|(999) 999 9999|99 High St|9.9.9.9|é99|x9$|9 kg|9\r9
""".replace("\n", "|").split("|")
WORDS = ["NA", "n/a", "#DIV/0!", "-Infinity", "\\N", "NULL", "<NA>", "ＮA", "?", "-", "Nancy", "e"]


def cells_like(shape, rng):
    digits = {"9": "0123456789", "1": "00112"}
    return [re.sub("[19]", lambda old: rng.choice(digits[old[0]]), shape) for _ in range(120)]


@pytest.mark.parametrize("month_first", [False, True])
@pytest.mark.parametrize("mark", ".,")
def test_bulk_equals_one_by_one(mark, month_first):
    rng = random.Random(mark + str(month_first))
    for shape in SHAPES:
        texts = cells_like(shape, rng) + WORDS
        rng.shuffle(texts)
        missing = texts[:2]
        expected = np.array(
            [cell_types.cell_type(text, mark, missing, month_first) for text in texts]
        )
        flags = np.full(len(texts), month_first)
        found = np.column_stack(cell_types_of(PackedTexts.of(texts), mark, missing, flags))
        np.testing.assert_array_equal(found, expected, shape)
        np.testing.assert_array_equal(np.signbit(found), np.signbit(expected), shape)


NOTED = """
9:99|99:99|9999:19|19:99:99|99:19:19|999999:19:19|9:9:19|9:19.9|19:19:19,999999999|-9:19|9:19 pm
9 days 19:19:19|9h 99m|<9.9|99 kg|9,9|9,9,9|9.9 p|9999999999999999 g|９:19|1:19:19*|9999999:19:19
""".replace("\n", "|").split("|")


@pytest.mark.parametrize("choices", [False, True])
def test_notations_in_bulk_equal_those_read_one_by_one(choices):
    rng, in_bulk = random.Random(0), 0
    for shape in SHAPES + NOTED:
        texts = PackedTexts.of(cells_like(shape, rng) + cells_like(shape, rng))
        for places, characters in by_shape(texts, np.arange(len(texts))):
            if (read := read_notations(characters, ".", choices)) is None:
                continue
            found = [None] * len(places)
            for notation, among, values in read:
                for at in np.flatnonzero(among):
                    found[at] = notation, values[at]
                    in_bulk += 1
            assert found == [read_notation(text, ".", choices) for text in texts.take(places)]
    assert in_bulk > 1000


@given(st.lists(st.text("\"'\\ \t\0a1\xa0é\u0301", max_size=5)), st.sampled_from("\"'\r"))
def test_cleaning_in_bulk_equals_cleaning_strings(tokens, quote):
    assert cleaned(PackedTexts.of(tokens), quote) == cell_types.clean(tokens, quote)


def test_a_listed_date_is_missing_when_the_month_comes_first(tmp_path):
    path = tmp_path / "dates.csv"
    path.write_text("joined,x\n12/31/2020,1\n01/01/1900,2\n")
    joined = read(path, missing="01/01/1900").column(0)
    assert joined[0] == datetime(2020, 12, 31, tzinfo=timezone.utc).timestamp()
    assert np.isnan(joined[1])
