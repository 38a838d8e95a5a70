"""Sammon's mapping of a model's units, and the minimising of stress that it rests on."""

from __future__ import annotations

import math

import numpy as np
from scipy.spatial.distance import pdist, squareform

from competitive_cli.core.classifier.lbfgs import lbfgs_steps
from competitive_cli.core.clusterer.initialisation import principal_plane
from competitive_cli.core.matrices import dot, times, unit_rows
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.search import Search
from competitive_cli.support.arrays import Array

_MOST_STEPS = 400
_LEAST_GAIN = 1e-5  # of the stress, over ten steps
# Nearer than this share of the greatest distance, two units differ only by rounding.
_COINCIDENT = 1e-7


def unit_distances(weights: Array, space: Space) -> Array:
    """[unit][unit] by training's own distance, as shares of the greatest."""
    points = _as_points(weights, space)
    if space.distance.is_angular:
        # The cosine distance is half the square of the chord, and only the chord is a length.
        space = Space.plain(points.shape[1])
    distances = Search(points, space).distances(points)
    return distances / (distances.max() or 1)


def _as_points(weights: Array, space: Space) -> Array:
    """The units at a size where their squares stay in range."""
    points = weights if space.distance.is_angular else weights / 2 - weights[0] / 2
    points = points / (np.abs(points).max() or 1)
    return unit_rows(points).round(12) if space.distance.is_angular else points


def sammon(weights: Array, space: Space) -> tuple[Array, float]:
    """[unit][2] places, on the scale of `unit_distances`, and Sammon's stress."""
    distances = unit_distances(weights, space)
    # Sammon divides by each distance, so coincident units go as one.
    distinct, twins = np.unique((distances < _COINCIDENT).argmax(axis=1), return_inverse=True)
    if len(distinct) == 1:
        return np.zeros((len(weights), 2)), 0.0
    wanted = squareform(distances[np.ix_(distinct, distinct)], checks=False).clip(_COINCIDENT)
    start = on_principal_plane(_as_points(weights, space)[distinct])
    start *= wanted.mean() / pdist(start).mean()
    places, stress = least_stress(start, wanted, 1 / wanted / wanted.sum())
    return places[twins], stress


def aligned(places: Array, guide: Array) -> Array:
    """The places turned, and mirrored if that helps, to lie as nearly like `guide` as they can."""
    points, targets = ((each - each.mean(axis=0)).view(complex)[:, 0] for each in (places, guide))
    points = max(points, points.conj(), key=lambda each: abs((each.conj() * targets).sum()))
    turn = (points.conj() * targets).sum()
    return (points * (turn / abs(turn) if turn else 1))[:, None].view(float)


def on_principal_plane(points: Array) -> Array:
    means, axes, _ = principal_plane(Rows(points), Space.plain(points.shape[1], gaps=False))
    return times(points - means, axes.T)


def least_stress(
    start: Array, wanted: Array, weights: Array, least: Array | None = None, push: float = 0
) -> tuple[Array, float]:
    """The places that minimise Σ weight · (distance - wanted)², and that sum.

    A pair nearer than `least` adds `push` times the square of what it lacks. Pairs are in the
    order of `pdist`.
    """

    def cost(flat: Array) -> tuple[float, Array]:
        places = flat.reshape(2, -1)
        apart = np.maximum(pdist(places.T), 1e-12)
        errors = apart - wanted
        slopes = weights * errors
        stress = dot(slopes, errors)
        if least is not None:
            overlaps = np.minimum(apart - least, 0)
            stress += push * dot(overlaps, overlaps)
            slopes += push * overlaps
        pulls = squareform(slopes / apart)
        return stress, 2 * (places * pulls.sum(axis=0) - times(places, pulls)).ravel()

    # Points that start on one spot, or on one line, would have no way to leave it.
    size = float(wanted.mean())
    nudged = start.T.ravel() + 1e-4 * size * (RandomStream(0).uniform(start.size) - 0.5)
    best, earlier = (nudged, math.inf), math.inf
    for step, best in enumerate(lbfgs_steps(cost, nudged, size / 100)):
        if step % 10 == 0:
            if step == _MOST_STEPS or best[1] >= (1 - _LEAST_GAIN) * earlier:
                break
            earlier = best[1]
    return np.ascontiguousarray(best[0].reshape(2, -1).T), best[1]
