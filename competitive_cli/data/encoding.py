"""Columns as the matrix that training sees, and back."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from competitive_cli import kernels
from competitive_cli.core.matrices import missing_cells
from competitive_cli.core.rows import Rows
from competitive_cli.data.dataset import Attribute, Dataset, Kind, with_constants
from competitive_cli.data.labels import label_places
from competitive_cli.data.text import Vocabulary, term_weights
from competitive_cli.data.transforms import Transform, transformed, untransformed
from competitive_cli.support.arrays import NO_INDICES, Array, Matrix, dense, is_sparse
from competitive_cli.support.errors import InputError, suggestion


class Feature(NamedTuple):
    """One attribute that training uses.

    A number becomes `(x - offset) / spread`, and so does the index of a label where there are
    at most two. With more labels each has a column, and that of the row's label holds `1 / spread`.
    A column that counts a word has a `weighting`, by which its count is damped first, and a
    number may have a `transform` that comes first.
    """

    name: str
    kind: Kind
    offset: float = 0.0
    spread: float = 1.0
    labels: tuple[str, ...] = ()
    vocabulary: Vocabulary | None = None
    weighting: str | None = None
    transform: Transform | None = None
    # The least and the greatest number that is not far from the rest.
    limits: tuple[float, float] | None = None
    # Why it counts for little or nothing: "unrelated" to the other columns, or "constant".
    downweighted: str | None = None
    # What --weight and --transform said of it. `spread` has already been divided by the weight.
    weight: float | None = None
    asked: str | None = None  # log, asinh or none
    optional: bool = False  # whether new data may lack it, and then counts as missing there

    @property
    def width(self) -> int:
        if self.vocabulary is not None:
            return len(self.vocabulary.words)
        return len(self.labels) if len(self.labels) > 2 else 1

    def likeliest(self, decoded: Array) -> Array:
        """The place of the commonest label in each row of this feature's decoded columns."""
        # With two labels, the one column holds the share of the second.
        shares = decoded if self.width > 1 else np.hstack([1 - decoded, decoded])
        return shares[:, : len(self.labels)].argmax(axis=1)

    def asked_for(self) -> dict[str, Any]:
        """What options said of it, as reports and model files have that."""
        said = {"weight": self.weight, "transform": self.asked}
        return {key: value for key, value in said.items() if value}


