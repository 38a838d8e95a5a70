"""Summarising rows as a model sees them, a block at a time and in bounded memory."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from competitive_cli.data.dataset import Attribute, Dataset, with_columns
from competitive_cli.data.encoding import Encoding, Feature
from competitive_cli.data.labels import label_places
from competitive_cli.data.quantiles import quantiles_by_run
from competitive_cli.data.statistics import LabelSlots, summarise
from competitive_cli.data.table import Table, lots
from competitive_cli.model.base import Model
from competitive_cli.model.groups import groups_of
from competitive_cli.model.row_summary import RowSummary
from competitive_cli.support.arrays import Array, Matrix, dense, is_sparse, stack

_SAMPLE_ROWS = (500, 30_000)
_SAMPLE_CELLS = 4_000_000
_CELLS_AT_ONCE = 2**19
# A wide table's features have fewer cuts each, down to the median alone.
_MOST_CUTS, _CUTS_IN_ALL = 11, 3000
# With more cuts, a small table's values would all be among them.
_FEWEST_ROWS_PER_CUT = 4
_FINGERPRINTS = 2**48
# What a model file can hold.
_LARGEST = 1e149


class _Piece(NamedTuple):
    """Some sampled rows."""

    lots: Array  # from 0 to 1; the sample is the rows with the lowest
    values: Matrix  # [row][feature]: a number, a label's place or a text's length


@dataclass
class RowTally:
    """What the blocks add up to. The sample depends on the rows' numbers, not on the blocks."""

    end: int  # the number of rows up to the end of these
    fingerprint: int
    groups: Array
    outliers: float
    missing: Array
    pieces: list[_Piece]

    def __iadd__(self, later: RowTally) -> RowTally:
        self.end = later.end
        self.fingerprint += later.fingerprint
        self.groups += later.groups
        self.outliers += later.outliers
        self.missing += later.missing
        self.pieces += [piece for piece in later.pieces if len(piece.lots)]
        if sum(len(piece.lots) for piece in self.pieces) > 1.5 * _sample_rows(len(self.missing)):
            self.thin()
        return self

    def thin(self) -> None:
        for at, piece in enumerate(self.pieces):
            kept = _drawn(piece.lots, self.end, len(self.missing))
            if len(kept) < len(piece.lots):
                self.pieces[at] = _Piece(*(part[kept] for part in piece))


