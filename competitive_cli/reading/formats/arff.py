"""The rows of an ARFF file, read as WEKA reads them."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from competitive_cli.data.columns import suggests_id
from competitive_cli.data.dataset import LONGEST_WHOLE, Dataset, number_text
from competitive_cli.reading.cells import Cells, collect, scan
from competitive_cli.reading.context import ReadContext
from competitive_cli.reading.formats.arff_header import (
    Header,
    batches,
    read_header,
    token_lines,
    unquote,
)
from competitive_cli.reading.formats.java import date_reader, java_number
from competitive_cli.reading.lines import Lines, TextReader, excerpt
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError, suggestion


class ArffRows(NamedTuple):
    cells: Cells
    starts: Array  # each row's first cell, and the end of the last
    columns: Array  # by cell
    weights: Array
    sparse: bool  # whether any row is written so


def recognises(lines: list[bytes]) -> bool:
    declares = any(line.startswith((b"@relation", b"@attribute")) for line in lines)
    # A long opening comment may be all that there is to see.
    return declares or (len(lines) > 1 and all(line.startswith(b"%") for line in lines))


def chunks(text: TextReader, context: ReadContext) -> Iterator[Dataset]:
    header = read_header(text)
    context.set_columns([attribute.name for attribute in header.attributes])
    reader = _TokenReader(header, context)
    parsed = context.parse(
        batches(text, context.chunk_bytes(len(header.attributes))),
        lambda batch: scanned_rows(batch, reader.verbatim),
        lambda batch: exact_rows(batch, reader.verbatim),
    )
    sparse = context.file_plan.sparse
    for number, rows in enumerate(parsed):
        if rows.sparse and not sparse and number:
            context.require_file_plan(sparse=True)
        sparse |= rows.sparse
        yield reader.dataset(rows, sparse)
    if sparse:
        context.file.found["sparse"] = True


def scanned_rows(batch: Lines, verbatim: bytes) -> ArffRows | None:
    most = min(len(batch.data) // 2, batch.line_count * len(verbatim)) + 1
    starts = np.empty(batch.line_count + 1, np.int64)
    columns, weights = np.empty(most, np.int32), np.ones(batch.line_count)
    sparse = False

    def run(scanner: Any) -> tuple[int, int]:
        nonlocal sparse
        rows = scanner.arff(batch.data, starts, columns, weights)
        sparse = scanner.sparse
        return rows, int(starts[max(rows, 0)])

    if (cells := scan(batch, verbatim, most, run)) is None:
        return None
    rows = len(cells.lines)
    return ArffRows(cells, starts[: rows + 1], columns[: len(cells.values)], weights[:rows], sparse)


def exact_rows(batch: Lines, verbatim: bytes) -> ArffRows:
    cells: list[tuple[int, str]] = []
    starts, lines, weights = [0], [], []
    sparse = False
    for line, tokens in token_lines(batch):
        try:
            weights.append(_take_weight(tokens))
            sparse |= tokens[0] == "{"
            cells += (_sparse_cells if tokens[0] == "{" else _dense_cells)(tokens, len(verbatim))
        except ValueError as error:
            raise InputError(str(error), line=line) from None
        starts.append(len(cells))
        lines.append(line)
    columns = np.array([column for column, _ in cells], np.int32)
    return ArffRows(
        collect(cells, lines, verbatim), np.array(starts), columns, np.array(weights), sparse
    )


def _take_weight(tokens: list[str]) -> float:
    if len(tokens) < 4 or tokens[-3] != "{" or tokens[-1] != "}":
        return 1.0
    weight = java_number(unquote(tokens[-2]), lenient=True)
    if weight is None or not 0 <= weight < math.inf:
        raise ValueError(f"the weight {excerpt(tokens[-2])} is not a finite number from 0 up")
    del tokens[-3:]
    return weight


def _dense_cells(tokens: list[str], width: int) -> list[tuple[int, str]]:
    if "{" in tokens or "}" in tokens:
        raise ValueError("the row has a stray brace; quote a value that holds one")
    if len(tokens) != width:
        remedy = "write ? for a missing one" if len(tokens) < width else "quote any with spaces"
        raise ValueError(f"expected {width} values and found {len(tokens)}; {remedy}")
    return list(enumerate(tokens))


def _sparse_cells(tokens: list[str], width: int) -> list[tuple[int, str]]:
    inner = tokens[1:-1]
    if tokens[-1] != "}" or len(inner) % 2 or "{" in inner or "}" in inner:
        raise ValueError("a sparse row must be {index value, index value, ...}")
    cells: dict[int, str] = {}
    for index, value in zip(map(unquote, inner[::2]), inner[1::2], strict=True):
        digits = index.removeprefix("+")
        if not (digits.isdecimal() and len(digits) < 20 and int(digits) < width):
            raise ValueError(f"the sparse index {excerpt(index)} is not from 0 to {width - 1}")
        if int(digits) in cells:
            raise ValueError(f"the sparse index {index} occurs twice")
        cells[int(digits)] = value
    return sorted(cells.items())


class _TokenReader:
    """Turns tokens into numbers, dates and the codes of labels."""

    def __init__(self, header: Header, context: ReadContext) -> None:
        self.header = header
        self.context = context
        self.missing = frozenset(context.options.missing)
        self.verbatim = bytes(
            kind != "numeric" or name in context.columns.verbatim
            for name, kind, _ in header.attributes
        )
        self.codes = {
            at: {label: code for code, label in enumerate(labels)}
            for at, (_, kind, labels) in enumerate(header.attributes)
            if kind == "nominal"
        }
        # Columns whose labels are not declared.
        self.undeclared = [
            at
            for at, (_, kind, _) in enumerate(header.attributes)
            if kind == "text" or (kind == "numeric" and self.verbatim[at])
        ]

    def dataset(self, rows: ArffRows, sparse: bool) -> Dataset:
        cells, attributes = rows.cells, list(self.header.attributes)
        for at in self.undeclared:
            # The cells that a sparse row leaves out have the first label.
            omitted = "0" if attributes[at].kind == "numeric" else ""
            self.codes[at] = {omitted: 0} if sparse else {}
        values = list(map(self._value, cells.tokens, cells.token_columns.tolist()))
        if None in values:
            raise self._refusal(rows, values.index(None))
        cells.values[cells.positions] = np.array(values)[cells.token_ids]
        self._keep_long_ids(rows, values)
        for at in self.undeclared:
            attributes[at] = attributes[at]._replace(kind="text", labels=list(self.codes[at]))

        shape = (len(cells.lines), len(attributes))
        weights = rows.weights if (rows.weights != 1).any() else None
        if not sparse:
            return Dataset(tuple(attributes), cells.values.reshape(shape), weights)
        from scipy.sparse import csr_array

        matrix = csr_array((cells.values, rows.columns, rows.starts), shape, copy=True)
        matrix.eliminate_zeros()
        return Dataset(tuple(attributes), matrix, weights)

    def _value(self, token: str, column: int) -> float | None:
        text = unquote(token)
        kind = "numeric" if column < 0 else self.header.attributes[column].kind
        if text in self.missing or kind == "relational":
            return math.nan
        if kind == "nominal":
            return self.codes[column].get(text)
        if kind == "date":
            return date_reader(self.header.date_patterns[column])(text)
        if kind == "numeric":
            number = java_number(text, lenient=True)
            if number is None or math.isinf(number):
                return None
            if column < 0 or math.isnan(number):
                return number
            text = text if text.isdigit() else number_text(number)
        return self.codes[column].setdefault(text, len(self.codes[column]))

    def _keep_long_ids(self, rows: ArffRows, values: list[Any]) -> None:
        """WEKA rounds a long whole number; in a column of identifiers that would change it."""
        cells = rows.cells
        long = (np.abs(values) >= LONGEST_WHOLE) & (cells.token_columns < 0)
        if long.any():
            columns = set(rows.columns[cells.positions[long[cells.token_ids]]].tolist())
            known = self.context.columns
            names = {self.header.attributes[at].name for at in columns} - known.kinds.keys()
            self.context.require_verbatim((names & known.ids).union(filter(suggests_id, names)))

    def _refusal(self, rows: ArffRows, token: int) -> InputError:
        cells = rows.cells
        position = cells.positions[np.argmax(cells.token_ids == token)]
        line = int(cells.lines[np.searchsorted(rows.starts, position, "right") - 1])
        column = int(rows.columns[position])
        name, kind, labels = self.header.attributes[column]
        text = unquote(cells.tokens[token])
        if kind == "nominal":
            cause = f"is not one of its declared labels{suggestion(text[:100], labels)}"
        elif kind == "date":
            cause = f"is not a date of the form {excerpt(self.header.date_patterns[column])}"
        elif java_number(text, lenient=True) is None:
            cause = "is not a number; write ? for a missing value"
        else:
            cause = "is infinite; write ? for a missing value"
        return InputError(f"column {excerpt(name)}: {excerpt(text)} {cause}", line=line)
