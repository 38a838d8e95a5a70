"""Arrow's tables, from Parquet or from Python, as datasets."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from competitive_cli.data.dataset import Dataset, Kind
from competitive_cli.reading.typed_columns import Column, assemble, is_long, label_text, labelled
from competitive_cli.support.arrays import Array

_TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def from_arrow(table: Any, verbatim: Collection[str] = (), index: Sequence[str] = ()) -> Dataset:
    """Of pandas' index, only the columns in `index` are kept. They come first."""
    left_out = {*stored_index(table.schema), *index}
    stored = list(zip(table.schema.names, table.columns, strict=True))
    named = [(name, dict(stored).get(name, pa.nulls(len(table)))) for name in index]
    named += [(name, cells) for name, cells in stored if name not in left_out]
    columns = [_column(cells, name in verbatim) for name, cells in named]
    return assemble([name for name, _ in named], columns)


def stored_index(schema: Any) -> list[str]:
    """The columns that hold pandas' index. Other programs drop its metadata, but keep its names."""
    declared = [level for level in _index_levels(schema) if level in schema.names]
    return list(dict.fromkeys([*declared, *filter(is_unnamed_index, schema.names)]))


def counted_index(schema: Any, rows: int) -> dict[str, range]:
    """By its name, an index that counts the rows, of which pandas stores only the ends."""
    with suppress(TypeError, ValueError, KeyError, OverflowError):
        [level] = _index_levels(schema)
        name, numbers = level["name"], range(level["start"], level["stop"], level["step"])
        # The parts of a table may each have the metadata of the whole.
        if isinstance(name, str) and name not in schema.names and len(numbers) == rows:
            return {name: numbers} if abs(numbers.start) + abs(numbers.stop) < 2**62 else {}
    return {}


def is_unnamed_index(name: str) -> bool:
    return bool(re.fullmatch(r"__index_level_\d+__|__null_dask_index__", name))


def _index_levels(schema: Any) -> list[Any]:
    try:
        return list(schema.pandas_metadata["index_columns"])
    except (TypeError, ValueError, KeyError, RecursionError):
        return []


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
