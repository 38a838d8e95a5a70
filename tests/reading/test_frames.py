"""Arrays, lists, sparse matrices and weights from Python, whole or in partitions."""

import datetime

import numpy as np
import pandas as pd
import pytest
from helpers.reading import contents
from scipy import sparse

from competitive_cli.reading.frames import (
    as_dataset,
    converted,
    joint_kinds,
    numeric_words,
    outline,
    word_kinds,
)
from competitive_cli.support.errors import InputError


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_an_array_of_floats_is_not_copied(dtype):
    array = np.ones((3, 2), dtype)
    assert as_dataset(array).values is array
    assert as_dataset(pd.DataFrame(array)).values.dtype == dtype


def test_lists_and_sparse_matrices():
    assert contents(as_dataset([[1, "a"], [None, "b"]]))[1:3] == (
        ["numeric", "nominal"],
        [[1, "a"], [None, "b"]],
    )
    repeated = sparse.csr_matrix(([1, 2, 5], [1, 1, 0], [0, 3, 3]), (2, 2))
    assert as_dataset(repeated).rows() == [[5, 3], [0, 0]]
    assert repeated.nnz == 3


@pytest.mark.parametrize(
    ("table", "weights", "cause"),
    [
        ([[1.0], [2.0]], [1, -1], "negative"),
        ([[1.0], [2.0]], [1, np.nan], "finite"),
        ([[1.0], [2.0]], [1], "2 rows"),
        ([[1.0], [np.inf]], None, "infinite"),
        (sparse.csr_array([[0, np.inf]]), None, "column2"),
        ([[1.0], [2.0, 3.0]], None, "differ in length"),
        ([1.0, 2.0], None, "rows by columns"),
    ],
)
def test_bad_tables_and_weights(table, weights, cause):
    with pytest.raises(InputError, match=cause):
        as_dataset(table, weights)


def training_kinds(attributes, rows):
    return word_kinds(attributes, rows) | numeric_words(attributes, lambda name: False)


@pytest.mark.parametrize(
    ("partitions", "kinds"),
    [
        ([[1, 2], [3]], {}),
        ([[1, 2], ["a", "a"]], {"u": "nominal"}),
        ([[None], [datetime.date(2021, 3, 4)]], {"u": "date"}),
        ([list("abcdef"), list("ghijkl")], {"u": "text"}),
        ([list("abcdefghijkl")] * 2, {"u": "nominal"}),
        ([["1"], list(map(str, range(2000)))], {"u": "numeric"}),
        ([["1"], [*map(str, range(2000)), "a late word"]], {"u": "text"}),
    ],
)
def test_partitions_have_the_kinds_that_all_their_rows_give(partitions, kinds):
    outlines = [outline(converted(pd.DataFrame({"u": cells}))) for cells in partitions]
    assert joint_kinds(outlines, training_kinds) == kinds
