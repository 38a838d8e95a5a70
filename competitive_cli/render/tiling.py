"""A lattice as shapes on the plane, for the pictures and the page alike. Row 0 is at the top."""

from __future__ import annotations

import itertools
import math

import numpy as np

from competitive_cli.core.clusterer.lattice import Lattice
from competitive_cli.support.arrays import Array


def outline(lattice: Lattice) -> Array:
    """The corners of a unit's cell, about its centre."""
    sides = 6 if lattice.hexagonal else 4
    angles = (2 * np.arange(sides) + 1) * math.pi / sides
    return np.column_stack([np.cos(angles), np.sin(angles)]) / (2 * math.cos(math.pi / sides))


def extent(lattice: Lattice) -> tuple[Array, Array]:
    """The least and the greatest x and y of all the cells."""
    places, reach = lattice.positions(), outline(lattice).max(axis=0)
    return places.min(axis=0) - reach, places.max(axis=0) + reach


def borders(lattice: Lattice, groups: Array) -> Array:
    """The sides between cells of different groups: [side][end][2].

    A side on the seam of a torus is there twice, once on each edge of the map.
    """
    pairs = lattice.neighbours()
    units, others = pairs[groups[pairs[:, 0]] != groups[pairs[:, 1]]].T
    places, corners = lattice.positions(), outline(lattice)
    height = math.sqrt(lattice._replace(toroidal=False).squared_down(np.intp(lattice.height)))
    half_side = math.dist(corners[0], corners[1]) / 2
    sides = []
    for turns in itertools.product((-1, 0, 1) if lattice.toroidal else (0,), repeat=2):
        steps = places[others] + np.multiply(turns, [lattice.width, height]) - places[units]
        facing = np.isclose(np.hypot(*steps.T), 1) & (any(turns) | (units < others))
        middles = places[units[facing]] + steps[facing] / 2
        along = steps[facing, ::-1] * [half_side, -half_side]
        sides.append(np.stack([middles - along, middles + along], axis=1))
    return np.concatenate(sides)


def label_units(lattice: Lattice, groups: Array) -> list[int]:
    """Where to write each group's number: deep in its largest patch, and its other large ones."""
    from scipy.sparse import csgraph, csr_array

    pairs = lattice._replace(toroidal=False).neighbours().astype(np.int32)
    pairs = pairs[groups[pairs[:, 0]] == groups[pairs[:, 1]]]
    links = csr_array((np.ones(len(pairs)), tuple(pairs.T)), (lattice.units, lattice.units))
    patches = csgraph.connected_components(links, directed=False)[1]
    rims = np.flatnonzero(np.diff(links.indptr) < (6 if lattice.hexagonal else 8))
    depths = csgraph.dijkstra(links, indices=rims, min_only=True)
    sizes, places = np.bincount(patches), lattice.positions()
    members = np.split(np.argsort(patches, kind="stable"), np.cumsum(sizes)[:-1])
    chosen, labelled = [], set()
    for patch in sorted(members, key=len, reverse=True):
        if groups[patch[0]] not in labelled or len(patch) >= max(2, lattice.units / 150):
            labelled.add(groups[patch[0]])
            off_centre = np.hypot(*(places[patch] - places[patch].mean(axis=0)).T).round(9)
            chosen.append(int(patch[np.lexsort((off_centre, -depths[patch]))[0]]))
    return chosen
