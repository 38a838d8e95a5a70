"""`codes` for a map: each unit's profile as a glyph in its cell."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.legend import Legend
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from competitive_cli.analysis.planes import Plane
from competitive_cli.model.base import Model
from competitive_cli.render.colours import DISTINCT, EMPTY, MUTED, category_colours
from competitive_cli.render.plots.labels import as_label, value_label
from competitive_cli.render.plots.legends import add_legend
from competitive_cli.render.plots.map_panel import MOST_VECTOR_SHAPES, MapPanel
from competitive_cli.render.plots.plot import Plot
from competitive_cli.support.arrays import Array

_MOST_PETALS = 12
_NAME_INCHES = 0.13
MOST_UNITS = 10_000


def draw_codes(plot: Plot) -> None:
    lattice = plot.model.lattice
    assert lattice
    side = max(lattice.width, lattice.height)
    # Small cells have room for fewer petals.
    planes, left_out = plot.planes(min(_MOST_PETALS, max(4, 250 // side)), by_label=True)
    values, heights = profiles(plot.model, planes)
    panel = MapPanel(plot, float(np.clip(4 + 0.25 * side + len(planes) / 40, 4.5, 14)))
    panel.fill(EMPTY)
    if len(planes) <= _MOST_PETALS:
        _draw_roses(panel, heights, petal_names(planes, values))
        note = "A petal is shortest for the lowest unit and longest for the highest."
    else:
        _draw_steps(panel, heights, [as_label(plane.name) for plane in planes])
        note = "Left to right in a cell, each attribute from the lowest unit to the highest."
    plot.finish("Unit profiles", panel.note, note, left_out)


def profiles(model: Model, planes: Sequence[Plane]) -> tuple[Array, Array]:
    """[unit][plane] values, and the same from 0 for the lowest unit to 1 for the highest."""
    values = np.hstack([plane.values(model) for plane in planes])
    return values, from_lowest_to_highest(np.hstack([plane.levels(model) for plane in planes]))


def from_lowest_to_highest(levels: Array) -> Array:
    """Each column from 0 to 1, passing over NaN; 0.5 if it does not vary."""
    low, high = np.fmin.reduce(levels), np.fmax.reduce(levels)
    above, spread = levels / 2 - low / 2, high / 2 - low / 2
    varies = spread > 1e-12 * np.maximum(-low, high)
    return np.divide(above, spread, out=np.full_like(above, 0.5), where=varies)


def petals(count: int) -> list[tuple[Path, str]]:
    """A petal of length 1 and a colour for each attribute, clockwise from the top; y runs down."""
    ends = [360 * at / count - 90 for at in range(count + 1)]
    shapes = list(map(Path.wedge, ends, ends[1:])) if count > 1 else [Path.unit_circle()]
    return list(zip(shapes, category_colours(count), strict=True))


def petal_names(planes: Sequence[Plane], values: Array) -> list[str]:
    return [
        f"{as_label(plane.name)}: {value_label(plane, low)} to {value_label(plane, high)}"
        for plane, low, high in zip(planes, values.min(axis=0), values.max(axis=0), strict=True)
    ]


def draw_petal_key(key: Axes, names: list[str], marks: Sequence[str] = ()) -> Legend:
    """A flower whose petals have these marks, or else numbers, over a list of their names."""
    key.set(xlim=(-1.4, 1.4), ylim=(1.4, -1.4))
    key.set_axis_off()
    for at, (petal, colour) in enumerate(petals(len(names))):
        key.add_patch(PathPatch(petal, facecolor=colour, edgecolor="white"))
        angle = 2 * np.pi * (at + 0.5) / len(names)
        x, y = np.sin(angle), -np.cos(angle)
        if marks:
            side = "center" if abs(x) < 0.01 else "left" if x > 0 else "right"
            key.text(1.08 * x, 1.18 * y, marks[at], ha=side, va="center", size=8)
        else:
            points = 8 if len(names) < 25 else 6
            key.text(1.24 * x, 1.24 * y, str(at + 1), ha="center", va="center", size=points)
    listed = names if marks else [f"{at}. {name}" for at, name in enumerate(names, 1)]
    colours = category_colours(len(names))
    return add_legend(key, colours, listed, below=0.12, ncols=math.ceil(len(names) / 16))


def _draw_roses(panel: MapPanel, heights: Array, names: list[str]) -> None:
    # A petal's area, rather than its length, follows the value.
    radii = 0.48 * np.sqrt(0.03 + 0.97 * heights)
    panel.rasterized = heights.size > MOST_VECTOR_SHAPES
    for (petal, colour), lengths in zip(petals(len(names)), radii.T, strict=True):
        shapes = [Path(petal.vertices * radius, petal.codes) for radius in lengths]
        panel.add_shapes(shapes, facecolors=colour, linewidths=0)
    draw_petal_key(panel.figure.panel(panel.width + 0.25, 0, 1.1, 1.1), names)


def _draw_steps(panel: MapPanel, heights: Array, names: list[str]) -> None:
    half_size = (0.44, 0.29) if panel.lattice.hexagonal else (0.44, 0.42)
    across = np.repeat(np.linspace(-1, 1, len(names) + 1), 2)
    shapes = [
        Path(np.column_stack([across, 1 - 2 * np.pad(np.repeat(steps, 2), 1)]) * half_size)
        for steps in 0.04 + 0.96 * heights
    ]
    panel.rasterized = heights.size > 5 * MOST_VECTOR_SHAPES
    panel.add_shapes(shapes, facecolors=DISTINCT[0], linewidths=0)
    width = max(panel.width, 4.5)
    key = panel.figure.panel(0, panel.height + 0.45, width, 0.6)
    key.stairs(heights.mean(axis=0), np.arange(len(names) + 1) - 0.5, fill=True, color=DISTINCT[0])
    key.set_title("The mean unit, as a key", size=9, color=MUTED)
    key.set(xlim=(-0.5, len(names) - 0.5), ylim=(0, 1))
    key.set_yticks([0, 1], ["lowest", "highest"], size=7.5)
    step = math.ceil(len(names) * _NAME_INCHES / width)
    key.set_xticks(range(0, len(names), step), names[::step], rotation=90, size=7.5)
