"""Packed texts against lists of the same strings."""

import pickle

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from competitive_cli.data.dataset import numbered
from competitive_cli.data.packed_texts import PackedTexts

TEXTS = st.lists(st.lists(st.sampled_from(["a", "\0", "é", "\udce9", "1234567"])).map("".join))


@given(TEXTS, TEXTS)
def test_they_behave_as_a_list(texts, others):
    packed = PackedTexts.of(texts)
    assert list(packed) == packed == texts
    assert packed[1:3] == texts[1:3]
    assert [text in packed for text in others] == [text in texts for text in others]
    assert PackedTexts.joined([packed, others]) == texts + others


@given(TEXTS)
def test_they_are_numbered_in_order_of_appearance(texts):
    labels, codes = numbered(PackedTexts.of(texts + texts[::2]))
    assert labels == list(dict.fromkeys(texts))
    assert [labels[code] for code in codes] == texts + texts[::2]


def test_a_pickle_holds_only_the_texts_that_were_taken():
    taken = PackedTexts.of(["secret", "b", "c"]).take(np.array([2, 1]))
    assert b"secret" not in pickle.dumps(taken)
    assert pickle.loads(pickle.dumps(taken)) == ["c", "b"]
