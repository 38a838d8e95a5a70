"""Whether two sets of rows differ by enough to matter, and by too much for chance.

Evidence is minus the logarithm of Chernoff's bound on the chance of so large a difference. Unlike
the normal approximation, the bound stays safe for a handful of rows and for rare values.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from competitive_cli.support.arrays import Array

# The first two are each what a normal column shows when its mean moves by a third of a deviation.
_LEAST_RANK_SHIFT = 0.18  # Cliff's delta
_LEAST_ANGLE = 0.25  # Cohen's h
_LEAST_DIFFERENCE = 0.05
_FEWEST_ROWS = 2.5


class Shares(NamedTuple):
    """Shares, each of so many rows."""

    share: Array
    rows: Any


def ratio(part: Any, whole: Any) -> Array:
    """0 where there is no whole."""
    return np.minimum(part, whole) / np.where(whole > 0, whole, 1)


def share_evidence(now: Shares, training: Shares, allowance: float = 0) -> Array:
    """The evidence that each share moved; 0 where it moved too little to matter.

    `allowance` is how far it may move for no reason but that the model has seen training's rows.
    """
    difference = np.abs(now.share - training.share)
    angle = 2 * np.abs(np.arcsin(np.sqrt(now.share)) - np.arcsin(np.sqrt(training.share)))
    matters = (difference >= _LEAST_DIFFERENCE + allowance) & (angle >= _LEAST_ANGLE)
    matters &= difference * now.rows >= _FEWEST_ROWS
    both = ratio(now.share * now.rows + training.share * training.rows, now.rows + training.rows)
    evidence = sum(rows * _divergence(share, both) for share, rows in (now, training))
    return np.where(matters, evidence, 0)


def _divergence(share: Array, expected: Array) -> Array:
    sides = (share, expected), (1 - share, 1 - expected)
    return np.add(*(p * np.log(np.maximum(p, 1e-300) / np.maximum(q, 1e-300)) for p, q in sides))


def rank_evidence(now: Shares, training: Shares) -> tuple[Array, Array]:
    """Mann and Whitney's test, from the shares below some edges, [edge][column].

    Gives each column's shift, from -1 (every value is lower than in training) to 1, and evidence.
    """
    new, old = (
        np.pad(side.share, ((1, 1), (0, 0)), constant_values=(0, 1)) for side in (now, training)
    )
    shift = (np.diff(new, axis=0) * (old[1:] + old[:-1] - 1)).sum(axis=0)
    shift = np.where((now.rows > 0) & (training.rows > 0), shift, 0)
    matters = (np.abs(shift) >= _LEAST_RANK_SHIFT) & (now.rows >= _FEWEST_ROWS)
    rows = now.rows * ratio(training.rows, now.rows + training.rows)
    return shift, np.where(matters, 1.5 * shift**2 * rows, 0)


def mix_evidence(now: Shares, training: Shares, starts: Array, allowance: float = 0) -> Array:
    """The evidence for each of several mixes of categories, which begin at `starts`.

    Either one category moved, or those that grew did so together. Each is discounted by the number
    of ways in which it could have been picked.
    """
    sizes = np.diff(starts, append=len(now.share))
    new, old = (Shares(side.share, np.repeat(side.rows, sizes)) for side in (now, training))
    alone = np.maximum.reduceat(share_evidence(new, old, allowance), starts)
    grew = now.share > training.share
    new, old = (
        Shares(np.add.reduceat(side.share * grew, starts).clip(max=1), side.rows)
        for side in (now, training)
    )
    together = share_evidence(new, old, allowance)
    return np.maximum(alone - np.log(sizes), together - (sizes - 1) * np.log(2))
