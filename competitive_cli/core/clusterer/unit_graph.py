"""Links between the units that are nearest to the same rows, and what a cut through them costs.

After Taşdemir and Merényi's CONN. Rows link the units within a group, and few link two groups.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from competitive_cli.core.clusterer.neighbourhood import exp
from competitive_cli.core.rows import Rows
from competitive_cli.core.search import Search
from competitive_cli.support.arrays import Array

_NEAREST = 4
# How fast a soft link fades as its unit is further from the row than the winner is.
_FADING = 2.0
_LEAST_LINK = 0.1  # in rows


class Links(NamedTuple):
    """Pairs of units, with strengths that add up to 1."""

    first: Array
    second: Array
    strengths: Array

    @classmethod
    def summed(cls, winners: Array, others: Array, strengths: Array, units: int) -> Links:
        """`others` and `strengths` are [rank][row]."""
        sums = np.bincount((winners * units + others).ravel(), strengths.ravel(), units**2)
        pairs = np.flatnonzero(sums)
        return cls(*np.divmod(pairs, units), sums[pairs] / sums.sum())

    def matrix(self, units: int) -> Array:
        found = np.zeros((units, units))
        found[self.first, self.second] = self.strengths / 2
        return found + found.T

    def leaving(self, groups: Array) -> Array:
        """For each group of units, its half of the links that join it to others."""
        first, second = groups[self.first], groups[self.second]
        cut = self.strengths * (first != second) / 2
        count = groups.max() + 1
        return np.bincount(first, cut, count) + np.bincount(second, cut, count)


class UnitGraph(NamedTuple):
    runners_up: Links  # from each row's winner to its second unit
    wide: Links  # to its second and third, which bridges a sparse stretch
    soft: Links  # to the next three, as far as the row lies between them, which shows thin gaps


def link_units(search: Search, rows: Rows) -> UnitGraph:
    """For two or more units."""
    units = len(search.weights)
    nearest, distances = search.nearest(rows.values, _NEAREST)
    squares = distances**2
    winners, masses = nearest[0], rows.masses
    unit_masses = np.bincount(winners, masses, units)
    # The mean squared distance to the second unit tells how dense the rows are around each.
    spacing = np.bincount(winners, masses * squares[1], units) / np.where(
        unit_masses, unit_masses, 1
    )
    spacing[spacing == 0] = spacing.mean() or 1
    at_winner, at_others = spacing[winners], spacing[nearest[1:]]
    # A link is weaker across a change of density, as from a group to the noise around it.
    hard = masses * np.sqrt(np.minimum(at_winner, at_others) / np.maximum(at_winner, at_others))
    soft = hard * exp(-_FADING * ((squares[1:] - squares[0]) / at_winner).clip(max=50))
    # Every unit keeps a little of a link to the next, or one stray row would be a clean cluster.
    least = _LEAST_LINK * masses.mean() * masses / unit_masses[winners]
    hard[0], soft[0] = np.maximum(hard[0], least), np.maximum(soft[0], least)
    return UnitGraph(
        Links.summed(winners, nearest[1:2], hard[:1], units),
        Links.summed(winners, nearest[1:3], hard[:2], units),
        Links.summed(winners, nearest[1:], soft, units),
    )
