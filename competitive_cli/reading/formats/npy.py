"""NumPy's `.npy` files, read a run of rows at a time."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import IO

import numpy as np
from numpy.lib import format as npy

from competitive_cli.data.columns import require_width
from competitive_cli.data.dataset import Dataset
from competitive_cli.reading.context import ReadContext
from competitive_cli.reading.frames import from_array, numeric_words
from competitive_cli.reading.recast import recast
from competitive_cli.reading.stream import ArrayFile
from competitive_cli.reading.typed_columns import finite
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError


def chunks(stream: IO[bytes], context: ReadContext) -> Iterator[Dataset]:
    shape, by_column, dtype = _header(stream)
    rows, width = shape[0], math.prod(shape[1:])
    require_width(width)
    context.set_columns(from_array(np.empty((0, *shape[1:]), dtype)).names)
    file, start, step = context.file, stream.tell(), context.chunk_rows(width)
    file.found["type"] = dtype.name
    if file.stamp and dtype.kind in "fiub" and not (by_column or "compression" in file.found):
        file.array = ArrayFile(file.path, file.place, file.stamp, start, width, dtype)

    def run(offset: int, count: int) -> Array:
        cells = np.empty(count, dtype)
        stream.seek(start + offset * dtype.itemsize)
        if stream.readinto(cells.view(np.uint8).data) < cells.nbytes:  # type: ignore[attr-defined]
            raise InputError("the file is cut short")
        return cells

    verbatim = context.columns.verbatim
    for first in range(0, rows or 1, step):
        count = min(step, rows - first)
        if by_column and len(shape) > 1:
            block = np.stack([run(column * rows + first, count) for column in range(width)], 1)
        else:
            block = run(first * width, count * width).reshape(count, *shape[1:])
        chunk = finite(from_array(block, verbatim), first)
        yield recast(chunk, numeric_words(chunk.attributes, verbatim.__contains__))


def _header(stream: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype]:
    from tokenize import TokenError

    try:
        oldest = npy.read_magic(stream) == (1, 0)
        read = npy.read_array_header_1_0 if oldest else npy.read_array_header_2_0
        shape, by_column, dtype = read(stream)
    except (ValueError, SyntaxError, TypeError, TokenError):
        raise InputError("the .npy file's header is damaged") from None
    if dtype.hasobject or not dtype.itemsize:
        raise InputError("the array holds Python objects; save it as numbers, or as CSV")
    if len(shape) not in (1, 2) or min(shape) < 0 or 0 in shape[1:]:
        raise InputError(f"the array's shape is {shape}; reshape it to rows by columns")
    return shape, by_column, dtype
