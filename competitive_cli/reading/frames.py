"""Arrays, lists, sparse matrices and data frames as datasets, like the files of the same data."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from competitive_cli.data.columns import MOST_LABELS, positional_name, require_width, word_kind
from competitive_cli.data.dataset import Attribute, Dataset, Kind, are_booleans
from competitive_cli.reading.grids import (
    GridRows,
    bare_grid,
    chosen_variable,
    values_of,
    variable_rows,
)
from competitive_cli.reading.plan import Outline, joint_outline
from competitive_cli.reading.recast import are_numbers, recast
from competitive_cli.reading.typed_columns import (
    Column,
    assemble,
    finite,
    from_numpy,
    is_long,
    label_text,
    labelled,
)
from competitive_cli.support.arrays import Array, Matrix
from competitive_cli.support.errors import InputError

# The kinds of a table's columns of words, by name, given its attributes and its number of rows.
WordKinds = Callable[[Sequence[Attribute], int], dict[str, Kind]]


def word_kinds(attributes: Sequence[Attribute], rows: int) -> dict[str, Kind]:
    return {name: word_kind(labels, rows) for name, kind, labels in attributes if kind == "text"}


def numeric_words(
    attributes: Sequence[Attribute], is_verbatim: Callable[[str], bool]
) -> dict[str, Kind]:
    """The columns of words that stand for numbers: booleans, and numbers held as strings."""
    return {
        name: "numeric"
        for name, kind, labels in attributes
        if kind == "text"
        and not is_verbatim(name)
        and (are_booleans(labels) or are_numbers(labels, name))
    }


def outline(partition: Dataset) -> Outline:
    """What `joint_kinds` needs to know of one partition of a table."""
    attributes = []
    for name, kind, labels in partition.attributes:
        first = labels[: MOST_LABELS + 1]
        # A word far down a column of numerals still makes it a column of words.
        if len(first) < len(labels) and are_numbers(first, name) and not are_numbers(labels, name):
            first = labels
        attributes.append(Attribute(name, kind, first))
    return Outline(len(partition), attributes)


def joint_kinds(outlines: Sequence[Outline], words: WordKinds) -> dict[str, Kind]:
    """The kinds of a partitioned table's columns that are not numeric, from all their rows."""
    rows, attributes = joint_outline(outlines)
    kinds: dict[str, Kind] = {name: kind for name, kind, _ in attributes if kind != "numeric"}
    return kinds | words(attributes, rows)


def as_dataset(X: Any, weights: Any = None, kinds: WordKinds = word_kinds) -> Dataset:
    """Any table of Python's as a dataset. A C-ordered array of floats is not copied."""
    dataset = X
    if not isinstance(X, Dataset):
        dataset = converted(X)
        dataset = recast(dataset, kinds(dataset.attributes, len(dataset)))
    if weights is None:
        return dataset
    return replace(dataset, weights=checked_weights(weights, len(dataset)))


def is_xarray(X: Any) -> bool:
    """Whether `X` is xarray's Dataset, or its DataArray of two or more dimensions."""
    return type(X).__module__.startswith("xarray.") and getattr(X, "ndim", 2) > 1


def converted(X: Any) -> Dataset:
    """Words are of kind text, unless they are declared categories."""
    if hasattr(X, "tocsr"):
        return finite(_from_sparse(X))
    if is_xarray(X):
        remedy = "X[NAME]"
        variable, rows = variable_rows(
            X if hasattr(X, "ndim") else chosen_variable(X, None, remedy)
        )
        return finite(rows(values_of(variable)))
    if hasattr(X, "iloc"):
        return finite(_from_pandas(X.to_frame() if X.ndim == 1 else X))
    if hasattr(X, "__arrow_c_stream__"):
        import pyarrow as pa

        from competitive_cli.reading.arrow import from_arrow

        return finite(from_arrow(X if isinstance(X, pa.Table | pa.RecordBatch) else pa.table(X)))
    if isinstance(X, np.ma.MaskedArray):
        X = np.ma.filled(X.astype(np.result_type(X.dtype, np.float32)), np.nan)
    try:
        array = np.asarray(X)
        # Left to itself, NumPy turns the numbers beside a word into text.
        if array.dtype.kind in "US" and not isinstance(X, np.ndarray):
            array = np.array(X, object)
    except ValueError:
        raise InputError("the rows differ in length") from None
    if array.ndim > 2 and 0 not in array.shape[1:]:
        return finite(GridRows(bare_grid(array.shape[1:]))(array))
    if array.ndim != (1 if array.dtype.names else 2):
        message = f"the data must be rows by columns, not of shape {array.shape}"
        raise InputError(f"{message}. Reshape your data, or read a file with read(path)")
    return finite(from_array(array))


