"""Which columns of numbers have a long tail, and which of their values lie far from the rest."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from competitive_cli import kernels
from competitive_cli.support.arrays import Array

# A column is surveyed in units of its middle values. Larger multiples would overflow.
_LARGEST_MULTIPLE = 1e150
# A unit is a power of two, so that it rounds nothing. A lower power would have no inverse.
_LOWEST_UNIT_POWER = -1000


class Tails(NamedTuple):
    """By column of a sample. The figures up to `deviation` leave out its far values."""

    distinct: Array  # 0 if no value is known
    low: Array
    high: Array
    origin: Array
    cofactor: Array  # 0 without a long tail
    mean: Array  # after the logarithm, as is the deviation
    deviation: Array
    # Values beyond these are far. They are infinite where there were too few values to tell.
    low_limit: Array
    high_limit: Array
    # 1 where the far values at that end are several and close together.
    low_group: Array
    high_group: Array


def survey_tails(sample: Array, rows: int, logs: bool) -> Tails:
    """`sample` is [row][column], and stands for `rows`. Without `logs` no tail is found long."""
    columns = np.array(sample.T, order="C")
    columns.sort(axis=1)
    columns = columns.astype(float, copy=False)
    units = _units_of(columns)
    with np.errstate(over="ignore"):
        columns *= 1 / units[:, None]
    columns.clip(-_LARGEST_MULTIPLE, _LARGEST_MULTIPLE, out=columns)
    unknown = [{"low_limit": -np.inf, "high_limit": np.inf}.get(key, 0.0) for key in Tails._fields]
    found = np.tile(unknown, (len(columns), 1))
    tails = Tails(*found.T)
    kernels.survey_tails(columns, units, math.log(max(1, rows / len(sample))), logs, found)
    # Values that were clipped and yet not found far say nothing true of their column.
    found[np.maximum(-tails.low, tails.high) == _LARGEST_MULTIPLE] = unknown
    with np.errstate(over="ignore"):
        for field in tails.mean, tails.deviation:
            field *= np.where(tails.cofactor > 0, 1, units)
        for key in "low", "high", "origin", "cofactor", "low_limit", "high_limit":
            getattr(tails, key)[:] *= units
    return tails


def _units_of(columns: Array) -> Array:
    """For each sorted column, about the size of its quartiles, or of its ends if those are 0."""
    known = (columns == columns).sum(axis=1)
    places = np.outer(known - 1, [0.25, 0.75, 0, 1]).astype(np.intp)
    sizes = np.nan_to_num(np.abs(np.take_along_axis(columns, places, axis=1)))
    quartiles = sizes[:, :2].max(axis=1)
    sizes = np.where(quartiles > 0, quartiles, sizes.max(axis=1))
    return np.ldexp(1.0, (np.frexp(sizes)[1] - 1).clip(_LOWEST_UNIT_POWER))
