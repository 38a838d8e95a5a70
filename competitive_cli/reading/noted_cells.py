"""`read_notation` for the cells of a batch, counted by column."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from competitive_cli.data.columns import says_hours
from competitive_cli.data.packed_texts import PackedTexts
from competitive_cli.reading.bulk_cell_types import by_shape
from competitive_cli.reading.cell_types import TYPE_COUNT, WORD
from competitive_cli.reading.cells import Cells
from competitive_cli.reading.column_rules import NotationCounts, first_few
from competitive_cli.reading.notations import (
    TWO_PARTS,
    WRITTEN_TYPES,
    Notation,
    read_notation,
    read_notations,
)
from competitive_cli.support.arrays import NO_INDICES, Array

# A column with more different suffixes or words than these holds words, whatever else follows.
_MOST_SUFFIXES, _MOST_WORDS = 100, 1000
_IS_WRITTEN = np.isin(np.arange(TYPE_COUNT), WRITTEN_TYPES)


class Noted(NamedTuple):
    tokens: Array  # those that have a notation
    values: Array  # of those
    types: Array  # for every token, its type as a number, or -1
    counts: NotationCounts
    suffixed: dict[str, frozenset[float]]
    in_hours: Array = NO_INDICES  # the cells whose two parts are hours and minutes


NOTHING_NOTED = Noted(NO_INDICES, NO_INDICES, NO_INDICES, Counter(), {})


class NotationReader:
    def __init__(self, names: Sequence[str], may_list: bool) -> None:
        self._names = names
        self._may_list = may_list
        # The columns that are no longer worth reading, and then one for the shared tokens.
        self._worded = np.zeros(len(names) + 1, bool)

    def read(self, cells: Cells, texts: PackedTexts, types: Array, mark: str) -> Noted:
        likely = _IS_WRITTEN.take(types) & ~self._worded.take(cells.token_columns)
        likely &= (texts.first_bytes | 32) - ord("a") >= 26
        keys: dict[tuple[Notation, int], int] = {}
        codes, values = np.full(len(texts), -1), np.full(len(texts), np.nan)
        for places, characters in by_shape(texts, np.flatnonzero(likely)):
            if (found := read_notations(characters, mark, self._may_list)) is None:
                continue
            likely[places] = False
            for notation, among, numbers in found:
                for written in WRITTEN_TYPES:
                    if (chosen := among & (types[places] == written)).any():
                        codes[places[chosen]] = keys.setdefault((notation, written), len(keys))
                        values[places[chosen]] = numbers[chosen]
        places = np.flatnonzero(likely)
        for token, text, written in zip(
            places.tolist(), texts.take(places), types[places].tolist(), strict=True
        ):
            if read := read_notation(text, mark, self._may_list):
                codes[token] = keys.setdefault((read[0], written), len(keys))
                values[token] = read[1]
        words = np.bincount(cells.token_columns[(codes < 0) & (types == WORD)] + 1)[1:]
        self._worded[: len(words)] |= words > _MOST_WORDS
        tokens = np.flatnonzero(codes >= 0)
        number_types = np.array([*(notation.number_type for notation, _ in keys), -1])[codes]
        noted = Noted(tokens, values[tokens], number_types, Counter(), {})
        return self._counted(noted, cells, list(keys), codes, values) if keys else noted

    def _counted(
        self,
        noted: Noted,
        cells: Cells,
        keys: list[tuple[Notation, int]],
        codes: Array,
        values: Array,
    ) -> Noted:
        names, among = self._names, codes[cells.token_ids] >= 0
        positions, tokens = cells.positions[among], cells.token_ids[among]
        columns, cell_codes = positions % len(names), codes[tokens]
        pairs, counts = np.unique(cell_codes * len(names) + columns, return_counts=True)
        suffixes: dict[int, set[str]] = defaultdict(set)
        for pair, count in zip(pairs.tolist(), counts.tolist(), strict=True):
            code, column = divmod(pair, len(names))
            noted.counts[(names[column], *keys[code])] = count
            if suffix := keys[code][0].suffix:
                suffixes[column].add(suffix)
        order = np.argsort(columns, kind="stable")
        bounds = np.searchsorted(columns[order], np.add.outer([*suffixes], (0, 1))).tolist()
        for (column, found), (start, end) in zip(suffixes.items(), bounds, strict=True):
            in_column = values[tokens[order[start:end]]]
            noted.suffixed[names[column]] = first_few(
                np.unique(in_column[in_column == in_column]).tolist()
            )
            if len(found) > _MOST_SUFFIXES:
                self._worded[column] = True
        two_parts = np.array([notation in TWO_PARTS for notation, _ in keys])[cell_codes]
        hours = [at for at in np.unique(columns[two_parts]).tolist() if says_hours(names[at])]
        return noted._replace(in_hours=positions[two_parts & np.isin(columns, hours)])
