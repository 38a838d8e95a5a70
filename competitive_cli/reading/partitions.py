"""The columns that a folder keeps in the names of its partitions, as in `kind=oak/year=2020`."""

from __future__ import annotations

import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from competitive_cli.data.columns import word_kind
from competitive_cli.data.dataset import Attribute, Dataset, Kind
from competitive_cli.reading.cell_types import clean
from competitive_cli.reading.recast import are_numbers, recast
from competitive_cli.support.arrays import is_sparse

_NULLS = ("", "?", "__HIVE_DEFAULT_PARTITION__")


class Partition(NamedTuple):
    """What a file's path within its folder says of all its rows, which may be nothing."""

    kinds: Mapping[str, Kind]  # of all the folder's columns
    labels: Mapping[str, list[str]]  # its one label in each, or none if the cell is missing

    def added_to(self, chunk: Dataset, names: Sequence[str], verbatim: Collection[str]) -> Dataset:
        """The chunk with these columns after its own."""
        if not names:
            return chunk
        attributes = tuple(Attribute(name, "text", self.labels.get(name, [])) for name in names)
        codes = np.array([[0 if labels else np.nan for _, _, labels in attributes]], np.float32)
        kinds = {name: kind for name, kind in self.kinds.items() if name not in verbatim}
        row = recast(Dataset(attributes, codes), kinds)
        cells = np.repeat(row.values, len(chunk), axis=0)
        if is_sparse(chunk.values):
            from scipy.sparse import csr_array, hstack

            values = hstack([chunk.values, csr_array(cells)], "csr")
        else:
            values = np.hstack([chunk.values, cells])
        return replace(chunk, attributes=chunk.attributes + row.attributes, values=values)


def partitions_of(parts: Sequence[str]) -> list[Partition]:
    """For each of a folder's files, given their paths within it."""
    by_file = list(map(_labels, parts))
    by_name: dict[str, list[str]] = {}
    for labels in by_file:
        for name in labels:
            by_name.setdefault(name, []).extend(labels[name])
    kinds = {name: _kind(list(dict.fromkeys(labels))) for name, labels in by_name.items()}
    return [Partition(kinds, labels) for labels in by_file]


def _labels(part: str) -> dict[str, list[str]]:
    pairs = (folder.split("=", 1) for folder in part.split("/")[:-1] if "=" in folder)
    cleaned = (clean([_unescaped(text) for text in pair]) for pair in pairs)
    return {name: [] if cell in _NULLS else [cell] for name, cell in cleaned if name}


def _unescaped(text: str) -> str:
    """A name on disk need not be Unicode, but a label must."""
    from urllib.parse import unquote

    return unquote(text.encode(errors="surrogateescape"), errors="backslashreplace")


def _kind(labels: list[str]) -> Kind:
    # A label stands for a whole file, so the number of rows says nothing about it.
    return "numeric" if are_numbers(labels) else word_kind(labels, sys.maxsize)
