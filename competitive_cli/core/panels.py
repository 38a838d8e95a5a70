"""Products in float32 that have the same bits everywhere, by kernels/panels.py."""

from __future__ import annotations

import numpy as np

from competitive_cli import kernels
from competitive_cli.core.search import grouped, scale_for
from competitive_cli.kernels.constants import PANEL
from competitive_cli.support.arrays import Array

_MOST_SCORES_AT_ONCE = 2**17
_MOST_REACH = 1e5


def fits_float32(rows: Array) -> bool:
    """Whether no value is so far out that float32 would lose the differences of usual rows."""
    gaps = np.abs(np.diff(rows[:64].astype(float), axis=0)).max(axis=1, initial=0)
    gaps = np.sort(gaps[gaps > 0])
    reach = float(np.fmax.reduce(rows, None)) - float(np.fmin.reduce(rows, None))
    return not len(gaps) or bool(reach <= _MOST_REACH * gaps[len(gaps) // 2])


class Axes:
    """Gives `(rows - origin) * scale @ axes.T + offsets`, with zeros up to a whole panel."""

    def __init__(
        self, origin: Array, scale: float, axes: Array, offsets: Array | None = None
    ) -> None:
        self.origin, self.scale = origin, scale
        lines = np.column_stack([axes, np.zeros(len(axes)) if offsets is None else offsets])
        self._panels = grouped(lines, lanes=PANEL, kind=np.float32)

    def scores(self, rows: Array, with_rest: bool = False) -> Array:
        """`with_rest`, the last column is the length of what orthonormal axes leave of a row."""
        out = np.empty((len(rows), len(self._panels) * PANEL), np.float32)
        kernels.panel_products(rows, self.origin, self.scale, self._panels, out, with_rest)
        return out


def nearest_few(points: Array, others: Array, count: int) -> Array:
    """[point][count]: the numbers of the nearest `others`, in rising order."""
    origin = others.mean(axis=0)
    scale = scale_for(moved := others - origin)
    moved *= scale
    axes = Axes(origin, scale, -2 * moved, (moved * moved).sum(axis=1))
    step = max(256, _MOST_SCORES_AT_ONCE // len(others))
    found = []
    for start in range(0, len(points), step):
        # The last bits give way to the number, so that no tie is left to NumPy's choice.
        bits = axes.scores(points[start : start + step])[:, : len(others)].view(np.int32)
        numbers = 2 ** len(others).bit_length() - 1
        keys = (bits ^ (bits >> 31) & 0x7FFFFFFF) & ~numbers | np.arange(len(others), dtype="i4")
        keys.partition(count - 1)
        found.append(np.sort(keys[:, :count] & numbers))
    return np.concatenate(found)
