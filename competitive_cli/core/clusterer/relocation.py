"""Moving a unit to a small, distant cluster, across a gap that batch passes never cross."""

from __future__ import annotations

import numpy as np

from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.search import Search
from competitive_cli.support.arrays import Array, dense

_TRIALS = 6
# A row is distant if its squared error is this many times the mean.
_DISTANT = 5
# To give up a unit costs more than this share of a unit's error, in all but the widest tables.
_LEAST_WORTH = 0.01


def relocate_unit(weights: Array, rows: Rows, space: Space, rng: RandomStream) -> Array | None:
    """The units with one moved to a badly served row, if that lowers the squared error."""
    if len(weights) < 2:
        return None
    (winners, _), distances = Search(weights, space).nearest(rows.values, 2)
    masses = rows.masses
    errors, next_errors = distances**2 * masses
    badness = (distances[0] / (distances[0].max() or 1)) ** 2
    drawn = rng.choices(errors * badness * badness, _TRIALS)
    candidates = _as_units(rows[drawn], weights[winners[drawn]])
    offers = Search(candidates, space).distances(rows.values).T ** 2 * masses
    trial = np.minimum(offers, errors).sum(axis=1).argmin()
    kept = np.minimum(offers[trial], errors)
    gain = errors.sum() * (1 - 1e-9) - kept.sum()
    losses = np.bincount(winners, np.minimum(offers[trial], next_errors) - kept, len(weights))
    distant = distances[0, drawn[trial]] ** 2 > _DISTANT * errors.sum() / masses.sum()

    moved = weights.copy()
    unit = losses.argmin()
    if losses[unit] >= gain:
        if not distant or not space.distance.is_euclidean:
            return None
        unit_masses = np.bincount(winners, masses, len(weights))
        losses, partners, merged = _mergers(weights, unit_masses, space)
        unit = losses.argmin()
        if losses[unit] >= gain:
            return None
        moved[partners[unit]] = merged[unit]
    moved[unit] = candidates[trial]
    return moved


def refilled(weights: Array, empty: Array, rows: Rows, space: Space) -> Array:
    """With the units numbered in `empty` moved to the rows that are served worst."""
    (winners,), (distances,) = Search(weights, space).nearest(rows.values)
    # Copies of a row are equally far, and need only one unit.
    far, firsts = np.unique(-distances, return_index=True)
    worst = firsts[far < 0][: len(empty)]
    moved = weights.copy()
    moved[empty[: len(worst)]] = _as_units(rows[worst], weights[winners[worst]])
    return moved


def _as_units(rows: Rows, winners: Array) -> Array:
    """The rows, with their winners' values where they have none."""
    values = dense(rows.values)
    return np.where(np.isnan(values), winners, values)


def has_distant_rows(weights: Array, rows: Rows, space: Space) -> bool:
    """Whether they have error enough to be worth a unit. It costs less to ask than to try."""
    squares = Search(weights, space).nearest(rows.values)[1][0] ** 2
    errors = squares * rows.masses
    distant = squares > _DISTANT * errors.sum() / rows.masses.sum()
    return bool(errors[distant].sum() > _LEAST_WORTH * errors.sum() / len(weights))


def merged_down(weights: Array, masses: Array, count: int, space: Space) -> Array:
    """`count` units, left by merging the neighbours whose rows lose least by it."""
    while excess := len(weights) - count:
        losses, partners, merged = _mergers(weights, masses, space)
        weights, masses = weights.copy(), masses.copy()
        kept, used = np.ones(len(weights), bool), set[int]()
        # A merger changes the costs around it, so each round makes only the cheapest.
        for unit in np.argsort(losses, kind="stable")[:excess].tolist():
            if used.isdisjoint(pair := (unit, int(partners[unit]))):
                used.update(pair)
                weights[pair[1]], kept[unit] = merged[unit], False
                masses[pair[1]] += masses[unit]
        weights, masses = weights[kept], masses[kept]
    return weights


def _mergers(weights: Array, masses: Array, space: Space) -> tuple[Array, Array, Array]:
    """For each unit: what its rows and its nearest unit's lose by sharing their mean (Ward's
    cost), that unit, and that mean."""
    (first, second), apart = Search(weights, space).nearest(weights, 2)
    partners = np.where(first == np.arange(len(weights)), second, first)
    both = masses + masses[partners]
    both[both == 0] = 1
    merged = weights[partners] + (masses / both)[:, None] * (weights - weights[partners])
    return masses * masses[partners] / both * apart[1] ** 2, partners, merged
