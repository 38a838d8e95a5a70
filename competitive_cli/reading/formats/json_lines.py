"""JSON Lines: an object on each line, whose values are read as the cells of a table.

Arrow's reader is the fast path. It wants one type for each key, so the standard library takes the
batches that it cannot, and finds the line of a mistake.
"""

from __future__ import annotations

import io
import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow.json import ParseOptions, ReadOptions, read_json

from competitive_cli.data.columns import require_width, unique_names
from competitive_cli.data.dataset import LONGEST_WHOLE, Attribute, Dataset, number_text
from competitive_cli.data.packed_texts import PackedTexts
from competitive_cli.kernels.constants import MEASURE, PLAIN_TYPES, WHOLE
from competitive_cli.reading.arrow import from_arrow
from competitive_cli.reading.cell_types import clean
from competitive_cli.reading.cells import Cells, collect
from competitive_cli.reading.context import ReadContext
from competitive_cli.reading.foreign import JSON_DOCUMENT, not_a_table
from competitive_cli.reading.line_records import (
    SURVEY_BYTES,
    line_batches,
    numbered_lines,
    rewound,
    without_comments,
)
from competitive_cli.reading.lines import Lines, TextReader, require_cell_size
from competitive_cli.reading.recast import recast
from competitive_cli.reading.untyped_columns import RawTable, table_chunks
from competitive_cli.support.errors import InputError
from competitive_cli.support.limits import MAX_CELL_BYTES

# What a key holds, in rising order of precedence.
_NULL, _VALUE, _LIST = range(3)
# Arrow overflows its stack on deep nesting, so it gets no row with more brackets than this.
_MOST_BRACKETS = 100
# JSON has none, but people add them.
_COMMENTS = (b"#", b"//", b"```")


def recognises(lines: list[bytes]) -> bool:
    """A long first line may be cut; `chunks` tells whether it is a whole document."""
    rows = [line for line in lines if not line.startswith(_COMMENTS)]
    return len(rows) == 1 or rows[0].endswith(b"}")


def chunks(text: TextReader, context: ReadContext) -> Iterator[Dataset]:
    keys, row_bytes = _survey(text, context)
    names = unique_names(clean([_text(key) for key in keys]))
    lists = {name for name, holds in zip(names, keys.values(), strict=True) if holds == _LIST}
    # A key that every row lacks is a column of missing values, if it is known from elsewhere.
    known, present = context.columns.names or context.model_kinds, set(names)
    if not present.isdisjoint(known):
        names += [name for name in known if name not in present]
    splitter = _Splitter({key: at for at, key in enumerate(keys) if keys[key] != _LIST})
    # Rows that each have few of many keys are far larger in memory than in the file.
    size = min(context.chunk_bytes(len(names)), context.chunk_rows(len(names)) * row_bytes)
    table = RawTable(
        names, _batches(rewound(text), size), splitter.exact, splitter.fast, may_list=True
    )
    for chunk in table_chunks(table, context):
        attributes = (
            Attribute(each.name, "relational") if each.name in lists else each
            for each in chunk.attributes
        )
        yield replace(chunk, attributes=tuple(attributes))


def _batches(text: TextReader, size: int) -> Iterator[Lines]:
    return (without_comments(batch, _COMMENTS) for batch in line_batches(text, size))


def _survey(text: TextReader, context: ReadContext) -> tuple[dict[str, int], int]:
    """What each key holds, and the mean size of a row."""
    if b"\n" not in text.peek(SURVEY_BYTES) and b"\n" not in text.peek(MAX_CELL_BYTES):
        raise not_a_table(*JSON_DOCUMENT)
    keys: dict[str, int] = {}
    rows = size = 0
    for batch in _batches(text, SURVEY_BYTES):
        for key, holds in _keys(batch):
            keys[key] = max(holds, keys.get(key, _NULL))
        require_width(len(keys))
        rows += sum(1 for _ in numbered_lines(batch))
        size += len(batch.data)
    parents = {key[:at] for key in keys for at, letter in enumerate(key) if letter == "."}
    if rows == 1 and (parents or _LIST in keys.values()) and not context.hints:
        raise not_a_table(*JSON_DOCUMENT)
    if not keys:
        raise InputError("the objects have no keys")
    columns = {key: holds for key, holds in keys.items() if holds != _NULL or key not in parents}
    return columns, size // rows


def _keys(batch: Lines) -> Iterator[tuple[str, int]]:
    if (table := _arrow_table(batch)) is not None:
        for key, kind in zip(table.schema.names, table.schema.types, strict=True):
            yield key, _LIST if pa.types.is_list(kind) else _NULL if kind == pa.null() else _VALUE
        return
    for _, row in _objects(batch):
        for key, value in row.items():
            yield key, _LIST if isinstance(value, list) else _NULL if value is None else _VALUE


