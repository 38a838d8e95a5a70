"""What every trained model has: all that is needed to score new rows, and all that is saved."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from competitive_cli.core.clusterer.lattice import Lattice
from competitive_cli.core.distances import Distance
from competitive_cli.core.rows import Space
from competitive_cli.core.search import Search
from competitive_cli.data.dataset import Attribute, Dataset
from competitive_cli.data.encoding import Encoding
from competitive_cli.data.roles import Roles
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
        """For a block and its encoded `values`."""

    @property
    def lattice(self) -> Lattice | None:
        """A map's."""
        return None

    @property
    def metric(self) -> Array | None:
        """A learned one, in a shape that core/classifier/metric.py describes."""
        return None

    @property
    def space(self) -> Space:
        return Space(self.distance, self.encoding.shares)

    @cached_property
    def search(self) -> Search:
        return Search(self.weights, self.space)

    def nearest(self, values: Matrix) -> tuple[Array, Array]:
        """Each encoded row's nearest unit, or -1 if nothing of it is known, and how far that is."""
        (winners,), (distances,) = self.search.nearest(values)
        return winners, distances
