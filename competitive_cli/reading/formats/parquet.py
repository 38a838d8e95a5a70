"""Parquet files, read a batch of rows at a time."""

from __future__ import annotations

from collections.abc import Iterator
from typing import IO, Any

import numpy as np
import pyarrow as pa
from pyarrow.parquet import ParquetFile

from competitive_cli.data.dataset import Dataset
from competitive_cli.reading.arrow import counted_index, from_arrow, is_unnamed_index, stored_index
from competitive_cli.reading.context import ReadContext
from competitive_cli.reading.typed_columns import finite
from competitive_cli.support.errors import InputError

_BUFFER = 2**16


def chunks(stream: IO[bytes], context: ReadContext) -> Iterator[Dataset]:
    try:
        parquet = ParquetFile(
            stream, buffer_size=_BUFFER, pre_buffer=False, page_checksum_verification=True
        )
        # Arrow's `empty_table` would import pandas.
        schema = parquet.schema_arrow
        empty = pa.record_batch([pa.nulls(0, field.type) for field in schema], schema=schema)
        counted = counted_index(schema, parquet.metadata.num_rows)
        index = _kept_index([*stored_index(schema), *counted], context)
        names = from_arrow(empty, (), index).names
        context.set_columns(names)
        if index:
            context.file.found["roles"] = dict.fromkeys(names[: len(index)], "id")
        first = 0
        # Arrow's threads would call back into the Python stream, and gain nothing.
        for batch in parquet.iter_batches(context.chunk_rows(empty.num_columns), use_threads=False):
            for name in counted.keys() & index:
                batch = batch.append_column(name, _array(counted[name][first:][: len(batch)]))
            yield finite(from_arrow(batch, context.columns.verbatim, index), first)
            first += batch.num_rows
        if not first:
            yield from_arrow(empty, context.columns.verbatim, index)
    except (pa.ArrowException, UnicodeDecodeError, OSError) as error:
        # Arrow reports a bad page as an OSError too, but with no number.
        if isinstance(error, OSError) and error.errno:
            raise
        cause = str(error).partition("\n")[0]
        raise InputError(f"the Parquet file is damaged ({cause})") from None


def _kept_index(index: list[str], context: ReadContext) -> list[str]:
    """The levels of pandas' index that stay, as ids. The first file settles which."""
    if first := context.columns.names:
        return [name for name in first if name in index or name in context.index_names]
    asked = {*context.model_labels, *context.options.id, *context.options.ignore}
    context.index_names = [name for name in index if name in asked or not is_unnamed_index(name)]
    return context.index_names


def _array(numbers: range) -> Any:
    """From a buffer, since Arrow's `array` would import pandas."""
    cells = np.arange(numbers.start, numbers.stop, numbers.step, dtype=np.int64)
    return pa.Array.from_buffers(pa.int64(), len(cells), [None, pa.py_buffer(cells)])
