"""Rows as their file has them, and the joining and relabelling of them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate, chain, count
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from competitive_cli.data.dates import date_text
from competitive_cli.data.packed_texts import PackedTexts, picked
from competitive_cli.support.arrays import Array, Matrix, dense, is_sparse, stack

if TYPE_CHECKING:
    from competitive_cli.data.field import Field

Kind = Literal["numeric", "nominal", "date", "text", "relational"]
# By column name: a label as it was typed, and the label that it is read as.
Respellings = Mapping[str, Mapping[str, str]]

# From here up, doubles skip some whole numbers.
LONGEST_WHOLE = 2**53
MOST_FLOAT32_CODES = 2**24
_BYTES_PER_LABEL = 100
# The number that each boolean stands for.
TRUTHS = {"false": "0", "true": "1"}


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
    respelt: Respellings | None = None


class Metadata(NamedTuple):
    """What an instrument's or a grid's format says of the columns, by name."""

    left_out: Mapping[str, str] = {}  # the columns that are no measurements, with the reason
    cofactors: Mapping[str, float] = {}  # of the arcsinh that is usual for a column
    field: Field | None = None
    ids: tuple[str, ...] = ()
    profiled: tuple[str, ...] = ()
    compensated: bool | None = None  # whether a cytometer's channels are, for spillover

    def doubts(self, trained: Metadata) -> list[str]:
        """Why these numbers may not mean what a model's did."""
        doubts = self.field.doubts(trained.field) if self.field else []
        if {self.compensated, trained.compensated} == {True, False}:
            own, other = ("", " not") if self.compensated else (" not", "")
            doubts.append(
                f"it is{own} compensated for spillover, and the model's files were{other}"
            )
        return doubts


NO_METADATA = Metadata()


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
    # Unlike `sources`, these stay true of any part of the rows that Python's `read` gave:
    # whether they were typed by hand, and the options for files that were set, by key.
    hand_typed: bool = False
    read_with: Mapping[str, Any] | None = None
    metadata: Metadata = NO_METADATA

    def __len__(self) -> int:
        return int(self.values.shape[0])

    def __repr__(self) -> str:
        return f"<Dataset of {len(self)} rows and {len(self.attributes)} attributes>"

    def __getitem__(self, rows: slice | Array) -> Dataset:
        weights = None if self.weights is None else self.weights[rows]
        values = self.values[rows]
        # The kernels take no strides, which a slice with a step would have.
        if isinstance(rows, slice) and rows.step not in (None, 1) and not is_sparse(values):
            values, weights = values.copy(), None if weights is None else weights.copy()
        return replace(self, values=values, weights=weights, sources=())

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), len(self.attributes)

    @property
    def memory_size(self) -> int:
        """Roughly, in bytes."""
        values = self.values
        texts = sum(
            _BYTES_PER_LABEL * len(labels)
            + (
                int(labels.sizes.sum())
                if isinstance(labels, PackedTexts)
                else sum(map(len, labels))
            )
            for _, kind, labels in filter(attrgetter("labels"), self.attributes)
            if kind == "text"
        )
        return texts + (12 * values.nnz if is_sparse(values) else values.nbytes)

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
        if attribute.kind == "date":
            return codes, _date_texts(distinct)
        return codes, list(map(number_text, distinct.tolist()))

    def cells(self, index: int) -> list[Any]:
        """A column as plain values: numbers, strings, ISO 8601 date-times and None."""
        if self.attributes[index].kind == "numeric":
            return [plain_number(number) for number in self.column(index).tolist()]
        if self.attributes[index].kind == "relational":
            return [None] * len(self)
        codes, labels = self.coded(index)
        # Only as many of a large table's labels are unpacked as these rows need.
        known = iter(picked(labels, codes[codes >= 0]))
        return [None if code < 0 else next(known) for code in codes.tolist()]

    def rows(self) -> list[list[Any]]:
        """Every row as plain values."""
        whole = Dataset(self.attributes, dense(self.values))
        rows: list[list[Any]] = [list(map(plain_number, row)) for row in whole.values.tolist()]
        for index, attribute in enumerate(self.attributes):
            if attribute.kind != "numeric":
                for row, cell in zip(rows, whole.cells(index), strict=True):
                    row[index] = cell
        return rows


