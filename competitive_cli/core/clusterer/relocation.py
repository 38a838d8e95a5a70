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


def relocate_unit(weights: Array, rows: Rows, space: Space, rng: RandomStream) -> Array | None:
    """The units with one moved to a badly served row, if that lowers the squared error."""
    if len(weights) < 2:
        return None
    (winners, _), distances = Search(weights, space).nearest(rows.values, 2)
    masses = rows.masses
    errors, next_errors = distances**2 * masses
    badness = (distances[0] / (distances[0].max() or 1)) ** 2
    drawn = rng.choices(errors * badness * badness, _TRIALS)
    candidates = dense(rows.values[drawn])
    candidates = np.where(np.isnan(candidates), weights[winners[drawn]], candidates)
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
        loss, unit, partner = _cheapest_merger(weights, unit_masses, space)
        if loss >= gain:
            return None
        share = unit_masses[unit] / ((unit_masses[unit] + unit_masses[partner]) or 1)
        moved[partner] += share * (weights[unit] - weights[partner])
    moved[unit] = candidates[trial]
    return moved


def _cheapest_merger(
    weights: Array, unit_masses: Array, space: Space
) -> tuple[float, np.intp, np.intp]:
    """The two units whose rows lose least by sharing their mean (Ward's cost), and that loss."""
    (first, second), apart = Search(weights, space).nearest(weights, 2)
    partners = np.where(first == np.arange(len(weights)), second, first)
    both = unit_masses + unit_masses[partners]
    losses = unit_masses * unit_masses[partners] / np.where(both > 0, both, 1) * apart[1] ** 2
    unit = losses.argmin()
    return losses[unit], unit, partners[unit]
