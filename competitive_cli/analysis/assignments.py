"""A model's answer for each row: chunks of a table in, chunks of answers out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from competitive_cli.data.columns import unique_names
from competitive_cli.data.dataset import Attribute, Dataset, with_columns
from competitive_cli.data.encoding import Encoding
from competitive_cli.data.table import Table
from competitive_cli.kernels.constants import COFACTOR
from competitive_cli.model.trained import Model, encoded
from competitive_cli.support.arrays import Array, Matrix, dense, is_sparse

# The answers for a block's encoded rows, as columns; NaN where a row has none.
Answers = list[tuple[Attribute, Array]]

_MOST_UNSEEN_NOTES = 10


class Assigned(NamedTuple):
    rows: Dataset
    unseen: Mapping[str, int]  # by feature, the cells whose label training never saw
    renamed: Mapping[str, str]  # the input's columns whose names the answers took


class Assigner:
    """The work on one block. `ids` are the columns that name the rows, if the block has them."""

    def __init__(self, model: Model, ids: Sequence[str], with_columns: bool = False) -> None:
        self.encoding = model.encoding
        self.answer: Callable[[Dataset, Matrix], Answers] = (
            _ClusterAnswers(model) if model.codebook.classes is None else _ClassAnswers(model)
        )
        self.ids = set(ids)
        self.with_columns = with_columns

    def blocks_of(self, table: Table) -> Iterator[Assigned]:
        """At least one, so that a table with no rows still gets a header."""
        return table.blocks.each(self) if len(table) else iter([self(table.head, 0)])

    def __call__(self, block: Dataset, first_row: int) -> Assigned:
        matrix = encoded(self.encoding, block)
        answers = [
            (own, matrix.blanked(cells, np.nan)) for own, cells in self.answer(block, matrix.values)
        ]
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
        rows = Dataset(attributes, values, block.weights if self.with_columns else None)
        return Assigned(rows, self.encoding.unseen_labels(block), renamed)


class Assignments:
    """The rows of assigned blocks, to be iterated once, and then what the user should be told."""

    def __init__(self, blocks: Iterable[Assigned]) -> None:
        self._blocks = blocks
        self._unseen: Counter[str] = Counter()
        self._renamed: dict[str, str] = {}

    def __iter__(self) -> Iterator[Dataset]:
        for rows, unseen, renamed in self._blocks:
            self._unseen.update(unseen)
            self._renamed.update(renamed)
            yield rows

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


class _ClusterAnswers:
    def __init__(self, model: Model) -> None:
        assert model.outlier_limits is not None
        self.search, self.encoding = model.search(), model.encoding
        self.long_tails = np.flatnonzero(model.encoding.transforms[:, COFACTOR])
        codebook = model.codebook
        units = np.arange(len(codebook.weights))
        clusters = codebook.clusters_of(units)
        by_unit = {"cluster": clusters, "limit": model.outlier_limits[clusters]}
        if lattice := codebook.lattice:
            by_unit |= {"x": units % lattice.width, "y": units // lattice.width, "unit": units}
        # A row with nothing known has the winner -1, which finds the NaN at the end.
        self.by_unit = {name: np.append(cells, np.nan) for name, cells in by_unit.items()}

    def __call__(self, block: Dataset, rows: Matrix) -> Answers:
        (winners,), (distances,) = self.search.nearest(rows)
        found = {name: cells.take(winners) for name, cells in self.by_unit.items()}
        limits = found.pop("limit")
        beyond = distances > limits
        if len(self.long_tails) and len(doubted := np.flatnonzero(beyond)):
            beyond[doubted] = self._within_reach(rows[doubted]) > limits[doubted]
        # One wild value is lost in the distance once it is clipped, or among many columns.
        beyond[self.encoding.far_cells(block)[0]] = True
        outliers = np.where(winners < 0, np.nan, beyond)
        found = {"cluster": found.pop("cluster"), "distance": distances, **found}
        found["outlier"] = outliers
        return [(Attribute(name, "numeric"), cells) for name, cells in found.items()]

    def _within_reach(self, rows: Matrix) -> Array:
        """The distances if long tails ended at the last unit: being far along one is ordinary."""
        reached = self.search.weights[:, self.long_tails]
        ends = zip(self.long_tails.tolist(), reached.min(axis=0), reached.max(axis=0), strict=True)
        clips = {at: partial(np.clip, a_min=low, a_max=high) for at, low, high in ends}
        return self.search.nearest(with_columns(rows, clips))[1][0]


class _ClassAnswers:
    def __init__(self, model: Model) -> None:
        self.codebook = model.codebook
        self.column = Attribute("class", "nominal", model.roles.class_labels)

    def __call__(self, block: Dataset, rows: Matrix) -> Answers:
        from competitive_cli.core.classifier.prediction import likeliest
        from competitive_cli.core.matrices import missing_cells

        classes, confidences = likeliest(self.codebook, rows)
        blanks = np.where(missing_cells(rows) == rows.shape[1], np.nan, 0)
        return [
            (self.column, classes + blanks),
            (Attribute("confidence", "numeric"), confidences + blanks),
        ]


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
