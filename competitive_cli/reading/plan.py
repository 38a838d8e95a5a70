"""What a pass assumes about the files.

Whatever the plan leaves open, a pass guesses from the first rows. The plan changes only if later
rows overturn a guess, so that an ordinary file is read once.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from competitive_cli.data.columns import word_kind
from competitive_cli.data.dataset import Attribute, Kind
from competitive_cli.reading.column_rules import CellCounts, ColumnRule
from competitive_cli.reading.recast import WORD_KINDS


class FilePlan(NamedTuple):
    encoding: str | None = None
    decimal_mark: str | None = None
    ambiguous_column: int | None = None  # to refuse at the first number such as 1,234
    not_totals: frozenset[int] = frozenset()  # lines that are labelled so, but lack the sums
    failed_line: int | None = None  # where to look for a second table, before giving up
    end_line: int | None = None  # where one begins
    sparse: bool = False  # if one file is, the rows of all are


class ReadPlan(NamedTuple):
    files: Mapping[str, FilePlan] = {}  # by path
    # By the name of a column.
    verbatim: frozenset[str] = frozenset()  # read as words, even if they look like numbers
    rules: Mapping[str, ColumnRule] = {}  # for formats that declare no kinds
    word_kinds: Mapping[str, Kind] = {}  # nominal or text, where no file declares it
    # All the columns of files that list only those with a value, once a later one has shown more.
    sparse_columns: Sequence[str] = ()


class Outline(NamedTuple):
    """A table's number of rows, and its columns with their first labels."""

    rows: int
    attributes: Sequence[Attribute]


def joint_outline(outlines: Sequence[Outline]) -> Outline:
    """Of parts with the same columns. Words outrank every other kind, and numbers none."""
    attributes = []
    for parts in zip(*(outline.attributes for outline in outlines), strict=True):
        kinds = {part.kind for part in parts} - {"numeric"}
        kind = min(kinds.intersection(WORD_KINDS) or kinds or {parts[0].kind})
        labels = dict.fromkeys(chain.from_iterable(part.labels for part in parts))
        attributes.append(Attribute(parts[0].name, kind, list(labels)))
    return Outline(sum(outline.rows for outline in outlines), attributes)


class Evidence(NamedTuple):
    """What all the rows of a pass say about the kinds of the columns."""

    verbatim: frozenset[str]  # the columns that it had to read as words
    cells: CellCounts | None  # from formats that declare no kinds
    words: Outline  # the columns of undeclared words, with their guessed kinds


def revise(plan: ReadPlan, evidence: Evidence) -> ReadPlan:
    """The plan that the evidence calls for. If it differs, the files must be read again."""
    if evidence.cells and not plan.rules:
        rules = evidence.cells.best_rules()
        # Only a pass that is sure of its rules refuses a bad cell, and so can name its line.
        if rules != evidence.cells.rules or evidence.cells.has_bad_numbers():
            return plan._replace(rules=rules)
    rows, words = evidence.words
    kinds = {name: word_kind(labels, rows) for name, _, labels in words}
    if any(kinds[name] != guessed for name, guessed, _ in words):
        return plan._replace(word_kinds=kinds)
    return plan
