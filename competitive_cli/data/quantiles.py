"""Quantiles of many columns within runs of rows."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from competitive_cli.support.arrays import Array


def quantiles_by_run(
    cells: Array, bounds: Array, shares: Sequence[float], weights: Array | None = None
) -> Array:
    """[share][column][run], given [column][row] cells, which are sorted in place.

    A weight counts repeats of its row. A share that falls between two values gets their mean.
    """
    weights = weights if weights is not None and len(weights) and np.ptp(weights) else None
    found = np.full((len(shares), len(cells), len(bounds) - 1), np.nan)
    runs = np.flatnonzero(np.diff(bounds))
    if not len(runs):
        return found
    starts, wanted = bounds[runs], np.array(shares)[:, None, None]
    ranks = np.empty((2, len(shares), len(cells), len(runs)), np.intp)
    for run, (start, end) in enumerate(pairwise([*starts.tolist(), cells.shape[1]])):
        part = cells[:, start:end]
        masses = None if weights is None else weights[start:end][part.argsort(kind="stable")]
        part.sort(axis=1)
        if masses is not None:
            below = np.cumsum(masses * ~np.isnan(part), axis=1)
            reached = wanted * below[:, -1:]
            ranks[0, ..., run] = (below < reached * (1 - 1e-12)).sum(axis=2)
            ranks[1, ..., run] = (below <= reached * (1 + 1e-12)).sum(axis=2) % (end - start)
    if weights is None:
        reached = wanted * np.add.reduceat(~np.isnan(cells), starts, axis=1, dtype=np.intp)
        ranks[:] = np.ceil(reached - 1e-9).clip(min=1) - 1, np.floor(reached + 1e-9)
    low, high = cells[np.arange(len(cells))[:, None], starts + ranks]
    found[..., runs] = np.where(low == high, low, low / 2 + high / 2)
    return found
