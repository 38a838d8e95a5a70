"""Minimising a cost by L-BFGS (Nocedal 1980), with the same bits on every machine."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from competitive_cli import kernels
from competitive_cli.core.matrices import dot
from competitive_cli.support.arrays import Array
from competitive_cli.support.progress import Progress

_MEMORY = 10
_MOST_HALVINGS = 12
_LEAST_GAIN = 1e-4

Objective = Callable[[Array], tuple[float, Array]]


def descend(
    cost: Objective, point: Array, first_step: float, steps: int, progress: Progress
) -> tuple[Array, list[float]]:
    """Where at most `steps` steps lead, and the cost at the start and after each."""
    values = []
    for reached, value in islice(lbfgs_steps(cost, point, first_step), steps + 1):
        point = reached
        values.append(value)
        progress((len(values) - 1) / steps)
    return point, values


def lbfgs_steps(cost: Objective, point: Array, first_step: float) -> Iterator[tuple[Array, float]]:
    """The start and its cost, then each step's, until no step lowers the cost.

    `cost` also gives the gradient. `first_step` is the length that the first step tries.
    """
    value, gradient = cost(point)
    yield point, value
    # Each remembered step, the change of the gradient over it, and their product.
    memory = np.empty((_MEMORY, len(point))), np.empty((_MEMORY, len(point))), np.empty(_MEMORY)
    remembered = 0
    while (norm := math.sqrt(dot(gradient, gradient))) > 1e-12:
        if remembered:
            direction = -gradient
            order = np.arange(max(0, remembered - _MEMORY), remembered, dtype=np.int64) % _MEMORY
            kernels.times_inverse_hessian(*memory, order, direction)
        else:
            direction = -gradient * first_step / norm
        for _ in range(_MOST_HALVINGS):
            new_value, new_gradient = cost(point + direction)
            if new_value < value + _LEAST_GAIN * dot(gradient, direction):
                break
            direction = direction / 2
        else:
            return
        change = new_gradient - gradient
        # The cost is not convex, and a step that met no curvature would spoil the estimate.
        if (curvature := dot(change, direction)) > 1e-10 * dot(change, change):
            at = remembered % _MEMORY
            memory[0][at], memory[1][at], memory[2][at] = direction, change, curvature
            remembered += 1
        point, value, gradient = point + direction, new_value, new_gradient
        yield point, value
