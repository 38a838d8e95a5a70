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

Cost = Callable[[Array], tuple[float, Array]]


def lbfgs_steps(cost: Cost, point: Array, first_step: float) -> Iterator[tuple[Array, float]]:
    """The start and its cost, then each step's, until no step lowers the cost.

    `cost` also gives the gradient. `first_step` is the length that the first step tries.
    """
    value, slope = cost(point)
    yield point, value
    memory: deque[tuple[Array, Array, float]] = deque(maxlen=_MEMORY)
    while (steepness := math.sqrt(dot(slope, slope))) > 1e-12:
        direction = (
            -_against_curvature(slope, memory) if memory else -slope * first_step / steepness
        )
        for _ in range(_MOST_HALVINGS):
            new_value, new_slope = cost(point + direction)
            if new_value < value + _LEAST_GAIN * dot(slope, direction):
                break
            direction = direction / 2
        else:
            return
        change = new_slope - slope
        # The cost is not convex, and a step that met no curvature would spoil the estimate.
        if (curvature := dot(change, direction)) > 1e-10 * dot(change, change):
            memory.append((direction, change, curvature))
        point, value, slope = point + direction, new_value, new_slope
        yield point, value


def _against_curvature(slope: Array, memory: deque[tuple[Array, Array, float]]) -> Array:
    """The slope times the inverse Hessian that the remembered steps suggest."""
    result = slope.copy()
    amounts = []
    for step, change, curvature in reversed(memory):
        amounts.append(dot(step, result) / curvature)
        result -= amounts[-1] * change
    _, change, curvature = memory[-1]
    result *= curvature / dot(change, change)
    for (step, change, curvature), amount in zip(memory, reversed(amounts), strict=True):
        result += (amount - dot(change, result) / curvature) * step
    return result
