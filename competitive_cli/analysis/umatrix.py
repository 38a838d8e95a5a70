"""How far each unit of a map lies from its neighbours."""

from __future__ import annotations

import numpy as np

from competitive_cli.core.clusterer.lattice import Lattice
from competitive_cli.core.rows import Space
from competitive_cli.core.search import Search
from competitive_cli.support.arrays import Array


def umatrix(weights: Array, lattice: Lattice, space: Space) -> Array:
    """Each unit's mean distance to the units that it touches, by training's own distance."""
    units, others = lattice.neighbours().T
    starts = np.searchsorted(units, np.arange(lattice.units + 1))
    heights = np.zeros(lattice.units)
    for unit in np.unique(units).tolist():
        around = Search(weights[others[starts[unit] : starts[unit + 1]]], space)
        heights[unit] = around.distances(weights[unit : unit + 1]).mean()
    return heights
