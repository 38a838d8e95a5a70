"""The rows of an ARFF file, read as WEKA reads them."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from competitive_cli.data.columns import suggests_id
from competitive_cli.data.dataset import LONGEST_WHOLE, Dataset, number_text
from competitive_cli.reading.arff_header import Header, pieces, read_header, token_lines, unquote
from competitive_cli.reading.cells import Cells, collect, scan
from competitive_cli.reading.lines import Piece, Text, shown
from competitive_cli.reading.state import Reading, Reread
from competitive_cli.reading.stream import InputFile
from competitive_cli.support.arrays import Array
from competitive_cli.support.errors import InputError, suggestion


class Rows(NamedTuple):
    cells: Cells
    starts: Array  # each row's first cell, and the end of the last
    columns: Array  # by cell
    weights: Array
    sparse: bool  # whether any row is written so


def chunks(text: Text, file: InputFile, reading: Reading) -> Iterator[Dataset]:
    header = read_header(text, file.path)
    reading.meet([attribute.name for attribute in header.attributes], file.path)
    values = _Values(header, file.path, reading)
    scanned = reading.scanned(
        lambda piece: (piece, scanned_rows(piece, values.spelt)),
        pieces(text, reading.chunk_bytes(len(values.spelt))),
    )
    for number, (piece, rows) in enumerate(scanned):
        rows = rows or exact_rows(piece, values.spelt, file.path)
        if rows.sparse and not file.sparse:
            file.sparse = True
            if number:
                raise Reread
        yield values.dataset(rows, file.sparse)
    if file.sparse:
        file.found["sparse"] = True


def scanned_rows(piece: Piece, spelt: bytes) -> Rows | None:
    most = min(len(piece.data) // 2, piece.lines * len(spelt)) + 1
    starts = np.empty(piece.lines + 1, np.int64)
    columns, weights = np.empty(most, np.int32), np.ones(piece.lines)
    sparse = False

    def run(scanner: Any) -> tuple[int, int]:
        nonlocal sparse
        rows = scanner.arff(piece.data, starts, columns, weights)
        sparse = scanner.sparse
        return rows, int(starts[max(rows, 0)])

    if (cells := scan(piece, spelt, most, run)) is None:
        return None
    rows = len(cells.lines)
    return Rows(cells, starts[: rows + 1], columns[: len(cells.values)], weights[:rows], sparse)


def exact_rows(piece: Piece, spelt: bytes, path: str) -> Rows:
    cells: list[tuple[int, str]] = []
    starts, lines, weights = [0], [], []
    sparse = False
    for line, tokens in token_lines(piece, path):
        try:
            weights.append(_take_weight(tokens))
            sparse |= tokens[0] == "{"
            cells += (_sparse_cells if tokens[0] == "{" else _dense_cells)(tokens, len(spelt))
        except ValueError as error:
            raise InputError(str(error), path, line) from None
        starts.append(len(cells))
        lines.append(line)
    columns = np.array([column for column, _ in cells], np.int32)
    return Rows(collect(cells, lines, spelt), np.array(starts), columns, np.array(weights), sparse)


def _take_weight(tokens: list[str]) -> float:
    if len(tokens) < 4 or tokens[-3] != "{" or tokens[-1] != "}":
        return 1.0
    weight = _number(unquote(tokens[-2]))
    if weight is None or not 0 <= weight < math.inf:
        raise ValueError(f"the weight {shown(tokens[-2])} is not a finite number from 0 up")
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
            raise ValueError(f"the sparse index {shown(index)} is not from 0 to {width - 1}")
        if int(digits) in cells:
            raise ValueError(f"the sparse index {index} occurs twice")
        cells[int(digits)] = value
    return sorted(cells.items())


def _number(text: str) -> float | None:
    """A number as Java reads one."""
    text = text.strip()
    if len(text) > 1 and text[-2] in "0123456789." and text[-1] in "dDfF":
        text = text[:-1]
    try:
        return float(text) if text.isascii() and "_" not in text else None
    except ValueError:
        return None


class _Values:
    """Gives the tokens their meaning."""

    def __init__(self, header: Header, path: str, reading: Reading) -> None:
        self.header = header
        self.path = path
        self.reading = reading
        self.missing = frozenset(reading.options.missing)
        self.spelt = bytes(
            kind != "numeric" or reading.keeps_spelling(name) for name, kind, _ in header.attributes
        )
        self.codes = {
            at: {label: code for code, label in enumerate(labels)}
            for at, (_, kind, labels) in enumerate(header.attributes)
            if kind == "nominal"
        }
        # Columns whose labels are met on the way.
        self.open = [
            at
            for at, (_, kind, _) in enumerate(header.attributes)
            if kind == "text" or (kind == "numeric" and self.spelt[at])
        ]

    def dataset(self, rows: Rows, sparse: bool) -> Dataset:
        cells, attributes = rows.cells, list(self.header.attributes)
        for at in self.open:
            # The cells that a sparse row leaves out have the first label.
            omitted = "0" if attributes[at].kind == "numeric" else ""
            self.codes[at] = {omitted: 0} if sparse else {}
        meanings = list(map(self._meaning, cells.tokens, cells.token_columns.tolist()))
        if None in meanings:
            raise self._refusal(rows, meanings.index(None))
        cells.values[cells.spots] = np.array(meanings)[cells.spot_tokens]
        self._keep_long_ids(rows, meanings)
        for at in self.open:
            attributes[at] = attributes[at]._replace(kind="text", labels=list(self.codes[at]))

        shape = (len(cells.lines), len(attributes))
        weights = rows.weights if (rows.weights != 1).any() else None
        if not sparse:
            return Dataset(tuple(attributes), cells.values.reshape(shape), weights)
        from scipy.sparse import csr_array

        matrix = csr_array((cells.values, rows.columns, rows.starts), shape, copy=True)
        matrix.eliminate_zeros()
        return Dataset(tuple(attributes), matrix, weights)

    def _meaning(self, token: str, column: int) -> float | None:
        text = unquote(token)
        kind = "numeric" if column < 0 else self.header.attributes[column].kind
        if text in self.missing or kind == "relational":
            return math.nan
        if kind == "nominal":
            return self.codes[column].get(text)
        if kind == "date":
            from competitive_cli.reading.java_dates import date_reader

            return date_reader(self.header.date_patterns[column])(text)
        if kind == "numeric":
            number = _number(text)
            if number is None or math.isinf(number):
                return None
            if column < 0 or math.isnan(number):
                return number
            text = text if text.isdigit() else number_text(number)
        return self.codes[column].setdefault(text, len(self.codes[column]))

    def _keep_long_ids(self, rows: Rows, meanings: list[Any]) -> None:
        """WEKA rounds a long whole number; in a column of identifiers that would change it."""
        cells = rows.cells
        long = (np.abs(meanings) >= LONGEST_WHOLE) & (cells.token_columns < 0)
        if long.any():
            columns = set(rows.columns[cells.spots[long[cells.spot_tokens]]].tolist())
            names = {self.header.attributes[at].name for at in columns} - self.reading.kinds.keys()
            ids = self.reading.ids
            self.reading.respell(name for name in names if name in ids or suggests_id(name))

    def _refusal(self, rows: Rows, token: int) -> InputError:
        cells = rows.cells
        spot = cells.spots[np.argmax(cells.spot_tokens == token)]
        line = int(cells.lines[np.searchsorted(rows.starts, spot, "right") - 1])
        column = int(rows.columns[spot])
        name, kind, labels = self.header.attributes[column]
        text = unquote(cells.tokens[token])
        if kind == "nominal":
            cause = f"is not one of its declared labels{suggestion(text[:100], labels)}"
        elif kind == "date":
            cause = f"is not a date of the form {shown(self.header.date_patterns[column])}"
        elif _number(text) is None:
            cause = "is not a number; write ? for a missing value"
        else:
            cause = "is infinite; write ? for a missing value"
        return InputError(f"column {shown(name)}: {shown(text)} {cause}", self.path, line)
