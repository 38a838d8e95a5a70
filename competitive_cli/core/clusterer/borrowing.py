"""Which unit an empty one takes its prediction from."""

from __future__ import annotations

import numpy as np

from competitive_cli.core.clusterer.codebook import Codebook
from competitive_cli.core.rows import Space
from competitive_cli.core.search import Search
from competitive_cli.support.arrays import Array


def lenders(codebook: Codebook, space: Space, filled: Array) -> Array:
    sources = np.arange(len(filled))
    if not filled.all():
        search = Search(codebook.weights[filled], space)
        sources[~filled] = sources[filled][search.winners(codebook.weights[~filled])]
    return sources