def plain_number(number: float) -> float | int | None:
    if number != number:
        return None
    return int(number) if number.is_integer() and abs(number) < 1e16 else number


def number_text(number: float) -> str:
    """The label that a number stands for: 3.0 is "3"."""
    return repr(plain_number(number))


def rounded_text(number: float, digits: int, grouping: str = "") -> str:
    """To so many digits, but with all those before the point. `grouping` parts the thousands."""
    whole = 10 ** (digits - 1) <= abs(number) < 1e15
    return f"{number:{grouping}.0f}" if whole else f"{number + 0.0:{grouping}.{digits}g}"


def _date_texts(seconds: Array) -> list[str]:
    if ((seconds == seconds.round()) & (np.abs(seconds) < 1e11)).all():
        return np.datetime_as_string(seconds.astype(np.int64).astype("datetime64[s]")).tolist()
    return list(map(date_text, seconds.tolist()))


def numbered(texts: Sequence[str]) -> tuple[Sequence[str], Array]:
    """The distinct texts in order of appearance, and each text's place among them."""
    if isinstance(texts, PackedTexts):
        firsts = texts.firsts()
    else:
        seen: dict[str, int] = {}
        firsts = np.fromiter(map(seen.setdefault, texts, count()), np.intp, len(texts))
    if (is_new := firsts == np.arange(len(texts))).all():
        return texts, firsts
    return picked(texts, np.flatnonzero(is_new)), (np.cumsum(is_new) - 1)[firsts]


def concatenate(chunks: Iterable[Dataset]) -> Dataset:
    """The rows of chunks that agree on names and kinds, with their labels merged by name.

    Chunks that nothing else holds, as from a generator, are freed as they are copied.
    """
    chunks = list(chunks)
    if len(chunks) == 1:
        return chunks[0]
    attributes, recodings = _merged_labels(chunks)
    weights = None
    if any(chunk.weights is not None for chunk in chunks):
        weights = np.concatenate(
            [np.ones(len(chunk)) if chunk.weights is None else chunk.weights for chunk in chunks]
        )
    sources = tuple(source for chunk in chunks for source in chunk.sources)
    parts, metadata = [chunk.values for chunk in chunks], chunks[0].metadata
    del chunks
    if any(len(attribute.labels) > MOST_FLOAT32_CODES for attribute in attributes):
        parts[0] = parts[0].astype(float)
    return Dataset(attributes, _joined(parts, recodings), weights, sources, metadata=metadata)


def _merged_labels(chunks: list[Dataset]) -> tuple[tuple[Attribute, ...], list[dict[int, Array]]]:
    """Attributes with the labels of all the chunks, and each chunk's new codes by column."""
    merged = {}
    recodings: list[dict[int, Array]] = [{} for _ in chunks]
    for index, (_, kind, first) in enumerate(chunks[0].attributes):
        if kind not in ("nominal", "text"):
            continue
        by_chunk = [chunk.attributes[index].labels for chunk in chunks]
        packed = isinstance(first, PackedTexts)
        if all(labels is first or (not packed and labels == first) for labels in by_chunk):
            continue
        every = PackedTexts.joined(by_chunk) if packed else list(chain.from_iterable(by_chunk))
        merged[index], codes = numbered(every)
        ends = list(accumulate(map(len, by_chunk)))
        for recoding, new_codes in zip(recodings, np.split(codes, ends[:-1]), strict=True):
            if (new_codes != np.arange(len(new_codes))).any():
                recoding[index] = new_codes
    return with_labels(chunks[0].attributes, merged), recodings