class Encoding:
    """Features in order, each taking the next `width` columns. Data is matched to them by name."""

    def __init__(self, features: Sequence[Feature], sparse: bool) -> None:
        self.features = features
        self.sparse = sparse
        widths = np.array([feature.width for feature in features])
        self.starts = np.append(0, np.cumsum(widths))
        self.width = int(self.starts[-1])
        self.offsets = np.repeat([float(feature.offset) for feature in features], widths)
        self.spreads = np.repeat([float(feature.spread) for feature in features], widths)
        self.shares = np.repeat(1 / np.maximum(widths, 1) / len(features), widths)
        self.weighting = next((each.weighting for each in features if each.weighting), None)
        changed = [at for at, feature in enumerate(features) if feature.transform]
        self.transformed_columns = self.starts[changed]
        self.transforms = np.tile(Transform(), (self.width, 1))  # a line for each column
        for at in changed:
            self.transforms[self.starts[at]] = features[at].transform
        self._optional = [Attribute(f.name, f.kind, f.labels) for f in features if f.optional]
        self._bound: _Binding | None = None

    def __reduce__(self) -> tuple[type[Encoding], tuple[Sequence[Feature], bool]]:
        return Encoding, (self.features, self.sparse)

    @property
    def kinds(self) -> dict[str, Kind]:
        return {feature.name: feature.kind for feature in self.features}

    @cached_property
    def has_text(self) -> bool:
        return any(feature.kind == "text" for feature in self.features)

    def columns_in(self, attributes: Sequence[Attribute], file: str | None = None) -> list[int]:
        """Where each feature is among `attributes`, once they are `completed`."""
        attributes = (*attributes, *self.absent_from(attributes))
        places = {attribute.name: at for at, attribute in enumerate(attributes)}
        absent = [feature.name for feature in self.features if feature.name not in places]
        if absent:
            spare = places.keys() - self.kinds
            others = f" (and {len(absent) - 1} more)" if len(absent) > 1 else ""
            hint = suggestion(absent[0], sorted(spare))
            raise InputError(f"the model needs a column {absent[0]!r}{others}{hint}", file)
        return [places[feature.name] for feature in self.features]

    def absent_from(self, attributes: Sequence[Attribute]) -> list[Attribute]:
        """The optional features that are not among `attributes`."""
        names = {attribute.name for attribute in attributes} if self._optional else set()
        return [column for column in self._optional if column.name not in names]

    def completed(self, block: Dataset) -> Dataset:
        """The block with an empty column for each optional feature that it lacks."""
        absent = self.absent_from(block.attributes)
        return with_constants(block, absent, np.nan) if absent else block

    def encode(self, block: Dataset) -> Matrix:
        """The block's matrix. A label that training never saw is missing."""
        block = self.completed(block)
        bound = self._binding(block)
        return bound.sparse_rows(block) if self.sparse else bound.dense_rows(block)

    def rows(self, block: Dataset) -> Rows:
        """The block's matrix with its weights. A row with nothing known weighs nothing."""
        rows = Rows(self.encode(block), block.weights)
        if not self.has_text or not len(blank := self._blank_rows(block, rows.values)):
            return rows
        weights = rows.masses.copy()
        weights[blank] = 0
        return Rows(rows.values, weights, blank=blank)

    def _blank_rows(self, block: Dataset, values: Matrix) -> Array:
        """The rows with no text and no other value. A NaN for every word would fill the matrix."""
        blank, others = np.ones(len(block), bool), self.width
        for feature, at in zip(self.features, self.columns_in(block.attributes), strict=True):
            if feature.kind == "text":
                codes, texts = block.coded(at)
                empty = [code < 0 or not texts[code].strip() for code in codes.tolist()]
                blank &= np.array(empty, bool)
                others -= feature.width
        return np.flatnonzero(blank & (missing_cells(values) == others))

    def far_cells(self, block: Dataset) -> tuple[Array, Array, Array]:
        """The row, the feature's number and the value of each cell beyond its feature's limits."""
        block = self.completed(block)
        return self._binding(block).far_cells(block)

    def _binding(self, block: Dataset) -> _Binding:
        bound = self._bound
        if bound is None or bound.attributes is not block.attributes:
            self._bound = bound = _Binding(self, block.attributes)
        return bound

    def unseen_labels(self, block: Dataset) -> dict[str, int]:
        """For each nominal feature that has any, the cells whose label training never saw."""
        block, found = self.completed(block), {}
        for feature, column in zip(self.features, self.columns_in(block.attributes), strict=True):
            attribute = block.attributes[column]
            known = set(feature.labels)
            if not known or (attribute.kind == "nominal" and known.issuperset(attribute.labels)):
                continue
            codes, labels = block.coded(column)
            places = np.array([*label_places(labels, feature.labels), 0])
            if count := int((places[codes] < 0).sum()):
                found[feature.name] = count
        return found

    def decode(self, weights: Array, columns: slice | Array = slice(None)) -> Array:
        """Encoded rows, or these `columns` of them, in the data's units.

        A label's column holds that label's share.
        """
        scaled = weights * self.spreads[columns] + self.offsets[columns]
        return untransformed(scaled, self.transforms[columns])

    def column_names(self) -> list[str]:
        """A name for each encoded column: `petallength`, `outlook=sunny`, or a word."""
        names: list[str] = []
        for feature in self.features:
            if feature.vocabulary is not None:
                names += feature.vocabulary.words
            elif feature.labels:
                names += [f"{feature.name}={label}" for label in feature.labels[-feature.width :]]
            else:
                names.append(feature.name)
        return names


def _runs(sources: Array, targets: Array) -> Array:
    """For each stretch in which both count up by one: its first source, first target and length."""
    pairs = np.column_stack([sources, targets]).astype(np.int64)
    firsts = np.flatnonzero((np.diff(pairs, axis=0, prepend=-2) != 1).any(axis=1))
    return np.column_stack([pairs[firsts], np.diff(firsts, append=len(pairs))])


