"""How to read columns of undeclared kind, decided by counting the types of all their cells."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Literal, NamedTuple

from competitive_cli.data.columns import says_id
from competitive_cli.reading import cell_types
from competitive_cli.reading.cell_types import DATES, FRACTIONS, NUMBERS, TYPE_COUNT, WORDS
from competitive_cli.reading.hints import KnownColumns
from competitive_cli.support.arrays import Array

# Counts are [column][cell type], with two more: words in quotes, and words but NA without.
QUOTED, BARE = TYPE_COUNT, TYPE_COUNT + 1
COUNTS_PER_COLUMN = TYPE_COUNT + 2
NOT_NUMBERS = [*WORDS, cell_types.INFINITE]
# A column with this share of numbers is one of numbers, and its words are mistakes.
_NUMERIC_SHARE = 0.9
# Labels are seldom fractions, so fewer numbers suffice if some are.
_MEASURED_SHARE = 0.7


class ColumnRule(NamedTuple):
    kind: Literal["numeric", "date", "text"]
    month_first: bool = False
    # Which of NA, NaN, null and the like are missing, rather than labels.
    missing_words: Literal["all", "bare NA", "none"] = "all"


NUMERIC = ColumnRule("numeric")


class CellCounts(NamedTuple):
    """The types of some tables' cells, in the order of `columns`, and the rules that read them."""

    columns: KnownColumns
    counts: Array
    rules: Mapping[str, ColumnRule]

    def plus(self, counts: Array, names: Sequence[str]) -> CellCounts:
        if names != self.columns.names:
            places = {name: at for at, name in enumerate(names)}
            counts = counts[[places[name] for name in self.columns.names]]
        return self._replace(counts=self.counts + counts)

    def best_rules(self) -> dict[str, ColumnRule]:
        columns = self.columns
        rules = dict.fromkeys(columns.names, NUMERIC)
        odd = self.counts[:, [*NOT_NUMBERS, cell_types.CODE]].sum(axis=1).tolist()
        special = columns.ids | columns.verbatim
        for at, name in enumerate(columns.names):
            if (odd[at] or name in special) and columns.kinds.get(name) != "numeric":
                rules[name] = _best_rule(self.counts[at].tolist(), name, columns)
        return rules

    def has_bad_numbers(self) -> bool:
        odd = self.counts[:, NOT_NUMBERS].sum(axis=1).tolist()
        return NUMERIC in map(self.rules.__getitem__, compress(self.columns.names, odd))


def _best_rule(counts: list[int], name: str, columns: KnownColumns) -> ColumnRule:
    numbers, words, dates, fractions = (
        sum(map(counts.__getitem__, group)) for group in (NUMBERS, WORDS, DATES, FRACTIONS)
    )
    all_quoted = counts[QUOTED] and not counts[BARE]
    labels = ColumnRule("text", missing_words="bare NA" if all_quoted else "none")
    if numbers and not words and name not in columns.in_model:
        labels = ColumnRule("text")
    if name in columns.verbatim:
        return labels
    if dates and dates == numbers + words:
        day, month = counts[cell_types.DAY_FIRST] > 0, counts[cell_types.MONTH_FIRST] > 0
        order_known = day != month or dates == counts[cell_types.DATE]
        return ColumnRule("date", month) if order_known else ColumnRule("text")
    if name in columns.ids:
        return NUMERIC if counts[cell_types.WHOLE] == numbers + words else labels
    if counts[cell_types.CODE] and not fractions:
        return labels
    if name in columns.ignored or (says_id(name) and not fractions):
        return labels if words or counts[cell_types.INFINITE] else NUMERIC
    share = _MEASURED_SHARE if fractions else _NUMERIC_SHARE
    dashes = words == counts[cell_types.PLACEHOLDER] <= numbers
    mostly = numbers + counts[cell_types.WRONG_MARK] >= share * (numbers + words)
    return NUMERIC if mostly or dashes else labels


def decimal_evidence(
    counts: Array, names: Sequence[str], columns: KnownColumns, mark: str
) -> tuple[Array, str | None]:
    """Which columns hold numbers, and the mark that most of those need. `mark` gave the counts."""
    numbers = counts[:, [*NUMBERS, cell_types.WRONG_MARK]].sum(axis=1)
    numeric = numbers >= _MEASURED_SHARE * counts[:, [*NUMBERS, *WORDS]].sum(axis=1)
    if special := columns.ids | columns.verbatim:
        numeric &= [name not in special for name in names]
    right, wrong = counts[:, [cell_types.MARKED, cell_types.WRONG_MARK]][numeric].sum(axis=0)
    if right == wrong:
        return numeric, "." if right else None
    return numeric, mark if right > wrong else cell_types.OTHER_MARK[mark]
