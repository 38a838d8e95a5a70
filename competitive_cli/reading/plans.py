"""How each column of a table is read, decided by counting the sorts of all its cells."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from competitive_cli.data.columns import says_id
from competitive_cli.reading import cell_types
from competitive_cli.reading.cell_types import DATES, FRACTIONS, NUMBERS, SORTS, WORDS
from competitive_cli.reading.state import Reading, Reread
from competitive_cli.support.arrays import Array

# A tally is [column][sort], with two more counts: words in quotes, and words but NA without.
QUOTED, BARE = SORTS, SORTS + 1
TALLY_WIDTH = SORTS + 2
NOT_NUMBERS = [*WORDS, cell_types.INFINITE]
# A column with this share of numbers is one of numbers, and its words are mistakes.
_NUMERIC_SHARE = 0.9
# Labels are seldom fractions, so fewer numbers suffice if some are.
_MEASURED_SHARE = 0.7


class Plan(NamedTuple):
    kind: Literal["numeric", "date", "text"]
    month_first: bool = False
    # Which of NA, NaN, null and the like are missing, rather than labels.
    gaps: Literal["all", "bare NA", "none"] = "all"


NUMERIC = Plan("numeric")


def plan_columns(tally: Array, names: Sequence[str], reading: Reading) -> list[Plan]:
    plans = [NUMERIC] * len(names)
    odd = tally[:, [*NOT_NUMBERS, cell_types.CODE]].sum(axis=1).tolist()
    told = reading.ids | reading.spelt | reading.kinds.keys()
    for at, name in enumerate(names):
        if (odd[at] or name in told) and reading.kinds.get(name) != "numeric":
            plans[at] = _plan(tally[at].tolist(), name, reading)
    return plans


def _plan(counts: list[int], name: str, reading: Reading) -> Plan:
    numbers, words, dates, fractions = (
        sum(counts[sort] for sort in group) for group in (NUMBERS, WORDS, DATES, FRACTIONS)
    )
    all_quoted = counts[QUOTED] and not counts[BARE]
    labels = Plan("text", gaps="bare NA" if all_quoted else "none")
    if numbers and not words and name not in (reading.expected or ()):
        labels = Plan("text")
    if reading.keeps_spelling(name):
        return labels
    if dates and dates == numbers + words:
        day, month = counts[cell_types.DAY_FIRST] > 0, counts[cell_types.MONTH_FIRST] > 0
        told_apart = day != month or dates == counts[cell_types.DATE]
        return Plan("date", month) if told_apart else Plan("text")
    if name in reading.ids:
        return NUMERIC if counts[cell_types.WHOLE] == numbers + words else labels
    if counts[cell_types.CODE] and not fractions:
        return labels
    if name in reading.spare or (says_id(name) and not fractions):
        return labels if words or counts[cell_types.INFINITE] else NUMERIC
    share = _MEASURED_SHARE if fractions else _NUMERIC_SHARE
    dashes = words == counts[cell_types.PLACEHOLDER] <= numbers
    mostly = numbers + counts[cell_types.FOREIGN] >= share * (numbers + words)
    return NUMERIC if mostly or dashes else labels


def number_columns(tally: Array, names: Sequence[str], reading: Reading) -> Array:
    """Which columns hold numbers under one decimal mark or the other."""
    numbers = tally[:, [*NUMBERS, cell_types.FOREIGN]].sum(axis=1)
    mostly = numbers >= _MEASURED_SHARE * tally[:, [*NUMBERS, *WORDS]].sum(axis=1)
    told = reading.ids | set(filter(reading.keeps_spelling, [*reading.spelt, *reading.kinds]))
    return mostly & [name not in told for name in names]


def decimal_mark(tally: Array, mark: str) -> str | None:
    """The mark that most of these numbers need, which were tallied under `mark`."""
    own, other = tally[:, [cell_types.MARKED, cell_types.FOREIGN]].sum(axis=0).tolist()
    if own == other:
        return "." if own else None
    return mark if own > other else cell_types.OTHER_MARK[mark]


class Survey:
    """The plans that one pass follows, and the tally of all its tables that must bear them out."""

    def __init__(self, names: Sequence[str], guess: list[Plan], reading: Reading) -> None:
        self.names = names
        self.reading = reading
        self.plans = reading.plans or dict(zip(names, guess, strict=True))
        self.tally = np.zeros((len(names), TALLY_WIDTH), np.int64)

    def add(self, names: Sequence[str], tally: Array) -> None:
        if names is self.names:
            self.tally += tally
            return
        places = {name: at for at, name in enumerate(names)}
        self.tally += tally[[places[name] for name in self.names]]

    def conclude(self) -> None:
        """Start again if the guess was wrong, or to find a bad cell among numbers."""
        if self.reading.plans:
            return
        plans = plan_columns(self.tally, self.names, self.reading)
        bad = self.tally[[plan is NUMERIC for plan in plans]][:, NOT_NUMBERS]
        if bad.any() or plans != list(self.plans.values()):
            self.reading.plans = dict(zip(self.names, plans, strict=True))
            raise Reread
