"""Parquet files, read a batch of rows at a time."""

from __future__ import annotations

from collections.abc import Iterator
from typing import IO

import pyarrow as pa
from pyarrow.parquet import ParquetFile

from competitive_cli.data.dataset import Dataset
from competitive_cli.reading.arrow import from_arrow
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
        empty = pa.record_batch([pa.nulls(0, field.type) for field in schema], schema.names)
        context.set_columns(from_arrow(empty).names)
        first = 0
        # Arrow's threads would call back into the Python stream, and gain nothing.
        for batch in parquet.iter_batches(context.chunk_rows(empty.num_columns), use_threads=False):
            yield finite(from_arrow(batch, context.columns.verbatim), first)
            first += batch.num_rows
        if not first:
            yield from_arrow(empty, context.columns.verbatim)
    except (pa.ArrowException, UnicodeDecodeError, OSError) as error:
        # Arrow reports a bad page as an OSError too, but with no number.
        if isinstance(error, OSError) and error.errno:
            raise
        cause = str(error).partition("\n")[0]
        raise InputError(f"the Parquet file is damaged ({cause})") from None
