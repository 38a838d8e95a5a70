"""A model's answer for each row: chunks of a table in, chunks of answers out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from competitive_cli.analysis.outlier_reasons import outlier_reasons
from competitive_cli.analysis.row_summary import RowTally, tally_rows
from competitive_cli.core.classifier.decision import Decision
from competitive_cli.data.columns import unique_names
from competitive_cli.data.dataset import Attribute, Dataset
from competitive_cli.data.encoding import Encoding
from competitive_cli.data.table import Table
from competitive_cli.model.base import Answers, Model
from competitive_cli.model.classifier import Classifier
from competitive_cli.model.clusterer import Clusterer
from competitive_cli.support.arrays import Array, Matrix, dense, is_sparse
from competitive_cli.support.blocks import add_up

_MOST_UNSEEN_NOTES = 10


class Assigned(NamedTuple):
    rows: Dataset
    unseen: Mapping[str, int]  # by feature, the cells whose label training never saw
    renamed: Mapping[str, str]  # the input's columns whose names the answers took
    tally: RowTally | None  # to measure drift by


class Assigner:
    """The work on one block. `ids` are columns to write beside the model's own id columns.

    With `watch`, the rows are also tallied, if the model has a summary to compare them with.
    """

    def __init__(
        self,
        model: Model,
        ids: Sequence[str],
        with_columns: bool = False,
        watch: bool = False,
        decision: Decision | None = None,
    ) -> None:
        self.model = model
        self.ids = {*model.roles.named("id"), *ids}
        self.with_columns = with_columns
        self.decision = decision
        self.watch = watch and model.row_summary is not None

    def __call__(self, block: Dataset, first_row: int) -> Assigned:
        # Drift is measured on the plain answers, as those of training were.
        answers = self.model.answers_for(block) if self.watch or not self.decision else []
        by_name = {column.name: cells for column, cells in answers}
        if isinstance(self.model, Clusterer):
            answers.append(outlier_reasons(self.model, block, by_name))
            # Their number varies, so they come last, and the other columns keep their places.
            answers.sort(key=lambda answer: answer[0].name.startswith(("predicted_", "spread_")))
        tally = tally_rows(self.model, block, first_row, by_name) if self.watch else None
        if self.decision and isinstance(self.model, Classifier):
            answers = self.model.decided(block, self.decision)
        rows, renamed = self.with_answers(block, first_row, answers)
        return Assigned(rows, self.model.encoding.unseen_labels(block), renamed, tally)

    def with_answers(
        self, block: Dataset, first_row: int, answers: Answers
    ) -> tuple[Dataset, dict[str, str]]:
        """The rows to write, and the input's columns whose names the answers took."""
        numbers = np.arange(first_row + 1.0, first_row + 1 + len(block))
        names = block.names
        ids = [at for at, name in enumerate(names) if name in self.ids]
        others = [at for at, name in enumerate(names) if self.with_columns and name not in self.ids]

        ours = [Attribute("row", "numeric"), *(attribute for attribute, _ in answers)]
        kept = [block.attributes[at] for at in ids + others]
        renamed = _free_names([column.name for column in ours], [column.name for column in kept])
        kept = [column._replace(name=renamed.get(column.name, column.name)) for column in kept]
        attributes = (ours[0], *kept[: len(ids)], *ours[1:], *kept[len(ids) :])

        cells = [numbers, dense(block.values[:, ids]), *(cells for _, cells in answers)]
        values = _side_by_side(np.column_stack(cells), block.values, others)
        return Dataset(attributes, values, block.weights if self.with_columns else None), renamed


class Assignments:
    """The rows of assigned blocks, to be iterated once, and then what the user should be told."""

    def __init__(self, blocks: Iterable[Assigned]) -> None:
        self._blocks = blocks
        self._unseen: Counter[str] = Counter()
        self._renamed: dict[str, str] = {}
        self.tally: RowTally | None = None  # once every row has been given

    def __iter__(self) -> Iterator[Dataset]:
        total = None
        for rows, unseen, renamed, tally in self._blocks:
            self._unseen.update(unseen)
            self._renamed.update(renamed)
            total = add_up([total, tally]) if total else tally
            yield rows
        self.tally = total

    def notes(self) -> list[str]:
        return unseen_notes(self._unseen) + [
            f"the data's column {name!r} is written as {new!r}, since a result has that name"
            for name, new in self._renamed.items()
        ]


def unseen_in(encoding: Encoding, table: Table) -> Counter[str]:
    unseen: Counter[str] = Counter()
    if any(feature.labels for feature in encoding.features):
        for found in table.blocks.each(partial(_unseen_in_block, encoding)):
            unseen.update(found)
    return unseen


def _unseen_in_block(encoding: Encoding, block: Dataset, first_row: int) -> dict[str, int]:
    return encoding.unseen_labels(block)


def unseen_notes(unseen: Mapping[str, int]) -> list[str]:
    commonest = sorted(unseen.items(), key=lambda item: (-item[1], item[0]))
    notes = [
        f"{count:,} unseen label{'s' * (count > 1)} in the column {name!r}: treated as missing"
        for name, count in commonest[:_MOST_UNSEEN_NOTES]
    ]
    if rest := commonest[_MOST_UNSEEN_NOTES:]:
        cells = sum(count for _, count in rest)
        notes.append(f"and {cells:,} more in {len(rest):,} other column{'s' * (len(rest) > 1)}")
    return notes


def _free_names(ours: list[str], theirs: list[str]) -> dict[str, str]:
    """Scripts rely on our names, so it is the input's columns that give way."""
    clashing = [name for name in theirs if name in ours]
    if not clashing:
        return {}
    free = unique_names([*theirs, *(f"input_{name}" for name in clashing)])[len(theirs) :]
    return dict(zip(clashing, free, strict=True))


def _side_by_side(answers: Array, values: Matrix, columns: list[int]) -> Matrix:
    if not columns:
        return answers
    if not is_sparse(values):
        return np.hstack([answers, values[:, columns]])
    from scipy import sparse

    return sparse.hstack([sparse.csr_array(answers), values[:, columns]], format="csr")
