"""How to read columns of undeclared kind, decided by counting the types of all their cells."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import compress, islice
from typing import Literal, NamedTuple

from competitive_cli.data.columns import contact_details, says_id
from competitive_cli.reading import cell_types
from competitive_cli.reading.cell_types import (
    DATES,
    FRACTIONS,
    NUMBERS,
    PLACEHOLDER,
    TYPE_COUNT,
    WORD,
    WORDS,
    WRONG_MARK,
)
from competitive_cli.reading.hints import KnownColumns
from competitive_cli.reading.notations import LIST, PAIR, Notation, stand_for_numbers
from competitive_cli.support.arrays import Array

# Counts are [column][cell type], with two more: words in quotes, and words but NA without.
QUOTED, BARE = TYPE_COUNT, TYPE_COUNT + 1
COUNTS_PER_COLUMN = TYPE_COUNT + 2
NOT_NUMBERS = [*WORDS, cell_types.INFINITE]
# A column with this share of numbers is one of numbers, and its words are mistakes.
_NUMERIC_SHARE = 0.9
# Labels are seldom fractions, so fewer numbers suffice if some are.
_MEASURED_SHARE = 0.7
# Rarer cells with commas are slips among whole numbers.
_CHOICES_SHARE = 0.02
_MOST_SUFFIXED_LABELS = 6
# Among this many answers, someone would have ticked just one option.
_FEWEST_PAIRS = 10


class ColumnRule(NamedTuple):
    kind: Literal["numeric", "date", "text"]
    month_first: bool = False
    # Which of NA, NaN, null and the like are missing, rather than labels.
    missing_words: Literal["all", "bare NA", "none"] = "all"
    plain_only: bool = False  # whether a cell in another notation, such as 12 kg, is a mistake


NUMERIC = ColumnRule("numeric")
_PLAIN = ColumnRule("numeric", plain_only=True)
# By the column's name, the notation, and the type that such a cell has in the counts.
NotationCounts = Counter[tuple[str, Notation, int]]


class CellCounts(NamedTuple):
    """The types of some tables' cells, in the order of `columns`, and the rules that read them."""

    columns: KnownColumns
    counts: Array
    notations: NotationCounts
    # By column, the first few different numbers that have a suffix.
    suffixed: Mapping[str, frozenset[float]] = {}
    rules: Mapping[str, ColumnRule] = {}

    def plus(self, other: CellCounts) -> CellCounts:
        counts = other.counts
        if other.columns.names != self.columns.names:
            places = {name: at for at, name in enumerate(other.columns.names)}
            counts = counts[[places[name] for name in self.columns.names]]
        both = self._replace(counts=self.counts + counts)
        return both.with_notations(other.notations, other.suffixed)

    def with_notations(
        self, notations: NotationCounts, suffixed: Mapping[str, frozenset[float]]
    ) -> CellCounts:
        joint = dict(self.suffixed)
        for name, values in suffixed.items():
            joint[name] = first_few([*joint.get(name, ()), *values])
        return self._replace(notations=self.notations + notations, suffixed=joint)

    def by_column(self) -> dict[str, Counter[Notation]]:
        found: dict[str, Counter[Notation]] = defaultdict(Counter)
        for (name, notation, _), count in self.notations.items():
            found[name][notation] += count
        return found

    def settled(self) -> _Settled:
        """The counts once each column has decided what its notations are."""
        if not self.notations:
            return _Settled(self.counts, set(), set())
        places = {name: at for at, name in enumerate(self.columns.names)}
        numbers, choices, strange = set(), set(), set()
        for name, found in self.by_column().items():
            counts = self.counts[places[name]]
            if self._are_numbers(name, found, counts):
                numbers.add(name)
            elif name not in self.columns.kinds and _are_choices(found, counts):
                choices.add(name)
            else:
                strange.add(name)
        moved = self.counts.copy()
        for (name, notation, written), count in self.notations.items():
            if name not in strange:
                moved[places[name], written] -= count
                moved[places[name], notation.number_type if name in numbers else WORD] += count
        return _Settled(moved, choices, strange)

    def _are_numbers(self, name: str, found: Counter[Notation], counts: Array) -> bool:
        columns, plain = self.columns, bool(counts[NUMBERS].any())
        if columns.kinds.get(name) == "numeric":
            return stand_for_numbers(found, plain, name, columns.units.get(name, ""))
        if (
            name in columns.ids
            or name in columns.verbatim
            or says_id(name)
            or contact_details(name)
        ):
            return False
        plain, suffixed = plain or bool(counts[WRONG_MARK]), name in self.suffixed
        if suffixed and not plain:
            # A few doses or ratings, such as 5 mg and 10 mg, are labels as much as amounts.
            different = len(self.suffixed[name])
            few = different <= _MOST_SUFFIXED_LABELS and 2 * different <= found.total()
            # Only plain numbers are sure enough to make mistakes of the words beside them.
            if few or counts[[PLACEHOLDER, *DATES, WORD]].sum() > found.total():
                return False
        return stand_for_numbers(found, plain, name)

    def best_rules(self) -> dict[str, ColumnRule]:
        columns, (counts, choices, strange) = self.columns, self.settled()
        rules = dict.fromkeys(columns.names, NUMERIC)
        odd = counts[:, [*NOT_NUMBERS, cell_types.CODE]].sum(axis=1).tolist()
        special = columns.ids | columns.verbatim
        for at, name in enumerate(columns.names):
            if (odd[at] or name in special) and columns.kinds.get(name) != "numeric":
                rules[name] = _best_rule(counts[at].tolist(), name, columns)
        for at, name in enumerate(columns.names if choices else ()):
            common = counts[at, WORD] >= _CHOICES_SHARE * counts[at, :TYPE_COUNT].sum()
            if name in choices and name not in special and common:
                rules[name] = ColumnRule("text")
        return rules | {name: _PLAIN for name in strange if rules[name] == NUMERIC}

    def has_bad_numbers(self) -> bool:
        odd = self.settled().counts[:, NOT_NUMBERS].sum(axis=1).tolist()
        return any(self.rules[name].kind == "numeric" for name in compress(self.columns.names, odd))

    def decimal_evidence(self, mark: str) -> DecimalEvidence:
        """What the cells say of the decimal mark, given the `mark` that they were typed under."""
        columns, (counts, choices, _) = self.columns, self.settled()
        numbers = counts[:, [*NUMBERS, WRONG_MARK]].sum(axis=1)
        numeric = numbers >= _MEASURED_SHARE * counts[:, [*NUMBERS, *WORDS]].sum(axis=1)
        if special := columns.ids | columns.verbatim | choices:
            numeric &= [name not in special for name in columns.names]
        right, wrong = counts[:, [cell_types.MARKED, WRONG_MARK]][numeric].sum(axis=0)
        needed = mark if right > wrong else cell_types.OTHER_MARK[mark]
        if right == wrong:
            needed = "." if right else ""
        # With no word and no longer list beside it, 1,4 may be a number after all.
        pairs = self.counts[:, WORD] == 0
        pairs &= [name in choices for name in columns.names] if choices else False
        return DecimalEvidence(needed, numeric, pairs, counts)


