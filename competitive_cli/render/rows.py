"""Rows as CSV, JSON, ARFF, a workbook or Parquet, written a chunk at a time.

The chunks agree on names and kinds, and there is at least one. The bytes do not depend on where
they are cut.
"""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, pairwise
from shutil import copyfileobj
from typing import IO, NamedTuple

import numpy as np

from competitive_cli import kernels
from competitive_cli.data.dataset import Attribute, Dataset, number_text
from competitive_cli.data.packed_texts import PackedTexts, picked
from competitive_cli.render.parquet import write_parquet
from competitive_cli.render.text import escape_formula
from competitive_cli.render.workbook.rows import write_xlsx
from competitive_cli.support.arrays import Array, dense, is_sparse
from competitive_cli.support.temporary import Spool

ROW_FORMATS = ("csv", "json", "arff", "xlsx", "parquet")

_LONGEST_NUMBER = 25
_BATCH_BYTES = 2**22
_IS_ALNUM = np.array([bytes([byte]).isalnum() for byte in range(256)])
# How UTF-8 would begin a lone surrogate, which a file's name can hold.
_SURROGATE_START = 0xED
_ARFF_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"})
_ARFF_TYPES = {"text": "string", "date": "date \"yyyy-MM-dd'T'HH:mm:ss.SSS\""}


class _Style(NamedTuple):
    """How a format writes a row."""

    before: Sequence[str]  # the text before each column
    end: str
    missing: str
    labels: Callable[[Sequence[str]], Sequence[str]]
    dates: Callable[[Sequence[str]], Sequence[str]]


def write_rows(
    chunks: Iterable[Dataset], format: str, stream: IO[bytes], relation: str = "complearn"
) -> None:
    """Write in one of `ROW_FORMATS`. Only ARFF has a place for row weights."""
    chunks = iter(chunks)
    first = next(chunks)
    chunks = chain([first], chunks)
    if format == "csv":
        _write_csv(chunks, first.names, stream)
    elif format == "json":
        _write_json(chunks, first.names, stream)
    elif format == "xlsx":
        write_xlsx(chunks, stream)
    elif format == "parquet":
        write_parquet(chunks, stream)
    else:
        _write_arff(chunks, first.attributes, stream, relation)


def _write_csv(chunks: Iterator[Dataset], names: list[str], stream: IO[bytes]) -> None:
    stream.write(f"{','.join(map(_csv_text, names))}\n".encode(errors="replace"))
    # A lone empty cell would be a blank line, which readers skip.
    style = _Style(_commas(len(names)), "\n", "" if len(names) > 1 else '""', _csv_texts, list)
    for chunk in chunks:
        stream.writelines(_dense_rows(chunk, style))


def _each(spell: Callable[[str], str]) -> Callable[[Sequence[str]], Sequence[str]]:
    return lambda texts: list(map(spell, texts))


def _csv_texts(texts: Sequence[str]) -> Sequence[str]:
    """`_csv_text` of each. It changes few of a file's ids and remarks, so those stay packed."""
    if not isinstance(texts, PackedTexts):
        return list(map(_csv_text, texts))
    pool, _, ends = (texts := PackedTexts.joined([texts])).arrays
    odd = ~_IS_ALNUM[texts.first_bytes] | (pool[ends - 1] == ord(" "))
    marks = np.logical_or.reduce([pool == byte for byte in b',"\n\r'])
    odd[np.searchsorted(ends, np.flatnonzero(marks), "right")] = True
    return texts.changed(np.flatnonzero(odd), partial(map, _csv_text))


def _csv_text(text: str) -> str:
    if not text[:1].isalnum():
        text = escape_formula(text)
    special = "," in text or '"' in text or "\n" in text or "\r" in text
    if text and not (special or text[0] in " '" or text[-1] == " "):
        return text
    return '"' + text.replace('"', '""') + '"'


def _write_json(chunks: Iterator[Dataset], names: list[str], stream: IO[bytes]) -> None:
    quoted = json.JSONEncoder(ensure_ascii=False).encode
    before = [(", " if at else ",\n  {") + f"{quoted(name)}: " for at, name in enumerate(names)]
    style = _Style(before, "}", "null", _each(quoted), _each(quoted))
    stream.write(b"[")
    begun = False
    for batch in chain.from_iterable(_dense_rows(chunk, style) for chunk in chunks):
        # Each row starts with a comma, which the first must go without.
        stream.write(batch if begun else batch[1:])
        begun = True
    stream.write(b"\n]\n" if begun else b"]\n")


def _write_arff(
    chunks: Iterator[Dataset], attributes: Sequence[Attribute], stream: IO[bytes], relation: str
) -> None:
    """The header lists every label, so the rows wait in a temporary file until all are known."""
    labels: dict[int, dict[str, None]] = {
        at: {} for at, attribute in enumerate(attributes) if attribute.kind == "nominal"
    }
    style = _Style(_commas(len(attributes)), "\n", "?", _each(_arff_text), _each(_arff_date))
    with Spool() as rows:
        for chunk in chunks:
            for at, known in labels.items():
                known.update(dict.fromkeys(chunk.attributes[at].labels))
            sparse = is_sparse(chunk.values)
            batches = _sparse_rows(chunk, labels, style) if sparse else _dense_rows(chunk, style)
            for batch in batches if chunk.weights is None else _weighted(batches, chunk.weights):
                rows.write(batch)
        header = [f"@relation {_arff_text(relation)}\n"]
        for at, (name, kind, _) in enumerate(attributes):
            declared = _ARFF_TYPES.get(kind, "numeric")
            if at in labels:
                declared = "{" + ",".join(map(_arff_text, labels[at])) + "}"
            header.append(f"@attribute {_arff_text(name)} {declared}")
        stream.write("\n".join([*header, "\n@data\n"]).encode(errors="replace"))
        rows.seek(0)
        copyfileobj(rows, stream)


