"""Encoded rows, and the space they lie in."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from competitive_cli.core.matrices import missing_cells
from competitive_cli.support.arrays import Array, Matrix, is_sparse, stack


class Space(NamedTuple):
    distance: str
    # The part of a whole row that each column stands for, to make up for missing ones.
    shares: Array
    gaps: bool = True  # whether any value may be missing
    fill: float = 1.0  # the share of a row's values that are stored

    @classmethod
    def plain(cls, width: int, distance: str = "euclidean", gaps: bool = True) -> Space:
        return cls(distance, np.full(width, 1 / width), gaps)

    @property
    def stored_per_row(self) -> float:
        return len(self.shares) * self.fill


class Rows:
    """A matrix with a weight for each row; None if they all weigh 1.

    `blank` numbers the rows of a whole block that have nothing known, yet are stored as zeros.
    """

    __slots__ = ("blank", "values", "weights")

    def __init__(
        self, values: Matrix, weights: Array | None = None, blank: Array | None = None
    ) -> None:
        self.blank = blank
        self.values = values
        self.weights = weights

    @classmethod
    def join(cls, pieces: Sequence[Rows]) -> Rows:
        weighted = any(piece.weights is not None for piece in pieces)
        weights = np.concatenate([piece.masses() for piece in pieces]) if weighted else None
        return cls(stack([piece.values for piece in pieces]), weights)

    def __len__(self) -> int:
        return int(self.values.shape[0])

    def __getitem__(self, rows: slice | Array) -> Rows:
        weights = None if self.weights is None else self.weights[rows]
        if isinstance(rows, slice) or is_sparse(self.values):
            return Rows(self.values[rows], weights)
        return Rows(self.values.take(rows, axis=0), weights)

    def masses(self) -> Array:
        return np.ones(len(self)) if self.weights is None else self.weights

    def blanked(self, answers: Array, nothing: float = -1) -> Array:
        """`answers`, whose last axis runs over the rows, with `nothing` for the blank rows."""
        if self.blank is not None:
            answers[..., self.blank] = nothing
        return answers

    def informative(self, space: Space) -> Rows:
        """Without the rows that weigh nothing or have no known value."""
        keep = self.masses() > 0
        if space.gaps:
            keep &= missing_cells(self.values) < self.values.shape[1]
        return self if keep.all() else self[np.flatnonzero(keep)]
