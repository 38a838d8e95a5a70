"""`codes`: each unit's profile, as a glyph on a map or as a column of a table."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from competitive_cli.analysis.planes import Plane
from competitive_cli.render.colours import DISTINCT, EMPTY, MUTED, category_colours
from competitive_cli.render.plots.board import MOST_VECTOR_SHAPES, Board
from competitive_cli.render.plots.keys import colour_scale, legend, named, spelt, swatches
from competitive_cli.render.plots.maps import main_board, map_note
from competitive_cli.render.plots.picture import Picture
from competitive_cli.render.plots.subject import Caption, Subject, values_note
from competitive_cli.render.plots.tables import heat_table
from competitive_cli.support.arrays import Array

_MOST_PETALS = 12
_USUAL_LINES = 40
_MOST_COLUMNS = 60
_NAME_INCHES = 0.13
MOST_UNITS = 10_000


def draw_map_codes(picture: Picture, subject: Subject) -> Caption:
    codebook = subject.clusterer.codebook
    assert codebook.lattice
    side = max(codebook.lattice.width, codebook.lattice.height)
    # Small cells have room for fewer petals.
    planes, left_out = subject.planes(min(_MOST_PETALS, max(4, 250 // side)), by_label=True)
    values, heights = _profiles(subject, planes)
    board = main_board(
        picture, codebook, float(np.clip(4 + 0.25 * side + len(planes) / 40, 4.5, 14))
    )
    board.fill(EMPTY)
    if len(planes) <= _MOST_PETALS:
        names = [
            f"{named(plane.name)}: {spelt(plane, own.min())} to {spelt(plane, own.max())}"
            for plane, own in zip(planes, values.T, strict=True)
        ]
        _draw_roses(board, heights, names)
        note = "A petal is shortest for the lowest unit and longest for the highest."
    else:
        _draw_outlines(board, heights, [named(plane.name) for plane in planes])
        note = "Left to right in a cell, each attribute from the lowest unit to the highest."
    board.draw_borders()
    return Caption("Unit profiles", [map_note(codebook), note, left_out])


def draw_table_codes(picture: Picture, subject: Subject) -> Caption:
    planes, left_out = subject.planes(_USUAL_LINES, by_label=True)
    values, heights = _profiles(subject, planes)
    noun, names = subject.model.unit_noun, subject.unit_names()
    shown = np.linspace(0, len(names) - 1, min(len(names), _MOST_COLUMNS)).round().astype(int)
    cut = f"{len(shown)} of {len(names):,}, evenly spaced." if len(shown) < len(names) else ""
    texts = [
        [spelt(plane, value) for value in own]
        for plane, own in zip(planes, values[shown].T, strict=True)
    ]
    axes, scale = heat_table(
        picture,
        heights[shown].T,
        colour_scale("value", 0, 1),
        texts,
        [plane.name for plane in planes],
        [names[at] for at in shown],
    )
    axes.set_xlabel(noun)
    scale.set_ticks([0, 1], labels=["lowest", "highest"])
    scale.set_label("Within each attribute", labelpad=-22)
    note = values_note(noun, planes)
    return Caption(f"{noun} profiles", [note, cut, left_out])


def _profiles(subject: Subject, planes: Sequence[Plane]) -> tuple[Array, Array]:
    """[unit][plane] values, and the same from 0 for the lowest unit to 1 for the highest."""
    values = np.hstack([plane.values(subject.model) for plane in planes])
    levels = np.hstack([plane.levels(subject.model) for plane in planes])
    above, reach = levels / 2 - levels.min(axis=0) / 2, np.ptp(levels / 2, axis=0)
    varies = reach > 1e-12 * np.abs(levels).max(axis=0)
    return values, np.divide(above, reach, out=np.full_like(above, 0.5), where=varies)


def _petals(count: int) -> list[Path]:
    """Clockwise from the top, where y runs down."""
    if count == 1:
        return [Path.unit_circle()]
    return [Path.wedge(360 * at / count - 90, 360 * (at + 1) / count - 90) for at in range(count)]


def _draw_roses(board: Board, heights: Array, names: list[str]) -> None:
    petals, colours = _petals(len(names)), category_colours(len(names))
    # A petal's area, rather than its length, follows the value.
    radii = 0.48 * np.sqrt(0.03 + 0.97 * heights)
    board.rasterized = heights.size > MOST_VECTOR_SHAPES
    for petal, colour, own in zip(petals, colours, radii.T, strict=True):
        shapes = [Path(petal.vertices * radius, petal.codes) for radius in own]
        board.put(shapes, slice(None), facecolors=colour, linewidths=0)
    key = board.picture.panel(board.width + 0.25, 0, 1.1, 1.1)
    key.set(xlim=(-1.4, 1.4), ylim=(1.4, -1.4))
    key.set_axis_off()
    for at, (petal, colour) in enumerate(zip(petals, colours, strict=True)):
        key.add_patch(PathPatch(petal, facecolor=colour, edgecolor="white"))
        angle = 2 * np.pi * (at + 0.5) / len(names)
        place = 1.24 * np.sin(angle), -1.24 * np.cos(angle)
        key.text(*place, str(at + 1), ha="center", va="center", size=8)
    numbered = [f"{at + 1}. {name}" for at, name in enumerate(names)]
    legend(key, swatches(colours), numbered, below=0.12)


def _draw_outlines(board: Board, heights: Array, names: list[str]) -> None:
    reach = (0.44, 0.29) if board.lattice.hexagonal else (0.44, 0.42)
    across = np.repeat(np.linspace(-1, 1, len(names) + 1), 2)
    shapes = [
        Path(np.column_stack([across, 1 - 2 * np.pad(np.repeat(own, 2), 1)]) * reach)
        for own in 0.04 + 0.96 * heights
    ]
    board.rasterized = heights.size > 5 * MOST_VECTOR_SHAPES
    board.put(shapes, slice(None), facecolors=DISTINCT[0], linewidths=0)
    width = max(board.width, 4.5)
    key = board.picture.panel(0, board.height + 0.45, width, 0.6)
    key.stairs(heights.mean(axis=0), np.arange(len(names) + 1) - 0.5, fill=True, color=DISTINCT[0])
    key.set_title("The mean unit, as a key", size=9, color=MUTED)
    key.set(xlim=(-0.5, len(names) - 0.5), ylim=(0, 1))
    key.set_yticks([0, 1], ["lowest", "highest"], size=7.5)
    step = math.ceil(len(names) * _NAME_INCHES / width)
    key.set_xticks(range(0, len(names), step), names[::step], rotation=90, size=7.5)
