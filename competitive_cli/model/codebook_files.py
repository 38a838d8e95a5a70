"""The codebook of `--start` as another program left it: a table, an array or a SOM_PAK file."""

from __future__ import annotations

import hashlib
import io
import re
import warnings
from pathlib import Path
from tokenize import TokenError
from typing import Any, NamedTuple

import numpy as np

from competitive_cli.data.dataset import Dataset
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.reading import files
from competitive_cli.reading.frames import as_dataset
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError

# The comment by which `export` has its even-shifted hexagons turned back when they are read.
MIRRORED = "# complearn: x is reversed"
_SOM_PAK_HEADER = re.compile(rb"^[ \t]*\d+[ \t]+(hexa|rect)\b(.*)", re.IGNORECASE | re.MULTILINE)
_TOPOLOGIES = {b"hexa": "hexagonal", b"rect": "rectangular"}


class GivenCodebook(NamedTuple):
    rows: Dataset  # one for each unit, in the order of our units
    # What its source says of the lattice.
    width: int | None = None
    height: int | None = None
    topology: str | None = None
    even_shifted: bool | None = None  # which rows lie to the right, if it is hexagonal
    program: str | None = None  # that trained it, where its form shows that
    path: str | None = None
    sha256: str | None = None


def read_codebook(path: str) -> GivenCodebook:
    content = Path(path).read_bytes()
    try:
        if content.startswith(np.lib.format.MAGIC_PREFIX):
            codebook = codebook_of(_array_in(content))
        else:
            codebook = _of_table(rows := files.read([path], ColumnOptions()))
            if rows.sources[0].found.get("format") == "SOM_PAK":
                codebook = _with_stated_lattice(codebook, content)
    except InputError as error:
        # The reader's remedies are options for the data, which do not apply here.
        message = re.sub(r"; [^;]*(?<!\S)--[a-z].*", "; correct the codebook", error.message)
        raise InputError(message, path, error.line) from None
    return codebook._replace(path=path, sha256=hashlib.sha256(content).hexdigest())


def codebook_of(units: Any) -> GivenCodebook:
    """From a data frame, an array of a row per unit, or MiniSom's array of [x][y][column]."""
    try:
        shape = np.shape(units)
    except ValueError:
        raise InputError("the codebook's rows differ in length") from None
    has_fields = getattr(getattr(units, "dtype", None), "names", None)
    if not (len(shape) in (2, 3) or has_fields) or 0 in shape:
        wanted = "a row per unit, or MiniSom's x by y by columns"
        raise InputError(f"the codebook's shape is {shape}; it must have {wanted}")
    if len(shape) < 3:
        return _of_table(as_dataset(units))
    width, height, columns = shape
    rows = as_dataset(np.asarray(units).swapaxes(0, 1).reshape(-1, columns))
    # MiniSom moves its last row to the left, and every second one from there.
    return GivenCodebook(rows, width, height, even_shifted=height % 2 == 0, program="MiniSom")


def _of_table(rows: Dataset) -> GivenCodebook:
    """kohonen names its units V1, V2 and so on, and R writes those names first."""
    if len(rows) and rows.cells(0) == [f"V{at + 1}" for at in range(len(rows))]:
        return GivenCodebook(rows, even_shifted=True, program="kohonen")
    return GivenCodebook(rows)


def _array_in(content: bytes) -> Any:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return np.load(io.BytesIO(content))
    except (ValueError, SyntaxError, TypeError, LookupError, MemoryError, TokenError):
        problem = "is damaged, or holds Python objects"
        raise InputError(f"the .npy file {problem}; save the codebook again, as numbers") from None


def _with_stated_lattice(codebook: GivenCodebook, content: bytes) -> GivenCodebook:
    if not (header := _SOM_PAK_HEADER.search(content)):
        return codebook
    if not (sides := re.match(rb"\s+([1-9]\d{0,8})\s+([1-9]\d{0,8})(\s|$)", header[2])):
        message = "the header lacks the map's width and height; write it as in '4 hexa 6 5 bubble'"
        raise InputError(message, line=content.count(b"\n", 0, header.start()) + 1)
    width, height = int(sides[1]), int(sides[2])
    if width * height != len(codebook.rows):
        found = f"the file has {len(codebook.rows):,}"
        message = f"the header's {width} x {height} map has {width * height:,} units, and {found}"
        raise InputError(f"{message}; is it cut short?")
    rows, topology = codebook.rows, _TOPOLOGIES[header[1].lower()]
    if is_mirrored := MIRRORED.encode() in content:
        rows = rows[mirrored(width, height)]
    return GivenCodebook(rows, width, height, topology, is_mirrored)


def mirrored(width: int, height: int) -> Array:
    """The units with x reversed, which turns either kind of hexagons into the other."""
    return np.arange(width * height).reshape(height, width)[:, ::-1].ravel()