def first_few(values: Iterable[float]) -> frozenset[float]:
    """Enough of the different values to tell whether there are many."""
    return frozenset(islice(dict.fromkeys(values), _MOST_SUFFIXED_LABELS + 1))


class _Settled(NamedTuple):
    counts: Array
    choices: set[str]  # the columns of multiple choices
    strange: set[str]  # those whose notations are neither that nor numbers


class DecimalEvidence(NamedTuple):
    needed: str  # the mark that most numbers need, if any do
    numeric: Array  # whether each column holds numbers
    pairs: Array  # whether it would, if the mark were a comma
    counts: Array


def _are_choices(found: Counter[Notation], counts: Array) -> bool:
    """Whether a column's cells with commas list the options that were ticked."""
    commas = counts[WRONG_MARK]
    if found[LIST]:
        return bool(found[PAIR] + found[LIST] >= _NUMERIC_SHARE * commas)
    single_answers = counts[cell_types.WHOLE] or commas < _FEWEST_PAIRS
    return bool(found[PAIR] == commas > 0 and single_answers and not counts[FRACTIONS].any())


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
    symbols = words == counts[PLACEHOLDER] <= numbers - counts[cell_types.MISSING_WORD]
    mostly = numbers + counts[WRONG_MARK] >= share * (numbers + words)
    return NUMERIC if mostly or symbols else labels
