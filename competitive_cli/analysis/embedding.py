"""Samples of rows, and a model's prototypes, laid on one plane."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from competitive_cli.core.blas import one_blas_thread
from competitive_cli.core.clusterer.initialisation import principal_plane
from competitive_cli.core.distances import COSINE, Distance
from competitive_cli.core.matrices import filled, unit_rows
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.search import Search
from competitive_cli.core.tally import column_means
from competitive_cli.data.classes import ClassColumn
from competitive_cli.data.table import Table
from competitive_cli.model.base import Model
from competitive_cli.support.arrays import Array, Matrix, is_sparse, stack
from competitive_cli.support.errors import InputError

_MOST_SAMPLE_CELLS = 2**24
_PERPLEXITY = 30
# Beyond these, sums of squares leave the range of a float64, and of t-SNE's float32.
_FURTHEST, _FURTHEST_FOR_TSNE = 1e141, 1e17


class Sample(NamedTuple):
    values: Matrix  # encoded
    classes: Array  # each row's place in `labels`, or -1
    labels: Sequence[str]
    winners: Array


class Embedding(NamedTuple):
    places: list[Array]  # [point][2], for each of the matrices that were embedded
    shares: Array | None  # of the first one's variance, along each axis


def sample_of(
    model: Model, table: Table, most: int, rng: RandomStream, tsne: bool = False
) -> Sample:
    """Up to `most` rows from all over the table, without those that have no known value."""
    class_column = ClassColumn.as_found(table, model.roles)
    if not model.encoding.sparse:
        most = min(most, max(100, _MOST_SAMPLE_CELLS // model.encoding.width))
    numbers = rng.spread(len(table), most)
    rows = table.take(numbers)
    matrix = model.encoding.rows(rows)
    values = matrix.values.astype(float)
    far, columns = (abs(values) > (_FURTHEST_FOR_TSNE if tsne else _FURTHEST)).nonzero()
    if len(far):
        place = f"row {numbers[far[0]] + 1}, column {model.encoding.column_names()[columns[0]]!r}"
        message = f"{place}: the number is too far out to draw; correct it, or drop the row"
        raise InputError(message, table.name)
    winners = matrix.blanked(model.search.winners(values))
    classes = class_column.codes(rows)
    known = np.flatnonzero(winners >= 0)
    if not len(known):
        raise InputError("no row has a known value", table.name)
    return Sample(values[known], classes[known], class_column.labels, winners[known])


def imputed(matrices: Sequence[Matrix], distance: Distance) -> list[Matrix]:
    """With the first matrix's means for missing values; for cosine, with rows of length 1."""
    means = column_means(Rows(matrices[0]), Space.plain(matrices[0].shape[1]))
    whole = [filled(matrix, means) for matrix in matrices]
    return list(map(unit_rows, whole)) if distance.is_angular else whole


def among_rows(directions: Array, rows: Matrix) -> Array:
    """Under cosine a prototype has no length. This gives them that of their rows' mean, for at
    length 1 they would lie outside the cloud."""
    distances = Search(directions, Space.plain(rows.shape[1], COSINE)).nearest(rows)[1]
    return directions * (1 - distances.mean())


def by_components(matrices: Sequence[Matrix]) -> Embedding:
    """On the first matrix's principal plane. No value may be missing."""
    first = matrices[0]
    means, axes, deviations = principal_plane(Rows(first), Space.plain(first.shape[1], gaps=False))
    squares = (first * first).sum() if is_sparse(first) else ((first - means) ** 2).sum()
    variance = squares / first.shape[0] - is_sparse(first) * (means * means).sum()
    with one_blas_thread():
        places = [matrix @ axes.T - axes @ means for matrix in matrices]
    return Embedding(places, np.minimum(1, deviations**2 / (variance or 1)))


def by_tsne(matrices: Sequence[Matrix], distance: Distance, seed: int) -> Embedding:
    """All the points in one run of t-SNE, started from their principal plane."""
    from sklearn.manifold import TSNE
    from threadpoolctl import threadpool_limits

    flat = by_components(matrices).places
    start = np.vstack(flat)
    if not start[:, 0].std() > 0:
        return Embedding(flat, None)
    points = stack(matrices)
    if is_sparse(points):
        points.indices = points.indices.astype(np.int32)
        points.indptr = points.indptr.astype(np.int32)
    tsne = TSNE(
        perplexity=min(_PERPLEXITY, (len(start) - 1) / 3),
        metric=distance.name,
        init=1e-4 * start / start[:, 0].std(),
        max_iter=600,
        random_state=seed,
    )
    # Its sums depend on the number of threads.
    with one_blas_thread(), threadpool_limits(1, "openmp"):
        places = tsne.fit_transform(points)
    ends = np.cumsum([matrix.shape[0] for matrix in matrices])
    return Embedding(np.split(places.astype(float), ends[:-1]), None)
