"""A table's schema, and the converting of blocks to it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from competitive_cli.data.dataset import (
    MOST_FLOAT32_CODES,
    NO_METADATA,
    Attribute,
    Dataset,
    Metadata,
    Source,
    recoded,
    with_labels,
)
from competitive_cli.support.arrays import is_sparse
from competitive_cli.support.blocks import Parts, block_rows, layout

_SPARSE_CELLS_PER_ROW = 100


class Schema(NamedTuple):
    """A table's columns, storage type and files. It is the same wherever the rows are kept."""

    attributes: tuple[Attribute, ...]  # a text column's labels may be left to the blocks
    dtype: np.dtype[Any]
    sparse: bool
    weighted: bool
    file_rows: tuple[int, ...]
    sources: tuple[Source, ...] = ()
    metadata: Metadata = NO_METADATA

    @classmethod
    def of(cls, dataset: Dataset) -> Schema:
        """The schema of one chunk, without its text labels and sources."""
        attributes = tuple(
            a._replace(labels=()) if a.kind == "text" else a for a in dataset.attributes
        )
        values, weighted = dataset.values, dataset.weights is not None
        storage = values.dtype, is_sparse(values), weighted
        return cls(attributes, *storage, (len(dataset),), metadata=dataset.metadata)

    @property
    def texts(self) -> list[int]:
        """The positions of the text columns."""
        return [at for at, column in enumerate(self.attributes) if column.kind == "text"]

    @property
    def block_rows(self) -> int:
        return block_rows(len(self.attributes), self.sparse)

    @property
    def block_bytes(self) -> int:
        """The size of a block of doubles. That of a sparse block can only be guessed."""
        width = len(self.attributes)
        return 8 * self.block_rows * (min(width, _SPARSE_CELLS_PER_ROW) if self.sparse else width)

    @property
    def parts(self) -> Parts:
        return layout(self.file_rows, self.block_rows)


def joined(schemas: Sequence[Schema]) -> Schema:
    """The schema of several tables, one after the other, which agree on names and kinds."""
    labels = LabelCodes(schemas[0].attributes)
    for schema in schemas:
        labels.add(schema.attributes)
    return Schema(
        labels.attributes(),
        np.result_type(*{schema.dtype for schema in schemas}, labels.dtype()),
        any(schema.sparse for schema in schemas),
        any(schema.weighted for schema in schemas),
        tuple(rows for schema in schemas for rows in schema.file_rows),
        tuple(source for schema in schemas for source in schema.sources),
        schemas[0].metadata,
    )


class LabelCodes:
    """The labels of the nominal columns, numbered as they are first met."""

    def __init__(self, attributes: tuple[Attribute, ...]) -> None:
        self._attributes = attributes
        self._codes: dict[int, dict[str, int]] = {
            at: {} for at, attribute in enumerate(attributes) if attribute.kind == "nominal"
        }
        self.add(attributes)

    def add(self, attributes: Sequence[Attribute]) -> dict[int, list[int]]:
        """Add these labels. Returns their codes, for each column that numbers them differently."""
        recodings = {}
        for at, codes in self._codes.items():
            new_codes = [codes.setdefault(label, len(codes)) for label in attributes[at].labels]
            if new_codes != list(range(len(new_codes))):
                recodings[at] = new_codes
        return recodings

    def attributes(self) -> tuple[Attribute, ...]:
        return with_labels(self._attributes, {at: list(codes) for at, codes in self._codes.items()})

    def dtype(self) -> type:
        """The smallest type that holds every label's code."""
        most = max(map(len, self._codes.values()), default=0)
        return np.float32 if most <= MOST_FLOAT32_CODES else np.float64


class Conformer:
    """Converts blocks that were read with `attributes` to a table's schema."""

    def __init__(self, attributes: tuple[Attribute, ...], schema: Schema) -> None:
        self._schema = schema
        self._recodings = LabelCodes(schema.attributes).add(attributes)
        self._texts = schema.texts

    def __call__(self, block: Dataset) -> Dataset:
        schema, weights = self._schema, block.weights
        texts = {at: block.attributes[at].labels for at in self._texts}
        return replace(
            block,
            attributes=with_labels(schema.attributes, texts),
            values=recoded(block.values.astype(schema.dtype, copy=False), self._recodings),
            weights=np.ones(len(block)) if schema.weighted and weights is None else weights,
        )
