"""NumPy's `.npy` files, read a run of rows at a time."""

from __future__ import annotations

import io
import math
import warnings
from collections.abc import Iterator
from typing import IO

import numpy as np
from numpy.lib import format as npy

from competitive_cli.data.columns import require_width
from competitive_cli.data.dataset import Dataset
from competitive_cli.reading.context import ReadContext
from competitive_cli.reading.frames import from_array, numeric_words
from competitive_cli.reading.grids import GridRows, bare_grid
from competitive_cli.reading.recast import recast
from competitive_cli.reading.stream import ArrayFile
from competitive_cli.reading.typed_columns import finite
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError
from competitive_cli.support.limits import require_memory

# Python takes this many bytes of memory to parse one of a header.
_PARSING_COST = 200
_LARGEST_FILE = 2**62


def chunks(stream: IO[bytes], context: ReadContext) -> Iterator[Dataset]:
    shape, by_column, dtype = _header(stream)
    rows, width = shape[0], math.prod(shape[1:])
    require_width(width)
    grid = None
    if len(shape) > 2:
        grid = GridRows(bare_grid(shape[1:]).fitted_to(context.model_field))
        grid.require_first_grid(context.columns.names)
    context.set_columns((grid or from_array)(np.empty((0, *shape[1:]), dtype)).names)
    # A record's fields, or a long string, count as the numbers that would take their room.
    step = context.chunk_rows(width * max(len(dtype.names or ()), dtype.itemsize // 8, 1))
    file, start = context.file, stream.tell()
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
            block = block.reshape((count, *shape[1:]), order="F")
        else:
            block = run(first * width, count * width).reshape(count, *shape[1:])
        try:
            chunk = finite(grid(block) if grid else from_array(block, verbatim), first)
        except SystemError:  # how NumPy fails on a number that is no character
            raise InputError("the file is damaged: a string in it is not Unicode") from None
        yield recast(chunk, numeric_words(chunk.attributes, verbatim.__contains__))


def _header(stream: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype]:
    from tokenize import TokenError

    try:
        # NumPy warns of a header that Python 2 wrote, and Python of odd escapes in one.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            shape, by_column, dtype = _parsed_header(stream)
    except InputError:
        raise
    except (ValueError, SyntaxError, TypeError, LookupError, RecursionError, TokenError):
        raise InputError("the .npy file's header is damaged") from None
    if dtype.hasobject or not dtype.itemsize:
        raise InputError("the array holds Python objects; save it as numbers, or as CSV")
    if not shape or min(shape) < 0 or 0 in shape[1:]:
        raise InputError(f"the array's shape is {shape}; reshape it to rows by columns")
    if math.prod(shape) * dtype.itemsize > _LARGEST_FILE:
        raise InputError("the file is cut short")
    return shape, by_column, dtype


def _parsed_header(stream: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype]:
    """NumPy has no public reader for version 3, so each header is given to it as version 2."""
    version, _ = npy.read_magic(stream)
    length = int.from_bytes(stream.read(2 if version == 1 else 4), "little")
    require_memory(_PARSING_COST * length, "reading the .npy header", "is the file damaged?")
    text = stream.read(length).decode("utf-8" if version > 2 else "latin-1")
    header = text.encode("ascii", "backslashreplace")
    return npy.read_array_header_2_0(
        io.BytesIO(len(header).to_bytes(4, "little") + header), max_header_size=len(header)
    )
