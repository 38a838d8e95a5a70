"""Each cluster's medians, and the whole table's: exact, or from a sample of a large table."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from competitive_cli.data.dataset import Dataset
from competitive_cli.data.quantiles import quantiles_by_run
from competitive_cli.data.table import Table, lots
from competitive_cli.model.clusterer import Clusterer
from competitive_cli.support.arrays import Array, Matrix, dense, is_sparse, stack

MOST_EXACT_ROWS = 100_000
_FEWEST_ROWS = 1000
_MOST_CELLS = 4_000_000
_STRIP_CELLS = 2**18


class Quantiles(NamedTuple):
    """NaN where no value is known, and for the columns that were not asked for."""

    medians: Array  # [cluster][column]
    overall: Array  # [lower tercile, median, upper tercile][column]
    exact: bool


class _Drawn(NamedTuple):
    values: Matrix
    weights: Array
    clusters: Array
    places: Array  # each row's lot


def quantiles(model: Clusterer, table: Table, sizes: Array, columns: Sequence[int]) -> Quantiles:
    """`sizes` are the rows in each cluster. A small cluster is sampled more densely."""
    most = int(np.clip(_MOST_CELLS // max(1, len(columns)), _FEWEST_ROWS, MOST_EXACT_ROWS))
    share = most / len(table)
    medians = np.full((len(sizes), len(table.attributes)), np.nan)
    overall = np.full((3, len(table.attributes)), np.nan)
    if not len(columns):
        return Quantiles(medians, overall, True)
    fewest = min(_FEWEST_ROWS, max(10, most // len(sizes)))
    shares = np.where(sizes > 0, np.maximum(share, fewest / np.maximum(sizes, 1)), 0)
    pieces = table.blocks.collect(partial(_draw, model, np.array(columns), shares))
    values = stack([piece.values for piece in pieces])
    weights, clusters, places = map(
        np.concatenate, zip(*(piece[1:] for piece in pieces), strict=True)
    )

    # NumPy sorts small whole numbers by their digits, which is several times quicker.
    order = np.argsort(clusters.astype(np.min_scalar_type(len(sizes))), kind="stable")
    bounds = np.searchsorted(clusters[order], np.arange(len(sizes) + 1))
    even = np.flatnonzero(places[order] < share)
    weights = weights[order]
    values = values.tocsc() if is_sparse(values) else values
    step = max(1, _STRIP_CELLS // max(1, len(order)))
    for first in range(0, len(columns), step):
        strip = np.ascontiguousarray(dense(values[:, first : first + step]).T, float)
        strip = strip.take(order, axis=1)
        wanted = columns[first : first + step]
        whole = np.array([0, len(even)])
        overall[:, wanted] = quantiles_by_run(
            strip.take(even, axis=1), whole, (1 / 3, 0.5, 2 / 3), weights[even]
        )[..., 0]
        medians[:, wanted] = quantiles_by_run(strip, bounds, [0.5], weights)[0].T
    return Quantiles(medians, overall, share >= 1)


def _draw(
    model: Clusterer, columns: Array, shares: Array, block: Dataset, first_row: int
) -> _Drawn:
    places = lots(first_row, len(block))
    if shares.max() < 1:
        candidates = np.flatnonzero(places < shares.max())
        block, places = block[candidates], places[candidates]
    clusters, masses = _clusters_and_masses(model, block)
    kept = np.flatnonzero((clusters >= 0) & (places < shares[clusters]) & (masses > 0))
    values = block.values if len(kept) == len(block) else block.values[kept]
    if not np.array_equal(columns, np.arange(values.shape[1])):
        values = values[:, columns]
    return _Drawn(values, masses[kept], clusters[kept], places[kept])


def _clusters_and_masses(model: Clusterer, block: Dataset) -> tuple[Array, Array]:
    rows = model.encoding.rows(block)
    winners = rows.blanked(model.search.winners(rows.values)) if len(block) else np.zeros(0, int)
    return model.codebook.clusters_of(winners), rows.masses
