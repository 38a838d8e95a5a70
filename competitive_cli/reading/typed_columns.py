"""Columns whose types are known, as in arrays, data frames and Parquet, turned into cells."""

from __future__ import annotations

import datetime
import math
import numbers
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from competitive_cli.data.columns import require_width, unique_names
from competitive_cli.data.dataset import (
    LONGEST_WHOLE,
    Attribute,
    Dataset,
    Kind,
    number_text,
    numbered,
)
from competitive_cli.reading.cell_types import clean
from competitive_cli.support.arrays import Array, Matrix, is_sparse
from competitive_cli.support.errors import InputError


class Column(NamedTuple):
    """Words are of kind text unless they are declared categories."""

    kind: Kind
    cells: Array
    labels: Sequence[str] = ()


def labelled(codes: Array, labels: Iterable[str | None], kind: Kind = "text") -> Column:
    """Codes into labels, which are tidied as a CSV file's are. -1 and None are missing."""
    texts, places = numbered(["", "?", *clean([label or "" for label in labels])])
    moved = np.where(places < 2, np.nan, places - 2)
    return Column(kind, np.append(moved[2:], np.nan)[codes], texts[2:])


def label_text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if _is_missing(value):
        return None
    return number_text(float(value)) if isinstance(value, float | np.floating) else str(value)


def _is_missing(value: Any) -> bool:
    """None, NaN, and pandas' NA and NaT, which are known by name so as not to import it."""
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return True
    return isinstance(value, float | np.floating) and bool(value != value)


def is_long(whole: Array) -> bool:
    """Whether any of these whole numbers, NaN aside, would lose digits as a double."""
    highest, lowest = np.fmax.reduce(whole, None, initial=0), np.fmin.reduce(whole, None, initial=0)
    return max(int(highest), -int(lowest)) >= LONGEST_WHOLE


def from_numpy(cells: Array, verbatim: bool = False) -> Column:
    letter = cells.dtype.kind
    if letter == "f" or (letter in "iu" and not verbatim and not is_long(cells)):
        return Column("numeric", cells)
    if letter in "Mm":
        start = np.datetime64(0, "s") if letter == "M" else np.timedelta64(0, "s")
        seconds = (cells - start) / np.timedelta64(1, "s")
        return Column("date" if letter == "M" else "numeric", seconds)
    if letter in "cV":
        return Column("relational", np.full(len(cells), np.nan))
    return _from_objects(cells.tolist(), verbatim)


def _from_objects(values: list[Any], verbatim: bool) -> Column:
    types = {type(value) for value in values if not _is_missing(value)}
    if all(issubclass(each, numbers.Number) and each is not bool for each in types):
        whole = [abs(int(value)) for value in values if isinstance(value, numbers.Integral)]
        if not (verbatim or complex in types or max(whole, default=0) >= LONGEST_WHOLE):
            cells = [math.nan if _is_missing(value) else float(value) for value in values]
            return Column("numeric", np.array(cells))
    elif all(issubclass(each, datetime.date) for each in types):
        return Column("date", np.array([_seconds(value) for value in values]))
    elif all(issubclass(each, datetime.timedelta) for each in types):
        cells = [math.nan if _is_missing(value) else value.total_seconds() for value in values]
        return Column("numeric", np.array(cells))
    elif all(issubclass(each, list | dict | tuple | set | np.ndarray) for each in types):
        return Column("relational", np.full(len(values), np.nan))
    texts, codes = numbered([label_text(value) or "" for value in values])
    return labelled(codes, texts)


def _seconds(value: Any) -> float:
    if _is_missing(value):
        return math.nan
    if not isinstance(value, datetime.datetime):
        value = datetime.datetime.combine(value, datetime.time())
    return value.replace(tzinfo=value.tzinfo or datetime.timezone.utc).timestamp()


def assemble(names: Iterable[str], columns: Sequence[Column]) -> Dataset:
    """Columns side by side: in float32 if all the numbers are, and that holds every code."""
    if not columns:
        raise InputError("the table has no columns")
    require_width(len(columns))
    dtypes = {column.cells.dtype for column in columns if column.kind in ("numeric", "date")}
    single = dtypes == {np.dtype(np.float32)}
    single &= all(len(column.labels) < 2**24 for column in columns)
    values = np.empty((len(columns[0].cells), len(columns)), np.float32 if single else float)
    # In runs of rows that stay in cache.
    step = max(256, 2**16 // len(columns))
    for start in range(0, len(values), step):
        for at, column in enumerate(columns):
            values[start : start + step, at] = column.cells[start : start + step]
    named = zip(unique_names(name.strip() for name in names), columns, strict=True)
    attributes = tuple(Attribute(name, column.kind, column.labels) for name, column in named)
    return Dataset(attributes, values)


def finite(dataset: Dataset, first_row: int = 0) -> Dataset:
    """The dataset itself, unless it has an infinite number."""
    values: Matrix = dataset.values
    cells = values.data if is_sparse(values) else values.reshape(-1)
    for start in range(0, len(cells), 2**18):
        infinite = np.isinf(cells[start : start + 2**18])
        if infinite.any():
            position = start + int(infinite.argmax())
            if is_sparse(values):
                row = np.searchsorted(values.indptr, position, "right") - 1
                column = values.indices[position]
            else:
                row, column = divmod(position, values.shape[1])
            place = f"row {first_row + row + 1}, column {dataset.attributes[column].name!r}"
            raise InputError(f"{place}: the number is infinite; use NaN for a missing one")
    return dataset
