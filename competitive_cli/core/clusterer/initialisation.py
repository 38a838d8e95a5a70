"""Where the units start."""

from __future__ import annotations

import math

import numpy as np

from competitive_cli.core.clusterer.lattice import Lattice
from competitive_cli.core.matrices import filled, orthonormal, times
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.search import Search
from competitive_cli.core.tally import column_means
from competitive_cli.support.arrays import Array, Matrix, dense, is_sparse

_POWER_STEPS = 12
_RANDOM_REACH = 0.1


def starting_units(
    init: str, rows: Rows, lattice: Lattice, space: Space, rng: RandomStream
) -> Array:
    """By `--init`: "center" is the middle of each column's range, and "random" is near it."""
    if init == "pca":
        return _on_principal_plane(rows, lattice, space)
    if init == "kmeans++":
        return spread_out(rows, lattice.units, space, rng)
    if init == "sample":
        picks = np.resize(rng.permutation(len(rows)), lattice.units)
        return filled(dense(rows.values[picks]), column_means(rows, space))
    middle, half_range = _extent(rows.values)
    if init == "center":
        return np.tile(middle, (lattice.units, 1))
    return middle + _RANDOM_REACH * half_range * (2 * rng.uniform(lattice.units, len(middle)) - 1)


def spread_out(rows: Rows, count: int, space: Space, rng: RandomStream) -> Array:
    """Greedy k-means++: each unit is the best of a few rows drawn by their squared distance."""
    means = column_means(rows, space)
    masses = rows.masses
    trials = min(8, 2 + int(math.log(count)))
    units = np.empty((count, len(means)))
    errors = np.full(len(rows), np.inf)
    for unit in range(count):
        drawn = rng.choices(errors, trials) if unit else rng.choices(masses, 1)
        candidates = filled(dense(rows.values[drawn]), means)
        after = np.ascontiguousarray(Search(candidates, space).distances(rows.values).T)
        after = np.minimum(after * after * masses, errors)
        best = after.sum(axis=1).argmin()
        units[unit], errors = candidates[best], after[best]
    return units


def principal_plane(rows: Rows, space: Space) -> tuple[Array, Array, Array]:
    """The mean, the first two principal axes, and the deviation along each.

    Orthogonal iteration costs rows times columns, keeps sparse rows sparse, and needs no BLAS,
    whose rounding varies.
    """
    means = column_means(rows, space)
    shares = rows.masses / rows.masses.sum()
    values = filled(rows.values, means)
    if is_sparse(values):
        centre, turned = means, values.T
    else:
        values, centre = values - means, np.zeros_like(means)
        turned = np.ascontiguousarray(values.T)

    def scores_on(axes: Array) -> Array:
        return times(axes, turned) - (axes * centre).sum(axis=1, keepdims=True)

    def normalised(axes: Array) -> Array:
        return orthonormal(np.ascontiguousarray(axes) / (np.abs(axes).max() or 1))

    axes = normalised(RandomStream(0).uniform(2, len(means)) - 0.5)
    for _ in range(_POWER_STEPS):
        axes = normalised(times(scores_on(axes) * shares, values))
    first, second = scores = scores_on(axes)
    variances = (scores * scores * shares).sum(axis=1)
    angle = math.atan2(2 * (first * second * shares).sum(), variances[0] - variances[1]) / 2
    turn = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
    axes, scores = times(turn, axes), times(turn, scores)
    signs = np.where(axes[[0, 1], np.abs(axes).argmax(axis=1)] < 0, -1, 1)
    return means, axes * signs[:, None], np.sqrt((scores * scores * shares).sum(axis=1))


def _on_principal_plane(rows: Rows, lattice: Lattice, space: Space) -> Array:
    """The lattice laid on the principal plane, its longer side along the first axis."""
    means, axes, deviations = principal_plane(rows, space)
    places = lattice.positions()
    places -= places.mean(axis=0)
    spreads = places.std(axis=0)
    places /= np.where(spreads > 0, spreads, 1)
    if spreads[1] > spreads[0]:
        places = places[:, ::-1]
    return means + times(places * deviations, axes)


def _extent(values: Matrix) -> tuple[Array, Array]:
    """The middle of each column's range, and half its length."""
    if is_sparse(values):
        low, high = (dense(end).ravel() for end in (values.nanmin(axis=0), values.nanmax(axis=0)))
    else:
        low, high = np.fmin.reduce(values).astype(float), np.fmax.reduce(values).astype(float)
    return np.nan_to_num(low / 2 + high / 2), np.nan_to_num(high / 2 - low / 2)
