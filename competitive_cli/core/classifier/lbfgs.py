"""Minimising a cost by L-BFGS (Nocedal 1980), with the same bits on every machine."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterator

from competitive_cli.core.matrices import dot
from competitive_cli.support.arrays import Array

_MEMORY = 10
_MOST_HALVINGS = 12
_LEAST_GAIN = 1e-4

Objective = Callable[[Array], tuple[float, Array]]
# A remembered step, the change of the gradient over it, and their product.
Step = tuple[Array, Array, float]


def lbfgs_steps(cost: Objective, point: Array, first_step: float) -> Iterator[tuple[Array, float]]:
    """The start and its cost, then each step's, until no step lowers the cost.

    `cost` also gives the gradient. `first_step` is the length that the first step tries.
    """
    value, gradient = cost(point)
    yield point, value
    memory: deque[Step] = deque(maxlen=_MEMORY)
    while (norm := math.sqrt(dot(gradient, gradient))) > 1e-12:
        if memory:
            direction = -_times_inverse_hessian(gradient, memory)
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
            memory.append((direction, change, curvature))
        point, value, gradient = point + direction, new_value, new_gradient
        yield point, value


def _times_inverse_hessian(gradient: Array, memory: deque[Step]) -> Array:
    """The gradient times the inverse Hessian that the remembered steps suggest."""
    result = gradient.copy()
    amounts = []
    for step, change, curvature in reversed(memory):
        amounts.append(dot(step, result) / curvature)
        result -= amounts[-1] * change
    _, change, curvature = memory[-1]
    result *= curvature / dot(change, change)
    for (step, change, curvature), amount in zip(memory, reversed(amounts), strict=True):
        result += (amount - dot(change, result) / curvature) * step
    return result
