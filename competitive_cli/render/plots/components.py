"""`components`: a small map for each attribute."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
from matplotlib.colors import FuncNorm, Normalize, to_rgba_array
from matplotlib.ticker import FuncFormatter, PercentFormatter

from competitive_cli.analysis.planes import Plane
from competitive_cli.data.transforms import Transform, transformed, untransformed
from competitive_cli.kernels.constants import COFACTOR, ORIGIN
from competitive_cli.model.base import Model
from competitive_cli.render import tiling
from competitive_cli.render.colours import DISTINCT, OTHER
from competitive_cli.render.plots.board import MOST_VECTOR_SHAPES, Board
from competitive_cli.render.plots.keys import (
    colour_bar,
    colour_scale,
    commonest,
    fitted,
    inches_of,
    legend,
    spelt,
    swatches,
)
from competitive_cli.render.plots.maps import map_note
from competitive_cli.render.plots.picture import Picture
from competitive_cli.render.plots.subject import Caption, Subject, values_note
from competitive_cli.support.arrays import Array

_USUAL_PLANES = 36
_LEAST_SLOT_INCHES = 1.7
_GAP = 0.35
_SCALE_INCHES = 0.42
_KEY_LINE_INCHES = 0.155


def draw_components(picture: Picture, subject: Subject) -> Caption:
    model = subject.model
    lattice = model.lattice
    assert lattice
    planes, left_out = subject.planes(_USUAL_PLANES)
    low, high = tiling.extent(lattice)
    inches = float(np.clip(7.4 / math.sqrt(len(planes)), _LEAST_SLOT_INCHES, 5))
    width, height = (high - low) * inches / (high - low).max()
    slot = max(width, _LEAST_SLOT_INCHES)
    columns = math.ceil(math.sqrt(1.1 * len(planes) * (height + 0.8) / (slot + _GAP)))
    columns = math.ceil(len(planes) / math.ceil(len(planes) / columns))
    top = 0.0
    for first in range(0, len(planes), columns):
        depths = []
        for column, plane in enumerate(planes[first : first + columns]):
            left = column * (slot + _GAP)
            board = Board(picture, subject.clusterer.codebook, inches, (left, top), quiet=True)
            board.rasterized = lattice.units * len(planes) > MOST_VECTOR_SHAPES
            title = fitted(plane.name, slot + _GAP / 2, size=9, weight="bold")
            board.axes.set_title(title, size=9, weight="bold", y=1, pad=4)
            board.axes.set_axis_off()
            if plane.kind == "labels":
                depths.append(_draw_labels(board, plane, plane.values(model), slot))
            else:
                _draw_numbers(board, plane, model, (left, top + height, slot))
                depths.append(_SCALE_INCHES)
            board.draw_borders()
        top += height + max(depths) + 0.3
    note = values_note("unit", planes)
    if any(plane.transform(model) is not None for plane in planes):
        note += " Long tails are coloured on a log scale."
    return Caption("Component planes", [map_note(subject.clusterer.codebook), note, left_out])


def _draw_numbers(
    board: Board, plane: Plane, model: Model, room: tuple[float, float, float]
) -> None:
    share, values, transform = (
        plane.kind == "share",
        plane.values(model)[:, 0],
        plane.transform(model),
    )
    scale = colour_scale("value", *((0, 1) if share else (values.min(), values.max())))
    log_norm = None if transform is None else _log_norm(transform, *scale.get_clim())
    scale.norm = log_norm or scale.norm
    board.shade(values, scale, lambda value: spelt(plane, value))
    left, top, width = room
    bar = board.picture.panel(left, top + 0.07, width, 0.09)
    drawn = colour_bar(bar, scale, "", nbins=max(4, int(width * 2)))
    if log_norm:
        drawn.set_ticks(_log_marks(log_norm))
        drawn.minorticks_off()
    marks = [mark for mark in drawn.get_ticks() if scale.norm.vmin <= mark <= scale.norm.vmax]
    spell = _speller(marks)
    # Long numbers would run into each other.
    if sum(len(spell(mark)) + 2 for mark in marks) > 15 * width:
        drawn.set_ticks([marks[0], marks[-1]])
    drawn.formatter = PercentFormatter(1) if share else FuncFormatter(lambda mark, _: spell(mark))
    bar.tick_params(labelsize=7.5)


def _log_norm(transform: Array, low: float, high: float) -> FuncNorm:
    unclipped = np.array([Transform(origin=transform[0, ORIGIN], cofactor=transform[0, COFACTOR])])

    def either_way(change: Callable[[Array, Array], Array]) -> Callable[[Array], Array]:
        return lambda values: change(np.asarray(values)[..., None], unclipped)[..., 0]

    return FuncNorm((either_way(transformed), either_way(untransformed)), low, high)


def _log_marks(norm: Normalize) -> list[float]:
    """Three values along the bar, each with as few digits as keep it near its place."""
    marks = []
    for place in 0.08, 0.5, 0.92:
        value = float(norm.inverse(np.array([place]))[0])
        rounded = [0.0, *(float(f"{value:.{digits}g}") for digits in range(1, 18))]
        marks.append(next(mark for mark in rounded if abs(norm(mark) - place) <= 0.081))
    return marks


def _speller(marks: list[float]) -> Callable[[float], str]:
    """Marks written in full: Matplotlib's shared offset would lie over the next plane."""
    size, step = max(map(abs, marks)), min(np.diff(marks), default=0)
    digits = 2 + math.ceil(math.log10(size / step)) if size and step else 3
    plain = 1e-4 <= size < 1e10

    def spell(mark: float) -> str:
        rounded = float(f"{mark:.{digits}g}") if abs(mark) > 1e-9 * step else 0
        return f"{rounded:,.15g}" if plain else f"{rounded:.{digits}g}"

    return spell


def _draw_labels(board: Board, plane: Plane, shares: Array, width: float) -> float:
    """Colour each unit by its likeliest label, and return the depth of the key in inches."""
    codes = shares.argmax(axis=1)
    units_with = np.bincount(codes, minlength=len(plane.labels))
    kept = commonest(units_with, len(DISTINCT))
    colours = np.full(len(plane.labels), OTHER)
    colours[kept] = DISTINCT[: len(kept)]
    board.fill(to_rgba_array(colours.tolist())[codes])
    names = [fitted(plane.labels[code], width, size=7.5) for code in kept]
    if np.count_nonzero(units_with) > len(kept):
        names.append("others")
    columns = max(
        1, int((width + _GAP) / (max(inches_of(name, size=7.5) for name in names) + 0.32))
    )
    handles = swatches([*colours[kept], OTHER][: len(names)])
    legend(board.axes, handles, names, below=0.07, ncols=columns, fontsize=7.5, labelspacing=0.3)
    return 0.1 + _KEY_LINE_INCHES * math.ceil(len(names) / columns)
