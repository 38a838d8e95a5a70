"""Long tails and far values in columns of numbers, and the transforms that bring them in."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from competitive_cli import kernels
from competitive_cli.data.encoding import Feature
from competitive_cli.data.transforms import Transform, transformed, untransformed
from competitive_cli.kernels.constants import CLIP_HIGH, CLIP_LOW, COFACTOR, ORIGIN
from competitive_cli.support.arrays import Array

# A column is surveyed in units of its middle values. Larger multiples would overflow.
_LARGEST_MULTIPLE = 1e150
# A unit is a power of two, so that it rounds nothing. A lower power would have no inverse.
_LOWEST_UNIT_POWER = -1000
# Values that differ by no more than this share of their size differ by rounding, by their bytes.
_ROUNDING = {4: 3e-7, 8: 1e-14}
# Outside these sizes, the arithmetic of a transform would leave the range of a float64.
_LARGEST, _SMALLEST = 1e305, 1e-305
# How far beyond the other values the far ones are clipped, in spans of those others.
_LONE_MARGIN, _GROUP_MARGIN = 0.25, 2.0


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


def with_transforms(
    features: Sequence[Feature], tails: Tails, ends: Array, itemsize: int, standardise: bool
) -> list[Feature]:
    """`ends` is [least, greatest][feature] over the whole table, whose cells have `itemsize`."""
    limits, transforms, scales = _transforms(tails, ends, standardise)
    found = []
    lines = (each.tolist() for each in (ends.T, limits.T, transforms, scales.T))
    for feature, (least, most), (low, high), line, scale in zip(features, *lines, strict=True):
        if 0 <= most / 2 - least / 2 <= _ROUNDING[itemsize] * abs(most / 2):
            # Clipping makes it constant to the last bit.
            clip = Transform(least, least) if least < most else None
            feature = Feature(feature.name, "numeric", least, max(abs(least), 1), transform=clip)
            feature = feature._replace(downweighted="constant")
        else:
            if (transform := Transform(*line)) != Transform():
                feature = feature._replace(offset=scale[0], spread=scale[1], transform=transform)
            if math.isfinite(low) and math.isfinite(high):
                feature = feature._replace(limits=(low, high))
        found.append(feature)
    return found


def _transforms(tails: Tails, ends: Array, standardise: bool) -> tuple[Array, Array, Array]:
    """Each column's limits, its transform, and the offset and spread that go with that.

    The limits and the scales have the shape of `ends`.
    """
    open_ends = np.array([[-np.inf], [np.inf]])
    kept = np.array([tails.low, tails.high])
    size = np.where(tails.cofactor > 0, tails.cofactor, tails.deviation)
    sound = (np.abs(kept) < _LARGEST).all(axis=0) & (size > _SMALLEST)
    limits = np.where(sound, [tails.low_limit, tails.high_limit], open_ends)
    far = np.array([ends[0] < limits[0], ends[1] > limits[1]])
    logged = sound & (tails.cofactor > 0)
    transforms = np.tile(Transform(), (len(sound), 1))
    transforms[logged, ORIGIN] = tails.origin[logged]
    transforms[logged, COFACTOR] = tails.cofactor[logged]

    near_ends = np.where(far, kept, ends)
    low, high = transformed(np.where(logged | far.any(axis=0), near_ends, 0), transforms)
    grouped = np.array([tails.low_group, tails.high_group]) > 0
    margins = np.where(grouped, _GROUP_MARGIN, _LONE_MARGIN) * [low - high, high - low]
    bounds = untransformed(np.array([low, high]) + margins, transforms)
    bounds = np.where(grouped, bounds, bounds.clip(*limits))
    transforms[:, CLIP_LOW], transforms[:, CLIP_HIGH] = np.where(far, bounds, open_ends)
    scales = (tails.mean, tails.deviation) if standardise else ((low + high) / 2, (high - low) / 2)
    return limits, transforms, np.array(scales)