def _arff_text(text: str) -> str:
    bare = text.isalnum() or re.fullmatch(r"[\w.+-]+", text)
    return text if bare else f"'{text.translate(_ARFF_ESCAPES)}'"


def _arff_date(iso: str) -> str:
    return (iso + ".000")[:23]


def _weighted(batches: Iterable[bytes], weights: Array) -> Iterator[bytes]:
    lines = (line for batch in batches for line in batch.split(b"\n")[:-1])
    for line, weight in zip(lines, weights.tolist(), strict=True):
        yield line + (b"\n" if weight == 1 else f",{{{number_text(weight)}}}\n".encode())


def _sparse_rows(
    chunk: Dataset, declared: dict[int, dict[str, None]], style: _Style
) -> Iterator[bytes]:
    """A zero is left out only where it reads back the same: as 0, or as the first label."""
    values = chunk.values
    label_texts: dict[int, Sequence[str]] = {}
    always_written: dict[int, list[float]] = {}
    for at, (_, kind, labels) in enumerate(chunk.attributes):
        if at in declared and labels and labels[0] == next(iter(declared[at])):
            label_texts[at] = style.labels(labels)
        elif kind != "numeric":
            cells, label_texts[at] = _label_cells(chunk, at, style)
            always_written[at] = cells.tolist()
    for row, (start, end) in enumerate(pairwise(values.indptr)):
        columns, stored = values.indices[start:end].tolist(), values.data[start:end].tolist()
        entries = dict(zip(columns, stored, strict=True))
        entries |= {at: cells[row] for at, cells in always_written.items()}
        texts = (_entry(at, cell, label_texts.get(at)) for at, cell in sorted(entries.items()))
        yield f"{{{','.join(texts)}}}\n".encode(errors="replace")


def _entry(column: int, cell: float, labels: Sequence[str] | None) -> str:
    if math.isnan(cell):
        return f"{column} ?"
    return f"{column} {number_text(cell) if labels is None else labels[int(cell)]}"


def _commas(width: int) -> list[str]:
    return ["", *[","] * (width - 1)]


def _label_cells(chunk: Dataset, at: int, style: _Style) -> tuple[Array, Sequence[str]]:
    """A column that is not numeric, as codes into the labels that it uses, as they are written."""
    kind = chunk.attributes[at].kind
    cells = np.full(len(chunk), np.nan)
    if kind == "relational":
        return cells, []
    codes, labels = chunk.coded(at)
    known = codes >= 0
    # A slice of a large table may hold few of the table's labels.
    if len(labels) > len(chunk):
        used, codes[known] = np.unique(codes[known], return_inverse=True)
        labels = picked(labels, used)
    cells[known] = codes[known]
    return cells, (style.dates if kind == "date" else style.labels)(labels)


def _dense_rows(chunk: Dataset, style: _Style) -> Iterator[bytes]:
    """The rows as text, in batches of bounded size."""
    width = len(chunk.attributes)
    parts: list[Sequence[str]] = [[*style.before, style.end, style.missing]]
    count = len(parts[0])
    first_labels = np.full(width, -1, np.int64)
    codes = {}
    for at, attribute in enumerate(chunk.attributes):
        if attribute.kind != "numeric":
            codes[at], labels = _label_cells(chunk, at, style)
            first_labels[at] = count
            count += len(labels)
            # Each part has a cost of its own, and a wide table can have thousands.
            if isinstance(labels, list) and isinstance(parts[-1], list):
                parts[-1] += labels
            else:
                parts.append(labels)
    strings = PackedTexts.joined(parts)
    if _SURROGATE_START in strings.pool:
        strings = PackedTexts.of([text.encode(errors="replace").decode() for text in strings])
    pool, bounds, lengths = strings.pool, np.append(0, strings.ends), np.append(strings.sizes, 0)

    # The most that each row can take.
    sizes = np.full(len(chunk), bounds[width + 1] + _LONGEST_NUMBER * width)
    for at, cells in codes.items():
        sizes += lengths[np.where(np.isnan(cells), -1, cells + first_labels[at]).astype(np.intp)]
    ends = np.cumsum(sizes)
    start = 0
    while start < len(chunk):
        end = int(np.searchsorted(ends, ends[start] + _BATCH_BYTES))
        rows = np.array(dense(chunk.values[start:end]), float, order="C")
        for at, cells in codes.items():
            rows[:, at] = cells[start:end]
        out = np.empty(sizes[start:end].sum(), np.uint8)
        length = kernels.format_rows(rows, first_labels, pool, bounds, number_text, out)
        yield out[:length].tobytes()
        start = end
