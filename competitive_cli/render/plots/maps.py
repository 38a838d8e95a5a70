"""One colour for each unit of a map: `umatrix`, `hits`, `classes` and `clusters`."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.colors import to_rgba_array
from matplotlib.path import Path

from competitive_cli.analysis.clustering import cluster_report
from competitive_cli.analysis.units import count_units, umatrix
from competitive_cli.core.clusterer.codebook import Codebook
from competitive_cli.render.colours import DISTINCT, EMPTY, OTHER, category_colours, palette_places
from competitive_cli.render.plots.board import Board
from competitive_cli.render.plots.keys import (
    brief,
    colour_scale,
    commonest,
    legend,
    named,
    swatches,
)
from competitive_cli.render.plots.picture import Picture
from competitive_cli.render.plots.subject import Caption, Subject
from competitive_cli.render.sections import counted, percent
from competitive_cli.support.arrays import Array

MOST_CLASSES = 32
_MOST_DESCRIBED = 16
_MOST_UNITS_WITH_PIES = 900
_MOST_UNITS_WITH_COUNTS = 900


def map_note(codebook: Codebook) -> str:
    lattice = codebook.lattice
    assert lattice
    note = f"{lattice.width} × {lattice.height} map"
    note += ", a torus: opposite edges are joined." if lattice.toroidal else "."
    if codebook.merged and len(codebook.centres) > 1:
        note += f" Lines part its {len(codebook.centres)} clusters."
    return note


def main_board(picture: Picture, codebook: Codebook, inches: float | None = None) -> Board:
    board = Board(picture, codebook, inches)
    board.number_sides()
    return board


def draw_umatrix(picture: Picture, subject: Subject) -> Caption:
    codebook = subject.clusterer.codebook
    board = main_board(picture, codebook)
    heights = umatrix(codebook.weights, board.lattice, subject.model.space)
    scale = colour_scale("distance", heights.min(), heights.max())
    board.shade(heights, scale, None if codebook.merged else brief)
    board.draw_borders()
    board.number_clusters()
    board.add_scale(scale, f"Mean {codebook.distance.name} distance to neighbours")
    return Caption("U-matrix", [map_note(codebook), "Dark ridges lie between groups of rows."])


def draw_hits(picture: Picture, subject: Subject) -> Caption:
    codebook = subject.clusterer.codebook
    hits = count_units(subject.model, subject.table)[0].hits
    board = main_board(picture, codebook)
    scale = colour_scale("count", 0, max(1, hits.max()))
    colours, filled = scale.to_rgba(hits), np.flatnonzero(hits)
    colours[hits == 0] = to_rgba_array(EMPTY)
    board.fill(colours)
    if len(hits) <= _MOST_UNITS_WITH_COUNTS:
        board.write(filled, [str(count) for count in hits[filled]], list(colours[filled]))
    board.draw_borders()
    board.add_scale(scale, "Rows won by the unit", integer=True)
    empty = len(hits) - len(filled)
    none = f"; {counted(empty, 'grey unit')} won none" if empty else ""
    note = f"{counted(int(hits.sum()), 'row')}{none}."
    return Caption("Hits", [map_note(codebook), note])


def draw_classes(picture: Picture, subject: Subject) -> Caption:
    model = subject.model
    counts, labels = subject.class_counts()
    weights, names, colours = class_key(counts.classes, labels)
    board = main_board(picture, subject.clusterer.codebook)
    board.fill(EMPTY)
    filled = np.flatnonzero(weights.any(axis=1))
    weights = weights[filled]
    winners = weights.argmax(axis=1)
    grounds = to_rgba_array(colours)[winners]
    if len(names) <= len(DISTINCT) and board.lattice.units <= _MOST_UNITS_WITH_PIES:
        board.fill(0.78 + 0.22 * grounds, units=filled)
        _draw_pies(board, filled, weights, colours)
        note = "A pie shows the classes of a unit's rows, and is larger the more there are."
    else:
        board.fill(grounds, units=filled)
        note = "A unit has the colour of its commonest class."
        if len(names) > len(DISTINCT):
            short = all(len(name) <= 2 for name in names)
            marks = names if short else [str(at + 1) for at in range(len(names))]
            if board.write(filled, [marks[at] for at in winners], list(grounds)) and not short:
                names = [f"{mark}: {name}" for mark, name in zip(marks, names, strict=True)]
    board.draw_borders()
    if len(filled) < board.lattice.units:
        blank = "no rows" if len(filled) == np.count_nonzero(counts.hits) else "no known class"
        names, colours = [*names, blank], [*colours, EMPTY]
    legend(board.axes, swatches(colours), names, named(model.roles.class_name or ""))
    return Caption("Classes", [map_note(subject.clusterer.codebook), note])


def class_key(counts: Array, labels: Sequence[str]) -> tuple[Array, list[str], list[str]]:
    """[unit][class] counts, names and colours, with the rarest of very many classes as one."""
    kept = commonest(counts.sum(axis=0), MOST_CLASSES)
    names = [named(labels[at]) for at in kept]
    palette = category_colours(MOST_CLASSES)
    colours = [palette[place] for place in palette_places(kept.tolist(), MOST_CLASSES)]
    others = np.delete(counts, kept, axis=1)
    if not others.any():
        return counts[:, kept], names, colours
    names.append(counted(int(others.any(axis=0).sum()), "other"))
    return np.column_stack([counts[:, kept], others.sum(axis=1)]), names, [*colours, OTHER]


def draw_clusters(picture: Picture, subject: Subject) -> Caption:
    codebook = subject.clusterer.codebook
    assert codebook.merged
    clusters = cluster_report(subject.clusterer, subject.table)["clusters"]
    board = main_board(picture, codebook)
    colours = category_colours(len(clusters))
    board.fill(to_rgba_array(colours)[codebook.merged.clusters])
    board.draw_borders()
    board.number_clusters()
    sizes = np.array([cluster["size"] for cluster in clusters])
    shown = commonest(sizes + 1, _MOST_DESCRIBED)
    lines = [
        f"Cluster {at}: {counted(sizes[at], 'row')} ({percent(sizes[at] / sizes.sum())})\n"
        + "\n".join(_trait_lines(clusters[at]["description"]))
        for at in shown
    ]
    depth = 0.15 * sum(line.count("\n") + 2 for line in lines)
    columns = 1 + (depth > max(3, 1.15 * board.height))
    key = legend(
        board.axes,
        swatches([colours[at] for at in shown]),
        lines,
        ncols=columns,
        labelspacing=1,
        fontsize=8.5,
    )
    for text in key.get_texts():
        text.set_linespacing(1.3)
    note = f"The {len(shown)} largest are described." if len(shown) < len(clusters) else ""
    return Caption("Clusters, and what sets them apart", [map_note(codebook), note])


def _trait_lines(description: str) -> list[str]:
    traits = description.replace("), ", ")\n").splitlines()
    return [line for trait in traits for line in textwrap.wrap(named(trait, 110), 40)]


def _draw_pies(board: Board, units: Array, weights: Array, colours: list[str]) -> None:
    totals = weights.sum(axis=1)
    radii = 0.46 * np.sqrt(0.12 + 0.88 * totals / totals.max())
    ends = 360 * weights.cumsum(axis=1) / totals[:, None] - 90
    pies, classes = np.nonzero(weights)
    starts = ends - 360 * weights / totals[:, None]
    slices = []
    for pie, at in zip(pies, classes, strict=True):
        whole = weights[pie, at] == totals[pie]
        shape = Path.unit_circle() if whole else Path.wedge(starts[pie, at], ends[pie, at])
        slices.append(Path(shape.vertices * radii[pie], shape.codes))
    board.put(slices, units[pies], facecolors=[colours[at] for at in classes], linewidths=0)