def _joined(parts: list[Matrix], recodings: list[dict[int, Array]]) -> Matrix:
    if any(map(is_sparse, parts)):
        return stack(list(map(recoded, parts, recodings)))
    end = sum(map(len, parts))
    values = np.empty((end, parts[0].shape[1]), np.result_type(*{part.dtype for part in parts}))
    # The newest first, because an allocator gives memory back from the top.
    while parts:
        rows = values[end - len(parts[-1]) : end]
        rows[:] = parts.pop()
        for index, new_codes in recodings.pop().items():
            rows[:, index] = _recoded_cells(new_codes, rows[:, index])
        end -= len(rows)
    return values


def with_labels(
    attributes: tuple[Attribute, ...], labels: Mapping[int, Sequence[str]]
) -> tuple[Attribute, ...]:
    """The attributes with other labels for the columns at these positions."""
    if not labels:
        # The very same tuple, since an encoding binds to each tuple anew.
        return attributes
    changed = list(attributes)
    for at, column_labels in labels.items():
        changed[at] = changed[at]._replace(labels=column_labels)
    return tuple(changed)


def with_constants(dataset: Dataset, attributes: Sequence[Attribute], cell: float) -> Dataset:
    """The dataset with more columns after its own, which hold `cell` in every row."""
    cells = np.full((len(dataset), len(attributes)), cell, np.float32)
    if is_sparse(dataset.values):
        from scipy.sparse import csr_array, hstack

        values = hstack([dataset.values, csr_array(cells)], "csr")
    else:
        values = np.ascontiguousarray(np.hstack([dataset.values, cells]))
    return replace(dataset, attributes=(*dataset.attributes, *attributes), values=values)


def with_used_labels(dataset: Dataset, columns: Sequence[int]) -> Dataset:
    """The dataset with only those labels of these columns that its rows have."""
    kept, recodings = {}, {}
    for index in columns:
        codes, labels = dataset.coded(index)
        used = np.bincount(codes + 1, minlength=len(labels) + 1)[1:] > 0
        if not used.all():
            kept[index] = picked(labels, np.flatnonzero(used))
            recodings[index] = np.cumsum(used) - 1
    if not kept:
        return dataset
    values = recoded(dataset.values, recodings)
    return Dataset(with_labels(dataset.attributes, kept), values, dataset.weights)


def recoded(values: Matrix, recodings: Mapping[int, Sequence[float] | Array]) -> Matrix:
    """A matrix in which each column in `recodings` has its codes looked up in the new ones."""
    changes = {index: partial(_recoded_cells, codes) for index, codes in recodings.items()}
    return with_columns(values, changes)


def _recoded_cells(new_codes: Sequence[float] | Array, cells: Array) -> Array:
    return np.append(new_codes, np.nan)[np.where(np.isnan(cells), -1, cells).astype(np.intp)]


def with_columns(values: Matrix, changes: Mapping[int, Callable[[Array], Array]]) -> Matrix:
    """A matrix in which each column in `changes` has gone through its function."""
    if not changes:
        return values
    if not is_sparse(values):
        values = values.copy()
        for index, change in changes.items():
            values[:, index] = change(values[:, index])
        return values
    from scipy import sparse

    by_column, stored = values.tocsc(), values.tocoo()
    kept = ~np.isin(stored.col, list(changes))
    parts = [(stored.data[kept], stored.row[kept], stored.col[kept])]
    for index, change in changes.items():
        entries = slice(*by_column.indptr[index : index + 2])
        cells = np.zeros(values.shape[0])
        cells[by_column.indices[entries]] = by_column.data[entries]
        cells = change(cells)
        rows = np.flatnonzero(cells)
        parts.append((cells[rows], rows, np.full(len(rows), index)))
    data, rows, columns = map(np.concatenate, zip(*parts, strict=True))
    return sparse.csr_array((data, (rows, columns)), values.shape)


def are_booleans(labels: Sequence[str]) -> bool:
    """Whether labels are those of Python's, Arrow's or Parquet's boolean type."""
    return 0 < len(labels) <= 2 and set(labels) <= {"False", "True"}
