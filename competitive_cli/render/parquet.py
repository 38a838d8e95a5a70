"""Rows as Parquet. Arrays are made from buffers, since Arrow's `array` would import pandas."""

from __future__ import annotations

from collections.abc import Iterable
from shutil import copyfileobj
from typing import IO, Any

import numpy as np

from competitive_cli.data.dataset import Dataset
from competitive_cli.render.held_rows import holding
from competitive_cli.support.arrays import Array
from competitive_cli.support.temporary import Spool

_GROUP_ROWS, _GROUP_BYTES = 2**16, 2**27
# As many microseconds fill a timestamp's 64 bits.
_MOST_SECONDS = 9e12


def write_parquet(chunks: Iterable[Dataset], stream: IO[bytes]) -> None:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    types = {
        "nominal": pa.dictionary(pa.int32(), pa.string()),
        "text": pa.string(),
        "date": pa.timestamp("us"),
        "relational": pa.null(),
    }
    # Arrow asks more of a file than a pipe can do.
    with holding(chunks, "parquet") as held, Spool() as file:
        schema = pa.schema(
            (name.encode(errors="replace"), types.get(kind, pa.int64() if whole else pa.float64()))
            for (name, kind, _), whole in zip(held.attributes, held.whole, strict=True)
        )
        with ParquetWriter(file, schema) as writer:
            for rows in held.batches(_GROUP_ROWS, _GROUP_BYTES):
                columns = [_column(rows, at, type) for at, type in enumerate(schema.types)]
                writer.write_batch(pa.record_batch(columns, schema=schema))
        file.seek(0)
        copyfileobj(file, stream)


def _column(rows: Dataset, at: int, type: Any) -> Any:
    import pyarrow as pa

    (_, kind, labels), cells = rows.attributes[at], rows.column(at)
    if kind == "relational":
        return pa.nulls(len(rows))
    if kind == "date":
        return _numbers((cells.clip(-_MOST_SECONDS, _MOST_SECONDS) * 1e6).round(), type)
    if kind == "numeric":
        return _numbers(cells, type)
    encoded = [label.encode(errors="replace") for label in labels]
    bounds = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    buffers = [None, pa.py_buffer(bounds), pa.py_buffer(b"".join(encoded))]
    texts = pa.Array.from_buffers(pa.large_string(), len(labels), buffers)
    texts = texts.take(_numbers(cells, pa.int64())).cast(pa.string())
    # Numbered afresh, as the labels' order depends on the chunks.
    return texts.dictionary_encode() if kind == "nominal" else texts


def _numbers(cells: Array, type: Any) -> Any:
    import pyarrow as pa

    known = ~np.isnan(cells)
    # Adding 0 drops the sign of a zero, which a sparse table would not have kept.
    stored = (np.where(known, cells, 0) + 0).astype(float if type == pa.float64() else np.int64)
    buffers = [pa.py_buffer(np.packbits(known, bitorder="little")), pa.py_buffer(stored)]
    return pa.Array.from_buffers(type, len(cells), buffers)
