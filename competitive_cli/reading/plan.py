"""What a pass assumes about the files, the evidence that it finds, and how the two are reconciled.

Whatever the plan leaves open, a pass guesses from the first rows. `revise` returns the plan as it
was if the evidence bears the guesses out, so that an ordinary file is read once.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from competitive_cli.data.columns import word_kind
from competitive_cli.data.dataset import Attribute, Kind
from competitive_cli.reading.recast import WORD_KINDS

if TYPE_CHECKING:
    from competitive_cli.reading.column_rules import CellCounts, ColumnRule, DecimalEvidence


class ReadPlan(NamedTuple):
    # By the path of a file.
    encodings: Mapping[str, str] = {}
    decimal_marks: Mapping[str, str] = {}
    ambiguous_columns: Mapping[str, int] = {}  # to refuse at the first number such as 1,234
    sparse_files: frozenset[str] = frozenset()  # if there is one, the rows of all are sparse
    # By the name of a column.
    verbatim: frozenset[str] = frozenset()  # read as words, even if they look like numbers
    rules: Mapping[str, ColumnRule] = {}  # for formats that declare no kinds
    word_kinds: Mapping[str, Kind] = {}  # nominal or text, where no file declares it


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
    # From part of the file at `path`.
    path: str = ""
    encoding: str | None = None  # which fits bytes that are not UTF-8
    late_sparse_row: bool = False  # after dense chunks
    verbatim: frozenset[str] = frozenset()  # columns that turned out to be words
    # From all of that file.
    decimal: DecimalEvidence | None = None
    # From all the files.
    cells: CellCounts | None = None
    words: Outline = Outline(0, ())  # the columns of undeclared words, with their guessed kinds


def revise(plan: ReadPlan, evidence: Evidence) -> ReadPlan:
    """The plan that the evidence calls for. If it differs, the files must be read again."""
    path = evidence.path
    if evidence.encoding:
        return plan._replace(encodings={**plan.encodings, path: evidence.encoding})
    if evidence.late_sparse_row:
        return plan._replace(sparse_files=plan.sparse_files | {path})
    if not evidence.verbatim <= plan.verbatim:
        return plan._replace(verbatim=plan.verbatim | evidence.verbatim)
    if evidence.decimal:
        return _revise_decimal_mark(plan, path, evidence.decimal)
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


def _revise_decimal_mark(plan: ReadPlan, path: str, found: DecimalEvidence) -> ReadPlan:
    mark = plan.decimal_marks.get(path) or found.needed or "."
    if mark == found.used and not found.needed and found.ambiguous_column is not None:
        if not found.in_training:
            columns = {path: found.ambiguous_column, **plan.ambiguous_columns}
            return plan._replace(ambiguous_columns=columns)
        mark = found.in_training
    if mark == found.used:
        return plan
    return plan._replace(decimal_marks={**plan.decimal_marks, path: mark})
