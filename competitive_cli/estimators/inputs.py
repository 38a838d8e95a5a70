"""What Python passes as `X`, as a `Dataset` whose columns a model can find."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.utils import check_array

from competitive_cli.data.dataset import Attribute, Dataset, Kind
from competitive_cli.data.row_weights import refuse_second_weights, weighted_by
from competitive_cli.data.selection import select
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.reading.frames import (
    WordKinds,
    as_dataset,
    is_xarray,
    numeric_words,
    unnamed_attributes,
    word_kinds,
)
from competitive_cli.reading.hints import known_columns
from competitive_cli.reading.recast import recast
from competitive_cli.support.arrays import is_sparse
from competitive_cli.support.errors import InputError


def has_columns(X: Any) -> bool:
    """Whether `X` has named columns, as opposed to being a bare matrix."""
    if hasattr(X, "iloc") and hasattr(X, "columns"):
        return list(X.columns) != list(range(X.shape[1]))
    return isinstance(X, Dataset) or hasattr(X, "columns")


def is_partitioned(X: Any) -> bool:
    """Whether `X` is a Dask array or data frame."""
    return hasattr(X, "to_delayed")


def _is_plain_matrix(X: Any) -> bool:
    """Whether `X` is for scikit-learn to check and convert, as it holds only numbers."""
    if isinstance(X, Dataset | np.ma.MaskedArray) or hasattr(X, "columns"):
        return False
    if is_xarray(X) or getattr(X, "ndim", 2) > 2:
        return False
    if not isinstance(X, list | np.ndarray):
        return True
    cells = np.asarray(X, object) if isinstance(X, list) else X
    words = cells.dtype.kind in "OU" and any(isinstance(cell, str) for cell in cells.flat)
    return not (words or cells.dtype.names)


def dataset_of(
    X: Any, sample_weight: Any = None, estimator: Any = None, kinds: WordKinds = word_kinds
) -> Dataset:
    """`X` as a dataset. A C-ordered float array is neither copied nor searched for infinities."""
    if isinstance(X, str | os.PathLike):
        raise InputError(f"X must be data, not a path; pass read({os.fspath(X)!r})")
    if is_partitioned(X):
        X = X.compute()
    if _is_plain_matrix(X):
        X = check_array(
            X,
            accept_sparse="csr",
            dtype=[np.float64, np.float32],
            order="C",
            ensure_all_finite=False,
            estimator=estimator,
            input_name="X",
        )
        if not is_sparse(X):
            X = Dataset(unnamed_attributes(X.shape[1]), X)
    dataset = as_dataset(X, sample_weight, kinds)
    if dataset.weights is not None and len(dataset) and not dataset.weights.any():
        raise InputError("every row's weight is zero")
    return dataset


def with_given_kinds(dataset: Dataset, options: ColumnOptions) -> Dataset:
    """`dataset` as it would have been read from a file under `nominal`, `text` and `row_weight`."""
    names = dataset.names
    dataset = recast(dataset, known_columns(names, options, None).kinds)
    for at in select(names, options).under("--row-weight"):
        refuse_second_weights(dataset.weights is not None)
        dataset = weighted_by(at, dataset)
    return dataset


def training_kinds(
    options: ColumnOptions, attributes: Sequence[Attribute], rows: int
) -> dict[str, Kind]:
    """The kinds of the columns of words in `fit`, where numerals and booleans become numbers."""
    known = known_columns([attribute.name for attribute in attributes], options, None)
    verbatim = known.verbatim | known.ids
    return word_kinds(attributes, rows) | numeric_words(attributes, verbatim.__contains__)
