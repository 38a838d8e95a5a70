"""Cross-entropy LVQ: the prototypes and the metric under which the rows' classes are likeliest.

A class's probability falls with the eighth power of the distance to its nearest prototype. All
prototypes share one metric, whose axes each stretches in its own way. docs/classifiers.md has the
formulas.

The cross-entropy is the generalised one: a fourth root stands in for the logarithm, so that a
wrongly labelled row has a bounded cost.
"""

from __future__ import annotations

import math
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from competitive_cli import kernels
from competitive_cli.core.classifier.lbfgs import descend
from competitive_cli.core.classifier.metric import column_relevances, project, starting_relevances
from competitive_cli.core.classifier.path import Fit, Stage
from competitive_cli.core.classifier.prototypes import (
    Prototypes,
    Stretches,
    class_means,
    class_prototypes,
)
from competitive_cli.core.distances import EUCLIDEAN
from competitive_cli.core.matrices import dot, filled, times
from competitive_cli.core.random import RandomStream
from competitive_cli.core.rows import Rows, Space
from competitive_cli.core.tally import column_means, column_variances
from competitive_cli.support.arrays import Array, Matrix, dense, is_sparse
from competitive_cli.support.progress import Progress
from competitive_cli.support.threads import in_order

_AXES_PER_VECTOR = 16
_PIECE_ROWS = 1024
_MEDIAN_ROWS = 200
# A row of little weight may lie so far out that its square would overflow a float32.
_FARTHEST = 1e6
# The tolerance of the k-means that new prototypes start from; they soon move anyway.
_ROUGH = 0.03
_FLOOR = 0.4
_LEAST_FLOOR = 0.02
_FIRST_STEP = 0.05
_NO_MATRIX = np.zeros((0, 0), np.float32)


class _Parts(NamedTuple):
    """Something for each kind of parameter."""

    relevances: Array  # [column]
    matrix: Array  # [column][axis]; empty if the metric is diagonal
    weights: Array  # [prototype][column]
    stretches: Array  # [prototype][axis]
    sizes: Array  # [prototype]: a factor of its whole distance


class _Start(NamedTuple):
    """Where the parameters are when their vector is 0, and so where the penalty pulls them."""

    relevances: Array
    weights: Array
    counts: Array
    class_sizes: Array


