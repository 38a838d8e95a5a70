"""LIBSVM's sparse rows."""

import numpy as np
import pytest
from helpers.reading import load, refused, saved
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

NARROW, WIDE = "+1 1:0.5 2:1\n-1 2:3\n", "1 0:7 4:2.5\n"


@pytest.mark.parametrize("zero_based", [False, True])
@pytest.mark.parametrize("chunk_bytes", [None, 500])
def test_what_scikit_learn_writes(tmp_path, zero_based, chunk_bytes):
    random = np.random.default_rng(0)
    X = random.integers(1, 99, (900, 6)) / 4 * (random.random((900, 6)) < 0.3)
    y, path = random.integers(0, 3, 900), str(tmp_path / "data")
    dump_svmlight_file(X, y, path, zero_based=zero_based, comment="0:1 99:1", query_id=y)
    found = load(path, chunk_bytes=chunk_bytes)
    assert found.names == [*(f"feature{n + 1 - zero_based}" for n in range(6)), "class"]
    assert sparse.issparse(found.values)
    assert np.array_equal(found.values.toarray(), np.column_stack([X, y]))
    assert found.sources[0].found["roles"] == {"class": "class"}


def test_rows_without_labels_or_without_pairs(tmp_path):
    found = load(saved(tmp_path, "1:0.5 2:1 # 9:9\n\n3\n"))
    assert found.rows() == [[0.5, 1, None], [0, 0, 3]]


def test_files_need_not_reach_the_same_index(tmp_path):
    narrow, wide = saved(tmp_path, NARROW), saved(tmp_path, WIDE, "wide")
    rows = [[0, 0.5, 1, 0, 0, 1], [0, 0, 3, 0, 0, -1], [7, 0, 0, 0, 2.5, 1]]
    assert load(narrow, wide).rows() == rows
    assert load(wide, narrow).rows() == [rows[2], *rows[:2]]


def test_new_rows_have_every_column_of_the_model(tmp_path):
    kinds = dict.fromkeys(["feature0", "feature1", "feature2", "feature3"], "numeric")
    assert load(saved(tmp_path, NARROW), kinds=kinds).names == [*kinds, "class"]
    assert load(saved(tmp_path, WIDE), kinds=kinds).names == [*kinds, "feature4", "class"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1 2:1 1:1", "rising"),
        ("1 9:1 1:1", "rising"),
        ("1 1:a", "index:number"),
        ("cat 1:1", "must be a number"),
        ("1,2 1:1", "several labels"),
        ("1 1000001:1", "limit"),
        (f"1 {'9' * 5000}:1", "limit"),
        (f"1 {'9' * 30}:1 1:1", "rising"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_rows(tmp_path, row, cause):
    error = refused(saved(tmp_path, f"{NARROW}{row}\n"))
    assert (cause in error.message, error.line) == (True, 3)
