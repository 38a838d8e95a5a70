"""What each column is for: a feature, the class, a row's name, or nothing."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import compress
from typing import TYPE_CHECKING, NamedTuple

from competitive_cli.data.adjustments import weighted_outcomes
from competitive_cli.data.columns import MOST_LABELS, says_outcome, suggests_id
from competitive_cli.data.dataset import NO_METADATA, Attribute, Metadata, are_booleans
from competitive_cli.data.dates import SECONDS
from competitive_cli.data.role_guesses import (
    MOST_CONTACT_LABELS,
    MOST_NUMERIC_CLASSES,
    Role,
    Verdict,
    are_phrases,
    guessed_roles,
    known_cells,
)
from competitive_cli.data.selection import FILE_COLUMN, ColumnFinder, Selection
from competitive_cli.data.table import Table
from competitive_cli.options.reading import ColumnOptions
from competitive_cli.support.errors import InputError

if TYPE_CHECKING:
    from competitive_cli.data.field import Field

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
_GIVEN: dict[str, Verdict] = {
    "--class": _CLASS,
    "--id": ("id", "it is named in --id"),
    "--ignore": ("unused", "it is named in --ignore"),
    "--text": ("feature", ""),
    "--row-weight": ("weight", "it weighs the rows"),
}
_PROFILE: Verdict = ("profile", "it is named in --profile")
_NOT_USED: Verdict = ("unused", "not in --use")
MASKED = "masked in every row"
_OFF_THE_CURVE: Verdict = ("unused", "it is no point of the curve; --use takes it by name")
_DECLARED_REASONS = {"id": "the file has it as its index", "unused": "the file sets it aside"}
_OUTCOME_REASON = "it is the class, as its name is an outcome's; --class none trains on it"


class Roles(NamedTuple):
    by_name: Mapping[str, Role]  # every column, in the file's order
    reasons: Mapping[str, str]  # why a column is not a feature, as a clause
    # The class's labels; empty if there is no class, or it is a measurement.
    class_labels: Sequence[str] = ()
    bag_of_words: bool = False
    numeric_class: bool = False  # whether a classifier's labels stand for numbers
    # The profile columns with their kinds and labels, by which new data is read.
    profiled: Sequence[Attribute] = ()
    # The class and the profile columns that --weight has trained on. New data may lack them.
    also_trained: frozenset[str] = frozenset()
    file_column: bool = False  # whether the reader added the column that names each row's file
    # What the file wrote beside a column's numbers, such as kg, or "seconds" for durations.
    units: Mapping[str, str] = {}
    field: Field | None = None  # the grid or the curve that columns make up
    # Of the arcsinh that is usual for a cytometer's channel. A model has them in its features.
    cofactors: Mapping[str, float] = {}
    compensated: bool | None = None  # whether those channels were, for spillover

    @property
    def metadata(self) -> Metadata:
        """What new data should share with training's."""
        return Metadata(field=self.field, compensated=self.compensated)

    def named(self, role: Role) -> list[str]:
        return [name for name in self.by_name if self.by_name[name] == role]

    @property
    def class_name(self) -> str | None:
        return next(iter(self.named("class")), None)

    @property
    def row_weight(self) -> str | None:
        return next(iter(self.named("weight")), None)

    def is_trained(self, name: str) -> bool:
        return self.by_name.get(name) == "feature" or name in self.also_trained


def assign_roles(
    table: Table, options: ColumnOptions, supervised: bool = False, guess: bool = True
) -> Roles:
    """The roles that the options give, and for the other columns those that the data suggests.

    Without `guess`, as for a bare array, the other columns are all features.
    """
    names, chosen = table.names, table.selection(options)
    if options.row_weight is not None:
        table.require_usable_weights()
    nominal, texts = chosen.under("--nominal"), len(chosen.under("--text"))
    metadata = table.schema.metadata
    field, bag = metadata.field, _is_bag_of_words(table)
    if field:
        options.refuse(["field"], "is for a table; a grid is a field already")
    given = _declared_roles(table, options, nominal)
    given |= {at: _GIVEN[flag] for at, flag in chosen.flags.items() if flag in _GIVEN}
    if options.group is not None:
        at = ColumnFinder(names).one(options.group, "--group")
        if options.class_column == "auto" and names[at].strip().casefold() in CLASS_NAMES:
            message = f"--group names {names[at]!r}, which would be the class; see --class"
            raise InputError(message, table.name)
        given[at] = ("id", "it groups the rows for the folds")
    if table.has_file_column:
        _require_several_files(table)
        given.setdefault(len(names) - 1, _PROFILE)
    # No cell of a grid is an id or a class.
    guess = guess and not field
    # The class and the ids are found as they would be without --use and --profile.
    verdicts = (guessed_roles(table, supervised, nominal) if guess else {}) | given
    if guess and options.class_column.lower() == "auto" and _CLASS not in given.values():
        free = [at for at in range(len(names)) if at not in given]
        features = [at for at in free if at not in verdicts]
        verdicts |= _guessed_class(table, free, features, texts, supervised, bag)
    _apply_use_and_profile(table, chosen, verdicts)
    if options.field:
        field = _curve(table, chosen, verdicts)

    target = next((at for at, (role, _) in verdicts.items() if role == "class"), None)
    if supervised and target is None:
        raise InputError("there is no class column to learn; name one with --class", table.name)
    labels = () if target is None else _class_labels(table, target, supervised)
    if supervised and len(verdicts) == len(names) and not texts:
        # With nothing else to learn from, short phrases such as titles are text after all.
        for at in set(table.schema.texts) - chosen.passed_over:
            if at not in given and at != target and are_phrases(known_cells(table, at)):
                del verdicts[at]

    by_name: dict[str, Role] = dict.fromkeys(names, "feature")
    by_name.update((names[at], role) for at, (role, _) in verdicts.items())
    reasons = {names[at]: why for at, (role, why) in sorted(verdicts.items()) if role != "feature"}
    numeric = supervised and target is not None and table.attributes[target].kind == "numeric"
    profiled = [_as_kept(table, at) for at in sorted(verdicts) if verdicts[at] == _PROFILE]
    weights = () if supervised else options.weight
    also = frozenset(names[at] for at in weighted_outcomes(table, [*by_name.values()], weights))
    found = table.has_file_column, _units(table), field, metadata.cofactors, metadata.compensated
    return Roles(by_name, reasons, labels, bag and not field, numeric, profiled, also, *found)