class _Binding:
    """An encoding matched to one set of attributes: which are scaled, looked up or split up."""

    def __init__(self, encoding: Encoding, attributes: tuple[Attribute, ...]) -> None:
        self.encoding = encoding
        self.attributes = attributes
        scaled = []  # each one's column in a block, and its encoded column
        self.looked_up: list[tuple[Feature, int, int]] = []  # the same, after the feature
        self.texts: list[tuple[Vocabulary, float, int, int]] = []  # with its weight
        self.columns = encoding.columns_in(attributes)
        starts = encoding.starts[:-1].tolist()
        for feature, column, start in zip(encoding.features, self.columns, starts, strict=True):
            _, kind, labels = attributes[column]
            if feature.kind == "text" and feature.vocabulary:
                self.texts.append((feature.vocabulary, feature.weight or 1.0, column, start))
            elif feature.kind == "numeric":
                if kind != "numeric" and (labels or kind == "date"):
                    raise InputError(f"the model needs numbers in the column {feature.name!r}")
                scaled.append((column, start))
            elif 0 < len(labels) <= 2 and tuple(labels) == feature.labels:
                scaled.append((column, start))
            else:
                self.looked_up.append((feature, column, start))
        self.sources, self.targets = np.array(scaled, np.int64).reshape(-1, 2).T
        self.transformed = np.isin(self.targets, encoding.transformed_columns, kind="table")
        self.runs = self._runs_from(self.sources)
        self.unchanged = (
            len(self.runs[0]) == 1
            and len(scaled) == len(attributes) == encoding.width
            and not encoding.offsets.any()
            and (encoding.spreads == 1).all()
            and not encoding.weighting
            and not self.transformed.any()
        )

    def _runs_from(self, sources: Array) -> list[Array]:
        """The runs of the columns that are only scaled, and of those that are transformed first."""
        masks = (~self.transformed, self.transformed)
        return [_runs(sources[mask], self.targets[mask]) for mask in masks]

    def dense_rows(self, block: Dataset) -> Array:
        if self.unchanged:
            return dense(block.values)
        encoding = self.encoding
        values, (plain_runs, transformed_runs) = block.values, self.runs
        if is_sparse(values):
            values = dense(values[:, self.sources])
            plain_runs, transformed_runs = self._runs_from(np.arange(len(self.sources)))
        out = (np.zeros if self.looked_up else np.empty)((len(block), encoding.width))
        scales = (encoding.offsets, encoding.spreads)
        kernels.scale_columns(values, plain_runs, *scales, out)
        if len(transformed_runs):
            kernels.transform_columns(values, transformed_runs, encoding.transforms, *scales, out)
        if self.looked_up:
            nothing = (np.empty(0, np.int64), NO_INDICES, np.empty(0))
            kernels.spread_labels(*self._label_tables(block), out, *nothing)
        return out

    def sparse_rows(self, block: Dataset) -> Matrix:
        from scipy.sparse import csr_array

        encoding = self.encoding
        shape = (len(block), encoding.width)
        if self.unchanged:
            return csr_array(block.values, dtype=float)
        numbers = csr_array(block.values[:, self.sources], dtype=float)
        columns = self.targets[numbers.indices]
        if encoding.weighting:
            weighted = np.array([bool(feature.weighting) for feature in encoding.features])
            counts = np.repeat(weighted, np.diff(encoding.starts))[columns]
            numbers.data[counts] = term_weights(numbers.data[counts], encoding.weighting)
        stored = numbers.data
        if self.transformed.any():
            stored = transformed(stored, encoding.transforms, columns) - encoding.offsets[columns]
        rows = csr_array((stored / encoding.spreads[columns], columns, numbers.indptr), shape)
        rows.sort_indices()
        if self.looked_up:
            tables = (*self._label_tables(block), np.empty((0, 0)))
            starts = np.zeros(len(block) + 1, np.int64)
            count = kernels.spread_labels(*tables, starts, NO_INDICES, np.empty(0))
            columns, values = np.empty(count, np.int32), np.empty(count)
            kernels.spread_labels(*tables, starts, columns, values)
            rows = rows + csr_array((values, columns, starts), shape)
        for vocabulary, weight, column, start in self.texts:
            words = vocabulary.vectorise(block, column)
            words.data *= weight
            rows = rows + csr_array((words.data, words.indices + start, words.indptr), shape)
        return rows

    def far_cells(self, block: Dataset) -> tuple[Array, Array, Array]:
        features, low, high = self._limits
        if not is_sparse(block.values):
            far = np.flatnonzero((block.values < low) | (block.values > high))
            rows, columns = np.divmod(far, len(features))
            return rows, features[columns], block.values[rows, columns]
        stored = block.values.tocoo()
        far = (stored.data < low[stored.col]) | (stored.data > high[stored.col])
        far &= stored.data != 0
        cells = [(stored.row[far], stored.col[far], stored.data[far])]
        for column in np.flatnonzero((low > 0) | (high < 0)).tolist():
            zeros = np.flatnonzero(block.column(column) == 0)
            cells.append((zeros, np.full(len(zeros), column), np.zeros(len(zeros))))
        rows, columns, values = map(np.concatenate, zip(*cells, strict=True))
        return rows, features[columns], values

    @cached_property
    def _limits(self) -> tuple[Array, Array, Array]:
        """For each attribute, its feature's number and limits."""
        features = np.zeros(len(self.attributes), np.intp)
        features[self.columns] = np.arange(len(self.columns))
        limits = np.tile([-np.inf, np.inf], (len(features), 1))
        limits[self.columns] = [each.limits or (-np.inf, np.inf) for each in self.encoding.features]
        return features, limits[:, 0].copy(), limits[:, 1].copy()

    def _label_tables(self, block: Dataset) -> tuple[Array, Array, Array, Array]:
        """The arguments of `kernels.spread_labels` that describe the block's nominal cells."""
        columns = [column for _, column, _ in self.looked_up]
        codes = np.array(dense(block.values[:, columns]), float, order="C")
        layout = []
        label_columns: list[int] = []
        label_values: list[float] = []
        for at, (feature, column, start) in enumerate(self.looked_up):
            labels, width = block.attributes[column].labels, feature.width
            if not labels:
                codes[:, at], labels = block.coded(column)
            layout.append((len(label_columns), start, width))
            for place in label_places(labels, feature.labels):
                step, value = (0, place) if width == 1 else (place, 1)
                label_columns.append(start + step if place >= 0 else -1)
                label_values.append((value - feature.offset) / feature.spread)
        return (
            codes,
            np.array(layout, np.int64),
            np.array(label_columns, np.int32),
            np.array(label_values, float),
        )
