"""The sparse rows of LIBSVM and SVMlight, through scikit-learn's loader.

A column is named after its index as it is written, so it does not matter whether they count from
0 or from 1, and files that use different indices still agree.
"""

from __future__ import annotations

import io
import re
from collections.abc import Iterator
from typing import Any

from competitive_cli.data.columns import require_width
from competitive_cli.data.dataset import Attribute, Dataset
from competitive_cli.reading.context import ReadContext
from competitive_cli.reading.line_records import all_lines, line_batches, numbered_lines, rewound
from competitive_cli.reading.lines import Lines, TextReader
from competitive_cli.reading.typed_columns import finite
from competitive_cli.support.errors import InputError

_PREFIX, _CLASS = "feature", "class"
_PAIR = re.compile(rb"(\d+|qid):([-+]?\.?\d[\d.]*(e[-+]?\d+)?|nan)")
_CLOCK = re.compile(rb"\d+:[0-5]\d(\.\d+)?")
_JUDGED_ROWS = 20


def recognises(lines: list[bytes]) -> bool:
    """Pairs after the first cell, which are not just a table's times or its column of scores."""
    rows = [cells for line in lines if (cells := line.partition(b"#")[0].split())][:_JUDGED_ROWS]
    first = next((cells for cells in rows if len(cells) > 1), [])
    # Only the first cells, since a long row may be cut.
    if not first or not all(map(_PAIR.fullmatch, first[1:100])):
        return False
    pairs = [[cell for cell in cells[:100] if _PAIR.fullmatch(cell)] for cells in rows]
    every = [pair for row in pairs for pair in row]
    scores = max(map(len, pairs)) < 2 and not any(b"." in pair for pair in every)
    return not scores and not all(map(_CLOCK.fullmatch, every))


def chunks(text: TextReader, context: ReadContext) -> Iterator[Dataset]:
    indices = _indices(text, context)
    names = [*(f"{_PREFIX}{index}" for index in indices), _CLASS]
    if context.columns.names and set(context.columns.names) < set(names):
        # The earlier files have these columns too, with nothing but zeros.
        context.require_plan(context.plan._replace(sparse_columns=names))
    context.set_columns(names)
    context.file.found.update(sparse=True, roles={_CLASS: "class"})
    attributes = tuple(Attribute(name, "numeric") for name in names)
    first = 0
    for batch in line_batches(rewound(text), context.chunk_bytes(len(names))):
        chunk = finite(Dataset(attributes, _matrix(batch, indices)), first)
        first += len(chunk)
        yield chunk


def _indices(text: TextReader, context: ReadContext) -> range:
    """Those of this file, of the others so far, and of the model."""
    names = {
        *context.columns.names,
        *context.plan.sparse_columns,
        *context.model_labels,
        *context.model_kinds,
    }
    found = (re.fullmatch(_PREFIX + r"(\d{1,6})", name) for name in names)
    known = [1, *(int(match[1]) for match in found if match)]
    low, high = min(known), max(known)
    for number, line in all_lines(text):
        row = line.partition(b"#")[0]
        if low and re.match(rb"(\S+\s+){0,2}0+:", row):
            low = 0
        # Indices rise along a row; the loader refuses one where they do not.
        last = (row.rpartition(b":")[0].rsplit(None, 1) or [b""])[-1]
        if last.isdigit() and (index := int(last.lstrip(b"0")[:20] or 0)) > high:
            require_width(index - low + 2, number)
            high = index
    return range(low, high + 1)


def _matrix(batch: Lines, indices: range) -> Any:
    try:
        return _loaded(batch.data, indices)
    except (ValueError, OverflowError):
        # The loader does not say where.
        for number, line in numbered_lines(batch):
            try:
                _loaded(line, indices)
            except (ValueError, OverflowError):
                raise InputError(_fault(line), line=number) from None
        raise


def _loaded(data: bytes, indices: range) -> Any:
    from scipy import sparse
    from sklearn.datasets import load_svmlight_file

    # Rows to be clustered or predicted may have no label.
    data = re.sub(rb"\n(?=[^\S\n]*\d+:)", b"\nnan ", b"\n" + data)
    features, labels = load_svmlight_file(
        io.BytesIO(data), n_features=indices.stop, zero_based=True
    )
    parts = [sparse.csr_array(features)[:, indices.start :], sparse.csr_array(labels[:, None])]
    matrix = sparse.hstack(parts, "csr")
    matrix.eliminate_zeros()
    return matrix


def _fault(line: bytes) -> str:
    if re.match(rb"\d+,\d", line):
        return "the row has several labels, and a class can have only one; keep one of them"
    return "a row must be a number and then index:number pairs, with the indices rising"
