"""Encoded rows, and the space they lie in."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from competitive_cli.core.distances import EUCLIDEAN, Distance
from competitive_cli.core.matrices import missing_cells
from competitive_cli.support.arrays import NO_INDICES, Array, Matrix, is_sparse, stack


class Space(NamedTuple):
    """How encoded rows are compared, and what is known of them all."""

    distance: Distance
    # The part of a whole row that each column stands for, to make up for missing ones.
    shares: Array
    gaps: bool = True  # whether any value may be missing
    fill: float = 1.0  # the share of a row's values that are stored

    @classmethod
    def plain(cls, width: int, distance: Distance = EUCLIDEAN, gaps: bool = True) -> Space:
        return cls(distance, np.full(width, 1 / width), gaps)

    @property
    def width(self) -> int:
        return len(self.shares)

    @property
    def is_plain(self) -> bool:
        """Whether distances are Euclidean and no value is missing, which allows most shortcuts."""
        return self.distance.is_euclidean and not self.gaps

    @property
    def stored_per_row(self) -> float:
        return self.width * self.fill


@dataclass(eq=False, repr=False)
class Rows:
    """A matrix of encoded rows, which may have weights and classes."""

    values: Matrix
    weights: Array | None = None  # of the rows; elsewhere in core/, `weights` are the units
    classes: Array = field(default_factory=lambda: NO_INDICES)  # numbered from 0
    # The rows of a whole block that have nothing known, yet are stored as zeros.
    blank: Array | None = None

    @classmethod
    def join(cls, pieces: Sequence[Rows]) -> Rows:
        weighted = any(piece.weights is not None for piece in pieces)
        weights = np.concatenate([piece.masses for piece in pieces]) if weighted else None
        return cls(stack([piece.values for piece in pieces]), weights)

    def __len__(self) -> int:
        return int(self.values.shape[0])

    def __getitem__(self, rows: slice | Array) -> Rows:
        weights = None if self.weights is None else self.weights[rows]
        classes = self.classes[rows] if len(self.classes) else self.classes
        if isinstance(rows, slice) or is_sparse(self.values):
            return Rows(self.values[rows], weights, classes)
        return Rows(self.values.take(rows, axis=0), weights, classes)

    def subset(self, numbers: Array) -> Rows:
        """The rows of these distinct, rising numbers; with no copy if that is all of them."""
        return self if len(numbers) == len(self) else self[numbers]

    @property
    def masses(self) -> Array:
        """The weights, or ones if there are none."""
        return np.ones(len(self)) if self.weights is None else self.weights

    def blanked(self, answers: Array, nothing: float = -1) -> Array:
        """`answers`, whose last axis runs over the rows, with `nothing` for the blank rows."""
        if self.blank is not None:
            answers[..., self.blank] = nothing
        return answers

    def informative(self, space: Space) -> Rows:
        """Without the rows that weigh nothing or have no known value."""
        keep = self.masses > 0
        if space.gaps:
            keep &= missing_cells(self.values) < self.values.shape[1]
        return self if keep.all() else self[np.flatnonzero(keep)]
