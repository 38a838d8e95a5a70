"""A table as its file has it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from competitive_cli.arrays import Array, Matrix, dense, is_sparse, stack

Kind = Literal["numeric", "nominal", "date", "text", "relational"]


class Attribute(NamedTuple):
    name: str
    kind: Kind
    # The distinct strings of a nominal or text column, which its cells index.
    labels: Sequence[str] = ()


class Source(NamedTuple):
    """One input file."""

    path: str  # as typed; "-" is standard input
    sha256: str
    rows: int
    # What the reader found: format, encoding, separator, decimal mark, skipped lines.
    found: Mapping[str, Any]


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Rows by attributes, every cell a number.

    A nominal or text cell is an index into its attribute's labels, a date is seconds since
    1970, and NaN is missing. The chunks of one file agree on names and kinds, but each may
    have labels of its own: labels are always matched by name.
    """

    attributes: tuple[Attribute, ...]
    values: Matrix
    weights: Array | None = None
    sources: tuple[Source, ...] = ()

    def __len__(self) -> int:
        return int(self.values.shape[0])

    def __repr__(self) -> str:
        return f"<Dataset of {len(self)} rows and {len(self.attributes)} attributes>"

    def __getitem__(self, rows: slice | Array) -> Dataset:
        weights = None if self.weights is None else self.weights[rows]
        return Dataset(self.attributes, self.values[rows], weights)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), len(self.attributes)

    @property
    def names(self) -> list[str]:
        return [attribute.name for attribute in self.attributes]

    def column(self, index: int) -> Array:
        return dense(self.values[:, index : index + 1])[:, 0]

    def coded(self, index: int) -> tuple[Array, Sequence[str]]:
        """Any column as labels: each row's index into them, or -1 where it is missing."""
        cells = self.column(index)
        attribute = self.attributes[index]
        if attribute.kind in ("nominal", "text"):
            return np.where(np.isnan(cells), -1, cells).astype(np.intp), attribute.labels
        known = ~np.isnan(cells)
        codes = np.full(len(cells), -1, np.intp)
        distinct, codes[known] = np.unique(cells[known], return_inverse=True)
        spell = date_text if attribute.kind == "date" else number_text
        return codes, [spell(number) for number in distinct.tolist()]

    def cells(self, index: int) -> list[Any]:
        """A column as plain values: numbers, strings, ISO 8601 date-times and None."""
        if self.attributes[index].kind == "numeric":
            return [plain_number(number) for number in self.column(index).tolist()]
        codes, labels = self.coded(index)
        return [None if code < 0 else labels[code] for code in codes.tolist()]


def plain_number(number: float) -> float | int | None:
    if number != number:
        return None
    return int(number) if number.is_integer() and abs(number) < 1e16 else number


def number_text(number: float) -> str:
    """The label that a number stands for: 3.0 is "3"."""
    return repr(plain_number(number))


def date_text(seconds: float) -> str:
    from datetime import datetime, timedelta

    return (datetime(1970, 1, 1) + timedelta(milliseconds=round(seconds * 1000))).isoformat()


def concatenate(chunks: Sequence[Dataset]) -> Dataset:
    """The rows of chunks that agree on names and kinds, with their labels merged by name."""
    if len(chunks) == 1:
        return chunks[0]
    values = stack([chunk.values for chunk in chunks])
    attributes = list(chunks[0].attributes)
    for index, attribute in enumerate(attributes):
        if attribute.kind not in ("nominal", "text"):
            continue
        owned = [chunk.attributes[index].labels for chunk in chunks]
        if all(labels is attribute.labels or labels == attribute.labels for labels in owned):
            continue
        merged: dict[str, int] = {}
        cells = []
        for chunk, labels in zip(chunks, owned, strict=True):
            moved = [merged.setdefault(label, len(merged)) for label in labels]
            cells.append(np.array([*moved, np.nan])[chunk.coded(index)[0]])
        values = _with_column(values, index, np.concatenate(cells))
        attributes[index] = attribute._replace(labels=list(merged))
    weights = None
    if any(chunk.weights is not None for chunk in chunks):
        weights = np.concatenate(
            [np.ones(len(chunk)) if chunk.weights is None else chunk.weights for chunk in chunks]
        )
    sources = tuple(source for chunk in chunks for source in chunk.sources)
    return Dataset(tuple(attributes), values, weights, sources)


def _with_column(values: Matrix, index: int, cells: Array) -> Matrix:
    if not is_sparse(values):
        values[:, index] = cells
        return values
    from scipy import sparse

    parts = [values[:, :index], sparse.csr_array(cells[:, None]), values[:, index + 1 :]]
    return sparse.hstack(parts, format="csr")
