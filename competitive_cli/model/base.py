"""The base class of trained models, which hold all that is needed to score new rows."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from competitive_cli.core.clusterer.lattice import Lattice
from competitive_cli.core.distances import Distance
from competitive_cli.core.rows import Space
from competitive_cli.core.search import Search
from competitive_cli.data.dataset import Attribute, Dataset
from competitive_cli.data.encoding import Encoding
from competitive_cli.data.roles import Roles
from competitive_cli.model.row_summary import RowSummary
from competitive_cli.options.training import TrainingOptions
from competitive_cli.support.arrays import Array, Matrix

# The columns that `predict` writes for a block; NaN where a row has no answer.
Answers = list[tuple[Attribute, Array]]


@dataclass(frozen=True, eq=False, repr=False)
class Model(ABC):
    options: TrainingOptions  # as resolved, with what the user set in `options.given`
    roles: Roles  # of the training table's columns
    encoding: Encoding
    history: Sequence[tuple[int, float]]  # the error after some of the epochs; 0 is the start
    # Of the training rows. It is added when the model is saved, and older files have none.
    row_summary: RowSummary | None = field(default=None, kw_only=True)

    @property
    @abstractmethod
    def weights(self) -> Array:
        """[unit][encoded column]."""

    @property
    @abstractmethod
    def distance(self) -> Distance: ...

    @property
    @abstractmethod
    def unit_noun(self) -> str:
        """What pictures and the page call a unit."""

    @abstractmethod
    def answers(self, block: Dataset, values: Matrix) -> Answers:
        """The predictions for a block, given its encoded `values`."""

    def answers_for(self, block: Dataset) -> Answers:
        encoded = self.encoding.rows(block)
        answers = self.answers(block, encoded.values)
        return [(column, encoded.blanked(cells, np.nan)) for column, cells in answers]

    @property
    def lattice(self) -> Lattice | None:
        """The grid of the units, if the model is a map."""
        return None

    @property
    def metric(self) -> Array | None:
        """The learned metric, if any, in a shape that core/classifier/metric.py describes."""
        return None

    @property
    def fields(self) -> Array | None:
        """Each unit as its grid or curve, in the data's units. Masked cells are NaN."""
        if (grid := self.roles.field) is None:
            return None
        starts = dict(zip(self.encoding.kinds, self.encoding.starts.tolist(), strict=False))
        decoded = np.pad(
            self.encoding.decode(self.weights), ((0, 0), (0, 1)), constant_values=np.nan
        )
        return decoded[:, [starts.get(name, -1) for name in grid.cells]].reshape(-1, *grid.shape)

    @property
    def file_version(self) -> int:
        """Each version adds something that a program written for the one before would miss."""
        roles, features = self.roles, self.encoding.features
        if roles.field or self.options.compensate is not None:
            return 4
        has_asinh = any(feature.transform and feature.transform.arcsinh for feature in features)
        if has_asinh or roles.also_trained or roles.profiled or roles.row_weight:
            return 3
        return 2 if len(self.encoding.transformed_columns) else 1

    @property
    def space(self) -> Space:
        return Space(self.distance, self.encoding.shares)

    @cached_property
    def search(self) -> Search:
        return Search(self.weights, self.space)

    def nearest(self, values: Matrix) -> tuple[Array, Array]:
        """Each encoded row's nearest unit (-1 if every value is missing) and its distance."""
        (winners,), (distances,) = self.search.nearest(values)
        return winners, distances
