"""The data files and codebooks of SOM_PAK and the SOM Toolbox.

A row is a fixed number of components and then any number of labels. Rows are padded to one length,
and read as a table.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, tee
from typing import NamedTuple

import numpy as np

from competitive_cli.data.columns import positional_name, require_width, unique_names
from competitive_cli.data.dataset import Dataset
from competitive_cli.reading.cell_types import NO_QUOTE, clean
from competitive_cli.reading.context import ReadContext
from competitive_cli.reading.formats.delimited import CellSplitter
from competitive_cli.reading.formats.dialect import Dialect
from competitive_cli.reading.line_records import all_lines, line_batches, numbered_lines, rewound
from competitive_cli.reading.lines import Lines, TextReader, excerpt
from competitive_cli.reading.untyped_columns import RawTable, table_chunks
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError

_DIMENSION = re.compile(rb"([1-9]\d{0,8})(\s+(?:hexa|rect|lvq)\b.*)?", re.IGNORECASE)
_COMPONENT = re.compile(rb"[-+]?[.,]?\d[\d.,]*(e[-+]?\d+)?|x|nan")
_QUALIFIERS = (b"weight=", b"fixed=")
# A row this long may be all that `recognises` is shown, and so be cut.
_LONG_ROW = 2**13


class _Header(NamedTuple):
    dimension: int = 0  # if it is stated
    lattice: bool = False
    names: list[bytes] = []  # noqa: RUF012
    label_names: list[bytes] = []  # noqa: RUF012
    first_row: tuple[int, bytes] | None = None  # its line and text

    @property
    def components(self) -> int:
        return self.dimension or len(self.names)


def recognises(lines: list[bytes]) -> bool:
    """A table can have a lone number or `#n` above it too, so the first row must bear them out."""
    header = _header(enumerate(lines))
    if header.lattice or (header.dimension and header.names):
        return True
    if header.components < 2 or not header.first_row:
        return False
    row = header.first_row[1]
    numbers = [bool(_COMPONENT.fullmatch(cell)) for cell in row.split()]
    if len(lines) == header.first_row[0] + 1 and len(row) > _LONG_ROW:
        return all(numbers[: min(header.components, len(numbers) - 1)])
    numeric_labels = len(header.label_names) or int(bool(header.dimension))
    fits = sum(numbers[: header.components]) == header.components
    return fits and sum(numbers[header.components :]) <= numeric_labels


def _header(lines: Iterator[tuple[int, bytes]]) -> _Header:
    header = _Header()
    for number, line in lines:
        first, *rest = line.split()
        if first.lower() == b"#n":
            header = header._replace(names=header.names + rest)
        elif first.lower() == b"#l":
            header = header._replace(label_names=header.label_names + rest)
        elif not header.dimension and (stated := _DIMENSION.fullmatch(line)):
            header = header._replace(dimension=int(stated[1]), lattice=bool(stated[2]))
        elif not first.startswith(b"#"):
            return header._replace(first_row=(number, line))
    return header


def chunks(text: TextReader, context: ReadContext) -> Iterator[Dataset]:
    lines = all_lines(text)
    header = _header(lines)
    dimension = header.components
    require_width(dimension)
    if header.names and len(header.names) != dimension:
        raise InputError(f"the dimension is {dimension}, and #n gives {len(header.names)} names")
    # A label is a word even if it is written as a number. Asked first, to spare a second survey.
    label_names = _texts(header.label_names) or ["label"]
    context.require_verbatim(label_names)

    rows = chain([header.first_row] if header.first_row else [], lines)
    most = max((len(_split(*row, dimension)[0]) for row in rows), default=dimension)
    width = max(most, dimension + len(header.label_names), len(context.columns.names))
    require_width(width)
    label_names += (f"label{at + 1}" for at in range(len(label_names), width - dimension))
    names = _texts(header.names) or list(map(positional_name, range(dimension)))
    names = unique_names([*names, *label_names][:width])
    context.require_verbatim(names[dimension:])
    context.file.found["roles"] = {
        name: "unused" if at else "class" for at, name in enumerate(names[dimension:])
    }

    start = header.first_row[0] if header.first_row else text.line
    batches = line_batches(rewound(text), context.chunk_bytes(width))
    tables, weights = tee(_as_table(batch, start, dimension, width) for batch in batches)
    splitter = CellSplitter(Dialect("\t", NO_QUOTE), [], set())
    table = RawTable(names, (batch for batch, _ in tables), splitter.exact, splitter.fast)
    for chunk, (_, its_weights) in zip(table_chunks(table, context), weights, strict=True):
        yield replace(chunk, weights=its_weights if (its_weights != 1).any() else None)


def _texts(words: list[bytes]) -> list[str]:
    return clean([word.decode() for word in words])


def _split(number: int, line: bytes, dimension: int) -> tuple[list[bytes], float]:
    """A row's components and labels, and its weight. A comment has no cells."""
    if line.startswith(b"#"):
        return [], 1
    cells, weight = line.split(), 1.0
    if b"=" in line:
        for cell in cells:
            if cell.startswith(b"weight="):
                weight = _weight(cell.removeprefix(b"weight="), number)
        cells = [cell for cell in cells if not cell.startswith(_QUALIFIERS)]
    if len(cells) < dimension:
        message = f"expected {dimension} components and found {len(cells)}"
        raise InputError(f"{message}; write x for a missing one", line=number)
    return cells, weight


def _weight(text: bytes, number: int) -> float:
    with suppress(ValueError):
        if 0 <= float(text) < math.inf:
            return float(text)
    message = f"the weight {excerpt(text.decode())} is not a finite number from 0 up"
    raise InputError(message, line=number)


def _as_table(batch: Lines, start: int, dimension: int, width: int) -> tuple[Lines, Array]:
    """The rows from line `start`, each on its own line still, and their weights."""
    rows, weights = [b""] * (batch.line_count + 1), []
    for number, line in numbered_lines(batch):
        cells, weight = _split(number, line, dimension) if number >= start else ([], 1)
        if b"x" in cells:
            cells[:dimension] = [b"?" if cell == b"x" else cell for cell in cells[:dimension]]
        if cells:
            rows[number - batch.line] = b"\t".join(cells) + b"\t" * (width - len(cells))
            weights.append(weight)
    return batch._replace(data=b"\n".join(rows)), np.array(weights)
