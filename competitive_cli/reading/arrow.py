"""Arrow's tables, from Parquet or from Python, as datasets."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import numpy as np
import pyarrow as pa

from competitive_cli.data.dataset import Dataset, Kind
from competitive_cli.reading.typed_columns import Column, assemble, is_long, label_text, labelled
from competitive_cli.support.arrays import Array

_TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def from_arrow(table: Any, verbatim: Collection[str] = ()) -> Dataset:
    named = zip(table.schema.names, table.columns, strict=True)
    return assemble(table.schema.names, [_column(cells, name in verbatim) for name, cells in named])


def _column(cells: Any, verbatim: bool) -> Column:
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
    if isinstance(cells, pa.ExtensionArray):
        cells = cells.storage
    kind, types = cells.type, pa.types
    if types.is_dictionary(kind):
        return _labels(cells, "nominal")
    if types.is_nested(kind) or types.is_null(kind):
        missing = np.full(len(cells), np.nan)
        return Column("numeric" if types.is_null(kind) else "relational", missing)
    if types.is_decimal(kind):
        # Through text, because Arrow's cast to a double can be out in the last digit.
        cells = cells.cast(pa.string())
        numbers = _numbers(cells.cast(pa.float64()))
        if kind.scale > 0 or not (verbatim or is_long(numbers)):
            return Column("numeric", numbers)
    if types.is_floating(kind):
        return Column("numeric", _numbers(cells))
    if types.is_integer(kind) and not verbatim and not is_long(numbers := _numbers(cells)):
        return Column("numeric", numbers)
    if types.is_date(kind):
        ticks = _numbers(cells)
        return Column("date", ticks * 86400.0 if kind.byte_width == 4 else ticks / 1000)
    if types.is_timestamp(kind) or types.is_duration(kind):
        seconds = _numbers(cells) / _TICKS_PER_SECOND[kind.unit]
        return Column("date" if types.is_timestamp(kind) else "numeric", seconds)
    return _labels((cells.cast(pa.string()) if types.is_time(kind) else cells).dictionary_encode())


def _labels(cells: Any, kind: Kind = "text") -> Column:
    codes = _numbers(cells.indices, missing=np.intp(-1)).astype(np.intp)
    return labelled(codes, map(label_text, cells.dictionary.to_pylist()), kind)


def _numbers(cells: Any, missing: Any = np.nan) -> Array:
    """Straight from the buffers, since Arrow's `to_numpy` imports pandas if it can."""
    kind, types = cells.type, pa.types
    letter = "f" if types.is_floating(kind) else "u" if types.is_unsigned_integer(kind) else "i"
    validity, data = cells.buffers()
    start, end = cells.offset, cells.offset + len(cells)
    stored = np.frombuffer(data or b"", f"{letter}{kind.byte_width}", end)[start:]
    if not cells.null_count:
        return stored
    known = np.unpackbits(np.frombuffer(validity, np.uint8), bitorder="little")[start:end]
    return np.where(known.view(bool), stored, missing)