def _objects(batch: Lines) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in numbered_lines(batch):
        try:
            parsed = json.loads(line.decode())
            row = dict(_flattened(parsed)) if isinstance(parsed, dict) else None
        except json.JSONDecodeError as error:
            cause = f"{error.msg.removesuffix(' at').lower()} at character {error.colno}"
            raise InputError(f"this is not one JSON object ({cause})", line=number) from None
        except (RecursionError, ValueError):
            raise InputError("a value is too long or too deeply nested", line=number) from None
        if row is None:
            raise InputError('each line must be a JSON object, such as {"size": 3}', line=number)
        yield number, row


def _flattened(parsed: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in parsed.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _arrow_table(batch: Lines, schema: Any = None) -> Any:
    """A batch with its objects flattened, or None unless Arrow reads one from each line."""
    lines = [line for _, line in numbered_lines(batch)]
    for line in lines:
        if line[:1] + line[-1:] != b"{}" or line.count(b"{") + line.count(b"[") > _MOST_BRACKETS:
            return None
    try:
        reading = ReadOptions(use_threads=False, block_size=len(batch.data) + 1)
        table = read_json(io.BytesIO(batch.data), reading, ParseOptions(explicit_schema=schema))
        while any(map(pa.types.is_struct, table.schema.types)):
            table = table.flatten()
        distinct = len(set(table.schema.names)) == table.num_columns
    except (pa.ArrowException, UnicodeDecodeError):
        return None
    return table if distinct and table.num_rows == len(lines) else None


def _text(value: Any) -> str:
    if isinstance(value, str):
        # JSON can write half of a character, which nothing could print.
        return value.encode(errors="replace").decode()
    if value is None or value != value:
        return ""
    return number_text(value) if isinstance(value, float) else str(value)


class _Splitter(NamedTuple):
    """Splits a batch into cells."""

    columns: Mapping[str, int]  # by key, but for those that hold lists

    def exact(self, batch: Lines, verbatim: bytes) -> Cells:
        cells: list[tuple[int, float | str]] = []
        lines = []
        for number, row in _objects(batch):
            found: list[float | str] = [""] * len(verbatim)
            for key, value in row.items():
                if (at := self.columns.get(key)) is None:
                    continue
                limit = {int: LONGEST_WHOLE, float: math.inf}.get(type(value))
                if limit and abs(value) < limit and not verbatim[at]:
                    found[at] = float(value)
                else:
                    require_cell_size(text := _text(value), number)
                    found[at] = text
            cells += enumerate(found)
            lines.append(number)
        return collect(cells, lines, verbatim)

    def fast(self, batch: Lines, verbatim: bytes, mark: str) -> Cells | None:
        table = _arrow_table(batch) if len(batch.data) <= MAX_CELL_BYTES else None
        if table is not None and (dates := _dates(table)):
            # Dates are left as strings, for the same rules as in every other table.
            table = _arrow_table(batch, pa.schema([(key, pa.string()) for key in dates]))
        if table is None or _dates(table):
            return None
        keys = [key for key in table.schema.names if key in self.columns]
        if not keys:
            return None
        places = [self.columns[key] for key in keys]
        table = table.select(keys).rename_columns(list(map(str, places)))
        try:
            dataset = from_arrow(table)
        except UnicodeDecodeError:
            return None
        # Such a number may have lost digits already.
        if (np.abs(dataset.values) >= LONGEST_WHOLE).any():
            return None
        dataset = recast(dataset, {str(at): "text" for at in places if verbatim[at]})
        return _cells(dataset, places, [number for number, _ in numbered_lines(batch)], verbatim)


def _dates(table: Any) -> list[str]:
    return [field.name for field in table.schema if pa.types.is_timestamp(field.type)]


def _cells(dataset: Dataset, places: list[int], lines: list[int], verbatim: bytes) -> Cells:
    """A dataset's columns as cells in these places, with its labels for tokens."""
    values = np.full((len(lines), len(verbatim)), np.nan)
    token_ids = values.copy()
    tokens: list[str] = []
    token_columns: list[int] = []
    for at, (_, kind, labels), cells in zip(
        places, dataset.attributes, dataset.values.T, strict=True
    ):
        if kind == "numeric":
            values[:, at] = cells
        else:
            token_ids[:, at] = cells + len(tokens)
            tokens += labels
            token_columns += [at if verbatim[at] else -1] * len(labels)
    counts = np.zeros((len(verbatim), PLAIN_TYPES), np.int32)
    counts[:, WHOLE] = (values == np.floor(values)).sum(axis=0)
    counts[:, MEASURE] = (values > np.floor(values)).sum(axis=0)
    positions = np.flatnonzero(~np.isnan(token_ids))
    return Cells(
        values.reshape(-1),
        np.array(lines, np.int64),
        counts,
        positions.astype(np.int32),
        token_ids.reshape(-1)[positions].astype(np.int32),
        PackedTexts.of(tokens),
        np.array(token_columns, np.int32),
    )
