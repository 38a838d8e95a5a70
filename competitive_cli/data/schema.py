"""What all the blocks of a table have in common, and blocks brought into line with it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from competitive_cli.data.dataset import Attribute, Dataset, Source, recoded
from competitive_cli.data.table import Table, Workers
from competitive_cli.support.arrays import Matrix, is_sparse
from competitive_cli.support.blocks import Blocks, block_rows, layout

_MOST_FLOAT32_CODES = 2**24
_SPARSE_CELLS_PER_ROW = 100


class Schema(NamedTuple):
    """A table but for its rows, just as it would be if they were all read into memory."""

    attributes: tuple[Attribute, ...]  # a text column's labels are left to the blocks
    dtype: np.dtype[Any]
    sparse: bool
    weighted: bool
    file_rows: tuple[int, ...]
    sources: tuple[Source, ...] = ()

    @classmethod
    def of(cls, dataset: Dataset) -> Schema:
        attributes = tuple(
            a._replace(labels=()) if a.kind == "text" else a for a in dataset.attributes
        )
        values, weighted = dataset.values, dataset.weights is not None
        return cls(attributes, values.dtype, is_sparse(values), weighted, (len(dataset),))

    @property
    def texts(self) -> list[int]:
        return [at for at, column in enumerate(self.attributes) if column.kind == "text"]

    @property
    def block_rows(self) -> int:
        return block_rows(len(self.attributes), self.sparse)

    @property
    def block_bytes(self) -> int:
        """In doubles; that of a sparse block can only be guessed."""
        width = len(self.attributes)
        return 8 * self.block_rows * (min(width, _SPARSE_CELLS_PER_ROW) if self.sparse else width)

    @property
    def parts(self) -> list[list[int]]:
        return layout(self.file_rows, self.block_rows)

    def table(
        self, blocks: Blocks[Dataset], workers: Workers | None = None, folder: str = ""
    ) -> Table:
        return Table(self.attributes, blocks, self.sources, self.weighted, workers, folder)


def joined(forms: Sequence[Schema]) -> Schema:
    """The form of several tables, one after the other, which agree on names and kinds."""
    labels = Labels(forms[0].attributes)
    for form in forms:
        labels.moves(form.attributes)
    return Schema(
        labels.attributes(),
        np.result_type(*{form.dtype for form in forms}, labels.dtype()),
        any(form.sparse for form in forms),
        any(form.weighted for form in forms),
        tuple(rows for form in forms for rows in form.file_rows),
        tuple(source for form in forms for source in form.sources),
    )


class Labels:
    """The labels of the nominal columns, numbered as they are first met."""

    def __init__(self, attributes: tuple[Attribute, ...]) -> None:
        self._attributes = attributes
        self._codes: dict[int, dict[str, int]] = {
            at: {} for at, attribute in enumerate(attributes) if attribute.kind == "nominal"
        }
        self.moves(attributes)

    def moves(self, attributes: Sequence[Attribute]) -> dict[int, list[int]]:
        """Meet these labels. Returns their numbers, for the columns that number them otherwise."""
        moves = {}
        for at, codes in self._codes.items():
            moved = [codes.setdefault(label, len(codes)) for label in attributes[at].labels]
            if moved != list(range(len(moved))):
                moves[at] = moved
        return moves

    def attributes(self) -> tuple[Attribute, ...]:
        return with_labels(self._attributes, {at: list(own) for at, own in self._codes.items()})

    def dtype(self) -> type:
        """The least type that holds every label's number."""
        most = max(map(len, self._codes.values()), default=0)
        return np.float32 if most <= _MOST_FLOAT32_CODES else np.float64


def with_labels(
    attributes: tuple[Attribute, ...], labels: Mapping[int, Sequence[str]]
) -> tuple[Attribute, ...]:
    """The very same tuple if there are none, since an encoding binds to each tuple anew."""
    if not labels:
        return attributes
    changed = list(attributes)
    for at, own in labels.items():
        changed[at] = changed[at]._replace(labels=own)
    return tuple(changed)


class Conformer:
    """Gives a table's form to blocks that were read under the attributes `own`."""

    def __init__(self, own: tuple[Attribute, ...], form: Schema) -> None:
        self._form = form
        self._moves = Labels(form.attributes).moves(own)
        self._texts = form.texts

    def __call__(self, block: Dataset) -> Dataset:
        form = self._form
        values: Matrix = recoded(block.values.astype(form.dtype, copy=False), self._moves)
        texts = {at: block.attributes[at].labels for at in self._texts}
        weights = np.ones(len(block)) if form.weighted and block.weights is None else block.weights
        return replace(
            block, attributes=with_labels(form.attributes, texts), values=values, weights=weights
        )