class Celvq:
    """A `Learner`, for rows of about unit size."""

    def __init__(self, rows: Rows, with_matrix: bool, rng: RandomStream, threads: int) -> None:
        self.with_matrix, self.rng, self.threads = with_matrix, rng, threads
        width = rows.values.shape[1]
        self.space = Space.plain(width, gaps=False)
        self.means = column_means(rows, Space.plain(width))
        values, self.centre = filled(rows.values, self.means), np.zeros(width)
        self.ends = np.vstack([dense(values.min(axis=0)), dense(values.max(axis=0))])
        if not is_sparse(values):
            # A value that most rows share is the median, and as a zero it costs no time.
            sample = np.sort(values[:: 1 + len(values) // _MEDIAN_ROWS], axis=0)
            self.centre = sample[len(sample) // 2].clip(-1, 1)
            values -= self.centre
        self.rows = Rows(values, rows.masses, rows.classes.astype(np.int64))
        self.variances = column_variances(self.rows, self.space)
        self.entries = _entries(values)

    def __call__(self, numbers: Array, stage: Stage, last: Fit | None, progress: Progress) -> Fit:
        counts = np.minimum(stage.counts, np.bincount(self.rows.classes[numbers]))
        start, point = last.state if last else (None, np.zeros(0))
        if not start or (counts != start.counts).any():
            start = self._start(numbers, counts, last)
            # The metric goes on from where it was, and the new prototypes start afresh.
            point = point[: len(self.centre) * (1 + self.with_matrix * self.axes)]
        cost = CrossEntropy(self, numbers, start, stage.regularization)
        point = np.append(point, np.zeros(len(cost.steps) - len(point)))
        point, errors = descend(cost, point, _FIRST_STEP, stage.epochs, progress)
        return Fit(cost.prototypes(point), errors, (start, point))

    @property
    def axes(self) -> int:
        """A matrix is padded with axes that stay 0, since whole vectors are quicker."""
        width = len(self.centre)
        return width + -width % _AXES_PER_VECTOR * self.with_matrix

    def _start(self, numbers: Array, counts: Array, last: Fit | None) -> _Start:
        rows = self.rows.subset(numbers)
        masses = np.bincount(rows.classes, rows.masses)
        weights = class_means(rows, len(counts), self.space)
        factors = relevances = starting_relevances(weights, masses, self.variances)
        relevances /= math.sqrt(dot(relevances**2, self.variances)) or 1
        if counts.max() > 1:
            if last and (learned := column_relevances(last.prototypes.metric)) is not None:
                # Classes are split along the columns that have proved to matter.
                factors = np.sqrt(learned) + 1e-6 * relevances
            rows = Rows(project(rows.values, factors), rows.weights, rows.classes)
            weights = class_prototypes(rows, counts, self.space, self.rng, _ROUGH).weights / factors
        # An eighth root, so that at the start a class's odds are multiplied by its share.
        class_sizes = np.sqrt(np.sqrt(np.sqrt(masses.mean() / masses)))
        return _Start(relevances, weights, counts, np.repeat(class_sizes, counts))


def _entries(values: Matrix) -> tuple[Array, Array, Array]:
    """The values that are not 0, their columns, and where each row's begin."""
    if is_sparse(values):
        cells, columns, starts = values.data, values.indices, values.indptr
    else:
        stored = values != 0
        cells, starts = values[stored], np.append(0, stored.sum(axis=1).cumsum())
        columns = np.broadcast_to(np.arange(values.shape[1], dtype="i"), values.shape)[stored]
    return _single(cells.clip(-_FARTHEST, _FARTHEST)), columns.astype("i"), starts.astype(np.int64)


def _single(values: Array) -> Array:
    return values.astype(np.float32)


class CrossEntropy:
    """The rows' mean cross-entropy, plus the penalty, as a function of one vector of parameters."""

    def __init__(self, learner: Celvq, numbers: Array, start: _Start, penalty: float) -> None:
        self.learner, self.start = learner, start
        self.pieces = np.array_split(numbers.astype(np.int64), 1 + len(numbers) // _PIECE_ROWS)
        self.masses = _single(learner.rows.masses / learner.rows.masses[numbers].sum())
        self.first_units = np.append(0, start.counts.cumsum()).astype(np.int64)
        # Clean rows can bear borders that bend close to a prototype.
        self.floor = max(_LEAST_FLOOR, _FLOOR * math.sqrt(min(1, penalty)))

        (units, width), axes = start.weights.shape, learner.axes
        matrix = np.eye(width * learner.with_matrix, axes)
        ones = np.ones((units, axes))
        origins = _Parts(start.relevances, matrix, start.weights, ones, ones[:, 0])
        # How far a unit of the vector moves each, and the penalty on the square of such a move.
        # Rows have length 1, so a column's deviation is about 1 over the root of the width.
        root = math.sqrt(width)
        steps = (root * start.relevances, root / 2, 1 / start.relevances, root, 0.25)
        pulls = (
            3 * penalty,
            penalty * width / 4,
            3 * math.sqrt(penalty),
            20 * penalty,
            0.6 / width,
        )
        self.shapes = [part.shape for part in origins]
        self.bounds = list(pairwise(np.cumsum([0, *(part.size for part in origins)]).tolist()))
        self.origins, self.steps = self._joined(origins), self._joined(steps)
        self.pulls = self._joined(pulls) * width / len(numbers)

    def _joined(self, parts: tuple[Array | float, ...]) -> Array:
        vector = np.empty(self.bounds[-1][1])
        for place, part in zip(self._split(vector), parts, strict=True):
            place[...] = part
        return vector

    def _split(self, vector: Array) -> _Parts:
        pairs = zip(self.bounds, self.shapes, strict=True)
        return _Parts(*[vector[first:end].reshape(shape) for (first, end), shape in pairs])

    def prototypes(self, point: Array) -> Prototypes:
        relevances, matrix, weights, stretches, sizes = self._split(
            self.origins + point * self.steps
        )
        learner, width = self.learner, len(relevances)
        metric = np.ascontiguousarray(matrix.T[:width] * relevances) if matrix.size else relevances
        sizes = sizes * sizes * self.start.class_sizes
        factors = np.abs(stretches[:, :width]) * np.sqrt(sizes)[:, None]
        classes = np.repeat(np.arange(len(self.start.counts)), self.start.counts)
        own = Stretches(factors, self.floor * sizes, learner.means, learner.ends)
        return Prototypes(weights + learner.centre, classes, EUCLIDEAN, metric, own)

    def __call__(self, point: Array) -> tuple[float, Array]:
        relevances, matrix, weights, stretches, roots = self._split(
            self.origins + point * self.steps
        )
        gradient = np.empty(len(point))
        by = self._split(gradient)
        sizes = roots * roots * self.start.class_sizes
        squares = stretches * stretches * sizes[:, None]
        floors = _single(self.floor * sizes)
        if matrix.size:
            metric = matrix * relevances[:, None]
            arrays = map(_single, (metric, times(weights, metric), squares))
            value, by_metric, by_units, by_squares, by_floors = self._of_rows(*arrays, floors)
            by_metric += times(weights.T, by_units)
            by.weights[:] = times(by_units, metric.T)
            np.multiply(by_metric, relevances[:, None], out=by.matrix)
            (by_metric * matrix).sum(axis=1, out=by.relevances)
        else:
            arrays = map(_single, (_NO_MATRIX, weights, squares * relevances**2))
            value, _, by.weights[:], by_squares, by_floors = self._of_rows(*arrays, floors)
            by.relevances[:] = 2 * relevances * (by_squares * squares).sum(axis=0)
            by_squares *= relevances**2
        by_squares *= stretches
        np.multiply(by_squares, 2 * sizes[:, None], out=by.stretches)
        by_sizes = (by_squares * stretches).sum(axis=1) + self.floor * by_floors
        by.sizes[:] = 2 * roots * self.start.class_sizes * by_sizes
        pulled = self.pulls * point
        return value + dot(pulled, point), gradient * self.steps + 2 * pulled

    def _of_rows(self, *arrays: Array) -> tuple[float, Array, Array, Array, Array]:
        """The mean cross-entropy, and its gradients by the kernel's four `arrays`."""
        results = in_order(partial(self._of_piece, arrays), self.pieces, self.learner.threads)
        value, gradients = next(results)
        totals = [gradient.astype(float) for gradient in gradients]
        for cost, gradients in results:
            value += cost
            for total, gradient in zip(totals, gradients, strict=True):
                total += gradient
        by_matrix, by_units, by_squares, by_floors = totals
        return value, by_matrix, by_units, by_squares, by_floors

    def _of_piece(self, arrays: tuple[Array, ...], numbers: Array) -> tuple[float, list[Array]]:
        gradients = [np.zeros(array.shape, np.float32) for array in arrays]
        rows = (*self.learner.entries, self.learner.rows.classes, self.masses, numbers)
        arguments = [*rows, self.first_units, *arrays, *gradients]
        return kernels.cross_entropy_gradients(*arguments), gradients