def _curve(table: Table, chosen: Selection, verdicts: dict[int, Verdict]) -> Field:
    """The curve of --field. Other columns get a verdict, unless an option names them outright."""
    from competitive_cli.data.field import Field

    features = [(at, column) for at, column in enumerate(table.attributes) if at not in verdicts]
    dates = [name for name, kind, _ in table.attributes if kind == "date"]
    numbers = [name for _, (name, kind, _) in features if kind == "numeric"]
    if len(numbers) < 2:
        raise InputError("--field needs two or more columns of numbers to train on", table.name)
    curve = Field.curve(numbers, next(iter(dates), ""))
    points = set(curve.cells)
    for at, column in features:
        if column.name not in points and at not in chosen.outright:
            verdicts[at] = _OFF_THE_CURVE
    return curve


def _as_kept(table: Table, at: int) -> Attribute:
    """A profile column with its labels, to match spellings by, unless they may be ids or paths."""
    column = table.attributes[at]
    is_file = table.has_file_column and at == len(table.attributes) - 1
    private = is_file or suggests_id(column.name) or len(column.labels) > MOST_CONTACT_LABELS
    return column._replace(labels=()) if private else column


def _units(table: Table) -> dict[str, str]:
    noted = [source.found.get("notations", {}) for source in reversed(table.sources)]
    return {
        name: found.get("unit", SECONDS)
        for by_name in noted
        for name, found in by_name.items()
        if "unit" in found or "duration" in found
    }


def most_classes(column: Attribute) -> int:
    return MOST_NUMERIC_CLASSES if column.kind == "numeric" else MOST_TEXT_CLASSES


def _require_several_files(table: Table) -> None:
    if len(table.sources) == 1 and "file_rows" not in table.sources[0].found:
        message = f"--profile: there is no column {FILE_COLUMN!r}, and only one file to name"
        raise InputError(f"{message}; give several", table.name)


def _apply_use_and_profile(table: Table, chosen: Selection, verdicts: dict[int, Verdict]) -> None:
    """A column that is named outright overrules a guess. A range or a glob leaves the guess be."""
    for at in chosen.passed_over.difference(_metadata_roles(table)):
        if verdicts.get(at, _NOT_USED)[0] not in ("class", "id"):
            verdicts[at] = _NOT_USED
    nominal, described = chosen.under("--nominal"), False
    for at, flag in sorted(chosen.flags.items()):
        role = verdicts[at][0] if at in verdicts else "feature"
        if flag == "--use" and at in chosen.outright:
            _require_trainable(table, at, role)
            verdicts.pop(at, None)
        elif flag == "--profile" and role == "class":
            described = True
        elif flag == "--profile":
            problem = None if at in nominal else _profile_problem(table.attributes[at], role)
            if problem and at in chosen.outright:
                raise InputError(f"--profile: {table.attributes[at].name!r} {problem}", table.name)
            if not problem and (role == "feature" or at in chosen.outright):
                verdicts[at], described = _PROFILE, True
            else:
                verdicts.setdefault(at, ("unused", "it has too many values for --profile"))
    if not described and "--profile" in chosen.flags.values():
        message = "--profile matches only columns that are left out, such as ids and dates"
        raise InputError(f"{message}; name each that you mean", table.name)


def _require_trainable(table: Table, at: int, guessed: Role) -> None:
    name, kind, _ = table.attributes[at]
    if kind in ("date", "relational"):
        problem = f"is a {kind} column, which cannot be trained on; leave it out"
    elif kind == "text" and guessed != "feature" and not are_phrases(known_cells(table, at)):
        problem = "has too many different values; --nominal or --text says how to use it"
    else:
        return
    raise InputError(f"--use: {name!r} {problem}", table.name)


def _profile_problem(column: Attribute, guessed: Role) -> str | None:
    if column.kind in ("date", "relational"):
        return f"is a {column.kind} column; profile numbers or labels, such as a year or a month"
    many = column.kind == "text" or len(column.labels) > MOST_LABELS
    if many or (column.kind == "nominal" and guessed == "id"):
        return "has too many different labels to tabulate; --nominal does so all the same"
    return None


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
    return verdicts | _metadata_roles(table)


def _metadata_roles(table: Table) -> dict[int, Verdict]:
    if (metadata := table.schema.metadata) == NO_METADATA:
        return {}
    by_name: dict[str, Verdict] = {name: ("unused", why) for name, why in metadata.left_out.items()}
    by_name |= dict.fromkeys(metadata.ids, ("id", "it names the rows"))
    by_name |= dict.fromkeys(metadata.profiled, _PROFILE)
    if metadata.field and len(table):
        empty = (table.ranges.missing == len(table)).tolist()
        by_name |= dict.fromkeys(compress(table.names, empty), ("unused", MASKED))
    return {at: by_name[name] for at, name in enumerate(table.names) if name in by_name}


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
