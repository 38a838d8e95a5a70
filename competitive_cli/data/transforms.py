"""Clipping a number and taking its logarithm before it is scaled, and the way back."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from competitive_cli import kernels
from competitive_cli.kernels.constants import ARCSINH, COFACTOR, ORIGIN
from competitive_cli.support.arrays import Array

_LARGEST_EXPONENT = 700


class Transform(NamedTuple):
    """Clip to `low` and `high`. Then, unless `cofactor` is 0, take `sign(u) · ln(1 + |u|)` of
    `u = (x - origin) / cofactor`; or, if `arcsinh` is 1, the arcsinh of `u`."""

    low: float = -math.inf
    high: float = math.inf
    origin: float = 0.0
    cofactor: float = 0.0
    arcsinh: float = 0.0

    def as_dict(self) -> dict[str, Any]:
        """As reports and model files have it."""
        clip = {"low": self.low, "high": self.high}
        clip = {end: bound for end, bound in clip.items() if math.isfinite(bound)}
        log = {"origin": self.origin, "cofactor": self.cofactor}
        curve = {"asinh" if self.arcsinh else "log": log} if self.cofactor else {}
        return ({"clip": clip} if clip else {}) | curve

    def clips_all(self, low: Array, high: Array) -> Array:
        """Whether all the values from `low` to `high` are clipped to one."""
        return (low >= self.high) | (high <= self.low)


def transformed(values: Array, transforms: Array, places: Array | None = None) -> Array:
    """Each value through its line of `transforms`: that of its place, or else of its column."""
    found = np.array(values, float, order="C")
    places = np.broadcast_to(np.arange(len(transforms)) if places is None else places, found.shape)
    kernels.transform_values(found.reshape(-1), transforms, np.array(places, np.int64).ravel())
    return found


def untransformed(values: Array, transforms: Array) -> Array:
    """Values back in the data's units; `transforms` has a line for each of their columns."""
    logged = np.flatnonzero(transforms[:, COFACTOR])
    if not len(logged):
        return values
    powers = np.array(np.abs(values[..., logged]).clip(max=_LARGEST_EXPONENT), order="C")
    kernels.exponentiate(powers.reshape(-1))
    sizes = np.where(transforms[logged, ARCSINH], (powers - 1 / powers) / 2, powers - 1)
    moved = np.copysign(sizes, values[..., logged])
    found = values.copy()
    found[..., logged] = transforms[logged, ORIGIN] + transforms[logged, COFACTOR] * moved
    return found
