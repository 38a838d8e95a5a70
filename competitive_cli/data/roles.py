"""What each column is for: a feature, the class, a row's name, or nothing."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from competitive_cli.data.columns import find_column, says_outcome
from competitive_cli.data.dataset import Attribute, are_booleans
from competitive_cli.data.role_guesses import (
    MOST_NUMERIC_CLASSES,
    Role,
    Verdict,
    are_phrases,
    guessed_roles,
    known_cells,
)
from competitive_cli.data.table import Table
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.support.errors import InputError

CLASS_NAMES = ("class", "label", "target")
MOST_TEXT_CLASSES = 1000
# Why a column of numbers or of text may not do as a class.
_CLASS_PROBLEMS = {
    "numeric": f"is a measurement, not at most {MOST_NUMERIC_CLASSES} whole numbers",
    "text": f"has more than {MOST_TEXT_CLASSES:,} different values",
}
_MOST_OUTCOMES = 5
FEWEST_BAG_WORDS = 50
MOST_BAG_DENSITY = 0.25
_CLASS: Verdict = ("class", "it is the class")
_DECLARED_REASONS = {"id": "the file has it as its index", "unused": "the file sets it aside"}
_OUTCOME_REASON = "it is the class, as its name is an outcome's; --class none trains on it"


class Roles(NamedTuple):
    by_name: Mapping[str, Role]  # every column, in the file's order
    reasons: Mapping[str, str]  # why a column is not a feature, as a clause
    # The class's labels; empty if there is no class, or it is a measurement.
    class_labels: Sequence[str] = ()
    bag_of_words: bool = False
    numeric_class: bool = False  # whether a classifier's labels stand for numbers

    def named(self, role: Role) -> list[str]:
        return [name for name in self.by_name if self.by_name[name] == role]

    @property
    def class_name(self) -> str | None:
        return next(iter(self.named("class")), None)


def assign_roles(
    table: Table, options: ColumnOptions, supervised: bool = False, guess: bool = True
) -> Roles:
    """The roles that the options give, and for the other columns those that the data suggests.

    Without `guess`, as for a bare array, the other columns are all features.
    """
    names = table.names
    given = _given_roles(table, options)
    nominal = {find_column(names, name, "--nominal", table.name) for name in options.nominal}
    bag = _is_bag_of_words(table)
    given = _declared_roles(table, options, nominal) | given
    verdicts = (guessed_roles(table, supervised, nominal) if guess else {}) | given
    if guess and options.class_column.lower() == "auto" and _CLASS not in given.values():
        free = [at for at in range(len(names)) if at not in given]
        features = [at for at in free if at not in verdicts]
        verdicts |= _guessed_class(table, free, features, len(options.text), supervised, bag)

    target = next((at for at, (role, _) in verdicts.items() if role == "class"), None)
    if supervised and target is None:
        raise InputError("there is no class column to learn; name one with --class", table.name)
    labels = () if target is None else _class_labels(table, target, supervised)
    if supervised and len(verdicts) == len(names) and not options.text:
        # With nothing else to learn from, short phrases such as titles are text after all.
        for at in table.schema.texts:
            if at not in given and at != target and are_phrases(known_cells(table, at)):
                del verdicts[at]

    by_name: dict[str, Role] = dict.fromkeys(names, "feature")
    by_name.update((names[at], role) for at, (role, _) in verdicts.items())
    reasons = {names[at]: why for at, (role, why) in sorted(verdicts.items()) if role != "feature"}
    numeric = supervised and target is not None and table.attributes[target].kind == "numeric"
    return Roles(by_name, reasons, labels, bag, numeric)


def most_classes(column: Attribute) -> int:
    return MOST_NUMERIC_CLASSES if column.kind == "numeric" else MOST_TEXT_CLASSES


def _given_roles(table: Table, options: ColumnOptions) -> dict[int, Verdict]:
    """The roles that options give. A column can have only one."""
    names, choice = table.names, options.class_column
    classes = {"auto": (), "none": (), "first": (0,), "last": (len(names) - 1,)}.get(choice.lower())
    if classes is None or (choice in names and not choice.islower()):
        classes = (find_column(names, choice, "--class", table.name),)
    flags = dict.fromkeys(classes, "--class")
    given = dict.fromkeys(classes, _CLASS)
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
            given[at] = (role, f"it is named in {flag}")
    return given


def _declared_roles(table: Table, options: ColumnOptions, nominal: set[int]) -> dict[int, Verdict]:
    """The roles that the first file gives its columns, where no option overrules them."""
    declared = dict(table.sources[0].found.get("roles", {})) if table.sources else {}
    verdicts: dict[int, Verdict] = {}
    for at, name in enumerate(table.names if declared else ()):
        role = declared.get(name)
        if role == "class" and options.class_column.lower() == "auto":
            verdicts |= {} if _CLASS in verdicts.values() else {at: _CLASS}
        elif role in _DECLARED_REASONS and at not in nominal:
            verdicts[at] = (role, _DECLARED_REASONS[role])
    return verdicts


def _guessed_class(
    table: Table, free: list[int], features: list[int], texts: int, supervised: bool, bag: bool
) -> dict[int, Verdict]:
    """The class, if any, among the `free` columns that no option names.

    `features` are those of them that look like features, and `texts` counts the --text columns.
    """
    attributes = table.attributes
    for at in reversed(free):
        named = attributes[at].name.strip().casefold() in CLASS_NAMES
        if named and (not bag or at == len(attributes) - 1):
            return {at: _CLASS}
    # A lone column is more use as a feature.
    if not free or len(free) + texts < 2:
        return {}
    # The last column, if no other feature is nominal. Booleans are 0 and 1, so they are not.
    nominal = [at for at in features if attributes[at].kind == "nominal"]
    if supervised or [at for at in nominal if not are_booleans(attributes[at].labels)] == free[-1:]:
        return {free[-1]: _CLASS}
    if features and len(features) + texts > 1 and not bag and _is_outcome(table, features[-1]):
        return {features[-1]: ("class", _OUTCOME_REASON)}
    return {}


def _is_outcome(table: Table, at: int) -> bool:
    """Whether a column has few labels, and a name that says it is what became of each row."""
    name, kind, _ = table.attributes[at]
    if kind not in ("numeric", "nominal") or not says_outcome(name):
        return False
    return 0 < 2 * len(_categories(table, at, _MOST_OUTCOMES)) <= len(table)


def _categories(table: Table, at: int, most: int) -> Sequence[str]:
    """A column's distinct values; none if there are more than `most`, or they are fractions."""
    labels = table.distinct(at, most) or ()
    numeric = table.attributes[at].kind == "numeric"
    return () if numeric and not all(float(label).is_integer() for label in labels) else labels


def _class_labels(table: Table, at: int, supervised: bool) -> Sequence[str]:
    name, kind, labels = column = table.attributes[at]
    if kind != "nominal":
        labels = _categories(table, at, most_classes(column)) if kind in _CLASS_PROBLEMS else ()
    empty = table.ranges.missing[at] == len(table)
    if supervised and (empty or not labels):
        problem = "has no values" if empty else _CLASS_PROBLEMS.get(kind, f"is a {kind} column")
        remedy = "name another with --class" + (", or use --nominal" if kind == "numeric" else "")
        raise InputError(f"the class column {name!r} {problem}; {remedy}", table.name)
    return labels or ()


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
