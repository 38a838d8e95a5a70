"""Arrow's tables, from Parquet or from Python, as datasets."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import numpy as np
import pyarrow as pa

from competitive_cli.data.dataset import Dataset
from competitive_cli.reading.typed_columns import Column, assemble, is_long, label_text, labelled
from competitive_cli.support.arrays import Array

_TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def from_arrow(
    table: Any, verbatim: Collection[str] = (), file: str | None = None, first_row: int = 0
) -> Dataset:
    names = table.schema.names
    columns = [
        _column(cells, name in verbatim) for name, cells in zip(names, table.columns, strict=True)
    ]
    return assemble(names, columns, file, first_row)


def _column(cells: Any, verbatim: bool) -> Column:
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
    if isinstance(cells, pa.ExtensionArray):
        cells = cells.storage
    kind, types = cells.type, pa.types
    if types.is_dictionary(kind):
        return _labels(cells)._replace(kind="nominal")
    if types.is_nested(kind) or types.is_null(kind):
        missing = np.full(len(cells), np.nan)
        return Column("numeric" if types.is_null(kind) else "relational", missing)
    if types.is_decimal(kind):
        # Through text, because Arrow's cast to a double can be out in the last digit.
        cells = cells.cast(pa.string())
        numbers = _numbers(cells.cast(pa.float64()), "f8")
        if kind.scale > 0 or not (verbatim or is_long(np.nan_to_num(numbers))):
            return Column("numeric", numbers)
    if types.is_floating(kind):
        return Column("numeric", _numbers(cells, f"f{kind.byte_width}"))
    if types.is_integer(kind) and not verbatim:
        whole = _stored(cells, _integer_dtype(kind))
        if not is_long(whole[_known(cells)] if cells.null_count else whole):
            return Column("numeric", _numbers(cells, whole.dtype.str))
    if types.is_date(kind):
        ticks = _numbers(cells, f"i{kind.byte_width}")
        return Column("date", ticks * 86400.0 if kind.byte_width == 4 else ticks / 1000)
    if types.is_timestamp(kind) or types.is_duration(kind):
        seconds = _numbers(cells, "i8") / _TICKS_PER_SECOND[kind.unit]
        return Column("date" if types.is_timestamp(kind) else "numeric", seconds)
    return _labels((cells.cast(pa.string()) if types.is_time(kind) else cells).dictionary_encode())


def _labels(cells: Any) -> Column:
    codes = cells.indices
    stored = _stored(codes, _integer_dtype(codes.type)).astype(np.intp)
    stored = np.where(_known(codes), stored, -1) if codes.null_count else stored
    return labelled(stored, map(label_text, cells.dictionary.to_pylist()))


def _integer_dtype(arrow_type: Any) -> str:
    return f"{'i' if pa.types.is_signed_integer(arrow_type) else 'u'}{arrow_type.byte_width}"


def _numbers(cells: Any, dtype: str) -> Array:
    stored = _stored(cells, dtype)
    return np.where(_known(cells), stored, np.nan) if cells.null_count else stored


def _stored(cells: Any, dtype: str) -> Array:
    """Straight from the buffer, since Arrow's `to_numpy` imports pandas if it can."""
    buffer = cells.buffers()[1] or b""
    return np.frombuffer(buffer, dtype, cells.offset + len(cells))[cells.offset :]


def _known(cells: Any) -> Array:
    bits = np.unpackbits(np.frombuffer(cells.buffers()[0], np.uint8), bitorder="little")
    return bits[cells.offset : cells.offset + len(cells)].view(bool)
