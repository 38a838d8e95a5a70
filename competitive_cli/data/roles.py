"""What each column is for: a feature, the class, a row's name, or nothing."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from competitive_cli.data.columns import (
    FEWEST_ROWS_FOR_DISTINCT,
    are_dates,
    contact_details,
    find_column,
    is_free_text,
    nearly_all,
    says_date,
    says_id,
    says_outcome,
    says_prose,
    suggests_id,
)
from competitive_cli.data.dataset import Attribute, are_booleans
from competitive_cli.data.table import Table
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.support.errors import InputError

Role = Literal["feature", "class", "id", "unused"]
_Verdict = tuple[Role, str]

CLASS_NAMES = ("class", "label", "target")
MOST_NUMERIC_CLASSES = 50
MOST_TEXT_CLASSES = 1000
_MOST_OUTCOMES = 5
# Each label of a feature becomes a column of its own in training.
MOST_FEATURE_LABELS = 200
# Shorter tables have a column that reads 1, 2, 3 by chance.
FEWEST_ROWS_FOR_COUNTING = 5
FEWEST_BAG_WORDS = 50
MOST_BAG_DENSITY = 0.25
# Up to this many, the names or postcodes in a column are categories, such as branches.
MOST_CONTACT_LABELS = 20
# A column named like these whose numbers are smaller counts something, such as phones.
_LEAST_CONTACT_NUMBERS = {"postcodes": 500, "phone numbers": 100_000}

# Dates as numbers: a spreadsheet's days, 20210304, and Unix time in seconds and milliseconds.
_DATE_NUMBERS = ((20_000, 60_000), (19_000_101, 21_000_000), (5e8, 3e9), (5e11, 3e12))
_OUTCOME = "it is the class, as its name is an outcome's; --class none trains on it"
_DATES: _Verdict = ("unused", "it holds dates")


class Roles(NamedTuple):
    by_name: Mapping[str, Role]  # every column, in the file's order
    reasons: Mapping[str, str]  # why a column is not a feature, as a clause
    # The class's labels; empty if there is no class, or it is a measurement.
    class_labels: Sequence[str] = ()
    bag_of_words: bool = False
    numeric_class: bool = False  # whether a classifier's labels stand for numbers

    def named(self, role: Role) -> list[str]:
        return [name for name, own in self.by_name.items() if own == role]

    @property
    def class_name(self) -> str | None:
        return next(iter(self.named("class")), None)


def assign_roles(
    table: Table, options: ColumnOptions, supervised: bool = False, guess: bool = True
) -> Roles:
    """The roles that the options give, and for the other columns those that the data suggests.

    Without `guess`, as for a bare array, the other columns are all features.
    """
    names = [attribute.name for attribute in table.attributes]
    told = _told(table, names, options)
    wanted = {find_column(names, name, "--nominal", table.name) for name in options.nominal}
    bag = _is_bag_of_words(table)
    verdicts = (_suggested(table, supervised, wanted) if guess else {}) | told

    why = "it is the class"
    target = next((at for at, (role, _) in told.items() if role == "class"), None)
    if guess and target is None and options.class_column.lower() == "auto":
        free = [at for at in range(len(names)) if at not in told]
        # A lone column is more use as a feature, unless its name says otherwise.
        lone = len(free) + len(options.text) < 2
        target = _named_class(table, free, bag)
        if target is None and free and not lone:
            target = free[-1] if supervised else _only_nominal(table, free, verdicts)
            last = next((at for at in reversed(free) if at not in verdicts), None)
            if target is None and last is not None and not bag and _is_outcome(table, last):
                features = sum(at not in verdicts for at in free) + len(options.text)
                target, why = (last, _OUTCOME) if features > 1 else (None, why)
    labels: Sequence[str] = ()
    if target is not None:
        verdicts[target] = ("class", why)
        labels = _class_labels(table, target, supervised)
    elif supervised:
        raise InputError("there is no class column to learn; name one with --class", table.name)
    if supervised and len(verdicts) == len(names):
        verdicts |= _phrases_as_features(table, verdicts, told)

    by_name: dict[str, Role] = dict.fromkeys(names, "feature")
    by_name.update((names[at], role) for at, (role, _) in verdicts.items())
    reasons = {names[at]: why for at, (role, why) in sorted(verdicts.items()) if role != "feature"}
    numeric = supervised and target is not None and table.attributes[target].kind == "numeric"
    return Roles(by_name, reasons, labels, bag, numeric)


def most_classes(column: Attribute) -> int:
    return MOST_NUMERIC_CLASSES if column.kind == "numeric" else MOST_TEXT_CLASSES


def _told(table: Table, names: list[str], options: ColumnOptions) -> dict[int, _Verdict]:
    """The roles that options give. A column can have only one."""
    choice = options.class_column
    keyword = {"auto": (), "none": (), "first": (0,), "last": (len(names) - 1,)}.get(choice.lower())
    if keyword is None or (choice in names and not choice.islower()):
        keyword = (find_column(names, choice, "--class", table.name),)
    flags = dict.fromkeys(keyword, "--class")
    told: dict[int, _Verdict] = dict.fromkeys(keyword, ("class", ""))
    groups: list[tuple[str, Sequence[str], Role]] = [
        ("--id", options.id, "id"),
        ("--ignore", options.ignore, "unused"),
        ("--text", options.text, "feature"),
    ]
    for flag, columns, role in groups:
        for column in columns:
            at = find_column(names, column, flag, table.name)
            if flags.setdefault(at, flag) != flag:
                message = f"{flags[at]} and {flag} both name the column {names[at]!r}; drop one"
                raise InputError(message, table.name)
            told[at] = (role, f"it is named in {flag}")
    return told


def _suggested(table: Table, supervised: bool, wanted: set[int]) -> dict[int, _Verdict]:
    """The columns that are not plain features. `wanted` ones are features if they can be."""
    verdicts: dict[int, _Verdict] = {}
    empty = (table.ranges.missing == len(table)).tolist()
    # Only numbers that span many values can number the rows, which spares most columns a look.
    spread = table.ranges.high / 2 - table.ranges.low / 2
    spacious = (spread >= min(len(table) - 1, MOST_NUMERIC_CLASSES) / 4).tolist()
    low, high = table.ranges.low, table.ranges.high
    spans = [(first <= low) & (high < last) for first, last in _DATE_NUMBERS]
    dated = np.sum(spans, axis=0).tolist()
    large = (low >= min(_LEAST_CONTACT_NUMBERS.values())).tolist()
    for at, attribute in enumerate(table.attributes):
        verdict: _Verdict | None = None
        if attribute.kind == "relational":
            verdict = ("unused", "it is relational")
        elif empty[at] and len(table):
            verdict = ("unused", "it has no values")
        elif attribute.kind == "date":
            verdict = _DATES
        elif attribute.kind == "text":
            verdict = _judge_text(table, at, supervised)
        elif attribute.kind == "nominal":
            verdict = None if at in wanted else _judge_labels(table, at)
        elif dated[at] and says_date(attribute.name):
            verdict = _DATES
        elif (at == 0 or spacious[at]) and len(table.attributes) > 1:
            verdict = _judge_numbers(table, at)
        if verdict is None and attribute.kind == "numeric" and large[at]:
            verdict = _judge_contact_numbers(table, at)
        if verdict:
            verdicts[at] = verdict
    return verdicts


def _judge_numbers(table: Table, at: int) -> _Verdict | None:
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


def _judge_contact_numbers(table: Table, at: int) -> _Verdict | None:
    what = contact_details(table.attributes[at].name)
    if what not in _LEAST_CONTACT_NUMBERS or table.ranges.low[at] < _LEAST_CONTACT_NUMBERS[what]:
        return None
    if (table.head.column(at) % 1 > 0).any():
        return None
    return _contact_verdict(what)


def _contact_verdict(what: str) -> _Verdict:
    return ("unused", f"it holds {what}; --nominal uses them as labels")


def _counts_rows(table: Table) -> bool:
    """Whether the first column goes up by one from 0 or 1, in each file or across them."""
    cells = table.head.column(0)
    if len(cells) < FEWEST_ROWS_FOR_COUNTING or cells[0] not in (0, 1):
        return False
    file_starts = np.cumsum([source.rows for source in table.sources]).tolist()
    jumps = np.flatnonzero(np.diff(cells) != 1) + 1
    return set(jumps.tolist()) <= set(file_starts)


def _names_rows(name: str, distinct: int, rows: int) -> bool:
    telling = rows >= FEWEST_ROWS_FOR_DISTINCT or suggests_id(name)
    return telling and nearly_all(distinct, rows)


def _judge_labels(table: Table, at: int) -> _Verdict | None:
    attribute = table.attributes[at]
    if len(attribute.labels) <= 2 < len(table):
        return None
    if len(attribute.labels) > MOST_NUMERIC_CLASSES and are_dates(attribute.labels):
        return _DATES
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


def _known_cells(table: Table, at: int) -> list[str]:
    return [cell for cell in table.head.cells(at) if cell is not None]


def _are_phrases(cells: Sequence[str]) -> bool:
    return 2 * sum(" " in cell for cell in cells) > len(cells)


def _judge_text(table: Table, at: int, supervised: bool) -> _Verdict | None:
    cells = _known_cells(table, at)
    if are_dates(cells):
        return _DATES
    name = table.attributes[at].name
    free = is_free_text(cells) or (supervised and says_prose(name) and _are_phrases(cells))
    if (not free or suggests_id(name)) and _names_rows(name, len(set(cells)), len(cells)):
        return ("id", "it names the rows")
    declared = any(source.found.get("format") == "ARFF" for source in table.sources)
    if free or declared:
        return None if supervised else ("unused", "it is free text; --text uses its words")
    return ("unused", "it has too many different values; --nominal or --text uses it")


def _phrases_as_features(
    table: Table, verdicts: Mapping[int, _Verdict], told: Mapping[int, _Verdict]
) -> dict[int, _Verdict]:
    """With nothing else to learn from, short phrases such as titles are text after all."""
    phrases: dict[int, _Verdict] = {}
    if all(role != "feature" for role, _ in verdicts.values()):
        for at, (role, _) in verdicts.items():
            text = at not in told and role != "class" and table.attributes[at].kind == "text"
            if text and _are_phrases(_known_cells(table, at)):
                phrases[at] = ("feature", "")
    return phrases


def _named_class(table: Table, free: list[int], bag: bool) -> int | None:
    for at in reversed(free):
        named = table.attributes[at].name.strip().casefold() in CLASS_NAMES
        if named and (not bag or at == len(table.attributes) - 1):
            return at
    return None


def _is_outcome(table: Table, at: int) -> bool:
    """Whether a column has few labels, and a name that says it is what became of each row."""
    name, kind, _ = table.attributes[at]
    if kind not in ("numeric", "nominal") or not says_outcome(name):
        return False
    labels = table.distinct(at, _MOST_OUTCOMES)
    whole = kind == "nominal" or all(float(label).is_integer() for label in labels or ())
    return bool(labels) and whole and 2 * len(labels or ()) <= len(table)


def _only_nominal(table: Table, free: list[int], verdicts: Mapping[int, _Verdict]) -> int | None:
    """The last column, if no other feature is nominal. Booleans are 0 and 1, so they are not."""
    nominal = [at for at in free if table.attributes[at].kind == "nominal" and at not in verdicts]
    nominal = [at for at in nominal if not are_booleans(table.attributes[at].labels)]
    return free[-1] if nominal == free[-1:] else None


def _class_labels(table: Table, at: int, supervised: bool) -> Sequence[str]:
    name, kind, labels = table.attributes[at]
    found: Sequence[str] | None = labels
    problem = f"has more than {MOST_TEXT_CLASSES:,} different values"
    if kind == "numeric":
        found = table.distinct(at, MOST_NUMERIC_CLASSES)
        if found and not all(float(label).is_integer() for label in found):
            found = None
        problem = f"is a measurement, not at most {MOST_NUMERIC_CLASSES} whole numbers"
    elif kind == "text":
        found = table.distinct(at, MOST_TEXT_CLASSES)
    elif kind != "nominal":
        found, problem = None, f"is a {kind} column"
    if table.ranges.missing[at] == len(table):
        problem = "has no values"
        found = None if supervised else found
    if supervised and not found:
        remedy = "name another with --class" + (", or use --nominal" if kind == "numeric" else "")
        raise InputError(f"the class column {name!r} {problem}; {remedy}", table.name)
    return found or ()


def _is_bag_of_words(table: Table) -> bool:
    """Many columns named by single words, holding counts or weights that are mostly zero."""
    attributes = table.attributes
    if len(attributes) < FEWEST_BAG_WORDS or not len(table):
        return False
    counts = (table.ranges.low >= 0) & (table.ranges.missing == 0)
    counts &= [kind == "numeric" or tuple(labels) == ("0", "1") for _, kind, labels in attributes]
    words = counts & [attribute.name.isalpha() for attribute in attributes]
    if (~counts).sum() > 3 or words.mean() < 0.6:
        return False
    return bool(table.ranges.nonzero[words].mean() <= MOST_BAG_DENSITY * len(table))
