"""What an empty unit takes from its neighbours."""

from __future__ import annotations

import numpy as np

from competitive_cli.core.clusterer.codebook import Codebook
from competitive_cli.core.rows import Space
from competitive_cli.core.search import Search
from competitive_cli.support.arrays import Array


def with_borrowed(sums: Array, codebook: Codebook, space: Space) -> Array:
    """[unit][term] sums of rows, with each line of zeros replaced by its filled neighbours' mean.

    On a map this spreads ring by ring. Without a lattice, the neighbour is the nearest unit.
    """
    sums, filled = sums.copy(), np.count_nonzero(sums, axis=1) > 0
    if not codebook.lattice:
        if not filled.all():
            nearest = Search(codebook.weights[filled], space).winners(codebook.weights[~filled])
            sums[~filled] = sums[filled][nearest]
        return sums
    pairs = codebook.lattice.neighbours()
    while len(pairs := pairs[~filled[pairs[:, 0]]]):
        units, lenders = pairs[filled[pairs[:, 1]]].T
        np.add.at(sums, units, sums[lenders] / np.bincount(units)[units, None])
        filled[units] = True
    return sums
