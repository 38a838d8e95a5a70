"""Whether rows thin out between centres, and whether discrete columns could explain such gaps."""

from __future__ import annotations

import numpy as np

from competitive_cli.core.distances import EUCLIDEAN
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.search import Search
from competitive_cli.support.arrays import Array, is_sparse

_NEIGHBOURS = 3
# Rows are counted this near to each centre and to the middle, as a share of the way between.
_WINDOW = 0.15
# A valley holds under this share of the rows of the lower peak, by two standard errors.
_VALLEY_DEPTH = 0.85
# A column is discrete if one value has this share of the rows, or it has only so many values.
_COMMON_VALUE, _FEW_VALUES = 0.25, 15
_MOST_DISCRETE_VARIANCE = 0.08


def is_discrete(rows: Rows) -> bool:
    """Whether labels, codes or zeros make much of the variance, and so gaps that mean little."""
    if is_sparse(rows.values):
        return True
    columns = np.sort(np.array(rows.values.T, float, order="C"), axis=1)
    known = columns == columns
    step = max(1, int(_COMMON_VALUE * len(rows)))
    discrete = (columns[:, step:] == columns[:, :-step]).any(axis=1)
    distinct = 1 + (np.diff(columns, axis=1) > 0).sum(axis=1)
    discrete |= (distinct <= _FEW_VALUES) & (4 * distinct <= len(rows))
    means = np.where(known, columns, 0).sum(axis=1) / known.sum(axis=1).clip(1)
    squares = (np.where(known, columns - means[:, None], 0) ** 2).sum(axis=1)
    return bool(squares[discrete].sum() > _MOST_DISCRETE_VARIANCE * squares.sum())


def count_distinct_groups(centres: Array, rows: Rows, space: Space) -> int:
    """How many groups are left when neighbouring centres with no valley between them are joined.

    A valley among few rows is easily missed, so any valley at all counts as two groups.
    """
    search = Search(centres, space._replace(distance=EUCLIDEAN))
    squares, apart = search.distances(rows.values).T ** 2, search.distances(centres) ** 2
    winners = squares.argmin(axis=0)
    groups, least = np.arange(len(centres)), 1
    for one, others in enumerate(np.argsort(apart, axis=1, kind="stable")[:, 1 : 1 + _NEIGHBOURS]):
        for other in others.tolist():
            members = (winners == one) | (winners == other)
            if _has_valley(squares[one], squares[other], apart[one, other], members):
                least = 2
            else:
                groups[groups == groups[other]] = groups[one]
    return max(least, len(set(groups.tolist())))


def _has_valley(first: Array, second: Array, apart: float, members: Array) -> bool:
    """From the rows' squared distances to two centres, and the centres' to each other."""
    if not apart or not members.any():
        return False
    along = (first - second + apart) / (2 * apart)
    across = first - along**2 * apart
    # A cluster narrows towards its border, so the rows are counted in a tube of one width.
    along = along[across <= np.sort(across[members])[members.sum() * 3 // 4]]
    start, middle, end = (np.count_nonzero(abs(along - at) < _WINDOW) for at in (0, 0.5, 1))
    peak = min(start, end)
    return bool(middle + 2 * (middle + peak) ** 0.5 < _VALLEY_DEPTH * peak)