def from_array(array: Array, verbatim: Collection[str] = ()) -> Dataset:
    """An array of rows, or of one column. Words are of kind text."""
    if names := array.dtype.names:
        if array.ndim > 1 or any(array[name].ndim > 1 for name in names):
            raise InputError("the array's fields must each be one column")
        return assemble(names, [from_numpy(array[name], name in verbatim) for name in names])
    if array.dtype.kind == "c":
        raise InputError("Complex data not supported")
    array = array[:, None] if array.ndim == 1 else array
    whole = array.dtype.kind in "iu" and not is_long(array) and not verbatim
    if array.shape[1] and (array.dtype.kind in "fb" or whole):
        single = array.dtype.kind == "f" and array.dtype.itemsize <= 4
        return _numeric(np.ascontiguousarray(array, np.float32 if single else float))
    columns = {positional_name(at): cells for at, cells in enumerate(array.T)}
    return assemble(columns, [from_numpy(columns[name], name in verbatim) for name in columns])


def _numeric(values: Matrix) -> Dataset:
    require_width(values.shape[1])
    return Dataset(unnamed_attributes(values.shape[1]), values)


@lru_cache(4)
def unnamed_attributes(width: int) -> tuple[Attribute, ...]:
    """The same tuple each time, so that a model matches its columns to a wide matrix's once."""
    return tuple(Attribute(positional_name(at), "numeric") for at in range(width))


def _from_sparse(X: Any) -> Dataset:
    from scipy.sparse import csr_array

    if X.ndim != 2 or X.dtype.kind == "c":
        raise InputError("a sparse matrix must be rows by columns of real numbers")
    matrix = csr_array(X, dtype=float)
    if not (matrix.has_canonical_format and matrix.data.all()):
        matrix = matrix.copy()
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    return _numeric(matrix)


def _from_pandas(frame: Any) -> Dataset:
    """The index is left out, as scikit-learn leaves it out."""
    names = list(map(str, frame.columns))
    types = set(frame.dtypes)
    if len(types) == 1 and types <= {np.dtype(np.float32), np.dtype(float)}:
        named = assemble(names, [Column("numeric", np.empty(0))] * len(names))
        return Dataset(named.attributes, np.ascontiguousarray(frame.to_numpy()))
    return assemble(names, [_from_series(series) for _, series in frame.items()])


def _from_series(series: Any) -> Column:
    dtype = series.dtype
    if hasattr(dtype, "categories"):
        labels = map(label_text, dtype.categories.tolist())
        return labelled(series.cat.codes.to_numpy(), labels, "nominal")
    if isinstance(dtype, np.dtype) and dtype.kind != "b":
        return from_numpy(series.to_numpy())
    if getattr(dtype, "tz", None):
        return from_numpy(series.dt.tz_convert(None).to_numpy())
    if dtype.kind == "f" or (dtype.kind in "iu" and not is_long(series.dropna().to_numpy())):
        single = getattr(dtype, "numpy_dtype", None) == np.float32
        return Column("numeric", series.to_numpy(np.float32 if single else float, na_value=np.nan))
    if dtype.kind == "b" or dtype.name.startswith("str"):
        codes, distinct = series.factorize()
        return labelled(codes, map(label_text, distinct.tolist()))
    return from_numpy(series.to_numpy(object))


def checked_weights(weights: Any, rows: int) -> Array:
    try:
        checked = np.asarray(weights, float)
    except (TypeError, ValueError):
        raise InputError("the weights must be numbers") from None
    if checked.shape not in ((), (rows,)):
        raise InputError(f"there are {rows} rows, but the weights have shape {checked.shape}")
    if not (np.isfinite(checked) & (checked >= 0)).all():
        raise InputError("the weights must be finite and not negative")
    return np.ascontiguousarray(np.broadcast_to(checked, rows))
