"""Giving each centre of a small map its place on the lattice. No row changes its centre."""

from __future__ import annotations

import numpy as np

from competitive_cli.core.clusterer.lattice import Lattice
from competitive_cli.core.clusterer.neighbourhood import pull
from competitive_cli.core.matrices import times
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.search import Search
from competitive_cli.support.arrays import Array

# Rows say only which centres should touch. This much weight on the distances between all the
# centres keeps the map from folding where no row objects.
_SMOOTHNESS = 0.5
# A swap must be worth this share of the rows, so a map that is in order stays as it is.
_LEAST_GAIN = 0.002


def placed_like(centres: Array, ordered: Array, space: Space) -> Array:
    """`centres`, each in the place of the unit of an `ordered` map that suits it."""
    from lap import lapjv

    distances = Search(centres, space).distances(ordered)
    return centres[lapjv((distances / (distances.max() or 1)) ** 2)[1]]


def put_in_order(centres: Array, rows: Rows, lattice: Lattice, space: Space) -> Array:
    """Swap centres while that brings each row's two nearest together, and like beside like."""
    count = len(centres)
    units = np.arange(count)
    separated = ~lattice.adjacent(units[:, None], units)
    if not separated.any():
        return centres
    search = Search(centres, space)
    first, second = search.nearest(rows.values, 2)[0]
    # For each two centres, the share of the rows to which they are the nearest two.
    links = np.bincount(first * count + second, rows.masses, count**2).reshape(count, count)
    links = (links + links.T) / (2 * links.sum())
    apart = search.distances(centres) * (units[:, None] != units)
    near = pull("gaussian", lattice.squared_distances(units[:, None], units), 1.0) - np.eye(count)
    # A quadratic assignment problem. Each term is [centre][centre] flows and [place][place] costs.
    terms = [
        (links, 1.0 * separated),
        (_SMOOTHNESS * apart / (apart.mean() or 1), near / near.sum()),
    ]

    places = units.copy()
    for _ in range(count**2):
        changes = sum(_swap_changes(flows, costs[places][:, places]) for flows, costs in terms)
        pair = np.array(np.divmod(np.argmin(changes), count))
        if np.min(changes) > -_LEAST_GAIN:
            break
        places[pair] = places[pair[::-1]]
    return centres[np.argsort(places)]


def _swap_changes(flows: Array, costs: Array) -> Array:
    """For each pair, how swapping it changes the sum of `flows * costs`, which are symmetric."""
    both = times(flows, costs)
    diagonal = both.diagonal()
    return 2 * (both + both.T - diagonal - diagonal[:, None] + 2 * flows * costs)
