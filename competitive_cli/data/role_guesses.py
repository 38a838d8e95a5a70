"""The columns that, by their names and cells, are no features: ids, dates, contact details."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np

from competitive_cli.data.columns import (
    FEWEST_ROWS_FOR_DISTINCT,
    are_dates,
    contact_details,
    is_free_text,
    nearly_all,
    number_labels,
    says_date,
    says_id,
    says_prose,
    suggests_id,
)
from competitive_cli.data.table import Table

Role = Literal["feature", "class", "id", "profile", "weight", "unused"]
Verdict = tuple[Role, str]  # with the reason for it

MOST_NUMERIC_CLASSES = 50
# Each label of a feature becomes a column of its own in training.
MOST_FEATURE_LABELS = 200
# Shorter tables have a column that reads 1, 2, 3 by chance.
FEWEST_ROWS_FOR_COUNTING = 5
# Up to this many, the names or postcodes in a column are categories, such as branches.
MOST_CONTACT_LABELS = 20
# Up to this many, whole numbers beside words can be categories, such as chromosomes.
_MOST_WHOLE_LABELS = 30
# A column named like these whose numbers are smaller counts something, such as phones.
_LEAST_CONTACT_NUMBERS = {"postcodes": 500, "phone numbers": 100_000}

# Dates as numbers: a spreadsheet's days, 20210304, and Unix time in seconds and milliseconds.
_DATE_NUMBERS = ((20_000, 60_000), (19_000_101, 21_000_000), (5e8, 3e9), (5e11, 3e12))
# Words in a column that is emptier than this are notes in the margin.
_NOTES_EMPTY = 0.95
_MOSTLY_EMPTY: Verdict = ("unused", "it is mostly empty")
_DATES: Verdict = ("unused", "it holds dates")


def guessed_roles(table: Table, supervised: bool, nominal: set[int]) -> dict[int, Verdict]:
    """The columns that are not plain features. `nominal` ones are features if they can be."""
    verdicts: dict[int, Verdict] = {}
    # The ranges rule most columns out, which spares a wide table a look at each name and cell.
    low, high = table.ranges.low, table.ranges.high
    empty = (table.ranges.missing == len(table)).tolist()
    wide = (high / 2 - low / 2 >= min(len(table) - 1, MOST_NUMERIC_CLASSES) / 4).tolist()
    dated = np.any([(first <= low) & (high < last) for first, last in _DATE_NUMBERS], 0).tolist()
    large = (low >= min(_LEAST_CONTACT_NUMBERS.values())).tolist()
    for at, attribute in enumerate(table.attributes):
        verdict: Verdict | None = None
        if attribute.kind == "relational":
            verdict = ("unused", "it is relational")
        elif empty[at] and len(table):
            verdict = ("unused", "it has no values")
        elif attribute.kind == "date":
            verdict = _DATES
        elif attribute.kind == "text":
            verdict = _judge_text(table, at, supervised)
        elif attribute.kind == "nominal":
            verdict = None if at in nominal else _judge_labels(table, at)
        elif dated[at] and says_date(attribute.name):
            verdict = _DATES
        elif (at == 0 or wide[at]) and len(table.attributes) > 1:
            verdict = _judge_numbers(table, at)
        if verdict is None and attribute.kind == "numeric" and large[at]:
            verdict = _judge_contact_numbers(table, at)
        # What most rows lack cannot name them.
        if verdict and verdict[0] == "id" and 2 * table.ranges.missing[at] > len(table):
            verdict = _MOSTLY_EMPTY
        if verdict:
            verdicts[at] = verdict
    return verdicts


def _judge_numbers(table: Table, at: int) -> Verdict | None:
    name = table.attributes[at].name
    if at == 0 and _counts_rows(table):
        return ("id", "it counts the rows")
    if not suggests_id(name):
        return None
    cells = table.head.column(at)
    cells = cells[~np.isnan(cells)]
    if (cells != np.floor(cells)).any():
        return None
    distinct = len(set(cells.tolist()))
    if nearly_all(distinct, len(cells)):
        return ("id", "it numbers the rows")
    if says_id(name) and distinct > MOST_NUMERIC_CLASSES:
        return ("unused", "it holds identifiers")
    return None


def _judge_contact_numbers(table: Table, at: int) -> Verdict | None:
    what = contact_details(table.attributes[at].name)
    if what not in _LEAST_CONTACT_NUMBERS or table.ranges.low[at] < _LEAST_CONTACT_NUMBERS[what]:
        return None
    if (table.head.column(at) % 1 > 0).any():
        return None
    return _contact_verdict(what)


def _contact_verdict(what: str) -> Verdict:
    return ("unused", f"it holds {what}; --nominal uses them as labels")


def _counts_rows(table: Table) -> bool:
    """Whether the first column goes up by one from 0 or 1, in each file or across them."""
    cells = table.head.column(0)
    if len(cells) < FEWEST_ROWS_FOR_COUNTING or cells[0] not in (0, 1):
        return False
    file_starts = np.cumsum(
        [rows for each in table.sources for rows in each.found.get("file_rows", [each.rows])]
    ).tolist()
    jumps = np.flatnonzero(np.diff(cells) != 1) + 1
    return set(jumps.tolist()) <= set(file_starts)


def _names_rows(name: str, distinct: int, rows: int) -> bool:
    return (rows >= FEWEST_ROWS_FOR_DISTINCT or suggests_id(name)) and nearly_all(distinct, rows)


def _judge_labels(table: Table, at: int) -> Verdict | None:
    attribute = table.attributes[at]
    typed = not declares_labels(table)
    if typed and table.ranges.missing[at] > _NOTES_EMPTY * len(table):
        return _MOSTLY_EMPTY
    if len(attribute.labels) <= 2 < len(table):
        return None
    if len(attribute.labels) > MOST_NUMERIC_CLASSES and are_dates(attribute.labels):
        return _DATES
    if typed and (verdict := _judge_mixed(attribute.name, attribute.labels)):
        return verdict
    counts = table.label_counts[at]
    used, rows = int(np.count_nonzero(counts)), int(counts.sum())
    if _names_rows(attribute.name, used, rows):
        return ("id", "it names the rows")
    if used > MOST_FEATURE_LABELS or used > max(MOST_NUMERIC_CLASSES, rows / 2):
        return ("unused", f"it has {used:,} different labels; --nominal uses it all the same")
    if what := contact_details(attribute.name):
        # As codes they are left out just as they would be as numbers.
        coded = all(sum(map(str.isdigit, label)) >= 4 for label in attribute.labels)
        if used > MOST_CONTACT_LABELS or (coded and what in _LEAST_CONTACT_NUMBERS):
            return _contact_verdict(what)
    return None


def declares_labels(table: Table) -> bool:
    return any(source.found.get("format") == "ARFF" for source in table.sources)


def _judge_mixed(
    name: str, labels: Sequence[str], most_whole: float = _MOST_WHOLE_LABELS
) -> Verdict | None:
    """Measurements that a few words have turned into labels would only mislead."""
    found = number_labels(name, labels)
    if found and found.odd and (found.fractions or found.different > most_whole):
        return ("unused", "it mixes numbers and words; see --missing and --nominal")
    return None


def known_cells(table: Table, at: int) -> list[str]:
    return [cell for cell in table.head.cells(at) if cell is not None]


def are_phrases(cells: Sequence[str]) -> bool:
    return 2 * sum(" " in cell for cell in cells) > len(cells)


def _judge_text(table: Table, at: int, supervised: bool) -> Verdict | None:
    cells = known_cells(table, at)
    if are_dates(cells):
        return _DATES
    name = table.attributes[at].name
    if verdict := _judge_mixed(name, list(dict.fromkeys(cells)), most_whole=math.inf):
        return verdict
    free = is_free_text(cells) or (supervised and says_prose(name) and are_phrases(cells))
    if (not free or suggests_id(name)) and _names_rows(name, len(set(cells)), len(cells)):
        return ("id", "it names the rows")
    if free or declares_labels(table):
        return None if supervised else ("unused", "it is free text; --text uses its words")
    return ("unused", "it has too many different values; --nominal or --text uses it")