def _sample_rows(features: int) -> int:
    return int(np.clip(_SAMPLE_CELLS // features, *_SAMPLE_ROWS))


def _drawn(row_lots: Array, rows: int, features: int) -> Array:
    return np.flatnonzero(row_lots * rows <= _sample_rows(features))


def tally_rows(
    model: Model, block: Dataset, first_row: int, answers: Mapping[str, Array]
) -> RowTally:
    """`answers` are the model's for the block, by name."""
    # New rows often come without their weights, so neither side uses any.
    block = replace(model.encoding.completed(block), weights=None)
    columns = model.encoding.columns_in(block.attributes)
    noun, groups = groups_of(model)
    scores = np.nan_to_num(answers["distance" if "distance" in answers else "confidence"])
    # Rows with no answer are counted first, and dropped.
    places = np.fmax(answers[noun] + 1, 0).astype(np.intp)
    missing = summarise(block, moments=False).pooled().missing

    end = first_row + len(block)
    row_lots = lots(first_row, len(block))
    drawn = _drawn(row_lots, end, len(columns))
    return RowTally(
        end,
        int(scores.astype(float).view(np.uint64).sum()),
        np.bincount(places, None, len(groups) + 1)[1:].astype(float),
        float((answers["outlier"] == 1).sum()) if "outlier" in answers else 0.0,
        missing[columns],
        [_Piece(row_lots[drawn], _measures(model.encoding, block[drawn], columns))],
    )


def _measures(encoding: Encoding, block: Dataset, columns: list[int]) -> Matrix:
    """The features' columns, in terms that all blocks share. An unseen label comes last."""
    changes = {}
    for at, (feature, column) in enumerate(zip(encoding.features, columns, strict=True)):
        if feature.kind == "numeric":
            continue
        if feature.labels and tuple(block.attributes[column].labels) == feature.labels:
            continue
        changes[at] = partial(_measure, feature, block.attributes[column])
    return with_columns(block.values[:, columns].astype(float, copy=False), changes)


def _measure(feature: Feature, attribute: Attribute, cells: Array) -> Array:
    codes, labels = Dataset((attribute,), cells[:, None]).coded(0)
    if feature.kind == "text":
        return np.array([len(labels[code]) if code >= 0 else np.nan for code in codes.tolist()])
    places = np.array(label_places(labels, feature.labels), np.intp) % (len(feature.labels) + 1)
    return np.append(places, np.nan)[codes]


def tally_table(model: Model, table: Table) -> RowTally:
    return table.blocks.total(partial(_tally_block, model))


def _tally_block(model: Model, block: Dataset, first_row: int) -> RowTally:
    answers = {column.name: cells for column, cells in model.answers_for(block)}
    return tally_rows(model, block, first_row, answers)


def summary_of(tally: RowTally, encoding: Encoding, cuts: Array | None = None) -> RowSummary:
    """`cuts` are training's, where these are other rows."""
    tally.thin()
    values = stack([piece.values for piece in tally.pieces])

    nominal = np.array([feature.kind == "nominal" for feature in encoding.features])
    attributes = tuple(Attribute("", "nominal", (*each.labels, "")) for each in encoding.features)
    slots = LabelSlots(attributes, np.flatnonzero(nominal).tolist())
    labels = slots.count(Dataset(attributes, values))[0]
    return RowSummary(
        tally.end,
        tally.fingerprint % _FINGERPRINTS,
        tally.groups,
        tally.outliers,
        tally.missing,
        values.shape[0],
        labels,
        *_distributions(values, np.flatnonzero(~nominal), cuts),
    )


def edges_of(cuts: Array) -> Array:
    """Just under and just over each cut: a repeated value that was rounded anew has not moved."""
    middle_half = cuts[-1 - len(cuts) // 4] - cuts[len(cuts) // 4]
    margin = np.maximum(0.01 * middle_half, 2e-7 * np.abs(cuts))
    return np.sort(np.vstack([cuts - margin, cuts + margin]), axis=0)


def _distributions(
    values: Matrix, columns: Array, training_cuts: Array | None
) -> tuple[Array, Array, Array, Array, Array]:
    """The last five fields of a `RowSummary`."""
    rows = values.shape[0]
    most = min(_MOST_CUTS, _CUTS_IN_ALL // max(1, len(columns)), rows // _FEWEST_ROWS_PER_CUT)
    count = max(0, most - 1) // 2 * 2 + 1 if training_cuts is None else len(training_cuts)
    medians, zeros, nonzeros = np.zeros((3, len(columns)))
    cuts, below = np.zeros((count, len(columns))), np.zeros((2 * count, len(columns)))
    values = values.tocsc() if is_sparse(values) else values
    step, whole = max(1, _CELLS_AT_ONCE // max(1, rows)), np.array([0, rows])
    middles = ((np.arange(count) + 0.5) / count).tolist()
    for start in range(0, len(columns), step):
        part = slice(start, start + step)
        cells = np.ascontiguousarray(dense(values[:, columns[part]]).T).clip(-_LARGEST, _LARGEST)
        medians[part] = np.nan_to_num(quantiles_by_run(cells, whole, [0.5])[0, :, 0]) + 0.0
        # Zeros are set apart, or they would hide what became of a column's few other values.
        zeros[part] = (cells == 0).sum(axis=1)
        cells[cells == 0] = np.nan
        nonzeros[part] = (cells == cells).sum(axis=1)
        cuts[:, part] = np.nan_to_num(quantiles_by_run(cells, whole, middles)[..., 0]) + 0.0
        edges = edges_of((cuts if training_cuts is None else training_cuts)[:, part])
        below[:, part] = [(cells < edge[:, None]).sum(axis=1) for edge in edges]
    return medians, zeros, nonzeros, cuts, below
